"""The text that replaces a power."""

from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.numeric.folding import is_double, math_function
from cudalint.analysis.numeric.powers import Power, powers_in
from cudalint.analysis.numeric.trees import decides_something, unconverted
from cudalint.rewrites.expressions import CHANGED_ROUNDING, NO_CLOSE_CALL
from cudalint.rewrites.expressions.mending import Mend, line_name
from cudalint.rewrites.expressions.sharing import (
    may_meet_a_host_compiler,
    require_all_instances_seen,
)
from cudalint.rewrites.expressions.text import FunctionText, instances_of, text_of
from cudalint.rewrites.expressions.type_names import (
    floats_may_vary,
    type_names,
)
from cudalint.rewrites.names import Names
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.simplify_math.hoisting import declaration, statement_above
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

_LONGEST_PRODUCT = 60
"""In characters. A longer one reads better with a name for its factor."""
_ONES = {"float": "1.0f", "double": "1.0", "": "1"}
_STANDARD = ("sqrt", "exp2")
"""The other functions that it calls are CUDA's own."""
_STAYS_DOUBLE = "`pow` gave a double, and so does what replaces it; `use-float` first avoids that"


class _Typing(NamedTuple):
    type: str
    """To compute in; empty if that is the operand's own, and may vary."""
    converts: bool
    """The operand may not be of that type."""


class Writer:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._names: dict[Span, Names] = {}

    def mend(self, found: list[Power], done: list[Edit]) -> Mend:
        first = found[0]
        text = text_of(self._subject, first.owner)
        span, operand = _spans(text, first)
        powers = list(_in_every_instance(self._subject, first))
        names = [each for each in type_names(text, first.operand) if not each.is_fixed]
        if names:
            require_all_instances_seen(text, span)
        may_vary = bool(names) and floats_may_vary(text)
        typing = _typing(powers, may_vary=may_vary)
        written = text.code.text(operand, done)
        if first.exponent:
            edits = self._product(text, powers, typing, operand, written)
        else:
            edits = [Edit(span, _call(text, first, typing, operand, written))]
        assumptions = [CHANGED_ROUNDING, *_limits(first), *text.reliance_on_macros(span)]
        if may_vary and not typing.type:
            where = f"at {line_name(self._subject, span)}"
            assumptions.append(
                f"the operand {where} is float or double in every build and instance"
            )
        is_promoted = typing.type == "double" and unconverted(first.operand).type.name == "float"
        return Mend(edits, assumptions, [_STAYS_DOUBLE] if is_promoted else [])

    def _product(
        self, text: FunctionText, powers: list[Power], typing: _Typing, operand: Span, written: str
    ) -> list[Edit]:
        power, edits = powers[0], []
        count, value = abs(power.exponent), unconverted(power.operand)
        factor = written if _is_primary(text, value, operand, written) else f"({written})"
        cast = f"({typing.type})" if typing.converts else ""
        root = [_call(text, power, typing, operand, written)] if power.function else []
        if count > 1 and (statement := self._place_for_name(text, powers, operand, written)):
            names = Names(text.code.words(text.code.span), text.code.macros)
            factor, cast = self._names.setdefault(text.code.span, names).fresh("base"), ""
            words = f"const {typing.type or 'auto'} {factor} = {written}"
            edits.append(declaration(text, statement, words))
            root = [f"{_function_name(text, power, typing)}({factor})" for _ in root]
        is_narrower = typing.type == "double" or all(
            unconverted(each.operand).type.kind is ir.Kind.INTEGER for each in powers
        )
        later = factor if is_narrower and not any(map(_is_object, powers)) else cast + factor
        result = " * ".join([cast + factor, *[later] * (count - 1 - len(root)), *root])
        if power.exponent < 0:
            result = f"{_ONES[typing.type]} / {f'({result})' if count > 1 else result}"
        is_bare = all(text_of(self._subject, p.owner).takes_a_product(p.node) for p in powers)
        return [*edits, Edit(text.span_of(power.node), result if is_bare else f"({result})")]

    def _place_for_name(
        self, text: FunctionText, powers: list[Power], operand: Span, written: str
    ) -> Span | None:
        """None if the operand is to be repeated."""
        effects = self._subject.effects.of(*(each.operand for each in powers))
        must = not effects.is_pure or effects.is_volatile or bool(text.code.comments(operand))
        calls = any(isinstance(node, ir.Call) for node in ir.walk(powers[0].operand))
        is_long = len(written) * abs(powers[0].exponent) > _LONGEST_PRODUCT or "\n" in written
        if not (must or calls or is_long):
            return None
        places = {statement_above(text_of(self._subject, p.owner), p.node) for p in powers}
        statement = places.pop() if len(places) == 1 else None
        if statement and not text.code.is_in_macro(operand) and not _names_itself(text, powers[0]):
            return statement
        if must:
            reason = "this operand cannot be repeated, and no variable can be declared for it here"
            raise RefusalError(operand, reason)
        return None


