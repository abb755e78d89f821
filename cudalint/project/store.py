"""JSON documents by key, in a folder. Whatever goes wrong, it only forgets."""

import hashlib
import json
import os
import time
from contextlib import suppress
from typing import Any

FORMAT_VERSION = 1

_MOST_BYTES = 256 << 20
_LONGEST_UNUSED = 30 * 24 * 3600
_SECONDS_BETWEEN_SWEEPS = 3600
_SWEEP_MARK = "swept"


def digest(*parts: object) -> str:
    texts = (each if isinstance(each, bytes) else ascii(each).encode() for each in parts)
    return hashlib.sha256(b"\0".join(texts)).hexdigest()[:32]


def cache_folder(name: str = f"findings-{FORMAT_VERSION}") -> str:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    top = os.environ.get("CUDALINT_CACHE_DIR") or os.path.join(home, "cudalint")
    return os.path.join(top, name)


class Store:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._is_swept = False

    def get(self, key: str) -> Any:
        """None if it is missing or damaged."""
        path = os.path.join(self._folder, key)
        try:
            with open(path, "rb") as file:
                seal, _, body = file.read().partition(b"\n")
            document = json.loads(body) if seal == digest(key, body).encode() else None
        except (OSError, ValueError, RecursionError):
            return None
        with suppress(OSError):
            os.utime(path)
        return document

    def put(self, key: str, document: object) -> None:
        """Another process sees the old document or the new, never a part of either."""
        body = json.dumps(document, separators=(",", ":")).encode()
        draft = os.path.join(self._folder, f"{key}.{os.urandom(8).hex()}")
        try:
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._sweep()
            with open(draft, "xb") as file:
                file.write(digest(key, body).encode() + b"\n" + body)
            os.replace(draft, os.path.join(self._folder, key))
        except OSError:
            with suppress(OSError):
                os.remove(draft)

    def _sweep(self) -> None:
        """Drops what has long been unused, and then the oldest, until the rest fits."""
        if self._is_swept:
            return
        self._is_swept, mark, now = True, os.path.join(self._folder, _SWEEP_MARK), time.time()
        with suppress(OSError):
            if now - os.stat(mark).st_mtime < _SECONDS_BETWEEN_SWEEPS:
                return
        with suppress(OSError), open(mark, "w"), os.scandir(self._folder) as entries:
            files = sorted((x.stat().st_mtime, x.stat().st_size, x.path) for x in entries)
            total = sum(size for _, size, _ in files)
            for used, size, path in files:
                if total > _MOST_BYTES or now - used > _LONGEST_UNUSED:
                    total -= size
                    os.remove(path)
