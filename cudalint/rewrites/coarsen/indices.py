"""Where the kernel reads the index and the extent that coarsening changes."""

from cudalint import ir
from cudalint.analysis.cooperation import reached
from cudalint.rewrites.coarsen.actions import Action, Body
from cudalint.rewrites.coarsen.geometry import Geometry
from cudalint.rewrites.code import Code
from cudalint.rewrites.macros import PASTE
from cudalint.rewrites.rewrite import RefusalError
from cudalint.source import Span


class Indices:
    def __init__(self, body: Body, geometry: Geometry) -> None:
        self._body = body
        self._geometry = geometry
        self.of_index = self._written(geometry.index_name)
        self.of_extent = self._written(geometry.extent_name)

    def is_read_in(self, span: Span) -> bool:
        return any(map(span.contains, self.of_index))

    def sources(self) -> list[Action]:
        """The actions that each sub-thread must run for itself, whatever their operands."""
        return [
            action
            for action in self._body.actions(self._body.root)
            if self.is_read_in(action.span)
            or not action.effects.is_repeatable
            or action.effects.is_volatile
        ]

    def require_written_out(self) -> None:
        geometry, code = self._geometry, self._body.code
        written = {*self.of_index, *self.of_extent}
        for node, at, owner in reached(*self._body.subject.bodies):
            if not isinstance(node, ir.Builtin) or node.span in written:
                continue
            if node.axis == geometry.axis and node.name in (
                geometry.index_name,
                geometry.extent_name,
            ):
                name = f"`{node.name}.{geometry.letter}`"
                if owner and not code.span.contains(node.span):
                    advice = "" if owner.library else "; pass it as an argument"
                    raise RefusalError(at, f"{name} is read inside `{owner.name}`{advice}")
                place = node.span if code.span.contains(node.span) else at
                reason = f"{name} is read here without being written out, so it cannot be replaced"
                raise RefusalError(place, reason)

    def _written(self, builtin: str) -> list[Span]:
        code, spelling = self._body.code, [builtin, ".", self._geometry.letter]
        if any(local.name == builtin for local in self._body.locals) or builtin in code.macros:
            raise RefusalError(code.span, f"the kernel has a `{builtin}` of its own")
        spans = (
            code.span_of(range(at, at + length))
            for at in code.positions(self._body.root.span)
            if code[at - 1].text not in (".", "->", "::")
            and (length := _length_of(code, at, spelling))
        )
        quoting = [each for each in code.invocations if PASTE in code.words(each)]
        return [span for span in spans if not any(each.contains(span) for each in quoting)]


def _length_of(code: Code, position: int, spelling: list[str]) -> int:
    """How many tokens there spell it, as does the one `TX` after `#define TX threadIdx.x`."""
    if [code[position + step].text for step in range(len(spelling))] == spelling:
        return len(spelling)
    definitions = code.macros.definitions.get(code[position].text, [])
    bodies = ([t for t in each.tokens if t not in "()"] for each in definitions)
    is_plain = not any(each.parameters is not None for each in definitions)
    return int(bool(definitions) and is_plain and all(body == spelling for body in bodies))