def _spans(text: FunctionText, power: Power) -> tuple[Span, Span]:
    """Of the whole, and of the operand."""
    code, span, call = text.code, text.span_of(power.node), text.span_of(power.call)
    positions = code.positions(call)
    opening = code.partner(positions[-1])
    callee = code.spelling(call._replace(end=code[opening].start))
    if callee[-1:] != [power.callee] or any(word in code.macros for word in callee):
        raise RefusalError(span, "this call is in a macro's body, which is not edited")
    constants = (node for node in ir.walk(power.constant) if isinstance(node, ir.Constant))
    for constant in constants:
        if (word := code[code.position(constant.span.start)]).is_word:
            raise RefusalError(constant.span, f"the result would no longer follow `{word.text}`")
    pieces = code.split(range(opening + 1, positions[-1]), ",")
    if len(pieces) == len(power.call.arguments):
        operand = code.span_of(pieces[0 if power.operand is power.call.arguments[0] else 1])
    elif len(pieces) > len(power.call.arguments):  # A template's arguments hold commas.
        operand = text.span_of(unconverted(power.operand))
    else:
        raise RefusalError(span, "a macro writes both arguments")
    if len(code.comments(span)) != len(code.comments(operand)):
        raise RefusalError(span, "a comment here would be lost")
    return span, operand


def _in_every_instance(subject: Subject, power: Power) -> Iterator[Power]:
    span, kind = power.node.span, type(power.node)
    for text in instances_of(subject, power.owner):
        own = [each for each in powers_in(text.function) if each.node.span == span]
        nodes = [each for each in text.nodes_within(span) if each.span == span]
        others = (each for each in nodes if isinstance(each, kind | ir.Call))
        is_alike = all((p.function, p.exponent) == (power.function, power.exponent) for p in own)
        if not is_alike or {id(each) for each in others} - {id(each.node) for each in own}:
            raise RefusalError(span, "this means something else in another instance")
        yield from own


def _typing(powers: list[Power], *, may_vary: bool) -> _Typing:
    operands = ["" if _is_object(p) else unconverted(p.operand).type.name for p in powers]
    results = [each.call.type.name for each in powers]
    least = [
        "float" if each.is_narrowed and not is_double(unconverted(each.operand).type) else result
        for each, result in zip(powers, results, strict=True)
    ]
    is_for_floats = powers[0].callee.endswith("f")
    if operands == least and not (may_vary and is_for_floats):
        return _Typing("" if may_vary or len(set(least)) > 1 else least[0], converts=False)
    for types in (results,) if may_vary else (least, results):
        if len(set(types)) == 1:
            return _Typing(types[0], converts=True)
    raise RefusalError(powers[0].node.span, "no one text has the right type in every instance")


def _call(text: FunctionText, power: Power, typing: _Typing, operand: Span, written: str) -> str:
    if typing.converts and typing.type == "double":
        is_primary = _is_primary(text, unconverted(power.operand), operand, written)
        written = f"(double){written}" if is_primary else f"(double)({written})"
    return f"{_function_name(text, power, typing)}({written})"


def _function_name(text: FunctionText, power: Power, typing: _Typing) -> str:
    name = power.function + ("f" if typing.type == "float" else "")
    text.require_free(name, power.node.span)
    if power.function not in _STANDARD and may_meet_a_host_compiler(text):
        reason = f"a host compiler may see this function too, and may not have `{name}`"
        raise RefusalError(power.node.span, reason)
    is_qualified = name in _STANDARD and text.code.spelling(power.call.span)[0] == "std"
    return f"std::{name}" if is_qualified else name


def _is_primary(text: FunctionText, value: ir.Expression, span: Span, written: str) -> bool:
    """A power that was a call may have become a product."""
    is_unchanged = written == text.code.text(span) or math_function(value) != "pow"
    return is_unchanged and text.is_primary(span)


def _is_object(power: Power) -> bool:
    """Whether the operand only converts to a number, as a `__half` does."""
    value = unconverted(power.operand)
    return isinstance(value, ir.Call) and bool(value.receiver and value.receiver.span == value.span)


def _names_itself(text: FunctionText, power: Power) -> bool:
    """Whether the operand uses the variable that its statement declares."""
    above = (node for _, node in text.tree.steps_up(power.node))
    declared = {node.variable for node in above if isinstance(node, ir.Declare)}
    return any(isinstance(n, ir.Name) and n.variable in declared for n in ir.walk(power.operand))


def _limits(power: Power) -> Iterator[str]:
    if decides_something(power):
        yield NO_CLOSE_CALL
    if power.function.endswith("sqrt") and power.node is power.call:
        yield "the base of a square root is never -0 or -inf"
    if power.exponent < -1:
        yield "the base of a negative power is not so large that its positive power overflows"
