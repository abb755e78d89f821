"""Writing out the coarsened body."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from cudalint.rewrites.coarsen.actions import Jump
from cudalint.rewrites.coarsen.geometry import Geometry
from cudalint.rewrites.coarsen.indices import Indices
from cudalint.rewrites.coarsen.planning import Arrangement
from cudalint.rewrites.coarsen.schedule import (
    Fork,
    Group,
    Item,
    Iteration,
    Once,
    Repeat,
    Scope,
    Test,
    groups_in,
)
from cudalint.rewrites.coarsen.statements import StatementWriter
from cudalint.rewrites.names import Names
from cudalint.rewrites.steps import Branch, Loop, Step
from cudalint.source import Span
from cudalint.source.edits import Edit


class _Mask(NamedTuple):
    name: str
    start: int
    """The offset of the construct that it is for. A jump clears those from its target's on."""


class _Place(NamedTuple):
    masks: tuple[_Mask, ...] = ()
    """Outermost first."""
    way_out: str = "return"
    """The statement that leaves once the innermost mask is empty; none if there is none."""

    @property
    def mask(self) -> str | None:
        return self.masks[-1].name if self.masks else None

    def under(self, name: str, start: int, way_out: str = "") -> "_Place":
        return _Place((*self.masks, _Mask(name, start)), way_out)


