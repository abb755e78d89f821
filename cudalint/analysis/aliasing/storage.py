"""The pointers that objects may hold. Nothing that is stored is ever taken away."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.aliasing.origins import UNKNOWN, Origin, Source

POINTER_SIZE = 8
_MOST_OFFSETS = 64
"""Copies that go round in a circle could otherwise make new ones for ever."""


class Own:
    """A variable or a temporary of the thread's, in one call of its function."""

    __slots__ = ("contents", "has_escaped", "parameter")

    def __init__(self, parameter: str = "") -> None:
        self.parameter = parameter
        """Its name, if the launch fills it."""
        self.contents: set[_Content] = set()
        self.has_escaped = False
        """Code that is not followed has its address."""


class Place(NamedTuple):
    owner: Own | Origin
    offset: int | None = None
    """Known only in an `Own`."""
    bindings: frozenset[int] = frozenset()
    """As in a `Touch`."""

    def moved(self, distance: int | None) -> "Place":
        if distance is None:
            return Place(self.owner)
        return self if self.offset is None else self._replace(offset=self.offset + distance)


Places: TypeAlias = frozenset[Place]
NOWHERE: Places = frozenset()
ANYWHERE: Places = frozenset({Place(UNKNOWN)})


class _Content(NamedTuple):
    offset: int | None
    size: int
    place: Place
    is_copy: bool
    """Of the record at `place`, as opposed to a pointer to it."""

    def covers(self, offset: int | None) -> bool:
        if self.offset is None or offset is None or not self.size:
            return True
        return self.offset - POINTER_SIZE < offset < self.offset + self.size


class Storage:
    def __init__(self) -> None:
        self.facts = 0
        """It grows with all that is learnt."""
        self._published: set[Place] = set()
        """The pointers that the kernel may itself have put in memory."""

    def store(self, targets: Places, size: int, value: Places, *, is_copy: bool = False) -> None:
        for owner, offset, _ in targets:
            if isinstance(owner, Origin):
                self.release(self._held_in(value) if is_copy else value)
                continue
            known = len(owner.contents)
            owner.contents.update(_Content(offset, size, each, is_copy) for each in value)
            self.facts += len(owner.contents) - known
            if owner.has_escaped:
                self.release(self._held_in(value) if is_copy else value)

    def release(self, pointers: Iterable[Place]) -> None:
        """These have gone where they cannot be followed."""
        for place in pointers:
            if isinstance(place.owner, Own) and not place.owner.has_escaped:
                place.owner.has_escaped = True
                self.facts += 1
                self.release(self._held_in([place]))
            elif isinstance(place.owner, Origin) and place not in self._published:
                self._published.add(place)
                self.facts += 1

    def release_contents(self, records: Places) -> None:
        self.release(self._held_in(records))

    def load(self, sources: Iterable[Place], field: str = "") -> Places:
        """What a pointer that is read from any of `sources` may point to."""
        found: set[Place] = set()
        waiting = list(sources)
        seen = set(waiting)
        for source in waiting:
            owner, offset, _ = source
            if isinstance(owner, Origin):
                found.update(self._in_memory(owner))
                continue
            if owner.has_escaped:
                found |= ANYWHERE
            if owner.parameter:
                name = field if offset is not None else ""
                found.add(
                    Place(Origin(Source.ARGUMENT, owner.parameter, offset=offset, field=name))
                )
            for content in (each for each in owner.contents if each.covers(offset)):
                if not content.is_copy:
                    found.add(content.place)
                    continue
                is_exact = None not in (offset, content.offset) and len(seen) < _MOST_OFFSETS
                copied = content.place.moved(
                    (offset or 0) - (content.offset or 0) if is_exact else None
                )
                if copied not in seen:
                    seen.add(copied)
                    waiting.append(copied)
        return frozenset(found)

    def _held_in(self, records: Iterable[Place]) -> Places:
        """Their numbers, which could pass for any pointer, are left out."""
        own = (each.moved(None) for each in records if isinstance(each.owner, Own))
        return self.load(own) - ANYWHERE

    def _in_memory(self, origin: Origin) -> Iterator[Place]:
        if origin.space in (ir.Space.SHARED, ir.Space.UNKNOWN):
            yield Place(UNKNOWN)
            return
        yield Place(Origin(Source.LOADED, origin.root))
        if origin.space is ir.Space.GLOBAL:
            yield from self._published
