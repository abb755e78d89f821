"""Integers and conditions as terms in thread indices, block indices, counters and parameters."""
