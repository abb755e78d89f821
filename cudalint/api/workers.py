"""Running each job in a process of its own, so that a crash or a hang costs only that job."""

import gc
import os
import pickle
import select
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, NoReturn, TypeAlias, TypeVar

from cudalint.errors import CudalintError

Job = TypeVar("Job")
Result = TypeVar("Result")

TIME_LIMIT = 300.0
"""In seconds, for one job."""
MEMORY_LIMIT = 2 << 30
"""In bytes, for one job. A few lines of macros can expand to any size."""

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


class _Child(NamedTuple):
    position: int
    pid: int
    deadline: float
    output: bytearray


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
    waiting = deque(enumerate(tasks))
    running: dict[int, _Child] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                pipe, child = _fork(*waiting.popleft())
                running[pipe] = child
            patience = min(child.deadline for child in running.values()) - time.monotonic()
            ready, _, _ = select.select(running, (), (), max(patience, 0))
            for pipe, child in list(running.items()):
                if pipe in ready and (data := os.read(pipe, 1 << 16)):
                    child.output.extend(data)
                elif pipe in ready:
                    results[child.position] = _decoded(child.output, _reap(pipe, running))
                elif child.deadline <= time.monotonic():
                    _reap(pipe, running, kill=True)
                    results[child.position] = timed_out()
                if child.position in results:
                    on_result(child.position, results[child.position])
    finally:
        for pipe in list(running):
            _reap(pipe, running, kill=True)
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


def _fork(position: int, task: Callable[[], object]) -> tuple[int, _Child]:
    pipe, childs_end = os.pipe()
    pid = os.fork()
    if pid == 0:
        _work(task, childs_end)
    os.close(childs_end)
    return pipe, _Child(position, pid, time.monotonic() + TIME_LIMIT, bytearray())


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
        thread = threading.Thread(target=work)
        thread.start()
        while thread.is_alive():
            thread.join(_SECONDS_BETWEEN_LOOKS if minds_memory else None)
            if minds_memory and _peak_bytes() > MEMORY_LIMIT:
                os._exit(_OUT_OF_MEMORY)
    finally:
        os._exit(0)


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    from resource import RUSAGE_SELF, getrusage

    return getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _reap(pipe: int, running: dict[int, _Child], *, kill: bool = False) -> int:
    pid = running.pop(pipe).pid
    os.close(pipe)
    if kill:
        os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _decoded(output: bytes | bytearray, status: int) -> Result | Failure:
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
