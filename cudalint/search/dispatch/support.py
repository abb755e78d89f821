"""The header that selectors need: writing it beside the kernel, and including it."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import takewhile

from cudalint import ir
from cudalint.errors import CudalintError
from cudalint.rewrites.code import Code
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.search.dispatch.signatures import enclosing_braces, whole_file
from cudalint.source import SourceFile, Span
from cudalint.source.changes import Creation
from cudalint.source.edits import Edit
from cudalint.source.text import read_source
from cudalint.source.tokens import tokens

HEADER = "cudalint_dispatch.cuh"
NAMESPACE = "cudalint_dispatch"
_WORKINGS = re.compile(
    r"#if !__has_include\(<cudalint/.*#endif  // Hidden from cudalint\.", re.DOTALL
)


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


def without_workings(source: SourceFile) -> Iterator[Edit]:
    """For a draft of the header. What the parser skips could pass for uses of a kernel `add`."""
    if os.path.basename(source.path) == HEADER and (hidden := _WORKINGS.search(source.latin1)):
        yield Edit(Span(source.path, *hidden.span()), "")


def including(subject: Subject, paths: Iterable[str]) -> Iterator[Edit]:
    """In each file, and in any unit where the header would otherwise come too late."""
    homes, is_threatened = dict.fromkeys(paths), False
    for unit in [each for each in subject.units if not each.files.isdisjoint(homes)]:
        has_clash = _has_clashing_macro(subject, unit)
        is_threatened |= has_clash
        if has_clash or _includes_within_braces(subject, unit):
            homes[unit.path] = None
    for path in homes:
        yield from _include(subject, whole_file(subject, path), comes_first=is_threatened)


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


def _include(subject: Subject, code: Code, *, comes_first: bool) -> Iterator[Edit]:
    """Ahead of the file's own macros and headers, which could change what the header says."""
    source, layout = code.source, subject.layout_at(code.span)
    if any(HEADER in each.text for each in takewhile(lambda token: token.directive, code.tokens)):
        return
    count = _length_of_guard(code)
    while not comes_first and code[count].directive == "include" and '"' not in code[count].text:
        count += 1
    if count:
        offset = source.line_bounds(code[count - 1].end - 1)[1]
    elif code[0].directive:
        offset = source.line_bounds(code[0].start)[0]
    else:
        offset = _past_opening_comment(code)
    if any(each.start < offset < each.end for each in code.comments(code.span)):
        offset = code.span.start
    relative = os.path.relpath(_header_path(subject), os.path.dirname(source.path))
    text = '#include "{}"'.format(os.fsencode(relative.replace(os.sep, "/")).decode("latin-1"))
    is_before_code = not source.latin1.startswith(("#", "\r", "\n"), offset)
    yield Edit(code.span.between(offset, offset), text + layout.line_end * (1 + is_before_code))


def _length_of_guard(code: Code) -> int:
    """In tokens, of `#pragma once` or of the two directives that open an include guard."""
    first, second = (re.findall(r"\w+", code[at].text.partition("/")[0]) for at in range(2))
    if code[0].directive == "ifndef" and second == ["define", *first[1:]]:
        closers = (each for each in code.tokens if each.directive == "endif")
        is_at_once = code[2].directive == "endif"
        return 2 * (list(closers)[-1:] == code.tokens[-1:] and not is_at_once)
    return int(first == ["pragma", "once"])


def _past_opening_comment(code: Code) -> int:
    """One that a blank line sets apart is about the file, and any other about what follows."""
    text = code.source.latin1[code.span.start : code[0].start]
    blank_lines = re.finditer(r"(?m)^[ \t]*\r?\n", text)
    return code.span.start + max((each.end() for each in blank_lines), default=0)


def _has_clashing_macro(subject: Subject, unit: ir.Unit) -> bool:
    """It refuses one from `-D`, which nothing can come before."""
    defined = subject.macros_in(unit.files).definitions
    clashes = sorted({each.text for each in tokens(_header().decode())} & defined.keys())
    for word in clashes:
        if any(each.span is None for each in defined[word]):
            raise RefusalError(subject.kernel.name_span, f"-D{word} would change {HEADER}")
    return bool(clashes)


def _includes_within_braces(subject: Subject, unit: ir.Unit) -> bool:
    codes = (whole_file(subject, path) for path in unit.files)
    return any(
        enclosing_braces(code, token.start)
        for code in codes
        for token in code.tokens
        if token.directive == "include"
    )
