"""What every device is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cudalint.errors import CudalintError

Shape: TypeAlias = tuple[int, int, int]
Bytes: TypeAlias = NDArray[np.uint8]
FaultKind: TypeAlias = Literal[
    "race", "out-of-bounds", "misaligned", "barrier", "assertion", "crash", "timeout", "launch"
]


class MissingToolError(CudalintError):
    """The message says, in one line, what to install."""


class BuildError(CudalintError):
    """The message is the compiler's first error, with its place in the user's files."""


@dataclass(frozen=True)
class Program:
    """One kernel and what it needs, as a single CUDA file with no host code."""

    text: bytes
    """`#line` directives lead back to the user's files. It includes only library headers."""
    kernel: str
    """A C++ expression, such as `ns::scale<float, 4>`. No other kernel is in `text`."""
    variables: tuple[str, ...] = ()
    """The qualified names of the `__device__` and `__constant__` variables that it uses."""
    include_folders: tuple[str, ...] = ()
    nvcc_flags: tuple[str, ...] = ()
    """The user's own, for timing and for counting registers."""
    counts_branches: bool = False
    """Whether the CPU device fills in `Counts.divergent_branches`."""


@dataclass(frozen=True)
class Address:
    """A pointer that the device writes at byte `at` of a parameter or buffer."""

    at: int
    buffer: str
    offset: int = 0


@dataclass(frozen=True)
class Parameter:
    """The bytes of one argument, as the kernel's parameter lays them out."""

    data: bytes
    addresses: tuple[Address, ...] = ()


@dataclass(frozen=True)
class Buffer:
    """An allocation, aligned to 256 bytes, or else one of `Program.variables`."""

    name: str
    data: Bytes | None
    """None keeps a variable's own initial value. A device never changes this array."""
    addresses: tuple[Address, ...] = ()
    is_variable: bool = False


@dataclass(frozen=True)
class Launch:
    grid: Shape
    block: Shape
    shared_bytes: int
    parameters: tuple[Parameter, ...]
    buffers: tuple[Buffer, ...]
    only_blocks: tuple[Shape, ...] | None = None
    """The CPU runs just these, in this order. A GPU always runs them all."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 20
    """For one run."""
    memory_bytes: int = 8 << 30


@dataclass(frozen=True)
class Place:
    path: str
    line: int


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    message: str
    """One line that names the threads and the memory, but not the places."""
    place: Place | None = None
    other_place: Place | None = None
    """The other access of a race, or the other barrier."""
    buffer: str | None = None
    offset: int | None = None
    """In bytes from the start of `buffer`; negative if before it."""
    is_dynamic_shared: bool = False
    """It overran the launch's dynamic shared memory, at `offset`."""


@dataclass(frozen=True)
class Counts:
    """Warp requests, as the source makes them."""

    global_requests: int = 0
    sectors: int = 0
    shared_requests: int = 0
    bank_conflicts: int = 0
    """Wavefronts beyond the ideal, so a 32-way request adds 31."""
    divergent_branches: int = 0
    """Times that a warp's lanes disagreed on a condition; see `Program.counts_branches`."""


@dataclass(frozen=True)
class Usage:
    """What a run did with one buffer."""

    end: int = 0
    """One past the last byte that it read or wrote."""
    is_written: bool = False
    has_float_atomics: bool = False


@dataclass(frozen=True)
class Outcome:
    buffers: Mapping[str, Bytes] = field(default_factory=dict)
    """Every buffer afterwards, with zeros where `addresses` were put; empty after a fatal fault."""
    faults: tuple[Fault, ...] = ()
    counts: Counts | None = None
    counts_by_place: Mapping[Place, Counts] = field(default_factory=dict)
    usage: Mapping[str, Usage] | None = None
    """This and the counts are known only on the CPU."""


class Executable(Protocol):
    def run(self, launch: Launch, limits: Limits) -> Outcome:
        """In a child process, from fresh buffers. Whatever the kernel does is a `Fault`."""


class Device(Protocol):
    """A context manager: what it builds lives until it exits."""

    name: Literal["cpu", "gpu"]
    description: str
    """The compiler or the card."""
    compute_capability: int
    """What `__CUDA_ARCH__` is, over ten."""

    def build(self, program: Program) -> Executable:
        """With floating-point contraction off. It may be called from two threads at once."""

    def __enter__(self) -> "Device": ...

    def __exit__(self, *exception: object) -> None: ...
