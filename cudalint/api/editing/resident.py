"""A worker process that stays, and runs one job after another."""

import gc
import os
import pickle
import sys
import threading
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple, NoReturn

from cudalint.api.workers import live_as_a_worker, outcome_of
from cudalint.rules import RULE_NAMES, rule_named

_OUTPUT = 3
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
        while job := pickle.load(sys.stdin.buffer):
            _send(outcome_of(job))
            gc.collect()  # Between jobs, where nobody waits for it.


def _send(message: object) -> None:
    data = pickle.dumps(message)
    with _sending, open(_OUTPUT, "wb", closefd=False) as file:
        file.write(data)
