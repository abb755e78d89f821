"""A finding's severity, under the settings' thresholds and choices."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from cudalint.project import Settings
from cudalint.rules import HINT_RULES, SEVERITIES, Severity


class Measure(NamedTuple):
    least: int
    """Below this the rule finds nothing."""
    of: Callable[[Mapping[str, int]], float]
    grades_hints: bool
    """Whether the measure alone made a finding a hint."""


MEASURES = {
    "bank-conflict": Measure(2, lambda metrics: metrics["ways"], grades_hints=True),
    "uncoalesced-access": Measure(
        2, lambda metrics: metrics["sectors"] / metrics["ideal_sectors"], grades_hints=False
    ),
}


def graded(
    rule: str, severity: Severity, metrics: Mapping[str, int], settings: Settings
) -> Severity:
    """A rule's lesser findings stay hints, whatever its severity is set to."""
    if rule in settings.thresholds and (severity != "hint" or MEASURES[rule].grades_hints):
        is_reached = MEASURES[rule].of(metrics) >= settings.thresholds[rule]
        severity = "warning" if is_reached else "hint"
    if severity == "hint" and rule not in HINT_RULES:
        return severity
    return next((each for each in SEVERITIES if each == settings.severity.get(rule)), severity)
