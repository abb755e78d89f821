"""What `dispatch` gives."""

from typing import NamedTuple

from cudalint.api.report import SCHEMA
from cudalint.api.rewriting import Applied, Refusal
from cudalint.source.changes import Change


class DispatchedVariant(NamedTuple):
    kernel: str
    """The name of its copy of the kernel."""
    applied: tuple[Applied, ...]
    """Empty for the original."""

    @property
    def spec(self) -> str:
        return "+".join(each.spec for each in self.applied)


class Dispatch(NamedTuple):
    """With a `refusal`, nothing else is in it and nothing was written."""

    kernel: str
    selector: str | None = None
    variants: tuple[DispatchedVariant, ...] = ()
    """In the order of their numbers at run time, so the first is the original."""
    mode: str | None = None
    flow: str | None = None
    mode_reason: str | None = None
    launches: int = 0
    assumptions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    diff: str = ""
    refusal: Refusal | None = None
    is_written: bool = False

    @property
    def exit_status(self) -> int:
        return 1 if self.refusal else 0

    def to_json(self) -> dict[str, object]:
        return {
            "schema": SCHEMA,
            "kernel": self.kernel,
            "selector": self.selector,
            "variants": [
                {"number": number, "spec": each.spec or None, "kernel": each.kernel}
                for number, each in enumerate(self.variants)
            ],
            "mode": self.mode,
            "flow": self.flow,
            "mode_reason": self.mode_reason,
            "launches": self.launches,
            "refusal": self.refusal._asdict() if self.refusal else None,
            "assumptions": list(self.assumptions),
            "notes": list(self.notes),
            "files": [each.path for each in self.changes],
            "diff": self.diff,
            "written": self.is_written,
        }
