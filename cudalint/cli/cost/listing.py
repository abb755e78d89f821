"""A kernel's source with the figures and the share of each line, ready to be laid out."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from cudalint.api.costs import STEPS_A_SECTOR, Figures, KernelCost, Line
from cudalint.cli.cost.formulas import UNKNOWN_SIZE, is_sized, size_of
from cudalint.cli.cost.wording import LABELS

_LEAST_COSTLY_SHARE = 0.1
_LEAST_COSTLY_HEAT = 0.5


class Cell(NamedTuple):
    text: str
    is_exact: bool


class Row(NamedTuple):
    position: int
    """Among the kernel's rows, which may be from several files."""
    line: Line
    cells: Mapping[str, Cell]
    """Those that are not zero."""
    share: float
    """Of the kernel's cost."""
    heat: float
    """Its cost over that of the costliest line."""

    @property
    def is_costly(self) -> bool:
        return self.share >= _LEAST_COSTLY_SHARE and self.heat >= _LEAST_COSTLY_HEAT

    @property
    def share_text(self) -> str:
        return "" if not self.share else "<1%" if self.share < 0.01 else f"{self.share:.0%}"


class Section(NamedTuple):
    title: str
    """Empty for the kernel's own lines."""
    rows: list[Row]


class Listing(NamedTuple):
    caption: str
    columns: list[str]
    """The names of what any line has some of."""
    sections: list[Section]

    @property
    def rows(self) -> list[Row]:
        return [row for section in self.sections for row in section.rows]


def listing_of(kernel: KernelCost) -> Listing:
    values = {**kernel.arguments}
    values.update(zip(("gridDim.x", "gridDim.y", "gridDim.z"), kernel.grid or (), strict=False))
    weights = [_weight(line.figures, values) if line.figures else 0 for line in kernel.lines]
    whole, most = sum(weights) or 1, max(weights, default=0) or 1
    rows = [
        Row(at, line, _cells(line.figures) if line.figures else {}, weight / whole, weight / most)
        for at, (line, weight) in enumerate(zip(kernel.lines, weights, strict=True))
    ]
    columns = [name for name in LABELS if any(name in row.cells for row in rows)]
    return Listing(_caption(kernel, values), columns, list(_sections(rows)))


def _caption(kernel: KernelCost, values: Mapping[str, int]) -> str:
    per_warp, counted, simulated = kernel.figures
    if simulated and counted:
        return "by line, as measured for the launch; steps and shares are counted"
    if simulated:
        return "by line, as measured for the launch; shares are of its memory traffic"
    if counted:
        return "by line, for the launch"
    if is_sized(per_warp["steps"].formula, values):
        return "by line, per warp"
    return f"by line, per warp; shares take any unknown size to be {UNKNOWN_SIZE:,}"


def _weight(figures: Figures, values: Mapping[str, int]) -> float:
    if figures.counted:
        return figures.counted["steps"].value
    if measured := figures.simulated:
        return STEPS_A_SECTOR * measured["sectors"] + measured["bank_conflicts"]
    return size_of(figures.per_warp["steps"].formula, values)


def _cells(figures: Figures) -> dict[str, Cell]:
    if figures.counted or figures.simulated:
        totals = (figures.counted or {}).items()
        cells = {name: Cell(f"{each.value:,}", each.is_exact) for name, each in totals}
        cells |= {name: Cell(f"{x:,}", True) for name, x in (figures.simulated or {}).items()}
    else:
        cells = {name: Cell(*each) for name, each in figures.per_warp.items()}
    return {name: each for name, each in cells.items() if each.text != "0"}


def _sections(rows: list[Row]) -> Iterator[Section]:
    """The kernel's own lines are those that come first, with no gap."""
    own = 0
    for row in rows:
        if (row.line.path, row.line.line) != (rows[0].line.path, rows[0].line.line + own):
            break
        own += 1
    yield Section("", rows[:own])
    for path, helpers in groupby(rows[own:], key=lambda row: row.line.path):
        if costing := [row for row in helpers if row.cells]:
            yield Section(f"in helpers, in {path}", costing)
