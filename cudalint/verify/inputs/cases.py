"""A whole set of inputs for both sides."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from cudalint import ir
from cudalint.analysis.trace import LaunchSite
from cudalint.errors import CudalintError
from cudalint.rewrites.rewrite import AxisSwap, Relaunch
from cudalint.verify.device import Shape
from cudalint.verify.inputs.arrays import Array, given_size
from cudalint.verify.inputs.calls import Call, make_call
from cudalint.verify.inputs.footprint import Reference
from cudalint.verify.inputs.geometry import usual_blocks
from cudalint.verify.inputs.given import Contents, Given
from cudalint.verify.inputs.host import evaluate_launch
from cudalint.verify.inputs.sizes import Sizes
from cudalint.verify.inputs.trials import Trial
from cudalint.verify.layout import innermost, leaves
from cudalint.verify.sides import Side, is_data

MOST_BYTES = 1 << 30
"""In all the arrays of one case."""

_BYTES_AN_ACCESS = 16
"""Making and comparing this much data costs about what one access does."""
_UNBOUNDED_BYTES = 1 << 20
"""To begin with. An array grows if the original needs more."""
_BYTE = ir.Type(ir.Kind.INTEGER, "unsigned char", 1)


@dataclass
class Case:
    trial: Trial
    sizes: Sizes
    original: Call
    candidate: Call
    arrays: dict[str, Array]
    is_mirrored: bool = False
    """A rewrite exchanged axes, so even in equal grids a block has another's work."""

    @property
    def calls(self) -> tuple[Call, Call]:
        return self.original, self.candidate

    @property
    def has_one_geometry(self) -> bool:
        return not self.is_mirrored and len({(call.grid, call.block) for call in self.calls}) == 1

    @property
    def total_bytes(self) -> int:
        return sum(array.size for array in self.arrays.values())

    @property
    def work(self) -> float:
        return max(self.original.cost, self.candidate.cost)

    @property
    def cost(self) -> float:
        return self.work + self.total_bytes / _BYTES_AN_ACCESS

    @property
    def shrunk(self) -> dict[str, int]:
        """The host's own values, of those that were changed."""
        launched = self.sizes.launched.items()
        return {name: value for name, value in launched if self.sizes.values[name] != value}


