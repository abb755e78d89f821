"""What `cost` returns."""

from collections.abc import Mapping
from typing import NamedTuple

from cudalint.analysis.cost.ledger import STEPS_A_SECTOR as STEPS_A_SECTOR
from cudalint.api.editing.values import Note, Shape
from cudalint.api.report import SCHEMA

COUNTED = ("sectors", "bank_conflicts", "divergent_branches")
"""The figures that a GPU has counters for. `steps` is a weighted sum of all that is done."""


class Bound(NamedTuple):
    formula: str
    """In Python's syntax, with `ceil`, `floor`, `log2`, `min` and `max`."""
    is_exact: bool
    """Every warp costs just that. Otherwise none costs more, but for any `omissions`."""


class Total(NamedTuple):
    value: int
    is_exact: bool
    """Otherwise it is an upper bound, but for any `omissions`."""


class Figures(NamedTuple):
    """Each is by the name of what is counted."""

    per_warp: Mapping[str, Bound]
    counted: Mapping[str, Total] | None
    """For the whole launch; None while a size is unknown."""
    simulated: Mapping[str, int] | None = None

    def to_json(self) -> dict[str, object]:
        counted = (self.counted or {}).items()
        totals = self.simulated or {name: x.value for name, x in counted if name in COUNTED}
        return {
            "per_warp": {name: each.formula for name, each in self.per_warp.items()},
            "totals": dict(totals) or None,
            "counted": {name: each.value for name, each in counted} or None,
            "exact": {
                "per_warp": {name: each.is_exact for name, each in self.per_warp.items()},
                "counted": {name: each.is_exact for name, each in counted} or None,
            },
        }


class Line(NamedTuple):
    path: str
    line: int
    text: str
    figures: Figures | None
    """None for one that costs nothing."""
    notes: tuple[Note, ...] = ()
    """Where the lanes of a typical warp go."""


class KernelCost(NamedTuple):
    name: str
    instance: str
    """With its template arguments."""
    path: str
    line: int
    block: Shape
    grid: Shape | None
    launch: str | None
    """The `path:line` that sizes were taken from."""
    arguments: Mapping[str, int]
    figures: Figures
    lines: tuple[Line, ...]
    """All of the kernel's, and then those of its helpers that cost anything."""
    trip_counts: Mapping[str, str]
    """What each name in a formula stands for, if it is not an argument."""
    assumptions: tuple[str, ...]
    omissions: tuple[str, ...]
    """The code whose cost is left out."""
    missing: tuple[str, ...]
    """The options that totals need."""
    simulation_error: str | None = None

    def to_json(self) -> dict[str, object]:
        fields = self._asdict()
        del fields["figures"]
        lines = [
            {"path": each.path, "line": each.line, **each.figures.to_json()}
            for each in self.lines
            if each.figures
        ]
        is_simulated = self.figures.simulated is not None
        return {**fields, **self.figures.to_json(), "simulated": is_simulated, "lines": lines}


class Costs(NamedTuple):
    kernels: tuple[KernelCost, ...]
    skipped: Mapping[str, str]
    """The kernels that could not be read, with the reasons."""

    @property
    def exit_status(self) -> int:
        return 2 if not self.kernels or any(x.simulation_error for x in self.kernels) else 0

    def to_json(self) -> dict[str, object]:
        return {
            "schema": SCHEMA,
            "kernels": [each.to_json() for each in self.kernels],
            "skipped": [{"name": name, "reason": why} for name, why in self.skipped.items()],
        }
