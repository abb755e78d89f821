"""A kernel's source on the page, with each line's figures, heat and pictures."""

from collections.abc import Iterator

from cudalint.api.costs import Line
from cudalint.api.editing.values import Note
from cudalint.cli.cost.listing import Listing, Row
from cudalint.cli.cost.markup import Markup, element, joined, prose
from cudalint.cli.cost.pictures import grade, picture, verdict
from cudalint.cli.cost.wording import SHORT_LABELS

_TAB = "    "
_DEEPEST_INDENT = 20
_MOST_PICTURES_OPEN = 4


def listing_table(listing: Listing, anchor: str) -> Markup:
    """`anchor` is the kernel's, from which those of its lines are made."""
    titles = ["share", *(SHORT_LABELS[name] for name in listing.columns), "line"]
    heads = (element("th", each, class_="number") for each in titles)
    rows = [element("tr", *heads, element("th", listing.caption))]
    opened = _worth_opening(listing.rows)
    for title, section in listing.sections:
        if title:
            rows.append(element("tr", element("th", title, colspan=len(titles) + 1)))
        rows += (_row(each, listing.columns, opened, anchor) for each in section)
    return element("div", element("table", joined(rows, "\n"), class_="listing"), class_="scroll")


def costliest_links(listing: Listing, anchor: str) -> list[Markup]:
    rows = sorted((each for each in listing.rows if each.is_costly), key=lambda row: -row.share)
    own_path = listing.rows[0].line.path
    links = []
    for row in rows:
        path, number = row.line.path, row.line.line
        place = f"line {number}" if path == own_path else f"{path}:{number}"
        link = element("a", place, href=f"#{_anchor_of(row, anchor)}")
        links.append(joined([link, f" ({row.share_text})"]))
    return links


def figure(text: str, is_exact: bool) -> Markup:
    style = "zero" if text == "0" else "formula" if " " in text else None
    sign = "" if is_exact else element("abbr", "\N{LESS-THAN OR EQUAL TO}", title="an upper bound")
    return element("span", sign, text, class_=style)


def _anchor_of(row: Row, kernel_anchor: str) -> str:
    return f"{kernel_anchor}-row-{row.position}"


def _worth_opening(rows: list[Row]) -> set[Note]:
    """The wasteful accesses of the costliest lines; with none, those of the costliest line."""
    by_cost = sorted(rows, key=lambda row: -row.share)
    accesses = [note for row in by_cost for note in row.line.notes if note.kind != "branch"]
    wasteful = [note for note in accesses if note.cost > note.ideal]
    return set(wasteful[:_MOST_PICTURES_OPEN] or accesses[:1])


def _row(row: Row, columns: list[str], opened: set[Note], anchor: str) -> Markup:
    line = row.line
    notes = [each for each in line.notes if each.kind != "branch" or each.cost > 1]
    details = (_details(line, each, is_open=each in opened) for each in notes)
    text = _untabbed(line.text)
    indent = min(len(text) - len(text.lstrip()), _DEEPEST_INDENT)
    cells = (figure(*row.cells[name]) if name in row.cells else "" for name in columns)
    return element(
        "tr",
        element("td", row.share_text, class_="number share"),
        *(element("td", each, class_="number") for each in cells),
        element("td", str(line.line), class_="number line"),
        element(
            "td",
            element("pre", *_marked(line, notes)),
            element("div", *details, class_="notes") if notes else "",
            class_="source",
            style=f"--indent:{indent}",
        ),
        id=_anchor_of(row, anchor) if row.is_costly else None,
        class_="costly" if row.is_costly else None if row.cells else "free",
        style=f"--heat:{row.heat:.3f};--share:{row.share:.1%}" if row.share else None,
    )


def _marked(line: Line, notes: list[Note]) -> Iterator[str]:
    """Of accesses that nest, only the outer one is marked."""
    done = 0
    for note in sorted(notes, key=lambda each: each.start):
        start, end = _columns(line, note)
        if note.cost > note.ideal and start >= done:
            yield _untabbed(line.text[done:start])
            yield element("mark", _untabbed(line.text[start:end]), class_=grade(note))
            done = end
    yield _untabbed(line.text[done:].rstrip())


def _details(line: Line, note: Note, *, is_open: bool) -> Markup:
    summary = element("summary", prose(note.subject), ": ", element("b", verdict(note)))
    code = element("code", line.text[slice(*_columns(line, note))].strip())
    caption = element("figcaption", code, ": ", prose(note.pattern))
    drawing = element("figure", caption, picture(note))
    return element("details", summary, drawing, class_=grade(note), open="" if is_open else None)


def _columns(line: Line, note: Note) -> tuple[int, int]:
    end = note.end.column - 1 if note.end.line == line.line else len(line.text)
    return note.start.column - 1, end


def _untabbed(text: str) -> str:
    return text.replace("\t", _TAB)
