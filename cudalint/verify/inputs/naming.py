"""Matching the names that a user gives to a kernel's arguments and its host's sizes."""

from dataclasses import replace

from cudalint.errors import CudalintError
from cudalint.verify.inputs.calls import make_call
from cudalint.verify.inputs.given import Contents, Given
from cudalint.verify.inputs.host import evaluate_launch
from cudalint.verify.inputs.sizes import Sizes
from cudalint.verify.inputs.trials import ROUND
from cudalint.verify.sides import Side, is_data


def settable_names(side: Side) -> list[str]:
    arrays = [variable.device_name for variable in side.variables if is_data(variable)]
    return [*(leaf.name for leaf in side.leaves), *arrays, *_host_sizes(side)[0].asked]


def resolved(side: Side, given: Given) -> Given:
    """An argument that the host passes straight from a size sets that size, so the grid follows."""
    if not given.arguments:
        return given
    _check_kinds(side, given)
    sizes, passed = _host_sizes(side)
    arguments = dict(given.arguments)
    for name, value in given.arguments.items():
        sources = [
            each for each in dict.fromkeys(sizes.asked) if sizes.values[each] == passed.get(name)
        ]
        if isinstance(value, int) and name not in sizes.asked and len(sources) == 1:
            arguments[sources[0]] = arguments.pop(name)
    return replace(given, arguments=arguments)


def _host_sizes(side: Side) -> tuple[Sizes, dict[str, object]]:
    """The sizes that the first launch depends on, and the arguments that they lead to."""
    sizes = Sizes(ROUND[0], 1, {}, 16)
    launch = evaluate_launch(side.launches[0], side.function, sizes) if side.launches else None
    if launch is None:
        return sizes, {}
    call = make_call(side, launch, Sizes(ROUND[0], 1, {}, 16), Given(), (1, 1, 1))
    return sizes, dict(call.scalars) if call else {}


def _check_kinds(side: Side, given: Given) -> None:
    for leaf in side.leaves:
        value = given.arguments.get(leaf.name)
        if leaf.is_pointer and isinstance(value, int | float) and value != 0:
            raise CudalintError(f"`{leaf.name}` is an array; to fill it, write {value}..{value}")
        if not leaf.is_pointer and isinstance(value, Contents):
            raise CudalintError(f"`{leaf.name}` is one `{leaf.type.name}`, so give it a number")
        if not leaf.is_float and isinstance(value, float):
            raise CudalintError(f"`{leaf.name}` is an integer, and cannot be {value}")
