"""Code beyond the stated limits, and a `--fix` that is cut short."""

import errno
import os
import signal
import time
from functools import partial

import pytest

import cudalint
from cudalint.api import workers
from cudalint.api.rewriting import rewrite
from cudalint.source.text import MOST_SOURCE_BYTES

STRIDED = "__global__ void k(float* a) { a[2 * threadIdx.x] = 0; }\n"
TILE = "__global__ void k(float* a) { __shared__ float s[32][32]; *a = s[threadIdx.x][0]; }\n"
TILE += "void run() { k<<<1, 32>>>(0); }\n"


def test_a_file_that_is_too_large_is_not_read(project):
    folder = project({"a.cu": STRIDED, "large.cu": ""})
    os.truncate(folder / "large.cu", MOST_SOURCE_BYTES + 1)
    report = cudalint.check()
    assert report.errors == (("large.cu", "larger than the limit of 16 MB"),)
    assert len(report.diagnostics) == 1


def test_macros_that_expand_without_end_are_given_up(project, monkeypatch):
    monkeypatch.setattr(workers, "MEMORY_LIMIT", 100 << 20)
    doublings = "".join(f"#define M{n + 1} (M{n} + M{n})\n" for n in range(40))
    project({"a.cu": doublings + STRIDED.replace("= 0", "= M40").replace("k(", "k(int M0, ")})
    [error] = cudalint.check().errors
    assert error.message.endswith("MB of memory, which is the limit")


def test_the_callers_own_memory_does_not_count(monkeypatch):
    monkeypatch.setattr(workers, "MEMORY_LIMIT", 10 << 20)
    assert workers.run_forked([partial(time.sleep, 0.4)], 1) == [None]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("a[0] += a[1];" * 2000, "has over 15,000 operations and operands"),
        ("if (a[0]) ;" + " else if (a[1]) ;" * 110, "nested over 100 deep"),
        ("a[0] = " + "+".join(["a[1]"] * 3000) + ";", "nested too deeply"),
        ("if (a[0]) ;" + " else if (a[1]) ;" * 1500, "nested too deeply"),
    ],
    ids=["statements", "else-ifs", "long-sum", "more-else-ifs"],
)
def test_a_kernel_too_large_to_rewrite_is_still_checked(project, body, reason):
    project({"a.cu": STRIDED.replace("{", "{" + body)})
    assert [each.rule for each in cudalint.check(block=32).diagnostics] == ["uncoalesced-access"]
    assert reason in rewrite("a.cu", apply="coarsen").refusal.reason


def test_brackets_that_are_too_deep_cost_one_kernel(project):
    deep = STRIDED.replace("k(", "deep(").replace("= 0", "= " + "(" * 3000 + "0" + ")" * 3000)
    project({"a.cu": STRIDED + deep})
    assert [
        (each.status, "maximum of 2048" in str(each.reason)) for each in cudalint.check().kernels
    ] == [
        ("analyzed", False),
        ("partial", True),
    ]


def contents(folder):
    return {each.name: each.read_text() for each in folder.rglob("*") if each.is_file()}


def failing_at(monkeypatch, name, call, action):
    real, calls = getattr(os, name), iter(range(1, 100))

    def stand_in(*arguments):
        if next(calls) == call:
            action()
        return real(*arguments)

    monkeypatch.setattr(os, name, stand_in)


def interrupt():
    signal.raise_signal(signal.SIGINT)


def fill_the_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize(
    ("name", "call", "action", "status"),
    [
        ("fsync", 3, fill_the_disk, 2),
        ("replace", 2, fill_the_disk, 2),
        ("fsync", 3, interrupt, 130),
        ("replace", 2, interrupt, 0),
    ],
)
def test_a_fix_that_is_cut_short_changes_all_files_or_none(
    project, command, monkeypatch, name, call, action, status
):
    folder = project({"a/a.cu": TILE, "b/b.cu": TILE})
    failing_at(monkeypatch, name, call, action)
    found, _, errors = command("check", "--fix")
    text = TILE if status else TILE.replace("[32][32]", "[32][33]")
    assert (found, contents(folder)) == (status, {"a.cu": text, "b.cu": text})
    assert ("no space left on device; nothing was written" in errors) == (status == 2)
