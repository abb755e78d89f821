"""Writing out every path through several trips, so that none rejoins another."""

from collections.abc import Sequence
from typing import NamedTuple

from cudalint.rewrites.loops import writing
from cudalint.rewrites.loops.choosing import Chosen
from cudalint.rewrites.unroll_unmerge.paths import Comments, Flow, Fork, paths_through
from cudalint.source.edits import Edit


class Tree(NamedTuple):
    chosen: Chosen
    body: Flow
    renamings: Sequence[Edit]
    factor: int
    is_on_host: bool
    """Whether the host compiler sees the loop too, which may not take a fence."""

    def lines(self) -> list[str]:
        return self._from(self.body, (1,))

    def _from(self, flow: Flow, route: tuple[int, ...]) -> list[str]:
        """`route` numbers the path taken in each trip; for this trip, the first still open."""
        lines: list[str] = []
        for position, part in enumerate(flow):
            if isinstance(part, Fork):
                return [*lines, *part.above, *self._forked(part, flow[position + 1 :], route)]
            if isinstance(part, Comments):
                lines += part.lines
            elif part.paths.continuing:
                remark = writing.bare(part.statement.beside)
                lines += [*part.statement.above, *filter(None, [remark])]
                break
            else:
                lines += writing.copy_of(self.chosen, part.statement, self.renamings)
                if not part.paths.onward:
                    return lines
        return [*writing.trimmed(lines), *self._next_trip(route)]

    def _forked(self, fork: Fork, rest: Flow, route: tuple[int, ...]) -> list[str]:
        chosen = self.chosen
        then, otherwise = fork.then.flow + rest, fork.otherwise.flow + rest
        head = writing.lines_of(chosen, fork.head, self.renamings)
        if chosen.code.spelling(fork.head)[0] != "if":
            head[0] = f"if ({head[0]}"
            head[-1] += ")"
        first = writing.braced(chosen, head, self._from(then, route), fork.then.remark)
        others = self._from(otherwise, (*route[:-1], route[-1] + paths_through(then).total))
        if isinstance(otherwise[0], Fork) and not otherwise[0].above and not fork.otherwise.remark:
            second = [f"else {others[0]}", *others[1:]]
        else:
            second = writing.braced(chosen, ["else"], others, fork.otherwise.remark)
        return chosen.layout.continued(first, second)

    def _next_trip(self, route: tuple[int, ...]) -> list[str]:
        """After the last, nothing follows in any block, so the loop's own step and test do."""
        fence = [f'asm volatile("// path {".".join(map(str, route))}");']
        if self.is_on_host:
            fence = ["#ifdef __CUDA_ARCH__", *fence, "#endif"]
        if len(route) == self.factor:
            return fence
        between = [*writing.advance_of(self.chosen), *writing.exit_test_of(self.chosen)]
        return [*fence, *between, *writing.trimmed(self._from(self.body, (*route, 1)))]
