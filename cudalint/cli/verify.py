"""`cudalint verify`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence

from cudalint.api.phrases import shape_text
from cudalint.api.verdicts import Result, RunSummary, SideRun
from cudalint.api.verifying import verify
from cudalint.cli.arguments import launch_and_build
from cudalint.cli.rewrite import refusal_text
from cudalint.cli.terminal import Painter, Progress, printable, write, write_json

_STYLES = {
    "equivalent": "success",
    "different": "error",
    "faulty": "error",
    "inconclusive": "warning",
}
_MOST_ARGUMENTS_SHOWN = 24


def run(options: Namespace) -> int:
    with Progress() as progress:
        verification = verify(
            options.path,
            against=options.against,
            kernel=options.kernel,
            against_kernel=options.against_kernel,
            apply=options.apply,
            fixes=not (options.apply or options.against or options.against_kernel),
            device=options.device,
            against_grid=options.against_grid,
            against_block=options.against_block,
            tolerance=options.tolerance,
            min_speedup=options.min_speedup,
            timeout=options.timeout,
            seed=options.seed,
            nvcc_flags=options.nvcc_flags,
            with_resources=not options.no_resources,
            progress=progress.show,
            **launch_and_build(options),
        )
    if options.format == "json":
        write_json(verification.to_json())
    else:
        paint = Painter(sys.stdout)
        shown = results = verification.results
        if not options.apply and any(each.spec for each in results):
            write("\n".join(_table(results, paint)))
            shown = tuple(each for each in results if each.verdict != "equivalent")
            print(end="\n" * bool(shown))
        if shown:
            write("\n\n".join(_described(each, paint) for each in shown))
        for refusal in verification.refusals:
            write(refusal_text(refusal, Painter(sys.stderr)), sys.stderr)
    return verification.exit_status


def _table(results: Sequence[Result], paint: Painter) -> Iterator[str]:
    """CPU time says nothing of a GPU's, so there the counts stand in for a speedup."""
    last = "speedup" if results[0].device == "gpu" else "global traffic (counted on the CPU)"
    rows = [("kernel", "fix", "verdict", last)]
    rows += (
        (printable(each.instance), each.spec or "(none; against itself)", each.verdict, _gain(each))
        for each in results
    )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = list(map(str.ljust, row, widths))
        cells[2] = paint(_STYLES[row[2]], cells[2]) if row[2] in _STYLES else cells[2]
        yield "  ".join(cells).rstrip()


def _gain(result: Result) -> str:
    if timing := result.timing:
        return f"{timing.median:.2f}x ({timing.low:.2f} to {timing.high:.2f}), {timing.words}"
    for run in result.runs if result.spec else ():
        if run.candidate and (old := run.original.counts) and (new := run.candidate.counts):
            requests = f"requests {old.global_requests} -> {new.global_requests}"
            return f"{requests}, sectors {old.sectors} -> {new.sectors}"
    return ""


def _described(result: Result, paint: Painter) -> str:
    verdict = paint(_STYLES[result.verdict], result.verdict)
    where = f"on the {result.device.upper()} ({printable(result.device_description)})"
    subject = f"{result.instance} after {result.spec}" if result.spec else result.instance
    title = f"{paint('bold', printable(subject))}: {verdict} {where}"
    return "\n".join([title, *(f"  {printable(line)}" for line in _details(result))])


def _details(result: Result) -> Iterator[str]:
    if result.reason:
        yield result.reason
    for fault in result.faults:
        here, there = (f"{p.path}:{p.line}" if p else "" for p in (fault.place, fault.other_place))
        yield f"{here and f'{here}: '}{fault.kind}: {fault.message}{there and f' (see {there})'}"
    if timing := result.timing:
        yield (
            f"{timing.words}: {timing.median:.2f}x "
            f"(95% interval {timing.low:.2f} to {timing.high:.2f}), "
            f"{timing.original_ms:.4g} ms -> {timing.candidate_ms:.4g} ms over {timing.runs} runs"
        )
    if result.is_too_slow:
        yield "that is short of --min-speedup"
    for number, summary in enumerate(result.runs, 1):
        yield from _run(number, summary)
    if result.verdict == "equivalent":
        loose = ", ".join(f"`{name}` to {each:g}" for name, each in result.tolerances.items())
        yield (
            f"compared bit for bit, but {loose} of its values' size"
            if loose
            else "compared bit for bit"
        )
    yield from _figures(result)
    yield from (f"the rewrite assumes {each}" for each in result.assumptions)
    if result.instances > 1:
        yield f"one of {result.instances} instantiations; choose with --kernel 'NAME<ARGUMENTS>'"
    if result.advice:
        yield f"help: {result.advice}"


def _run(number: int, run: RunSummary) -> Iterator[str]:
    values = [
        f"{name}={value:.7g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in run.arguments.items()
    ]
    more = ", ..." if len(values) > _MOST_ARGUMENTS_SHOWN else ""
    yield f"run {number}: {', '.join(values[:_MOST_ARGUMENTS_SHOWN])}{more}"
    launches = dict.fromkeys(_launch(side) for side in (run.original, run.candidate) if side)
    yield f"       {' -> '.join(launches)}"
    if run.shrunk:
        yield "       with " + ", ".join(
            f"{name} {old} made {new}" for name, (old, new) in run.shrunk.items()
        )
    if run.verdict == "inconclusive":
        yield f"       not counted: {run.reason}"


def _launch(side: SideRun) -> str:
    shared = f", {side.shared_bytes}" if side.shared_bytes else ""
    blocks = side.grid[0] * side.grid[1] * side.grid[2]
    covered = f", {side.blocks_run} of {blocks} blocks run" if side.blocks_run < blocks else ""
    source = f"from {side.launch}" if side.launch else "with no launch to go by"
    return f"<<<{shape_text(side.grid)}, {shape_text(side.block)}{shared}>>> {source}{covered}"


def _figures(result: Result) -> Iterator[str]:
    for number, run in enumerate(result.runs, 1):
        if run.candidate and (old := run.original.counts) and (new := run.candidate.counts):
            yield (
                f"in run {number}: global requests {old.global_requests} -> {new.global_requests}, "
                f"sectors {old.sectors} -> {new.sectors}, "
                f"shared requests {old.shared_requests} -> {new.shared_requests}, "
                f"bank conflicts {old.bank_conflicts} -> {new.bank_conflicts}"
            )
            break
    if result.resources:
        first, second = result.resources
        yield (
            f"on {result.architecture}: registers {first.registers} -> {second.registers}, "
            f"spills {first.spill_bytes} -> {second.spill_bytes} bytes, "
            f"shared memory {first.shared_bytes} -> {second.shared_bytes} bytes, "
            f"occupancy {first.occupancy:.0%} -> {second.occupancy:.0%}"
        )
