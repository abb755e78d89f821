"""Kernels whose signatures did not parse, and which clang may drop without a trace."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.frontend.parse import Parse
from cudalint.frontend.repairs import PatchedText, Repair
from cudalint.source import Span
from cudalint.source.lexing import WORD, blank, code_only, list_items

_SIGNATURE = re.compile(rb"__global__\b([^;{}]*?)\b(\w+)\s*\(((?:[^;{}()]|\([^;{}()]*\))*)\)\s*\{")
_MACRO_USE = re.compile(rb"\b[A-Z][A-Z0-9_]+\b\s*(?:\((?:[^()]|\([^()]*\))*\))?")
_TEMPLATE_ARGUMENTS = re.compile(rb"<[^<>]*>")
_UNUSABLE_PARAMETER = b"int"
"""With its name gone, every use of a parameter is a lost statement and not a wrong one."""


class BrokenSignature(NamedTuple):
    path: str
    match: re.Match[bytes]
    errors: list[tuple[int, str]]


def broken_signatures(
    parse: Parse, text: PatchedText, is_wanted: Callable[[str], bool]
) -> Iterator[BrokenSignature]:
    """An error in one shows that the preprocessor kept it."""
    for path in {error.span.path for error in parse.errors} & parse.user_files:
        if not is_wanted(path) or b"__global__" not in text[path]:
            continue
        places = [(e.span.start, e.message) for e in parse.errors if e.span.path == path]
        code = code_only(text[path])
        for match in _SIGNATURE.finditer(code):
            # Junk just before a kernel takes it along. A directive in between may hide it.
            start = max(code.rfind(mark, 0, match.start()) for mark in b";}") + 1
            start = match.start() if b"#" in code[start : match.start()] else start
            if errors := [each for each in places if start <= each[0] < match.end()]:
                yield BrokenSignature(path, match, errors)


def repair_signatures(signatures: Iterable[BrokenSignature]) -> Iterator[Repair]:
    """Drops unknown macros before the name or, failing that, parameters of unknown types."""
    for path, match, errors in signatures:
        is_before_name = any(match.start() <= at <= match.start(2) for at, _ in errors)
        if is_before_name and _MACRO_USE.search(match[1]):
            yield Repair(path, match.start(1), _MACRO_USE.sub(lambda use: blank(use[0]), match[1]))
            continue
        parameters = match[3]
        while (
            plain := _TEMPLATE_ARGUMENTS.sub(lambda each: blank(each[0]), parameters)
        ) != parameters:
            parameters = plain
        # Later errors may only follow from the first, and clang may have stopped short of others.
        culprit = WORD.match(match.string, errors[0][0])
        for start, end in list_items(parameters, 0, len(parameters)):
            if culprit and culprit[0] in WORD.findall(match[3][start:end]):
                spaces = blank(parameters[start:end])
                stand_in = spaces.replace(b"   ", _UNUSABLE_PARAMETER, 1)
                yield Repair(path, match.start(3) + start, stand_in)


def dropped_kernels(
    signatures: Iterable[BrokenSignature], found: Iterable[ir.Kernel]
) -> Iterator[ir.Kernel]:
    places = {(kernel.name_span.path, kernel.name_span.start) for kernel in found}
    for path, match, errors in signatures:
        if (path, match.start(2)) not in places:
            name, whole = match[2].decode(), Span(path, *match.span())
            yield ir.Kernel(name, name, Span(path, *match.span(2)), whole, (), errors[0][1])
