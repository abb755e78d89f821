"""What every device must do. `make gpu-check` runs those whose names have `real_gpu` in them."""

import struct
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import device_kernels as kernels
import numpy as np
import pytest
import stand_in
from device_kernels import buffer, launch, misdeed, pointer, scalar

from cudalint.errors import CudalintError
from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import (
    Address,
    Buffer,
    BuildError,
    Fault,
    Limits,
    MissingToolError,
    Parameter,
    Place,
)
from cudalint.verify.gpu import GpuDevice


@pytest.fixture(scope="module", params=["cpu", "stand_in", "real_gpu"])
def device(request, tmp_path_factory):
    if request.param == "cpu":
        with CpuDevice() as device:
            yield device
    elif request.param == "stand_in":
        with stand_in.installed(tmp_path_factory.mktemp("stand-in")), GpuDevice() as device:
            yield device
    else:
        try:
            device = GpuDevice()
        except MissingToolError as error:
            pytest.skip(str(error))
        with device:
            assert "Stand-in" not in device.description
            yield device


@pytest.fixture(scope="module")
def run(device):
    build = cache(device.build)
    return lambda program, launch, seconds=20: build(program).run(launch, Limits(seconds))


def values(outcome, name, dtype):
    assert outcome.faults == ()
    return outcome.buffers[name].view(dtype).tolist()


def scaling(out, given, factor, names=("out", "in")):
    return launch(
        [scalar("b", 1), *map(pointer, names), scalar("d", factor), scalar("h", len(out))],
        [buffer("out", out, "f4"), buffer("in", given, "f4")],
        grid=(3, 1, 1),
        block=(32, 1, 1),
    )


def test_a_static_template_takes_parameters_of_every_width_and_fresh_buffers(run):
    for _ in range(2):
        outcome = run(kernels.SCALE, scaling([1] * 70, range(70), 2))
        assert values(outcome, "out", "f4") == [2 * i + 4 for i in range(70)]
        assert values(outcome, "in", "f4") == list(range(70))


def test_two_parameters_can_be_one_buffer_and_another_can_be_empty(run):
    outcome = run(kernels.SCALE, scaling([1, 2], [], 10, names=("out", "out")))
    assert values(outcome, "out", "f4") == [14, 25]
    assert values(outcome, "in", "f4") == []


def test_a_multiply_and_an_add_round_separately(run):
    given = np.random.default_rng(0).uniform(-3, -2, 90).astype("f4")
    factor = np.float32(1.1)
    separate = factor * given + np.float32(3)
    fused = (float(factor) * given.astype("f8") + 3).astype("f4")
    assert separate.tolist() != fused.tolist()
    outcome = run(kernels.SCALE, scaling([0] * 90, given, factor))
    assert values(outcome, "out", "f4") == separate.tolist()


def test_grids_and_blocks_have_three_axes_and_pointers_have_offsets(run):
    out = buffer("out", [-1] * (2 + 8 * 6 * 10), "i4")
    grid = tuple(np.array([2, 3, 5]))
    outcome = run(kernels.COORDINATES, launch([pointer("out", 8)], [out], grid, (4, 2, 2)))
    expected = [10000 * z + 100 * y + x for z in range(10) for y in range(6) for x in range(8)]
    assert values(outcome, "out", "i4") == [-1, -1, *expected]


def test_variables_and_pointers_inside_structs_and_buffers(run):
    matrix = Parameter(struct.pack("i12x", 2), (Address(8, "rows"),))
    buffers = [
        buffer("rows", [5, 5], "u8", addresses=(Address(0, "cells"), Address(8, "cells", 16))),
        buffer("cells", [1, 2, 3, 4, 10, 20, 30, 40], "i4"),
        buffer("out", [0] * 4, "i4"),
        buffer("filter::weights", [1, 2, 3, 4], "i4", is_variable=True),
        buffer("unused", [8, 9], "i4", is_variable=True),
        Buffer("filter::calls", None, is_variable=True),
    ]
    for _ in range(2):
        parameters = [scalar("?", True), matrix, pointer("out")]
        outcome = run(kernels.TABLES, launch(parameters, buffers, block=(4, 1, 1)))
        assert values(outcome, "out", "i4") == [18, 51, 106, 183]
        assert values(outcome, "filter::calls", "i4") == [104]
        assert values(outcome, "unused", "i4") == [8, 9]
        assert values(outcome, "rows", "u8") == [0, 0]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("unused", "`unused` has 8 bytes, not 4"),
        ("absent", "`absent` is not among the program's variables"),
    ],
)
def test_a_variable_must_exist_and_be_given_whole(run, name, message):
    parameters = [scalar("?", True), scalar("16x"), scalar("8x")]
    wrong = launch(parameters, [buffer(name, [1], "i4", is_variable=True)])
    assert run(kernels.TABLES, wrong).faults == (Fault("launch", message),)


