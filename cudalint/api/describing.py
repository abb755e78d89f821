"""From what the rules found to diagnostics, with their lines and columns."""

import os
from collections.abc import Hashable, Mapping

from cudalint import ir
from cudalint.analysis.launch_review import least_shape
from cudalint.api.launch_checks import LaunchFinding
from cudalint.api.report import NO_BLOCK, Block, Diagnostic, KernelStatus, Location, Status
from cudalint.api.survey import (
    Sighting,
)
from cudalint.api.targets import Target
from cudalint.rules import wording
from cudalint.rules.evaluation import Evaluation, Observation, worst
from cudalint.rules.finding import Finding
from cudalint.source import Span


class Describer:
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
        return self._of_finding(rule, finding, span, kernel.name)._replace(
            assumptions=tuple(assumptions),
            instance=instance.name,
            block=Block(shape, scenario.evidence or None, launch),
            related=tuple(related),
        )

    def of_launch(self, found: LaunchFinding) -> Diagnostic:
        rule, finding, launch = found
        span, kernel = finding.site.span, launch.kernel
        verb = "defined" if kernel.is_defined else "declared"
        related = [self._locate(kernel.span, f"`{kernel.name}` is {verb}")]
        for stage in reversed(launch.route[:-1]):
            if len(stage.exits) == 1:
                related.append(
                    self._locate(stage.exits[0].span, f"called by `{stage.function.name}`")
                )
        block = launch.blocks[0]
        source = None if None in block else "the launch"
        return self._of_finding(rule, finding, span, kernel.name)._replace(
            block=Block(least_shape(block), source, self._locate(span, "launched")),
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

    def _of_finding(self, rule: str, finding: Finding, span: Span, kernel: str) -> Diagnostic:
        start, end = self._locate(span), self._locate(span._replace(start=span.end))
        return Diagnostic(
            rule=rule,
            severity=finding.severity,
            path=start.path,
            line=start.line,
            column=start.column,
            end_line=end.line,
            end_column=end.column,
            kernel=kernel,
            message=finding.message,
            metrics=dict(finding.metrics),
            assumptions=tuple(sorted(finding.assumptions)),
            fixes=(),
            label=finding.label,
            advice=finding.advice,
            instance=kernel,
            block=NO_BLOCK,
            related=(),
        )

    def _locate(self, span: Span, message: str = "") -> Location:
        line, column = self._sources[span.path].position(span.start)
        path = self._shown.get(span.path) or self._target.shown_path(span.path)
        return Location(message, path, line, column)
