"""`cudalint check`."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from cudalint import api
from cudalint.api.phrases import plural
from cudalint.cli.diffs import write_diff
from cudalint.cli.frames import concise, framed
from cudalint.cli.tallies import fixable_notes, fixes_made, statistics, statistics_table, tally
from cudalint.cli.terminal import Painter, ProgressBar, print_error, printable, write, write_json
from cudalint.errors import CudalintError
from cudalint.source import Sources

if TYPE_CHECKING:
    from cudalint.api.fixing import Fixing

_KEYWORDS = ("select", "ignore", "include", "defines", "arch", "block", "build", "baseline", "jobs")


def run(options: Namespace) -> int:
    _require_compatible(options)
    keywords = {name: getattr(options, name) for name in _KEYWORDS}
    fixing = None
    with ProgressBar() as bar:
        if options.fix or options.diff:
            from cudalint.api.fixing import fix

            keywords |= {"unsafe": options.unsafe_fixes, "write": not options.diff}
            fixing = fix(options.paths, progress=bar.show, **keywords)
            report = fixing.report
        else:
            keywords["cache"] = not options.no_cache
            report = api.check(options.paths, progress=bar.show, **keywords)
    if options.write_baseline:
        return _record(report, options)
    _write_results(report, fixing, options)
    sys.stdout.flush()
    _print_errors(report)
    if fixing and options.format != "json":
        write(fixes_made(fixing), sys.stderr)
    if options.format == "text" and not options.diff and (report.kernels or not report.errors):
        write(tally(report), sys.stderr)
    elif options.format == "text" and fixing and not fixing.fixed:
        for note in fixable_notes(report):
            write(note, sys.stderr)
    return report.exit_status


def _require_compatible(options: Namespace) -> None:
    if options.write_baseline and (options.fix or options.diff or options.baseline):
        raise CudalintError("--write-baseline records all that there is, so give it by itself")
    if options.format in ("sarif", "github") and (options.diff or options.statistics):
        flag = "--diff" if options.diff else "--statistics"
        raise CudalintError(f"{flag} has no {options.format} form; use --format text or json")


def _record(report: api.Report, options: Namespace) -> int:
    from cudalint.api.baseline import write_baseline

    def is_selected(rule: str) -> bool:
        return (options.select is None or rule in options.select) and rule not in options.ignore

    count = write_baseline(options.write_baseline, report, options.paths, is_selected)
    _print_errors(report)
    write(printable(f"{options.write_baseline} now holds {plural(count, 'finding')}."), sys.stderr)
    return 2 if report.errors else 0


def _print_errors(report: api.Report) -> None:
    for error in report.errors:
        print_error(f"{error.path}: {error.message}")


def _write_results(report: api.Report, fixing: "Fixing | None", options: Namespace) -> None:
    if options.format == "json":
        counts = {"statistics": statistics(report)} if options.statistics else {}
        write_json((fixing or report).to_json() | counts)
    elif options.format == "sarif":
        from cudalint.cli.sarif import sarif

        write_json(sarif(report))
    elif options.format == "github":
        from cudalint.cli.github import annotation, error_annotation

        for line in (*map(annotation, report.diagnostics), *map(error_annotation, report.errors)):
            write(line)
    elif fixing and not fixing.is_written:
        write_diff(fixing.diff)  # Alone, so that `patch` can take it.
    elif options.statistics:
        for line in statistics_table(report):
            write(line)
    else:
        _write_findings(report, fixing, is_concise=options.format == "concise")


def _write_findings(report: api.Report, fixing: "Fixing | None", *, is_concise: bool) -> None:
    if fixing and not is_concise:
        write_diff(fixing.diff, is_for_reading=True)
    paint, sources = Painter(sys.stdout), Sources()
    for each in report.diagnostics:
        write(concise(each, paint) if is_concise else framed(each, sources[each.path], paint))
