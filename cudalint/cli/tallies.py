"""What `check` says last: how much it found, and what it fixed or could."""

from collections import Counter
from typing import TYPE_CHECKING

from cudalint import api
from cudalint.api.phrases import counted, plural
from cudalint.cli.terminal import printable

if TYPE_CHECKING:
    from cudalint.api.fixing import Fixing

_MOST_KERNELS_LISTED = 5


def tally(report: api.Report) -> str:
    unfinished = [kernel for kernel in report.kernels if kernel.reason]
    lines = [
        printable(f"note: {k.path}:{k.line}: `{k.name}` is {_extent(k)}: {k.reason}")
        for k in unfinished[:_MOST_KERNELS_LISTED]
    ]
    if len(unfinished) > len(lines):
        lines.append(f"note: so are {len(unfinished) - len(lines)} more; --format json lists them")
    lines += fixable_notes(report)
    if report.baselined:
        lines.append(f"note: the baseline hides {plural(report.baselined, 'finding')}")
    lines.append(f"Checked {plural(len(report.kernels), 'kernel')}: {counted(report.diagnostics)}.")
    return "\n".join(lines)


def statistics(report: api.Report) -> list[dict[str, object]]:
    """For each rule and severity, the commonest first."""
    counts = Counter((each.rule, each.severity) for each in report.diagnostics)
    fixable = Counter((x.rule, x.severity) for x in _with_fixes(report))
    return [
        {"rule": rule, "severity": severity, "count": count, "fixable": fixable[rule, severity]}
        for (rule, severity), count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    ]


def statistics_table(report: api.Report) -> list[str]:
    rows = statistics(report)
    heading: dict[str, object] = {key: key for key in ("count", "rule", "severity", "fixable")}
    width = max((len(str(each["rule"])) for each in rows), default=0)
    line = f"{{count:>5}}  {{rule:{width}}}  {{severity:8}}  {{fixable:>7}}"
    return [line.format_map(each) for each in [heading, *rows]] if rows else []


def fixes_made(fixing: "Fixing") -> str:
    lines = []
    for _, path, kernel, fix in fixing.fixed:
        lines.append(f"{path}: `{kernel}`: {fix.title}.")
        lines += (f"  assumes {each}" for each in fix.assumptions)
    count, files = len(fixing.fixed), plural(len(fixing.changes), "file")
    verb = "Applied" if fixing.is_written else "--fix would apply"
    outcome = f"{verb} {count} {'fix' if count == 1 else 'fixes'} in {files}."
    return "\n".join([*map(printable, lines), outcome if count else "No fix applies."])


def fixable_notes(report: api.Report) -> list[str]:
    safest: Counter[str] = Counter(
        min(fix.safety for fix in each.fixes) for each in _with_fixes(report)
    )
    return [
        f"note: {flags} can fix {plural(safest[safety], noun)}"
        for safety, flags, noun in (
            ("safe", "--fix", "warning"),
            ("unsafe", "--fix --unsafe-fixes", "more warning" if safest["safe"] else "warning"),
        )
        if safest[safety]
    ]


def _with_fixes(report: api.Report) -> list[api.Diagnostic]:
    return [each for each in report.diagnostics if each.fixes and each.is_fixed_unasked]


def _extent(kernel: api.KernelStatus) -> str:
    return "not checked" if kernel.status == "skipped" else "checked only in part"
