"""Running jobs in other processes, so that a crash or a hang costs only that job."""

import gc
import os
import pickle
import select
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, NoReturn, TypeAlias, TypeVar

from cudalint.errors import CudalintError

Job = TypeVar("Job")
Result = TypeVar("Result")

TIME_LIMIT = 300.0
"""In seconds, for one job."""
MEMORY_LIMIT = 2 << 30
"""In bytes, for one job. A few lines of macros can expand to any size."""

_GROWTH_TO_RETIRE_AT = 120 << 20
_NUMBER_BYTES = 4
_OUT_OF_MEMORY = 12
_SECONDS_BETWEEN_LOOKS = 0.25
_STACK_BYTES = 255 << 20
_DEEPEST_RECURSION = 20_000
_ALLOCATIONS_PER_COLLECTION = 500_000


class Failure(NamedTuple):
    cause: str


Listener: TypeAlias = Callable[[int, Result | Failure], None]
"""It is given each job's position and result, as they come."""


def _ignore(*_: object) -> None:
    pass


class _Child:
    """A fork that takes one task after another, since a fresh one is slow to warm up."""

    def __init__(self, tasks: Sequence[Callable[[], object]], others: "Iterable[_Child]") -> None:
        (self.answers, answering), (asked, self._asking) = os.pipe(), os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            # It ends once nobody is left to ask it anything.
            for each in (self, *others):
                os.close(each._asking)
            live_as_a_worker(partial(_answer_each, tasks, asked, answering), minds_memory=True)
        os.close(answering)
        os.close(asked)

    def start(self, position: int) -> None:
        self.position, self.deadline = position, time.monotonic() + TIME_LIMIT
        with suppress(BrokenPipeError):  # Its end is seen when it is read.
            os.write(self._asking, position.to_bytes(_NUMBER_BYTES))

    def answer(self) -> tuple[Any, bool] | None:
        """The result, and whether it will take another task. None if it has died."""
        try:
            with open(self.answers, "rb", closefd=False) as file:
                answer: tuple[Any, bool] = pickle.load(file)
        except (EOFError, pickle.UnpicklingError):
            return None
        return answer

    def end(self, *, kill: bool = True) -> int:
        os.close(self.answers)
        os.close(self._asking)
        if kill:
            os.kill(self._pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])


def run_each(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    at_once: int | None = None,
    on_result: Listener[Result] = _ignore,
) -> list[Result | Failure]:
    """The results in order. `at_once` defaults to the number of cores."""
    if at_once is not None and at_once < 1:
        raise CudalintError("the number of jobs must be at least 1")
    tasks = [partial(function, job) for job in jobs]
    # A fork starts in a millisecond, but would copy the locks that other threads hold.
    can_fork = hasattr(os, "fork") and threading.active_count() == 1
    return (run_forked if can_fork else run_spawned)(tasks, at_once or cores(), on_result)


def run_forked(
    tasks: Sequence[Callable[[], Result]], at_once: int, on_result: Listener[Result] = _ignore
) -> list[Result | Failure]:
    results: dict[int, Result | Failure] = {}
    waiting = deque(range(len(tasks)))
    busy: list[_Child] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < at_once:
                busy.append(_Child(tasks, busy))
                busy[-1].start(waiting.popleft())
            patience = min(child.deadline for child in busy) - time.monotonic()
            ready, _, _ = select.select([each.answers for each in busy], (), (), max(patience, 0))
            for child in [x for x in busy if x.answers in ready or x.deadline <= time.monotonic()]:
                position, answer = child.position, child.answers in ready and child.answer()
                if answer and answer[1] and waiting:
                    child.start(waiting.popleft())
                else:
                    busy.remove(child)
                    status = child.end(kill=answer is not None)
                    answer = answer or (crashed(status) if answer is None else timed_out(), False)
                results[position] = answer[0]
                on_result(position, answer[0])
    finally:
        for child in busy:
            child.end()
    return [results[position] for position in range(len(tasks))]


