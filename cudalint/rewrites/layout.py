"""Writing code in the manner of the file that it goes into.

Code is built as lines without line ends, indented relative to the first.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from cudalint.source import SourceFile, Span
from cudalint.source.edits import Edit
from cudalint.source.tokens import logical_lines

_LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_BRACE_BELOW = re.compile(r"\)[ \t]*(?:\r\n?|\n)[ \t]+\{")
_BRACE_BESIDE = re.compile(r"[\r\n][ \t]+(?:if|for|while)\b[^\r\n]*\{[ \t]*[\r\n]")
_USUAL_INDENT = "    "


class Layout:
    def __init__(self, source: SourceFile, near: Span) -> None:
        """The habits of the code at `near` win over those of the rest of the file."""
        self._source = source
        self._text = source.latin1
        self._near = near

    @cached_property
    def line_end(self) -> str:
        ends = _LINE_END.findall(self._text, self._near.start, self._near.end)
        return str(Counter(ends or _LINE_END.findall(self._text) or ["\n"]).most_common(1)[0][0])

    @cached_property
    def indent(self) -> str:
        """One level."""
        for sample in self._samples:
            lines = [line for line in _LINE_END.split(sample) if line.strip()]
            steps = Counter(
                _margin(inner).removeprefix(_margin(outer))
                for outer, inner in pairwise(line for line in lines if line.strip()[0] != "#")
                if outer.rstrip().endswith("{") and _margin(inner).startswith(_margin(outer))
            )
            if step := next((step for step, _ in steps.most_common() if step), ""):
                return step
        return _USUAL_INDENT

    def margin_at(self, offset: int) -> str:
        """The indentation of the line that holds `offset`."""
        return _margin(self._text[slice(*self._source.line_bounds(offset))])

    def starts_line(self, offset: int) -> bool:
        return not self._text[self._source.line_bounds(offset)[0] : offset].strip()

    def lines(self, text: str, offset: int) -> list[str]:
        """Of `text`, which is or replaces what starts at `offset`."""
        return self.lines_under(text, self.margin_at(offset))

    def lines_under(self, text: str, margin: str) -> list[str]:
        first, *rest = logical_lines(text)
        return [first, *(_without_margin(line, margin) for line in rest)]

    def indented(self, lines: Iterable[str]) -> list[str]:
        return [self.indent + line if line.strip() else "" for line in lines]

    def braced(self, head: Sequence[str], body: Iterable[str]) -> list[str]:
        """`head { body }`."""
        if head and not self._has_braces_below:
            return [*head[:-1], f"{head[-1]} {{", *self.indented(body), "}"]
        return [*head, "{", *self.indented(body), "}"]

    def continued(self, lines: Sequence[str], more: Sequence[str]) -> list[str]:
        """Puts `else` or `while` after a closing brace."""
        if lines[-1] == "}" and not self._has_braces_below:
            return [*lines[:-1], f"}} {more[0]}", *more[1:]]
        return [*lines, *more]

    def joined(self, lines: Sequence[str], margin: str) -> str:
        """The first line is left bare, as it follows indentation that is there already."""
        rest = (margin + line if line.strip() else "" for line in lines[1:])
        return self.line_end.join([*lines[:1], *rest])

    def replacing(self, span: Span, lines: Sequence[str], margin: str | None = None) -> list[Edit]:
        """Edits that put `lines` in place of `span`, and leave alone those that are there."""
        text = self.joined(lines, self.margin_at(span.start) if margin is None else margin)
        old, new = _LINE.findall(self._text, span.start, span.end), _LINE.findall(text)
        offsets = [span.start]
        for line in old:
            offsets.append(offsets[-1] + len(line))
        old_keys, new_keys = ([_comparable(line) for line in side] for side in (old, new))
        return [
            Edit(span.between(offsets[first], offsets[last]), "".join(new[start:stop]))
            for tag, first, last, start, stop in SequenceMatcher(
                None, old_keys, new_keys, autojunk=False
            ).get_opcodes()
            if tag != "equal"
        ]

    @cached_property
    def _samples(self) -> tuple[str, str]:
        code = self._source.code.decode("latin-1")
        return code[self._near.start : self._near.end], code

    @cached_property
    def _has_braces_below(self) -> bool:
        for sample in self._samples:
            if lead := len(_BRACE_BELOW.findall(sample)) - len(_BRACE_BESIDE.findall(sample)):
                return lead > 0
        return False


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _without_margin(line: str, margin: str) -> str:
    return line.removeprefix(margin) if line.startswith(margin) else line.lstrip(" \t")


def _comparable(line: str) -> tuple[str, bool]:
    """Lines that differ only in how they end are the same."""
    content = line.rstrip("\r\n")
    return content if content.strip() else "", content != line
