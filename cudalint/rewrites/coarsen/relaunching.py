"""What coarsening changes outside the kernel's body: its launches and its declarations."""

from math import prod
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.architectures import MOST_THREADS_PER_BLOCK
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.scenarios import known_extents
from cudalint.rewrites import legality
from cudalint.rewrites.coarsen import signature
from cudalint.rewrites.coarsen.geometry import AXES, Geometry
from cudalint.rewrites.code import Code
from cudalint.rewrites.host_constants import HostConstants
from cudalint.rewrites.launch_shapes import (
    ShapeNames,
    ending_the_program,
    unseen_launches,
    written_extents,
)
from cudalint.rewrites.launch_text import as_operand, including_stdio, launch_text, preceded
from cudalint.rewrites.rewrite import Plan, RefusalError, Relaunch
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Launch, Uses
from cudalint.source import Span
from cudalint.source.edits import Edit


class _Extent(NamedTuple):
    """One axis of a launch's grid or block, and how to put another value in its place."""

    operand: str
    span: Span
    prefix: str = ""
    suffix: str = ""
    setup: tuple[str, ...] = ()
    may_overflow: bool = False
    summand: str = ""
    """Where it needs fewer brackets than `operand`."""

    def replaced(self, text: str) -> Edit:
        return Edit(self.span, f"{self.prefix}{text}{self.suffix}")


def relaunch(
    subject: Subject, geometry: Geometry, extent_name: str, *, needs_whole_rows: bool
) -> Plan:
    """With `needs_whole_rows`, no warp may span two rows of the block."""
    uses = Uses(subject)
    editor = _LaunchEditor(subject, geometry, is_first=signature.must_lead(uses.declarations))
    edits = [edit for launch in uses.launches for edit in editor.edits(launch)]
    if needs_whole_rows:
        editor.assume_whole_rows(uses.launches)
    if geometry.level == "thread":
        edits += signature.divided_bounds(uses.declarations, geometry.factor)
        change = Relaunch("block", geometry.axis, geometry.factor, geometry.stride or 1)
        if any(_seen_threads(x) > signature.ALWAYS_FIT * geometry.factor for x in uses.launches):
            most = MOST_THREADS_PER_BLOCK // geometry.factor
            edits += signature.added_bounds(uses.declarations, most)
        if not uses.launches and subject.block:
            editor.require_divisible(subject.kernel.name_span, subject.block[geometry.axis])
    else:
        if uses.overload:
            reason = "with a parameter added to the kernel, a launch might choose this overload"
            raise RefusalError(uses.overload, reason)
        edits += signature.added_parameter(uses.declarations, extent_name)
        most = max(map(editor.most_threads, uses.launches), default=MOST_THREADS_PER_BLOCK)
        edits += signature.added_bounds(uses.declarations, most)
        change = Relaunch("grid", geometry.axis, geometry.factor, geometry.stride or 1, extent_name)
    for each in uses.declarations:
        if any(edit.span.path == each.name.path for edit in edits):
            uses.require_unshared(each.name)
    yours = [] if uses.launches else [_left_to_the_user(subject, geometry, extent_name)]
    assumptions = [*yours, *unseen_launches(subject, uses), *editor.assumptions]
    return Plan("", tuple(edits), tuple(dict.fromkeys(assumptions)), change)


def _left_to_the_user(subject: Subject, geometry: Geometry, extent_name: str) -> str:
    name, letter = subject.kernel.name, geometry.letter
    if geometry.level == "thread":
        return (
            f"you divide the block's {letter} by {geometry.factor} wherever `{name}` is launched, "
            f"from a multiple of {geometry.period}: no launch was found"
        )
    return (
        f"you pass the grid's {letter} as `{extent_name}` wherever `{name}` is launched, "
        f"and make it `{_fewer_blocks(letter, geometry)}`: no launch was found"
    )


def _seen_threads(launch: Launch) -> int:
    """In the largest block that it is known to have."""
    shapes = ([known_extents(site, axis) for axis in range(len(AXES))] for site in launch.estimates)
    return max((prod(max(each, default=1) for each in shape) for shape in shapes), default=0)


def _fewer_blocks(operand: str, geometry: Geometry, suffix: str = "") -> str:
    rounded = f"({operand} + {geometry.period - 1}{suffix}) / {geometry.period}"
    return rounded if geometry.stride == 1 else f"{rounded} * {geometry.stride}"


