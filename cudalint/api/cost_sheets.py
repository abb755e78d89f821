"""One kernel's figures, line by line, with all that qualifies them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cudalint import ir
from cudalint.analysis.cost import ledger
from cudalint.analysis.cost.bounds import Charge
from cudalint.analysis.cost.events import Profile
from cudalint.analysis.cost.totals import Count, missing_values
from cudalint.api.choosing import Version
from cudalint.api.costs import COUNTED, Bound, Figures, KernelCost, Line, Total
from cudalint.api.drafting import Draft
from cudalint.api.editing.notes import notes_of
from cudalint.api.editing.values import Note
from cudalint.api.phrases import shape_text
from cudalint.search.launches import Launch, profiled
from cudalint.source import Span
from cudalint.verify.device import Counts, Outcome, Place
from cudalint.verify.sides import Side


class Sheet:
    def __init__(self, version: Version, side: Side, launch: Launch) -> None:
        self._version = version
        self._side = side
        self.launch = launch
        self._general = profiled(side, launch.of_any_size)
        _, grid, values = launch.launching
        # With no grid there are no totals, so a second run would be wasted.
        self._sized = profiled(side, launch.launching) if grid else self._general
        self._open_names = [name for name in missing_values(self._sized) if name not in values]
        self._omitted = {**self._general.omissions, **self._sized.omissions}
        for loss in (x for each in ir.reachable(side.function) for x in each.losses):
            self._omitted.setdefault(loss.span, loss.reason)

    @property
    def missing_sizes(self) -> list[str]:
        """What must be given before it can be run."""
        inputs = {leaf.name for leaf in self._side.leaves}
        return [
            *["--block"] * self.launch.is_block_guessed,
            *["--grid"] * (self.launch.launching.grid is None),
            *(f"--arg {name}=N" for name in self._open_names if name in inputs),
        ]

    def filled(self, outcome: Outcome | None, *, with_notes: bool = False) -> KernelCost:
        missing = self.missing_sizes or [f"--arg {name}=N" for name in self._open_names]
        charges = ledger.charges(self._general)
        counts = None if missing else ledger.counts(self._sized)
        measured = outcome.counts if outcome else None
        figures = _figures(charges, counts, measured, is_whole=not self._omitted)
        kernel, (block, grid, values) = self._version.sighting.kernel, self.launch.launching
        place = self._place(kernel.name_span)
        named = {name for each in figures.per_warp.values() for name in _names_in(each.formula)}
        loops = {loop.name: loop.span for x in self._general.work for loop in x.scope.loops}
        numbers = {leaf.name for leaf in self._side.leaves if not leaf.is_pointer} | loops.keys()
        return KernelCost(
            kernel.name,
            self._version.instance.name,
            self._shown(place.path),
            place.line,
            block,
            grid,
            self.launch.site and self._described(self.launch.site),
            {name: x for name, x in values.items() if isinstance(x, int) and name in numbers},
            figures,
            tuple(self._lines(charges, counts, outcome, self._notes() if with_notes else {})),
            {
                name: f"the most trips that a lane makes in the loop at {self._described(span)}"
                for name, span in loops.items()
                if name in named and span
            },
            tuple(self._assumptions()),
            tuple(self._omissions()),
            tuple(missing),
        )

    def _lines(
        self,
        charges: list[ledger.Entry[Charge]],
        counts: list[ledger.Entry[Count]] | None,
        outcome: Outcome | None,
        notes: dict[Place, list[Note]],
    ) -> Iterator[Line]:
        def place_of(entry: ledger.Entry[Any]) -> Place:
            return self._place(entry[0])

        charged, counted = ledger.grouped(charges, place_of), ledger.grouped(counts or [], place_of)
        measured = outcome.counts_by_place if outcome else {}
        own = self._places(self._version.sighting.kernel.span)
        partial = self._lines_with_omissions()
        costly = charged.keys() | measured.keys()
        for place in [*own, *sorted(costly - {*own}, key=lambda each: (each.path, each.line))]:
            figures = _figures(
                charged[place],
                None if counts is None else counted[place],
                measured.get(place, Counts()) if outcome else None,
                is_whole=partial is not None and place not in partial,
            )
            yield Line(
                self._shown(place.path),
                place.line,
                self._side.sources[place.path].line(place.line),
                figures if place in costly else None,
                tuple(notes.get(place, ())),
            )

    def _notes(self) -> dict[Place, list[Note]]:
        target, sighting, instance = self._version
        alone = sighting._replace(kernel=sighting.kernel._replace(instances=(instance,)))
        options = target.options._replace(forced_block=self.launch.launching.block)
        subject = Draft(target._replace(options=options), [alone]).subject()
        notes = defaultdict(list)
        for path in {
            each.span.path for each in ir.reachable(instance.function) if not each.library
        }:
            for note in notes_of(subject, self._side.sources[path]):
                notes[Place(path, note.start.line)].append(note)
        return notes

    def _assumptions(self) -> Iterator[str]:
        launch = self.launch
        guess = ", which is a guess" * launch.is_block_guessed
        yield f"blocks of {shape_text(launch.launching.block)}{guess}"
        if self._version.instance.guessed:
            yield "the template arguments shown, since nothing instantiates it"
        if any(not each.is_shared for each in self._general.accesses):
            yield "each allocation starts on a 32-byte boundary"
        if _has_integer_parameters(self._general):
            yield "for bounds, no integer argument or `n - 1` is negative, and no index overflows"
        if launch.is_in_host_loop and launch.launching.grid:
            yield "for totals, the host's loop round the launch is on its second trip"

    def _omissions(self) -> Iterable[str]:
        found = sorted(self._omitted.items())
        return dict.fromkeys(f"{what} ({self._described(span)})" for span, what in found)

    def _lines_with_omissions(self) -> set[Place] | None:
        """None if any line may run more often than is counted."""
        if any(each.span in self._omitted for each in ir.reachable(self._side.function)):
            return None
        return {place for span in self._omitted for place in self._places(span)}

    def _places(self, span: Span) -> list[Place]:
        first, last = self._place(span), self._place(span._replace(start=span.end))
        return [Place(first.path, line) for line in range(first.line, last.line + 1)]

    def _place(self, span: Span) -> Place:
        return Place(span.path, self._side.sources[span.path].position(span.start).line)

    def _shown(self, path: str) -> str:
        return self._version.target.shown_path(path)

    def _described(self, span: Span) -> str:
        return f"{self._shown(span.path)}:{self._place(span).line}"


def _figures(
    charges: Sequence[ledger.Entry[Charge]],
    counts: Sequence[ledger.Entry[Count]] | None,
    measured: Counts | None,
    *,
    is_whole: bool,
) -> Figures:
    """Nothing is exact unless all of the code is counted."""
    bounds = ledger.bounds_of(charges).items()
    totals = None if counts is None else ledger.totals_of(counts).items()
    return Figures(
        {name: Bound(str(each.formula), is_whole and each.is_exact) for name, each in bounds},
        None if totals is None else {x: Total(y.value, is_whole and y.is_exact) for x, y in totals},
        {name: getattr(measured, name) for name in COUNTED} if measured else None,
    )


def _names_in(formula: str) -> list[str]:
    return re.findall(r"[^\W\d][\w.]*", formula)


def _has_integer_parameters(profile: Profile) -> bool:
    return any(not name.startswith(("gridDim", "trips_")) for name in missing_values(profile))
