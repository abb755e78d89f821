"""A stand-in for pycuda, the driver and nvcc, so that the GPU device can be tested with no GPU.

Kernels really run, on the CPU device. The times are made up from its counts, and say nothing about
any card. A test imports the fixture, and then asks for it by name:

    from stand_in import stand_in_gpu  # noqa: F401
"""

import os
import shlex
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def stand_in_gpu(tmp_path_factory):
    """Gives the path of the driver's log, which has a line for each module and each launch."""
    with installed(tmp_path_factory.mktemp("stand-in")) as log:
        yield log


@contextmanager
def installed(folder):
    """For this process and for those that it starts."""
    nvcc = folder / "nvcc"
    command = shlex.join([sys.executable, "-P", str(HERE / "nvcc.py")])
    nvcc.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    nvcc.chmod(0o755)
    log = folder / "driver.log"
    log.touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        patch.setenv("PYTHONPATH", str(HERE / "site"), prepend=os.pathsep)
        patch.syspath_prepend(HERE / "site")
        patch.setenv("STAND_IN_LOG", str(log))
        # The driver's process is killed, so it cannot clear up after the CPU device.
        patch.setenv("TMPDIR", str(folder))
        yield log
