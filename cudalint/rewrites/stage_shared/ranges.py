"""Keeping a block's own range of an array in shared memory through a loop, and copying it back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from cudalint import ir
from cudalint.analysis.cooperation import Cooperation, cooperative_calls
from cudalint.analysis.counting import as_written, variable_of
from cudalint.analysis.domain import lanes
from cudalint.analysis.domain.polynomial import known
from cudalint.analysis.effects import Use
from cudalint.rewrites import legality
from cudalint.rewrites.code import Code
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.capacity import Capacity
from cudalint.rewrites.stage_shared.controls import Circuit, Test
from cudalint.rewrites.stage_shared.excerpts import stands_alone, text_of
from cudalint.rewrites.stage_shared.freshness import staying_fresh
from cudalint.rewrites.stage_shared.gathering import Group, groups_of
from cudalint.rewrites.stage_shared.replay import Replay
from cudalint.rewrites.stage_shared.statements import jumps_from, keyword_of
from cudalint.rewrites.stage_shared.survey import Access, Survey
from cudalint.rewrites.stage_shared.terms import Array, Excerpt, subtracts
from cudalint.rewrites.stage_shared.tiles import (
    BARRIER,
    Opportunity,
    Staged,
    Workshop,
    named,
    thread_index,
)
from cudalint.rewrites.steps import Loop
from cudalint.source.edits import Edit


def ranges(survey: Survey, _: Capacity, accesses: Sequence[Access]) -> Iterator[Opportunity]:
    by_loop: dict[tuple[Loop, Array], list[Access]] = defaultdict(list)
    for access in accesses:
        for circuit in access.circuits:
            by_loop[circuit.loop, access.array].append(access)
    for (loop, _array), inside in by_loop.items():
        fixed = [each for each in inside if each.address.axes and _is_fixed(survey, each, loop)]
        if any(kind is Cooperation.BARRIER for _, _, kind in cooperative_calls(*loop.nodes)):
            own = [
                x for x in fixed if survey.algebra.slope(x.address.form, 0) == known(x.type.size)
            ]
            if own:
                stage = partial(_stage_for_the_block, loop=loop, own=own[0], accesses=inside)
                yield Opportunity(inside, loop.span, 1, stage)
        else:
            for group in groups_of(fixed):
                stage = partial(_stage_for_each_thread, loop=loop, group=group)
                yield Opportunity(group.members, loop.span, 1, stage)


def _is_fixed(survey: Survey, access: Access, loop: Loop) -> bool:
    inside = access.controls[len(survey.places[loop].controls) :]
    counters = {
        each.counted.symbol for each in inside if isinstance(each, Circuit) and each.counted
    }
    return access.address.is_total and counters.isdisjoint(access.address.depends)


def _stage_for_each_thread(shop: Workshop, loop: Loop, group: Group) -> Staged:
    """Each thread keeps to one element, so none waits for another."""
    survey, access = shop.survey, group.leader
    place = survey.places[loop]
    circuit, *tests = access.controls[len(place.controls) :]
    assert isinstance(circuit, Circuit)
    if tests or (Use.WRITE in group.use and Use.WRITE not in access.use):
        raise RefusalError(access.span, "not every trip of the loop makes this access")
    _require_one_way_out(loop)
    legality.require_no_cooperation(loop.nodes, because="so other threads may use this element")
    axes = shop.capacity.axes[::-1]
    tile = shop.tile(access, map(shop.capacity.extent, axes), axes)
    cell = tile.at(map(thread_index, axes))
    replay = Replay(survey, survey.throughout(loop) if Use.WRITE in group.use else place)
    entry, element = _entry(replay, circuit), replay.text(access.excerpt)

    def copy(statement: str) -> list[str]:
        lines = [*replay.declarations, *shop.guarded(entry, statement)]
        return shop.layout.braced([], lines) if replay.declarations else lines

    reads = [Edit(each.span, cell) for each in group.members]
    lines = [
        *shop.declarations([tile]),
        *(copy(f"{cell} = {element};") if Use.READ in group.use else ()),
        *shop.layout.lines(survey.code.text(loop.span, reads), loop.head.start),
        *(copy(f"{element} = {cell};") if Use.WRITE in group.use else ()),
    ]
    return Staged(
        f"Keep the block's part of {named(group.members)} in shared memory",
        shop.replacing(loop, loop, lines),
        [tile],
        partial(staying_fresh, survey, [group.members], loop.nodes),
    )


def _entry(replay: Replay, circuit: Circuit) -> list[str]:
    """What says that the loop runs at all."""
    loop, count, _ = circuit
    if loop.keyword == "do":
        return []
    if not count or count.variable.type.size < ir.INT.size:
        raise RefusalError(loop.head, "whether this loop runs at all cannot be told ahead")
    first = replay.operand(count.first)
    if as_written(count.first.node).type.name != count.variable.type.name:
        is_same = first.isdecimal() and count.variable.type.signed
        first = first if is_same else f"static_cast<{count.variable.type.name}>({first})"
    return [f"{first} {count.counting.operator} {replay.operand(count.bound)}"]


def _stage_for_the_block(
    shop: Workshop, loop: Loop, own: Access, accesses: Sequence[Access]
) -> Staged:
    """Threads use one another's elements between barriers, as in a reduction in place."""
    survey, names = shop.survey, shop.names
    place, name = survey.places[loop], own.array.name
    if not place.is_uniform or shop.capacity.axes != [0]:
        raise RefusalError(loop.head, "this needs a one-dimensional block, all of which gets here")
    _require_one_way_out(loop)
    legality.require_no_cooperation(
        loop.nodes, allowed=[Cooperation.BARRIER], because="so other blocks may use the range"
    )
    for each in accesses:
        if not stands_alone(survey.code, _subscript(each).position, each.excerpt.node):
            raise RefusalError(each.span, "a macro makes this subscript")
    if len({variable_of(_subscript(each).pointer) or each.span for each in accesses}) > 1:
        raise RefusalError(own.span, f"`{name}` is reached through more than one pointer")
    pointer, index = _subscript(own).pointer, _subscript(own).position
    values = survey.places[own.statement].values
    if survey.algebra.term(pointer, values).axes:
        raise RefusalError(own.span, "this pointer is not the same for the whole block")
    for each in accesses:
        theirs = survey.algebra.term(_subscript(each).pointer, survey.places[each.statement].values)
        if theirs.form != survey.algebra.term(pointer, values).form:
            raise RefusalError(each.span, "this pointer moves during the loop")
    replay = Replay(survey, survey.throughout(loop))
    own_index = replay.operand(
        Excerpt(
            index,
            text_of(survey.code, index),
            survey.algebra.term(index, values),
            own.excerpt.scope,
        )
    )
    element = replay.text(own.excerpt)
    conditions = [f"{own_index} < {replay.operand(x)}" for x in _bounds(survey, loop, accesses)]
    if replay.declarations:
        raise RefusalError(own.span, "this index is worked out inside the loop")
    _require_the_range_seen(survey, own, accesses)
    tile, start = shop.tile(own, [shop.capacity.extent(0)], [0]), names.fresh("range_start")
    cell, code = tile.at([thread_index(0)]), survey.code
    reads = [
        Edit(each.span, tile.at([f"({_index_text(code, each)}) - {start}"])) for each in accesses
    ]
    is_written = any(Use.WRITE in each.use for each in accesses)
    lines = [
        *shop.declarations([tile]),
        f"const auto {start} = {own_index} - {thread_index(0)};",
        BARRIER,
        *shop.guarded(conditions, f"{cell} = {element};"),
        BARRIER,
        *shop.layout.lines(code.text(loop.span, reads), loop.head.start),
        *([BARRIER, *shop.guarded(conditions, f"{element} = {cell};"), BARRIER] * is_written),
    ]
    assumption = (
        f"in this loop a block keeps to its own elements of `{name}`, one for each thread, which "
        f"{f'it uses only where `{conditions[0]}`' if conditions else 'all exist'} and which no "
        "other block uses; that holds for the launches that were found"
    )
    return Staged(
        f"Keep the block's part of `{name}` in shared memory",
        shop.replacing(loop, loop, lines),
        [tile],
        lambda: [assumption, *staying_fresh(survey, [accesses], loop.nodes)],
    )


