"""Checking one file: from its kernels, through the rules, to lines and columns."""

import os
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from functools import cache, partial, reduce

from cudalint import ir
from cudalint.analysis.launch_review import least_shape
from cudalint.api import unused_comments
from cudalint.api.grading import graded
from cudalint.api.launch_checks import LaunchFinding, launch_findings
from cudalint.api.report import Block, Diagnostic, Fix, KernelStatus, Location, Report, Status
from cudalint.api.suppressions import Suppressions
from cudalint.api.survey import (
    Sighting,
    Survey,
    scenarios_among,
    survey_with_launches,
    survey_without_launches,
)
from cudalint.api.targets import Elsewhere, Target
from cudalint.rewrites.subject import Subject, Usage
from cudalint.rules import RULE_NAMES, rule_named, wording
from cudalint.rules.evaluation import Evaluation, Observation, evaluate, mildest_in_common, worst
from cudalint.rules.finding import no_findings
from cudalint.source import Span

_MOST_STEPS_A_KERNEL = 1_000_000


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
    return Report(tuple(diagnostics), tuple(statuses))


def diagnostics_of(target: Target, sightings: list[Sighting]) -> list[Diagnostic]:
    """Of one kernel, leaving out those of its launches."""
    check = FileCheck(target, {})
    return check.of_kernel(sightings, check.subject(sightings))[0]


def fixes_offered(target: Target, sightings: list[Sighting]) -> list[Fix]:
    found = diagnostics_of(target, sightings)
    return list(dict.fromkeys(fix for each in found for fix in each.fixes))


