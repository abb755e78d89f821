import json
import os
import subprocess
import sys
import time

import pytest

import cudalint
from cudalint.api import workers
from cudalint.project import store

KERNEL = '#include "step.h"\n__global__ void k(float* a) { a[STEP * threadIdx.x] = 0; }\n'
TILE = """__global__ void turn(float* out) {
    __shared__ float tile[32][32];
    out[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
"""
LAUNCH = "__global__ void turn(float*);\nvoid run() { turn<<<1, dim3(8, 4)>>>(0); }\n"
FILES = {"src/a.cu": KERNEL, "inc/step.h": "#define STEP 2", "src/b.cu": TILE, ".git/HEAD": ""}


@pytest.fixture
def analysed(project, monkeypatch):
    """Checks with the cache, compares that with a run without, and says which files were read."""
    project(FILES)
    run_each, jobs = workers.run_each, []

    def watching(function, targets, *rest):
        jobs[:] = sorted(each.shown for each in targets)
        return run_each(function, targets, *rest)

    def check(*paths, **options):
        expected = cudalint.check(paths or ".", **options)
        time.sleep(0.03)  # What has only just been written is not kept.
        assert cudalint.check(paths or ".", cache=True, **options) == expected
        return jobs

    monkeypatch.setattr(workers, "run_each", watching)
    assert check() == ["src/a.cu", "src/b.cu"]
    return check


def entries(folder):
    return [each for each in folder.rglob("*") if each.is_file() and each.name != "swept"]


def test_nothing_is_analysed_again_even_if_files_are_touched(analysed, project):
    assert analysed() == []
    project(FILES | {"src/other.h": "int unrelated();"})
    assert analysed() == []


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({"src/a.cu": KERNEL.replace("0;", "1;")}, ["src/a.cu"]),
        ({"inc/step.h": "#define STEP 4"}, ["src/a.cu"]),
        ({"src/step.h": "#define STEP 4"}, ["src/a.cu"]),
        ({"app/main.cpp": LAUNCH}, ["src/b.cu"]),
        ({"cudalint.toml": 'ignore = ["bank-conflict"]'}, ["src/a.cu", "src/b.cu"]),
    ],
    ids=["itself", "its-header", "a-nearer-header", "a-new-launch", "settings"],
)
def test_a_change_outdates_what_it_bears_on(analysed, project, change, again):
    project(change)
    assert analysed() == again
    assert analysed() == []


def test_a_launch_that_goes_away_is_noticed(analysed, project):
    project({"app/main.cpp": LAUNCH})
    analysed()
    os.remove("app/main.cpp")
    assert analysed() == ["src/b.cu"]


def test_flags_and_response_files_count(analysed, project, tmp_path):
    entry = {"directory": str(tmp_path), "file": "src/a.cu", "command": "nvcc @a.rsp"}
    project({"compile_commands.json": json.dumps([entry]), "a.rsp": "-DX"})
    assert "src/a.cu" in analysed()
    project({"a.rsp": "-DthreadIdx=blockIdx"})
    assert "src/a.cu" in analysed()
    assert "src/a.cu" in analysed(block=8)


def test_a_header_that_is_given_too_is_not_reported_twice(analysed, project):
    project({"k.cuh": TILE, "c.cu": '#include "k.cuh"\nvoid f() { turn<<<1, 32>>>(0); }'})
    assert analysed("c.cu") == ["c.cu"]
    assert analysed("c.cu", "k.cuh") == ["c.cu", "k.cuh"]
    assert analysed("c.cu") == ["c.cu"]


def test_another_version_starts_afresh(analysed, monkeypatch):
    monkeypatch.setattr("cudalint.api.caching._code_digest", lambda: "another")
    assert analysed() == ["src/a.cu", "src/b.cu"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda x: x[: len(x) // 2],
        lambda x: x.replace(b"32", b"16"),
        lambda _: b"\x80\x04",
    ],
    ids=["empty", "cut", "altered", "pickle"],
)
def test_a_damaged_cache_is_replaced(analysed, own_cache, damage):
    for each in entries(own_cache):
        assert json.loads(each.read_bytes().partition(b"\n")[2])
        each.write_bytes(damage(each.read_bytes()))
    assert "src/b.cu" in analysed()
    assert analysed() == []


def test_a_folder_that_cannot_be_made_is_done_without(analysed, monkeypatch):
    monkeypatch.setenv("CUDALINT_CACHE_DIR", os.path.abspath("src/a.cu/cache"))
    assert analysed() == analysed() == ["src/a.cu", "src/b.cu"]


def test_a_full_disk_leaves_no_scraps(project, own_cache):
    project(FILES)
    time.sleep(0.03)
    limited = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", sys.executable, "-m", "cudalint"]
    done = subprocess.run([*limited, "check", "--format", "concise"], capture_output=True)
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (1, b"", 2)
    assert entries(own_cache) == []


def test_runs_at_the_same_time_agree(project):
    project(FILES)
    command = [sys.executable, "-m", "cudalint", "check", "--format", "json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    outputs = {each.communicate()[0] for each in runs}
    assert outputs == {subprocess.run([*command, "--no-cache"], capture_output=True).stdout}


def test_a_file_that_changes_during_the_run_is_not_kept(project, own_cache):
    project({"a.cu": TILE, "b.cu": TILE})
    time.sleep(0.03)
    cudalint.check(cache=True, jobs=1, progress=lambda *_: project({"b.cu": KERNEL}))
    project({"b.cu": TILE})
    assert cudalint.check(cache=True) == cudalint.check()


def test_no_cache_writes_nothing(project, command, own_cache):
    project(FILES)
    time.sleep(0.03)
    command("check", "--no-cache")
    assert entries(own_cache) == []


def test_old_entries_are_swept(tmp_path):
    store.Store(str(tmp_path)).put("old", 1)
    for each in tmp_path.iterdir():
        os.utime(each, (0, 0))
    kept = store.Store(str(tmp_path))
    kept.put("new", 2)
    assert (kept.get("old"), kept.get("new")) == (None, 2)


@pytest.mark.parametrize(
    "start", ['#if __has_include("late.h")\n#define STEP 2\n#endif', "#include LATE"]
)
def test_a_header_that_appears_later_is_noticed(analysed, project, start):
    project({"src/a.cu": KERNEL.replace('#include "step.h"', start)})
    analysed(defines=['LATE="late.h"'])
    project({"src/late.h": "#define STEP 2"})
    assert analysed(defines=['LATE="late.h"']) == ["src/a.cu"]
