"""SARIF, GitHub's annotations and statistics; and hostile text in every format."""

import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest

from cudalint.api.rewriting import rewrite

SCHEMA = Path(__file__).parent.parent / ".venv" / "sarif-schema.json"
TILE = """__global__ void turn(float* out) {
    /* é😀 */ __shared__ float tile[32][32];
    out[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
"""
LAUNCH = "void run(float* out) { turn<<<1, dim3(32, 32)>>>(out); }\n"
ROWS = """__global__ void rows(float* a, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && column < n) a[row * n + column] = 0;
}
"""
RUN_ROWS = (
    '#include "rows.cuh"\nvoid run(float* a) { rows<<<dim3(4, 8), dim3(32, 16)>>>(a, 128); }\n'
)
HOSTILE_NAME = "a\x1b[31m,b:%0A\n::error::\x9b\u202e #.cu"
HOSTILE = TILE.replace("threadIdx.y];", "threadIdx.y]; // \x1b]0;x\x07 \x9b\u202e\x7f") + LAUNCH


@pytest.fixture
def log(project, command):
    files = {"sub dir/t é.cu": TILE + LAUNCH, "rows.cuh": ROWS, "run.cu": RUN_ROWS, "bad.cu": "\0"}
    project({**files, HOSTILE_NAME: HOSTILE, "c.cu": "// cudalint: ignore[{x}]"})
    status, output, _ = command("check", "--format", "sarif")
    assert status == 2
    return json.loads(output)


def test_sarif_fits_its_schema(log):
    if not SCHEMA.exists() and not os.environ.get("CUDALINT_REQUIRE_SCHEMA"):
        pytest.skip("`make sarif-schema` gets the schema")
    schema = json.loads(SCHEMA.read_text(encoding="utf-8-sig"))
    validator = jsonschema.validators.validator_for(schema)
    assert list(validator(schema, format_checker=validator.FORMAT_CHECKER).iter_errors(log)) == []


def test_sarif_has_rules_places_and_failures(log):
    [run] = log["runs"]
    rules = [each["id"] for each in run["tool"]["driver"]["rules"]]
    assert [rules[each["ruleIndex"]] for each in run["results"]] == [
        x["ruleId"] for x in run["results"]
    ]
    assert run["results"][-1]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "sub%20dir/t%20%C3%A9.cu", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 3, "startColumn": 24, "endLine": 3, "endColumn": 54},
    }
    assert any("`{{x}}`" in each["message"]["text"] for each in run["results"])
    [invocation] = run["invocations"]
    assert not invocation["executionSuccessful"]
    assert "binary" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def replaced(text, replacements):
    starts = [0, *(each.end() for each in re.finditer("\n", text))]
    for each in reversed(replacements):
        at = each["deletedRegion"]
        start, end = (starts[at[f"{x}Line"] - 1] + at[f"{x}Column"] - 1 for x in ("start", "end"))
        text = text[:start] + each["insertedContent"]["text"] + text[end:]
    return text


def test_a_sarif_fix_does_what_the_rewrite_does(log):
    specs = set()
    for result in log["runs"][0]["results"]:
        path = unquote(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])
        for fix in result["fixes"]:
            specs.add(spec := fix["properties"]["spec"])
            files = {Path(unquote(x["artifactLocation"]["uri"])): x for x in fix["artifactChanges"]}
            made = {
                str(file.resolve()): replaced(file.read_bytes().decode(), change["replacements"])
                for file, change in files.items()
            }
            assert made == {x.path: x.after.decode() for x in rewrite(path, apply=spec).changes}
    assert specs >= {"pad-shared:array=tile", "swap-axes"}


def test_github_annotations(project, command, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project({"src/a,b:%.cu": TILE + LAUNCH})))
    os.chdir("src")
    status, output, _ = command("check", "--format", "github")
    assert status == 1
    assert output.startswith(
        "::warning file=src/a%2Cb%3A%25.cu,line=3,endLine=3,col=24,endColumn=54,"
        "title=cudalint (bank-conflict)::a,b:%25.cu:3:24: 32-way bank conflict reading `tile`%0A"
    )
    assert output.count("\n") == 1


def test_statistics(project, command):
    project({"a.cu": TILE + LAUNCH, "b/a.cu": TILE + LAUNCH, "c.cu": "// cudalint: ignore[x]"})
    assert command("check", "--statistics")[:2] == (
        1,
        "count  rule                severity  fixable\n"
        "    2  bank-conflict       warning         2\n"
        "    1  unused-suppression  hint            0\n",
    )
    first, _ = json.loads(command("check", "--statistics", "--format", "json")[1])["statistics"]
    assert first == {"rule": "bank-conflict", "severity": "warning", "count": 2, "fixable": 2}


@pytest.mark.parametrize("extra", [[], ["--fix"]])
@pytest.mark.parametrize("form", ["text", "concise", "json", "sarif", "github"])
def test_control_characters_are_never_echoed(project, command, form, extra):
    project({HOSTILE_NAME: HOSTILE, f"bad{HOSTILE_NAME}": "\0"})
    _, output, errors = command("check", "--format", form, *extra)
    assert all(each.isprintable() for each in (output + errors).split("\n"))
    assert "\n::error::" not in output + errors
