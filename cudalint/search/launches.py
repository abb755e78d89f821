"""The launch that a kernel is costed for: what its host code and the user say of it."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis import shapes
from cudalint.analysis.architectures import is_valid_block, is_valid_grid
from cudalint.analysis.cost.events import Input, Launching, Passed, Profile
from cudalint.analysis.cost.execution import profile_of
from cudalint.analysis.domain.polynomial import ZERO, Polynomial
from cudalint.analysis.domain.values import Pointer, Value
from cudalint.analysis.scenarios import scenarios
from cudalint.analysis.trace import LaunchSite
from cudalint.rewrites.rewrite import LaunchChange
from cudalint.source import Span
from cudalint.verify.inputs.calls import changed_launch, number_in, passed_values, shape_of
from cudalint.verify.inputs.cases import Case, Planner
from cudalint.verify.inputs.footprint import Reference
from cudalint.verify.inputs.given import Given
from cudalint.verify.inputs.host import concrete, evaluate_launch
from cudalint.verify.inputs.sizes import Sizes
from cudalint.verify.inputs.trials import FULL_SIZE
from cudalint.verify.layout import Leaf
from cudalint.verify.sides import Side

_SCALES = (8, 32, 256, 2048, 32768)
_THREADS_THAT_FILL_A_CARD = 1 << 20
_BYTES_BEYOND_A_CACHE = 64 << 20


class Launch(NamedTuple):
    launching: Launching
    site: Span | None = None
    position: int = 0
    """Among the kernel's launches."""
    shared_bytes: int | None = None
    is_block_guessed: bool = False
    is_in_host_loop: bool = False
    """Its values are those of the loop's second trip."""
    is_made_up: bool = False
    """Some sizes were chosen, to be large enough for a GPU."""

    def after(self, changes: Sequence[LaunchChange]) -> "Launch":
        """As some rewrites leave it."""
        block, grid, values = self.launching
        changed = dict(values)
        new_grid, new_block = changed_launch(grid or (1, 1, 1), block, changes, changed)
        launching = Launching(new_block, new_grid, changed) if grid else Launching(new_block)
        return self._replace(launching=launching)

    @property
    def of_any_size(self) -> Launching:
        """Only its block, and those of its pointers that may be off a boundary."""
        values = self.launching.values.items()
        moved = {
            name: Passed(name, None)
            for name, x in values
            if isinstance(x, Passed) and x.offset != 0
        }
        return Launching(self.launching.block, None, moved)


def stated_launch(side: Side, given: Given) -> Launch:
    """The first of those that most is known about. Nothing is made up, but perhaps the block."""

    def known(launch: Launch) -> tuple[bool, bool]:
        return not launch.is_block_guessed, launch.launching.grid is not None

    found = []
    for each in _stated(side, given):
        found.append(each)
        if all(known(each)):
            break
    return max(found, key=known)


def typical_launch(side: Side, given: Given) -> Launch | None:
    """With sizes that would keep a GPU busy, wherever none are stated."""
    launch = None
    for scale in _SCALES:
        case = Planner(side, side, given).case(FULL_SIZE, scale, {})
        if case is None or not is_valid_grid(case.original.grid):
            break
        launch = launch_in(case, given)._replace(is_made_up=True)
        is_large = prod(case.original.threads) >= _THREADS_THAT_FILL_A_CARD
        if is_large or case.total_bytes >= _BYTES_BEYOND_A_CACHE or not case.sizes.chosen:
            break
    return launch


def launch_in(case: Case, given: Given) -> Launch:
    call = case.original
    values = {
        name: Passed(value.array, value.offset) if isinstance(value, Reference) else value
        for name, value in call.scalars.items()
        if not isinstance(value, float)
    }
    launching = Launching(call.block, call.grid, {**_numbers(given), **values})
    return Launch(launching, call.launch, 0, call.shared_bytes)


def profiled(side: Side, launching: Launching) -> Profile:
    def line_of(span: Span) -> int:
        return side.sources[span.path].position(span.start).line

    variables = {each.device_name: each for each in side.variables}
    inputs = []
    for holder in side.holders:
        owner = variables[holder.name] if holder.position is None else holder.position
        inputs += [Input(leaf.name, owner, leaf.offset, leaf.type) for leaf in holder.leaves]
    return profile_of(side.function, inputs, launching, line_of)


def _numbers(given: Given) -> dict[str, int]:
    return {name: value for name, value in given.arguments.items() if isinstance(value, int)}


def _stated(side: Side, given: Given) -> Iterator[Launch]:
    for position, site in enumerate(side.launches):
        sizes = Sizes(FULL_SIZE, 1, _numbers(given), 1024, invents=False)
        if evaluated := evaluate_launch(site, side.function, sizes):
            yield _launch(side, given, evaluated, sizes.asked)._replace(position=position)
    yield _launch(side, given, None, ())


def _launch(side: Side, given: Given, site: LaunchSite | None, host_names: Sequence[str]) -> Launch:
    wanted, numbers = given.launches[0], _numbers(given)
    grid, block = (shape_of(site.grid), shape_of(site.block)) if site else (None, None)
    shared = concrete(site.shared_bytes) if site else None
    if wanted.block and wanted.block != block:
        grid = shared = None  # They were made for another block.
    block = wanted.block or (block if block and is_valid_block(block) else None)
    declared = shapes.declared_shape(side.instance, None)
    block = block or (declared.shape if declared else None)
    passed = passed_values(side, site)
    values: dict[str, int | Passed] = dict(numbers)
    arrays: dict[object, str] = {}
    for leaf in side.leaves:
        own = _value(leaf, passed.get(leaf.name), arrays)
        if own is not None and (leaf.name not in numbers or leaf.name in host_names):
            values[leaf.name] = own
    terms = [*passed.values(), *(site.grid if site else ())]
    return Launch(
        Launching(
            block or scenarios(side.instance, side.launches)[0].runs[0].shape,
            wanted.grid or (grid if grid and is_valid_grid(grid) else None),
            values,
        ),
        site.span if site else None,
        shared_bytes=shared if wanted.shared_bytes is None else wanted.shared_bytes,
        is_block_guessed=block is None,
        is_in_host_loop=any(
            origin.is_counter
            for each in terms
            if isinstance(each, Polynomial)
            for origin in each.origins
        ),
    )


def _value(leaf: Leaf, passed: Value | None, arrays: dict[object, str]) -> int | Passed | None:
    if not leaf.is_pointer:
        number = number_in(passed)
        return number if isinstance(number, int) and leaf.type.kind is not ir.Kind.FLOAT else None
    if isinstance(passed, Pointer):
        return Passed(arrays.setdefault(passed.region, leaf.name), concrete(passed.offset))
    return 0 if passed == ZERO else Passed(leaf.name)