@pytest.mark.parametrize("n", [100, 15000])
def test_dynamic_shared_memory_on_both_sides_of_48_kib(run, n):
    parameters, data = [pointer("data"), scalar("i", n)], buffer("data", range(n), "i4")
    outcome = run(kernels.REVERSE, launch(parameters, [data], (1, 1, 1), (64, 1, 1), 4 * n))
    assert values(outcome, "data", "i4") == list(reversed(range(n)))


@pytest.mark.parametrize(("deed", "at"), [(kernels.COPY, 10), (kernels.ADD, -1)])
def test_a_write_just_outside_a_buffer_is_placed(run, deed, at):
    fault = run(kernels.MISBEHAVE, misdeed(deed, at)).faults[0]
    assert (fault.kind, fault.offset) == ("out-of-bounds", 4 * at)
    assert fault.buffer in (("in", "out") if deed == kernels.COPY else ("out",))


@pytest.mark.parametrize(
    ("deed", "at", "kinds"),
    [
        (kernels.ADD, 1 << 36, {"out-of-bounds", "crash"}),
        (kernels.MISALIGN, 2, {"misaligned"}),
        (kernels.SPIN, 0, {"timeout"}),
    ],
)
def test_the_device_survives_a_fault(run, deed, at, kinds):
    outcome = run(kernels.MISBEHAVE, misdeed(deed, at), 1 if deed == kernels.SPIN else 20)
    assert outcome.faults[0].kind in kinds
    assert values(run(kernels.MISBEHAVE, misdeed(kernels.COPY, 9)), "out", "f4")[9] > 9


def test_a_failed_assertion_has_its_place(run):
    (fault,) = run(kernels.MISBEHAVE, misdeed(kernels.ASSERT)).faults
    assert (fault.kind, fault.place) == ("assertion", Place("misbehave.cu", 9))


@pytest.mark.parametrize(
    "shape", [{"block": (64, 32, 1)}, {"grid": (0, 1, 1)}, {"shared_bytes": 1 << 20}]
)
def test_an_impossible_launch_is_a_fault(run, shape):
    outcome = run(kernels.MISBEHAVE, misdeed(kernels.COPY, **shape))
    assert ([fault.kind for fault in outcome.faults], outcome.buffers) == (["launch"], {})


def test_a_build_error_is_one_line_in_the_users_file_and_spares_another_thread(device):
    with ThreadPoolExecutor() as pool:
        broken, sound = (pool.submit(device.build, p) for p in (kernels.BROKEN, kernels.MISBEHAVE))
    with pytest.raises(BuildError, match=r"^user/broken\.cu:42:[^\n]*missing[^\n]*$"):
        broken.result()
    assert values(sound.result().run(misdeed(kernels.COPY, 2), Limits()), "out", "f4")[2] > 2


@pytest.fixture
def gpu(device):
    if device.name == "cpu":
        pytest.skip("the CPU device does not time")
    return device


def test_a_strided_read_is_slower(gpu):
    n = 1 << (16 * gpu.threads_to_fill).bit_length()
    speedup = gpu.time(kernels.gather(1, n), kernels.gather(33, n), Limits())
    assert speedup.words == "slower"
    assert speedup.low <= speedup.median <= speedup.high < 0.9


def test_a_kernel_is_as_fast_as_itself(gpu):
    side = kernels.gather(1, 1 << (16 * gpu.threads_to_fill).bit_length())
    assert gpu.time(side, side, Limits()).words == "no measurable change"


def test_timing_names_the_side_that_faults(gpu):
    with pytest.raises(CudalintError, match=r"^the candidate faulted while it was timed: .*assert"):
        gpu.time(kernels.gather(1, 256), kernels.gather(1, 256, fill=0), Limits())
