"""What the jobs return. Lines and columns start at 1, and columns count characters."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from cudalint.api.report import Diagnostic, KernelStatus
from cudalint.project.database import DATABASE_NAME
from cudalint.project.discovery import SOURCE_SUFFIXES
from cudalint.project.settings import SETTINGS_FILES
from cudalint.source.text import Position

Shape = tuple[int, int, int]

WATCHED_FILES = (*(f"*{each}" for each in SOURCE_SUFFIXES), *SETTINGS_FILES, DATABASE_NAME)


class Note(NamedTuple):
    """What one warp does at an access or a branch, whether or not that is a finding."""

    kind: Literal["global", "shared", "branch"]
    start: Position
    end: Position
    subject: str
    """Such as "reading `tile`"."""
    pattern: str
    cost: int
    """In sectors, ways, or arms."""
    ideal: int
    lanes: tuple[int | None, ...]
    """For each lane its sector, bank or arm; None if it sits out."""
    block: Shape
    is_block_known: bool


class Heading(NamedTuple):
    """One definition of a kernel."""

    status: KernelStatus
    lines: range
    blocks: tuple[Shape, ...]
    """Those that it is known to have."""


class KernelReading(NamedTuple):
    """All that has to do with the kernels of one name, and their launches."""

    headings: tuple[Heading, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    opportunities: tuple[Diagnostic, ...] | None = ()
    """The hints that are given only with a fix. They are slow to find; None if not looked for."""
    notes: tuple[Note, ...] = ()
    functions: frozenset[str] = frozenset()
    """The names of those that it was seen to call, or be launched from."""


class Reading(NamedTuple):
    kernels: Mapping[str, KernelReading]
    files: frozenset[str]
    """Those that it came from, with the settings files that could come to apply."""


class Choice(NamedTuple):
    """A rewrite of the kernel whose name is on `line`."""

    kernel: str
    line: int
    spec: str


class Offer(NamedTuple):
    choice: Choice
    title: str
    assumptions: tuple[str, ...] = ()
    refusal: str = ""
    fixes: tuple[Diagnostic, ...] = ()
    """None for a refactoring."""
    effect: str = ""
    """What it is for, with no figures."""
    digest: int = 0
    """The same for offers that make the same edits."""


class Gain(NamedTuple):
    """What the cost model predicts of a rewrite. Counts are for the launch, before and after."""

    speedup: float
    sectors: tuple[int, int]
    bank_conflicts: tuple[int, int]


class Bounds(NamedTuple):
    """What a kernel's costliest warp costs, at any problem size."""

    per_warp: Mapping[str, tuple[str, bool]]
    """By metric: a formula, and whether every warp costs just that."""
    block: Shape
    instance: str = ""
    """The instantiation that was costed, where it is one of several or a guess."""


class Replacement(NamedTuple):
    """Of some text on consecutive lines, which are given whole so that columns can be converted."""

    start: Position
    end: Position
    first_line: str
    last_line: str
    text: str


Replacements = Mapping[str, list[Replacement]]
"""By real path."""
