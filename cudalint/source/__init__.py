"""File text, encodings and spans."""

from cudalint.source.span import Span
from cudalint.source.text import Position, SourceFile, Sources, read_source, read_text

__all__ = ["Position", "SourceFile", "Sources", "Span", "read_source", "read_text"]
