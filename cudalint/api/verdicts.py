"""What `verify` returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from cudalint.api.report import SCHEMA
from cudalint.api.rewriting import Refusal
from cudalint.verify.comparison import Mismatch
from cudalint.verify.device import Counts, Fault, Shape
from cudalint.verify.resources import Resources
from cudalint.verify.running import Verdict
from cudalint.verify.timing import Speedup

_EXIT_STATUS = {"equivalent": 0, "different": 1, "faulty": 1, "inconclusive": 2}


@dataclass(frozen=True)
class SideRun:
    grid: Shape
    block: Shape
    shared_bytes: int
    launch: str | None
    """The `path:line` that the grid and block come from; None if they were given or inferred."""
    blocks_run: int
    counts: Counts | None


@dataclass(frozen=True)
class RunSummary:
    """One set of inputs, and how each side was launched on it."""

    verdict: Verdict
    reason: str
    arguments: Mapping[str, int | float | str]
    """The original's. An array is described in words, such as "float[1024]"."""
    shrunk: Mapping[str, tuple[int, int]]
    """The host's sizes that were changed: from what, and to what."""
    original: SideRun
    candidate: SideRun | None


@dataclass(frozen=True)
class Result:
    kernel: str
    instance: str
    device: str
    device_description: str
    verdict: Verdict
    reason: str
    advice: str = ""
    instances: int = 1
    """Of the template; each one that was run has a result of its own."""
    mismatch: Mismatch | None = None
    faults: tuple[Fault, ...] = ()
    tolerances: Mapping[str, float] = field(default_factory=dict)
    """By array, where the comparison was not exact."""
    runs: tuple[RunSummary, ...] = ()
    timing: Speedup | None = None
    resources: tuple[Resources, Resources] | None = None
    architecture: str | None = None
    """What `resources` are for."""
    is_too_slow: bool = False
    """It fell short of the speedup that was required."""
    spec: str | None = None
    """The rewrites that made the candidate."""
    assumptions: tuple[str, ...] = ()
    """Theirs, which a run may not put to the test."""

    @property
    def speedup(self) -> float | None:
        return self.timing.median if self.timing else None


@dataclass(frozen=True)
class Verification:
    results: tuple[Result, ...]
    refusals: tuple[Refusal, ...] = ()

    @property
    def exit_status(self) -> int:
        """1 if any kernel failed or was refused, else 2 if any is inconclusive, else 0."""
        statuses = {_EXIT_STATUS[each.verdict] or int(each.is_too_slow) for each in self.results}
        return 1 if 1 in statuses or self.refusals else max(statuses, default=0)

    def to_json(self) -> dict[str, object]:
        results = [_json(each) for each in self.results]
        return {
            "schema": SCHEMA,
            "results": results,
            "refusals": [r._asdict() for r in self.refusals],
        }


def _json(result: Result) -> object:
    fields = asdict(result)
    fields["speedup"] = result.speedup
    for side in (run[each] for run in fields["runs"] for each in ("original", "candidate")):
        if side and side["counts"]:
            del side["counts"]["divergent_branches"]  # Verify does not have them counted.
    if result.timing:
        fields["timing"]["words"] = result.timing.words
    if result.resources:
        fields["resources"] = dict(zip(("original", "candidate"), fields["resources"], strict=True))
    return _finite(fields)


def _finite(value: object) -> object:
    """JSON has no NaN or infinity, so those become strings."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return str(value) if isinstance(value, float) and value - value != 0 else value
