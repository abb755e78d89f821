"""`cudalint check`."""

import sys
from argparse import Namespace
from collections import Counter

from cudalint import api
from cudalint.cli.frames import concise, framed
from cudalint.cli.terminal import Painter, plural, print_error, printable, write, write_json
from cudalint.source import Sources

_MOST_KERNELS_LISTED = 5


def run(options: Namespace) -> int:
    report = api.check(
        options.paths,
        select=options.select,
        ignore=options.ignore or (),
        include=options.include,
        defines=options.defines,
        arch=options.arch,
        block=options.block,
        jobs=options.jobs,
    )
    if options.format == "json":
        write_json(report.to_json())
    else:
        paint, sources = Painter(sys.stdout), Sources()
        for each in report.diagnostics:
            is_concise = options.format == "concise"
            write(concise(each, paint) if is_concise else framed(each, sources[each.path], paint))
    sys.stdout.flush()
    for error in report.errors:
        print_error(f"{error.path}: {error.message}")
    if options.format == "text" and (report.kernels or not report.errors):
        write(_summary(report), sys.stderr)
    return report.exit_status


def _summary(report: api.Report) -> str:
    unfinished = [kernel for kernel in report.kernels if kernel.reason]
    lines = [
        printable(f"note: {k.path}:{k.line}: `{k.name}` is {_extent(k)}: {k.reason}")
        for k in unfinished[:_MOST_KERNELS_LISTED]
    ]
    if len(unfinished) > len(lines):
        lines.append(f"note: so are {len(unfinished) - len(lines)} more; --format json lists them")
    counts = Counter(diagnostic.severity for diagnostic in report.diagnostics)
    found = [plural(counts[each], each) for each in ("error", "warning", "hint") if each in counts]
    lines.append(
        f"Checked {plural(len(report.kernels), 'kernel')}: {', '.join(found) or 'no findings'}."
    )
    return "\n".join(lines)


def _extent(kernel: api.KernelStatus) -> str:
    return "not checked" if kernel.status == "skipped" else "checked only in part"
