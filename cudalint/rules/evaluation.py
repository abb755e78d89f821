"""Running the rules on one instance of a kernel, over all the ways that it may be launched."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.scenarios import Scenario
from cudalint.analysis.trace import Shape
from cudalint.rewrites.subject import Subject
from cudalint.rules.finding import Finding, Rule


class Observation(NamedTuple):
    """A finding, and the circumstances in which it holds."""

    rule: str
    finding: Finding
    instance: ir.Instance
    scenario: Scenario
    shape: Shape


class Evaluation(NamedTuple):
    observations: list[Observation]
    is_complete: bool
    steps: int


def evaluate(
    instance: ir.Instance, scenarios: Sequence[Scenario], rules: Sequence[Rule], subject: Subject
) -> Evaluation:
    """What holds in any scenario. Within one, only what holds in all of its runs."""
    found: list[Observation] = []
    is_complete, steps = True, 0
    for scenario in scenarios:
        agreed: list[Observation] | None = None
        for trace in scenario.traces(instance.function):
            is_complete &= trace.is_complete
            steps += trace.steps
            seen = worst(
                Observation(rule.name, finding, instance, scenario, trace.shape)
                for rule in rules
                for finding in (*rule.check(trace), *rule.examine(trace, subject))
            )
            agreed = seen if agreed is None else mildest_in_common(agreed, seen)
            if not agreed:
                break
        found += agreed or ()
    return Evaluation(worst(found), is_complete, steps)


def _place(observation: Observation) -> Hashable:
    return observation.rule, observation.finding.site, observation.finding.subject


def worst(
    observations: Iterable[Observation], place: Callable[[Observation], Hashable] = _place
) -> list[Observation]:
    """One for each place: the worst, and of equals one whose block shape is known."""
    kept: dict[Hashable, Observation] = {}
    for each in observations:
        key = place(each)
        kept[key] = max(kept.get(key, each), each, key=_rank)
    return list(kept.values())


def mildest_in_common(first: list[Observation], second: list[Observation]) -> list[Observation]:
    others = {_place(each): each for each in second}
    return [min(each, others[_place(each)], key=_rank) for each in first if _place(each) in others]


def _rank(observation: Observation) -> tuple[int, bool, float]:
    severity, cost = observation.finding.weight
    return severity, bool(observation.scenario.evidence), cost
