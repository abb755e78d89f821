"""A kernel's source in a terminal, with each line's figures in the margin."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from math import inf
from textwrap import wrap

from cudalint.cli.cost.listing import Cell, Listing, Row
from cudalint.cli.cost.wording import SHORT_LABELS
from cudalint.cli.terminal import Painter, printable

INDENT = GAP = "  "
_WIDTH = 100
_LEAST_TEXT_WIDTH = 32
_FIGURES_WIDTH = 38
"""The most that the columns take from the source, unless numbers alone need more."""
_LEAST_SHARE_WRAPPED = 0.01
_LONGEST_UNFOLDED_RUN = 4
_MOST_ROWS_A_LINE = 3
_SHARE = "share"
_ELLIPSIS = "..."


def listing_lines(listing: Listing, paint: Painter) -> Iterator[str]:
    widths = _column_widths(listing)
    digits = max(len(str(row.line.line)) for row in listing.rows)
    titles = GAP.join([_SHARE, *(SHORT_LABELS[name].rjust(x) for name, x in widths.items())])
    bar_column = len(INDENT + titles + GAP) + digits + 1
    blank = " " * bar_column + paint("frame", "|")
    room = max(_WIDTH - bar_column - len("| "), _LEAST_TEXT_WIDTH)
    yield f"{INDENT}{listing.caption}:"
    yield INDENT + paint("frame", titles)
    for title, rows in listing.sections:
        if title:
            yield f"{INDENT}{printable(title)}:"
        for row in _folded(rows):
            if isinstance(row, int):
                yield f"{blank} {_ELLIPSIS} {row} lines that cost nothing"
                continue
            first, *rest = _source(row, room)
            margin = _margin(row, widths)
            if row.is_costly:
                margin, first = paint("warning", margin), paint("bold", first)
                rest = [paint("bold", each) for each in rest]
            yield f"{margin}{GAP}{paint('frame', f'{row.line.line:>{digits}} |')} {first}".rstrip()
            yield from (f"{blank} {each}" for each in rest)
            yield from _long_formulas(row, widths, bar_column)


def hanging(lead: str, text: str) -> list[str]:
    """`text` after `lead`, wrapped so that its lines start in one column."""
    room = max(_WIDTH - len(lead), _LEAST_TEXT_WIDTH)
    lines = wrap(printable(text), room, break_long_words=False, break_on_hyphens=False)
    return [(" " * len(lead) if number else lead) + each for number, each in enumerate(lines)]


def _column_widths(listing: Listing) -> dict[str, int]:
    """If room is short, steps go first, as the shares stand for them; then the longest formulas."""
    rows = listing.rows

    def widths(names: list[str], longest_formula: float) -> dict[str, int]:
        found = {name: len(SHORT_LABELS[name]) for name in names}
        for name, cell in (each for row in rows for each in row.cells.items()):
            size, is_number = len(_shown(cell)), cell.text.replace(",", "").isdigit()
            if name in found and (is_number or size <= longest_formula):
                found[name] = max(found[name], size)
        return found

    fewer = [name for name in listing.columns if name != "steps"] or listing.columns
    attempts = [(listing.columns, inf), *((fewer, x) for x in range(_FIGURES_WIDTH, 0, -1))]
    for attempt in attempts:
        found = widths(*attempt)
        if sum(each + len(GAP) for each in found.values()) <= _FIGURES_WIDTH:
            break
    return found


def _folded(rows: list[Row]) -> Iterator[Row | int]:
    """The middle of a long run of lines that cost nothing is given as its length."""
    for has_cost, group in groupby(rows, key=lambda row: bool(row.cells)):
        run = list(group)
        if has_cost or len(run) <= _LONGEST_UNFOLDED_RUN:
            yield from run
        else:
            yield from (run[0], len(run) - 2, run[-1])


def _source(row: Row, room: int) -> list[str]:
    """A line that costs next to nothing is cut short, where another is wrapped."""
    text = printable(row.line.text.expandtabs(4)).rstrip()
    code = text.lstrip()
    # Indentation is halved, to leave room for the code.
    indent = " " * min((len(text) - len(code)) // 2, room // 2)
    if row.share < _LEAST_SHARE_WRAPPED or not code:
        text = indent + code
        return [text if len(text) <= room else text[: room - len(_ELLIPSIS)] + _ELLIPSIS]
    return wrap(
        code,
        room,
        initial_indent=indent,
        subsequent_indent=indent + "    ",
        break_on_hyphens=False,
        max_lines=_MOST_ROWS_A_LINE,
        placeholder=f" {_ELLIPSIS}",
    )


def _margin(row: Row, widths: Mapping[str, int]) -> str:
    cells = [row.share_text.rjust(len(_SHARE))]
    for name, width in widths.items():
        shown = _shown(row.cells[name]) if name in row.cells else ""
        cells.append((shown if len(shown) <= width else "below").rjust(width))
    return (">" * row.is_costly).ljust(len(INDENT)) + GAP.join(cells)


def _long_formulas(row: Row, widths: Mapping[str, int], margin: int) -> Iterator[str]:
    for name, width in widths.items():
        if (cell := row.cells.get(name)) and len(_shown(cell)) > width:
            sign = "=" if cell.is_exact else "<="
            yield from hanging(f"{'':{margin}}= {SHORT_LABELS[name]} {sign} ", cell.text)


def _shown(cell: Cell) -> str:
    return printable(cell.text if cell.is_exact else f"<= {cell.text}")
