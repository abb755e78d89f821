"""Replacing stretches of text."""

from collections.abc import Iterable
from typing import NamedTuple

from cudalint.source.span import Span


class Edit(NamedTuple):
    span: Span
    text: str
    """As Latin-1, so that each character stands for one byte of the file."""


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` after the edits. Insertions at one place keep their order."""
    pieces, done = [], start
    for span, replacement in sorted(dict.fromkeys(edits), key=lambda edit: edit.span):
        if span.start < done:
            raise ValueError(f"overlapping edits at byte {span.start} of {span.path}")
        pieces += [text[done : span.start], replacement]
        done = span.end
    return "".join([*pieces, text[done:end]])
