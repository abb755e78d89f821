"""Random programs whose kernels have no race and no undefined behaviour."""
