"""The comments and blank lines between statements, which go with them when they move."""

import re
from collections import defaultdict
from collections.abc import Iterable

from cudalint.rewrites import steps
from cudalint.rewrites.code import Code
from cudalint.rewrites.layout import Layout
from cudalint.rewrites.steps import Block, Step
from cudalint.source import Span

_SPACES = " \t"
_LINE_END = re.compile(r"[\r\n]")


class Commentary:
    def __init__(self, code: Code, layout: Layout, root: Step) -> None:
        self.above: dict[Step, list[str]] = defaultdict(list)
        self.beside: dict[Step, str] = defaultdict(str)
        """From the end of the statement to the end of its line."""
        self.at_end: dict[Step, list[str]] = defaultdict(list)
        """Before a block's closing brace."""
        self._code = code
        self._layout = layout
        for step in steps.descendants(root):
            if isinstance(step, Block):
                self._read(step)

    def outside(self, span: Span, kept: Iterable[Span]) -> list[str]:
        """The comments in `span` that none of `kept` holds, as lines."""
        parts = list(kept)
        return [
            line
            for comment in self._code.comments(span)
            if not any(part.start <= comment.start < part.end for part in parts)
            for line in self._layout.lines(comment.text, comment.start)
        ]

    def _read(self, block: Block) -> None:
        done = block.span.start + 1
        margin = self._layout.margin_at(block.span.start) + self._layout.indent
        for step in block.steps:
            first = next((t for t in self._code.within(step.span) if not t.directive), None)
            if first and self._layout.starts_line(first.start):
                margin = self._layout.margin_at(first.start)
            self.above[step] = self._lines(done, step.span.start, margin)
            done = self._end_of_remarks(step.span.end, block.span.end - 1)
            self.beside[step] = self._code.text(step.span.between(step.span.end, done))
        self.at_end[block] = self._lines(done, block.span.end - 1, margin)

    def _end_of_remarks(self, offset: int, limit: int) -> int:
        """Past the comments that start on this line, unless more code follows them there."""
        text = self._code.source.latin1
        following = self._code[self._code.position(offset)].start
        end = offset
        for comment in self._code.comments(self._code.span.between(offset, min(following, limit))):
            if _LINE_END.search(text, end, comment.start):
                break
            end = comment.end
        return end

    def _lines(self, start: int, end: int, margin: str) -> list[str]:
        text = self._code.source.latin1[start:end].lstrip(_SPACES)
        # A plain `strip` would take the last byte of some UTF-8 letters for a space.
        first, *rest = (line.rstrip(_SPACES) for line in self._layout.lines_under(text, margin))
        lines = [first, *rest] if first else rest
        return lines[:-1] if lines[-1:] == [""] else lines
