"""Running the rules on the launches that are written in one file."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cudalint.analysis.launch_review import Launch
from cudalint.api.suppressions import Suppressions
from cudalint.api.surroundings import ProjectSurroundings
from cudalint.api.survey import Survey
from cudalint.api.targets import Target
from cudalint.rules.finding import Finding, Rule
from cudalint.source import Span


class LaunchFinding(NamedTuple):
    rule: str
    finding: Finding
    launch: Launch


def launch_findings(
    target: Target, found: Survey, rules: Sequence[Rule], used: set[Span]
) -> list[LaunchFinding]:
    """For each launch and rule the worst, over its callers and its kernel's instances.

    `used` is as for `Suppressions`.
    """
    worst: dict[object, LaunchFinding] = {}
    for launch in _launches(target, found):
        for rule in rules:
            for finding in rule.check_launch(launch):
                callers = [each.function for each in launch.site.callers]
                if Suppressions(callers, target.project.sources, used).cover(
                    rule.name, finding.site
                ):
                    continue
                key = rule.name, launch.site.span, launch.kernel.name
                if key not in worst or finding.weight > worst[key].finding.weight:
                    worst[key] = LaunchFinding(rule.name, finding, launch)
    return list(worst.values())


def _launches(target: Target, found: Survey) -> Iterator[Launch]:
    for unit, launches in found.launches:
        around = ProjectSurroundings(target, unit)
        made_up = {i.function for each in unit.kernels for i in each.instances if i.guessed}
        for kernel in sorted(launches, key=lambda each: each.symbol):
            for site in launches[kernel]:
                # Which of several kernels a pointer leads to may depend on the sizes.
                is_real = len(site.kernels) == 1 and site.callers[0].function not in made_up
                if is_real and site.span.path in found.launching_files:
                    yield Launch(site, kernel, around)
