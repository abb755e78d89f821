"""Whether a launch visibly passes one buffer for two pointers. An estimate, so it only refuses."""

from collections.abc import Sequence

from cudalint import ir
from cudalint.analysis.aliasing import Origin, Source
from cudalint.analysis.domain import aggregates
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.analysis.domain.values import Pointer
from cudalint.analysis.trace import LaunchSite
from cudalint.rewrites.repeats import repeated_at
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject

_ANY_POINTER = ir.pointer_to(ir.VOID)


def require_separate_buffers(subject: Subject, pairs: Sequence[tuple[Origin, Origin]]) -> None:
    pairs = [pair for pair in pairs if all(each.source is Source.ARGUMENT for each in pair)]
    if not pairs:
        return
    usage = subject.usage
    for launch in [
        *(each for caller in usage.callers for each in caller.launches),
        *usage.relayed(),
    ]:
        kernel = _instance_of(subject, launch)
        for first, second in pairs:
            one, other = _passed(kernel, launch, first), _passed(kernel, launch, second)
            if one and other and _collide(one, other, _element_size(kernel, first)):
                verb = "passes" if one.region is other.region else "may pass"
                names = f"{first.description} and {second.description}"
                reason = f"{_route(launch)} {verb} one buffer as both {names}"
                raise RefusalError(launch.span, reason)
    for caller in usage.callers:
        for launch in {each.span: each for each in caller.launches}.values():
            _require_no_repeats(subject, caller.unit, launch, pairs)


def _require_no_repeats(
    subject: Subject, unit: ir.Unit, launch: LaunchSite, pairs: Sequence[tuple[Origin, Origin]]
) -> None:
    parameters = _instance_of(subject, launch).parameters
    positions = {each.name: at for at, each in enumerate(parameters) if each.type.element}
    wanted = {
        (positions[first.root], positions[second.root]): (first, second)
        for first, second in pairs
        if first.root in positions and second.root in positions
    }
    if found := repeated_at(unit.launchers, launch.span, list(wanted)):
        names = " and ".join(each.description for each in wanted[found[1]])
        raise RefusalError(found[0], f"this passes one buffer as both {names}")


def _instance_of(subject: Subject, launch: LaunchSite) -> ir.Function:
    """A prototype in another file may name the parameters differently."""
    symbols = {each.symbol for each in launch.kernels}
    functions = [each.function for each in subject.instances]
    return next((each for each in functions if each.symbol in symbols), functions[0])


def _passed(kernel: ir.Function, launch: LaunchSite, origin: Origin) -> Pointer | None:
    for parameter, value in zip(kernel.parameters, launch.arguments, strict=False):
        if parameter.name != origin.root or origin.offset is None:
            continue
        if parameter.type.kind is ir.Kind.RECORD:
            value = aggregates.extract(value, origin.offset, _ANY_POINTER)
        return value if isinstance(value, Pointer) else None
    return None


def _element_size(kernel: ir.Function, origin: Origin) -> int:
    sizes = (each.type.target.size for each in kernel.parameters if each.name == origin.root)
    return next(sizes, 0) or 1


def _collide(one: Pointer, other: Pointer, element_size: int) -> bool:
    """Arrays are often carved from one allocation, but not a few elements apart.

    Two that are each chosen from the same buffers are taken to be swapped, and so to differ.
    """
    first, second = one.region, other.region
    if first is not second and first not in second.choices and second not in first.choices:
        return False
    gap = one.offset - other.offset
    on_first_trip = gap.substitute({each: 0 for each in gap.symbols if each.is_counter}).constant
    return on_first_trip is not None and abs(on_first_trip) < WARP_SIZE * element_size


def _route(launch: LaunchSite) -> str:
    names = [each.function.name for each in launch.callers]
    return f"this launch, as `{names[-2]}` reaches it," if len(names) > 1 else "this launch"