@dataclass(frozen=True)
class Planner:
    original: Side
    candidate: Side
    given: Given
    launch: int = 0
    """Which of each side's launches to use."""
    runs_host_code: bool = True
    """Otherwise only what is constant at a launch is used, and the rest is inferred."""

    def case(self, trial: Trial, scale: float, fixed: Mapping[str, int]) -> Case | None:
        """None if the host code would not launch the kernels with these sizes."""
        numbers = {name: v for name, v in self.given.arguments.items() if isinstance(v, int)}
        for most_threads in (1024, 16, 8):
            sizes = Sizes(trial, scale, {**fixed, **numbers}, most_threads)
            if (case := self._case(sizes)) or not sizes.may_size_a_block:
                return case
        return None

    @cached_property
    def _usual_blocks(self) -> tuple[Shape, Shape]:
        if not self.given.relaunches:
            return usual_blocks(self.original, self.candidate)
        block, periods = usual_blocks(self.original, self.original)[0], [1, 1, 1]
        origins = (0, 1, 2)
        for change in self.given.relaunches:
            if isinstance(change, AxisSwap):
                origins = change.of(origins)
            elif isinstance(change, Relaunch) and change.part == "block":
                periods[origins[change.axis]] *= change.factor * change.stride
        x, y, z = (
            max(extent // each, 1) * each for extent, each in zip(block, periods, strict=True)
        )
        return (x, y, z), (x, y, z)

    def _case(self, sizes: Sizes) -> Case | None:
        original = self._call(self.original, sizes, None)
        if original is None:
            return None
        if self.candidate is self.original and len(set(self.given.launches)) == 1:
            candidate: Call | None = replace(original)
        else:
            self._equate_renamed(sizes)
            candidate = self._call(self.candidate, sizes, original)
        if candidate is None:
            return None
        arrays = {array.name: array for array in self._arrays(original, candidate)}
        is_mirrored = any(isinstance(each, AxisSwap) for each in self.given.relaunches)
        return Case(sizes.trial, sizes, original, candidate, arrays, is_mirrored)

    def _call(self, side: Side, sizes: Sizes, original: Call | None) -> Call | None:
        launch: LaunchSite | None = None
        if side.launches:
            launch = side.launches[self.launch % len(side.launches)]
            if self.runs_host_code and not (
                launch := evaluate_launch(launch, side.function, sizes)
            ):
                return None
        return make_call(
            side, launch, sizes, self.given, self._usual_blocks[original is not None], original
        )

    def _equate_renamed(self, sizes: Sizes) -> None:
        """The candidate's host code may know the same sizes by other names."""
        if not (launches := self.candidate.launches):
            return
        own = Sizes(sizes.trial, 1, sizes.values, 1024)
        evaluate_launch(launches[self.launch % len(launches)], self.candidate.function, own)
        theirs = [name for name in dict.fromkeys(sizes.asked) if name not in own.asked]
        ours = [name for name in dict.fromkeys(own.asked) if name not in sizes.values]
        for new, old in zip(ours, theirs, strict=False):
            if own.launched.get(new) == sizes.launched.get(old):
                sizes.values[new] = sizes.values[old]

    def _arrays(self, *calls: Call) -> Iterator[Array]:
        seen: set[str] = set()
        for call in calls:
            for array in (*_pointed_at(call), *_variables(call.side)):
                if array.name not in seen:
                    seen.add(array.name)
                    yield self._sized(array, call)

    def _sized(self, array: Array, call: Call) -> Array:
        aliases = (
            n for n, v in call.scalars.items() if isinstance(v, Reference) and v.array == array.name
        )
        wanted = (self.given.arguments.get(name) for name in (array.name, *aliases))
        if contents := next((each for each in wanted if isinstance(each, Contents)), None):
            array.contents, array.keeps_its_value = contents, False
        array.role = call.footprint.roles.get(array.name, "values")
        if array.is_variable:
            return array
        if array.name in call.zeroed and not contents:
            array.contents = Contents("zeros")
        if size := given_size(array):
            if size > MOST_BYTES:
                raise CudalintError(f"`{array.name}` is larger than the {MOST_BYTES} bytes allowed")
            array.size = array.limit = size
            return array
        array.limit = call.allocated.get(array.name)
        end = call.footprint.ends.get(array.name, inf)
        if end == inf or array.name in call.footprint.unbounded:
            end = _UNBOUNDED_BYTES + (end if end < inf else 0)
        size = int(min(end, array.limit or inf))
        array.size = max(-(-size // array.element.size), 1) * array.element.size
        return array


def _pointed_at(call: Call) -> Iterator[Array]:
    for leaf in call.side.leaves:
        if isinstance(value := call.scalars[leaf.name], Reference):
            element = innermost(leaf.type.target)
            accessed = call.footprint.types.get(value.array, _BYTE)
            if not element.size or (element.size == 1 and element.kind is ir.Kind.INTEGER):
                element = innermost(accessed)  # Bytes are often only a way to do arithmetic.
            yield Array(value.array, element, tuple(leaves(element, call.side.records)), 0)


def _variables(side: Side) -> Iterator[Array]:
    for variable in filter(is_data, side.variables):
        element, size = innermost(variable.type), variable.type.size
        parts = tuple(leaves(element, side.records))
        keeps = variable.is_initialised or variable.type.kind is not ir.Kind.ARRAY
        yield Array(
            variable.device_name,
            element,
            parts,
            size,
            size,
            is_variable=True,
            keeps_its_value=keeps,
        )
