"""From source text to the IR. No other package knows libclang."""

from cudalint.frontend.load import Request, load_unit
from cudalint.frontend.parse import ParseOptions, is_stubbed

__all__ = ["ParseOptions", "Request", "is_stubbed", "load_unit"]
