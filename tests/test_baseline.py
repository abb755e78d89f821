import json
import os

import pytest

import cudalint

OLD = "__global__ void k(float* a, float* b) {\n    a[2 * threadIdx.x] = 0;\n}\n"
TILE = """__global__ void NAME(float* out) {
    __shared__ float tile[32][32];
    out[threadIdx.x] = tile[threadIdx.x][0];
}
"""
VERSION_1 = """{"version": 1, "findings": [
  {"path": "src/a.cu", "rule": "uncoalesced-access", "kernel": "k", "severity": "warning", \
"code": "a[2*threadIdx.x]", "context": "a[2*threadIdx.x]=0;"}
]}
"""


@pytest.fixture
def recorded(project, command):
    folder = project({"src/a.cu": OLD})
    assert command("check", "--write-baseline", "known.json") == (
        0,
        "",
        "known.json now holds 1 finding.\n",
    )
    return folder


def new_lines(baseline="known.json"):
    return [each.line for each in cudalint.check(baseline=baseline).diagnostics]


def test_version_1_is_written_and_opens_whole(recorded, command):
    assert (recorded / "known.json").read_text() == VERSION_1
    (recorded / "known.json").write_bytes(VERSION_1.replace("\n", "\r\n").encode("utf-16"))
    status, output, errors = command("check", "--baseline", "known.json")
    assert (status, output) == (0, "")
    assert "the baseline hides 1 finding" in errors


def test_it_survives_moved_lines_new_layout_and_another_working_folder(recorded, project):
    project(
        {"src/a.cu": "// é\r\n\r\n" + OLD.replace("2 * ", "2/* why */*\n\t").replace("0;", "1;")}
    )
    os.chdir("src")
    assert new_lines("../known.json") == []


def test_it_survives_a_renamed_file_but_not_a_copy(recorded, project):
    os.rename("src/a.cu", "b.cu")
    assert new_lines() == []
    project({"src/a.cu": "\n" + OLD})
    assert new_lines() == [2]


def test_a_second_finding_just_like_the_first_is_new(recorded, project):
    project(
        {"src/a.cu": OLD.replace("{\n", "{\n    a[2 * threadIdx.x] = *b;\n    __syncthreads();\n")}
    )
    assert new_lines() == [2]


def test_a_hint_that_becomes_a_warning_is_new(project, command):
    project({"a.cu": TILE.replace("[32][32]", "[32][2]")})
    command("check", "--write-baseline", "known.json")
    project({"a.cu": TILE})
    assert new_lines() == [3]


def test_writing_it_for_some_files_or_rules_keeps_the_rest(recorded, project, command):
    def held():
        return [x["path"] for x in json.loads((recorded / "known.json").read_text())["findings"]]

    project({"b.cu": OLD, "src/a.cu": ""})
    command("check", "b.cu", "--write-baseline", "known.json")
    command("check", "--select", "slow-math", "--write-baseline", "known.json")
    assert held() == ["b.cu", "src/a.cu"]
    command("check", "--write-baseline", "known.json")
    assert held() == ["b.cu"]


def test_only_new_findings_are_fixed(project, command):
    folder = project({"a.cu": TILE})
    command("check", "--write-baseline", "known.json")
    project({"a.cu": TILE + TILE.replace("NAME", "fresh")})
    assert command("check", "--fix", "--block", "32", "--baseline", "known.json")[0] == 0
    assert (folder / "a.cu").read_text() == TILE + TILE.replace("NAME", "fresh").replace(
        "32];", "33];"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OLD, "not a baseline, since it is not valid JSON"),
        ('{"schema": 1}', "not a baseline, since it has no `version`"),
        ('{"version": 2}', "`version` is 2, but this cudalint reads 1"),
        ('{"version": 1, "findings": [{"path": "a"}]}', "finding 1 needs a string as its `rule`"),
    ],
)
def test_another_file_is_neither_read_nor_overwritten(project, command, text, message):
    folder = project({"a.cu": OLD, "other": text})
    for option in ("--baseline", "--write-baseline"):
        status, _, errors = command("check", option, "other")
        assert (status, errors.startswith(f"error: other: {message}")) == (2, True)
    assert (folder / "other").read_text() == text


def test_a_missing_one_says_how_to_make_it(project, command):
    project({"a.cu": OLD})
    assert "make it with --write-baseline" in command("check", "--baseline", "none.json")[2]


def test_a_header_keeps_the_entries_that_came_through_other_files(project, command):
    def launching(name):
        return f'#include "k.cuh"\nvoid f() {{ {name}<<<1, 32>>>(0); }}'

    kernels = TILE.replace("NAME", "first") + TILE.replace("NAME", "second")
    project({"k.cuh": kernels, "a.cu": launching("first"), "b.cu": launching("second")})
    command("check", "--write-baseline", "known.json")
    assert "holds 2 findings" in command("check", "a.cu", "--write-baseline", "known.json")[2]
    assert new_lines() == []


def test_a_renamed_file_leaves_no_entry_behind(recorded, command):
    os.rename("src/a.cu", "b.cu")
    assert "holds 1 finding" in command("check", "b.cu", "--write-baseline", "known.json")[2]
