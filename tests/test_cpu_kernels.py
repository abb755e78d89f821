"""The cases in `fixtures/cpu`, each of whose files is built once, as one kernel with a switch."""

import re
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from cudalint.verify.cpu import CpuDevice
from cudalint.verify.device import Address, Buffer, Launch, Limits, Parameter, Program

FIXTURES = Path(__file__).parent.parent / "fixtures" / "cpu"
DEFAULTS = {
    "faults.cu": {"grid": 2, "block": 64, "shared": 256},
    "counts.cu": {"grid": 1, "block": 32, "shared": 1024},
    "branches.cu": {"grid": 1, "block": 32, "shared": 0},
    "values.cu": {"grid": 1, "block": 64, "shared": 256},
}
VARIABLES = {"faults.cu": ("table", "weights")}


def settings_in(line):
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line.partition("//")[2])}


@cache
def cases_in(file):
    """The numbered lines of each case, with those of the helpers just before it."""
    lines = list(enumerate((FIXTURES / file).read_text().splitlines(), 1))
    cases, start, name = {}, 0, None
    for number, line in lines:
        if found := re.search(r"void case_(\w+)", line):
            name = found[1]
        if name and (line == "}" or (found and line.endswith("}"))):
            cases[name], start, name = lines[start:number], number, None
    return cases


@pytest.fixture(scope="module")
def run():
    @cache
    def executable(file, portable_fibers):
        calls = "".join(f"case {i}: return case_{n}(a, b);" for i, n in enumerate(cases_in(file)))
        kernel = f"__global__ void run(int which, int* a, int* b) {{ switch (which) {{{calls}}} }}"
        text = f'#line 1 "{file}"\n{(FIXTURES / file).read_text()}{kernel}'
        device = portable if portable_fibers else native
        variables, counts_branches = VARIABLES.get(file, ()), file == "branches.cu"
        return device.build(
            Program(text.encode(), "run", variables, counts_branches=counts_branches)
        )

    def run_case(file, name, portable_fibers=False):
        header = next(line for _, line in cases_in(file)[name] if "void case_" in line)
        settings = {"seconds": 20, **DEFAULTS[file], **settings_in(header)}
        which = Parameter(np.int32(list(cases_in(file)).index(name)).tobytes())
        launch = Launch(
            (settings["grid"], 1, 1),
            (settings["block"], 1, 1),
            settings["shared"],
            (which, *(Parameter(bytes(8), (Address(0, each),)) for each in "ab")),
            (
                Buffer("a", np.arange(1024, dtype=np.int32).view(np.uint8)),
                Buffer("b", np.zeros(4096, np.uint8)),
                *(Buffer(each, None, is_variable=True) for each in VARIABLES.get(file, ())),
            ),
        )
        return executable(file, portable_fibers).run(launch, Limits(settings["seconds"]))

    with CpuDevice() as native, CpuDevice(portable_fibers=True) as portable:
        yield run_case


@pytest.mark.parametrize("name", cases_in("faults.cu"))
def test_faults_are_at_the_marked_lines(run, name):
    expected = {
        (marked[1], "faults.cu", number)
        for number, line in cases_in("faults.cu")[name]
        if (marked := re.search(r"\S +// ([a-z-]+)$", line))
    }
    outcome = run("faults.cu", name)
    places = [(f.kind, p) for f in outcome.faults for p in (f.place, f.other_place or f.place)]
    assert {(kind, place.path, place.line) for kind, place in places} == expected
    assert bool(outcome.buffers) == all(kind == "race" for kind, *_ in expected)


@pytest.mark.parametrize(
    ("name", "buffer", "offset", "message"),
    [
        ("past_the_end", "a", 4096, "reads 4 bytes at offset 4096 of `a`, which has 4096 bytes"),
        ("before_the_start", "b", -4, "writes 4 bytes at offset -4 of `b`"),
        ("unsigned_wrap", "a", 4 * (2**32 - 1), "thread 0 of block 0 reads"),
        ("variable", "table", 32, "thread 8 of block 0 writes"),
        ("constant", "weights", -4, "of `weights`, which has 16 bytes"),
        ("one_of_two_shared_arrays", None, None, "252 of shared `first`, which has 252 bytes"),
        ("dynamic_shared", None, 256, "of dynamic shared memory, which has 256 bytes"),
        ("null", None, None, "at address 0x0, which is not device memory"),
        ("misaligned_vector", "a", 8, "offset 8 of `a`, which is not a multiple of 16"),
        ("between_blocks", "a", 0, "block 1 reads byte 0 of `a`, which thread 0 of block 0 writes"),
        ("assertion", None, None, "`rank() != 70` is false in thread 6 of block 1"),
        ("endless_recursion", None, None, "its stack overflowed"),
    ],
)
def test_a_fault_names_the_threads_and_the_memory(run, name, buffer, offset, message):
    (fault,) = run("faults.cu", name).faults
    assert (fault.buffer, fault.offset) == (buffer, offset)
    assert fault.is_dynamic_shared == (name == "dynamic_shared")
    assert message in fault.message


