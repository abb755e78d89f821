"""A file before and after a rewrite: its diff, and saving it without losing anyone's work."""

import os
import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import SequenceMatcher, unified_diff
from typing import NamedTuple

from cudalint.errors import CudalintError
from cudalint.source.text import CHINESE, SourceFile, Sources

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


class Change(NamedTuple):
    old: SourceFile
    new: SourceFile

    @property
    def path(self) -> str:
        return self.old.path

    @property
    def before(self) -> bytes:
        """As on disk."""
        return self.old.encoded

    @property
    def after(self) -> bytes:
        return self.new.encoded

    def diff(self, shown: str) -> str:
        """Bytes that are not UTF-8 come as surrogates, so that `os.fsencode` gives a true patch."""
        texts = (side.encoded if side.encoding == CHINESE else side.data for side in self)
        old, new = (
            [line.decode(errors="surrogateescape") for line in _LINE.findall(text)]
            for text in texts
        )
        if not shown.isprintable():
            # As git quotes it, and `patch` reads it.
            shown = '"{}"'.format("".join(f"\\{byte:03o}" for byte in os.fsencode(shown)))
        former = "/dev/null" if isinstance(self, Creation) else shown
        return "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
            for line in unified_diff(old, new, former, shown)
        )


class Creation(Change):
    """Of a file that must not exist yet. `old` is empty."""

    __slots__ = ()


def changes_between(old: Sources, new: Sources) -> list[Change]:
    drafts = (each for _, each in sorted(new.items()) if each.is_draft)
    return [Change(old[each.path], each) for each in drafts if each.data != old[each.path].data]


def former_line(change: Change, line: int) -> int:
    """The line of the old text that `line` of the new one is, or is nearest to."""
    old, new = ([each.strip() for each in side.data.splitlines()] for side in change)
    for _, first, last, start, stop in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        if start < line <= stop:
            return max(min(first + line - start, last), 1)
    return len(old)


def save(changes: Sequence[Change]) -> None:
    """Replaces all of the files or none, and none if any differs from what was read."""
    creations = [each for each in changes if isinstance(each, Creation)]
    changes = [each for each in changes if not isinstance(each, Creation)]
    drafts: list[str] = []
    try:
        for change in changes:
            with _naming(change.path):
                # The second is to go back to, if a later file fails, even on a full disk.
                for data in (change.after, change.before):
                    _write_draft(change.path, data, drafts)
        with _uninterrupted():
            for change in changes:
                with _naming(change.path):
                    _require_unchanged(change)
            with _created(creations):
                _replace_all([change.path for change in changes], drafts[::2], drafts[1::2])
    finally:
        for draft in drafts:
            with suppress(OSError):
                os.remove(draft)


def replace_file(path: str, data: bytes) -> None:
    """The file is the old one or the new, whatever happens meanwhile."""
    real = os.path.realpath(path)
    if os.path.exists(real):
        with _naming(path), open(real, "rb") as file:
            old = SourceFile(real, file.read())
        save([Change(old, old.with_data(data))])
        return
    with _naming(path), _uninterrupted():
        try:
            with open(real, "xb") as fresh:
                fresh.write(data)
        except OSError as error:
            if not isinstance(error, FileExistsError):
                with suppress(OSError):
                    os.remove(real)
            raise


@contextmanager
def _created(creations: Sequence[Creation]) -> Iterator[None]:
    """They are removed again if anything fails."""
    made = []
    try:
        for creation in creations:
            with _naming(creation.path), open(creation.path, "xb") as file:
                made.append(creation.path)
                file.write(creation.after)
        yield
    except CudalintError:
        for path in made:
            with suppress(OSError):
                os.remove(path)
        raise


def _write_draft(path: str, data: bytes, drafts: list[str]) -> None:
    status = os.stat(path)
    if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise CudalintError("the file is read-only")
    handle, draft = tempfile.mkstemp(prefix=".cudalint-", dir=os.path.dirname(path))
    drafts.append(draft)
    with open(handle, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(handle)
    shutil.copymode(path, draft)
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(draft, status.st_uid, status.st_gid)


def _require_unchanged(change: Change) -> None:
    with open(change.path, "rb") as file:
        if file.read() == change.before:
            return
    if change.old.transcoded:
        raise CudalintError(f"it changed after it was read, or is not valid {change.old.encoding}")
    raise CudalintError("it changed after it was read")


def _replace_all(paths: list[str], drafts: list[str], spares: list[str]) -> None:
    for count, (path, draft) in enumerate(zip(paths, drafts, strict=True)):
        with _naming(path):
            try:
                os.replace(draft, path)
            except OSError:
                for replaced, spare in zip(paths[:count], spares, strict=False):
                    os.replace(spare, replaced)
                raise


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, CudalintError) as error:
        cause = (error.strerror or "").lower() if isinstance(error, OSError) else error
        raise CudalintError(f"{path}: {cause or error}; nothing was written") from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C between two files would leave a kernel and its launch at odds."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
