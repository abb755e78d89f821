"""One test that stands for those of several trips.

`i + 3 < n` may overflow, and `i < n - 3` may wrap. But once `i < n` holds, the distance from the
one to the other is exact in an unsigned type. A test that fails too soon does no harm, since the
remainder's loop keeps the original one.
"""

from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.counting import Counting, as_written, counting_of, is_steady
from cudalint.ir import Kind
from cudalint.rewrites.code import Code
from cudalint.rewrites.loops.choosing import Chosen
from cudalint.rewrites.loops.unseen import discarded_arms
from cudalint.rewrites.loops.writing import comparison_in, has_known_types
from cudalint.source import Span
from cudalint.source.edits import Edit

_MOST_INT = 2**31 - 1
_WIDEST_CAST = 8
_POSTFIX = frozenset({"(", "[", ".", "->", "::"})
_WORDY_OPERATORS = frozenset({"and", "or", "xor", "bitand", "bitor", "not_eq"})


class _Spelling(NamedTuple):
    """Each is fit to be an operand of any operator."""

    test: str
    counter: str
    bound: str
    step: str


def lookahead_test(chosen: Chosen, factor: int) -> Edit | None:
    """In place of the loop's condition. It passes only if that would, `factor` times in a row."""
    code, subject, tests = chosen.code, chosen.subject, set()
    # An inactive arm might take the counter's address.
    has_arms = any(token.directive.startswith("if") for token in code.tokens)
    if has_arms or not chosen.loop.condition or not has_known_types(chosen):
        return None
    if any(discarded_arms(chosen)):
        return None
    for node in chosen.nodes:
        counting = counting_of(node)
        if not counting or not is_steady(node, counting, subject.functions, subject.effects):
            return None
        spelling = _spelling(chosen, counting)
        if not spelling or not _is_linear(chosen, counting, spelling):
            return None
        tests.add(_test(code, counting, spelling, factor - 1))
    return Edit(chosen.loop.condition.span, tests.pop()) if len(tests) == 1 else None


def _is_linear(chosen: Chosen, counting: Counting, spelling: _Spelling) -> bool:
    """Whether each step shortens the distance by just its size, in the comparison's type."""
    counter, compared = counting.counter.type, counting.bound.type
    stride = _written_stride(counting, spelling)
    is_castable = ir.INT.size <= counter.size and compared.size <= _WIDEST_CAST
    if not counting.approaches or not is_castable or compared.kind is not counter.kind:
        return False
    if counter.kind is Kind.POINTER:
        return stride is not None and compared.target.name == counter.target.name
    if stride is not None:
        return counting.operator != "!=" or counter.size == compared.size
    # The test takes the step for positive, which a named constant need not be.
    step, towards = counting.step, "<" if counting.direction > 0 else ">"
    if not step or counting.operator[0] != towards:
        return False
    if not step.type.size <= counter.size == compared.size:
        return False
    # The test works the step out before the first trip, which might have returned.
    divides = any(isinstance(n, ir.Binary) and n.operator in ("/", "%") for n in ir.walk(step))
    may_fault = divides or chosen.subject.effects.of(step).loads
    return not (may_fault and "return" in chosen.code.words(chosen.loop.span))


def _test(code: Code, counting: Counting, spelling: _Spelling, more_trips: int) -> str:
    stride, compared = _written_stride(counting, spelling), counting.bound.type
    is_rising = (stride or counting.direction) > 0
    is_inclusive = counting.operator in ("<=", ">=")
    if stride and counting.operator != "!=" and (bound := _number(spelling.bound)) is not None:
        nearer = bound - more_trips * stride
        if 0 <= nearer <= _MOST_INT:
            return f"{spelling.counter} {counting.operator} {nearer}"
    high, low = (spelling.bound, spelling.counter)[:: 1 if is_rising else -1]
    cast = "(unsigned)" if compared.size == ir.INT.size else "(unsigned long long)"
    is_from_zero = (
        is_rising and stride and counting.operator != "!=" and _starts_at_least_zero(code, counting)
    )
    if compared.signed and not is_from_zero:
        high, low = cast + high, cast + low
    if stride:
        reach = f"{high} - {low} {'>=' if is_inclusive else '>'} {more_trips * abs(stride)}"
        return f"{spelling.test} && {reach}"
    # A negative step becomes a huge one, which leaves all trips to the remainder.
    is_unsigned = counting.step and not as_written(counting.step).type.signed
    step = spelling.step if is_unsigned else cast + spelling.step
    room = f"{high} - {low}{'' if is_inclusive else ' - 1'}"
    share = f"({room}) / {more_trips}" if more_trips > 1 else room
    return f"{spelling.test} && {share} >= {step}"


def _written_stride(counting: Counting, spelling: _Spelling) -> int | None:
    """Only a number in the head itself is sure to stay what it is."""
    size = _number(spelling.step.strip("()").removeprefix("-"))
    return None if size is None else counting.stride


def _starts_at_least_zero(code: Code, counting: Counting) -> bool:
    first = counting.first and as_written(counting.first)
    if not first or code.is_in_macro(first.span):
        return False
    return _number(code.text(first.span)) is not None


def _number(text: str) -> int | None:
    """A decimal literal of type `int`."""
    is_decimal = text.isdecimal() and len(text) <= 10 and (text == "0" or text[0] != "0")
    return int(text) if is_decimal and int(text) <= _MOST_INT else None


def _spelling(chosen: Chosen, counting: Counting) -> _Spelling | None:
    code, test, name = chosen.code, chosen.loop.condition, counting.counter.name
    operator = test and comparison_in(chosen, test)
    if not test or not operator or code.comments(test.span):
        return None
    sides = [test.span._replace(end=operator.start), test.span._replace(start=operator.end)]
    bounds = [side for side in sides if code.spelling(side) != [name]]
    step = _step(chosen, counting)
    if len(bounds) != 1 or not step:
        return None
    return _Spelling(code.text(test.span), name, _operand(code, bounds[0]), step)


def _step(chosen: Chosen, counting: Counting) -> str | None:
    """Going by tokens, since a node's span leaves out its brackets."""
    code, advance, name = chosen.code, chosen.loop.advance, counting.counter.name
    for part in code.split(code.positions(advance.span), ",") if advance else ():
        words = code.spelling(code.span_of(part))
        if counting.step is None and name in words and set(words) <= {name, "++", "--"}:
            return "1"
        for lead in ([name, "+="], [name, "-="], [name, "=", name, "+"], [name, "=", name, "-"]):
            span = code.span_of(part[len(lead) :])
            if words[: len(lead)] == lead and counting.step and span.contains(counting.step.span):
                hides_more = any(span.overlaps(each.span) for each in counting.others)
                return None if hides_more else _operand(code, span)
    return None


def _operand(code: Code, span: Span) -> str:
    positions = code.positions(span)
    text = code.text(code.span_of(positions))
    outermost = {code[at].text for at in code.outermost(positions)} - _POSTFIX
    is_whole = all(word.isidentifier() or word.isdecimal() for word in outermost)
    hides_operator = any(word in code.macros or word in _WORDY_OPERATORS for word in outermost)
    return text if is_whole and not hides_operator else f"({text})"
