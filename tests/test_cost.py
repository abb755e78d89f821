"""What `cost` says of kernels whose costs are known, with no compiler."""

from functools import cache
from pathlib import Path

import pytest

from cudalint.api import sizing
from cudalint.api.choosing import kernels_of, target_of
from cudalint.api.costing import cost, cost_of
from cudalint.api.costs import COUNTED
from cudalint.api.options import Overrides
from cudalint.errors import CudalintError
from cudalint.verify.device import Limits

FIXTURES = Path(__file__).parent.parent / "fixtures" / "cost"
LARGEST_INT = 2**31 - 1


@cache
def versions(name):
    found = kernels_of(target_of(str(FIXTURES / name), Overrides()))
    return {each.kernel.name: each.versions[0] for each in found}


def costed(kernel, grid=None, block=256, file="ordinary.cu", **arguments):
    version, given = versions(file)[kernel], sizing.given_by(arguments, grid, block, None)
    return cost_of(version, sizing.side_of(version), given, None, Limits())


def formulas(result):
    return [result.figures.per_warp[name].formula for name in COUNTED]


def exact_totals(result):
    totals = [result.figures.counted[name] for name in COUNTED]
    assert all(each.is_exact for each in totals)
    return [each.value for each in totals]


def test_a_vector_add_matches_the_hardware_counters():
    result = costed("add", 512, n=131072)
    assert formulas(result) == ["12", "0", "1"]
    assert exact_totals(result) == [49152, 0, 0]


@pytest.mark.parametrize(("kernel", "each"), [("interleaved_sum", 105), ("sequential_sum", 0)])
def test_a_reduction_has_the_known_bank_conflicts(kernel, each):
    assert exact_totals(costed(kernel, 1000)) == [33 * 1000, each * 1000, 6 * 1000]


@pytest.mark.parametrize(
    ("kernel", "block", "expected"),
    [
        ("scan", 256, ["8", "0", "0"]),
        ("tiled_product", (16, 16), ["12*floor((n + 15)/16) + 6", "0", "1"]),
        ("sparse_product", 256, ["96*trips_66 + 13", "0", "32"]),
        ("grid_stride", 256, ["8*ceil(n/(256*gridDim.x))", "0", "1"]),
        ("triangle", 256, ["2*n**2 - 2*n", "0", "0"]),
        ("doubling", 256, ["4*ceil(log2(n + 1))", "0", "0"]),
        ("halving", 256, ["4*ceil(log2(n + 1))", "0", "0"]),
        ("counting_down", 256, ["4*n", "0", "0"]),
        ("clamped_stencil", 256, ["20", "0", "1"]),
        ("all_but_the_first", 256, ["8*n", "0", "1"]),
    ],
)
def test_formulas_are_tight_and_plain(kernel, block, expected):
    assert formulas(costed(kernel, block=block)) == expected


def test_a_trip_count_that_depends_on_data_is_named_and_can_be_given():
    result = costed("sparse_product", 8, n=2048)
    assert (list(result.trip_counts), result.missing) == (["trips_66"], ("--arg trips_66=N",))
    sectors = costed("sparse_product", 8, n=2048, trips_66=8).figures.counted["sectors"]
    assert sectors == (64 * (96 * 8 + 13), False)


@pytest.mark.parametrize("n", [2048, 100_003, LARGEST_INT])
def test_a_triangle_is_counted_exactly_at_any_size(n):
    assert exact_totals(costed("triangle", 3, n=n)) == [24 * 4 * n * (n - 1) // 2, 0, 0]


@pytest.mark.parametrize("n", [2048, 1 << 24])
def test_so_is_one_whose_side_is_the_thread_index(n):
    eights, warps = n // 8, n // 32
    sectors = 8 * eights * (eights + 1) // 2 + eights
    assert exact_totals(costed("lower_rows", n // 256, n=n)) == [sectors, 0, 31 * warps]
    assert exact_totals(costed("pairs", n // 256, n=n))[2] == 31 * warps


def test_the_largest_sizes_are_counted_exactly():
    n = LARGEST_INT
    assert exact_totals(costed("add", 2**23, n=n)) == [3 * 2**28, 0, 1]
    assert exact_totals(costed("grid_stride", 1001, n=n)) == [2 * 2**28, 0, 1]
    assert exact_totals(costed("embed", 2**23, n=n, steps=1000, channels=770)) == [2**29, 0, 1]
    side = 65535 * 16
    result = costed("tiled_product", (65535, 65535), (16, 16), n=side)
    assert exact_totals(result) == [65535**2 * 8 * (8 * 65535 + 4), 0, 0]


@pytest.mark.parametrize(
    "kernel",
    [
        *("unknown_call", "assembly", "textured", "backward_jump"),
        *("recursion", "filling", "library_scratch"),
    ],
)
def test_code_that_is_not_counted_is_named_and_nothing_is_then_exact(kernel):
    result = costed(kernel, 1, 32, "uncounted.cu", k=0)
    assert result.omissions
    figures = [*result.figures.per_warp.values(), *result.figures.counted.values()]
    assert not any(each.is_exact for each in figures)


def test_a_line_stays_exact_beside_an_omission_unless_that_may_repeat_it():
    def is_store_exact(kernel):
        lines = costed(kernel, 1, 32, "uncounted.cu", k=0).lines
        [store] = (each for each in lines if "a[threadIdx.x] = 0" in each.text)
        return store.figures.counted["sectors"].is_exact

    assert is_store_exact("unknown_call")
    assert not is_store_exact("backward_jump")


def test_numbers_beyond_64_bits_give_bounds(project):
    loop = "for (size_t k = threadIdx.x; k < n; k += 32) if (k * n * n > k) a[k * n * n] = 0;"
    project({"k.cu": f"__global__ void k(float *a, size_t n) {{ {loop} }}"})
    [result] = cost("k.cu", grid=1, block=32, arguments={"n": 2**40}).kernels
    assert result.figures.counted["sectors"] == (2**40, False)


def test_a_kernel_that_is_too_long_to_follow_says_so(project, monkeypatch):
    monkeypatch.setattr("cudalint.analysis.cost.execution._MOST_STEPS", 50)
    project({"long.cu": f"__global__ void k(float *a) {{ {'a[threadIdx.x] += 1;' * 50} }}"})
    [result] = cost("long.cu", grid=1, block=32).kernels
    assert "too long" in result.omissions[0]
    assert not result.figures.counted["sectors"].is_exact


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"arguments": {"count": 1}}, "count"),
        ({"arguments": {"n": 1.5}}, "`n` is an integer"),
        ({"arguments": {"n": 2**31}}, "`n` is `int`, and cannot be 2147483648"),
        ({"arguments": {"n": 2**70}}, "64 bits"),
        ({"arguments": {"size": -1}}, "`size` is .*, and cannot be -1"),
        ({"arguments": {"a": 3}}, "`a` is an array"),
        ({"arguments": {"trips_1": -1}}, "whole number"),
        ({"arguments": {"trips_1": 2**62}}, "trip count"),
        ({"arguments": {"trips_7": 1}}, "trips_7"),
        ({"grid": 2**31}, "grid"),
        ({"grid": -1}, "not a shape"),
        ({"block": 2048}, "block"),
        ({"shared": -1}, "--shared"),
        ({"timeout": 0}, "--timeout"),
    ],
)
def test_bad_input_is_refused_clearly(project, options, message):
    project(
        {"k.cu": "__global__ void k(float *a, int n, unsigned size) { while (a[n]) n += size; }"}
    )
    with pytest.raises(CudalintError, match=message):
        cost("k.cu", **options)
