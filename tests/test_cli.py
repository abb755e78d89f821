import json
import os
import subprocess
import sys

import pytest

from cudalint.rewrites import REWRITE_NAMES
from cudalint.rules import RULE_NAMES

STRIDED = "__global__ void k(float* a) {\n    a[2 * threadIdx.x] = 0;\n}\n"
CLEAN = "__global__ void k(float* a) { a[threadIdx.x] = 0; }\n"
TILE = """__global__ void transpose(float* out) {
\t__shared__ float tile[32][32];
\tout[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void run(float* out) { transpose<<<1, dim3(32, 32)>>>(out); }
"""


def findings(output):
    return [(each["rule"], each["line"]) for each in json.loads(output)["diagnostics"]]


def test_text_frames_the_code(project, command):
    project({"t.cu": TILE})
    assert command("check") == (
        1,
        """warning[bank-conflict]: 32-way bank conflict reading `tile`
 --> t.cu:3:21
3 |     out[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
  |                        ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ lanes are 128 bytes apart, all in one bank
  = block 32x32, from the launch at t.cu:5
  = fix (safe): pad the rows of `tile` to 33 floats; 32 wavefronts become 1, with --apply \
pad-shared:array=tile

""",
        "note: --fix can fix 1 warning\nChecked 1 kernel: 1 warning.\n",
    )


def test_concise_is_one_line_a_finding(project, command):
    project({"t.cu": TILE})
    line = "t.cu:3:21: warning[bank-conflict]: 32-way bank conflict reading `tile`\n"
    assert command("check", "t.cu", "--format", "concise") == (1, line, "")


def test_json_has_the_fixed_fields(project, command):
    project({"t.cu": TILE})
    report = json.loads(command("check", "--format", "json")[1])
    diagnostic = {
        "rule": "bank-conflict",
        "severity": "warning",
        "path": "t.cu",
        "kernel": "transpose",
        "line": 3,
        "column": 21,
        "end_line": 3,
        "end_column": 51,
        "metrics": {"ways": 32},
        "assumptions": [],
    }
    kernel = {"path": "t.cu", "name": "transpose", "line": 1, "status": "analyzed", "reason": None}
    fix = {"spec": "pad-shared:array=tile", "safety": "safe"}
    assert report["schema"] == 1
    [[offered]] = (each["fixes"] for each in report["diagnostics"])
    assert offered | fix == offered
    assert "title" in offered
    assert [each | diagnostic for each in report["diagnostics"]] == report["diagnostics"] != []
    assert [each | kernel for each in report["kernels"]] == report["kernels"] != []


def test_a_run_time_stride_is_named_and_its_assumption_stated(project, command):
    project({"a.cu": "__global__ void k(float* a, int n) { a[threadIdx.x * n] = 0; }"})
    [found] = json.loads(command("check", "--block", 256, "--format", "json")[1])["diagnostics"]
    assert found["message"].endswith("lanes are `4*n` bytes apart")
    assert found["assumptions"] == ["`n`, known only at run time, puts lanes in different sectors"]


def test_hints_do_not_fail_the_run(project, command):
    project(
        {"a.cu": "__global__ void k(float* a) { __shared__ int s[512]; *a = s[2*threadIdx.x]; }"}
    )
    status, output, _ = command("check")
    assert (status, output[:19]) == (0, "hint[bank-conflict]")


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ([], ["uncoalesced-access", "bank-conflict"]),
        (["--select", "bank-conflict"], ["bank-conflict"]),
        (["--ignore", "bank-conflict,divergent-branch"], ["uncoalesced-access"]),
        (["--select", "bank-conflict", "--ignore", "bank-conflict"], []),
        (["--block", "1"], []),
    ],
)
def test_options_choose_findings(project, command, options, rules):
    project({"a.cu": STRIDED, "t.cu": TILE})
    status, output, _ = command("check", "--format", "json", *options)
    assert ([rule for rule, _ in findings(output)], status) == (rules, int(bool(rules)))


