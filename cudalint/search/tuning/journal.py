"""What has been learnt of one kernel on one card, kept so that another run can go on from there."""

from dataclasses import asdict, dataclass, field
from typing import Literal, TypeAlias, get_args

from cudalint.errors import CudalintError
from cudalint.project.store import Store, cache_folder
from cudalint.rewrites.specs import parse_specs

FORMAT_VERSION = 1
ORIGINAL = ""
"""The spec of the kernel as it is."""

Status: TypeAlias = Literal["waiting", "pruned", "failed", "verified"]


@dataclass
class Entry:
    predicted_speedup: float
    status: Status = "waiting"
    reason: str = ""
    fingerprint: str = ""
    """Of the code that was verified and timed, which another release may write differently."""
    times: list[float] = field(default_factory=list)
    """In milliseconds."""


@dataclass
class Journal:
    key: str
    """Of the kernel, its inputs, the compiler and the card."""
    entries: dict[str, Entry] = field(default_factory=dict)
    """By spec."""
    is_surveyed: bool = False
    """All of the space has been costed."""
    seconds_surveyed: float = 0
    """By the last survey that was cut short, whose steps the next has to retrace."""

    def save(self) -> None:
        _store().put(self.key, {"version": FORMAT_VERSION, **asdict(self)})


def journal_for(key: str) -> Journal:
    """An empty one if none was saved, or it is damaged."""
    match document := _store().get(key):
        case {"version": version, "entries": dict(saved), "is_surveyed": bool(is_surveyed)} if (
            version == FORMAT_VERSION
        ):
            try:
                entries = {spec: Entry(**saved[spec]) for spec in filter(_is_understood, saved)}
                seconds = float(document.get("seconds_surveyed", 0))
            except (TypeError, ValueError):
                return Journal(key)
            if all(each.status in get_args(Status) for each in entries.values()):
                return Journal(key, entries, is_surveyed, seconds)
    return Journal(key)


def _is_understood(spec: str) -> bool:
    """Another release may have other rewrites."""
    try:
        return spec == ORIGINAL or bool(parse_specs([spec]))
    except CudalintError:
        return False


def _store() -> Store:
    return Store(cache_folder(f"tuning-{FORMAT_VERSION}"))
