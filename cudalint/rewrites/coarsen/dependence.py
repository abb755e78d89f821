"""What may differ between sub-threads. All else is uniform, and need only be done once.

A uniform variable may be assigned while some sub-threads sit out, if none of them reads it later.
That keeps the counter of a loop under a bounds guard single.
"""

from collections.abc import Container, Iterable
from typing import NamedTuple

from cudalint.rewrites.coarsen.actions import Action, Body, Jump, Local
from cudalint.rewrites.coarsen.liveness import Liveness
from cudalint.rewrites.steps import Block, Branch, Loop, Step
from cudalint.source import Span


class _Control(NamedTuple):
    """The innermost constructs that may have set some sub-threads aside."""

    in_kernel: Span | None = None
    in_iteration: Span | None = None


class Dependence:
    def __init__(
        self,
        body: Body,
        liveness: Liveness,
        sources: Iterable[Action],
        alike: Container[Action] = (),
    ) -> None:
        """`sources` are the actions that are known to differ, and `alike` those known not to."""
        self._alike = alike
        self.body = body
        self.liveness = liveness
        self.variables: set[Local] = {local for local in body.locals if local.escapes}
        """A pointer to one of the thread's own variables must lead to the sub-thread's."""
        self.actions = set(sources)
        self.jumps: set[Jump] = set()
        """Those that only some sub-threads may take."""
        self.divided_by: dict[Action, Span] = {}
        """For each action that only some may reach, short of returning, the construct to blame."""
        known = -1
        while known != (size := len(self.variables) + len(self.actions) + len(self.jumps)):
            known = size
            self._visit(body.root, _Control())

    def varies(self, step: Step | None) -> bool:
        return not self.actions.isdisjoint(self.body.actions(step))

    def has_ragged_exit(self, loop: Loop) -> bool:
        """Whether sub-threads may leave it in different iterations, and go on."""
        return self.varies(loop.condition) or self._has_jump("break", loop)

    def has_ragged_iterations(self, loop: Loop) -> bool:
        return self._has_jump("continue", loop)

    def has_varying_tail(self, loop: Loop) -> bool:
        """Whether what follows each iteration must move into the body."""
        return self.varies(loop.condition if loop.keyword == "do" else loop.advance)

    def _has_jump(self, keyword: str, loop: Loop) -> bool:
        return any(jump.keyword == keyword and jump.loop is loop for jump in self.jumps)

    def _visit(self, step: Step | None, control: _Control) -> None:
        if isinstance(step, Block):
            for each in step.steps:
                self._visit(each, control)
        elif isinstance(step, Branch):
            self._branch(step, control)
        elif isinstance(step, Loop):
            self._loop(step, control)
        else:
            for action in self.body.actions(step):
                self._action(action, control)

    def _action(self, action: Action, control: _Control) -> None:
        if control.in_kernel:
            self.divided_by[action] = control.in_kernel
        operands = action.writes if action in self._alike else action.mentions
        if operands & self.variables or any(
            self._is_partial(jump, control) for jump in action.jumps
        ):
            self.actions.add(action)
        if action in self.actions:
            self.variables |= action.writes
            self.jumps.update(action.jumps)

    def _is_partial(self, jump: Jump, control: _Control) -> bool:
        if jump.loop is None:
            return bool(control.in_kernel)
        if jump.keyword == "break":
            return bool(control.in_iteration) or self.has_ragged_iterations(jump.loop)
        return bool(control.in_iteration) or self.has_varying_tail(jump.loop)

    def _branch(self, branch: Branch, control: _Control) -> None:
        self._visit(branch.condition, control)
        if self.varies(branch.condition):
            control = _Control(branch.head, branch.head)
            live = self.liveness
            self.variables |= self.body.writes(*branch.arms) & live.after[branch]
            if branch.otherwise:
                self.variables |= self.body.writes(branch.then) & live.before[branch.otherwise]
        for arm in branch.arms:
            self._visit(arm, control)

    def _loop(self, loop: Loop, control: _Control) -> None:
        self._visit(loop.start, control)
        repeated = (loop.condition, loop.body, loop.advance)
        if self.has_ragged_exit(loop):
            control = _Control(loop.head)
            self.variables |= self.body.writes(*repeated) & self.liveness.after[loop]
        if self.has_ragged_iterations(loop):
            control = _Control(loop.head)
            self.variables |= self.body.writes(loop.body) & self.liveness.at_continue[loop]
        for part in repeated:
            self._visit(part, _Control(control.in_kernel))