def test_a_lock_excludes_threads_that_are_interrupted_while_they_hold_it(run):
    assert run("faults.cu", "lock").buffers["a"].view(np.int32)[0] == 128 * 600


@pytest.mark.parametrize(
    ("file", "name"),
    [(file, name) for file in ("counts.cu", "branches.cu") for name in cases_in(file)],
)
def test_counts_match_the_comments(run, file, name):
    lines = cases_in(file)[name]
    expected = {
        n: settings_in(line) for n, line in lines if re.search("(requests|branches)=", line)
    }
    outcome = run(file, name)
    assert outcome.faults == ()
    assert {
        place.line: {field: count for field, count in asdict(counts).items() if count}
        for place, counts in outcome.counts_by_place.items()
    } == expected
    for field, total in asdict(outcome.counts).items():
        assert total == sum(each.get(field, 0) for each in expected.values())


def by_thread(value, count=64):
    return [value(t) for t in range(count)]


def group_of(t, size):
    return range(t - t % size, t - t % size + size)


def thirds_of_warp(t):
    return [each for each in group_of(t, 32) if each % 3 == 0]


VALUES = {
    "shuffle": by_thread(lambda t: t - t % 8 + 3),
    "shuffle_up": by_thread(lambda t: t - 3 if t % 16 >= 3 else t),
    "shuffle_down": by_thread(lambda t: t + 5 if t % 32 < 27 else t),
    "shuffle_xor": by_thread(lambda t: t & ~8),
    "shuffle_half": by_thread(lambda t: t ^ 1),
    "two_masks": by_thread(lambda t: t - t % 32 + 2 - t % 2),
    "ballot": [0xFF] * 32 + [0b111] * 32,
    "votes": [1] * 32 + [2] * 32,
    "match": by_thread(lambda t: t % 32 // 4 * 4 + 1 + 100 * (t < 32)),
    "warp_reductions": [496 - 31] * 32 + [1520 - 63] * 32,
    "active_mask": by_thread(lambda t: 32 if t % 4 else 832),
    "barrier_votes": [2201] * 64,
    "atomics": [2016, -128, -63, 63, 255, 64, 4, 6, 77, 5, 0, 64],
    "float_atomics": [1286432] * 64,
    "aliases_of_dynamic_memory": by_thread(lambda t: 63 - t + 100 * t + 90000),
    "static_arrays_of_templates": by_thread(lambda t: 101 * (t ^ 1)),
    "poison": [1] * 64,
    "library": by_thread(lambda t: min(max(t, 20), 40)),
    "tile_reduce": by_thread(lambda t: sum(group_of(t, 16)) + t // 16 * 10000),
    "wide_tile": [1063] * 64 + [127] * 64,
    "scans": by_thread(lambda t: 100 * (t % 8 + 1) + 2 * (t % 8)),
    "coalesced": by_thread(
        lambda t: 0 if t % 3 else 1000 * thirds_of_warp(t).index(t) + sum(thirds_of_warp(t))
    ),
    "partitions": by_thread(lambda t: t - t % 32 + 2 + t % 2 + 100 * (t % 4)),
    "asynchronous_copies": by_thread(lambda t: (64 + t) * 100 + 63 - t),
    "grid_barrier": by_thread(lambda t: 10 * (63 - t) + t // 16),
}


@pytest.mark.parametrize("portable_fibers", [False, True], ids=["native", "ucontext"])
@pytest.mark.parametrize("name", cases_in("values.cu"))
def test_values(run, name, portable_fibers):
    outcome = run("values.cu", name, portable_fibers)
    assert outcome.faults == ()
    assert outcome.buffers["b"].view(np.int32)[: len(VALUES[name])].tolist() == VALUES[name]
