"""`cudalint dispatch`."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from cudalint.api.dispatches import Dispatch
from cudalint.api.dispatching import dispatch
from cudalint.api.phrases import plural
from cudalint.cli.arguments import launch_and_build
from cudalint.cli.diffs import write_diff
from cudalint.cli.rewrite import refusal_text
from cudalint.cli.terminal import Painter, Progress, printable, write, write_json


def run(options: Namespace) -> int:
    with Progress() as progress:
        result = dispatch(
            options.path,
            kernel=options.kernel,
            variants=options.variants,
            mode=options.mode,
            flow=options.flow,
            write=options.write,
            progress=progress.show,
            **launch_and_build(options),
        )
    if options.format == "json":
        write_json(result.to_json())
    elif result.refusal:
        write(refusal_text(result.refusal, Painter(sys.stderr)), sys.stderr)
    else:
        write_diff(result.diff)
        write("\n".join(map(printable, _summary(result))), sys.stderr)
    return result.exit_status


def _summary(result: Dispatch) -> Iterator[str]:
    launches = "1 launch" if result.launches == 1 else f"{result.launches} launches"
    yield f"`{result.selector}` takes {launches} of `{result.kernel}`, and chooses among:"
    for number, variant in enumerate(result.variants):
        yield f"  {number}  {variant.spec or 'the original'}"
        yield from (f"       note: {note}" for each in variant.applied for note in each.notes)
    yield f"The mode is {result.mode}, because {result.mode_reason}. The flow is {result.flow}."
    yield from (f"  note: {each}" for each in result.notes)
    yield from (f"  assumes {each}" for each in result.assumptions)
    files = plural(len(result.changes), "file")
    if not result.changes:
        yield "The files are up to date."
    else:
        yield f"Changed {files}." if result.is_written else f"--write would change {files}."
