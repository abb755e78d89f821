"""Keeping the findings of the open files up to date.

The quick worker does only what an edit is waiting for. The other tries rewrites, and runs the
cost model.
"""

import asyncio
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from cudalint.api.editing.reading import read
from cudalint.api.editing.snapshots import Snapshot
from cudalint.errors import CudalintError
from cudalint.server.documents import Document, Text
from cudalint.server.preferences import Preferences
from cudalint.server.worker import Worker
from cudalint.source import read_source

_IDLE_SECONDS = 0.4
"""Before work that can wait."""
_FIRST_HINTS_SECONDS = 3
"""How long a file's first findings are held back, so that its hints can come with them."""
_POLL_SECONDS = 1.5


class Session:
    def __init__(self, publish: Callable[[Document, str, bool], None]) -> None:
        """`publish` is also given why the file could not be checked, and if it is a repeat."""
        self.documents: dict[str, Document] = {}
        self.preferences = Preferences()
        self.patient = Worker()
        self.changes = 0
        """It counts all that could change the result of a job."""
        self._quick = Worker()
        self._publish = publish
        self._epoch = 0
        self._stamps: dict[str, object] = {}

    def open(self, document: Document) -> None:
        self.documents[document.uri] = document
        self._refresh(document, 0)
        if _on_disk(document.path) != document.text.data:
            self._refresh_dependents(document, document.text)

    def change(self, document: Document, text: Text) -> None:
        before, document.text = document.text, text
        self._refresh(document, self.preferences.debounce_seconds)
        self._refresh_dependents(document, before, text)

    def save(self, document: Document) -> None:
        self._epoch += 1
        document.ledger.forget()
        self._refresh(document, _IDLE_SECONDS)

    def close(self, document: Document) -> None:
        del self.documents[document.uri]
        self._epoch += 1
        self.changes += 1
        if document.refreshing:
            document.refreshing.cancel()
        document.is_read.set()
        if _on_disk(document.path) != document.text.data:
            self._refresh_dependents(document, document.text)

    def note_disk_changes(self, paths: Collection[str]) -> None:
        if set(paths) - {each.path for each in self.documents.values()}:
            self._epoch += 1
            self._stamps.update((path, _stamp(path)) for path in paths if path in self._stamps)
            for document in self.documents.values():
                document.ledger.forget()
                self._refresh(document, self.preferences.debounce_seconds)

    async def watch_disk(self) -> None:
        """Not every client watches files, and none watches those outside its workspace."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            used = {path for each in self.documents.values() for path in each.ledger.files}
            self._stamps = {path: self._stamps[path] for path in used if path in self._stamps}
            self.note_disk_changes([x for x, stamp in self._stamps.items() if _stamp(x) != stamp])

    def stop(self) -> None:
        for document in self.documents.values():
            if document.refreshing:
                document.refreshing.cancel()
        self._quick.close()
        self.patient.close()

    async def current(self, uri: str) -> Document | None:
        """Once its present text has been read."""
        while (document := self.documents.get(uri)) and not document.is_read.is_set():
            await document.is_read.wait()
        return document

    def snapshot(self, document: Document, *, is_repaired: bool = False) -> Snapshot:
        """Repaired text is for reading alone: a rewrite must see all that is written."""
        buffers = {
            each.path: each.text.outline.repaired if is_repaired else each.text.data
            for each in (*self.documents.values(), document)
        }
        return Snapshot(document.path, buffers, document.folder, self._epoch)

    def _refresh_dependents(self, changed: Document, *versions: Text) -> None:
        for other in self.documents.values():
            if other is not changed and other.may_depend_on(changed.path, *versions):
                other.ledger.forget()
                self._refresh(other, self.preferences.debounce_seconds + _IDLE_SECONDS)

    def _refresh(self, document: Document, delay: float) -> None:
        self.changes += 1
        document.is_read.clear()
        if document.refreshing:
            document.refreshing.cancel()
        document.refreshing = asyncio.create_task(self._refreshed(document, delay))

    async def _refreshed(self, document: Document, delay: float) -> None:
        """Any change that bears on the document cancels it."""
        await asyncio.sleep(delay)
        try:
            names = document.ledger.outdated(document.text.outline)
            if names is None or names:
                await self._read(document, names, self._quick)
            if document.shown is None:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_FIRST_HINTS_SECONDS):
                        await self._find_opportunities(document, self._quick, at_once=True)
        except (CudalintError, OSError) as error:
            self._show(document, str(error))
            return
        self._show(document)
        await asyncio.sleep(_IDLE_SECONDS)
        with suppress(CudalintError):
            await self._find_opportunities(document, self.patient, at_once=False)
        if document.findings() != document.shown:
            self._show(document)

    async def _find_opportunities(
        self, document: Document, worker: Worker, *, at_once: bool
    ) -> None:
        """A kernel at a time loses less to an edit, and lets other jobs have a turn."""
        names = [name for name, each in document.readings.items() if each.opportunities is None]
        for batch in filter(None, [names] if at_once else [[name] for name in names]):
            await self._read(document, batch, worker, is_quick=False)

    async def _read(
        self,
        document: Document,
        names: Collection[str] | None,
        worker: Worker,
        *,
        is_quick: bool = True,
    ) -> None:
        snapshot, outline = self.snapshot(document, is_repaired=True), document.text.outline
        reading = await worker.run(partial(read, snapshot, names, is_quick=is_quick))
        document.ledger.record(reading, outline, names)
        document.readings = dict(document.ledger.readings(outline))
        self._stamps.update((path, _stamp(path)) for path in reading.files - self._stamps.keys())

    def _show(self, document: Document, problem: str = "") -> None:
        document.readings = dict(document.ledger.readings(document.text.outline))
        is_same_text = document.shown_in is document.text
        document.shown, document.shown_in = document.findings(), document.text
        document.is_read.set()
        self._publish(document, problem, is_same_text)


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _on_disk(path: str) -> bytes | None:
    try:
        return read_source(path).data
    except CudalintError:
        return None
