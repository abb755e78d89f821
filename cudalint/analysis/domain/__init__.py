"""The abstract values that the interpreter computes with, and their algebra."""
