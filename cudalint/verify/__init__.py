"""Running two versions of a kernel on the same inputs, to compare and time them."""