class BodyWriter:
    def __init__(
        self, arrangement: Arrangement, geometry: Geometry, indices: Indices, names: Names
    ) -> None:
        self._dependence, self._items, spread, _ = arrangement
        self._body = self._dependence.body
        self._geometry = geometry
        self._indices = indices
        self._names = names
        self._text = StatementWriter(self._body, geometry, indices, spread, names)
        self._subs, self._layout = self._text.subs, self._text.layout
        self._commentary = self._text.commentary
        self._arm_masks: dict[Branch, list[str]] = {}
        self.extent_name = self._text.extent_name

    def edits(self) -> list[Edit]:
        geometry, root, layout = self._geometry, self._body.root, self._layout
        lines = []
        if geometry.level == "thread" and self._indices.of_extent:
            extent = f"{geometry.extent_name}.{geometry.letter} * {geometry.factor}"
            lines.append(f"const unsigned {self.extent_name} = {extent};")
        lines += self._text.parameter_copies()
        first = next((at for at, item in enumerate(self._items) if _exits([item])), None)
        lines += self._sequence(self._items[:first], _Place())
        if first is not None:
            alive = self._names.fresh("alive")
            rest = self._sequence(self._items[first:], _Place().under(alive, -1, "return"))
            lines += _after_blank_lines(rest, self._subs.copied_mask(alive, None))
        taken = f"{geometry.factor} of the original {geometry.level}s along {geometry.letter}"
        note = f"// Each {geometry.level} does the work of {taken}."
        lines = layout.braced([], [note, *lines, *self._commentary.at_end[root]])
        return layout.replacing(root.span, lines, layout.margin_at(self._body.code.span.start))

    def _sequence(self, items: Sequence[Item], place: _Place, *, loops: bool = False) -> list[str]:
        """With `loops`, it is all that a loop repeats, which must end when nobody is left."""
        lines: list[str] = []
        may_be_empty = False
        for position, item in enumerate(items):
            if may_be_empty and place.mask and _needs_someone(item):
                if not place.way_out:
                    rest = self._sequence(items[position:], place)
                    return lines + self._subs.only_if_anyone(place.mask, rest)
                lines += self._subs.leave_if_empty(place.mask, place.way_out)
                may_be_empty = False
            lines += self._item(item, place, is_last=item is items[-1])
            may_be_empty |= bool(_exits([item])) or _tests_a_loop(item)
        if loops and may_be_empty and place.mask:
            lines += self._subs.leave_if_empty(place.mask, "break")
        return lines

    def _item(self, item: Item, place: _Place, *, is_last: bool) -> list[str]:
        match item:
            case Group():
                return self._group(item, place)
            case Once(step):
                return self._text.statements([step])
            case Iteration():
                return self._iteration(item, place, is_last=is_last)
            case Scope(Loop(), items):
                return self._layout.braced([], self._sequence(items, place))
            case Scope(step, items):
                lines = self._layout.braced([], self._inside(step, items, place))
            case Fork():
                lines = self._fork(item, place)
            case Repeat():
                lines = self._repeat(item, place)
        is_tested_ahead = isinstance(item, Fork) and not item.is_uniform
        above = [] if is_tested_ahead else self._commentary.above[item.step]
        return [*above, *self._text.remarked(lines, item.step)]

    def _inside(self, step: Step, items: Sequence[Item], place: _Place) -> list[str]:
        return [*self._sequence(items, place), *self._commentary.at_end[step]]

    def _group(self, group: Group, place: _Place) -> list[str]:
        actions = [action for step in group.steps for action in self._body.actions(step)]
        lines, replacements = self._shared_first(group)
        replacements += (
            self._jump(jump, group, place)
            for jump in group.jumps
            if jump.span != self._body.root.span
        )
        lines += self._text.arrays_declared_by(actions)
        body = self._text.statements(
            [m for m in group.members if not isinstance(m, Test)], replacements
        )
        for test in (member for member in group.members if isinstance(member, Test)):
            declarations, assignments = self._test(test, place, replacements)
            lines += declarations
            body += assignments
        if not any(line.strip() and not line.startswith("//") for line in body) and (
            not group.guards_the_grid
        ):
            return _after_blank_lines(body, lines)
        blank = list(takewhile(lambda line: not line, body))
        opening = [*self._opening(group, place), *self._text.aliases_for(actions)]
        return [*blank, *lines, *self._subs.each([*opening, *body[len(blank) :]])]

    def _shared_first(self, group: Group) -> tuple[list[str], list[Edit]]:
        """What runs once ahead of the group, and the edits by which its members use the values."""
        lines: list[str] = []
        replacements = []
        known: dict[tuple[str, ...], str] = {}
        waiting: list[Step] = []
        for each in group.before:
            if isinstance(each, Once):
                waiting.append(each.step)
                continue
            lines += self._text.statements(waiting)
            waiting.clear()
            spelling = tuple(self._body.code.spelling(each.span))
            if spelling not in known:
                known[spelling] = name = self._names.fresh(f"{each.subject}_value")
                lines += self._text.lines(each.span, (), f"const auto {name} = ", ";")
            replacements.append(Edit(self._with_own_brackets(each.span), known[spelling]))
        return lines + self._text.statements(waiting), replacements

    def _with_own_brackets(self, span: Span) -> Span:
        code = self._body.code
        positions = code.positions(span)
        before, opener = code[positions.start - 2].text, positions.start - 1
        follows_operator = before in ("+", "-", "*", "/", "=", "+=", "-=", "*=")
        if follows_operator and code[opener].text == "(" and code.partner(opener) == positions.stop:
            wider = code.span_of(range(opener, positions.stop + 1))
            return span if code.comments(wider) else wider
        return span

    def _opening(self, group: Group, place: _Place) -> Iterator[str]:
        text = self._text
        if place.mask and not group.guards_the_grid:
            yield f"if (!{self._subs.own(place.mask)}) continue;"
        if group.guards_the_grid or any(self._indices.is_read_in(s.span) for s in group.steps):
            index = self._geometry.original_index(self._subs.counter)
            yield f"const unsigned {text.index_name} = {index};"
        if group.guards_the_grid:
            leave = self._leaving(group.jumps[0], group, place)
            yield f"if ({text.index_name} >= {self.extent_name}) {_as_one_statement(leave)}"

    def _test(
        self, test: Test, place: _Place, replacements: Sequence[Edit]
    ) -> tuple[list[str], list[str]]:
        owner, condition = test
        code, own = self._body.code, self._subs.own
        declarations, lines = [], []
        masks = [place.mask or ""]
        if isinstance(owner, Branch):
            masks = [self._names.fresh(name) for name in ("active", "otherwise")[: len(owner.arms)]]
            self._arm_masks[owner] = masks
            declarations = list(map(self._subs.empty_mask, masks))
            lines = list(self._commentary.above[owner])
        has_comma = len(code.split(code.positions(condition.span), ",")) > 1
        opener, closer = "()" if has_comma else ("", "")
        prefix = f"{own(masks[0])} = {opener}"
        lines += self._text.lines(condition.span, replacements, prefix, f"{closer};")
        return declarations, lines + [f"{own(other)} = !{own(masks[0])};" for other in masks[1:]]

    def _leaving(self, jump: Jump, group: Group, place: _Place) -> list[str]:
        if jump.keyword in group.ends:
            return ["continue;"]
        first = -1
        if jump.loop:
            first = (jump.loop if jump.keyword == "break" else jump.loop.body).span.start
        cleared = [self._subs.own(mask.name) for mask in place.masks if mask.start >= first]
        return [" = ".join([*reversed(cleared), "false;"]), "continue;"]

    def _jump(self, jump: Jump, group: Group, place: _Place) -> Edit:
        code, lines = self._body.code, self._leaving(jump, group, place)
        keyword = code.position(jump.span.start)
        span = code.span_of(range(keyword, keyword + 2))
        remarks = "".join(f" {each.text}{self._layout.line_end}" for each in code.comments(span))
        if code[keyword - 1].text not in ("{", "}", ";"):
            return Edit(span, _as_one_statement(lines) + remarks)
        if not self._layout.starts_line(span.start):
            return Edit(span, " ".join(lines) + remarks)
        return Edit(span, self._layout.joined(lines, self._layout.margin_at(span.start)) + remarks)

    def _fork(self, fork: Fork, place: _Place) -> list[str]:
        branch, layout = fork.step, self._layout
        arms = list(zip(branch.arms, fork.arms, strict=True))
        masks = self._arm_masks.get(branch)
        kept = [branch.condition.span if masks else branch.head, *(arm.span for arm in branch.arms)]
        lines = self._commentary.outside(branch.span, kept)
        if masks:
            for mask, (arm, items) in zip(masks, arms, strict=True):
                inside = self._inside(arm, items, place.under(mask, branch.span.start))
                lines += self._subs.only_if_anyone(mask, inside)
            return lines
        lines += layout.braced(self._text.lines(branch.head), self._inside(*arms[0], place))
        for arm, items in arms[1:]:
            inside = self._inside(arm, items, place)
            if isinstance(arm, Branch) and len(items) == 1 and inside[0].startswith("if"):
                lines = layout.continued(lines, [f"else {inside[0]}", *inside[1:]])
            else:
                lines = layout.continued(lines, layout.braced(["else"], inside))
        return lines

    def _repeat(self, repeat: Repeat, place: _Place) -> list[str]:
        loop, varies = repeat.step, self._dependence.varies
        parts = [part for part in (loop.start, loop.condition, loop.advance) if part]
        is_intact = not any(map(varies, parts))
        kept = [loop.pragma, loop.body.span, *(part.span for part in parts)]
        lines = self._commentary.outside(loop.span, [loop.head, *kept] if is_intact else kept)
        inner = place._replace(way_out="break")
        if self._dependence.has_ragged_exit(loop):
            looping = self._names.fresh("looping")
            lines += self._subs.copied_mask(looping, place.mask)
            inner = place.under(looping, loop.span.start, "break")
        body = [
            *self._sequence(repeat.items, inner, loops=True),
            *self._commentary.at_end[loop.body],
        ]
        if is_intact:
            head = self._text.lines(loop.span._replace(end=loop.head.end))
        else:
            pragma = self._text.lines(loop.pragma._replace(end=loop.head.start + 1))
            head = [*pragma[:-1], pragma[-1][:-1] + self._remaining_head(loop)]
        lines += self._layout.braced(head, body)
        if loop.keyword == "do" and loop.condition and is_intact:
            return self._layout.continued(
                lines, self._text.lines(loop.condition.span, (), "while (", ");")
            )
        return lines

    def _remaining_head(self, loop: Loop) -> str:
        start, condition, advance = (
            self._text.text(part.span) if part and not self._dependence.varies(part) else ""
            for part in (loop.start, loop.condition, loop.advance)
        )
        if not start and not advance:
            return f"while ({condition or 'true'})"
        return f"for ({start or ';'}{condition and f' {condition}'};{advance and f' {advance}'})"

    def _iteration(self, iteration: Iteration, place: _Place, *, is_last: bool) -> list[str]:
        loop, items = iteration
        lines = []
        if any(jump.keyword == "continue" and jump.loop is loop for jump in _exits(items)):
            name = self._names.fresh("iterating")
            lines = self._subs.copied_mask(name, place.mask)
            place = place.under(name, loop.body.span.start)
        lines += self._sequence(items, place)
        is_alone = is_last and not self._dependence.varies(loop.condition)
        return lines if is_alone else self._layout.braced([], lines)


