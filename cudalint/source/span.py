"""A stretch of one file."""

from typing import NamedTuple


class Span(NamedTuple):
    """Byte offsets into `SourceFile.data`; `end` is exclusive and `path` is a real path."""

    path: str
    start: int
    end: int

    def contains(self, other: "Span") -> bool:
        return self.path == other.path and self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.path == other.path and self.start < other.end and other.start < self.end

    def between(self, start: int, end: int) -> "Span":
        """Another stretch of the same file."""
        return Span(self.path, start, end)