def _subscript(access: Access) -> ir.Subscript:
    node = access.excerpt.node
    if not isinstance(node, ir.Subscript):
        raise RefusalError(access.span, "this is not a plain subscript")
    return node


def _index_text(code: Code, access: Access) -> str:
    return code.text(text_of(code, _subscript(access).position))


def _bounds(survey: Survey, loop: Loop, accesses: Sequence[Access]) -> list[Excerpt]:
    """The one that the loop's tests hold indices below, if any. It refuses other tests of size."""
    found: dict[object, Excerpt] = {}
    unbounded = []
    for access in accesses:
        is_bounded = False
        for test in access.controls[len(survey.places[loop].controls) :]:
            if isinstance(test, Test) and not _is_of_the_thread(survey, test):
                left, operator, right = test.comparison or (None, "", None)
                if not left or not right or operator != "<" or right.term.depends:
                    raise RefusalError(test.span, "which elements exist cannot be told from this")
                found[right.term.form] = right
                is_bounded |= _is_at_most(survey, access, left)
        unbounded += [] if is_bounded else [access]
    if len(found) > 1:
        raise RefusalError(loop.head, "this loop has more than one bound on its indices")
    if found and unbounded:
        raise RefusalError(unbounded[0].span, "this may pass the bound that the loop tests")
    return list(found.values())


