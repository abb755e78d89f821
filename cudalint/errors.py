"""The one exception that cudalint raises on purpose."""


class CudalintError(Exception):
    """Input that cannot be used. The message is one line, and names the cause."""
