"""Launches that no GPU accepts, which can be told without running them."""

from math import prod

from cudalint import ir
from cudalint.analysis.architectures import is_valid_block, is_valid_grid
from cudalint.verify.device import Fault, Place
from cudalint.verify.inputs.calls import Call

_MOST_STATIC_SHARED_BYTES = 48 << 10


class InvalidLaunchError(Exception):
    """The candidate's launch fails at sizes where the original's does not."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def launch_fault(call: Call) -> Fault | None:
    bound, shared = call.side.instance.max_threads, _static_shared_bytes(call.side.function)
    if not is_valid_block(call.block):
        message = f"no GPU runs a block of {call.block}"
    elif not is_valid_grid(call.grid):
        message = f"no GPU runs a grid of {call.grid}"
    elif bound and prod(call.block) > bound:
        message = f"a block of {prod(call.block)} threads exceeds `__launch_bounds__({bound})`"
    elif shared > _MOST_STATIC_SHARED_BYTES:
        message = (
            f"{shared} bytes of static shared memory exceed the {_MOST_STATIC_SHARED_BYTES} allowed"
        )
    else:
        return None
    span = call.launch or call.side.function.span
    return Fault(
        "launch", message, Place(span.path, call.side.sources[span.path].position(span.start).line)
    )


def _static_shared_bytes(kernel: ir.Function) -> int:
    """The least that it has. Arrays in helpers or in other scopes may be optimised away."""
    statements = kernel.body.statements if kernel.body else ()
    parts = (
        part
        for each in statements
        for part in (each.statements if isinstance(each, ir.Block) else [each])
    )
    declared = {each.variable for each in parts if isinstance(each, ir.Declare)}
    used = {
        node.variable for each in statements for node in ir.walk(each) if isinstance(node, ir.Name)
    }
    return sum(each.type.size for each in declared & used if each.space is ir.Space.SHARED)
