"""What `check` returns. Read fields by name: later releases may add more."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from cudalint.rules import HINT_RULES, Severity

SCHEMA = 1

Status: TypeAlias = Literal["analyzed", "partial", "skipped"]


def safety_of(assumptions: Sequence[str]) -> Literal["safe", "unsafe"]:
    return "unsafe" if assumptions else "safe"


class TextEdit(NamedTuple):
    """What is to stand in place of a range, whose end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Fix(NamedTuple):
    """A rewrite that applies, for `cudalint rewrite --apply`."""

    spec: str
    title: str
    safety: Literal["safe", "unsafe"]
    assumptions: tuple[str, ...]
    edits: tuple[TextEdit, ...] = ()
    """In order. There are none if a file is not in Unicode, and the JSON leaves them out."""


class Location(NamedTuple):
    """Another place that a diagnostic speaks of."""

    message: str
    path: str
    line: int
    column: int


class Block(NamedTuple):
    """The block shape that a diagnostic's figures are for."""

    shape: tuple[int, int, int]
    source: str | None
    """Such as "the launch"; None if it is one of several plausible shapes."""
    launch: Location | None


NO_BLOCK = Block((1, 1, 1), None, None)
"""For a diagnostic that holds whatever the block."""


class Diagnostic(NamedTuple):
    """Lines and columns start at 1, columns count characters, and the end is exclusive."""

    rule: str
    severity: Severity
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    kernel: str
    message: str
    metrics: Mapping[str, int]
    assumptions: tuple[str, ...]
    fixes: tuple[Fix, ...]
    label: str
    """Why, in a few words that stand beside the code."""
    advice: str
    instance: str
    """The kernel's name with the template arguments, if any, that the figures are for."""
    block: Block
    related: tuple[Location, ...]

    @property
    def is_fixed_unasked(self) -> bool:
        """Whether `--fix` may take one of its fixes."""
        return self.severity != "hint" and self.rule not in HINT_RULES


class KernelStatus(NamedTuple):
    path: str
    name: str
    line: int
    column: int
    status: Status
    reason: str | None


class FileError(NamedTuple):
    """A file that could not be checked."""

    path: str
    message: str


class Report(NamedTuple):
    diagnostics: tuple[Diagnostic, ...] = ()
    kernels: tuple[KernelStatus, ...] = ()
    errors: tuple[FileError, ...] = ()
    baselined: int = 0
    """How many more diagnostics there are, which the baseline has."""

    @property
    def exit_status(self) -> int:
        """2 if a file could not be checked, else 1 for any warning or error, else 0."""
        return 2 if self.errors else int(any(each.severity != "hint" for each in self.diagnostics))

    def to_json(self) -> dict[str, object]:
        """What `--format json` prints, as plain lists and dictionaries."""
        return {"schema": SCHEMA, **{key: plain(value) for key, value in self._asdict().items()}}


def from_lists(lists: Any) -> Report:
    """A report that went through JSON as the tuple that it is."""
    diagnostics, kernels, errors, _ = lists
    return Report(
        tuple(_diagnostic(Diagnostic(*each)) for each in diagnostics),
        tuple(KernelStatus(*each) for each in kernels),
        tuple(FileError(*each) for each in errors),
    )


def _diagnostic(raw: Any) -> Diagnostic:
    (x, y, z), source, launch = raw.block
    fixes = (
        Fix(spec, title, safety, tuple(assumptions), tuple(TextEdit(*each) for each in edits))
        for spec, title, safety, assumptions, edits in raw.fixes
    )
    return Diagnostic(*raw)._replace(
        assumptions=tuple(raw.assumptions),
        fixes=tuple(fixes),
        block=Block((x, y, z), source, launch and Location(*launch)),
        related=tuple(Location(*each) for each in raw.related),
    )


def plain(value: object) -> object:
    """As JSON has it."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items() if key != "edits"}
    return [plain(each) for each in value] if isinstance(value, tuple) else value
