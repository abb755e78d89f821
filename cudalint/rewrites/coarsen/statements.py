"""The text of single statements, with each sub-thread's own index and variables put in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from cudalint import ir
from cudalint.rewrites.coarsen import spreading
from cudalint.rewrites.coarsen.actions import Action, Body, Local
from cudalint.rewrites.coarsen.geometry import Geometry
from cudalint.rewrites.coarsen.indices import Indices
from cudalint.rewrites.coarsen.masks import SubThreads
from cudalint.rewrites.commentary import Commentary
from cudalint.rewrites.names import Names
from cudalint.rewrites.steps import Step
from cudalint.source import Span
from cudalint.source.edits import Edit

_POSTFIX = (".", "->", "[", "(", "++", "--")


class StatementWriter:
    def __init__(
        self, body: Body, geometry: Geometry, indices: Indices, spread: list[Local], names: Names
    ) -> None:
        self.body = body
        self.code = body.code
        self.layout = body.subject.layout_at(body.root.span)
        self.commentary = Commentary(self.code, self.layout, body.root)
        counter = names.fresh("s", "sub", f"sub_{geometry.letter}")
        self.subs = SubThreads(geometry.factor, counter, self.layout, names)
        self.index_name = names.fresh(f"{geometry.level}_{geometry.letter}")
        whole = "block" if geometry.level == "thread" else "grid"
        self.extent_name = names.fresh(f"{whole}_dim_{geometry.letter}")
        actions = body.actions(body.root)
        hidden = {local for action in actions for local in action.hidden}
        hidden |= {local for local in spread if self._must_stay_const(local)}
        self._aliased = [local for local in spread if local in hidden]
        """Those that a reference stands for, since not all of their uses can be edited."""
        self._arrays = {
            local: names.fresh(f"{local.name}_of" if local.name.isascii() else "own")
            if local.is_parameter or local in hidden
            else local.name
            for local in spread
        }
        self._edits = [
            *(Edit(span, self.index_name) for span in indices.of_index),
            *(Edit(span, self.extent_name) for span in indices.of_extent),
            *(
                Edit(span, self._use_of(local, span))
                for action in actions
                for span, local in action.tokens.items()
                if local in self._arrays and local not in hidden
            ),
        ]

    def text(self, span: Span, replacements: Sequence[Edit] = ()) -> str:
        outside = (e for e in self._edits if not any(r.span.contains(e.span) for r in replacements))
        return self.code.text(span, [*outside, *replacements])

    def lines(
        self, span: Span, replacements: Sequence[Edit] = (), prefix: str = "", suffix: str = ""
    ) -> list[str]:
        # A pragma often stands in the first column, whatever the depth of its loop.
        first = next((t.start for t in self.code.within(span) if not t.directive), span.start)
        return self.layout.lines(prefix + self.text(span, replacements) + suffix, first)

    def statements(self, steps: Sequence[Step], replacements: Sequence[Edit] = ()) -> list[str]:
        """With their comments. A statement is written in pieces only if it must be."""
        lines = []
        for whole, found in groupby(steps, lambda s: s.whole if isinstance(s, Action) else s):
            pieces, all_pieces = list(found), self.body.actions(whole)
            if not isinstance(pieces[0], Action) or (
                pieces == all_pieces and not any(map(self._is_spread, all_pieces))
            ):
                own = self.lines(whole.span, replacements, suffix=self._semicolon(whole))
            else:
                own = self._pieces([p for p in pieces if isinstance(p, Action)], replacements)
            is_first = not isinstance(pieces[0], Action) or pieces[0] is all_pieces[0]
            is_last = not isinstance(pieces[0], Action) or pieces[-1] is all_pieces[-1]
            lines += self.commentary.above[whole] if is_first else []
            lines += self.remarked(own, whole) if is_last else own
        return lines

    def remarked(self, lines: list[str], step: Step) -> list[str]:
        """With the comment that stood beside the end of `step`."""
        if not (remark := self.commentary.beside[step]):
            return lines
        first, *rest = self.layout.lines(remark, step.span.start)
        return [*lines[:-1], lines[-1] + first if lines else first.lstrip(), *rest]

    def arrays_declared_by(self, actions: Iterable[Action]) -> list[str]:
        spread = (x for action in actions for x in action.declares if x in self._arrays)
        return list(map(self._array_declaration, spread))

    def parameter_copies(self) -> list[str]:
        parameters = [local for local in self._arrays if local.is_parameter]
        copies = [f"{self._own(local)} = {local.name};" for local in parameters]
        return [*map(self._array_declaration, parameters), *self.subs.each(copies)] * bool(copies)

    def aliases_for(self, actions: Iterable[Action]) -> list[str]:
        named = {x for action in actions for x in (*action.hidden, *action.tokens.values())}
        return [
            f"{'const ' * self._is_const(local)}auto& {local.name} = {self._own(local)};"
            for local in self._aliased
            if local in named
        ]

    def _is_const(self, local: Local) -> bool:
        declarator = local.declarator
        is_object = all(type.kind is ir.Kind.RECORD for type in local.types)
        return is_object and bool(
            declarator and "const" in self.code.spelling(declarator.specifiers)[:1]
        )

    def _must_stay_const(self, local: Local) -> bool:
        """An element is not, and could choose another overload of a method."""
        actions = (each for each in self.body.actions(self.body.root) if local in each.mentions)
        return self._is_const(local) and any(
            isinstance(node, ir.Call)
            and node.receiver
            and action.tokens.get(node.receiver.span) is local
            for action in actions
            for root in action.nodes
            for node in ir.walk(root)
        )

    def _own(self, local: Local) -> str:
        return self.subs.own(self._arrays[local])

    def _use_of(self, local: Local, span: Span) -> str:
        if not local.is_reference:
            return self._own(local)
        before, after = (self.code[self.code.position(span.start) + step].text for step in (-1, 1))
        is_bare = after not in _POSTFIX and before != "/" and not self.code.is_in_macro(span)
        return f"*{self._own(local)}" if is_bare else f"(*{self._own(local)})"

    def _array_declaration(self, local: Local) -> str:
        return spreading.array_declaration(self.body, local, self._arrays[local], self.subs.count)

    def _is_spread(self, action: Action) -> bool:
        return any(local in self._arrays for local in action.declares)

    def _semicolon(self, step: Step) -> str:
        """What follows each iteration of a `for` has none of its own."""
        return ";" if any(loop.advance is step for loop in self.body.loops) else ""

    def _pieces(self, actions: list[Action], replacements: Sequence[Edit]) -> list[str]:
        whole = actions[0].whole
        siblings = self.body.actions(whole)
        kept = [span for each in siblings for span in self._written_parts(each)]
        lines = self.commentary.outside(whole.span, kept) if actions[0] is siblings[0] else []
        for action in actions:
            lines += self._piece(action, replacements)
        return lines

    def _written_parts(self, action: Action) -> list[Span]:
        if self._is_spread(action):
            return [
                each.span for each in spreading.initial_values(self.body, action.declares[0]) or ()
            ]
        return [action.span, action.declarator.specifiers] if action.declarator else [action.span]

    def _piece(self, action: Action, replacements: Sequence[Edit]) -> Iterator[str]:
        if self._is_spread(action):
            [local] = action.declares
            for span, subscript, prefix in spreading.initial_values(self.body, local) or ():
                target = f"{self._own(local)}{subscript}"
                yield from self.lines(span, replacements, f"{target} = {prefix}", ";")
            return
        type = f"{self.text(action.declarator.specifiers)} " if action.declarator else ""
        yield from self.lines(action.span, replacements, type, ";")
