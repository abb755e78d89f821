"""Running jobs in a process that is started again whenever it dies."""

import asyncio
import os
import pickle
import signal
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar, cast

from cudalint.api import workers
from cudalint.api.editing import resident
from cudalint.api.workers import Failure
from cudalint.errors import CudalintError

Result = TypeVar("Result")

_GRACE_SECONDS = 1.5
"""For a job that nobody waits for any more. Most end sooner than a new process would start."""


class Worker:
    def __init__(self, environment: Mapping[str, str] = {}) -> None:
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = asyncio.Lock()
        self._is_closed = False

    async def run(
        self,
        job: Callable[[], Result],
        on_step: Callable[[str], None] = lambda _: None,
        *,
        seconds: float | None = None,
    ) -> Result:
        """One at a time, in the order asked. One that fails or overruns raises `CudalintError`."""
        await self._turn.acquire()
        running = asyncio.create_task(self._outcome(job, on_step, seconds or workers.TIME_LIMIT))
        running.add_done_callback(lambda _: self._turn.release())
        try:
            outcome = await asyncio.shield(running)
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, running.cancel)
            raise
        if isinstance(outcome, Failure):
            raise CudalintError(outcome.cause)
        return cast(Result, outcome)

    def close(self) -> None:
        self._is_closed = True
        self._end_process()

    async def _outcome(
        self, job: Callable[[], object], on_step: Callable[[str], None], seconds: float
    ) -> object:
        """A process that had served before may have died of something else, so it has two tries."""
        loop, status = asyncio.get_running_loop(), 0

        def tell(step: str) -> None:
            loop.call_soon_threadsafe(on_step, step)

        for _ in range(2 if self._process else 1):
            if self._is_closed:
                break
            self._process = self._process or self._started()
            try:
                async with asyncio.timeout(seconds):
                    return await asyncio.to_thread(_answer, self._process, job, tell)
            except (EOFError, OSError, pickle.UnpicklingError) as error:
                status = self._end_process()
                if isinstance(error, TimeoutError):
                    return Failure(f"gave up after {seconds:g} seconds")
            except asyncio.CancelledError:
                self._end_process()
                raise
        return workers.crashed(status)

    def _started(self) -> subprocess.Popen[bytes]:
        command, environment = workers.spawning(resident.__name__)
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**environment, **self._environment},
            start_new_session=True,
        )

    def _end_process(self) -> int:
        """With any compiler or kernel that it has started. It returns the exit status."""
        process, self._process = self._process, None
        if not process:
            return 0
        with suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGKILL)
            else:
                process.kill()
        return process.wait()


def _answer(
    process: subprocess.Popen[bytes], job: Callable[[], object], on_step: Callable[[str], object]
) -> object:
    assert process.stdin
    assert process.stdout
    process.stdin.write(pickle.dumps(job))
    process.stdin.flush()
    while isinstance(message := pickle.load(process.stdout), resident.Step):
        on_step(message.text)
    return message
