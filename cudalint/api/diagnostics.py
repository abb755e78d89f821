"""Checking one file: from its kernels, through the rules, to lines and columns."""

from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache, partial, reduce
from typing import TYPE_CHECKING

from cudalint import ir
from cudalint.api import unused_comments
from cudalint.api.describing import Describer
from cudalint.api.grading import graded
from cudalint.api.launch_checks import launch_findings
from cudalint.api.report import Diagnostic, Fix, KernelStatus, Report
from cudalint.api.suppressions import Suppressions
from cudalint.api.survey import (
    Sighting,
    Survey,
    scenarios_among,
    survey_with_launches,
    survey_without_launches,
)
from cudalint.api.targets import Elsewhere, Target
from cudalint.frontend.load import reusing_parses
from cudalint.rewrites.legality import require_manageable
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject, Usage
from cudalint.rules import RULE_NAMES, rule_named
from cudalint.rules.evaluation import Evaluation, Observation, evaluate, mildest_in_common
from cudalint.rules.finding import no_findings
from cudalint.source import Span
from cudalint.source.generated import is_enclosed

if TYPE_CHECKING:
    from cudalint.api.offers import Attempt

_MOST_STEPS_A_KERNEL = 300_000
_MOST_INSTANCES = 64


@reusing_parses()
def check_file(target: Target, shown: Mapping[str, str]) -> Report:
    """`shown` has every file of this run, by real path, as the user wrote it."""
    check = FileCheck(target, shown)
    found = check.survey(shown)
    diagnostics, statuses = check.of_launches(found), []
    for sightings in found.kernels:
        own, status = check.of_kernel(sightings, check.subject(sightings))
        diagnostics += own
        statuses.append(status)
    diagnostics += check.of_comments(is_whole_file=True)
    return Report(tuple(check.confirmed(diagnostics)), tuple(statuses))


def diagnostics_of(target: Target, sightings: list[Sighting]) -> list[Diagnostic]:
    """Of one kernel, leaving out those of its launches."""
    check = FileCheck(target, {})
    return check.confirmed(check.of_kernel(sightings, check.subject(sightings))[0])


def fixes_offered(target: Target, sightings: list[Sighting]) -> list[Fix]:
    found = diagnostics_of(target, sightings)
    return list(dict.fromkeys(fix for each in found for fix in each.fixes))


