"""Spelling the type of the elements of a variable's array."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cudalint import ir
from cudalint.ir import Kind
from cudalint.rewrites.coarsen.actions import Body, Local
from cudalint.rewrites.code import Code
from cudalint.rewrites.declarators import RESTRICT
from cudalint.source.edits import Edit

_DROPPED = RESTRICT | {"const", "constexpr", "register"}
"""An element is assigned to, and copies of a pointer may overlap."""
_UNSPELLABLE = frozenset({"decltype", "static", "extern", "__grid_constant__", "..."})
_FUNDAMENTAL = frozenset(
    {"const", "bool", "char", "short", "int", "long", "signed", "unsigned", "size_t", "auto"}
    | {"float", "double"}
)
_PLAIN_NAME = re.compile(r"[\w: ]+", re.ASCII)
_BUILT_IN = frozenset({"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", "x", "y", "z"})


class _Spelling(NamedTuple):
    base: str
    stars: tuple[str, ...] = ()
    """With any qualifiers among them."""
    hugs_the_type: bool = True
    is_frozen: bool = False
    """It is the type that was deduced here, and not the reason for it."""


def element_type(body: Body, local: Local) -> str | None:
    """Up to the name. A reference becomes a pointer."""
    spelling = _spelling(body, local)
    if not spelling:
        return None
    pointers = "".join(f" {each} " if each.isidentifier() else each for each in spelling.stars)
    return (
        f"{spelling.base}{pointers} " if spelling.hugs_the_type else f"{spelling.base} {pointers}"
    )


def guessed_types(body: Body, spread: Iterable[Local]) -> list[str]:
    """Assumptions, for each `auto` that is spelled out although a macro could change it."""
    names = [x.shown for x in spread if (spelling := _spelling(body, x)) and spelling.is_frozen]
    is_at_risk = names and body.code.macros.has_conditionals
    return [f"no other -D changes the type of {', '.join(names)}"] if is_at_risk else []


def _spelling(body: Body, local: Local) -> _Spelling | None:
    code, declarator = body.code, local.declarator
    if not declarator or code.comments(declarator.specifiers):
        return None
    words, stars = code.words(declarator.specifiers), code.spelling(declarator.pointers)
    if words & _UNSPELLABLE or "&&" in stars:
        return None
    if "auto" in words:
        return _deduced(body, local)
    if local.is_reference and stars[-1:] != ["&"]:
        return None
    while stars and stars[-1] not in ("*", "&", "volatile"):
        stars.pop()
    if not stars:
        if "*" in code.spelling(declarator.specifiers) and local.types[0].kind is Kind.POINTER:
            return None
        return _Spelling(_without_qualifiers(code, local))
    base = _on_one_line(code.text(declarator.specifiers))
    hugs_the_type = declarator.specifiers.end == declarator.pointers.start
    return _Spelling(base, tuple(each.replace("&", "*") for each in stars), hugs_the_type)


def _without_qualifiers(code: Code, local: Local) -> str:
    assert local.declarator
    span = local.declarator.specifiers
    tokens = code.within(span)
    depths = _depths(token.text for token in tokens)
    dropped = [
        Edit(span.between(token.start, token.end), "")
        for token, depth in zip(tokens, depths, strict=True)
        if token.text in _DROPPED and not depth
    ]
    return _on_one_line(code.text(span, dropped))


def _on_one_line(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def _depths(tokens: Iterable[str]) -> Iterable[int]:
    depth = 0
    for text in tokens:
        depth += text.count("<") + text.count("(") - text.count(">") - text.count(")")
        yield depth


def _deduced(body: Body, local: Local) -> _Spelling | None:
    """A template's later instantiations must not be held to a type that this one has."""
    [type, *others] = local.types
    is_const = type.const_element
    if not local.is_reference and not others and _is_fixed(body.code, local):
        return _Spelling(type.name)
    found = {_like_its_source(body, local, value) for value in local.initializers}
    spelling = found.pop() if len(found) == 1 else None
    value_type = type.target if local.is_reference else type
    is_template = body.subject.instances[0].name != body.subject.kernel.name
    if not spelling and not others and not is_template and _PLAIN_NAME.fullmatch(value_type.name):
        spelling = _Spelling(value_type.name, is_frozen=True)
    if spelling and local.is_reference:
        base = f"{'const ' * is_const}{spelling.base}"
        return None if spelling.stars else spelling._replace(base=base, stars=("*",))
    return spelling


def _like_its_source(body: Body, local: Local, value: ir.Expression) -> _Spelling | None:
    """For `p[i]`, `*p` and `p + i`, from the way that `p` is declared."""
    code = body.code
    if isinstance(value, ir.Cast) and value.span == value.operand.span:
        value = value.operand
    is_element = isinstance(value, ir.Subscript | ir.Deref)
    pointer = value.pointer if isinstance(value, ir.Subscript | ir.Deref) else value
    while isinstance(pointer, ir.Binary) and pointer.operator in ("+", "-"):
        pointer = pointer.left if pointer.left.type.kind is Kind.POINTER else pointer.right
    source = local.declaration.tokens.get(pointer.span) if local.declaration else None
    if not source or not source.declarator or code.within(source.declarator.bounds):
        return None
    spelling = _spelling(body, source)
    if not spelling or spelling.stars != ("*",) or source.is_reference:
        return None
    if code.words(source.declarator.specifiers) & _redefined(body):
        return None
    if is_element:
        is_written = "auto" not in code.words(source.declarator.specifiers)
        return _Spelling(_without_qualifiers(code, source)) if is_written else None
    if value.type.kind is not Kind.POINTER:
        return None
    adds_const = local.types[0].const_element and not pointer.type.const_element
    return spelling._replace(base=f"const {spelling.base}") if adds_const else spelling


def _redefined(body: Body) -> set[str]:
    """The names that an alias in the body gives a meaning."""
    spellings = (body.code.spelling(action.span) for action in body.actions(body.root))
    return {
        words[-2] if words[0] == "typedef" else words[1]
        for words in spellings
        if words[:1] in (["typedef"], ["using"])
    }


def _is_fixed(code: Code, local: Local) -> bool:
    """Whether it is a number whose type no template argument, macro or alias could change."""
    declarator = local.declarator
    if not declarator or not code.words(declarator.specifiers) <= _FUNDAMENTAL:
        return False
    if "auto" not in code.words(declarator.specifiers):
        return True
    if not local.declaration or local.types[0].kind not in (Kind.INTEGER, Kind.FLOAT, Kind.BOOL):
        return False
    nodes = [node for value in local.initializers for node in ir.walk(value)]
    sizes = [n.span for n in nodes if isinstance(n, ir.Constant) and n.type.kind is Kind.INTEGER]
    words = {
        token.text
        for token in code.within(declarator.initializer)
        if token.is_word and not any(size[1:] == token[1:] for size in sizes)
    }
    named = set(local.declaration.tokens.values())
    known = _BUILT_IN | _FUNDAMENTAL | {"static_cast", *(each.name for each in named)}
    return words <= known and all(_is_fixed(code, each) for each in named - {local})
