"""Rewrites made in memory, kept so that the job that costs one need not parse it again."""

from collections.abc import Iterator
from functools import lru_cache

from cudalint.api.drafting import Draft, applied
from cudalint.api.editing.reading import EveryFile
from cudalint.api.editing.values import Choice
from cudalint.api.survey import survey
from cudalint.api.targets import Target
from cudalint.errors import CudalintError
from cudalint.project import Index
from cudalint.rewrites.rewrite import Plan
from cudalint.rewrites.specs import parse_specs


class Trials:
    """Of one kernel."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._results: dict[str, tuple[Draft, Plan]] = {}

    def after(self, spec: str) -> tuple[Draft, Plan]:
        """It raises `RefusalError`."""
        if spec not in self._results:
            [parsed] = parse_specs([spec])
            self._results[spec] = applied(self.draft, parsed)
        return self._results[spec]


def begin_trials(draft: Draft) -> Trials:
    trials = _kept(draft.target.project, draft.target.path)[choice_of(draft, "")] = Trials(draft)
    return trials


def trials_for(target: Target, choice: Choice) -> Trials:
    kept = _kept(target.project, target.path).get(choice._replace(spec=""))
    return kept or begin_trials(draft_for(target, choice))


def drafts_of(target: Target, kernel: str) -> Iterator[Draft]:
    surveyed = survey(target, EveryFile(), with_layouts=True, only=kernel)
    return (Draft(target, sightings) for sightings in surveyed)


def draft_for(target: Target, choice: Choice) -> Draft:
    for draft in drafts_of(target, choice.kernel):
        if choice_of(draft, choice.spec) == choice:
            return draft
    raise CudalintError(f"`{choice.kernel}` is no longer at line {choice.line}")


def choice_of(draft: Draft, spec: str) -> Choice:
    path, start, _ = draft.kernel.name_span
    return Choice(draft.kernel.name, draft.target.project.sources[path].position(start).line, spec)


@lru_cache(maxsize=1)
def _kept(project: Index, path: str) -> dict[Choice, Trials]:
    """Any change of text makes another `Index`, and so empties this."""
    return {}
