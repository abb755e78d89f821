"""Turning a variable that outlives its group into an array, with an element for each sub-thread."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from cudalint import ir
from cudalint.ir import Kind
from cudalint.rewrites.coarsen.actions import Body, Local
from cudalint.rewrites.coarsen.dependence import Dependence
from cudalint.rewrites.coarsen.schedule import Group
from cudalint.rewrites.code import Code
from cudalint.rewrites.declarators import RESTRICT, Declarator
from cudalint.source import Span

_CONSTANT = frozenset({"const", "constexpr", "register"})
_FUNDAMENTAL = frozenset(
    {"const", "bool", "char", "short", "int", "long", "signed", "unsigned", "size_t", "auto"}
    | {"float", "double"}
)
_BUILT_IN = frozenset({"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", "x", "y", "z"})
_ZERO = re.compile(r"(?:0\.?0*|\.0+)[fFuUlL]*|false|nullptr")


def outliving(dependence: Dependence, groups: Iterable[Group]) -> dict[Local, list[Group]]:
    """The varying variables that more than one group needs, each with those that name it."""
    body = dependence.body
    named_in: dict[Local, list[Group]] = defaultdict(list)
    for group in groups:
        actions = (action for step in group.steps for action in body.actions(step))
        for local in {local for action in actions for local in action.mentions}:
            named_in[local].append(group)
    return {
        local: own
        for local, own in sorted(named_in.items(), key=lambda entry: (entry[0].span, entry[0].name))
        if local in dependence.variables
        and (local.is_parameter or len(own) > 1 or _is_reached_later(body, local, own[0]))
    }


def last_use(body: Body, local: Local) -> int:
    """The offset up to which it must live."""
    if local.escapes:
        return local.scope_end
    return max(each.span.end for each in body.actions(body.root) if local in each.mentions)


def can_spread(body: Body, local: Local, first: Group) -> bool:
    declarator, code = local.declarator, body.code
    if not declarator or _element_type(body, local) is None:
        return False
    if any(t.kind is Kind.REFERENCE or t.lifetime is not ir.Lifetime.PLAIN for t in local.types):
        return False
    if local.is_parameter:
        return not code.within(declarator.bounds)
    # The array is declared ahead of the group, where its name may still mean something else.
    earlier = (step.span for step in first.steps if step.span.end <= declarator.name.start)
    if any(local.name in code.words(span) for span in earlier):
        return False
    return initial_values(code, local) is not None


def array_declaration(body: Body, local: Local, name: str, count: int) -> str:
    assert local.declarator
    code = body.code
    zeros = " = {}" if _is_zeroed_array(code, local) else ""
    bounds = code.text(local.declarator.bounds)
    return f"{_element_type(body, local)}{name}[{count}]{bounds}{zeros};"


def initial_values(code: Code, local: Local) -> list[tuple[str, Span]] | None:
    """What its initialiser assigns, each with a subscript or none. None if it cannot be said."""
    assert local.declarator
    positions = code.positions(local.declarator.initializer)
    if not positions or _is_zeroed_array(code, local):
        return [] if "[ ]" not in " ".join(code.spelling(local.declarator.bounds)) else None
    value = range(positions.start + (code[positions.start].text == "="), positions.stop)
    is_bracketed = code[value.start].text in "({" and code.partner(value.start) == value[-1]
    items = code.split(range(value.start + 1, value.stop - 1), ",")
    if any(type.kind is Kind.ARRAY for type in local.types):
        is_whole = code.spelling(local.declarator.bounds) == ["[", str(len(items)), "]"]
        is_flat = all(type.target.kind not in (Kind.ARRAY, Kind.RECORD) for type in local.types)
        if not (is_bracketed and is_whole and is_flat and all(items)):
            return None
        return [(f"[{position}]", code.span_of(item)) for position, item in enumerate(items)]
    if _needs_constructor(local, is_direct=code[positions.start].text == "("):
        return None
    return [("", code.span_of(value))]


def _needs_constructor(local: Local, *, is_direct: bool) -> bool:
    """Whether assigning the initialiser's text might not do what the declaration does."""
    if not any(type.kind is Kind.RECORD for type in local.types):
        return False
    nodes: Sequence[ir.Node] = local.declaration.nodes if local.declaration else ()
    values = (node.value for node in nodes if isinstance(node, ir.Declare))
    return is_direct or any(
        isinstance(value, ir.Construct) and not value.constructor.library for value in values
    )


def _is_zeroed_array(code: Code, local: Local) -> bool:
    assert local.declarator
    tokens = [text for text in code.spelling(local.declarator.initializer) if text != "="]
    return (
        all(type.kind is Kind.ARRAY for type in local.types)
        and tokens[:1] == ["{"]
        and all(text in "{}," or _ZERO.fullmatch(text) for text in tokens)
    )


def _is_reached_later(body: Body, local: Local, group: Group) -> bool:
    """Through its address, after the group that declares it has ended."""
    end = max(step.span.end for step in group.steps)
    return local.escapes and any(
        end <= action.span.start < local.scope_end for action in body.actions(body.root)
    )


def _element_type(body: Body, local: Local) -> str | None:
    """Up to the name. It must be assignable, and copies of a pointer may overlap."""
    code, declarator = body.code, local.declarator
    assert declarator
    specifiers = code.within(declarator.specifiers)
    words = code.words(declarator.specifiers)
    if words & {"decltype", "static", "extern", "__grid_constant__", "..."} or code.comments(
        declarator.specifiers
    ):
        return None
    if "auto" in words:
        return _deduced_type(body, local)
    stars = code.spelling(declarator.pointers)
    if not stars:
        depths = _template_depths([token.text for token in specifiers])
        dropped = [
            token
            for token, depth in zip(specifiers, depths, strict=True)
            if token.text in _CONSTANT | RESTRICT and not depth
        ]
        text = code.text(declarator.specifiers)
        for token in reversed(dropped):
            at = token.start - declarator.specifiers.start
            text = text[:at] + text[at + len(token.text) :]
        return " ".join(text.split()) + " "
    while stars[-1] != "*" and stars[-1] in _CONSTANT | RESTRICT:
        stars.pop()
    return _pointer_type(code, declarator, stars)


def _pointer_type(code: Code, declarator: Declarator, stars: list[str]) -> str:
    pointers = "".join(f" {each} " if each.isidentifier() else each for each in stars)
    base = " ".join(code.text(declarator.specifiers).split())
    hugs_the_type = declarator.specifiers.end == declarator.pointers.start
    return f"{base}{pointers} " if hugs_the_type else f"{base} {pointers}"


def _template_depths(tokens: list[str]) -> Iterable[int]:
    depth = 0
    for text in tokens:
        depth += text.count("<") + text.count("(") - text.count(">") - text.count(")")
        yield depth


def _deduced_type(body: Body, local: Local) -> str | None:
    """Spelling out `auto` is right only if no template argument, macro or alias could change it."""
    [type, *others] = local.types
    is_number = type.kind in (Kind.INTEGER, Kind.FLOAT, Kind.BOOL)
    return f"{type.name} " if is_number and not others and _is_fixed(body, local) else None


def _is_fixed(body: Body, local: Local) -> bool:
    declarator, code = local.declarator, body.code
    if not declarator or not code.words(declarator.specifiers) <= _FUNDAMENTAL:
        return False
    if "auto" not in code.words(declarator.specifiers):
        return True
    if not local.declaration:
        return False
    named = local.declaration.reads - {local}
    known = _BUILT_IN | {each.name for each in named}
    return code.words(declarator.initializer) <= known and all(_is_fixed(body, x) for x in named)
