"""Whether other accesses may be to an array's memory: never, visibly, or only by the launch."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from cudalint import ir
from cudalint.analysis.aliasing import Origin, Source, Touch, touches_in, touches_of
from cudalint.analysis.cooperation import callee_of
from cudalint.rewrites.buffers import require_separate_buffers
from cudalint.rewrites.declarators import is_restricted
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span


def require_untouched(
    subject: Subject,
    array: str,
    nodes: Sequence[ir.Node],
    *,
    besides: Container[Span] = (),
    reads_matter: bool,
) -> list[str]:
    """That nothing in `nodes` writes (or, if `reads_matter`, reads) the memory of the pointer
    parameter or `__device__` array named `array`, other than the Subscript/Deref nodes whose spans
    are in `besides`. Returns assumptions; raises RefusalError at what stands in the way.

    A pointer in a parameter is named as `matrix.elements`. This may ask for `subject.usage`.
    """
    origin = _origin_named(subject, array)
    others = rivals_of(subject, origin, nodes, besides=besides, reads_matter=reads_matter)
    return assume_apart(subject, origin, others)


def rivals_of(
    subject: Subject,
    array: Origin,
    nodes: Sequence[ir.Node],
    *,
    besides: Container[Span] = (),
    reads_matter: bool,
) -> set[Origin]:
    """What `nodes` touch that a launch could make overlap `array`. It refuses what needs none."""
    found: set[Origin] = set()
    for instance in subject.instances:
        touches = touches_in([instance.function], nodes)
        excused = _excused(touches, array, besides)
        for touch in touches:
            if touch.node.span in excused or not (touch.writes or reads_matter):
                continue
            if any(map(array.may_be, touch.origins)):
                raise RefusalError(touch.at, _clash(touch, array))
            found.update(each for each in touch.origins if not array.is_apart_from(each))
    return found


def assume_apart(subject: Subject, array: Origin, others: Iterable[Origin]) -> list[str]:
    """It refuses if a launch visibly breaks the assumption, even one that `__restrict__` makes."""
    others = sorted(others, key=lambda each: each.description)
    require_separate_buffers(subject, [(array, other) for other in others])
    if is_restricted_origin(subject, array):
        return []
    names = dict.fromkeys(
        each.description for each in others if not is_restricted_origin(subject, each)
    )
    return [f"{array.description} does not overlap {_either(list(names))}"] if names else []


def _origin_named(subject: Subject, array: str) -> Origin:
    named = [
        origin
        for instance in subject.instances
        for touch in touches_of(instance.function)
        for origin in touch.origins
        if origin.name == array and origin.source in (Source.ARGUMENT, Source.VARIABLE)
    ]
    parameters = [each for i in subject.instances for each in i.function.parameters]
    if any(each.name == array and each.type.kind is ir.Kind.POINTER for each in parameters):
        return Origin(Source.ARGUMENT, array)
    if len(set(named)) != 1:
        reason = f"`{array}` is not a pointer parameter of the kernel, or an array that it uses"
        raise RefusalError(subject.kernel.name_span, reason)
    return named[0]


def _excused(touches: Sequence[Touch], array: Origin, besides: Container[Span]) -> set[Span]:
    """All of a macro's body has one span, which cannot then stand for one access."""
    by_span: dict[Span, list[Touch]] = defaultdict(list)
    for touch in touches:
        if touch.node.span in besides:
            by_span[touch.node.span].append(touch)
    return {
        span
        for span, found in by_span.items()
        if all(each.node == found[0].node for each in found)
        and isinstance(found[0].node, ir.Subscript | ir.Deref | ir.Name)
        and any(array.may_be(origin) for each in found for origin in each.origins)
    }


def _clash(touch: Touch, array: Origin) -> str:
    verb = "write" if touch.writes else "read"
    what = "this call" if touch.calls or callee_of(touch.node) else "this"
    if all(each.source is Source.UNKNOWN or not array.may_be(each) for each in touch.origins):
        return f"{what} may {verb} {array.description}, since what it touches cannot be told"
    is_certain = len(touch.origins) == 1
    return f"{what} {f'also {verb}s' if is_certain else f'may also {verb}'} {array.description}"


def is_restricted_origin(subject: Subject, origin: Origin) -> bool:
    parameters = [
        each
        for instance in subject.instances
        for each in instance.function.parameters
        if each.name == origin.root
    ]
    return origin.source is Source.ARGUMENT and all(
        each.type.kind is ir.Kind.POINTER and is_restricted(subject.code, each)
        for each in parameters
    )


def _either(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
