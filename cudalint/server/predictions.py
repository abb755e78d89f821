"""Asking the cost model for figures, without letting it hold up or spoil an answer.

A request waits only briefly. What it was waiting for goes on, and is there for the next.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from cudalint.api.editing.predicting import bounds_of, gain_of, prepare
from cudalint.api.editing.snapshots import Snapshot
from cudalint.api.editing.values import Gain, Offer
from cudalint.errors import CudalintError
from cudalint.server.documents import Document
from cudalint.server.session import Session

Result = TypeVar("Result")

_SECONDS_A_REQUEST = 1.0
_SECONDS_A_JOB = 3.0
"""Then its worker is ended, since the edits of a chosen action may be waiting their turn."""


class Predictions:
    def __init__(self, session: Session, refresh_lenses: Callable[[], None] = lambda: None) -> None:
        self._session = session
        self._refresh_lenses = refresh_lenses
        self._gains: dict[int, asyncio.Task[Gain | None]] = {}
        self._gains_at = -1
        self._bounding: dict[Document, asyncio.Task[None]] = {}
        self._answered_early: set[Document] = set()

    async def gains(self, document: Document, offers: Sequence[Offer]) -> dict[int, Gain | None]:
        """By digest, for as many of the first as there is time for."""
        session, deadline = self._session, time.monotonic() + _SECONDS_A_REQUEST
        if self._gains_at != session.changes:
            self._gains, self._gains_at = {}, session.changes
        tasks, changes, snapshot = self._gains, session.changes, session.snapshot(document)
        for offer in (each for each in offers if not each.refusal):
            if (left := deadline - time.monotonic()) <= 0 or session.changes != changes:
                break
            if offer.digest not in tasks:
                tasks[offer.digest] = asyncio.create_task(
                    self._run(gain_of, snapshot, offer.choice)
                )
            _, pending = await asyncio.wait([tasks[offer.digest]], timeout=left)
            if pending:
                break
        return {digest: each.result() for digest, each in tasks.items() if each.done()}

    async def find_bounds(self, document: Document) -> None:
        """If that takes too long, the client is asked to refresh its lenses once it is done."""
        if document not in self._bounding:
            self._bounding[document] = asyncio.create_task(self._bound_each(document))
        _, pending = await asyncio.wait([self._bounding[document]], timeout=_SECONDS_A_REQUEST)
        if pending:
            self._answered_early.add(document)

    async def _bound_each(self, document: Document) -> None:
        """A kernel at a time, so that other jobs have a turn. An edit ends it."""
        try:
            while self._is_current(document) and (name := document.next_to_bound()):
                stamp, headings = document.stamp_of(name), document.readings[name].headings
                snapshot = self._session.snapshot(document, is_repaired=True)
                found = await self._run(bounds_of, snapshot, name) or {}
                document.bounds[name] = stamp, [found.get(each.status.line) for each in headings]
        finally:
            del self._bounding[document]
        if document in self._answered_early:
            self._answered_early.remove(document)
            if self._is_current(document):
                self._refresh_lenses()

    def _is_current(self, document: Document) -> bool:
        return self._session.documents.get(document.uri) is document and document.is_read.is_set()

    async def _run(
        self, job: Callable[..., Result], snapshot: Snapshot, argument: object
    ) -> Result | None:
        worker = self._session.patient
        try:
            await worker.run(partial(prepare, snapshot))
            return await worker.run(partial(job, snapshot, argument), seconds=_SECONDS_A_JOB)
        except (CudalintError, OSError):
            return None
