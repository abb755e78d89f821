"""From source text to the IR. No other package knows libclang.

`parse` is light to import and starts clang; `load` does the rest.
"""
