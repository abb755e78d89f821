"""Passes the conditions in the user's files through the hooks of `cudalint/branches.h`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cudalint.verify.cpu.places import user_spans
from cudalint.verify.cpu.rewrite import Edit, end_of_brackets

_STATEMENT = re.compile(rb"\b(?:(if|switch|while|for)\s*\(|do\b)")
_BLANK = re.compile(rb"(?:\n#[^\n]*|\s)*")
_EMPTY_BODY = re.compile(rb"\s*;")
_OPENER = re.compile(rb"[(\[{]")
_DECLARATION = re.compile(
    rb"""(?:\[\s*\]\s*)*
    (?P<type> (?:::\s*)? [A-Za-z_] (?:[\w\s*&]|::|<.*>|\(\s*\))*? )
    (?P<gap> [\s*&]+ | (?<=[>)]) ) (?<!::) (?P<name> [A-Za-z_]\w* ) \s*
    (?: =(?!=) | (?P<braces> \{\s*\}\s*\Z ) )""",
    re.VERBOSE | re.DOTALL,
)
_OPERATOR_WORD = re.compile(rb"\b(?:not|and|or|xor|bitand|bitor|compl|not_eq|new|sizeof)\b")
_TYPE_WORD = re.compile(rb"\b(?:auto|const|void|bool|char|short|int|long|unsigned|float|double)\b")
_SUBSCRIPT = re.compile(rb"(?<=[\w)\]])\[")
_MEMBERS = re.compile(rb"(?:\s*(?:\.|->)\s*\w+|\s*\))*\s*")
_UPDATE = re.compile(rb"(?:[-+*/%&|^]|<<|>>)=|\+\+|--")
_PREFIX_UPDATE = re.compile(rb"(?:\+\+|--)\s*[\w.]+\Z")
_START_TRIP = b" if (::cudalint::start_trip()) {} else "
_HOOKS = {
    b"if": b"::cudalint::branch_on(static_cast<bool>(",
    b"switch": b"::cudalint::switch_on((",
    b"while": b"::cudalint::loop_on(static_cast<bool>(",
    b"for": b"::cudalint::loop_on(static_cast<bool>(",
}


class _Header(NamedTuple):
    """Offsets in `keyword (initializer; condition; step)`."""

    keyword: bytes
    start: int
    before_condition: int
    """Its `(` or `;`."""
    condition: int
    after_condition: int
    closer: int


def branch_edits(text: bytes, code: bytes) -> Iterator[Edit]:
    """`code` is `code_only(text)`. Nothing moves, so every token keeps its line."""
    for span in user_spans(text):
        for found in _STATEMENT.finditer(code, *span):
            if found[1]:
                yield from _statement_edits(text, code, found)
            else:
                yield _insertion(found.end(), _START_TRIP)
        for found in _SUBSCRIPT.finditer(code, *span):
            yield from _subscript_edits(code, found.start())


def _subscript_edits(code: bytes, opener: int) -> Iterator[Edit]:
    """For `a[b[i]] += x` GCC reads `b[i]` twice, unless the subscript seems to have an effect."""
    end = at = end_of_brackets(code, opener)
    if b"[" not in code[opener + 1 : end]:
        return
    while (members := _MEMBERS.match(code, at)) and code.startswith(b"[", at := members.end()):
        at = end_of_brackets(code, at)
    if _UPDATE.match(code, at) or _PREFIX_UPDATE.search(code, max(opener - 80, 0), opener):
        yield _insertion(opener + 1, b"(::cudalint::only_once(), ")
        yield _insertion(end - 1, b")")


def _statement_edits(text: bytes, code: bytes, found: re.Match[bytes]) -> Iterator[Edit]:
    keyword, inside = found[1], found.end()
    closer = end_of_brackets(code, inside - 1) - 1
    flat = _outermost(code[inside:closer])
    bounds = [inside - 1, *(inside + each.start() for each in re.finditer(b";", flat)), closer]
    if keyword in (b"for", b"while") and not _EMPTY_BODY.match(code, closer + 1):
        yield Edit(closer + 1, closer + 1, _START_TRIP)
    if keyword == b"for" and len(bounds) != 4:
        return
    before, after = bounds[1:3] if keyword == b"for" else bounds[-2:]
    # The condition may start with a literal, which `code` lacks.
    blank = _BLANK.match(text, before + 1)
    first = blank.end() if blank else before + 1
    header = _Header(keyword, found.start(), before, first, after, closer)
    if first == after:
        if keyword == b"for":
            yield _insertion(first, b"::cudalint::loop_on(true)")
    elif name := _declared_name(flat[first - inside : after - inside]):
        has_initializer = before >= inside
        yield from _declaration_edits(header, name, has_initializer)
    else:
        yield _insertion(first, _HOOKS[keyword])
        yield _insertion(after, b"))")


def _declaration_edits(header: _Header, name: bytes, has_initializer: bool) -> Iterator[Edit]:
    """The declaration becomes the initializer of an `if` or `switch` that tests its variable."""
    keyword, start, before, _, after, closer = header
    test = b"%s%s))" % (_HOOKS[keyword], name)
    if keyword in (b"if", b"switch"):
        if has_initializer:
            yield Edit(start, start + len(keyword), b"if")
            yield Edit(before, before + 1, b"; false) {} else %s (" % keyword)
        yield _insertion(after, b"; " + test)
    elif keyword == b"while":
        yield Edit(before, before + 1, b"(::cudalint::loop_on(true)) if (")
        yield Edit(closer, closer + 1, b"; !%s) break; else" % test)
    else:
        # The step can use the variable, so it goes in a loop of one trip, which `break` cuts short.
        yield Edit(start, start + len(keyword), b"if (bool cudalint_on = true; false) {} else for")
        yield Edit(before, before + 1, b"; cudalint_on;) if (")
        trip = b"for (cudalint_on = false; !cudalint_on; cudalint_on = true, ({"
        yield Edit(after, after + 1, b"; !%s) break; else %s" % (test, trip))
        yield Edit(closer, closer + 1, b"; (void)0; }))")


def _declared_name(condition: bytes) -> bytes | None:
    found = _DECLARATION.match(condition)
    if not found or _OPERATOR_WORD.search(found["type"]):
        return None
    # Such as `i < n && j > Index{0}`, which only looks as if it had template arguments.
    if found["braces"] and re.search(rb"<.*(&&|\|\|).*>", found["type"], re.DOTALL):
        return None
    # Only the spacing tells `Node* next{...}` from `bits & Mask{...}`.
    gap = found["gap"]
    is_like_operator = gap.strip() and gap[:1].isspace() == gap[-1:].isspace()
    if found["braces"] and is_like_operator and not _TYPE_WORD.search(found["type"]):
        return None
    return found["name"]


def _outermost(code: bytes) -> bytes:
    """With spaces for whatever is in brackets."""
    flat, at = bytearray(code), 0
    while opener := _OPENER.search(code, at):
        at = end_of_brackets(code, opener.start())
        flat[opener.end() : at - 1] = b" " * (at - 1 - opener.end())
    return bytes(flat)


def _insertion(at: int, text: bytes) -> Edit:
    return Edit(at, at, text)
