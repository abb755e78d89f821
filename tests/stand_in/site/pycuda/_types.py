"""pycuda's exceptions and enumerations, and the conversions that Boost.Python makes for it."""

from enum import Enum


class Error(Exception):
    pass


class LogicError(Error):
    pass


class LaunchError(Error):
    pass


class MemoryError(Error):
    pass


class RuntimeError(Error):
    pass


class ArgumentError(TypeError):
    pass


device_attribute = Enum(
    "device_attribute",
    {
        "MULTIPROCESSOR_COUNT": 16,
        "L2_CACHE_SIZE": 38,
        "MAX_THREADS_PER_MULTIPROCESSOR": 39,
        "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": 97,
    },
)
function_attribute = Enum(
    "function_attribute", {"SHARED_SIZE_BYTES": 1, "MAX_DYNAMIC_SHARED_SIZE_BYTES": 8}
)


def exactly(kind, value):
    """So a numpy integer is not an `int`, nor a list a `tuple`."""
    if not isinstance(value, kind):
        raise ArgumentError(f"{type(value).__name__} did not match the C++ signature")
    return value


def unsigned(value, bits=64):
    if not 0 <= exactly(int, value) < 1 << bits:
        raise OverflowError("bad numeric conversion")
    return value


def contiguous(value, *, writable=False):
    view = memoryview(value)
    if not view.contiguous:
        raise ValueError("ndarray is not contiguous")
    if writable and view.readonly:
        raise ValueError("buffer source array is read-only")
    return view.cast("B") if view.nbytes else memoryview(b"")
