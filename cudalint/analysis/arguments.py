"""What a launch tells of a kernel's arguments."""

from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain.lanes import UNIFORM, WARP_SIZE, at
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, known, symbolic
from cudalint.analysis.domain.values import Aggregate, Cell, Unknown, Value
from cudalint.analysis.trace import LaunchSite

AS_LAUNCHED = ", as at the launch"
"""How an assumption about an argument ends."""


class Argument(NamedTuple):
    position: int
    value: int | None = None
    factor: int = 1
    """What divides a value that is not known."""
    fits_launch: bool = False
    fields: tuple[tuple[int, int, int], ...] = ()
    """The offset, size and value of each known integer in a record."""

    def as_value(self, kernel: ir.Function) -> Value:
        name = kernel.parameters[self.position].name
        if self.fields:
            cells = {
                offset: Cell(size, known(value).assuming(f"`{name}` holds {value}{AS_LAUNCHED}"))
                for offset, size, value in self.fields
            }
            return Aggregate(cells, Unknown(UNIFORM, name, ir.Space.GLOBAL))
        if self.value is not None:
            return known(self.value).assuming(f"`{name}` is {self.value}{AS_LAUNCHED}")
        symbol = Symbol(name if self.factor == 1 else f"({name} / {self.factor})", wide=True)
        symbol.fits_launch = self.fits_launch
        return symbolic(symbol).scaled(self.factor)


def known_arguments(
    kernel: ir.Function, launch: LaunchSite, values: dict[Symbol, int]
) -> Iterator[Argument]:
    """`values` fixes some of the host's symbols. A zero is left out, as likely a placeholder."""
    pairs = zip(kernel.parameters, launch.arguments, strict=False)
    for position, (parameter, passed) in enumerate(pairs):
        if isinstance(passed, Aggregate) and parameter.type.kind is ir.Kind.RECORD:
            fields = tuple(
                (offset, size, constant)
                for offset, (size, field) in passed.cells.items()
                if isinstance(field, Polynomial) and (constant := field.substitute(values).constant)
            )
            if fields:
                yield Argument(position, fields=fields)
        elif isinstance(passed, Polynomial) and parameter.type.kind is ir.Kind.INTEGER:
            value = passed.substitute(values)
            if value.constant:
                yield Argument(position, value.constant)
            elif value.constant is None:
                factor = value.common_factor() if value.common_factor() % WARP_SIZE == 0 else 1
                fits = _fits(value, launch)
                if fits or factor > 1:
                    yield Argument(position, None, factor, fits)


def _fits(value: Polynomial, launch: LaunchSite) -> bool:
    """Whether the block comes from `value`, the grid is rounded down to it, or it was tested."""
    origins = value.origins
    if any(origins & extent.origins for extent in launch.block):
        return True
    if any(_rounds_down(extent, value) for extent in launch.grid):
        return True
    return any(
        origins & tested.origins
        and (
            relation == "==" or (relation == "<" and abs(at(tested.known_part, 0)) >= WARP_SIZE - 1)
        )
        for relation, tested in launch.facts
    )


def _rounds_down(extent: Polynomial, value: Polynomial) -> bool:
    """As `n / 256` and `n * m / size` do `n`, and `(n + 255) / 256` does not."""
    match extent.symbol and extent.symbol.definition:
        case "/", dividend, _:
            is_product = len(dividend.terms) == 1 and value.symbols <= dividend.symbols
            return dividend == value or is_product
    return False
