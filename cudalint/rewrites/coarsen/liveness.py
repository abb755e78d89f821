"""Where each variable's value may still be read."""

from collections import defaultdict
from typing import TypeAlias

from cudalint.rewrites.coarsen.actions import Body, Local
from cudalint.rewrites.steps import Block, Branch, Loop, Step

_Live: TypeAlias = frozenset[Local]


class Liveness:
    def __init__(self, body: Body) -> None:
        self.before: dict[Step, _Live] = {}
        self.after: dict[Step, _Live] = {}
        self.at_continue: dict[Loop, _Live] = defaultdict(frozenset)
        self._at_top: dict[Loop, _Live] = defaultdict(frozenset)
        self._body = body
        known = None
        while known != self._at_top:
            known = dict(self._at_top)
            self._through(body.root, frozenset())

    def _through(self, step: Step | None, live: _Live) -> _Live:
        """From what is live after `step` to what is live before it."""
        if step is None:
            return live
        self.after[step] = live
        if isinstance(step, Block):
            for each in reversed(step.steps):
                live = self._through(each, live)
        elif isinstance(step, Branch):
            either = self._through(step.then, live) | self._through(step.otherwise, live)
            live = self._through(step.condition, either)
        elif isinstance(step, Loop):
            live = self._through(step.start, self._round(step, live))
        else:
            for action in reversed(self._body.actions(step)):
                live = live - action.kills | action.reads
                for _, keyword, loop in action.jumps:
                    if loop:
                        live |= self.after[loop] if keyword == "break" else self.at_continue[loop]
        self.before[step] = live
        return live

    def _round(self, loop: Loop, after: _Live) -> _Live:
        """Once more round, with what the last pass found at the top of the body."""
        at_test = self._through(loop.condition, after | self._at_top[loop])
        self.at_continue[loop] = self._through(loop.advance, at_test)
        self._at_top[loop] = self._through(loop.body, self.at_continue[loop])
        return self._at_top[loop] if loop.keyword == "do" else at_test
