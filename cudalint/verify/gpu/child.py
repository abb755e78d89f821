"""Starting the child process, asking it for work, and ending it when a kernel will not."""

import os
import signal
import site
import subprocess
import sys
import tempfile
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import TypeVar

from cudalint.errors import CudalintError
from cudalint.verify.device import Fault
from cudalint.verify.gpu.faults import with_assertion
from cudalint.verify.gpu.messages import Card, FaultError, Request, Running, Side

_DRIVER_SECONDS = 120
"""For whatever is not a kernel: making a context, loading a module, copying."""
_EXIT_SECONDS = 10
_MOST_PRINTED_BYTES = 1 << 20

_Answer = TypeVar("_Answer")


class Child:
    """It serves one request after another, as a context is slow to make, until one fails."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        self._printed = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "cudalint.verify.gpu.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=self._printed,
                pass_fds=[theirs.fileno()],
                env=_environment(),
                start_new_session=True,
            )
        self.card = self.ask(None, Card, _DRIVER_SECONDS)

    @property
    def is_stopped(self) -> bool:
        return self._connection.closed

    def ask(self, request: Request | None, kind: type[_Answer], seconds: float) -> _Answer:
        """`seconds` is for each run of a kernel. Any exception has stopped the child."""
        try:
            answer = self._exchange(request, seconds)
            if isinstance(answer, FaultError):
                raise FaultError(answer.side, with_assertion(answer.fault, self._read_printed()))
            if isinstance(answer, CudalintError):
                raise answer
            assert isinstance(answer, kind)
        except BaseException:
            self.stop()
            raise
        return answer

    def stop(self) -> None:
        if self._process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        # A process that is stuck in the driver can outlast even this signal.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        if self._process.stdin:
            self._process.stdin.close()
        self._connection.close()
        self._printed.close()

    def _exchange(self, request: Request | None, seconds: float) -> object:
        side: Side | None = None
        try:
            if request:
                self._connection.send(request)
            while self._connection.poll(seconds if side else _DRIVER_SECONDS):
                message = self._connection.recv()
                if not isinstance(message, Running):
                    return message
                side = message.side
        except (EOFError, OSError):
            death = f"the process that drives the GPU died: {self._cause_of_death()}"
            return FaultError(side, Fault("crash", death)) if side else CudalintError(death)
        if side:
            return FaultError(side, Fault("timeout", f"still running after {seconds:g} seconds"))
        return CudalintError(f"the NVIDIA driver did not answer in {_DRIVER_SECONDS} seconds")

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            if (status := self._process.wait(_EXIT_SECONDS)) < 0:
                return signal.strsignal(-status) or f"signal {-status}"
        return self._read_printed().strip().rpartition("\n")[2] or "it gave no reason"

    def _read_printed(self) -> str:
        return os.pread(self._printed.fileno(), _MOST_PRINTED_BYTES, 0).decode(errors="replace")


def _environment() -> dict[str, str]:
    # Blocking launches would put the host's delays into every time.
    environment = os.environ | {"CUDA_LAUNCH_BLOCKING": "0"}
    # Run from a clone, cudalint may be in the very folder that -P hides.
    home = str(Path(__file__).parents[3])
    if home not in (*site.getsitepackages(), site.getusersitepackages()):
        folders = (home, environment.get("PYTHONPATH"))
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    return environment
