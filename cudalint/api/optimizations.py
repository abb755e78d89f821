"""What `optimize` returns. Every speedup in it is the cost model's prediction."""

from typing import Literal, NamedTuple

from cudalint.api.editing.values import Shape
from cudalint.api.report import SCHEMA, safety_of
from cudalint.api.rewriting import Applied
from cudalint.api.verdicts import Verification
from cudalint.source.changes import Change


class Estimate(NamedTuple):
    """One version of a kernel. Counts are for the whole launch."""

    grid: Shape
    block: Shape
    sectors: int
    bank_conflicts: int
    barriers: int
    shared_bytes: int
    registers: int
    registers_from: Literal["ptxas", "guess"]
    occupancy: float
    limited_by: str


class Candidate(NamedTuple):
    spec: str
    """For `rewrite --apply` and `verify --apply`."""
    predicted_speedup: float
    estimate: Estimate
    lost_because: str = ""

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "estimate": self.estimate._asdict()}


class KernelOptimization(NamedTuple):
    kernel: str
    original: Estimate | None = None
    """None if it could not be costed, for the reason in `problem`."""
    winner: Candidate | None = None
    """None if it is best left alone."""
    applied: tuple[Applied, ...] = ()
    runners_up: tuple[Candidate, ...] = ()
    refusals: tuple[tuple[str, str], ...] = ()
    """The rewrites that never applied, each with its reason."""
    tried: int = 0
    premises: tuple[str, ...] = ()
    """What the prediction rests on."""
    diff: str = ""
    verification: Verification | None = None
    is_withheld: bool = False
    """It was to be written, and did not verify."""
    problem: str = ""

    @property
    def assumptions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each for step in self.applied for each in step.assumptions))

    @property
    def exit_status(self) -> int:
        if self.is_withheld and self.verification:
            return self.verification.exit_status
        return 2 if self.problem else 0

    def to_json(self) -> dict[str, object]:
        return {
            "kernel": self.kernel,
            "original": self.original._asdict() if self.original else None,
            "winner": self.winner.to_json() if self.winner else None,
            "applied": [
                {"spec": each.spec, "title": each.title, "notes": list(each.notes)}
                for each in self.applied
            ],
            "safety": safety_of(self.assumptions) if self.winner else None,
            "assumptions": list(self.assumptions),
            "runners_up": [each.to_json() for each in self.runners_up],
            "refusals": [{"rewrite": name, "reason": why} for name, why in self.refusals],
            "tried": self.tried,
            "premises": list(self.premises),
            "diff": self.diff,
            "verification": self.verification.to_json()["results"] if self.verification else None,
            "withheld": self.is_withheld,
            "problem": self.problem or None,
        }


class Optimization(NamedTuple):
    card: str
    """What the predictions are for."""
    results: tuple[KernelOptimization, ...]
    changes: tuple[Change, ...] = ()
    diff: str = ""
    is_written: bool = False

    @property
    def exit_status(self) -> int:
        """1 if a winner failed verification, else 2 if any job could not be done, else 0."""
        statuses = {each.exit_status for each in self.results}
        return 1 if 1 in statuses else max(statuses, default=0)

    def to_json(self) -> dict[str, object]:
        return {
            "schema": SCHEMA,
            "predicted_for": self.card,
            "results": [each.to_json() for each in self.results],
            "files": [each.path for each in self.changes],
            "diff": self.diff,
            "written": self.is_written,
        }
