"""What a kernel costs. `execution` writes it as events, which `totals` counts and `bounds` bounds.

The interpreter estimates, for a typical block. Here every figure is exact or an upper bound.
"""
