"""Turning the grid and the block of each launch."""

from collections.abc import Sequence
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.architectures import LARGEST_GRID
from cudalint.rewrites.code import Code
from cudalint.rewrites.launch_shapes import (
    Part,
    ShapeNames,
    WrittenExtent,
    ending_the_program,
    extents_among,
    proved_extents,
    unseen_launches,
    without_casts,
    written_extents,
)
from cudalint.rewrites.launch_text import (
    as_operand,
    including_stdio,
    is_statement,
    launch_text,
    preceded,
)
from cudalint.rewrites.macros import PASTE
from cudalint.rewrites.rewrite import Plan, RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Launch, Uses
from cudalint.source import Span
from cudalint.source.edits import Edit

_MOST_ROWS = LARGEST_GRID[1]
_FITS = f"the grid's x, which becomes its y, is at most {_MOST_ROWS:,}"

_OPENINGS = (("(",), ("{",), ("=", "{"), ("=", "dim3", "("), ("=", "dim3", "{"))
"""What may stand between the name of a `dim3` and its extents."""


class _Turned(NamedTuple):
    """A grid or a block."""

    edits: Sequence[Edit]
    new_y: str
    """As an operand, just before the launch."""
    old_x: Span
    """The text that the value comes from."""
    setup: Sequence[str] = ()


def turned_launches(subject: Subject) -> Plan:
    uses = Uses(subject)
    editor = _LaunchEditor(subject)
    edits = [edit for launch in uses.launches for edit in editor.edits(launch)]
    assumptions = [*unseen_launches(subject, uses), *editor.assumptions]
    if not uses.launches:
        assumptions += [
            f"you exchange x and y of the grid and the block wherever `{subject.kernel.name}` "
            "is launched: no launch was found",
            _FITS,
        ]
    return Plan("", tuple(edits), tuple(dict.fromkeys(assumptions)))


class _LaunchEditor:
    def __init__(self, subject: Subject) -> None:
        self.assumptions: list[str] = []
        self._subject = subject
        self._shapes = ShapeNames(subject)

    def edits(self, launch: Launch) -> list[Edit]:
        text = launch_text(launch)
        grid = self._turned(launch, "grid", text.grid, is_reused=False)
        proved = proved_extents(self._subject, launch, "grid", 0, grid.old_x)
        for blocks in (*proved, *(site.grid[0].constant or 0 for site in launch.estimates)):
            if blocks > _MOST_ROWS:
                reason = f"the grid's x is {blocks:,}, and its y can be at most {_MOST_ROWS:,}"
                raise RefusalError(text.grid, reason)
        layout = self._subject.layout_at(text.span)
        check: list[str] = []
        if not proved and _can_check(launch):
            grid = self._turned(launch, "grid", text.grid, is_reused=True)
            test, need = (
                f"{grid.new_y} > {_MOST_ROWS}",
                f"the grid's y must be at most {_MOST_ROWS}",
            )
            check = ending_the_program(self._subject, layout, test, need)
            self.assumptions.append(f"{_FITS}; a check before the launch ends the program if not")
        elif not proved:
            self.assumptions.append(f"{_FITS}; the launch fails if not")
        block = self._turned(launch, "block", text.block, is_reused=False)
        edits = [*grid.edits, *block.edits]
        inside = [edit for edit in edits if text.span.contains(edit.span)]
        return [
            *(including_stdio(launch, layout) if check else ()),
            *(edit for edit in edits if edit not in inside),
            *preceded(launch, layout, [*grid.setup, *block.setup, *check], inside),
        ]

    def _turned(self, launch: Launch, part: Part, span: Span, *, is_reused: bool) -> _Turned:
        """With `is_reused`, the new y is read once more."""
        code, effects = launch.code, self._subject.effects
        nodes: list[ir.Expression] = [getattr(node, part) for _, node in launch.nodes]
        sizes = (each for _, node in launch.nodes for each in (node.grid, node.block))
        is_pure = effects.of(*sizes).is_pure
        extents = written_extents(code, span, nodes)
        if extents and (is_pure or (len(extents) == 1 and not is_reused)):
            old_x = extents[0].span
            edits = _exchanged(code, extents)
            if edits and old_x == span:
                edits = [Edit(span, f"dim3({edits[0].text})")]
            return _Turned(edits, as_operand(code, old_x, of_a_sum=True), old_x)
        if extents := self._declared_extents(launch, span, nodes):
            return _Turned(_exchanged(code, extents), f"{code.text(span)}.y", extents[0].span)
        x, y, z = (proved_extents(self._subject, launch, part, axis, span) for axis in range(3))
        if x and x == y and not is_reused:
            return _Turned((), "", span)
        name, setup = self._shapes.named(code, span, nodes, f"{part}_shape", can_repeat=is_pure)
        fields = ", ".join(f"{name}.{letter}" for letter in ("yx" if set(z) == {1} else "yxz"))
        return _Turned([Edit(span, f"dim3({fields})")], f"{name}.x", span, setup)

    def _declared_extents(
        self, launch: Launch, span: Span, nodes: Sequence[ir.Expression]
    ) -> list[WrittenExtent]:
        """Those in `dim3 grid(x, y);`, if this launch is the only thing to name that variable."""
        code, function = launch.code, launch.nodes[0][0]
        names = [each for each in map(without_casts, nodes) if isinstance(each, ir.Name)]
        if len(names) < len(nodes) or code.spelling(span) != [(word := names[0].variable.name)]:
            return []
        variables = {each.variable for each in names if each.variable.type.name == "dim3"}
        values = [
            node.value
            for node in ir.nodes_in(owner for owner, _ in launch.nodes)
            if isinstance(node, ir.Declare) and node.variable in variables and node.value
        ]
        if len(values) != len(nodes) or not self._subject.effects.of(*values).is_pure:
            return []
        mentions = [at for at in code.positions(function.span) if code[at].text == word]
        hidden = code.macros.hidden_tokens(code.spelling(function.span))
        if len(mentions) != 2 or word in hidden or PASTE in hidden or word in code.macros:
            return []
        places = [code.span_of(range(at, at + 1)) for at in mentions]
        following = tuple(code[mentions[0] + step].text for step in range(1, 4))
        lead = next((each for each in _OPENINGS if following[: len(each)] == each), None)
        if not lead or any(map(code.is_in_macro, places)):
            return []
        opener = mentions[0] + len(lead)
        inside = range(opener + 1, code.partner(opener))
        if any(code[at].directive for at in inside):
            return []
        return extents_among(code, code.split(inside, ","), values)


def _exchanged(code: Code, extents: Sequence[WrittenExtent]) -> list[Edit]:
    first, *others = (each.span for each in extents)
    if not others:
        return [] if code.text(first) == "1" else [Edit(first, f"1, {code.text(first)}")]
    if code.spelling(first) == code.spelling(others[0]):
        return []
    return [Edit(first, code.text(others[0])), Edit(others[0], code.text(first))]


def _can_check(launch: Launch) -> bool:
    return is_statement(launch) and not any(function.on_device for function, _ in launch.nodes)
