"""`cudalint optimize`."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from cudalint.api.optimizations import Estimate, KernelOptimization, Optimization
from cudalint.api.optimizing import optimize
from cudalint.api.phrases import plural, shape_text
from cudalint.cli.arguments import launch_and_build
from cudalint.cli.diffs import write_diff
from cudalint.cli.terminal import Painter, Progress, printable, write, write_json


def run(options: Namespace) -> int:
    with Progress() as progress:
        optimization = optimize(
            options.path,
            kernel=options.kernel,
            write=options.write,
            allow_unverified=options.allow_unverified,
            safe=options.safe,
            device=options.device,
            with_resources=not options.no_resources,
            progress=progress.show,
            **launch_and_build(options),
        )
    if options.format == "json":
        write_json(optimization.to_json())
    else:
        paint = Painter(sys.stdout)
        for result in optimization.results:
            heading, *details = map(printable, _described(result))
            write("\n".join([paint("bold", heading), *details, ""]))
        write_diff(optimization.diff)
        write(_summary(optimization), sys.stderr)
    return optimization.exit_status


def _described(result: KernelOptimization) -> Iterator[str]:
    """No line starts as a diff's does, so that `patch` takes the whole output."""
    original, winner = result.original, result.winner
    if original is None:
        yield f"{result.kernel}: not optimized: {result.problem}"
        return
    if winner is None:
        verdict = "is predicted to be worth it" if result.tried else "applies"
        yield f"{result.kernel}: left alone; no rewrite {verdict}"
        yield f"  It is limited by {original.limited_by}."
    else:
        yield f"{result.kernel}: predicted {winner.predicted_speedup:.1f}x faster, by {winner.spec}"
        for number, step in enumerate(result.applied, 1):
            yield f"  {number}. {step.title}"
            yield from (f"     note: {each}" for each in step.notes)
        yield ""
        yield from _before_and_after(original, winner.estimate)
        yield ""
    yield from (f"  assumes {each}" for each in result.assumptions)
    yield from (f"  predicted with {each}" for each in result.premises)
    if result.runners_up:
        yield f"  {'runners-up' if winner else 'the best'}, of {result.tried} tried:"
    for each in result.runners_up:
        yield f"    predicted {each.predicted_speedup:.2f}x: {each.spec}"
        yield f"      lost because {each.lost_because}"
    yield from (f"  {name} does not apply: {reason}" for name, reason in result.refusals)
    yield from _verdicts(result)


def _before_and_after(before: Estimate, after: Estimate) -> Iterator[str]:
    registers = "registers (ptxas)" if after.registers_from == "ptxas" else "registers (a guess)"
    names = "", "grid", "block", "sectors", "bank conflicts", "barriers", "shared bytes"
    columns = [
        (*names, registers, "occupancy", "limited by"),
        ("before", *_cells(before)),
        ("after", *_cells(after)),
    ]
    widths = [max(map(len, each)) for each in columns]
    for row in zip(*columns, strict=True):
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


def _cells(estimate: Estimate) -> Iterator[str]:
    yield from map(shape_text, (estimate.grid, estimate.block))
    counts = estimate.sectors, estimate.bank_conflicts, estimate.barriers, estimate.shared_bytes
    yield from (f"{each:,}" for each in (*counts, estimate.registers))
    yield f"{estimate.occupancy:.0%}"
    yield estimate.limited_by


def _verdicts(result: KernelOptimization) -> Iterator[str]:
    verification = result.verification
    for each in verification.results if verification else ():
        reason = f": {each.reason}" if each.reason else ""
        yield f"  verify: {each.instance} is {each.verdict} on the {each.device.upper()}{reason}"
        if timing := each.timing:
            interval = f"{timing.low:.2f} to {timing.high:.2f}"
            yield f"  measured: {timing.median:.2f}x ({interval}), {timing.words}"
    if verification and result.is_withheld:
        advice = "; --allow-unverified writes it anyway" * (verification.exit_status == 2)
        yield f"  It was not written{advice}."


def _summary(optimization: Optimization) -> str:
    files = plural(len(optimization.changes), "file")
    if not optimization.changes:
        outcome = "Nothing was changed."
    elif optimization.is_written:
        outcome = f"Changed {files}."
    else:
        outcome = f"--write would verify this, and change {files}."
    return f"Predictions are for {optimization.card}; they are not measurements. {outcome}"
