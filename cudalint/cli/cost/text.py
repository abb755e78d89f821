"""Costs as text: for each kernel its launch, its figures and what qualifies them."""

from collections.abc import Iterator
from itertools import groupby

from cudalint.api.costs import Costs, Figures, KernelCost
from cudalint.cli.cost import wording
from cudalint.cli.cost.listing import listing_of
from cudalint.cli.cost.text_listing import GAP, INDENT, hanging, listing_lines
from cudalint.cli.terminal import Painter, printable

_SIGNS = {True: "=", False: "<="}


def text_of(costs: Costs, paint: Painter) -> str:
    kernels = ("\n".join(_kernel(each, paint)) for each in costs.kernels)
    legend = hanging("", f"{wording.LEGEND} A figure after <= is an upper bound.")
    return "\n\n".join([*kernels, "\n".join(legend)])


def _kernel(kernel: KernelCost, paint: Painter) -> Iterator[str]:
    yield f"{paint('bold', printable(kernel.instance))}  {printable(kernel.path)}:{kernel.line}"
    yield from hanging(INDENT, wording.launch_text(kernel))
    yield ""
    yield from _figures(kernel.figures, paint)
    yield ""
    yield from _remarks(kernel)
    listing = listing_of(kernel)
    if listing.columns:
        yield ""
        yield from listing_lines(listing, paint)


def _figures(figures: Figures, paint: Painter) -> Iterator[str]:
    """The formula comes last, where it can wrap."""
    columns = _totals(figures)
    widths = {title: max(map(len, [title, *cells.values()])) for title, cells in columns.items()}
    label_width = max(map(len, wording.LABELS.values()))
    titles = [" " * label_width, *(title.rjust(width) for title, width in widths.items())]
    yield INDENT + paint("frame", GAP.join([*titles, "   per warp"]))
    for name, label in wording.LABELS.items():
        cells = [columns[title].get(name, "").rjust(width) for title, width in widths.items()]
        formula, is_exact = figures.per_warp[name]
        lead = INDENT + GAP.join([label.ljust(label_width), *cells, f"{_SIGNS[is_exact]:>2} "])
        for line in hanging(lead, formula):
            yield paint("warning", line) if wording.is_contradicted(figures, name) else line


def _totals(figures: Figures) -> dict[str, dict[str, str]]:
    """Each column by its title, and each of its cells by what is counted."""
    columns = {}
    if counted := figures.counted:
        width = max(len(f"{each.value:,}") for each in counted.values())
        columns["counted" if figures.simulated else "the launch"] = {
            name: f"{_SIGNS[each.is_exact]} {each.value:>{width},}"
            for name, each in counted.items()
        }
    if measured := figures.simulated:
        columns["measured"] = {name: f"{each:,}" for name, each in measured.items()}
        if counted:
            columns["difference"] = {name: wording.difference(figures, name) for name in measured}
    return columns


def _remarks(kernel: KernelCost) -> Iterator[str]:
    for label, remarks in groupby(wording.remarks(kernel), key=lambda each: each[0]):
        lead = f"{INDENT}{label}: "
        for _, remark in remarks:
            yield from hanging(lead, remark)
            lead = " " * len(lead)
