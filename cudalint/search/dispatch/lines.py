"""Breaking long lists into lines, and finding room for new lines below a declaration."""

from collections.abc import Sequence
from typing import NamedTuple

from cudalint.rewrites.code import Code
from cudalint.source.edits import Edit

_WIDTH = 100
_WIDEST_HANG = 48
"""Past this column, what is inside brackets goes on lines of its own."""


class Group(NamedTuple):
    """A list within a list. It is broken only if a line of its own is too short."""

    opening: str
    items: Sequence[str]
    end: str


def filled(
    opening: str, items: Sequence[str | Group], end: str, margin: str, indent: str
) -> list[str]:
    """With commas between the items. The lines are to follow `margin`, and do not hold it."""
    room = _WIDTH - len(margin.expandtabs(4)) - len(" {")
    endings = [*[","] * (len(items) - 1), end]
    pieces = [_flat(item) + ending for item, ending in zip(items, endings, strict=True)]
    lines, hang, is_fresh = [opening], " " * len(opening), True
    if len(opening) > _WIDEST_HANG and len(opening + " ".join(pieces)) > room:
        hang = indent * 2
        lines.append(hang)
    for item, piece, ending in zip(items, pieces, endings, strict=True):
        if is_fresh or len(lines[-1]) + len(piece) < room:
            lines[-1] += " " * (not is_fresh) + piece
        elif isinstance(item, Group) and item.items:
            inner = filled(item.opening, item.items, item.end + ending, margin + hang, indent)
            lines += (hang + each for each in inner)
        else:
            lines.append(hang + piece)
        is_fresh = False
    return lines


def below(code: Code, last: int, text: str) -> Edit:
    """Puts `text`, which starts with a line end, after a token and any comment beside it."""
    end = code[last].end
    next_line = code.source.line_bounds(end - 1)[1]
    rest = code.source.latin1[end:next_line].rstrip("\r\n")
    following = code[last + 1].start if last + 1 < len(code.tokens) else len(code.source.data)
    comments = code.comments(code.span.between(end, following))
    is_clear = following >= next_line and not rest.endswith("\\")
    if is_clear and all(x.end <= end + len(rest) for x in comments if x.start < next_line):
        return Edit(code.span.between(end + len(rest), end + len(rest)), text)
    return Edit(code.span.between(end, end), text + text[: 1 + text.startswith("\r\n")])


def _flat(item: str | Group) -> str:
    return item if isinstance(item, str) else f"{item.opening}{', '.join(item.items)}{item.end}"
