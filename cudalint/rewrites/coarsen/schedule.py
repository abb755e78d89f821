"""Sorting a kernel's statements into those run once and groups run in a loop over sub-threads."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.cooperation import reached
from cudalint.analysis.effects import Use
from cudalint.rewrites import steps
from cudalint.rewrites.coarsen.actions import Action, Jump
from cudalint.rewrites.coarsen.dependence import Dependence
from cudalint.rewrites.coarsen.hoisting import Hoist, Hoister
from cudalint.rewrites.steps import Block, Branch, Loop, Plain, Step


class Once(NamedTuple):
    step: Step


class Test(NamedTuple):
    """Notes which sub-threads pass the condition of a branch or a loop."""

    owner: Branch | Loop
    step: Action


class Group:
    """What one loop over the sub-threads runs."""

    def __init__(self) -> None:
        self.before: list[Once | Hoist] = []
        self.members: list[Step | Test] = []
        self.jumps: list[Jump] = []
        self.guards_the_grid = False
        self.needs_someone = False
        """What comes `before` may only run if some sub-thread would have run it."""
        self.lets_loads_past = True
        self.ends: set[str] = set()
        """The keywords of the jumps that would skip nothing but the rest of this group."""

    @property
    def steps(self) -> list[Step]:
        return [each.step if isinstance(each, Test) else each for each in self.members]


class Scope(NamedTuple):
    step: Step
    items: "list[Item]"


class Fork(NamedTuple):
    step: Branch
    arms: "list[list[Item]]"
    is_uniform: bool


class Repeat(NamedTuple):
    step: Loop
    items: "list[Item]"


class Iteration(NamedTuple):
    """A loop's own body, where a `continue` or a declaration must be kept from what follows it."""

    step: Loop
    items: "list[Item]"


Item: TypeAlias = Once | Group | Scope | Fork | Repeat | Iteration


def groups_in(items: Iterable[Item]) -> Iterator[Group]:
    for item in items:
        if isinstance(item, Group):
            yield item
        elif isinstance(item, Fork):
            yield from groups_in(each for arm in item.arms for each in arm)
        elif not isinstance(item, Once):
            yield from groups_in(item.items)


