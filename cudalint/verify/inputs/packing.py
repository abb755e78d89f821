"""From a case to the bytes that a device is given."""

import random
from collections.abc import Mapping
from itertools import product
from math import prod

import numpy as np

from cudalint.verify.device import Address, Buffer, Bytes, Launch, Parameter, Shape
from cudalint.verify.inputs.arrays import generate
from cudalint.verify.inputs.calls import Call
from cudalint.verify.inputs.cases import Case
from cudalint.verify.inputs.footprint import Reference
from cudalint.verify.layout import encode
from cudalint.verify.sides import Holder

_CHEAP_THREADS = 1 << 19
"""So many threads that do nothing are not worth skipping."""


def initial_data(case: Case, seed: int) -> dict[str, Bytes]:
    counts = [each for each in case.original.scalars.values() if isinstance(each, int) and each > 8]
    pick = max if case.trial.sizes == "unequal" else min
    return {
        name: generate(array, case.trial, min(pick(counts, default=array.count), array.count), seed)
        for name, array in case.arrays.items()
        if not array.keeps_its_value
    }


def pack(
    case: Case, call: Call, data: Mapping[str, Bytes], only_blocks: tuple[Shape, ...] | None
) -> Launch:
    passed = {each.array for each in call.scalars.values() if isinstance(each, Reference)}
    buffers = [
        Buffer(
            name, data[name][: array.size] if name in data else None, is_variable=array.is_variable
        )
        for name, array in case.arrays.items()
        if name in (call.side.program.variables if array.is_variable else passed)
    ]
    parameters = []
    for holder in call.side.holders:
        packed = _packed(holder, call)
        if holder.position is None:
            buffers.append(
                Buffer(holder.name, np.frombuffer(packed.data, np.uint8), packed.addresses, True)
            )
        else:
            parameters.append(packed)
    return Launch(
        call.grid, call.block, call.shared_bytes, tuple(parameters), tuple(buffers), only_blocks
    )


def blocks_to_run(call: Call, most_cost: float) -> tuple[Shape, ...] | None:
    """None for all. Else those that pass the guards, or a sample of them, and the very last."""
    if call.cost <= most_cost and (
        call.active_grid == call.grid or prod(call.threads) <= _CHEAP_THREADS
    ):
        return None
    if call.cost <= most_cost:
        x, y, z = (
            range(min(n + 1, whole)) for n, whole in zip(call.active_grid, call.grid, strict=True)
        )
        chosen = list(product(x, y, z))
    else:
        chance = random.Random(0)
        x, y, z = map(range, call.active_grid)
        count = int(min(most_cost / call.cost_a_block, 4096))
        chosen = [(0, 0, 0), (x[-1], y[-1], z[-1])]
        chosen += [(chance.choice(x), chance.choice(y), chance.choice(z)) for _ in range(count - 2)]
    last = call.grid[0] - 1, call.grid[1] - 1, call.grid[2] - 1
    blocks = sorted({*chosen, last}, key=lambda block: block[::-1])
    return None if len(blocks) == prod(call.grid) else tuple(blocks)


def _packed(holder: Holder, call: Call) -> Parameter:
    data, addresses = bytearray(holder.size), []
    for leaf in holder.leaves:
        value = call.scalars[leaf.name]
        if isinstance(value, Reference):
            addresses.append(Address(leaf.offset, *value))
        else:
            number = (
                np.array([value])
                if leaf.is_float
                else np.array([int(value) % (1 << 64)], np.uint64)
            )
            data[leaf.offset : leaf.offset + leaf.type.size] = encode(number, leaf).tobytes()
    return Parameter(bytes(data), tuple(addresses))
