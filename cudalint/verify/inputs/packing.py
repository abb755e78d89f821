"""From a case to the bytes that a device is given."""

from collections.abc import Mapping

import numpy as np

from cudalint.verify.device import Address, Buffer, Bytes, Launch, Parameter, Shape
from cudalint.verify.inputs.arrays import generate
from cudalint.verify.inputs.calls import Call
from cudalint.verify.inputs.cases import Case
from cudalint.verify.inputs.footprint import Reference
from cudalint.verify.layout import encode
from cudalint.verify.sides import Holder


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
