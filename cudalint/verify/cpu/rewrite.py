"""Edits preprocessed CUDA where macros cannot turn it into C++. Lines keep their numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cudalint.verify.cpu.image import SHARED_ALIGNMENT

_NOT_CODE = re.compile(
    rb"""\n\#[^\n]* | R"([^\s()\\]*)\(.*?\)\1" | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\\w+|\\.)' """,
    re.VERBOSE | re.DOTALL,
)
_SHARED = re.compile(rb"__shared__\b(?<!\w__shared__)")
_NOINLINE = re.compile(rb"__noinline__\b(?<!\w__noinline__)(?!\s*[\]),])")
_STORAGE_OR_ALIGNMENT = re.compile(rb"\b(extern|static|__shared__|alignas|__attribute__)\b")
_ARRAY = re.compile(rb"(\w+)(?:\s*\[[^\]]*\])+")
_MARKER_WITH_ESCAPES = re.compile(rb'\n# \d+ "[^\n\\]*\\[^\n]*')
_ESCAPE = re.compile(rb"\\(?:([23][0-7]{2})|.)")
_CLOSERS = {ord("("): ord(")"), ord("["): ord("]"), ord("{"): ord("}")}


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


def with_plain_line_markers(text: bytes) -> bytes:
    """Clang writes paths beyond ASCII in octal, and then refuses to read them."""

    def unescaped(marker: re.Match[bytes]) -> bytes:
        return _ESCAPE.sub(lambda each: bytes([int(each[1], 8)]) if each[1] else each[0], marker[0])

    return _MARKER_WITH_ESCAPES.sub(unescaped, text)


def code_only(text: bytes) -> bytes:
    """With spaces for directives and literals, so that offsets stay the same."""
    return _NOT_CODE.sub(lambda found: b" " * len(found[0]), text)


def apply_edits(text: bytes, edits: list[Edit]) -> bytes:
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[done:start], replacement, b"\n" * text.count(b"\n", start, end)]
        done = end
    return b"".join([*pieces, text[done:]])


def end_of_brackets(code: bytes, opener: int) -> int:
    """One past the bracket that closes the one at `opener`."""
    depth = 0
    for at in range(opener, len(code)):
        depth += (code[at] == code[opener]) - (code[at] == _CLOSERS[code[opener]])
        if depth == 0:
            return at + 1
    return len(code)


def shared_memory_edits(code: bytes) -> Iterator[Edit]:
    """A static array becomes a marked static, and an `extern` one a reference to the launch's."""
    last_declared: dict[bytes, int] = {}
    for qualifier in _SHARED.finditer(code):
        start = max(code.rfind(each, 0, qualifier.start()) for each in (b";", b"{", b"}")) + 1
        end = code.find(b";", qualifier.end())
        words = list(_STORAGE_OR_ALIGNMENT.finditer(code, start, end))
        for word in words:
            if word[0] in (b"extern", b"static"):
                yield Edit(*word.span(), b"")
            elif word[0] == b"alignas" or _is_alignment_attribute(code, word):
                # Every array is aligned far beyond what could be asked.
                yield Edit(word.start(), end_of_brackets(code, code.find(b"(", word.end())), b"")

        if not any(word[0] == b"extern" for word in words):
            marked = b"static __attribute__((used, aligned(%d)))" % SHARED_ALIGNMENT
            yield Edit(*qualifier.span(), marked)
            continue
        yield Edit(*qualifier.span(), b"static")
        for array in _ARRAY.finditer(code, qualifier.end(), end):
            name = array[1]
            if name in last_declared and _is_one_scope(code[last_declared[name] : start]):
                name += b"_declared_again_%d" % array.start()
            last_declared[array[1]] = end
            yield Edit(*array.span(1), b"(&%s)" % name)
            yield Edit(array.end(), array.end(), b" = (decltype(%s))cudalint_dynamic_shared" % name)


def noinline_edits(code: bytes) -> Iterator[Edit]:
    """The C++ library uses the same word as an attribute's name, so it cannot be an empty macro."""
    return (Edit(*each.span(), b"") for each in _NOINLINE.finditer(code))


def _is_alignment_attribute(code: bytes, word: re.Match[bytes]) -> bool:
    return word[0] == b"__attribute__" and code.startswith(b"((aligned", word.end())


def _is_one_scope(code: bytes) -> bool:
    depth = 0
    for brace in re.findall(rb"[{}]", code):
        depth += 1 if brace == b"{" else -1
        if depth < 0:
            return False
    return depth == 0
