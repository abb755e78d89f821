"""How far nvcc unrolls a loop unasked. An estimate, fitted to nvcc 13.0 for sm_90."""

import re

from cudalint import ir
from cudalint.analysis.cooperation import callee_of, reached
from cudalint.analysis.counting import Counting, as_written, counting_of, geometric_trips
from cudalint.analysis.effects import EffectFinder, Use
from cudalint.source import Sources

MOST_COPIES = 64
"""That it is sensible to ask for."""
USUAL_FACTOR = 4
"""For a loop whose trips can be counted before it starts."""

_MOST_SIZE_IN_FULL = 960
_MOST_SIZE_OF_A_TRIP = 80
_OPERATIONS = (
    *(ir.Subscript, ir.Deref, ir.Unary, ir.Binary, ir.Assign, ir.Increment, ir.Conditional),
    *(ir.Call, ir.Opaque, ir.If, ir.Case, ir.Loop, ir.Jump),
)
_WITH_LOOPS = frozenset({"sin", "cos", "tan", "sincos", "sinf", "cosf", "tanf", "sincosf"})
_FACTOR = re.compile(rb"pragma\s+(?:nounroll|unroll[\s(]+(\d+)\b(?![ \t]*[-+*<]))")

# nvcc goes much further where unrolling would put an array in registers.
_MOST_SIZE_FOR_AN_ARRAY = 7500
_MOST_TRIPS_FOR_AN_ARRAY = 400
_SIZE_OF_A_LASTING_LOOP = 120
_SIZES_ONCE_INLINED = {"sinf": 320, "cosf": 320, "tanf": 320, "sincosf": 320, "powf": 240}


def size_of(*nodes: ir.Node) -> int:
    """Roughly in instructions, with each helper counted once."""
    return sum(isinstance(each.node, _OPERATIONS) for each in reached(*nodes))


def constant_trips(loop: ir.Loop) -> int | None:
    counting = counting_of(loop)
    return counting.trips if counting else geometric_trips(loop)


def is_unrolled_in_full(loop: ir.Loop) -> bool:
    trips = constant_trips(loop)
    return trips is not None and trips * _unrolled_size(loop.body) <= _MOST_SIZE_IN_FULL


def is_too_heavy_for_an_array(loop: ir.Loop, trips: int) -> bool:
    """Whether it surely stays a loop, even though its counter indexes a thread's own array."""
    inner = [constant_trips(each) for each in ir.walk(loop.body) if isinstance(each, ir.Loop)]
    if trips * max(filter(None, inner), default=1) >= _MOST_TRIPS_FOR_AN_ARRAY:
        return True
    calls = sum(_size_once_inlined(each.node) for each in reached(loop.body))
    size = _unrolled_size(loop.body) + calls + _SIZE_OF_A_LASTING_LOOP * (None in inner)
    return trips * size >= _MOST_SIZE_FOR_AN_ARRAY


def asked_factor(loop: ir.Loop, sources: Sources) -> int | None:
    """That of its pragma, if it is a plain number."""
    pragma = loop.pragma
    found = pragma and _FACTOR.search(sources[pragma.path].data, pragma.start, pragma.end)
    return int(found[1] or 1) if found else None


def is_unrolled_in_part(loop: ir.Loop, finder: EffectFinder) -> bool:
    """By `USUAL_FACTOR` or more."""
    counting = counting_of(loop)
    if not counting or not can_be_counted(counting) or has_lasting_loop(loop.body):
        return False
    head, body = finder.of(*filter(None, (counting.bound, counting.step))), finder.of(loop.body)
    if (head.variables(Use.READ) | {counting.counter}) & body.variables(Use.WRITE):
        return False
    if (head.loads and body.stores) or _leaves_early(loop.body):
        return False
    return _unrolled_size(loop.body) <= _MOST_SIZE_OF_A_TRIP


def can_be_counted(counting: Counting) -> bool:
    """A sum that may wrap, as `i += blockDim.x` may, hides the count from the compiler."""
    if counting.step is None or counting.stride is not None:
        return True
    counter, step = counting.counter.type, as_written(counting.step).type
    return counter.signed and (step.signed or step.size < counter.size)


def _unrolled_size(node: ir.Node) -> int:
    inner = (each for each in ir.walk(node) if isinstance(each, ir.Loop))
    copies = ((constant_trips(each) or 1, size_of(each.body)) for each in inner)
    return size_of(node) + sum((trips - 1) * size for trips, size in copies)


def _size_once_inlined(node: ir.Node) -> int:
    callee = callee_of(node)
    if not callee or not callee.library or callee.result.size > 4:
        return 0
    return _SIZES_ONCE_INLINED.get(callee.name) or _SIZES_ONCE_INLINED.get(f"{callee.name}f", 0)


def has_lasting_loop(body: ir.Node) -> bool:
    for node, _, _ in reached(body):
        callee = callee_of(node)
        if callee and callee.library and callee.name in _WITH_LOOPS:
            return True
        if isinstance(node, ir.Loop) and not is_unrolled_in_full(node):
            return True
    return False


def _leaves_early(node: ir.Node) -> bool:
    if isinstance(node, ir.Loop | ir.Switch):
        return any(isinstance(each, ir.Return) for each in ir.walk(node))
    if isinstance(node, ir.Jump):
        return node.keyword != "continue"
    return isinstance(node, ir.Return) or any(map(_leaves_early, ir.children(node)))
