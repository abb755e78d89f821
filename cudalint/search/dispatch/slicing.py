"""Whether a kernel's grid can be run a slice at a time, by copies of the kernel."""

import os
from enum import IntEnum

from cudalint import ir
from cudalint.analysis.cooperation import Cooperation, cooperative_calls, is_group_function, reached
from cudalint.rewrites import legality, thread_order
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject

_OWN_NAME = frozenset({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FUNCSIG__"})
_WITHIN_A_BLOCK = frozenset({"mma.h", "cuda_pipeline.h"})
_SLICE_BYTES = 52
"""The size of the header's `Slice`."""
_PARAMETER_LIMITS = (4096, 32764)
"""In bytes, before CUDA 12.1 and since."""


class Cover(IntEnum):
    """As in the header: how much of the grid is launched to run a slice."""

    SLICE = 0
    PREFIX = 1
    GRID = 2

    @property
    def notes(self) -> tuple[str, ...]:
        if self is Cover.SLICE:
            return ()
        name, blocks = ("blockIdx", "before") if self is Cover.PREFIX else ("gridDim", "outside")
        return (
            f"`{name}` is read where a variant cannot shadow it, as in a helper, so the blocks "
            f"{blocks} a slice start too and return at once, which blurs the timings",
        )


def require_sliceable(subject: Subject) -> None:
    """Slices run one after another, so no block may need another to be running."""
    bodies = subject.bodies
    legality.require_manageable(subject.kernel)
    legality.require_parsed(subject)
    legality.require_no_directives(subject.code, subject.kernel.span)
    legality.require_harmless_arms(subject)
    legality.require_modelled(*bodies)
    thread_order.require_free_shape(subject)
    for at, function, kind in cooperative_calls(*bodies):
        if kind is Cooperation.GRID or (kind is Cooperation.UNKNOWN and not _is_local(function)):
            reason = f"`{function.name}` is {kind.value}, and slices of the grid run apart"
            raise RefusalError(at, reason)
    legality.require_no_waiting(subject, *bodies, because="which could be in a later slice")
    _require_no_identity(subject)
    _require_room_for_slice(subject)


def cover_of(subject: Subject) -> Cover:
    unshadowed = _beyond_shadows(subject)
    if "gridDim" in unshadowed:
        return Cover.GRID
    return Cover.PREFIX if "blockIdx" in unshadowed else Cover.SLICE


def _is_local(function: ir.Function) -> bool:
    """Whether a library call is known to involve no other block."""
    header = os.path.basename(function.span.path)
    if header == "cub.cuh":
        return any(f"@S@{scope}" in function.symbol for scope in ("Block", "Warp", "Sum", "M"))
    return header in _WITHIN_A_BLOCK or is_group_function(function)


def _require_no_identity(subject: Subject) -> None:
    """That a copy of the kernel under another name does the same."""
    code, kernel = subject.code, subject.kernel
    for token in code.tokens:
        for word in sorted(code.words(code.span.between(token.start, token.end)) & _OWN_NAME):
            place = code.span.between(token.start, token.end)
            raise RefusalError(place, f"`{word}` would differ in each variant")
    for node, _, _ in reached(*subject.bodies):
        if isinstance(node, ir.Name) and kernel.span.contains((own := node.variable).span):
            is_lasting = own.space not in (ir.Space.LOCAL, ir.Space.SHARED)
            if is_lasting and own.constant_value is None:
                raise RefusalError(own.span, f"each variant would have its own `{own.name}`")


def _require_room_for_slice(subject: Subject) -> None:
    for instance in subject.instances:
        before, after = (_end_of_parameters(instance.function, x) for x in (0, _SLICE_BYTES))
        for limit in _PARAMETER_LIMITS:
            if before <= limit < after:
                reason = f"a variant needs one more parameter, and they would pass {limit:,} bytes"
                raise RefusalError(subject.kernel.name_span, reason)


def _end_of_parameters(kernel: ir.Function, offset: int) -> int:
    for each in kernel.parameters:
        offset += -offset % (each.type.alignment or 1) + each.type.size
    return offset


def _beyond_shadows(subject: Subject) -> set[str]:
    """The names whose meaning a local variable at the top of the kernel would not replace."""
    code, inside = subject.code, subject.kernel.span
    found = {name for name in ("blockIdx", "gridDim") if name in code.macros}
    for node, _, owner in reached(*subject.bodies):
        if isinstance(node, ir.Builtin):
            # A default argument lies in the caller's tree, but in its own function's scope.
            is_written = inside.contains(node.span) and node.name in code.words(node.span)
            found |= {node.name} if owner or not is_written else set()
        elif isinstance(node, ir.Lambda) and inside.contains(node.span):
            found |= code.words(node.span)
        elif isinstance(node, ir.Declare) and not owner:
            found.add(node.variable.name)
    found |= {each.name for instance in subject.instances for each in instance.function.parameters}
    found |= {token.text for at, token in enumerate(code.tokens) if code[at - 1].text == "::"}
    for word in code.words(inside):
        for definition in code.macros.definitions.get(word, ()):
            found |= set(definition.tokens) if "::" in definition.tokens else set()
    # A local class cannot see the function's variables.
    if {"struct", "class", "union"} & code.words(subject.bodies[0].span):
        found |= code.words(inside)
    return found
