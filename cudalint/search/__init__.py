"""Costing a kernel as it is launched, and choosing among its rewrites."""
