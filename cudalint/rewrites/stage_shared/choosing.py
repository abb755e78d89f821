"""Where a kernel has something to stage, most costly first."""

from collections.abc import Sequence

from cudalint import ir
from cudalint.analysis.effects import USUAL_TRIPS
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.capacity import Capacity
from cudalint.rewrites.stage_shared.halos import halos
from cudalint.rewrites.stage_shared.ranges import ranges
from cudalint.rewrites.stage_shared.strips import strips
from cudalint.rewrites.stage_shared.survey import Access, Survey
from cudalint.rewrites.stage_shared.tiles import Opportunity
from cudalint.rewrites.stage_shared.transposes import transposes
from cudalint.rewrites.subject import Subject
from cudalint.source import Span


def opportunities(
    survey: Survey, capacity: Capacity, array: str | None = None, line: int | None = None
) -> list[Opportunity]:
    """A thread's own range comes last, since `promote-register` often serves that better."""
    accesses = [each for each in survey.accesses if array is None or array in _names(survey, each)]
    forms = (halos, strips, transposes)
    sharing = [each for form in forms for each in form(survey, capacity, accesses)]
    found = [
        *sorted(sharing, key=lambda each: -cost_of(each.accesses)),
        *sorted(ranges(survey, capacity, accesses), key=lambda each: -cost_of(each.accesses)),
    ]
    if line is None:
        return found

    def holds(span: Span) -> bool:
        line_of = survey.subject.line_of
        return line_of(span) <= line <= line_of(span._replace(start=span.end))

    on_the_line = [each for each in found if any(holds(x.span) for x in each.accesses)]
    return on_the_line or [each for each in found if holds(each.place)]


def opportunities_in(subject: Subject, function: ir.Function) -> list[Opportunity]:
    """In one instance; none if its text cannot be followed."""
    try:
        return opportunities(Survey(subject, function), Capacity(subject))
    except RefusalError:
        return []


def cost_of(accesses: Sequence[Access]) -> int:
    """About how many times a thread makes them."""
    total = 0
    for access in accesses:
        trips = 1
        for each in access.circuits:
            trips *= (each.counted and each.counted.counting.trips) or USUAL_TRIPS**2
        total += trips
    return total


def _names(survey: Survey, access: Access) -> set[str]:
    """The parameter's, and that of the pointer or the macro that it is written with."""
    array, written = access.array, survey.code.spelling(access.span)
    return {array.variable.name, array.name.rpartition(".")[2], written[0]}
