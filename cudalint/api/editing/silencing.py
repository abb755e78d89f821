"""The comment that silences a finding."""

from cudalint.api.editing.values import Replacement
from cudalint.api.suppressions import DIRECTIVE
from cudalint.source import SourceFile
from cudalint.source.lexing import comments


def silencing(data: bytes, line: int, rule: str) -> Replacement:
    source = SourceFile("", data)
    start = sum(map(len, data.splitlines(keepends=True)[: line - 1]))
    end = start + len(data[slice(*source.line_bounds(start))].rstrip())
    own = [each for each in comments(data) if start <= each.start() < end]
    text = f"cudalint: ignore[{rule}]"
    if existing := next(filter(None, (DIRECTIVE.search(data, x.start(), end) for x in own)), None):
        at, text = existing.end(1), f", {rule}"
    elif own and own[-1].end() > end and data[end : own[-1].end()].strip():
        at, text = own[-1].start(), f"/* {text} */ "  # That comment goes on past the line.
    elif data.endswith(b"\\", 0, end):
        at, text = end - 1, f"/* {text} */ "
    else:
        at, text = end, f"  // {text}"
    place = source.position(at)
    return Replacement(place, place, source.line(line), source.line(line), text)
