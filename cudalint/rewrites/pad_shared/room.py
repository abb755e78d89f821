"""What a longer array takes from the rest of a kernel's shared memory."""

from collections.abc import Iterator
from functools import cached_property

from cudalint import ir
from cudalint.analysis import hardware
from cudalint.rewrites.pad_shared.arrays import SharedArray, row_of, shared_variables
from cudalint.rewrites.subject import Subject

_MOST_BYTES = 48 << 10
"""Of static shared memory, and with the dynamic part too unless the host opts in to more."""


class Room:
    def __init__(self, subject: Subject, array: SharedArray) -> None:
        self._subject = subject
        self._array = array
        self._variables = [
            shared_variables(ir.reachable(each.function)) for each in subject.instances
        ]

    def fits(self, padding: int) -> bool:
        for variables in self._variables:
            before, after = (self._static_bytes(variables, each) for each in (0, padding))
            dynamic = (0, *filter(None, self._dynamic_bytes))
            if after > _MOST_BYTES or any(before <= _MOST_BYTES - n < after for n in dynamic):
                return False
        return True

    def keeps_neighbours_aligned(self, padding: int) -> bool:
        """An array that is read as vectors, and not declared so, may be aligned only by luck."""
        return all(
            self._array.growth(each, padding) % self._luck == 0 for each in self._array.variables
        )

    def assumptions(self, padding: int) -> Iterator[str]:
        subject, array = self._subject, self._array
        more = f"{max(self._array.growth(each, padding) for each in array.variables)} more bytes"
        is_extern = any(not each.type.size for own in self._variables for each in own)
        if is_extern or None in self._dynamic_bytes:
            yield f"the dynamic shared memory of each launch leaves room for {more}"
        if any(each.guessed for each in subject.instances):
            yield "the padding suits the template's real arguments, of which none was found"
        if array.owner and self._may_have_other_callers(array.owner):
            yield f"the padding suits any other kernel that calls `{array.owner.name}`"

    def _static_bytes(self, variables: list[ir.Variable], padding: int) -> int:
        """With what could be lost to alignment, whatever their order."""
        own, unit = self._array.variables, hardware.WIDEST_ACCESS
        sizes = (
            each.type.size + (self._array.growth(each, padding) if each in own else 0)
            for each in variables
        )
        return sum(-(-size // unit) * unit for size in sizes)

    @cached_property
    def _dynamic_bytes(self) -> set[int | None]:
        """Of each launch, which may ask for some that the kernel never names."""
        callers = self._subject.usage.callers
        return {site.shared_bytes.constant for each in callers for site in each.launches}

    @cached_property
    def _luck(self) -> int:
        """The widest access to another array that is more aligned than the array's elements."""
        others = (
            access
            for trace in self._subject.traces
            for access in trace.accesses
            if access.region.space is ir.Space.SHARED and access.region.name != self._array.name
        )
        wide = (
            each.type.alignment
            for each in others
            if each.region.type.size and each.type.alignment > row_of(each.region.type).alignment
        )
        return max(wide, default=1)

    def _may_have_other_callers(self, owner: ir.Function) -> bool:
        subject = self._subject
        if subject.kernel.span.contains(owner.span):
            return False
        if all(unit.path != owner.span.path for unit, _ in subject.views):
            return True
        return sum(subject.sources[path].data.count(b"__global__") for path in subject.files) > 1
