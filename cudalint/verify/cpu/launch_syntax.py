"""Turns `kernel<<<shape>>>(arguments)` into a call of `cudalint/launch.h`."""

import re
from collections.abc import Iterator

from cudalint.verify.cpu.rewrite import Edit, end_of_brackets

_OPENING = re.compile(rb"<<<")
_CLOSING = re.compile(rb">\s*>\s*>\s*(?=\()")
_NAME_BEFORE = re.compile(rb"(?:\b(?!(?:else|return|do)\b)\w+\s*)\Z")
_JOINER_BEFORE = re.compile(rb"(?:::|\.|->)\s*\Z")
_CALL_OPENING = (
    b"::cudalint::launcher([&](auto&... cudalint_arguments) "
    b'__attribute__((no_sanitize("thread", "alignment", "coverage"), no_sanitize_coverage)) { '
)
_LOOK_BACK = 1000
_OPENERS = {ord(")"): ord("("), ord("]"): ord("["), ord(">"): ord("<")}


def launch_edits(code: bytes) -> Iterator[Edit]:
    """The kernel and the configuration stay where they are, so their lines do too."""
    for opening in _OPENING.finditer(code):
        closing = _CLOSING.search(code, opening.end())
        if closing is None or code[: opening.start()].rstrip().endswith(b"operator"):
            continue
        start = _start_of_callee(code, opening.start())
        arguments = code[closing.end() + 1 : end_of_brackets(code, closing.end()) - 1]
        yield Edit(start, start, _CALL_OPENING)
        yield Edit(*opening.span(), b"(%s); }, " % _forwarded(arguments))
        yield Edit(*closing.span(), b")")


def _start_of_callee(code: bytes, end: int) -> int:
    """Walks back over such as `ns::kernel<float, (1 > 0)>`, `(*pointer)` or `table[i].kernel`."""
    at = end
    while True:
        while code[at - 1 : at].isspace():
            at -= 1
        if code[at - 1] in _OPENERS:
            is_whole = code[at - 1] == ord(")")
            at = _start_of_brackets(code, at - 1)
            if is_whole:
                return at
            continue
        name = _NAME_BEFORE.search(code, max(at - _LOOK_BACK, 0), at)
        if name is None:
            return at
        joiner = _JOINER_BEFORE.search(code, max(name.start() - _LOOK_BACK, 0), name.start())
        if joiner is None:
            return name.start()
        at = joiner.start()
        if not re.search(rb"(\w|[>\]])\Z", code[at - 1 : at]):
            return at


def _start_of_brackets(code: bytes, closer: int) -> int:
    at = closer - 1
    while at > 0 and code[at] != _OPENERS[code[closer]]:
        is_nested = code[at] in b")]" or code[at] == code[closer]
        at = (_start_of_brackets(code, at) if is_nested else at) - 1
    return at


def _forwarded(arguments: bytes) -> bytes:
    """`0` and `NULL` are null pointers only as literals, so they are repeated in the call."""
    flat, at = bytearray(), 0
    while at < len(arguments):
        flat.append(arguments[at])
        at = end_of_brackets(arguments, at) if arguments[at] in b"([{" else at + 1
    pieces = [bytes(each.strip()) for each in flat.split(b",")]
    if not {b"0", b"__null"} & set(pieces):
        return b"cudalint_arguments..."
    return b", ".join(
        piece if piece in (b"0", b"__null") else b"::cudalint::nth<%d>(cudalint_arguments...)" % i
        for i, piece in enumerate(pieces)
    )
