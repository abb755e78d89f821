"""The child process, which does all the work with the driver."""

import os
import sys
import threading
import traceback
from multiprocessing.connection import Connection

from cudalint.errors import CudalintError
from cudalint.verify.device import MissingToolError, Outcome
from cudalint.verify.gpu.faults import reason
from cudalint.verify.gpu.messages import Card, Enter, FaultError, Heat, Request, Time


def main(descriptor: int) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    connection = Connection(descriptor)
    try:
        _serve(connection)
    except (CudalintError, FaultError) as error:
        connection.send(error)
    except BaseException:
        traceback.print_exc()
    finally:
        # pycuda aborts an ordinary exit while it has a context, and cannot release a faulted one.
        os._exit(1)


def _exit_with_parent() -> None:
    """An endless kernel must not outlive a parent that was killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _serve(connection: Connection) -> None:
    card = _open_card()
    # These import pycuda, which is only now known to work.
    from cudalint.verify.gpu.driver import DriverError
    from cudalint.verify.gpu.loaded import Loaded
    from cudalint.verify.gpu.measure import Race, measure

    races: list[Race] = []

    def answer(request: Request) -> object:
        if isinstance(request, Heat):
            return races[0].times(request.entrants)
        if not isinstance(request, Enter) or request.starts_race:
            races.clear()  # Its memory is needed.
        if isinstance(request, Enter):
            races.extend([Race(card, connection.send)] if not races else [])
            return races[0].enter(request.job)
        if isinstance(request, Time):
            return measure(request, card, connection.send)
        loaded = Loaded(request.job, card, {}, connection.send)
        loaded.run()
        return Outcome(loaded.contents())

    connection.send(card)
    while True:
        try:
            connection.send(answer(connection.recv()))
        except DriverError as error:
            raise CudalintError(f"{card.name} cannot hold this launch: {reason(error)}") from None


def _open_card() -> Card:
    try:
        from cudalint.verify.gpu import driver
    except ImportError as error:
        if "libcuda.so" in str(error):
            raise MissingToolError(
                "the NVIDIA driver (libcuda.so.1) was not found; install it, or use `--device cpu`"
            ) from None
        raise MissingToolError(
            f"pycuda does not load ({reason(error)}); build it again for this toolkit and driver "
            "with `pip install --force-reinstall --no-cache-dir pycuda`"
        ) from None
    try:
        return driver.open_card()
    except driver.DriverError as error:
        raise MissingToolError(
            f"the NVIDIA driver offers no usable GPU ({reason(error)}); "
            "check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or use `--device cpu`"
        ) from None


if __name__ == "__main__":
    main(int(sys.argv[1]))
