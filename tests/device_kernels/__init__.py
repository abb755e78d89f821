"""The programs that the tests of devices run, and short ways to write their launches."""

import struct
from pathlib import Path

import numpy as np

from cudalint.verify.device import Address, Buffer, Launch, Parameter, Program

HERE = Path(__file__).parent


def program(name, kernel=None, variables=(), flags=()):
    text = f'#line 1 "{name}.cu"\n'.encode() + (HERE / f"{name}.cu").read_bytes()
    return Program(text, kernel or name, variables, nvcc_flags=flags)


SCALE = program("scale", "blas::scale<float, 3>")
COORDINATES = program("coordinates")
TABLES = program("tables", None, ("filter::weights", "filter::bias", "filter::calls", "unused"))
REVERSE = program("reverse")
MISBEHAVE = program("misbehave")
BROKEN = program("broken")
COPY, ADD, MISALIGN, ASSERT, SPIN = range(5)


def pointer(name, offset=0):
    return Parameter(bytes(8), (Address(0, name, offset),))


def scalar(code, *values):
    return Parameter(struct.pack(code, *values))


def buffer(name, values, dtype, **fields):
    data = np.array(values, dtype).view(np.uint8)
    data.flags.writeable = False
    return Buffer(name, data, **fields)


def launch(parameters, buffers, grid=(1, 1, 1), block=(1, 1, 1), shared_bytes=0):
    return Launch(grid, block, shared_bytes, tuple(parameters), tuple(buffers))


def misdeed(deed, at=0, **shape):
    """For `MISBEHAVE`, on two buffers of 10 floats."""
    return launch(
        [pointer("out"), pointer("in"), scalar("i", deed), scalar("q", at)],
        [buffer("out", [0] * 10, "f4"), buffer("in", np.arange(10) + 0.3, "f4")],
        **shape,
    )


def gather(stride, n, flags=(), fill=-1):
    """One side of a timing."""
    return program("timed", f"gather<{stride}>", ("visits",), flags), launch(
        [pointer("out"), pointer("in"), scalar("i", n)],
        [buffer("out", np.full(n, fill), "i4"), buffer("in", np.arange(n), "i4")],
        grid=(n // 256, 1, 1),
        block=(256, 1, 1),
    )
