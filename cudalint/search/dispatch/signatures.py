"""The parts of a kernel's declarations as they are written, for copying into others."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cudalint.ir import Kind
from cudalint.rewrites.code import Code
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Uses, leading_positions
from cudalint.source import Span

_ANGLES = {"<": 1, ">": -1, ">>": -2, ">>>": -3}
_NOT_NAMES = frozenset(
    {"typename", "class", "int", "unsigned", "bool", "char", "short", "long", "auto", "size_t"}
)
_ONLY_FOR_KERNELS = "__grid_constant__"
_INLINE = frozenset({"inline", "__inline__", "__forceinline__"})


class Head(NamedTuple):
    """Of a prototype or the definition. The numbers are positions of tokens."""

    code: Code
    name: Span
    template: range
    """All of `template <...>`; empty for a plain kernel."""
    parameters: list[range]
    closer: int
    has_c_linkage: bool
    """It lies in `extern "C" { ... }`."""

    def text(self, positions: range, renamed: tuple[int, str] = (-1, "")) -> str:
        """On one line, with the token at one position replaced."""
        pieces = []
        for at in positions:
            is_apart = at > positions.start and self.code[at - 1].end < self.code[at].start
            pieces.append(" " * is_apart + (renamed[1] if at == renamed[0] else self.code[at].text))
        return "".join(pieces)


class Definition:
    def __init__(self, subject: Subject) -> None:
        """It refuses what a selector could not be written for."""
        kernel = subject.kernel
        self.code = code = whole_file(subject, kernel.span.path)
        self.head = head = head_of(code, kernel.name_span)
        self.last = code.position(kernel.span.end) - 1
        if code[self.last].text != "}" or code.is_in_macro(kernel.span):
            raise RefusalError(kernel.name_span, "a macro makes this definition")
        self.body = code.partner(self.last)
        """The position of its opening brace."""
        marks = (at for at in leading_positions(code, head.name) if code[at].text == "__global__")
        self.first = min([code.position(kernel.span.start), *marks, *head.template[:1]])
        self.template_arguments = list(_template_arguments(head))
        self.names = _parameter_names(subject, head)
        """Empty for a parameter that has none."""


def whole_file(subject: Subject, path: str) -> Code:
    """But for a byte order mark, which would pass for part of a word."""
    source = subject.sources[path]
    return subject.code_at(Span(path, source.line_bounds(0)[0], len(source.data)))


def head_of(code: Code, name: Span) -> Head:
    at = code.position(name.start)
    if code[at + 1].text != "(" or code.is_in_macro(name):
        raise RefusalError(name, "a macro makes this declaration, and its body is never edited")
    if code[at - 1].text == "::":
        raise RefusalError(name, "the kernel is declared outside its own namespace")
    closer = code.partner(at + 1)
    end = next((x for x in range(closer, len(code.tokens)) if code[x].text in ("{", ";")), closer)
    leading = list(leading_positions(code, name))
    written = code.span_of(range(min(leading, default=at), end))
    if "requires" in code.words(written):
        raise RefusalError(name, "a `requires` clause is not carried over to the variants")
    if _ONLY_FOR_KERNELS in code.macros.hidden_tokens(code.spelling(written)):
        raise RefusalError(
            name, f"a macro hides `{_ONLY_FOR_KERNELS}`, which only a kernel may have"
        )
    for token in code.within(written):
        if token.directive:
            raise RefusalError(name, f"this declaration holds a `#{token.directive}`")
    template = range(0)
    if starts := [each for each in leading if code[each].text == "template"]:
        template = range(min(starts), closing_angle(code, min(starts) + 1) + 1)
    elif "template" in code.words(code.span_of(range(min(leading, default=at), at))):
        raise RefusalError(name, "a macro makes this template's parameters")
    inside = range(at + 2, closer)
    parameters = [] if code.spelling(code.span_of(inside)) == ["void"] else _items(code, inside)
    return Head(code, name, template, parameters, closer, _is_in_c_block(code, name))


def specifiers_of(uses: Uses) -> list[str]:
    """Those that decide how the kernel is linked, from any of its declarations."""
    words: set[str] = set()
    for code, name, _ in uses.declarations:
        words |= _leading_words(code, name)
    return specifiers_in(words)


def specifiers_in(words: set[str]) -> list[str]:
    return [*["static"] * ("static" in words), *["inline"] * bool(words & _INLINE)]


def may_be_in_c_block(subject: Subject, head: Head) -> bool:
    """A macro may open the block, or it may lie round an `#include` of this file."""
    is_mangled = "#" in subject.instances[0].function.symbol
    is_explained = "extern" in _leading_words(head.code, head.name)
    return head.has_c_linkage or not (is_mangled or is_explained)


def for_the_host(parameter: str) -> str:
    return re.sub(rf"\b{_ONLY_FOR_KERNELS}\b ?", "", parameter)


def closing_angle(code: Code, opener: int) -> int:
    depth = 0
    for at in code.outermost(range(opener, len(code.tokens))):
        if (depth := depth + _ANGLES.get(code[at].text, 0)) <= 0:
            return at
    return len(code.tokens)


def enclosing_braces(code: Code, offset: int) -> list[int]:
    opened = (at for at in range(code.position(offset)) if code[at].text == "{")
    return [at for at in opened if code.partner(at) >= code.position(offset)]


def _leading_words(code: Code, name: Span) -> set[str]:
    at = code.position(name.start)
    return code.words(code.span_of(range(min(leading_positions(code, name), default=at), at)))


def _is_in_c_block(code: Code, name: Span) -> bool:
    """It refuses any scope but that and a namespace."""
    found = False
    for brace in enclosing_braces(code, name.start):
        place = code.span_of(range(brace, brace + 1))
        words = [code[at].text for at in leading_positions(code, place)]
        found |= words[:1] == ['"C"']
        if "namespace" not in words and words[1:2] != ["extern"]:
            raise RefusalError(name, "the kernel is declared in a class or a function")
    return found


def _items(code: Code, positions: range) -> list[range]:
    """Between the commas that no brackets enclose, angle brackets included."""
    found, first, depth = [], positions.start, 0
    for at in code.outermost(positions):
        depth += _ANGLES.get(code[at].text, 0)
        if code[at].text == "," and depth <= 0:
            found.append(range(first, at))
            first, depth = at + 1, 0
    return [*found, range(first, positions.stop)] if positions else []


def before_default(code: Code, item: range) -> range:
    return code.split(item, "=")[0]


def _template_arguments(head: Head) -> Iterator[str]:
    """The parameters' own names. Unnamed ones at the end are left to their defaults."""
    code, has_skipped = head.code, False
    if not head.template:
        return
    for item in _items(code, range(head.template.start + 2, head.template.stop - 1)):
        declared = before_default(code, item)
        last, previous = code[declared.stop - 1], code[declared.stop - 2].text
        is_named = len(declared) > 1 and last.is_word and last.text not in _NOT_NAMES
        if is_named and previous != "::" and not has_skipped:
            yield last.text + "..." * (previous == "...")
        elif declared != item and (not is_named or previous == "::"):
            has_skipped = True
        else:
            raise RefusalError(code.span_of(item), "this template parameter cannot be passed on")


def _parameter_names(subject: Subject, head: Head) -> list[str]:
    """A pack's ends in `...`."""
    code, declared = head.code, subject.instances[0].function.parameters
    for each in declared:
        if each.type.kind is Kind.REFERENCE:
            raise RefusalError(each.span, "a reference parameter cannot be passed on to a launch")
    spellings = [code.spelling(code.span_of(before_default(code, x))) for x in head.parameters]
    if any("auto" in each for each in spellings):
        raise RefusalError(head.name, "an `auto` parameter gives the variants no template to name")
    names = [each.name for each in declared]
    if spellings and spellings[-1][-2:-1] == ["..."]:
        names = [*names[: len(spellings) - 1], f"{spellings[-1][-1]}..."]
    is_plain = len(names) == len(spellings) and not any(
        {"(", "[", "..."} & set(spelling)
        for name, spelling in zip(names, spellings, strict=True)
        if not name
    )
    has_other_pack = any("..." in each for each in spellings[: len(names) - names[-1:].count("")])
    if (not all(names) and not is_plain) or (has_other_pack and not names[-1].endswith("...")):
        raise RefusalError(head.name, "give each parameter a name, so that it can be passed on")
    return names
