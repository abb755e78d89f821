"""Tokens, for finding the exact text of what the parser has already understood.

Text is held as Latin-1, in which any bytes survive and a character's index is its byte's offset.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_COMMENT = r"//(?:[^\r\n\\]+|\\\r\n|\\.?)*+|/\*.*?(?:\*/|\Z)"
_LITERAL = r"""(?:u8|[uUL])?(?:R"(?P<fence>[^ ()\\\r\n"]{0,16})\(.*?\)(?P=fence)"
    | "(?:[^"\\\r\n]+|\\\r\n|\\.)*+" | '(?:[^'\\\r\n]+|\\.)++')"""
_PIECE = re.compile(
    rf"""(?P<comment>{_COMMENT})
       | (?P<splice>\\\r?\n)
       | (?P<literal>{_LITERAL})
       | (?P<directive>\#(?:{_COMMENT}|"(?:[^"\\\r\n]|\\.)*"|\\\r?\n|[^\r\n])*+)
       | \.?[0-9](?:[eEpP][-+]|'\w|[\w.])*
       | [\w$\x80-\xff]+
       | <<<|>>>|<<=|>>=|\.\.\.|->|::|\+\+|--|&&|\|\||<<|>>|[-+*/%&|^!=<>]=|\S
    """,
    re.DOTALL | re.VERBOSE | re.ASCII,
)
_WORD_START = re.compile(r"[A-Za-z_$\x80-\xff]")
_DIRECTIVE_NAME = re.compile(r"#\s*(\w*)")
_NEVER = re.compile(r"#\s*if\s+0\s*(?:/[/*].*)?", re.DOTALL)


class Token(NamedTuple):
    """A whole preprocessor directive is one token."""

    text: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        return bool(_WORD_START.match(self.text)) and self.text[-1] not in "\"'"

    @property
    def directive(self) -> str:
        """Such as "pragma"; empty for any other token."""
        name = _DIRECTIVE_NAME.match(self.text)
        return (name[1] or "#") if name else ""


def tokens(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """Without comments, among which `#if 0 ... #endif` counts."""
    return (
        list(_tokens_of_file(text)) if (start, end) == (0, len(text)) else _tokens(text, start, end)
    )


@lru_cache(4)
def _tokens_of_file(text: str) -> list[Token]:
    """The launches of each of its kernels are looked for in the whole of it."""
    return _tokens(text, 0, None)


def _tokens(text: str, start: int, end: int | None) -> list[Token]:
    pieces = _PIECE.finditer(text, start, len(text) if end is None else end)
    found = [
        Token(each[0], *each.span())
        for each in pieces
        if each.lastgroup not in ("comment", "splice")
    ]
    return list(_without_dead_arms(found))


def comments_in(text: str, start: int, end: int) -> list[Token]:
    pieces = _PIECE.finditer(text, start, end)
    return [Token(each[0], *each.span()) for each in pieces if each.lastgroup == "comment"]


def logical_lines(text: str) -> list[str]:
    """Without their line ends. A literal or a backslash that runs over several lines joins them."""
    unbreakable = [
        each.span() for each in _PIECE.finditer(text) if each.lastgroup in ("literal", "splice")
    ]
    lines, done = [], 0
    for end in re.finditer(r"(?<!\\)(?<!\\\r)(?:\r\n?|\n)", text):
        if not any(start < end.start() < stop for start, stop in unbreakable):
            lines.append(text[done : end.start()])
            done = end.end()
    return [*lines, text[done:]]


def _without_dead_arms(found: list[Token]) -> Iterator[Token]:
    position = 0
    while position < len(found):
        if _NEVER.fullmatch(found[position].text) and (end := _lone_endif(found, position)):
            position = end
        else:
            yield found[position]
        position += 1


def _lone_endif(found: list[Token], opening: int) -> int | None:
    """Where the conditional ends, unless it has another arm."""
    depth = 0
    for position in range(opening, len(found)):
        name = found[position].directive
        depth += name.startswith("if") - (name == "endif")
        if depth == 0:
            return position
        if depth == 1 and name.startswith("el"):
            return None
    return None