def _exits(items: Iterable[Item]) -> list[Jump]:
    """The jumps by which some sub-threads leave `items` before their end."""
    found: list[Jump] = []
    for item in items:
        jumps = [
            j for group in groups_in([item]) for j in group.jumps if j.keyword not in group.ends
        ]
        if isinstance(item, Iteration):
            jumps = [j for j in jumps if j.loop is not item.step or j.keyword == "break"]
        inside = None if isinstance(item, Group) else item.step
        region = inside.body if isinstance(item, Iteration) and isinstance(inside, Loop) else inside
        found += (j for j in jumps if not (j.loop and region and region.span.contains(j.loop.span)))
    return found


def _needs_someone(item: Item) -> bool:
    if isinstance(item, Group):
        return item.needs_someone
    return not isinstance(item, Fork) or item.is_uniform


def _tests_a_loop(item: Item) -> bool:
    members = item.members if isinstance(item, Group) else []
    return any(isinstance(each, Test) and isinstance(each.owner, Loop) for each in members)


def _as_one_statement(lines: Sequence[str]) -> str:
    return lines[0] if len(lines) == 1 else f"{{ {' '.join(lines)} }}"


def _after_blank_lines(lines: list[str], inserted: list[str]) -> list[str]:
    blank = len(list(takewhile(lambda line: not line, lines)))
    return [*lines[:blank], *inserted, *lines[blank:]]
