"""The card that stands for each architecture. The figures are rounded from NVIDIA's data sheets."""

from typing import NamedTuple

from cudalint.analysis.architectures import nearest_capability


class Card(NamedTuple):
    name: str
    compute_capability: int
    multiprocessors: int
    l1_bytes: int
    """Shared memory is taken out of it."""
    dram_bytes_a_cycle: int
    slots_a_double: int
    """The issue slots that one instruction in double precision is worth."""


_CARDS = (
    Card("V100", 70, 80, 128 << 10, 590, 2),
    Card("T4", 75, 40, 96 << 10, 200, 64),
    Card("A100", 80, 108, 192 << 10, 1100, 4),
    Card("RTX 3090", 86, 82, 128 << 10, 550, 64),
    Card("RTX 4090", 89, 128, 128 << 10, 400, 64),
    Card("H100", 90, 132, 256 << 10, 1700, 2),
    Card("B200", 100, 148, 256 << 10, 4000, 2),
    Card("RTX 5090", 120, 170, 128 << 10, 740, 64),
)


def card_for(compute_capability: int) -> Card:
    """The newest that is not newer, with the limits of the architecture itself."""
    capability = nearest_capability(compute_capability)
    older = [each for each in _CARDS if each.compute_capability <= capability]
    return older[-1]._replace(compute_capability=capability)
