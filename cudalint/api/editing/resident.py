"""A worker process that stays, and runs one job after another."""

import gc
import os
import pickle
import sys
import threading
from contextlib import suppress
from importlib import import_module
from itertools import count
from typing import NamedTuple, NoReturn

from cudalint.analysis.domain.arithmetic import derived
from cudalint.api.workers import live_as_a_worker, outcome_of
from cudalint.rules import RULE_NAMES, rule_named

_OUTPUT = 3
_JOBS_BETWEEN_FULL_COLLECTIONS = 50
_sending = threading.Lock()


class Step(NamedTuple):
    """Sent ahead of an answer, to show progress."""

    text: str


def tell_step(text: str) -> None:
    _send(Step(text))


def serve() -> NoReturn:
    # What a library prints must not get among the answers.
    os.dup2(sys.stdout.fileno(), _OUTPUT, inheritable=False)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    import_module("cudalint.api.editing.reading")
    for name in RULE_NAMES:
        rule_named(name)
    live_as_a_worker(_answer_each)


def _answer_each() -> None:
    gc.disable()
    with suppress(EOFError):
        for done in count(1):
            _send(outcome_of(pickle.load(sys.stdin.buffer)))
            derived.cache_clear()  # No later job can meet the same symbols.
            # Between jobs, and mostly of the newest objects, since the next job may be waiting.
            gc.collect(0 if done % _JOBS_BETWEEN_FULL_COLLECTIONS else 2)


def _send(message: object) -> None:
    data = pickle.dumps(message)
    with _sending, open(_OUTPUT, "wb", closefd=False) as file:
        file.write(data)