def test_preprocessor_options(project, command):
    kernel = "__global__ void k(float* a) { a[threadIdx.x * STEP * (__CUDA_ARCH__ / 800)] = 0; }"
    project({"src/a.cu": f'#include "step.h"\n{kernel}', "other/step.h": "#define STEP FACTOR"})
    options = ["check", "src", "-I", "other", "--format", "concise"]
    assert command(*options, "-DFACTOR=2")[0] == 1
    assert command(*options, "-D", "FACTOR")[0] == 0
    assert command(*options, "-DFACTOR=2", "--arch", "sm_75")[0] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--select", "bank-conflicts"], "did you mean `bank-conflict`?"),
        (["--arch", "sm_35"], "`sm_35` is too old"),
        (["--block", "0"], "`0` is not a shape"),
        (["--block", "a,b"], "`a,b` is not a shape"),
        (["--block", "64,64"], "no GPU runs a block of 64x64x1"),
        (["-D", "1=2"], "`1=2` is not a definition"),
        (["--jobs", "0"], "must be at least 1"),
    ],
)
def test_a_bad_option_is_named(project, command, options, message):
    project({"a.cu": CLEAN})
    status, output, errors = command("check", *options)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


def test_bad_files_get_a_line_each_and_cost_no_other(project, command):
    folder = project({"a.cu": STRIDED, "binary.cu": b"\x7fELF\0\0"})
    os.mkfifo(folder / "pipe.cu")
    os.symlink("loop.cu", folder / "loop.cu")
    status, output, errors = command("check", ".", "missing.cu", "--format", "json")
    assert (status, findings(output)) == (2, [("uncoalesced-access", 2)])
    assert errors.splitlines() == [
        "error: binary.cu: binary file, not source code",
        "error: loop.cu: too many levels of symbolic links",
        "error: missing.cu: no such file or directory",
        "error: pipe.cu: not a regular file",
    ]


def test_lost_statements_are_noted(project, command):
    project({"a.cu": "__global__ void k(float* a) {\n  a[0] = MISSING;\n}"})
    assert command("check")[2].splitlines()[0] == (
        "note: a.cu:1: `k` is checked only in part: a.cu:2: use of undeclared identifier 'MISSING'"
    )


def test_colour_only_when_wanted(project, command, monkeypatch):
    project({"a.cu": STRIDED})
    assert "\x1b" not in command("check")[1]
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert command("check")[1].startswith("\x1b[1;33mwarning[uncoalesced-access]\x1b[0m")


def test_control_characters_are_not_echoed(project, command):
    project({"a\x1b[2J.cu": STRIDED.replace("0;", "0; // \x1b]0;title\x07")})
    status, output, _ = command("check")
    assert status == 1
    assert not {"\x1b", "\x07"} & set(output)


def test_explain(command):
    listed = [line.split()[0] for line in command("explain")[1].splitlines()]
    assert listed == [*RULE_NAMES, *REWRITE_NAMES]
    assert command("explain", "bank-conflict")[1].startswith("# bank-conflict\n\nLanes of a warp")
    assert command("explain", "nothing")[0] == 2


def test_a_closed_pipe_is_not_a_traceback(project):
    project({"a.cu": STRIDED})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "cudalint", "check"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")


def test_a_long_run_shows_a_bar_on_a_terminal_and_clears_it(project, command, monkeypatch):
    project({"a.cu": CLEAN, "b.cu": CLEAN})
    monkeypatch.setattr("cudalint.cli.terminal._SECONDS_BEFORE_A_BAR", 0)
    assert "files" not in command("check", "--no-cache")[2]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    shown = command("check", "--no-cache")[2].split("\r\x1b[K")
    assert shown[1:3] == [f"[{'#' * 15:30}] 1/2 files", f"[{'#' * 30}] 2/2 files"]
    assert shown[3].startswith("Checked")
