"""`check --fix`, `--unsafe-fixes` and `--diff`."""

import json
import subprocess

import pytest

from cudalint.api import settling
from cudalint.api.fixing import fix

TILE = """\
__global__ void transpose(float* out) {
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = out[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void run(float* out) { transpose<<<1, dim3(32, 32)>>>(out); }
"""
PADDED = TILE.replace("[32][32]", "[32][33]")
PRODUCT = """\
__global__ void NAME(const float* a, const float* b, float* c, int m, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < m && column < n)
        for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}
"""
DECLARATION = "__global__ void NAME(const float* a, const float* b, float* c, int m, int n);\n"
LAUNCH = """\
void run_NAME(const float* a, const float* b, float* c, int m, int n) {
    NAME<<<dim3((m + 31) / 32, (n + 15) / 16), dim3(32, 16)>>>(a, b, c, m, n);
}
"""


def named(name, *parts):
    return "".join(parts).replace("NAME", name)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_fix_applies_the_safe_fixes_alone(project, command):
    product = named("product", PRODUCT, LAUNCH)
    folder = project({"a.cu": TILE + product})
    status, output, errors = command("check", "--fix")
    assert (folder / "a.cu").read_text() == PADDED + product
    assert status == 1
    assert "+    __shared__ float tile[32][33];" in output
    assert "warning[bank-conflict]" not in output
    assert "warning[global-accumulator]" in output
    assert "Applied 1 fix in 1 file." in errors
    assert "--fix --unsafe-fixes can fix" in errors


def test_an_empty_diff_says_that_there_are_unsafe_fixes(project, command):
    project({"a.cu": named("product", PRODUCT, LAUNCH)})
    _, output, errors = command("check", "--diff")
    assert (output, "--unsafe-fixes can fix" in errors) == ("", True)


def test_unsafe_fixes_reach_a_fixed_point_and_leave_hints(project, command):
    folder = project({"a.cu": named("product", PRODUCT, LAUNCH)})
    status, output, _ = command("check", "--fix", "--unsafe-fixes", "--format", "json")
    document = json.loads(output)
    assert status == 0
    assert {each["fix"]["spec"].partition(":")[0] for each in document["fixed"]} == {
        "swap-axes",
        "promote-register",
    }
    assert {each["rule"] for each in document["diagnostics"] if each["fixes"]} >= {"shared-reuse"}
    before = contents(folder)
    assert command("check", "--fix", "--unsafe-fixes")[2].startswith("No fix applies.")
    assert contents(folder) == before


def test_it_says_what_an_unsafe_fix_assumes(project, command):
    project({"a.cu": named("product", PRODUCT, LAUNCH)})
    errors = command("check", "--fix", "--unsafe-fixes", "--select", "global-accumulator")[2]
    assert "  assumes `c` does not overlap `a` or `b`\n" in errors
    assert "Applied 1 fix" in errors


@pytest.mark.parametrize("flags", [["--diff"], ["--fix", "--diff"]])
def test_diff_is_a_patch_and_changes_nothing(project, command, flags):
    folder = project({"a.cu": TILE})
    status, patch, _ = command("check", *flags)
    assert (status, (folder / "a.cu").read_text()) == (1, TILE)
    subprocess.run(["git", "apply", "-p0"], input=patch, text=True, check=True)
    assert (folder / "a.cu").read_text() == PADDED
    assert command("check", *flags)[:2] == (0, "")


def test_unsafe_fixes_alone_changes_nothing(project, command):
    folder = project({"a.cu": TILE})
    assert command("check", "--unsafe-fixes")[0] == 1
    assert (folder / "a.cu").read_text() == TILE


def test_a_silenced_finding_is_not_fixed(project):
    project({"a.cu": "// cudalint: ignore[bank-conflict]\n" + TILE})
    assert fix().changes == ()


def test_fixes_from_several_files_meet_in_the_one_that_launches_them(project):
    names = ("first", "second", "third")
    files = {f"{name}.cu": named(name, PRODUCT) for name in names}
    files["main.cu"] = "".join(named(name, DECLARATION, LAUNCH) for name in names)
    folder = project(files)
    fixing = fix(unsafe=True, write=True, select=["uncoalesced-access"])
    assert [each.kernel for each in fixing.fixed] == sorted(names)
    assert (folder / "main.cu").read_text().count("dim3(16, 32)") == len(names)
    assert fixing.report.exit_status == 0


def test_a_header_that_two_files_launch_from_is_fixed_once(project):
    kernel, launch = TILE.split("void run")
    files = {f"{name}.cu": f'#include "k.h"\nvoid {name}{launch}' for name in "ab"}
    folder = project(files | {"k.h": f"static {kernel}"})
    assert len(fix(["a.cu", "b.cu"], write=True).fixed) == 1
    assert "tile[32][33]" in (folder / "k.h").read_text()


def test_overloads_are_each_fixed(project):
    folder = project({"a.cu": TILE + TILE.replace("float", "int")})
    fix(write=True)
    assert (folder / "a.cu").read_text() == PADDED + PADDED.replace("float", "int")


@pytest.mark.parametrize("header", ["app/vendor/k.h", "library/k.h"])
def test_an_excluded_or_outside_file_is_left_alone(project, header):
    kernel, launch = TILE.split("void run")
    folder = project(
        {
            header: kernel,
            "app/a.cu": f'#include "k.h"\nvoid run{launch}',
            "app/cudalint.toml": 'exclude = ["vendor"]\n',
        }
    )
    fixing = fix("app/a.cu", write=True, include=[(folder / header).parent])
    assert len(fixing.report.diagnostics) == (0 if "vendor" in header else 1)
    assert (folder / header).read_text() == kernel


def test_a_file_that_cannot_be_read_costs_no_other(project, command):
    folder = project({"a.cu": TILE, "b.cu": b"\0"})
    status, _, errors = command("check", "--fix")
    assert (status, (folder / "a.cu").read_text()) == (2, PADDED)
    assert "b.cu: binary file" in errors


def test_nothing_is_written_if_one_file_cannot_be(project, command):
    folder = project({"a.cu": TILE, "b.cu": TILE.replace("transpose", "other")})
    (folder / "b.cu").chmod(0o444)
    before = contents(folder)
    status, _, errors = command("check", "--fix")
    assert (status, contents(folder)) == (2, before)
    assert "b.cu: the file is read-only; nothing was written" in errors


def test_fixes_that_never_end_are_an_error_and_are_not_made(project, monkeypatch):
    monkeypatch.setattr(settling, "_MOST_FIXES_A_KERNEL", 1)
    project({"a.cu": named("product", PRODUCT, LAUNCH)})
    fixing = fix(unsafe=True, write=True)
    assert fixing.changes == ()
    assert "so none was made" in fixing.report.errors[0].message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_the_encoding_and_line_ends_are_kept(project, encoding):
    def saved(text):
        return f"// é\n{text}".replace("\n", "\r\n").encode(encoding)

    folder = project({"a.cu": saved(TILE)})
    fix(write=True)
    assert (folder / "a.cu").read_bytes() == saved(PADDED)


def test_a_launch_that_is_out_of_sight_is_not_left_wrong(project):
    project({"a.cu": named("product", PRODUCT)})
    assert "swap-axes" not in {each.fix.spec for each in fix(unsafe=True).fixed}
