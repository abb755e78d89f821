"""A warp's lanes, joined to the sectors, banks or arms that they go to."""

from collections import Counter
from collections.abc import Iterator

from cudalint.api.editing.values import Note
from cudalint.api.phrases import plural
from cudalint.cli.cost.markup import Markup, element

_SLOTS = 32
"""Of lanes in a warp, and of banks."""
_PITCH, _BOX = 21, 18
_LEFT = 50
_LANES_TOP, _PLACES_TOP, _COUNTS_TOP = 1, 62, 80
_WIDTH, _HEIGHT = _LEFT + _SLOTS * _PITCH, _COUNTS_TOP + _BOX
_PLACES = {"global": "sector", "shared": "bank", "branch": "arm"}


def verdict(note: Note) -> str:
    if note.kind == "global":
        ideal = "the ideal" if note.cost <= note.ideal else f"where {note.ideal} would do"
        return f"{plural(note.cost, 'sector')}, {ideal}"
    if note.kind == "shared":
        return f"{note.cost}-way bank conflict" if note.cost > 1 else "no bank conflict"
    return f"{note.cost} arms run in turn" if note.cost > 1 else "no divergence"


def grade(note: Note) -> str:
    """A class of the style sheet. It is `bad` from where `check` warns."""
    if note.cost <= note.ideal:
        return "good"
    is_bad = note.cost >= 4 if note.kind == "shared" else note.cost >= 2 * note.ideal
    return "bad" if is_bad and note.kind != "branch" else "fair"


def picture(note: Note) -> Markup:
    return element(
        "svg",
        *_shapes(note),
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="img",
        aria_label=f"Each lane's {_PLACES[note.kind]}: {verdict(note)}",
    )


def _shapes(note: Note) -> Iterator[Markup]:
    crowds = Counter(place for place in note.lanes if place is not None)
    if note.kind == "shared":
        centres = {bank: _centre(bank) for bank in range(_SLOTS)}
    else:
        spacing = _SLOTS / max(len(crowds), 1)
        centres = {
            x: _centre((rank + 0.5) * spacing - 0.5) for rank, x in enumerate(sorted(crowds))
        }
    grades = {place: _grade_at(note, lanes) for place, lanes in crowds.items()}
    for top, label in (
        (_LANES_TOP, "lane"),
        (_PLACES_TOP, _PLACES[note.kind]),
        (_COUNTS_TOP, "lanes"),
    ):
        yield element("text", label, x=0, y=top + _BOX // 2, class_="axis")
    for lane, place in enumerate(note.lanes):
        if place is None:
            yield _box(lane, _centre(lane), _LANES_TOP, "idle")
        else:
            yield _wire(_centre(lane), centres[place], grades[place])
            yield _box(lane, _centre(lane), _LANES_TOP, "lane")
    for place, centre in centres.items():
        yield _box(
            place, centre, _PLACES_TOP, f"place {grades[place]}" if crowds[place] else "idle"
        )
        if crowds[place]:
            middle = _COUNTS_TOP + _BOX // 2
            yield element("text", str(crowds[place]), x=centre, y=middle, class_=grades[place])


def _grade_at(note: Note, lanes: int) -> str:
    """A bank with one lane has no part in a conflict."""
    return "good" if note.kind == "shared" and lanes == 1 else grade(note)


def _centre(slot: float) -> int:
    return round(_LEFT + slot * _PITCH + _BOX / 2)


def _wire(start: int, end: int, style: str) -> Markup:
    top = _LANES_TOP + _BOX
    middle = (top + _PLACES_TOP) // 2
    curve = f"M{start} {top}C{start} {middle} {end} {middle} {end} {_PLACES_TOP}"
    return element("path", d=curve, class_=style)


def _box(number: int, centre: int, top: int, style: str) -> Markup:
    return element(
        "g",
        element("rect", x=centre - _BOX // 2, y=top, width=_BOX, height=_BOX, rx=3),
        element("text", str(number), x=centre, y=top + _BOX // 2),
        class_=style,
    )
