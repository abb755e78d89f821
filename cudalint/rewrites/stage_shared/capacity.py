"""How large a block the tiles must serve, and how much shared memory is left for them."""

from collections.abc import Iterable
from functools import cached_property
from math import isqrt, prod

from cudalint import ir
from cudalint.analysis.architectures import MOST_THREADS_PER_BLOCK
from cudalint.analysis.scenarios import known_extents
from cudalint.analysis.shapes import builtins_used
from cudalint.analysis.trace import LaunchSite
from cudalint.rewrites.host_constants import HostConstants
from cudalint.rewrites.launch_text import launch_text
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Uses

_MOST_BYTES = 48 * 1024
_USUAL_SIDE = 32
_VECTOR_BYTES = 16


class Capacity:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    @cached_property
    def axes(self) -> list[int]:
        """Those along which the kernel tells threads apart."""
        used = (x for each in self._subject.instances for x in builtins_used(each.function))
        return sorted({axis for name, axis in used if name == "threadIdx"})

    def likely_extent(self, axis: int) -> int:
        """It is quick, and only a guide."""
        subject = self._subject
        ways = (way for each in subject.instances for way in subject.scenarios_of(each))
        return max(way.runs[0].shape[axis] for way in ways)

    def extent(self, axis: int) -> int:
        """The most threads along an axis."""
        subject = self._subject
        seen = [extent for site in self._sites for extent in known_extents(site, axis)]
        if self._sites and all(_is_sized(site, axis) for site in self._sites) and seen:
            return max(seen)
        if subject.block:
            return max([subject.block[axis], *seen])
        if len(self.axes) == 1:
            return max(each.max_threads or MOST_THREADS_PER_BLOCK for each in subject.instances)
        bounds = [_most_possible(site, axis) for site in self._sites]
        if bounds and max(bounds) < MOST_THREADS_PER_BLOCK:
            return max(bounds)
        if self._sites:
            reason = (
                "the size of this block decides that of the tile; give its largest with --block"
            )
            raise RefusalError(self._sites[0].span, reason)
        return _USUAL_SIDE

    def limits(self, axes: Iterable[int]) -> dict[int, int]:
        """The extents that a launch could exceed."""
        extents = {axis: self.extent(axis) for axis in sorted(axes)}
        return {axis: most for axis, most in extents.items() if most < MOST_THREADS_PER_BLOCK}

    @cached_property
    def free_bytes(self) -> int:
        functions = (ir.reachable(each.function) for each in self._subject.instances)
        static = max(map(_static_bytes, functions))
        dynamic = max((site.shared_bytes.constant or 0 for site in self._sites), default=0)
        return _MOST_BYTES - static - dynamic - _VECTOR_BYTES * bool(static or dynamic)

    def assumptions(self, axes: Iterable[int], tile_bytes: int) -> list[str]:
        found = []
        limits = {axis: n for axis, n in self.limits(axes).items() if not self._is_proved(axis, n)}
        if limits:
            sides = " and ".join(f"{most} along {'xyz'[axis]}" for axis, most in limits.items())
            found.append(f"no block has more threads than {sides}; the kernel traps if one does")
        nodes = ir.nodes_in(self._subject.functions)
        has_dynamic = any(_is_shared(each) and not each.type.size for each in _variables(nodes))
        if has_dynamic or any(site.shared_bytes.constant is None for site in self._sites):
            found.append(f"dynamic shared memory leaves room for {tile_bytes} more bytes")
        if any(each.guessed for each in self._subject.instances):
            found.append("the template's arguments are typical, since nothing instantiates it")
        return found

    @cached_property
    def _sites(self) -> list[LaunchSite]:
        return [site for caller in self._subject.usage.callers for site in caller.launches]

    def _is_proved(self, axis: int, most: int) -> bool:
        subject = self._subject
        is_in_header = any(unit.path != subject.kernel.span.path for unit, _ in subject.views)
        if is_in_header or any(each.function.is_exported for each in subject.instances):
            return False
        try:
            extents = [
                HostConstants(subject, each, function).extent(
                    node.block, axis, launch_text(each).block
                )
                for each in Uses(subject).launches
                for function, node in each.nodes
            ]
        except RefusalError:
            return False
        return bool(extents) and all(each and each <= most for each in extents)


def _is_sized(site: LaunchSite, axis: int) -> bool:
    return all(None not in symbol.options for symbol in site.block[axis].symbols)


def _most_possible(site: LaunchSite, axis: int) -> int:
    """What the limit on a block's threads leaves, as 32 for `dim3(side, side)`."""
    if _is_sized(site, axis) and (seen := known_extents(site, axis)):
        return max(seen)
    room = MOST_THREADS_PER_BLOCK // prod(each.constant or 1 for each in site.block)
    return isqrt(room) if site.block.count(site.block[axis]) > 1 else room


def _static_bytes(functions: Iterable[ir.Function]) -> int:
    shared = filter(_is_shared, _variables(ir.nodes_in(functions)))
    return sum(-(-each.type.size // _VECTOR_BYTES) * _VECTOR_BYTES for each in shared)


def _variables(nodes: Iterable[ir.Node]) -> set[ir.Variable]:
    return {node.variable for node in nodes if isinstance(node, ir.Name | ir.Declare)}


def _is_shared(variable: ir.Variable) -> bool:
    return variable.space is ir.Space.SHARED