class FileCheck:
    """The steps of `check_file`."""

    def __init__(self, target: Target, shown: Mapping[str, str]) -> None:
        self._target = target
        self._writer = _Writer(target, shown)
        names = {*target.options.rules}
        if unused_comments.RULE in names:
            names |= unused_comments.rules_named_in(target)
        self._rules = [rule_named(name) for name in RULE_NAMES if name in names]
        self._used_comments: set[Span] = set()
        self._checked: list[tuple[ir.Kernel, KernelStatus]] = []
        self._launch_rules = [x for x in self._rules if x.check_launch is not no_findings]

    def survey(self, elsewhere: Container[str], only: Container[str] | None = None) -> Survey:
        """`elsewhere` has the files that are checked by themselves, and `only` kernels' names."""
        surveyor = survey_with_launches if self._launch_rules else survey_without_launches
        return surveyor(self._target, Elsewhere(self._target, elsewhere), only)

    def of_launches(self, found: Survey) -> list[Diagnostic]:
        findings = launch_findings(self._target, found, self._launch_rules, self._used_comments)
        return list(self._wanted(map(self._writer.of_launch, findings)))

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
        """The fixes of a finding that is dropped without one are always tried."""
        kernel, writer, results = subject.kernel, self._writer, self._evaluate(subject)
        functions = [each.function for each in kernel.instances]
        suppressions = Suppressions(functions, subject.sources, self._used_comments, kernel.span)
        observed = _observations(kernel, results)
        audible = [x for x in observed if not suppressions.cover(x.rule, x.finding.site)]
        found, tried = [], None
        for each in writer.one_a_line(kernel, audible):
            diagnostic = next(self._wanted([writer.diagnostic(kernel, each)]), None)
            if not diagnostic:
                continue
            needs_fix = rule_named(each.rule).needs_fix
            specs = [spec.format(line=diagnostic.line) for spec in each.finding.fixes]
            if specs and (tries_every_fix or needs_fix):
                from cudalint.api.drafting import Draft, Offers  # Most files have nothing to fix.

                tried = tried or Offers(Draft(self._target, sightings))
                diagnostic = diagnostic._replace(fixes=tried.among(specs))
            if diagnostic.fixes or not needs_fix:
                found.append(diagnostic)
        status = writer.status(sightings, results)
        self._checked.append((kernel, status))
        return found, status

    def _wanted(self, found: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
        """With the severities that the settings give them."""
        options = self._target.options
        for each in found:
            if each.rule in options.rules and not options.settings.ignores(each.rule, each.path):
                severity = graded(each.rule, each.severity, each.metrics, options.settings)
                yield each._replace(severity=severity)

    def _evaluate(self, subject: Subject) -> list[Evaluation]:
        """One for each instance, until the kernel has used up its steps."""
        results, steps = [], 0
        for instance in subject.instances:
            if steps > _MOST_STEPS_A_KERNEL:
                break
            results.append(evaluate(instance, subject.scenarios_of(instance), self._rules, subject))
            steps += results[-1].steps
        return results


def _observations(kernel: ir.Kernel, results: list[Evaluation]) -> list[Observation]:
    """What holds for any real instance, or else for all of the guessed ones."""
    found = [result.observations for result in results]
    if kernel.instances and kernel.instances[0].guessed:
        return reduce(mildest_in_common, found)
    return [each for observations in found for each in observations]


class _Writer:
    def __init__(self, target: Target, shown: Mapping[str, str]) -> None:
        self._sources = target.project.sources
        self._shown = shown
        self._target = target

    def one_a_line(self, kernel: ir.Kernel, observations: list[Observation]) -> list[Observation]:
        def line_of(each: Observation) -> Hashable:
            span = each.finding.site.within(kernel.span.path)
            return each.rule, self._locate(span).line, each.finding.subject

        return worst(observations, line_of)

    def diagnostic(self, kernel: ir.Kernel, observation: Observation) -> Diagnostic:
        rule, finding, instance, scenario, shape = observation
        span = finding.site.within(kernel.span.path)
        start, end = self._locate(span), self._locate(span._replace(start=span.end))
        related = [self._locate(site.within(span.path), text) for text, site in finding.related]
        if (
            finding.site.calls
            and finding.site.calls[0].path == span.path
            and finding.site.calls[0] != span
        ):
            related.append(self._locate(finding.site.calls[0], f"called by `{kernel.name}`"))
        assumptions = wording.condensed(finding.assumptions)
        if not scenario.evidence:
            assumptions.append("the block has a usual shape, since no launch gives its size")
        if any(function.losses for function in ir.reachable(instance.function)):
            assumptions.append("the code that did not parse makes no difference here")
        if instance.guessed:
            assumptions.append(
                "the template's arguments are typical, since nothing instantiates it"
            )
        launch = self._locate(scenario.launch, "launched") if scenario.launch else None
        return Diagnostic(
            rule=rule,
            severity=finding.severity,
            path=start.path,
            line=start.line,
            column=start.column,
            end_line=end.line,
            end_column=end.column,
            kernel=kernel.name,
            message=finding.message,
            metrics=dict(finding.metrics),
            assumptions=tuple(assumptions),
            fixes=(),
            label=finding.label,
            advice=finding.advice,
            instance=instance.name,
            block=Block(shape, scenario.evidence or None, launch),
            related=tuple(related),
        )

    def of_launch(self, found: LaunchFinding) -> Diagnostic:
        rule, finding, launch = found
        span, kernel = finding.site.span, launch.kernel
        start, end = self._locate(span, "launched"), self._locate(span._replace(start=span.end))
        verb = "defined" if kernel.is_defined else "declared"
        related = [self._locate(kernel.span, f"`{kernel.name}` is {verb}")]
        for stage in reversed(launch.route[:-1]):
            if len(stage.exits) == 1:
                related.append(
                    self._locate(stage.exits[0].span, f"called by `{stage.function.name}`")
                )
        block = launch.blocks[0]
        return Diagnostic(
            rule=rule,
            severity=finding.severity,
            path=start.path,
            line=start.line,
            column=start.column,
            end_line=end.line,
            end_column=end.column,
            kernel=kernel.name,
            message=finding.message,
            metrics=dict(finding.metrics),
            assumptions=tuple(sorted(finding.assumptions)),
            fixes=(),
            label=finding.label,
            advice=finding.advice,
            instance=kernel.name,
            block=Block(least_shape(block), None if None in block else "the launch", start),
            related=tuple(related),
        )

    def status(self, sightings: list[Sighting], results: list[Evaluation]) -> KernelStatus:
        kernel = sightings[0].kernel
        reason = kernel.problem
        if loss := next(sightings[0].losses, None):
            where = self._locate(loss.span)
            reason = f"{os.path.basename(where.path)}:{where.line}: {loss.reason}"
        elif not all(result.is_complete for result in results):
            reason = "it is too long to follow to the end"
        status: Status = "skipped" if not kernel.instances else "partial" if reason else "analyzed"
        instances = sum(len(each.kernel.instances) for each in sightings)
        if not reason and len(results) < instances:
            reason = f"only {len(results)} of its {instances} instantiations were followed"
        at = self._locate(kernel.name_span)
        return KernelStatus(at.path, kernel.name, at.line, at.column, status, reason)

    def _locate(self, span: Span, message: str = "") -> Location:
        line, column = self._sources[span.path].position(span.start)
        path = self._shown.get(span.path) or self._target.shown_path(span.path)
        return Location(message, path, line, column)
