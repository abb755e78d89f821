"""What is particular to the GPU device, over the stand-in for the driver."""

import os
import site
import subprocess
import sys
from dataclasses import replace

import device_kernels as kernels
import pytest
from device_kernels import misdeed
from stand_in import stand_in_gpu  # noqa: F401

from cudalint.errors import CudalintError
from cudalint.verify import nvcc
from cudalint.verify.device import Fault, Limits, MissingToolError, Place
from cudalint.verify.gpu import GpuDevice, child
from cudalint.verify.gpu.faults import driver_fault, with_assertion


@pytest.fixture
def logged(request):
    """Installs the stand-in, and reads the lines of one kind from its log."""
    log = request.getfixturevalue("stand_in_gpu")
    return lambda kind: [
        words[1:] for words in map(str.split, log.read_text().splitlines()) if words[0] == kind
    ]


def run_copy(limits=None, **changes):
    with GpuDevice() as device:
        launch = replace(misdeed(kernels.COPY), **changes)
        return device.build(kernels.MISBEHAVE).run(launch, limits or Limits())


def test_the_card_is_described_and_its_process_ends_with_the_device(logged, project):
    project({"numpy.py": "raise SystemExit('the working folder was on the path')"})
    with GpuDevice() as device:
        assert device.description == "Stand-in for tests (not a GPU) (sm_90)"
        assert (device.name, device.compute_capability) == ("gpu", 90)
        assert (device.multiprocessors, device.threads_to_fill, device.l2_bytes) == (2, 4096, 65536)
    assert "pycuda" not in sys.modules
    [[process]] = logged("context")
    with pytest.raises(ProcessLookupError):
        os.kill(int(process), 0)


def test_a_cudalint_that_is_not_installed_is_found_by_its_child(monkeypatch):
    monkeypatch.setattr(site, "getsitepackages", list)
    monkeypatch.setenv("PYTHONPATH", "theirs")
    home, theirs = child._environment()["PYTHONPATH"].split(os.pathsep)
    assert (os.path.join(home, "cudalint", "verify", "nvcc.py"), theirs) == (
        nvcc.__file__,
        "theirs",
    )


def test_without_pycuda_no_process_is_started(monkeypatch):
    monkeypatch.setitem(sys.modules, "pycuda", None)
    monkeypatch.delattr(subprocess, "Popen")
    with pytest.raises(MissingToolError, match=r"^pycuda is not installed; .*pip install pycuda"):
        GpuDevice()


def test_without_nvcc(logged, monkeypatch):
    monkeypatch.setattr(nvcc, "find_nvcc", lambda: None)
    with pytest.raises(MissingToolError, match=r"^nvcc was not found; install the CUDA toolkit"):
        GpuDevice()


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ("no-driver", r"the NVIDIA driver \(libcuda\.so\.1\) was not found; install it"),
        ("no-toolkit", r"pycuda does not load \(libcurand\.so\.10: .*build it again"),
        ("no-card", r"no usable GPU \(no CUDA-capable device is detected\); check `nvidia-smi`"),
    ],
)
def test_what_is_missing_is_one_line(logged, monkeypatch, trouble, message):
    monkeypatch.setenv("STAND_IN_TROUBLE", trouble)
    with pytest.raises(MissingToolError, match=message) as caught:
        GpuDevice()
    assert "\n" not in str(caught.value)


def test_an_old_driver_is_not_the_kernels_fault(logged, monkeypatch):
    monkeypatch.setenv("STAND_IN_TROUBLE", "old-driver")
    with pytest.raises(CudalintError, match=r"\(device kernel image is invalid\); .* update it$"):
        run_copy()


def test_a_crash_in_the_driver_is_a_fault(logged, monkeypatch):
    monkeypatch.setenv("STAND_IN_TROUBLE", "segfault")
    message = "the process that drives the GPU died: Segmentation fault"
    assert run_copy().faults == (Fault("crash", message),)


def test_parameters_of_the_wrong_sizes_are_not_launched(logged):
    message = "the kernel takes parameters of [8, 8, 4, 8] bytes, and was given [8]"
    assert run_copy(parameters=(kernels.pointer("out"),)).faults == (Fault("launch", message),)
    assert logged("launch") == []


def test_buffers_must_fit_the_limit_and_the_card(logged, monkeypatch):
    with pytest.raises(CudalintError, match=r"^the buffers take 80 bytes, and the limit is 79$"):
        run_copy(Limits(memory_bytes=79))
    monkeypatch.setenv("STAND_IN_TROUBLE", "full")
    with pytest.raises(CudalintError, match=r"cannot hold this launch: out of memory$"):
        run_copy()


def test_timing_is_of_cold_runs_alone_in_alternating_order_with_the_users_flags(logged):
    flags = ("--use_fast_math", "-O2")
    original, candidate = kernels.gather(8, 1024, flags), kernels.gather(1, 1024, flags)
    with GpuDevice() as device:
        speedup = device.time(original, candidate, Limits())
        launches = "".join(kernel[-2] for [kernel] in logged("launch"))
        device.build(candidate[0]).run(candidate[1], Limits())

    # The stand-in takes 2 us, and 0.1 us for each sector that is not in the cache. Each of 32 warps
    # reads and writes 4 sectors of `out`, and reads 32 or 4 of `in`; one reads and writes `visits`.
    assert speedup.original_ms == pytest.approx(0.002 + 0.0001 * (32 * (8 + 32) + 2))
    assert speedup.candidate_ms == pytest.approx(0.002 + 0.0001 * (32 * (8 + 4) + 2))
    assert speedup.words == "faster"
    assert launches.endswith("8118" * (speedup.runs // 2))
    assert len(launches) >= 2 * speedup.runs + 4

    timed, _, compared = (set(words) for words in logged("module"))
    assert (timed - compared, compared - timed) == (
        {"gather<8>", flags[0]},
        {"gather<1>", "-fmad=false"},
    )
    assert len(logged("context")) == 1


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        ("cuCtxSynchronize failed: an illegal memory access was encountered", "out-of-bounds"),
        ("cuLaunchKernel failed: misaligned address", "misaligned"),
        ("cuLaunchKernel failed: too many resources requested for launch", "launch"),
        ("cuEventSynchronize failed: the launch timed out and was terminated", "timeout"),
        ("cuCtxSynchronize failed: an illegal instruction was encountered", "crash"),
        ("cuCtxSynchronize failed: hardware stack error", "crash"),
    ],
)
def test_the_drivers_words_give_the_kind_of_fault(error, kind):
    fault = driver_fault(Exception(error))
    assert (fault.kind, fault.message.split(": ")[1]) == (kind, error.split(": ")[1])


def test_an_assertion_is_read_from_what_the_driver_prints():
    printed = (
        "a warning\nsrc/a b.cu:12: void ns::k(T *) [with T = float]: "
        "block: [273,0,0], thread: [7,1,0] Assertion `i < n` failed.\n"
    )
    assert with_assertion(Fault("assertion", ""), printed) == Fault(
        "assertion",
        "thread (7, 1, 0) of block (273, 0, 0) failed the assertion `i < n`",
        Place("src/a b.cu", 12),
    )
