"""Selection at run time: the edits that put a selector between a kernel and its launches."""

from collections.abc import Sequence
from typing import NamedTuple

from cudalint.rewrites import legality
from cudalint.rewrites.launch_shapes import unseen_launches
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Uses
from cudalint.search.dispatch import slicing, support
from cudalint.search.dispatch.candidates import Candidate, still_assumed
from cudalint.search.dispatch.launches import prototype_edits, redirected
from cudalint.search.dispatch.modes import Method
from cudalint.search.dispatch.signatures import Definition
from cudalint.search.dispatch.writing import SelectorWriter
from cudalint.source.edits import Edit

_MAY_WAIT = (
    "a launch may wait for its stream while any is profiled, so nothing earlier in that "
    "stream waits for a later launch, or for what the same host thread does later"
)
_IN_SLICES = (
    "while a launch is profiled, no other host thread queues work on the same memory that could "
    "land between its slices, other than through a selector"
)


class Selection(NamedTuple):
    selector: str
    kernels: tuple[str, ...]
    """The names of the sliced original, and then of each variant."""
    edits: tuple[Edit, ...]
    launches: int
    """How many in the text now go through the selector."""
    assumptions: tuple[str, ...]
    notes: tuple[str, ...]


def require_dispatchable(subject: Subject) -> None:
    """All that does not depend on the variants. It raises `RefusalError`."""
    slicing.require_sliceable(subject)
    Definition(subject)
    Uses(subject)


def selection(
    subject: Subject, variants: Sequence[Candidate], method: Method, name: str
) -> Selection:
    """`name` is for the selector. It raises `RefusalError`."""
    uses, candidates = Uses(subject), [Candidate(subject), *variants]
    cover = max(slicing.cover_of(each.subject) for each in candidates)
    writer = SelectorWriter(subject, uses, candidates, method, cover, name)
    launches = redirected(subject, uses, writer.name, is_template=writer.is_template)
    declaring = [writer.insertion(), *prototype_edits(subject, uses, writer)]
    copied = (x.subject.code.words(x.subject.kernel.span) for x in candidates)
    support.require_free_words(subject, declaring[0], set().union(*copied))
    includes = support.including(subject, (edit.span.path for edit in declaring))
    is_guessed = any(each.guessed for each in subject.instances)
    assumptions = [
        _MAY_WAIT,
        _IN_SLICES,
        *method.assumptions,
        *legality.macro_assumptions(subject, subject.kernel.span),
        *still_assumed(unseen_launches(subject, uses)),
        *["the template's arguments are typical, since nothing instantiates it"] * is_guessed,
        *(assumption for each in variants for assumption in each.assumptions),
    ]
    return Selection(
        writer.name,
        tuple(writer.kernel_names),
        (*includes, *declaring, *launches.edits),
        launches.changed,
        tuple(dict.fromkeys(assumptions)),
        (*cover.notes, *launches.notes),
    )
