"""Building for the CPU, and what a launch may hold."""

from dataclasses import replace

import numpy as np
import pytest

from cudalint.verify.cpu import CpuDevice, find_compiler
from cudalint.verify.cpu.toolchain import Toolchain
from cudalint.verify.device import (
    Address,
    Buffer,
    BuildError,
    Counts,
    Launch,
    Limits,
    MissingToolError,
    Parameter,
    Place,
    Program,
    Usage,
)

ODD_PATH = '../a "b"/$(c) é.cu'
ADD = rb"""#line 10 "../a \"b\"/$(c) %s.cu"
__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
  if (n < 0) atomicAdd(c + 1, __CUDA_ARCH__);
}""" % "é".encode()


@pytest.fixture(scope="module")
def device():
    with CpuDevice(compute_capability=86) as device:
        yield device


@pytest.fixture(scope="module")
def add(device):
    return device.build(Program(ADD, "add"))


def adding(n, size=131072):
    data = np.arange(size, dtype=np.float32).view(np.uint8)
    pointers = [Parameter(bytes(8), (Address(0, name),)) for name in "abc"]
    buffers = tuple(Buffer(name, data) for name in "abc")
    return Launch(
        (512, 1, 1), (256, 1, 1), 0, (*pointers, Parameter(np.int32(n).tobytes())), buffers
    )


def test_counts_and_usage(add):
    outcome = add.run(adding(131072), Limits())
    assert np.array_equal(outcome.buffers["c"].view(np.float32), 2 * np.arange(131072))
    assert outcome.counts == Counts(global_requests=12288, sectors=49152)
    assert outcome.counts_by_place == {Place(ODD_PATH, 12): outcome.counts}
    assert outcome.usage == {"a": Usage(524288), "b": Usage(524288), "c": Usage(524288, True)}


def test_float_atomics_and_the_architecture(add):
    outcome = add.run(replace(adding(-1), grid=(1, 1, 1)), Limits())
    assert outcome.buffers["c"].view(np.float32)[1] == 1 + 256 * 860
    assert outcome.usage == {"a": Usage(), "b": Usage(), "c": Usage(8, True, True)}


def test_only_some_blocks(add):
    outcome = add.run(replace(adding(131072), only_blocks=((3, 0, 0), (1, 0, 0))), Limits())
    changed = np.flatnonzero(outcome.buffers["c"].view(np.float32) != np.arange(131072))
    assert changed.tolist() == [*range(256, 512), *range(768, 1024)]


def test_bounds_are_exact_to_the_byte(add):
    launch = adding(4)
    short = Buffer("a", np.zeros(15, np.uint8))
    (fault,) = add.run(replace(launch, buffers=(short, *launch.buffers[1:])), Limits()).faults
    assert (fault.kind, fault.buffer, fault.offset) == ("out-of-bounds", "a", 12)


def test_an_empty_buffer_has_an_address(add):
    assert add.run(adding(0, size=0), Limits()).buffers["c"].size == 0
    (fault,) = add.run(adding(1, size=0), Limits()).faults
    assert (fault.kind, fault.offset) == ("out-of-bounds", 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": (0, 1, 1)}, "the grid is empty"),
        ({"grid": (1, 65536, 1)}, "the grid exceeds"),
        ({"grid": (2**32 + 1, 1, 1)}, "the grid exceeds"),
        ({"block": (33, 32, 1)}, "the block has 1056 threads"),
        ({"block": (1, 1, 65)}, "the block exceeds"),
        ({"shared_bytes": 101377}, "101377 bytes of shared memory, and the limit is 101376"),
        ({"parameters": ()}, "the parameters have [8, 8, 8, 4] bytes, not []"),
    ],
)
def test_invalid_launches(add, change, message):
    (fault,) = add.run(replace(adding(1), **change), Limits()).faults
    assert fault.kind == "launch"
    assert message in fault.message


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("missing(p);", r"k\.cu:3: 'missing' was not declared"),
        ("void absent(); absent();", r"k\.cu:3: undefined reference to `absent\(\)'"),
        ("atomicAnd((float*)p, 1);", r"k\.cu:3: invalid operands"),
        ('asm("mov.u32 %0, %%laneid;" : "=r"(*p));', r"k\.cu:3: .* not support inline PTX"),
        ('asm("ex2.approx.f32 %0, %0;" : "+f"(*(float*)p));', r"k\.cu:3: .* inline PTX"),
        ("*p = tex2D<int>(0, 0, 0);", r"k\.cu:3: .* not support textures"),
        ("nvcuda::wmma::fill_fragment(p, 0);", r"k\.cu:3: .* not support tensor cores"),
        ("cub::WarpReduce<int> r;", r"k\.cu:3: .* not support CUB"),
    ],
)
def test_build_errors(device, body, message):
    text = f'#line 2 "k.cu"\n__global__ void k(int* p) {{\n{body}\n}}'
    with pytest.raises(BuildError, match=f"^{message}"):
        device.build(Program(text.encode(), "k"))


def test_no_compiler(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    assert find_compiler() is None
    with pytest.raises(MissingToolError, match=r"install g\+\+"):
        CpuDevice()


def test_the_runtime_is_kept_in_the_temporary_folder_if_there_is_no_cache(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    runtime = Toolchain().runtime()
    built = runtime.stat().st_ino
    assert runtime.parent.parent == tmp_path
    assert list(runtime.parent.iterdir()) == [runtime]
    assert Toolchain().runtime().stat().st_ino == built