class FileCheck:
    """The steps of `check_file`."""

    def __init__(self, target: Target, shown: Mapping[str, str]) -> None:
        self._target = target
        self._describer = Describer(target, shown)
        names = {*target.options.rules}
        if unused_comments.RULE in names:
            names |= unused_comments.rules_named_in(target)
        self._rules = [rule_named(name) for name in RULE_NAMES if name in names]
        self._used_comments: set[Span] = set()
        self._attempts: list[list[Attempt]] = []
        self._checked: list[tuple[ir.Kernel, KernelStatus]] = []
        self._launch_rules = [x for x in self._rules if x.check_launch is not no_findings]

    def survey(self, elsewhere: Container[str], only: Container[str] | None = None) -> Survey:
        """`elsewhere` has the files that are checked by themselves, and `only` kernels' names."""
        surveyor = survey_with_launches if self._launch_rules else survey_without_launches
        return surveyor(self._target, Elsewhere(self._target, elsewhere), only)

    def of_launches(self, found: Survey) -> list[Diagnostic]:
        findings = launch_findings(self._target, found, self._launch_rules, self._used_comments)
        return list(self._wanted(map(self._describer.of_launch, findings)))

    def of_comments(self, *, is_whole_file: bool) -> list[Diagnostic]:
        """Once the launches and the kernels have been checked."""
        if unused_comments.RULE not in self._target.options.rules:
            return []
        found = unused_comments.unused_comments(
            self._target, self._checked, self._used_comments, is_whole_file=is_whole_file
        )
        return list(self._wanted(found))

    def subject(self, sightings: list[Sighting]) -> Subject:
        target, views = self._target, [(each.unit, each.kernel) for each in sightings]
        scenarios_of = cache(partial(scenarios_among, sightings, target))
        unit, sources = sightings[0].unit.path, target.project.sources
        defines, is_fast = target.parse_options(unit).defines, target.has_fast_math(unit)
        return Subject(views, sources, defines, scenarios_of, Usage, has_fast_math=is_fast)

    def of_kernel(
        self, sightings: list[Sighting], subject: Subject, *, tries_every_fix: bool = True
    ) -> tuple[list[Diagnostic], KernelStatus]:
        """They have yet to be `confirmed`. The fixes that a finding needs are always tried."""
        proposals, status = self.proposals(sightings, subject)
        found, offers = [], None
        for diagnostic, specs in proposals:
            if specs and (tries_every_fix or rule_named(diagnostic.rule).needs_fix):
                # Most files have nothing to fix.
                from cudalint.api.drafting import Draft
                from cudalint.api.offers import Offers

                offers = offers or Offers(Draft(self._target, sightings))
                diagnostic = diagnostic._replace(fixes=offers.among(specs))
            found.append(diagnostic)
        if offers:
            self._attempts.append(offers.attempts)
        return found, status

    def proposals(
        self, sightings: list[Sighting], subject: Subject
    ) -> tuple[list[tuple[Diagnostic, list[str]]], KernelStatus]:
        """Each diagnostic without its fixes, and the specs that may turn out to be those."""
        kernel, describer, results = subject.kernel, self._describer, self._evaluate(subject)
        functions = [each.function for each in kernel.instances]
        suppressions = Suppressions(functions, subject.sources, self._used_comments, kernel.span)
        is_a_copy = is_enclosed(subject.sources[kernel.span.path], kernel.span)
        observed = [] if is_a_copy else _observations(kernel, results)
        audible = [x for x in observed if not suppressions.cover(x.rule, x.finding.site)]
        found = [
            (diagnostic, [spec.format(line=diagnostic.line) for spec in each.finding.fixes])
            for each in describer.one_a_line(kernel, audible)
            for diagnostic in self._wanted([describer.diagnostic(kernel, each)])
        ]
        status = describer.status(sightings, results)
        self._checked.append((kernel, status))
        return found, status

    def confirmed(self, found: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Without the fixes whose results do not parse, or the findings that needed those."""
        unsound = []
        if self._attempts:
            from cudalint.api.offers import unparsable

            unsound, self._attempts = unparsable(self._target, self._attempts), []
        kept = (x._replace(fixes=tuple(f for f in x.fixes if f not in unsound)) for x in found)
        return [each for each in kept if each.fixes or not rule_named(each.rule).needs_fix]

    def _wanted(self, found: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
        """With the severities that the settings give them."""
        options = self._target.options
        for each in found:
            if each.rule in options.rules and not options.settings.ignores(each.rule, each.path):
                severity = graded(each.rule, each.severity, each.metrics, options.settings)
                yield each._replace(severity=severity)

    def _evaluate(self, subject: Subject) -> list[Evaluation]:
        """One for each instance, in order; or for a spread of them, if the steps run out."""
        rules, instances = self._rules, subject.instances
        try:
            require_manageable(subject.kernel)
        except RefusalError:
            rules = [each for each in rules if not each.needs_fix]
        results: dict[int, Evaluation] = {}
        steps = 0
        for at in _spread_out(len(instances))[:_MOST_INSTANCES]:
            if steps > _MOST_STEPS_A_KERNEL:
                break
            results[at] = evaluate(
                instances[at], subject.scenarios_of(instances[at]), rules, subject
            )
            steps += results[at].steps
        return [results[at] for at in sorted(results)]


def _spread_out(count: int) -> list[int]:
    """0, then the middle, then the quarters, and so on."""
    return sorted(range(count), key=lambda position: f"{position:032b}"[::-1])


def _observations(kernel: ir.Kernel, results: list[Evaluation]) -> list[Observation]:
    """What holds for any real instance, or else for all of the guessed ones."""
    found = [result.observations for result in results]
    if kernel.instances and kernel.instances[0].guessed:
        return reduce(mildest_in_common, found)
    return [each for observations in found for each in observations]
