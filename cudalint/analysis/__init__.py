"""Facts about a kernel: how it is launched, what its threads do, and what that costs."""