def run_spawned(
    tasks: Sequence[Callable[[], Result]], at_once: int, on_result: Listener[Result] = _ignore
) -> list[Result | Failure]:
    import subprocess
    from concurrent.futures import ThreadPoolExecutor

    command, environment = spawning(__name__)

    def run(task: Callable[[], Result]) -> Result | Failure:
        try:
            done = subprocess.run(
                command,
                input=pickle.dumps(task),
                capture_output=True,
                env=environment,
                timeout=TIME_LIMIT,
            )
        except subprocess.TimeoutExpired:
            return timed_out()
        return _decoded(done.stdout, done.returncode)

    results: list[Result | Failure] = []
    with ThreadPoolExecutor(at_once) as pool:
        for position, result in enumerate(pool.map(run, tasks)):
            on_result(position, result)
            results.append(result)
    return results


def spawning(module: str) -> tuple[list[str], dict[str, str]]:
    """The command and the environment of a process that runs the `serve` of one of our modules."""
    # Without -P, a module in the folder being checked could stand in for one of ours.
    command = [sys.executable, "-P", "-c", f"from {module} import serve; serve()"]
    return command, os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


def serve() -> NoReturn:
    """The whole life of a spawned worker."""
    _work(pickle.load(sys.stdin.buffer), os.dup(sys.stdout.fileno()))


def _answer_each(tasks: Sequence[Callable[[], object]], asked: int, answering: int) -> None:
    most_bytes = _peak_bytes() + _GROWTH_TO_RETIRE_AT
    with open(answering, "wb") as file:
        while request := os.read(asked, _NUMBER_BYTES):
            outcome = outcome_of(tasks[int.from_bytes(request)])
            is_fit = not isinstance(outcome, Failure) and _peak_bytes() < most_bytes
            file.write(pickle.dumps((outcome, is_fit)))
            file.flush()
            gc.collect(0)


def _work(task: Callable[[], object], output: int) -> NoReturn:
    def answer() -> None:
        with open(output, "wb") as file:
            pickle.dump(outcome_of(task), file)

    live_as_a_worker(answer, minds_memory=True)


def outcome_of(task: Callable[[], Result]) -> Result | Failure:
    try:
        return task()
    except CudalintError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"internal error ({type(error).__name__}: {error})")


def live_as_a_worker(work: Callable[[], None], *, minds_memory: bool = False) -> NoReturn:
    """Sets this process up for clang and the analysis, and ends it after `work`."""
    try:
        # Clang recurses once for each `else if` or term of a sum. Its own thread's stack is small.
        os.environ.update(LIBCLANG_NOTHREADS="1", LIBCLANG_DISABLE_CRASH_RECOVERY="1")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        sys.setrecursionlimit(_DEEPEST_RECURSION)
        threading.stack_size(_STACK_BYTES)
        # A fork starts out as large as the program that called us.
        thread, most_bytes = threading.Thread(target=work), _peak_bytes() + MEMORY_LIMIT
        thread.start()
        while thread.is_alive():
            thread.join(_SECONDS_BETWEEN_LOOKS if minds_memory else None)
            if minds_memory and _peak_bytes() > most_bytes:
                os._exit(_OUT_OF_MEMORY)
    finally:
        os._exit(0)


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    from resource import RUSAGE_SELF, getrusage

    return getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _decoded(output: bytes, status: int) -> Result | Failure:
    if status == 0 and output:
        result: Result = pickle.loads(output)
        return result
    return crashed(status)


def crashed(status: int) -> Failure:
    if status == _OUT_OF_MEMORY:
        return Failure(f"it needs over {MEMORY_LIMIT >> 20} MB of memory, which is the limit")
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return Failure(f"the parser crashed on this file ({(how or 'killed').lower()})")


def timed_out() -> Failure:
    return Failure(f"gave up after {TIME_LIMIT:g} seconds")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
