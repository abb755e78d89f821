"""What the text and the page both say."""

from collections.abc import Iterator

from cudalint.api.costs import STEPS_A_SECTOR, Figures, KernelCost
from cudalint.api.phrases import shape_text

LABELS = {
    "sectors": "sectors",
    "bank_conflicts": "bank conflicts",
    "divergent_branches": "divergent branches",
    "steps": "steps",
}
SHORT_LABELS = {**LABELS, "bank_conflicts": "conflicts", "divergent_branches": "divergent"}
LEGEND = (
    "Counts are of the source's accesses, before caches. An operation is 1 step, "
    f"a 32-byte sector is {STEPS_A_SECTOR}, and an N-way shared access is N."
)
_MOST_ARGUMENTS_SHOWN = 24


def launch_text(kernel: KernelCost) -> str:
    arguments = [f"{name}={value}" for name, value in kernel.arguments.items()]
    parts = [
        f"block {shape_text(kernel.block)}",
        f"grid {shape_text(kernel.grid) if kernel.grid else 'unknown'}",
        *arguments[:_MOST_ARGUMENTS_SHOWN],
        *["..."] * (len(arguments) > _MOST_ARGUMENTS_SHOWN),
    ]
    source = f"launched at {kernel.launch}" if kernel.launch else "no launch to go by"
    return f"{', '.join(parts)}; {source}"


def remarks(kernel: KernelCost) -> Iterator[tuple[str, str]]:
    """All that qualifies its figures, each under a label."""
    if kernel.missing:
        label = "counting needs" if kernel.figures.simulated else "totals need"
        yield label, " ".join(kernel.missing)
    yield from (("where", f"{name} is {what}") for name, what in kernel.trip_counts.items())
    yield from (("assumes", each) for each in kernel.assumptions)
    yield from (("leaves out", each) for each in kernel.omissions)


def difference(figures: Figures, name: str) -> str:
    """How the counted total stands to the measured one."""
    if not figures.counted or not figures.simulated or name not in figures.simulated:
        return ""
    measured = figures.simulated[name]
    excess = figures.counted[name].value - measured
    if not excess:
        return "none"
    is_worth_a_ratio = measured and abs(excess) * 1000 >= measured
    return f"{excess:+,} ({excess / measured:+,.1%})" if is_worth_a_ratio else f"{excess:+,}"


def is_contradicted(figures: Figures, name: str) -> bool:
    """A bound may well be above what was measured. No other difference is expected."""
    if not figures.counted or not figures.simulated or name not in figures.simulated:
        return False
    (counted, is_exact), measured = figures.counted[name], figures.simulated[name]
    return counted != measured if is_exact else counted < measured
