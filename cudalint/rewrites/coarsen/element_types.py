"""Spelling the type of the elements of a variable's array."""

from collections.abc import Iterable
from typing import NamedTuple

from cudalint import ir
from cudalint.ir import Kind
from cudalint.rewrites.coarsen.actions import Local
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
_BUILT_IN = frozenset({"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", "x", "y", "z"})


class _Spelling(NamedTuple):
    base: str
    stars: tuple[str, ...] = ()
    """With any qualifiers among them."""
    hugs_the_type: bool = True


def element_type(code: Code, local: Local) -> str | None:
    """Up to the name. A reference becomes a pointer."""
    spelling = _spelling(code, local)
    if not spelling:
        return None
    pointers = "".join(f" {each} " if each.isidentifier() else each for each in spelling.stars)
    return (
        f"{spelling.base}{pointers} " if spelling.hugs_the_type else f"{spelling.base} {pointers}"
    )


def _spelling(code: Code, local: Local) -> _Spelling | None:
    declarator = local.declarator
    if not declarator or code.comments(declarator.specifiers):
        return None
    words, stars = code.words(declarator.specifiers), code.spelling(declarator.pointers)
    if words & _UNSPELLABLE or "&&" in stars:
        return None
    if "auto" in words:
        return None if local.is_reference else _deduced(code, local)
    if local.is_reference and stars[-1:] != ["&"]:
        return None
    while stars and stars[-1] not in ("*", "&", "volatile"):
        stars.pop()
    if not stars:
        if "*" in code.spelling(declarator.specifiers) and local.types[0].kind is Kind.POINTER:
            return None
        return _Spelling(_without_qualifiers(code, local))
    base = " ".join(code.text(declarator.specifiers).split())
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
    return " ".join(code.text(span, dropped).split())


def _depths(tokens: Iterable[str]) -> Iterable[int]:
    depth = 0
    for text in tokens:
        depth += text.count("<") + text.count("(") - text.count(">") - text.count(")")
        yield depth


def _deduced(code: Code, local: Local) -> _Spelling | None:
    """Spelling out `auto` is right only if no template argument, macro or alias could change it."""
    [type, *others] = local.types
    is_number = type.kind in (Kind.INTEGER, Kind.FLOAT, Kind.BOOL)
    if is_number and not others and _is_fixed(code, local):
        return _Spelling(type.name)
    values = local.initializers
    found = {_like_its_source(code, local, value) for value in values}
    return found.pop() if len(found) == 1 else None


def _like_its_source(code: Code, local: Local, value: ir.Expression) -> _Spelling | None:
    """For `p[i]`, `*p` and `p + i`, from the way that `p` is declared."""
    is_element = isinstance(value, ir.Subscript | ir.Deref)
    pointer = value.pointer if isinstance(value, ir.Subscript | ir.Deref) else value
    while isinstance(pointer, ir.Binary) and pointer.operator in ("+", "-"):
        pointer = pointer.left if pointer.type.kind is Kind.POINTER else pointer.right
    source = local.declaration.tokens.get(pointer.span) if local.declaration else None
    if not source or not source.declarator or code.within(source.declarator.bounds):
        return None
    spelling = _spelling(code, source)
    if not spelling or spelling.stars != ("*",) or source.is_reference:
        return None
    if is_element:
        is_written = "auto" not in code.words(source.declarator.specifiers)
        return _Spelling(_without_qualifiers(code, source)) if is_written else None
    if value.type.kind is not Kind.POINTER:
        return None
    adds_const = local.types[0].const_element and not pointer.type.const_element
    return spelling._replace(base=f"const {spelling.base}") if adds_const else spelling


def _is_fixed(code: Code, local: Local) -> bool:
    declarator = local.declarator
    if not declarator or not code.words(declarator.specifiers) <= _FUNDAMENTAL:
        return False
    if "auto" not in code.words(declarator.specifiers):
        return True
    if not local.declaration:
        return False
    named = local.declaration.reads - {local}
    known = _BUILT_IN | {each.name for each in named}
    return code.words(declarator.initializer) <= known and all(_is_fixed(code, x) for x in named)
