"""`cudalint check`."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from cudalint import api
from cudalint.cli.diffs import write_diff
from cudalint.cli.frames import concise, framed
from cudalint.cli.tallies import fixes_made, tally
from cudalint.cli.terminal import Painter, print_error, write, write_json
from cudalint.source import Sources

if TYPE_CHECKING:
    from cudalint.api.fixing import Fixing

_KEYWORDS = ("select", "ignore", "include", "defines", "arch", "block", "jobs")


def run(options: Namespace) -> int:
    keywords = {name: getattr(options, name) for name in _KEYWORDS}
    fixing = None
    if options.fix or options.diff:
        from cudalint.api.fixing import fix

        fixing = fix(options.paths, unsafe=options.unsafe_fixes, write=not options.diff, **keywords)
    report = fixing.report if fixing else api.check(options.paths, **keywords)
    if options.format == "json":
        write_json((fixing or report).to_json())
    else:
        _write_results(report, fixing, is_concise=options.format == "concise")
    sys.stdout.flush()
    for error in report.errors:
        print_error(f"{error.path}: {error.message}")
    if fixing and options.format != "json":
        write(fixes_made(fixing), sys.stderr)
    if options.format == "text" and not options.diff and (report.kernels or not report.errors):
        write(tally(report), sys.stderr)
    return report.exit_status


def _write_results(report: api.Report, fixing: "Fixing | None", *, is_concise: bool) -> None:
    """A preview is the diff alone, so that `patch` can take it."""
    is_preview = fixing is not None and not fixing.is_written
    if fixing and (is_preview or not is_concise):
        write_diff(fixing.diff)
    paint, sources = Painter(sys.stdout), Sources()
    for each in () if is_preview else report.diagnostics:
        write(concise(each, paint) if is_concise else framed(each, sources[each.path], paint))
