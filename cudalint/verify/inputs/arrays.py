"""The arrays that both sides are given, and the seeded data in them."""

import zlib
from dataclasses import dataclass, field

import numpy as np

from cudalint import ir
from cudalint.errors import CudalintError
from cudalint.verify.device import Bytes
from cudalint.verify.inputs.footprint import Role
from cudalint.verify.inputs.given import Contents
from cudalint.verify.inputs.trials import Trial
from cudalint.verify.layout import Leaf, Numbers, encode

_PATTERN_LENGTH = 1_000_003
"""A longer array repeats. It is prime, so that no row's length lines the repeats up."""


@dataclass
class Array:
    name: str
    element: ir.Type
    leaves: tuple[Leaf, ...]
    size: int
    """In bytes."""
    limit: int | None = None
    """The real size, where the host, the user or a declaration gives it."""
    role: Role = "values"
    contents: Contents = field(default_factory=Contents)
    is_variable: bool = False
    keeps_its_value: bool = False

    @property
    def count(self) -> int:
        return self.size // self.element.size


def generate(array: Array, trial: Trial, index_bound: int, seed: int) -> Bytes:
    """Integers that are used as indices stay below `index_bound`."""
    if array.contents.numbers is not None:
        return _given(array, array.contents.numbers)
    count = -(-array.size // array.element.size)
    is_ordered = array.role != "values" or array.contents.generator in (
        "iota",
        "sorted",
        "permutation",
    )
    length = count if is_ordered else min(count, _PATTERN_LENGTH)
    rows = np.zeros((length, array.element.size), np.uint8)
    for leaf in array.leaves:
        if not leaf.is_pointer:
            names = f"{array.name}{leaf.name} {trial.data}".encode()
            chance = np.random.default_rng([seed, zlib.crc32(names)])
            numbers = _numbers(array, leaf, length, trial, index_bound, chance)
            rows[:, leaf.offset : leaf.offset + leaf.type.size] = encode(numbers, leaf)
    return np.resize(rows.reshape(-1), array.size)


def given_size(array: Array) -> int | None:
    contents = array.contents
    if contents.numbers is None:
        return contents.count and contents.count * array.element.size
    width = len(array.leaves)
    if not width or len(contents.numbers) % width:
        raise CudalintError(f"`{array.name}` needs {width} numbers for each `{array.element.name}`")
    return len(contents.numbers) // width * array.element.size


def _given(array: Array, numbers: Numbers) -> Bytes:
    columns = numbers.reshape(-1, len(array.leaves))
    rows = np.zeros((len(columns), array.element.size), np.uint8)
    for leaf, column in zip(array.leaves, columns.T, strict=True):
        rows[:, leaf.offset : leaf.offset + leaf.type.size] = encode(column, leaf)
    data = rows.reshape(-1)[: array.size]
    return np.pad(data, (0, array.size - len(data)))


def _numbers(
    array: Array,
    leaf: Leaf,
    count: int,
    trial: Trial,
    index_bound: int,
    chance: np.random.Generator,
) -> Numbers:
    generator, bounds = array.contents.generator, array.contents.bounds
    if bounds and leaf.is_float:
        return chance.uniform(*bounds, count)
    if bounds:
        return chance.integers(int(bounds[0]), int(bounds[1]), count, endpoint=True)
    match generator:
        case "zeros" | "ones":
            return np.full(count, generator == "ones")
        case "iota":
            return np.arange(count)
        case "permutation":
            return chance.permutation(count)
        case "normal":
            return chance.standard_normal(count)
    if generator == "sorted" or (array.role == "offsets" and not leaf.is_float):
        steps = chance.integers(0, 5, count)
        if trial.data == "coarse":  # A few rows are longer than a warp.
            steps[3::37] = 70
        steps[:1] = 0
        return np.cumsum(steps)
    if leaf.is_float:
        return _floats(count, trial, chance)
    if array.role == "indices" and trial.data != "tiny" and leaf.type.kind is not ir.Kind.BOOL:
        if trial.data == "coarse":  # They collide, which is where an atomic matters.
            return chance.integers(0, min(index_bound, 16), count)
        # Distinct, so that a scatter does not race.
        return np.resize(chance.permutation(min(index_bound, 1 << 8 * leaf.type.size - 1)), count)
    return _integers(leaf, count, trial, chance)


def _floats(count: int, trial: Trial, chance: np.random.Generator) -> Numbers:
    if trial.data == "signed":
        return chance.uniform(-2, 2, count)
    if trial.data == "negative":
        return chance.uniform(-2, -0.1, count)
    if trial.data == "coarse":
        # Half are round numbers, so that they tie with one another and with thresholds.
        wide = 10 ** chance.uniform(-2, 1.2, count) * chance.choice((-1, 1, 1), count)
        rounded = chance.choice((0, 0, 0, 0.5, -0.5, 1, -1, 2, 16, 16), count)
        mixed = np.where(chance.random(count) < 0.5, wide, rounded)
        mixed[:1] = 1
        return mixed
    return chance.uniform(0.1, 1 if trial.data == "tiny" else 2, count)


def _integers(leaf: Leaf, count: int, trial: Trial, chance: np.random.Generator) -> Numbers:
    if leaf.type.kind is ir.Kind.BOOL or trial.data in ("tiny", "coarse"):
        top = 2 if leaf.type.kind is ir.Kind.BOOL or trial.data == "tiny" else 4
        small = chance.integers(-(top > 2 and leaf.type.signed), top, count)
        small[:1] = 1
        return small
    if trial.data == "positive":
        return chance.integers(1, 128 if leaf.type.size == 1 else 1000, count)
    if trial.data == "negative" and leaf.type.signed:
        return chance.integers(-127, 0, count)
    # Narrow types wrap, and so cover their whole range.
    return (
        chance.integers(-100_000, 100_000, count)
        if leaf.type.signed
        else chance.integers(0, 1 << 32, count)
    )
