"""Just enough lexing to tell code from comments and strings. Nothing here decides a finding."""

import codecs
import re
from collections.abc import Iterator

_COMMENT_OR_LITERAL = re.compile(
    rb"""//(?:[^\r\n\\]+|\\\r\n|\\.)*+
       | /\*.*?(?:\*/|\Z)
       | R"([^ ()\\\r\n"]{0,16})\(.*?\)\1"
       | "(?:[^"\\\r\n]+|\\\r\n|\\.)*+"
       | '(?:[^'\\\r\n]|\\[^\r\n][0-9a-fA-F]*)'
    """,
    re.DOTALL | re.VERBOSE,
)
DIRECTIVE = re.compile(rb"^[ \t]*#(?:\\\r?\n|[^\r\n])*", re.MULTILINE)
LAUNCH_TEXT = re.compile(rb"<(?<!<<)\s*<\s*<(?!<)|cudaLaunch")
WORD = re.compile(rb"\w+")
_TO_SPACES = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))
_BRACKET_OR_COMMA = re.compile(rb"[()\[\]{},]")


def blank(data: bytes) -> bytes:
    """Spaces in place of everything but line ends."""
    return data.translate(_TO_SPACES)


def code_only(data: bytes) -> bytes:
    """`data` with comments and literals blanked, so that every offset still holds."""
    return _COMMENT_OR_LITERAL.sub(lambda match: blank(match[0]), data)


def without_comments(data: bytes) -> bytes:
    """`data` with comments and any byte order mark blanked."""
    if data.startswith(codecs.BOM_UTF8):
        data = blank(codecs.BOM_UTF8) + data.removeprefix(codecs.BOM_UTF8)
    return _COMMENT_OR_LITERAL.sub(_blank_comment, data)


def _blank_comment(match: re.Match[bytes]) -> bytes:
    if not match[0].startswith(b"/"):
        return match[0]
    if b"\\" not in match[0]:
        return blank(match[0])
    # Its backslashes stay, since it may lie in a macro that goes on over several lines.
    return re.sub(rb"\\(?!\r?\n)|[^\\\r\n]", b" ", match[0])


def comments(data: bytes) -> Iterator[re.Match[bytes]]:
    return (match for match in _COMMENT_OR_LITERAL.finditer(data) if match[0].startswith(b"/"))


def list_items(code: bytes, start: int, end: int) -> list[tuple[int, int]]:
    """The ranges of a comma-separated list that runs to its closing bracket, or to `end`."""
    items = []
    depth = 0
    for match in _BRACKET_OR_COMMA.finditer(code, start, end):
        if match[0] in b"([{":
            depth += 1
        elif match[0] != b",":
            depth -= 1
            if depth < 0:
                end = match.start()
                break
        elif depth == 0:
            items.append((start, match.start()))
            start = match.end()
    return [*items, (start, end)]
