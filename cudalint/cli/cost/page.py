"""Costs as one page of HTML, which needs no other file and no script."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from string import Template

from cudalint import __version__
from cudalint.api.costs import Costs, Figures, KernelCost
from cudalint.cli.cost import wording
from cudalint.cli.cost.listing import listing_of
from cudalint.cli.cost.markup import Markup, element, joined, prose
from cudalint.cli.cost.page_listing import costliest_links, figure, listing_table

_FOLDER = Path(__file__).parent


def page_of(costs: Costs, path: str) -> str:
    sections = (_kernel(number, each) for number, each in enumerate(costs.kernels, 1))
    return Template((_FOLDER / "page.html").read_text("utf-8")).substitute(
        style=(_FOLDER / "page.css").read_text("utf-8"),
        path=joined([path]),
        legend=joined([wording.LEGEND]),
        summary=_summary(costs) if costs.skipped or len(costs.kernels) > 1 else "",
        kernels=joined(sections, "\n"),
        version=__version__,
    )


def _summary(costs: Costs) -> Markup:
    titles = (element("th", each, class_="number") for each in wording.LABELS.values())
    rows = [element("tr", element("th", "kernel"), element("th", "figures for"), *titles)]
    rows += (_summary_row(number, each) for number, each in enumerate(costs.kernels, 1))
    for name, reason in costs.skipped.items():
        why = element("td", prose(f"skipped: {reason}"), colspan=len(wording.LABELS) + 1)
        rows.append(element("tr", element("td", element("code", name)), why, class_="muted"))
    table = element("table", joined(rows, "\n"), class_="figures")
    return element("section", element("div", table, class_="scroll"))


def _summary_row(number: int, kernel: KernelCost) -> Markup:
    figures = kernel.figures
    cells = _per_warp(figures)
    scope = "one warp"
    if figures.counted or figures.simulated:
        cells = _counted(figures) | _measured(figures)
        scope = "the launch, measured" if figures.simulated else "the launch"
    link = element("a", element("code", kernel.instance), href=f"#kernel-{number}")
    return element(
        "tr",
        element("td", link),
        element("td", scope, class_="muted"),
        *(element("td", cells.get(name, ""), class_="number") for name in wording.LABELS),
    )


def _kernel(number: int, kernel: KernelCost) -> Markup:
    place = element("small", f"{kernel.path}:{kernel.line}")
    listing, anchor = listing_of(kernel), f"kernel-{number}"
    parts = [
        element("h2", element("code", kernel.instance), " ", place),
        element("p", wording.launch_text(kernel), class_="muted"),
        element(
            "div",
            element("div", _figures(kernel.figures), class_="scroll"),
            element("dl", *_remarks(kernel, costliest_links(listing, anchor))),
            class_="overview",
        ),
        listing_table(listing, anchor),
    ]
    return element("section", joined(parts, "\n"), id=anchor)


def _figures(figures: Figures) -> Markup:
    differences = {name: _difference(figures, name) for name in figures.simulated or ()}
    columns = {
        "per warp": _per_warp(figures),
        "counted" if figures.simulated else "the launch": _counted(figures),
        "measured": _measured(figures),
        "difference": differences if figures.counted else {},
    }
    columns = {title: cells for title, cells in columns.items() if cells}
    rows = [element("tr", element("td"), *(element("th", x, class_="number") for x in columns))]
    for name, label in wording.LABELS.items():
        cells = (element("td", each.get(name, ""), class_="number") for each in columns.values())
        rows.append(element("tr", element("th", label, scope="row"), *cells))
    return element("table", *rows, class_="figures")


def _per_warp(figures: Figures) -> dict[str, Markup]:
    return {name: figure(*each) for name, each in figures.per_warp.items()}


def _counted(figures: Figures) -> dict[str, Markup]:
    totals = (figures.counted or {}).items()
    return {name: figure(f"{each.value:,}", each.is_exact) for name, each in totals}


def _measured(figures: Figures) -> dict[str, Markup]:
    return {name: figure(f"{each:,}", True) for name, each in (figures.simulated or {}).items()}


def _difference(figures: Figures, name: str) -> Markup:
    style = "bad" if wording.is_contradicted(figures, name) else "muted"
    return element("span", wording.difference(figures, name), class_=style)


def _remarks(kernel: KernelCost, costliest: list[Markup]) -> Iterator[Markup]:
    if costliest:
        yield element("dt", "costliest")
        yield element("dd", joined(costliest, ", "))
    if kernel.simulation_error:
        yield element("dt", "not simulated", class_="bad")
        yield element("dd", prose(kernel.simulation_error))
    for label, remarks in groupby(wording.remarks(kernel), key=lambda each: each[0]):
        yield element("dt", label)
        yield from (element("dd", prose(remark)) for _, remark in remarks)
