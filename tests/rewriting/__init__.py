"""Support for the tests that rewrite whole programs, then build and run them."""
