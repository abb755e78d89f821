"""Staging the elements that a loop runs through, a strip of iterations at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from math import prod

from cudalint import ir
from cudalint.analysis.counting import as_written
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.domain.polynomial import symbolic
from cudalint.analysis.effects import Use
from cudalint.rewrites import legality
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.capacity import Capacity
from cudalint.rewrites.stage_shared.controls import Circuit, Control, Count, Test
from cudalint.rewrites.stage_shared.freshness import staying_fresh
from cudalint.rewrites.stage_shared.gathering import (
    Gathering,
    Group,
    Strip,
    groups_of,
    is_contiguous,
    is_strided,
)
from cudalint.rewrites.stage_shared.predication import guards_of, reached_by_all
from cudalint.rewrites.stage_shared.replay import Replay, declarator_of
from cudalint.rewrites.stage_shared.survey import Access, Place, Survey
from cudalint.rewrites.stage_shared.tiles import (
    BARRIER,
    Opportunity,
    Staged,
    Workshop,
    named,
    unqualified,
)
from cudalint.rewrites.steps import Loop
from cudalint.source.edits import Edit

LENGTHS = (256, 128, 64, 32, 16, 8)


def strips(survey: Survey, capacity: Capacity, accesses: Sequence[Access]) -> Iterator[Opportunity]:
    by_loop: dict[Loop, list[Access]] = defaultdict(list)
    for access in accesses:
        for loop, count, _ in access.circuits:
            if count and count.symbol in access.address.depends and access.address.is_total:
                by_loop[loop].append(access)
    for loop, inside in by_loop.items():
        groups = [each for each in groups_of(inside) if _gains(survey, capacity, loop, each)]
        if groups:
            by_reuse = sorted(groups, key=lambda each: -_sharers(capacity, each.leader))
            staged = [access for each in by_reuse for access in each.members]
            reuse = _sharers(capacity, staged[0])
            yield Opportunity(staged, loop.span, reuse, partial(_stage, loop=loop, groups=groups))


def _sharers(capacity: Capacity, access: Access) -> int:
    """A test such as `threadIdx.x == 0` leaves few along its axis."""
    tests = (each for each in access.controls if isinstance(each, Test))
    singled = (x for each in tests if each.singles_out for x in each.term.axes)
    apart = {*access.address.axes, *singled}
    return prod(capacity.likely_extent(x) for x in capacity.axes if x not in apart)


def _gains(survey: Survey, capacity: Capacity, loop: Loop, group: Group) -> bool:
    access = group.leader
    innermost, count, _ = access.circuits[-1]
    if innermost is not loop or not count:
        return False
    is_along_rows = is_strided(survey, access) and is_contiguous(survey, access, count.symbol)
    return is_along_rows or (_sharers(capacity, access) > 1 and group.use is Use.READ)


def _stage(shop: Workshop, loop: Loop, groups: Sequence[Group]) -> Staged:
    survey = shop.survey
    circuit = groups[0].leader.circuits[-1]
    _require_even_strips(survey, circuit)
    strip, opening = _strip(shop, circuit, groups)
    outer = [x.as_guard() if isinstance(x, Circuit) else x for x in guards_of(survey, loop)]
    place = survey.throughout(loop)._replace(controls=tuple(outer))
    gatherings, refusals = [], []
    for group in groups:
        inner = group.leader.controls[len(survey.places[loop].controls) + 1 :]
        controls = [*outer, *(x for x in inner if not _skips_nothing_new(survey, group, strip, x))]
        try:
            gatherings.append(Gathering(shop, group, place, controls, strip))
        except RefusalError as refusal:
            refusals.append(refusal)
    if not gatherings:
        raise refusals[0]
    edits = reached_by_all(shop, loop, partial(_lines, shop, loop, strip, opening, gatherings))
    groups = [each.group for each in gatherings]
    accesses = [access for each in groups for access in each.members]
    is_shared = not all(each.is_transposed for each in gatherings)
    return Staged(
        f"Stage {named(accesses)} in {'shared strips' if is_shared else 'a transposed tile'}",
        edits,
        [each.tile for each in gatherings],
        partial(staying_fresh, survey, [each.members for each in groups], loop.nodes),
    )


def _require_even_strips(survey: Survey, circuit: Circuit) -> None:
    loop, count, is_uniform = circuit
    assert count
    counting, step = count.counting, count.counting.step
    if not is_uniform:
        raise RefusalError(loop.head, "not all threads of a block run this loop alike")
    is_by_one = counting.stride == 1 and not (step and survey.code.words(step.span))
    types = (count.variable.type, as_written(counting.bound).type)
    is_whole = all(each.kind is ir.Kind.INTEGER for each in types) and types[0].size >= ir.INT.size
    if not is_by_one or not is_whole or counting.operator not in ("<", "<="):
        raise RefusalError(
            loop.head, "only a loop that counts an integer up by 1 is cut into strips"
        )
    survey.require_unread_after(loop)
    legality.require_no_cooperation(loop.nodes, because="which the new barriers would come between")


def _strip(shop: Workshop, circuit: Circuit, groups: Sequence[Group]) -> tuple[Strip, list[str]]:
    """With the head of the loop over strips and its first line, unless one strip takes all."""
    survey, count = shop.survey, circuit.counted
    assert count
    operator, trips = count.counting.operator, count.counting.trips
    type = unqualified(survey, declarator_of(survey, count.variable).specifiers)
    type = count.variable.type.name if "auto" in type else type
    length = min(shop.strip_length, _best_length(shop.capacity, groups), trips or LENGTHS[0])
    replay = Replay(survey, survey.places[circuit.loop])
    first, bound = replay.operand(count.first), replay.operand(count.bound)
    if first.isdecimal() and bound.isdecimal() and trips == length:
        return Strip(count, type, first, f"{operator} {bound}", length), []
    start = shop.names.fresh("strip")
    end = shop.names.fresh("strip_end" if operator == "<" else "strip_last")
    furthest = f"{start} + {length - (operator == '<=')}"
    # In a namespace, any overload of the user's would hide CUDA's.
    is_hidden = "::" in survey.subject.kernel.qualified_name or "min" in count.bound.scope
    is_min_free = "min" not in survey.code.macros and not is_hidden
    if type == "int" and count.bound.node.type.name == "int" and is_min_free:
        limit = f"min({furthest}, {replay.text(count.bound)})"
    else:
        limit = f"{furthest} < {bound} ? {furthest} : {bound}"
    head = f"for ({type} {start} = {first}; {start} {operator} {bound}; {start} += {length})"
    strip = Strip(count, type, start, f"{operator} {end}", length)
    return strip, [head, f"const {type} {end} = {limit};"]


def _best_length(capacity: Capacity, groups: Sequence[Group]) -> int:
    """One load for each thread. Rows no longer than the block is wide also share no banks."""
    if not any(each.leader.address.axes for each in groups):
        return max(prod(map(capacity.likely_extent, capacity.axes)), WARP_SIZE)
    width = capacity.likely_extent(0) if len(capacity.axes) > 1 else WARP_SIZE
    return min(max(width, LENGTHS[-1]), WARP_SIZE)


def _skips_nothing_new(survey: Survey, group: Group, strip: Strip, control: Control) -> bool:
    """Whether it is `j != i`, where the thread has already read the element for `i`."""
    if not isinstance(control, Test) or not control.comparison or group.use is not Use.READ:
        return False
    left, operator, right = control.comparison
    symbol, access = strip.counted.symbol, group.leader
    others = [each.term for each in (left, right) if each.term.form != symbolic(symbol)]
    slope = survey.algebra.slope(access.address.form, symbol)
    if operator != "!=" or len(others) != 1 or symbol in others[0].depends or slope is None:
        return False
    skipped = access.address.form.substitute({symbol: 0}) + slope * others[0].form
    return any(
        Use.READ in each.use
        and each.span.end <= strip.counted.first.span.start
        and Place({}, {}, each.controls).leads_to(access.controls)
        and (offset := (skipped - each.address.form).constant) is not None
        and 0 <= offset <= each.type.size - access.type.size
        for each in survey.accesses
    )


def _lines(
    shop: Workshop,
    loop: Loop,
    strip: Strip,
    opening: Sequence[str],
    gatherings: Sequence[Gathering],
    flag: str,
) -> list[str]:
    layout, code = shop.layout, shop.survey.code
    lines = shop.declarations([each.tile for each in gatherings])
    vote = shop.names.fresh("any_active") if any(each.needs_vote for each in gatherings) else ""
    if vote:
        lines.append(f"const bool {vote} = __syncthreads_or({flag});")
    edits = [edit for each in gatherings for edit in each.edits()]
    if opening:
        edits += _narrowed(strip.counted, strip.start, strip.end.partition(" ")[2])
    work = layout.lines(code.text(loop.span, edits), loop.head.start)
    loads = [line for each in gatherings for line in each.load(vote)]
    stores = [line for each in gatherings for line in each.store(vote)]
    # The first barrier also orders the loads after any store that the block made earlier.
    body = [
        BARRIER,
        *([*loads, BARRIER] if loads else []),
        *(layout.braced([f"if ({flag})"], work) if flag else work),
        *([BARRIER, *stores] if stores else []),
    ]
    lines += layout.braced(opening[:1], [*opening[1:], *body]) if opening else body
    return [*lines, BARRIER] if stores else lines


def _narrowed(count: Count, start: str, end: str) -> list[Edit]:
    return [Edit(count.first.span, start), Edit(count.bound.span, end)]