class _LaunchEditor:
    def __init__(self, subject: Subject, geometry: Geometry, *, is_first: bool) -> None:
        """`is_first` says where the added argument goes, if there is one."""
        self.assumptions: list[str] = []
        self._subject = subject
        self._geometry = geometry
        self._is_first = is_first
        self._shapes = ShapeNames(subject)

    def edits(self, launch: Launch) -> list[Edit]:
        if self._geometry.level == "thread":
            return self._smaller_block(launch)
        return self._smaller_grid(launch)

    def most_threads(self, launch: Launch) -> int:
        extents = [self._proved(launch, axis)[0] for axis in range(len(AXES))]
        return prod(map(max, extents)) if all(extents) else MOST_THREADS_PER_BLOCK

    def assume_whole_rows(self, launches: list[Launch]) -> None:
        for launch in launches:
            seen = (x for site in launch.estimates for x in known_extents(site, 0))
            for width in (*self._proved(launch, 0)[0], *seen):
                if width % WARP_SIZE:
                    reason = f"the block's x is {width}, so only some lanes of a warp may return"
                    raise RefusalError(launch.name, reason)
        if not launches or not all(self._proved(launch, 0)[0] for launch in launches):
            self.assumptions.append(f"the block's x is a multiple of {WARP_SIZE}")

    def require_divisible(self, place: Span, extent: int) -> None:
        geometry = self._geometry
        if extent % geometry.period:
            reason = (
                f"the block's {geometry.letter} is {extent}, not a multiple of {geometry.period}"
            )
            raise RefusalError(place, reason)

    def _proved(self, launch: Launch, axis: int) -> tuple[list[int], set[str]]:
        """The block's extent in each instance, or none; and the macros that leave it in doubt."""
        written = launch_text(launch).block
        extents, switches = [], set()
        for function, node in launch.nodes:
            constants = HostConstants(self._subject, launch, function)
            extents.append(constants.extent(node.block, axis, written))
            switches |= constants.switches
        return [each for each in extents if each] * (None not in extents), switches

    def _smaller_block(self, launch: Launch) -> list[Edit]:
        geometry, text = self._geometry, launch_text(launch)
        proved, switches = self._proved(launch, geometry.axis)
        estimated = (x for site in launch.estimates for x in known_extents(site, geometry.axis))
        for value in (*proved, *estimated):
            self.require_divisible(text.block, value)
        blocks = [node.block for _, node in launch.nodes]
        extent = self._extent(launch, text.block, blocks, "block_shape", is_reused=not proved)
        layout = self._subject.layout_at(launch.nodes[0][0].span)
        edits = [extent.replaced(f"{extent.operand} / {geometry.factor}")]
        if proved:
            return preceded(launch, layout, extent.setup, edits)
        if any(function.on_device for function, _ in launch.nodes):
            reason = "the size of this launch is not certain, and device code cannot check it"
            raise RefusalError(text.block, reason)
        need = f"the block's {geometry.letter} is a multiple of {geometry.period}"
        source = f", whatever -D makes of `{'`, `'.join(sorted(switches))}`" if switches else ""
        self.assumptions.append(
            f"{need}{source}; a check before the launch ends the program if not"
        )
        check = ending_the_program(
            self._subject,
            layout,
            f"{extent.operand} % {geometry.period} != 0",
            f"the block's {geometry.letter} must be a multiple of {geometry.period}",
        )
        lines = [*extent.setup, *check]
        return [*including_stdio(launch, layout), *preceded(launch, layout, lines, edits)]

    def _smaller_grid(self, launch: Launch) -> list[Edit]:
        text = launch_text(launch)
        if text.arguments is None:
            reason = "this launch passes its arguments in an array, so one cannot be added"
            raise RefusalError(launch.name, reason)
        grids = [node.grid for _, node in launch.nodes]
        extent = self._extent(launch, text.grid, grids, "grid_shape", is_reused=True)
        former = extent.summand or extent.operand
        fewer = _fewer_blocks(former, self._geometry, "u" * extent.may_overflow)
        added = signature.added_item(launch.code, text.arguments, former, self._is_first)
        layout = self._subject.layout_at(launch.nodes[0][0].span)
        return preceded(launch, layout, extent.setup, [extent.replaced(fewer), added])

    def _extent(
        self, launch: Launch, span: Span, nodes: list[ir.Expression], name: str, *, is_reused: bool
    ) -> _Extent:
        code, axis = launch.code, self._geometry.axis
        legality.require_no_directives(code, span)
        parts = (part for _, node in launch.nodes for part in ir.children(node))
        can_repeat = not is_reused or self._subject.effects.of(*parts).is_pure
        if can_repeat and (number := _written_number(code, span, nodes, axis)):
            place, type = number
            is_literal = code.text(place).isdecimal()
            is_narrow = type.signed and type.size <= ir.INT.size
            return _Extent(
                as_operand(code, place),
                place,
                may_overflow=is_narrow and not is_literal,
                summand=as_operand(code, place, of_a_sum=True),
            )
        shape, setup = self._shapes.named(code, span, nodes, name, can_repeat=can_repeat)
        fields = [f"{shape}.{letter}" for letter in AXES]
        prefix = "".join(f"{each}, " for each in fields[:axis])
        suffix = "".join(f", {each}" for each in fields[axis + 1 :])
        return _Extent(fields[axis], span, f"dim3({prefix}", f"{suffix})", setup)


def _written_number(
    code: Code, span: Span, nodes: list[ir.Expression], axis: int
) -> tuple[Span, ir.Type] | None:
    """The integer that gives one axis, as in `256` or `dim3(32, rows)`."""
    extents = written_extents(code, span, nodes)
    if axis >= len(extents):
        return None
    place, types = extents[axis]
    is_integer = all(each.kind is ir.Kind.INTEGER and each.size >= ir.INT.size for each in types)
    return (place, max(types, key=lambda each: each.signed)) if is_integer else None
