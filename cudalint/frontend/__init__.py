"""From source text to the IR. No other package knows libclang."""

from cudalint.frontend.load import load_unit
from cudalint.frontend.parse import ParseOptions

__all__ = ["ParseOptions", "load_unit"]
