"""Working out what to run a kernel with, so that nobody need write a harness."""
