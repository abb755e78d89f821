"""The header that selectors need: writing it beside the kernel, and including it."""

import os
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from cudalint.errors import CudalintError
from cudalint.rewrites.code import Code
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.search.dispatch.signatures import enclosing_braces
from cudalint.source import SourceFile, Span
from cudalint.source.changes import Creation
from cudalint.source.edits import Edit
from cudalint.source.text import read_source
from cudalint.source.tokens import Token, tokens

HEADER = "cudalint_dispatch.cuh"
NAMESPACE = "cudalint_dispatch"


def header_beside(subject: Subject) -> list[Creation]:
    """None if it is there already. It raises `CudalintError` if another file has its name."""
    path = _header_path(subject)
    if not os.path.lexists(path):
        line_end = subject.layout_at(subject.kernel.span).line_end
        data = _header().replace(b"\n", b"\r\n") if line_end == "\r\n" else _header()
        return [Creation(SourceFile(path, b""), SourceFile(path, data))]
    try:
        is_ours = read_source(path).data.splitlines() == _header().splitlines()
    except CudalintError:
        is_ours = False
    if not is_ours:
        raise CudalintError(f"{path} is not the header that this cudalint writes; move it away")
    return []


def including(subject: Subject, path: str) -> Iterator[Edit]:
    """Ahead of the file's own macros and headers, which could change what the header says."""
    source = subject.sources[path]
    code = subject.code_at(Span(path, 0, len(source.data)))
    _require_includable(subject, path)
    if any(HEADER in each.text for each in _preamble(code)):
        return
    offset = source.line_bounds(0)[0]
    layout, leading = subject.layout_at(code.span), list(_preamble(code))
    if leading:
        offset = source.line_bounds(leading[-1].end - 1)[1]
    elif layout.starts_line(code[0].start) and code[0].directive:
        offset = source.line_bounds(code[0].start)[0]
    else:
        offset = _past_opening_comment(code, offset)
    if any(each.start < offset < each.end for each in code.comments(code.span)):
        offset = source.line_bounds(0)[0]
    relative = os.path.relpath(_header_path(subject), os.path.dirname(path)).replace(os.sep, "/")
    is_before_code = not source.latin1[offset:].startswith(("#", "\r", "\n"))
    text = f'#include "{os.fsencode(relative).decode("latin-1")}"'
    yield Edit(Span(path, offset, offset), text + layout.line_end * (1 + is_before_code))


def require_free_words(subject: Subject, edit: Edit, copied: set[str]) -> None:
    """That no macro changes what `edit` adds, apart from the words that it `copied`."""
    added = {each.text for each in tokens(edit.text) if each.is_word} - copied
    for word in sorted(added):
        for definition in subject.macros.definitions.get(word, ()):
            place = definition.span or subject.kernel.name_span
            raise RefusalError(place, f"the macro `{word}` would change the selector's text")


@cache
def _header() -> bytes:
    return files(__package__).joinpath(HEADER).read_bytes().replace(b"\r\n", b"\n")


def _header_path(subject: Subject) -> str:
    return os.path.join(os.path.dirname(subject.kernel.span.path), HEADER)


def _preamble(code: Code) -> list[Token]:
    """The directives that open a file and define nothing, but for an include guard."""
    texts = [each.text.split("//")[0].replace("#", "# ", 1).split() for each in code.tokens[:2]]
    is_guarded = [each[1:2] for each in texts] == [["ifndef"], ["define"]] and (
        texts[0][2:] == texts[1][2:] and code.tokens[-1].directive == "endif"
    )
    count = 2 * is_guarded
    while code[count].directive == "pragma" and "once" in code[count].text:
        count += 1
    while code[count].directive == "include" and (
        HEADER in code[count].text or '"' not in code[count].text
    ):
        count += 1
    return code.tokens[:count]


def _past_opening_comment(code: Code, start: int) -> int:
    """One that a blank line sets apart is about the file, and any other about what follows."""
    lines = code.source.latin1[start : code[0].start].splitlines(keepends=True)
    blank = max((at + 1 for at, line in enumerate(lines[:-1]) if not line.strip()), default=0)
    if lines and lines[-1] in ("\n", "\r\n"):
        blank = len(lines)
    return start + sum(map(len, lines[:blank]))


def _require_includable(subject: Subject, path: str) -> None:
    words = {each.text for each in tokens(_header().decode()) if each.is_word}
    for unit in (each for each in subject.units if path in each.files):
        macros = subject.macros_in(unit.files)
        for word in sorted(words & macros.definitions.keys()):
            for definition in macros.definitions[word]:
                place = definition.span
                if place is None or (place.path != path and unit.path != path):
                    reason = f"the macro `{word}` could change the text of {HEADER}"
                    raise RefusalError(place or subject.kernel.name_span, reason)
        for other in unit.files - {path}:
            source = subject.sources[other]
            for span, text in source.directives:
                if "include" not in text or os.path.basename(path) not in text:
                    continue
                whole = subject.code_at(Span(other, 0, len(source.data)))
                if enclosing_braces(whole, span.end):
                    raise RefusalError(span, f"{HEADER} cannot be included inside braces")
