"""`cudalint tune`."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

from cudalint.api.phrases import plural
from cudalint.api.tuning import Tuning, tune
from cudalint.api.tuning.results import HeatMap, Standing
from cudalint.cli.arguments import launch_and_build
from cudalint.cli.diffs import write_diff
from cudalint.cli.terminal import Painter, Progress, printable, write, write_json

_CELL_WIDTH = 9
_NEAR_THE_BEST = 0.95


def run(options: Namespace) -> int:
    with Progress() as progress:
        tuning = tune(
            options.path,
            kernel=options.kernel,
            budget=options.budget,
            write=options.write,
            safe=options.safe,
            fresh=options.fresh,
            nvcc_flags=options.nvcc_flags,
            progress=progress.show,
            **launch_and_build(options),
        )
    if options.format == "json":
        write_json(tuning.to_json())
        return 0
    paint = Painter(sys.stdout)
    write(paint("bold", printable(f"{tuning.kernel} on {tuning.card}: {tuning.launch}")))
    parts = [
        map(printable, _ranked(tuning)),
        _heat_map(heat_map, paint) if (heat_map := tuning.heat_map) else (),
        map(printable, _outcome(tuning)),
    ]
    write("".join(f"\n{text}\n" for part in parts if (text := "\n".join(part))))
    write_diff(tuning.diff)
    write(_summary(tuning), sys.stderr)
    return 0


def _ranked(tuning: Tuning) -> Iterator[str]:
    rows = [("ms", "95% interval", "runs", "speedup", "predicted", "variant")]
    for each in (each for each in tuning.standings if each.runs):
        interval = "{:.4f} to {:.4f}".format(*each.interval) if each.interval else ""
        measured = f"{each.milliseconds:.4f}", interval, str(each.runs), _speedup(each)
        rows.append((*measured, f"{each.predicted_speedup:.2f}x", each.spec or "(the original)"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *figures, spec in rows:
        yield "  ".join(["", *map(str.rjust, figures, widths), spec])
    pruned = Counter(each.reason for each in tuning.standings if each.status == "pruned")
    yield from (f"  {count} pruned: {reason}" for reason, count in pruned.items())
    yield from (f"  dropped {x.spec}: {x.reason}" for x in tuning.standings if x.status == "failed")


def _heat_map(heat_map: HeatMap, paint: Painter) -> Iterator[str]:
    base, level, axis, cells = heat_map
    factors = sorted({factor for factor, _ in cells})
    strides = sorted({stride for _, stride in cells}, key=lambda each: each or 0)
    best = max(each.speedup or 0 for each in cells.values())

    def cell(standing: Standing | None) -> str:
        text = (_speedup(standing) or standing.status if standing else "").rjust(_CELL_WIDTH)
        if standing is None or standing.speedup is None:
            return text
        style = "warning" if standing.speedup >= 1 else "error"
        return paint(
            "success" if standing.speedup >= max(best * _NEAR_THE_BEST, 1) else style, text
        )

    yield printable(f"  coarsening {level}s along {axis}{f', after {base}' if base else ''}:")
    yield "  stride  factor" + "".join(str(each).rjust(_CELL_WIDTH) for each in factors)
    for stride in strides:
        row = "".join(cell(cells.get((factor, stride))) for factor in factors)
        yield f"  {stride or 'default':<14}{row}".rstrip()


def _speedup(standing: Standing) -> str:
    return f"{standing.speedup:.2f}x" if standing.speedup else ""


def _outcome(tuning: Tuning) -> Iterator[str]:
    if (final := tuning.final) is None:
        has_raced = any(each.spec and each.runs for each in tuning.standings)
        verdict = "beat" if has_raced else "was raced against"
        yield f"  No variant {verdict} the original, which is kept."
        return
    figures = f"{final.median:.2f}x ({final.low:.2f} to {final.high:.2f}), {final.words}"
    yield f"  Measured afresh, {tuning.finalist} is {figures}."
    if not tuning.applied:
        yield "  That is not a significant gain, so the original is kept."
    yield from (f"  {number}. {each.title}" for number, each in enumerate(tuning.applied, 1))
    yield from (f"  assumes {each}" for each in tuning.assumptions)


def _summary(tuning: Tuning) -> str:
    files = plural(len(tuning.changes), "file")
    outcome = f"Changed {files}." if tuning.is_written else f"--write would change {files}."
    return " ".join(
        [
            *["It went on from saved results; --fresh starts again."] * tuning.is_resumed,
            *["The budget ran out; run it again to go on."] * (not tuning.is_complete),
            outcome if tuning.changes else "Nothing was changed.",
        ]
    )
