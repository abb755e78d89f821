"""One version of a kernel, ready to build and to launch."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.trace import LaunchSite
from cudalint.errors import CudalintError
from cudalint.frontend.excerpt import excerpt
from cudalint.frontend.parse import ParseOptions, definitions
from cudalint.source import Sources
from cudalint.verify.device import Program
from cudalint.verify.layout import Leaf, Records, leaves


class Holder(NamedTuple):
    """A parameter, or a device variable that is not an array."""

    name: str
    size: int
    leaves: tuple[Leaf, ...]
    position: int | None
    """None for a variable."""


@dataclass(frozen=True)
class Side:
    instance: ir.Instance
    launches: tuple[LaunchSite, ...]
    """One for each place that launches it."""
    variables: tuple[ir.Variable, ...]
    records: Records
    program: Program
    sources: Sources

    @property
    def function(self) -> ir.Function:
        return self.instance.function

    @cached_property
    def holders(self) -> list[Holder]:
        objects: list[tuple[str, ir.Type, int | None]] = [
            (each.name or f"#{position + 1}", each.type, position)
            for position, each in enumerate(self.function.parameters)
        ]
        objects += [(v.device_name, v.type, None) for v in self.variables if not is_data(v)]
        return [
            Holder(name, type.size, tuple(leaves(type, self.records, name)), position)
            for name, type, position in objects
        ]

    @property
    def code(self) -> list[bytes]:
        """The same for two copies of a kernel, wherever they are and however they are spaced."""
        return re.sub(rb"(?m)^#line .*", b"", self.program.text).split()

    @property
    def host_code(self) -> list[list[bytes]]:
        """The same for two copies of the functions that lead to its launches."""
        spans = (caller.function.span for each in self.launches for caller in each.callers)
        return [self.sources[path].data[start:end].split() for path, start, end in spans]

    @cached_property
    def has_atomics(self) -> bool:
        return any(
            each.library and each.name.startswith("atomic") for each in ir.reachable(self.function)
        )

    @cached_property
    def has_float_atomics(self) -> bool:
        return any(
            each.library
            and each.name.startswith("atomic")
            and each.result.kind not in (ir.Kind.INTEGER, ir.Kind.VOID)
            for each in ir.reachable(self.function)
        )

    @property
    def leaves(self) -> list[Leaf]:
        return [leaf for holder in self.holders for leaf in holder.leaves]


def is_data(variable: ir.Variable) -> bool:
    """Whether it is treated as a buffer, and not as more arguments."""
    is_counter = variable.space is ir.Space.GLOBAL and variable.type.kind is ir.Kind.INTEGER
    return variable.type.kind is ir.Kind.ARRAY or variable.is_initialised or is_counter


def prepare(
    unit: ir.Unit,
    kernel: ir.Kernel,
    instance: ir.Instance,
    launches: Iterable[LaunchSite],
    options: ParseOptions,
    sources: Sources,
    nvcc_flags: Sequence[str] = (),
) -> Side:
    arguments = instance.name.removeprefix(kernel.name)
    if "..." in arguments or "lambda" in arguments:
        raise CudalintError(
            f"`{instance.name}` takes a lambda, a function or a pack as a template argument, "
            "which verify cannot write out"
        )
    side = unbuilt(unit, instance, launches, sources)
    variables = side.variables
    spans = [each.span for each in _own_functions(instance)] + [each.span for each in variables]
    needed = [span._replace(start=span.end - 1) for span in spans]
    prologue = os.fsencode(definitions(options.defines))
    call = kernel.qualified_name + arguments
    program = Program(
        prologue + excerpt(unit.path, options, sources, kernel.name_span, needed, call),
        call,
        tuple(each.device_name for each in variables),
        options.include_folders,
        tuple(nvcc_flags),
    )
    return replace(side, program=program)


def unbuilt(
    unit: ir.Unit, instance: ir.Instance, launches: Iterable[LaunchSite], sources: Sources
) -> Side:
    """With an empty program: enough to work out a launch, and far quicker."""
    nodes = ir.nodes_in(_own_functions(instance))
    named = dict.fromkeys(node.variable for node in nodes if isinstance(node, ir.Name))
    variables = tuple(each for each in named if each.device_name)
    by_place: dict[object, LaunchSite] = {}
    for launch in launches:
        by_place.setdefault(launch.span, launch)
    ordered = tuple(sorted(by_place.values(), key=lambda launch: launch.span))
    return Side(instance, ordered, variables, unit.records, Program(b"", instance.name), sources)


def _own_functions(instance: ir.Instance) -> list[ir.Function]:
    return [each for each in ir.reachable(instance.function) if not each.library]
