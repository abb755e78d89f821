"""Not pycuda: a stand-in for tests, with only the calls that cudalint makes."""