class Scheduler:
    def __init__(self, dependence: Dependence, hoister: Hoister, pinned: Container[Step]) -> None:
        """What is `pinned` stays whole, in one group with its neighbours."""
        self._dependence = dependence
        self._body = dependence.body
        self._code = dependence.body.code
        self._hoister = hoister
        self._pinned = pinned

    def schedule(self, *, guards_the_grid: bool) -> list[Item]:
        items: list[Item] = []
        if guards_the_grid:
            guard = Group()
            guard.guards_the_grid, guard.lets_loads_past = True, False
            guard.jumps.append(Jump(self._body.root.span, "return", None))
            items.append(guard)
        self._extend(items, self._body.root.steps)
        _mark_ends(items, {"return"})
        return items

    def _items(self, step: Step) -> list[Item]:
        return self._extend([], steps.statements_of(step))

    def _extend(self, items: list[Item], statements: Sequence[Step | None]) -> list[Item]:
        for step in statements:
            if step is None or isinstance(step, Plain):
                for action in self._body.actions(step):
                    self._add_action(items, action)
            elif not self._dependence.varies(step):
                items.append(Once(step))
            elif step in self._pinned or not (self._must_open(step) or self._pays_to_open(step)):
                self._add_member(items, step, step.condition if isinstance(step, Branch) else None)
            elif isinstance(step, Block):
                items.append(Scope(step, self._items(step)))
            elif isinstance(step, Branch):
                self._add_test(items, step)
                is_uniform = not self._dependence.varies(step.condition)
                items.append(Fork(step, [self._items(arm) for arm in step.arms], is_uniform))
            else:
                self._add_loop(items, step)
        return items

    def _add_action(self, items: list[Item], action: Action) -> None:
        if self._dependence.varies(action):
            self._add_member(items, action, action)
            return
        group = _open_group(items)
        is_inert = _is_inert(action)
        if group and self._can_move_above(action, group) and (is_inert or group.lets_loads_past):
            group.before.append(Once(action))
            group.needs_someone |= not is_inert
        else:
            items.append(Once(action))

    def _can_move_above(self, action: Action, group: Group) -> bool:
        """A uniform declaration need not cut a group in two."""
        if not action.declarator or action.effects.changes_memory:
            return False
        if action.writes != set(action.declares) or action.effects.variables(Use.ESCAPE):
            return False
        name = self._code.text(action.declarator.name)
        return not any(name in self._code.free_words(step.span) for step in group.steps)

    def _add_member(self, items: list[Item], member: Step | Test, first: Plain | None) -> None:
        """`first` is the part of it that is sure to run."""
        step = member.step if isinstance(member, Test) else member
        actions = [] if step in self._pinned else self._body.actions(first)
        hoists = [hoist for action in actions for hoist in self._hoister.hoists(action)]
        group = _open_group(items)
        if not group or (hoists and not group.lets_loads_past):
            items.append(group := Group())
        group.before += hoists
        group.needs_someone |= bool(hoists)
        group.members.append(member)
        group.jumps += self._body.escaping_jumps(step)
        if group.jumps or any(each.effects.changes_memory for each in self._body.actions(step)):
            group.lets_loads_past = False

    def _add_test(self, items: list[Item], owner: Branch | Loop) -> None:
        if self._dependence.varies(owner.condition):
            [condition] = self._body.actions(owner.condition)
            self._add_member(items, Test(owner, condition), condition)

    def _add_loop(self, items: list[Item], loop: Loop) -> None:
        dependence = self._dependence
        if dependence.varies(loop.start):
            if self._is_named_elsewhere(loop):
                items.append(scope := Scope(loop, []))
                items = scope.items
            self._extend(items, [loop.start])
        inside: list[Item] = []
        if loop.keyword != "do":
            self._add_test(inside, loop)
        if dependence.has_ragged_iterations(loop) or self._body_hides_names_from_tail(loop):
            inside.append(Iteration(loop, self._items(loop.body)))
        else:
            self._extend(inside, steps.statements_of(loop.body))
        if loop.keyword == "do":
            self._add_test(inside, loop)
        elif dependence.varies(loop.advance):
            self._extend(inside, [loop.advance])
        items.append(Repeat(loop, inside))

    def _is_named_elsewhere(self, loop: Loop) -> bool:
        """Whether a name that its head declares means something else outside it."""
        kernel = self._code.span
        outside = [kernel._replace(end=loop.span.start), kernel._replace(start=loop.span.end)]
        words = set().union(*map(self._code.free_words, outside))
        return any(
            x.name in words for each in self._body.actions(loop.start) for x in each.declares
        )

    def _body_hides_names_from_tail(self, loop: Loop) -> bool:
        """Or from a test at the top, which shares a scope with it."""
        moved = [part for part in (loop.condition, loop.advance) if self._dependence.varies(part)]
        words = {word for part in moved if part for word in self._code.free_words(part.span)}
        return any(
            node.variable.name in words
            for step in steps.statements_of(loop.body)
            if isinstance(step, Plain)
            for root in step.nodes
            for node in ir.walk(root)
            if isinstance(node, ir.Declare)
        )

    def _must_open(self, step: Step) -> bool:
        """Whether running it whole, for one sub-thread after another, would be wrong."""
        dependence, live = self._dependence, self._dependence.liveness
        if any(action.has_barrier for action in self._body.actions(step)):
            return True
        inner_loops = [loop for loop in self._body.loops if step.span.contains(loop.span)]
        for jump in self._body.escaping_jumps(step):
            if jump not in dependence.jumps or any(x.span.contains(jump.span) for x in inner_loops):
                return True
        uniform = self._body.writes(step) - dependence.variables
        return not uniform.isdisjoint(live.before[step] | live.after[step])

    def _pays_to_open(self, step: Step) -> bool:
        dependence = self._dependence
        if isinstance(step, Branch) and dependence.varies(step.condition) and _picks_one(step):
            return False
        loops = (loop for loop in self._body.loops if step.span.contains(loop.span))
        if any(loop.condition and self._is_uniform_test(loop.condition) for loop in loops):
            return True
        own_test = self._body.actions(step.condition if isinstance(step, Branch) else None)
        shared = [
            effects
            for action in self._body.actions(step)
            if not (action in own_test and dependence.varies(action))
            for effects in (
                [hoist.effects for hoist in self._hoister.hoists(action)]
                if dependence.varies(action)
                else [action.effects]
            )
        ]
        # The compiler already moves arithmetic out of a loop.
        return any(each.loads if isinstance(step, Loop) else each.is_costly for each in shared)

    def _is_uniform_test(self, condition: Plain) -> bool:
        is_constant = all(isinstance(node, ir.Constant) for node in condition.nodes)
        return not is_constant and not self._dependence.varies(condition)


def _open_group(items: list[Item]) -> Group | None:
    """The last item, if more can join it."""
    last = items[-1] if items else None
    is_open = isinstance(last, Group) and not any(isinstance(m, Test) for m in last.members)
    return last if is_open and isinstance(last, Group) else None


def _is_inert(action: Action) -> bool:
    """Whether it is harmless to run it when no sub-thread would have."""
    nodes = (each.node for each in reached(*action.nodes))
    return not action.effects.loads and not any(map(_may_fail, nodes))


def _may_fail(node: ir.Node) -> bool:
    match node:
        case (
            ir.Binary(operator="/" | "%", right=divisor)
            | ir.Assign(operator="/" | "%", value=divisor)
        ):
            return not (isinstance(divisor, ir.Constant) and (divisor.value or 0) > 0)
    return isinstance(node, ir.Loop)


def _picks_one(branch: Branch) -> bool:
    """As in `if (threadIdx.x == 0)`, where there is nobody to share work with."""
    tests = branch.condition.nodes
    return not branch.otherwise and all(
        isinstance(test, ir.Binary)
        and test.operator == "=="
        and isinstance(test.right, ir.Constant)
        and not any(isinstance(each, ir.Subscript | ir.Deref) for each in ir.walk(test))
        and not any(isinstance(e, ir.Binary) and e.operator in "%&" for e in ir.walk(test))
        for test in tests
    )


def _mark_ends(items: list[Item], ends: set[str]) -> None:
    for item in items:
        own = ends if item is items[-1] else set()
        if isinstance(item, Group):
            item.ends = own
        elif isinstance(item, Fork):
            for arm in item.arms:
                _mark_ends(arm, own)
        elif isinstance(item, Scope):
            _mark_ends(item.items, own)
        elif not isinstance(item, Once):
            _mark_ends(item.items, {"continue"} if isinstance(item, Iteration) else set())
