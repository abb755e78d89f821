"""Arithmetic as it is written: the types that it is done in, and what nvcc makes of it."""
