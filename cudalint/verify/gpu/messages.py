"""What the device and its child process say to each other."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from cudalint.verify.device import Fault, Launch
from cudalint.verify.gpu.parameters import Slot
from cudalint.verify.nvcc import Cubin

Side: TypeAlias = Literal["kernel", "original", "candidate"]


@dataclass(frozen=True)
class Card:
    """The child's first message."""

    name: str
    compute_capability: int
    multiprocessors: int
    threads_per_multiprocessor: int
    l2_bytes: int
    shared_bytes_per_block: int


@dataclass(frozen=True)
class Job:
    side: Side
    cubin: Cubin
    slots: tuple[Slot, ...]
    launch: Launch


@dataclass(frozen=True)
class Run:
    """Answered with an `Outcome`."""

    job: Job


@dataclass(frozen=True)
class Time:
    """Answered with a `Speedup`."""

    original: Job
    candidate: Job


@dataclass(frozen=True)
class Enter:
    """Adds a kernel to a race, and is answered with its number there."""

    job: Job
    starts_race: bool
    """Otherwise it is given the buffers of the first, and so need not bring them."""


@dataclass(frozen=True)
class Heat:
    """Answered with a list of their times, in milliseconds."""

    entrants: tuple[int, ...]


Request: TypeAlias = Run | Time | Enter | Heat


@dataclass(frozen=True)
class Running:
    """From here to the child's next message, the time limit applies to this side, if any."""

    side: Side | None


class FaultError(Exception):
    """It ends the child: most faults leave the driver unusable in that process."""

    def __init__(self, side: Side, fault: Fault) -> None:
        super().__init__(side, fault)
        self.side = side
        self.fault = fault
