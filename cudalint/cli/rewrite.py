"""`cudalint rewrite`."""

import sys
from argparse import Namespace

from cudalint.api.phrases import plural
from cudalint.api.rewriting import Refusal, Rewriting, rewrite
from cudalint.cli.diffs import write_diff
from cudalint.cli.terminal import Painter, printable, write, write_json


def run(options: Namespace) -> int:
    rewriting = rewrite(
        options.path,
        kernel=options.kernel,
        apply=options.apply,
        write=options.write,
        include=options.include,
        defines=options.defines,
        arch=options.arch,
        build=options.build,
        block=options.block,
    )
    if options.format == "json":
        write_json(rewriting.to_json())
    elif rewriting.refusal:
        write(refusal_text(rewriting.refusal, Painter(sys.stderr)), sys.stderr)
    else:
        write_diff(rewriting.diff)
        write(_summary(rewriting), sys.stderr)
    return rewriting.exit_status


def refusal_text(refusal: Refusal, paint: Painter) -> str:
    place = f"{printable(refusal.path)}:{refusal.line}:{refusal.column}"
    heading = paint("error", f"refused `{printable(refusal.spec)}`")
    return f"{place}: {heading}: {printable(refusal.reason)}"


def _summary(rewriting: Rewriting) -> str:
    lines = [f"{each.title}." for each in rewriting.applied]
    lines += [f"  note: {note}" for each in rewriting.applied for note in each.notes]
    lines += [f"  assumes {each}" for each in rewriting.assumptions]
    files = plural(len(rewriting.changes), "file")
    outcome = f"Changed {files}." if rewriting.is_written else f"--write would change {files}."
    return "\n".join([*map(printable, lines), f"The rewrite is {rewriting.safety}. {outcome}"])
