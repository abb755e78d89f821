"""Running jobs in a process that is started again whenever it dies."""

import asyncio
import os
import pickle
import signal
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
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def run(
        self, job: Callable[[], Result], on_step: Callable[[str], None] = lambda _: None
    ) -> Result:
        """One at a time, in the order asked. A job that fails raises `CudalintError`."""
        await self._turn.acquire()
        running = asyncio.create_task(self._outcome(job, on_step))
        running.add_done_callback(lambda _: self._turn.release())
        try:
            outcome = await asyncio.shield(running)
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, running.cancel)
            raise
        if isinstance(outcome, Failure):
            raise CudalintError(outcome.cause)
        return cast(Result, outcome)

    def stop(self) -> None:
        """With any compiler or kernel that it has started."""
        process, self._process = self._process, None
        if process and process.returncode is None:
            with suppress(ProcessLookupError):
                if hasattr(os, "killpg"):
                    os.killpg(process.pid, signal.SIGKILL)
                else:
                    process.kill()

    async def _outcome(self, job: Callable[[], object], on_step: Callable[[str], None]) -> object:
        """A process that had served before may have died of something else, so it has two tries."""
        for is_last_try in (self._process is None, True):
            process = self._process = self._process or await self._started()
            try:
                async with asyncio.timeout(workers.TIME_LIMIT):
                    return await _answer(process, job, on_step)
            except (asyncio.IncompleteReadError, ConnectionError):
                self.stop()
                if is_last_try:
                    break
            except TimeoutError:
                self.stop()
                return workers.timed_out()
            except asyncio.CancelledError:
                self.stop()
                raise
        return workers.crashed(await process.wait())

    async def _started(self) -> asyncio.subprocess.Process:
        command, environment = workers.spawning(resident.__name__)
        pipe = asyncio.subprocess.PIPE
        return await asyncio.create_subprocess_exec(
            *command,
            stdin=pipe,
            stdout=pipe,
            env={**environment, **self._environment},
            start_new_session=True,
        )


async def _answer(
    process: asyncio.subprocess.Process, job: Callable[[], object], on_step: Callable[[str], None]
) -> object:
    assert process.stdin
    assert process.stdout
    process.stdin.write(pickle.dumps(job))
    await process.stdin.drain()
    while True:
        [length] = resident.LENGTH.unpack(await process.stdout.readexactly(resident.LENGTH.size))
        message = pickle.loads(await process.stdout.readexactly(length))
        if not isinstance(message, resident.Step):
            return message
        on_step(message.text)
