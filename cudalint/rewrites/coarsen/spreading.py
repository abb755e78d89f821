"""Turning a variable that outlives its group into an array, with an element for each sub-thread."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cooperation import reached
from cudalint.analysis.effects import THIS, Use
from cudalint.ir import Kind
from cudalint.rewrites.coarsen.actions import Body, Local
from cudalint.rewrites.coarsen.dependence import Dependence
from cudalint.rewrites.coarsen.element_types import element_type
from cudalint.rewrites.coarsen.schedule import Group
from cudalint.rewrites.code import Code
from cudalint.source import Span

_TYPE_OF = frozenset({"decltype", "typeof", "__typeof", "__typeof__"})
_ASSIGNABLE = (ir.Lifetime.PLAIN, ir.Lifetime.VALUE)
_ALIGNMENTS = frozenset({"alignas", "__align__", "aligned", "__aligned__", "__builtin_align__"})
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


class Value(NamedTuple):
    """One assignment that takes the place of an initialiser."""

    span: Span
    subscript: str = ""
    prefix: str = ""


def can_spread(body: Body, local: Local, first: Group) -> bool:
    declarator, code = local.declarator, body.code
    if not declarator or element_type(body, local) is None:
        return False
    if any(type.lifetime not in _ASSIGNABLE for type in local.types):
        return False
    if _is_constant(code, local) or _would_be_misaligned(code, local):
        return False
    naming = [action for action in body.actions(body.root) if local in action.mentions]
    # The declared type of an array's element, or of what stands for it, is a reference.
    if any(code.words(action.whole.span) & _TYPE_OF for action in naming):
        return False
    if local.is_parameter:
        return not code.within(declarator.bounds) and not local.is_reference
    # The array is declared ahead of the group, where its name may still mean something else.
    earlier = (step.span for step in first.steps if step.span.end <= declarator.name.start)
    if any(local.name in code.free_words(span) for span in earlier):
        return False
    if local.is_reference and any(local in action.hidden for action in naming):
        return False
    return initial_values(body, local) is not None and not _keeps_own_address(body, local)


def array_declaration(body: Body, local: Local, name: str, count: int) -> str:
    code = body.code
    assert local.declarator
    zeros = " = {}" if _is_zeroed_array(code, local) else ""
    bounds = code.text(local.declarator.bounds)
    return f"{element_type(body, local)}{name}[{count}]{bounds}{zeros};"


def initial_values(body: Body, local: Local) -> list[Value] | None:
    """None if no assignments are sure to do what the declaration does."""
    code = body.code
    assert local.declarator
    positions = code.positions(local.declarator.initializer)
    if not positions or _is_zeroed_array(code, local):
        return [] if "[ ]" not in " ".join(code.spelling(local.declarator.bounds)) else None
    is_direct = code[positions.start].text != "="
    value = positions if is_direct else positions[1:]
    span = code.span_of(value)
    if any(type.kind is Kind.ARRAY for type in local.types):
        return _elements(code, local, value)
    if local.is_reference:
        is_place = all(isinstance(x, ir.Subscript | ir.Deref) for x in local.initializers)
        is_place &= not is_direct and not code.macros.hidden_tokens(code.spelling(span)[:1])
        return [Value(span, prefix="&")] if is_place and not _is_class(local) else None
    if _is_class(local) and (is_direct or code[value.start].text == "{"):
        type = (element_type(body, local) or "").strip(" ").removeprefix("struct ")
        return None if " " in type.partition("<")[0] else [Value(span, prefix=type)]
    # Plain data may still have an `operator=` that takes the initialiser's type.
    converts = any(
        isinstance(each, ir.Construct)
        and not each.constructor.library
        and each.type.lifetime is ir.Lifetime.PLAIN
        for each in local.initializers
    )
    return None if converts else [Value(span)]


def _is_constant(code: Code, local: Local) -> bool:
    """It varies only by naming another under `sizeof`, and may be needed at compile time."""
    nodes = (node for value in local.initializers for node in ir.walk(value))
    has_operands = any(isinstance(node, ir.Name | ir.Builtin | ir.Call) for node in nodes)
    words = code.words(local.declarator.specifiers) if local.declarator else set()
    is_integer = bool(local.initializers) and local.types[0].kind is Kind.INTEGER
    return "constexpr" in words or ("const" in words and is_integer and not has_operands)


def _would_be_misaligned(code: Code, local: Local) -> bool:
    """Only the first element would have the alignment that was asked for."""
    assert local.declarator
    span = local.declarator.specifiers
    if not code.words(span) & _ALIGNMENTS:
        return False
    numbers = [int(text) for text in code.spelling(span) if text.isdecimal()]
    if len(numbers) != 1 or code.words(local.declarator.bounds):
        return True
    return any(type.size % (numbers[0] or 1) for type in local.types)


def _elements(code: Code, local: Local, braces: range) -> list[Value] | None:
    assert local.declarator
    items = code.split(braces[1:-1], ",")
    is_list = code[braces.start].text == "{" and code.partner(braces.start) == braces[-1]
    is_whole = code.spelling(local.declarator.bounds) == ["[", str(len(items)), "]"]
    is_flat = all(type.target.kind not in (Kind.ARRAY, Kind.RECORD) for type in local.types)
    if not (is_list and is_whole and is_flat and all(items)):
        return None
    return [Value(code.span_of(item), f"[{position}]") for position, item in enumerate(items)]


def _is_class(local: Local) -> bool:
    """One of the user's, for a reference, since it could overload `&`."""
    if local.is_reference:
        return any(type.target.lifetime is not ir.Lifetime.PLAIN for type in local.types)
    return any(type.kind is Kind.RECORD for type in local.types)


def _keeps_own_address(body: Body, local: Local) -> bool:
    nodes = (each.node for each in reached(*local.initializers))
    constructors = (node.constructor for node in nodes if isinstance(node, ir.Construct))
    summaries = map(body.subject.effects.summary, constructors)
    return any(each and THIS in each.variables(Use.ESCAPE) for each in summaries)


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
