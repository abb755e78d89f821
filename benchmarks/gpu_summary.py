"""What `gpu_check.py` prints of its results."""

from collections.abc import Iterator
from typing import Any

Row = dict[str, Any]
MOST_OVERHEAD = 0.04


def summary(results: dict[str, Any]) -> Iterator[str]:
    yield from map(of_benchmark, results["benchmarks"])
    yield from of_predictions(results["predictions"])
    yield from map(of_tuning, results["tunings"])
    yield from map(of_selector, results["selectors"])
    for part, fixtures in results["not_reached"].items():
        yield f"No time was left for {', '.join(fixtures)}; run `make gpu-check PARTS={part}`."


def of_benchmark(row: Row) -> str:
    line = f"{row['fixture']:<20} {row.get('kernel', ''):<24} {row['verdict']}"
    if timing := row.get("timing"):
        line += (
            "  {median:.2f}x ({low:.2f} to {high:.2f}), "
            "{original_ms:.4f} ms to {candidate_ms:.4f} ms: {words}"
        ).format(**timing)
    return line


def of_predictions(rows: list[Row]) -> Iterator[str]:
    for row in rows:
        if not row.get("candidates"):
            yield f"{row['fixture']:<20} {row.get('verdict', 'nothing to try')}"
        for each in row.get("candidates", ()):
            measured = f"{each['measured']:.2f}x" if each["measured"] else "nothing"
            figures = f"predicted {each['predicted']:.2f}x, measured {measured}"
            yield f"{row['fixture']:<20} {figures}: {each['spec']}"
    if rows:
        wins = sum(bool(row.get("wins")) for row in rows)
        yield f"The predicted winner really wins for {wins} of {len(rows)} kernels."


def of_tuning(row: Row) -> str:
    if not row.get("winner"):
        return f"{row['fixture']:<20} {row.get('verdict', 'tune keeps the original')}"
    figures = "{median:.2f}x ({low:.2f} to {high:.2f})".format(**row["timing"])
    return f"{row['fixture']:<20} tune gains {figures}: {row['winner']}"


def of_selector(row: Row) -> str:
    if not row["ok"]:
        return f"{row['fixture']:<20} dispatch: {row['verdict']}"
    target = f"{'meets' if row['overhead'] < MOST_OVERHEAD else 'MISSES'} {MOST_OVERHEAD:.0%}"
    figures = f"{row['overhead']:+.1%} over {row['best']} in {row['launches']} launches"
    return f"{row['fixture']:<20} dispatch costs {figures}, which {target}"
