"""Making the sizes that a host fixes small enough to run."""

from collections.abc import Mapping
from math import log2

GENTLE_STEPS = (range(256, 1 << 64), range(4, 17, 4), range(128, 256))
"""Which sizes are halved first. The small round ones are batches and the like."""
HARSH_STEPS = (range(32, 128), range(4, 32))

_WORTHWHILE = 0.9


class Shrinking:
    """Remembers what it has done, so that a later trial need not start again."""

    def __init__(self) -> None:
        self.values: dict[str, int] = {}
        self._in_vain: set[str] = set()

    def proposal(
        self, sizes: Mapping[str, int], excess: float, steps: tuple[range, ...]
    ) -> dict[str, int]:
        """New values for the largest of `sizes`, toward a cost `excess` times less.

        Equal sizes stay equal, and unequal ones unequal, or swapping them would not show.
        """
        values = {name: sizes[name] for name in sorted(sizes.keys() - self._in_vain)}
        changed: dict[str, int] = {}
        # A size may count up to three times over, as the side of a cube.
        for _ in range(max(1, int(log2(excess) / 3))):
            options = (max((v for v in values.values() if v in step), default=0) for step in steps)
            largest = next(filter(None, options), None)
            if largest is None:
                break
            tied = [name for name, value in values.items() if value == largest]
            free = (each for each in _smaller(largest) if each not in {**sizes, **values}.values())
            if (smaller := next(free, None)) is None:
                self._in_vain.update(tied)
                return changed or self.proposal(sizes, excess, steps)
            changed |= dict.fromkeys(tied, smaller)
            values |= changed
        return changed

    def accept(self, proposal: Mapping[str, int], cost_ratio: float) -> bool:
        """A size that saves little is left as it is, since a smaller one would test less."""
        if cost_ratio > _WORTHWHILE:
            self._in_vain |= proposal.keys()
            return False
        self.values |= proposal
        return True


def _smaller(size: int) -> tuple[int, ...]:
    """A half, a quarter or three quarters, each as ragged or as round as `size`."""
    unit = 32 if size >= 128 else 1
    whole, rest = divmod(size, unit)
    return tuple(whole * quarters // 4 * unit + rest for quarters in (2, 1, 3))