def _is_at_most(survey: Survey, access: Access, limit: Excerpt) -> bool:
    """Whether its index is, taking what is added to it not to be negative."""
    index = _subscript(access).position
    if survey.code.spelling(text_of(survey.code, index)) == survey.code.spelling(limit.span):
        return True
    term = survey.algebra.term(index, survey.places[access.statement].values)
    return not subtracts(limit.term.form - term.form)


def _is_of_the_thread(survey: Survey, test: Test) -> bool:
    """Whether it is the same in every block and for any arguments, or else a test of data."""
    if survey.algebra.tells_blocks_apart(test.term.form):
        return False
    parameters, kinds = {*survey.function.parameters}, (ir.Kind.INTEGER, ir.Kind.RECORD)
    waiting = list(test.term.operands)
    for binding in waiting:
        if binding.variable in parameters and binding.variable.type.kind in kinds:
            return False
        waiting += binding.term.operands
    return True


def _require_the_range_seen(survey: Survey, own: Access, accesses: Sequence[Access]) -> None:
    """The interpreter cannot prove the assumption, but it must bear it out."""
    spans, size = {each.excerpt.node.span for each in accesses}, own.type.size
    own_span = own.excerpt.node.span
    for trace in (each for each in survey.subject.traces if each.function is survey.function):
        seen = [each for each in trace.accesses if each.site.span in spans]
        starts = {each.offset.in_thread(0) for each in seen if each.site.span == own_span}
        if len(starts) != 1 or not trace.is_complete:
            raise RefusalError(own.span, "the block's own range could not be worked out")
        [start], touched = starts, set()
        for each in seen:
            offset = each.offset - start
            inside = offset.is_concrete and {*lanes.values_among(offset.known_part, each.threads)}
            if not inside or min(inside) < 0 or max(inside) >= size * trace.shape[0]:
                raise RefusalError(each.site.span, "this may reach outside the block's own range")
            touched |= inside
        if len(touched) != trace.shape[0]:
            raise RefusalError(own.span, "the loop does not use all of the block's range")


def _require_one_way_out(loop: Loop) -> None:
    for jump in jumps_from(loop):
        raise RefusalError(jump.span, f"this `{keyword_of(jump)}` would skip the copy back")
