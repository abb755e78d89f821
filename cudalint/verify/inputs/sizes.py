"""Choosing a value, by name, for each integer that a launch leaves open."""

import re
from collections.abc import Mapping

from cudalint.verify.inputs.trials import Trial

_UNEQUAL = (64, 96, 160, 224, 32, 128)
"""Multiples of a warp, whose products seldom coincide."""
_EQUAL = 128
_RAGGED = (3, -5, 7, -1, 5, -3)
_THREADS = {"unequal": 256, "ragged": 128, "equal": 64}
_BLOCK_SIZE = re.compile(r"thread|block|tpb|tile|^bs$", re.IGNORECASE)
_ROW_LENGTH = re.compile(r"pitch|^ld[a-z]?$|row_?stride|stride_?row", re.IGNORECASE)
_BY_ROLE = (
    (r"offset|(?<!t)off$|start|begin|^base|^first", (0, 4, 8, 0)),
    (r"^pad", (0, 1, 2, 1)),
    (r"^log|shift|bits", (5, 3, 6, 2)),
    (r"radius|^r$|iter|step|repeat|reps$|passes|batch|channels|multiproc|sms?$", (2, 1, 3, 4)),
    (r"heads|^nh$", (2, 4, 1, 2)),
    (r"^inc[a-z]?$", (1, 2, 3, 1)),
    (r"^is_?[a-z]|flag|mode|^dir|^use", (1, 0, 2, 3)),
)
"""Values to suit what a name usually means. A wrong guess costs a run, never a verdict."""


class Sizes:
    """Both sides draw on one of these, and so agree on every name that they share."""

    def __init__(
        self,
        trial: Trial,
        scale: float,
        fixed: Mapping[str, int],
        most_threads: int,
        *,
        invents: bool = True,
    ) -> None:
        """`most_threads` limits a value that becomes a block's size along one axis."""
        self.invents = invents
        """Otherwise the host's sizes that are not `fixed` stay unknown."""
        self.trial = trial
        self.fixed = dict(fixed)
        self.values = dict(fixed)
        self.launched: dict[str, int] = {}
        """Constants of the host code that can be given other values."""
        self.chosen: list[str] = []
        """The names that got a size that grows with the scale."""
        self.asked: list[str] = []
        self.may_size_a_block = False
        """Whether `most_threads` had a say in any value."""
        self.scale = scale
        self._most_threads = most_threads

    def instead_of(self, name: str, constant: int) -> int:
        self.asked.append(name)
        self.launched.setdefault(name, constant)
        return self.values.setdefault(name, constant)

    def choose(
        self, name: str, options: frozenset[int | None] = frozenset(), *, sizes_block: bool = False
    ) -> int:
        """`options` are the constants that the code itself picks from."""
        self.asked.append(name)
        if name not in self.values:
            self.values[name] = self._new(name, sorted(filter(None, options)), sizes_block)
        return self.values[name]

    def _new(self, name: str, options: list[int], sizes_block: bool) -> int:
        word = re.findall(r"[A-Za-z_]\w*", f"_ {name}")[-1]
        self.may_size_a_block |= sizes_block or bool(options)
        threads = min(_THREADS[self.trial.sizes], self._most_threads)
        if options:
            return min(options, key=lambda option: abs(option - threads))
        if sizes_block and _BLOCK_SIZE.search(word):
            return threads
        if _ROW_LENGTH.search(word):
            # Longer than any size, and different for each array. A pitch counts bytes.
            elements = max(int(256 * self.scale), self.trial.longest) + 32 * (len(self.values) + 1)
            return elements * (16 if "pitch" in word.lower() else 1)
        for pattern, values in _BY_ROLE:
            if re.search(pattern, word, re.IGNORECASE):
                return values[self.trial.turn]
        turn = 0 if self.trial.sizes == "equal" else len(self.chosen) % len(_UNEQUAL)
        self.chosen.append(name)
        size = int((_EQUAL if self.trial.sizes == "equal" else _UNEQUAL[turn]) * self.scale)
        if sizes_block and self._most_threads < max(_THREADS.values()):
            size = min(size, self._most_threads)
        return max(size + _RAGGED[turn] * (self.trial.sizes == "ragged"), 1)
