"""The engine, as a user of `cudalint rewrite` meets it."""

import codecs
import json
import os
import shutil
import subprocess

import pytest

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.source.changes import save

KERNEL = """\
__global__ void scale(float* x, const float* by, int n) {
    // Où nous sommes.
    int i = blockIdx.x * blockDim.x + threadIdx.x;  // beside
    if (i < n) {  /* guard */
        x[i] *= by[0];
    }
    // last
}
"""
LAUNCH = "void run(float* x, float* by, int n) { scale<<<(n + 255) / 256, 256>>>(x, by, n); }\n"
PROTOTYPE = "__global__ void scale(float* x, const float* by, int n);\n"
ARGUMENTS = ("rewrite", "a.cu", "--kernel", "scale", "--apply", "coarsen:factor=4")


def coarsened(spec="coarsen:factor=4", path="a.cu", **options):
    result = rewrite(path, kernel="scale", apply=spec, **options)
    assert result.refusal is None
    return {os.path.basename(each.path): each.after for each in result.changes}


def test_it_prints_a_diff_and_writes_only_when_told(project, command):
    folder = project({"a.cu": KERNEL + LAUNCH})
    status, diff, notes = command(*ARGUMENTS)
    assert (status, (folder / "a.cu").read_text()) == (0, KERNEL + LAUNCH)
    assert diff.startswith("--- a.cu\n+++ a.cu\n@@")
    assert "assumes nothing outside the project's files launches `scale`" in notes
    assert command(*ARGUMENTS, "--write")[:2] == (0, diff)
    assert "256 / 4>>>" in (folder / "a.cu").read_text()
    assert os.listdir(folder) == ["a.cu"]


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_diff_is_a_patch_whatever_the_encoding(project, line_end):
    folder = project({"a.cu": (KERNEL + LAUNCH[:-1]).replace("\n", line_end).encode("latin-1")})
    result = rewrite("a.cu", apply="coarsen")
    subprocess.run(["patch", "--binary", "a.cu"], input=os.fsencode(result.diff), check=True)
    assert (folder / "a.cu").read_bytes() == result.changes[0].after


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "latin-1"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_encoding_and_line_ends_are_kept(project, mark, encoding, line_end):
    text = KERNEL + LAUNCH.replace("256>", "n>")
    project({"a.cu": text})
    expected = coarsened()["a.cu"].decode().replace("\n", line_end)
    folder = project({"a.cu": mark + text.replace("\n", line_end).encode(encoding)})
    rewrite("a.cu", apply="coarsen:factor=4", write=True)
    assert (folder / "a.cu").read_bytes() == mark + expected.encode(encoding)


def test_comments_indentation_and_braces_follow_the_file(project):
    text = KERNEL.replace("    ", "\t").replace(") {\n", ")\n{\n").replace(") {  /*", ")\n\t{  /*")
    project({"a.cu": text + LAUNCH})
    after = coarsened()["a.cu"].decode()
    for comment in ("// Où nous sommes.", "// beside", "/* guard */", "// last"):
        assert after.count(comment) == 1
    assert "\n " not in after
    assert "\tfor (int s = 0; s < 4; ++s)\n\t{\n\t\t" in after


def test_new_names_avoid_the_kernels_and_all_macros(project):
    project({"a.cu": "#define thread_x 1\n" + KERNEL.replace("by", "s") + LAUNCH})
    after = coarsened()["a.cu"].decode()
    assert "for (int sub = 0;" in after
    assert "const unsigned thread_x_2 = " in after


def test_a_refusal_names_its_line_and_changes_nothing(project, command):
    text = KERNEL.replace("x[i] *=", "x[i] = __shfl_sync(~0u, x[i], 0) *") + LAUNCH
    folder = project({"a.cu": text})
    status, out, err = command(*ARGUMENTS, "--write")
    assert (status, out, (folder / "a.cu").read_text()) == (1, "", text)
    assert err.startswith("a.cu:5:16: refused `coarsen:factor=4`: `__shfl_sync` is a warp")
    refusal = json.loads(command(*ARGUMENTS, "--format", "json")[1])["refusal"]
    assert (refusal["path"], refusal["line"]) == ("a.cu", 5)


def test_a_refusal_late_in_a_chain_undoes_all_and_names_the_original_line(project):
    folder = project({"a.cu": KERNEL + LAUNCH})
    result = rewrite("a.cu", apply="coarsen:factor=4+coarsen:factor=3", write=True)
    assert (result.refusal.spec, result.refusal.line) == ("coarsen:factor=3", 9)
    assert (folder / "a.cu").read_text() == KERNEL + LAUNCH


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("corsen", "did you mean `coarsen`?"),
        ("coarsen:facter=2", "did you mean `factor`?"),
        ("coarsen:factor=1", "from 2 to 1024, not `1`"),
        ("coarsen:factor=", "not ``"),
        ("coarsen:factor=2,factor=4", "gives `factor` twice"),
        ("coarsen:axis=w", "choose from x, y, z"),
        ("coarsen+", "unknown rewrite ``"),
    ],
)
def test_a_bad_spec_is_an_error(project, command, spec, message):
    project({"a.cu": KERNEL})
    status, _, err = command("rewrite", "a.cu", "--apply", spec)
    assert status == 2
    assert message in err


def test_overloads_are_told_apart_by_line(project):
    other = KERNEL.replace("float", "double")
    project({"a.cu": KERNEL + other + LAUNCH + LAUNCH.replace("float", "double")})
    with pytest.raises(cudalint.CudalintError, match=r"at line 1, .* at line 9"):
        rewrite("a.cu", kernel="scale", apply="coarsen")
    after = coarsened("coarsen:line=10")["a.cu"].decode()
    assert after.startswith(KERNEL)
    assert LAUNCH in after
    assert after.count("256 / 2") == 1


def test_launches_in_other_files_change_and_other_programs_do_not(project):
    project(
        {
            ".git/HEAD": "",
            "one/a.cu": KERNEL,
            "one/main.cu": PROTOTYPE + LAUNCH,
            "two/own.cu": KERNEL + LAUNCH,
            "three/kernel.cu": KERNEL,
            "three/other.cu": PROTOTYPE + LAUNCH,
        }
    )
    assert set(coarsened(path="one/a.cu")) == {"a.cu", "main.cu"}


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"b.cu": KERNEL, "c.cu": PROTOTYPE + LAUNCH}, ("c.cu", 1)),
        ({"b.cu": PROTOTYPE + "auto* pointer = scale;\n"}, ("b.cu", 2)),
        ({"b.cu": PROTOTYPE + LAUNCH.replace("by, n)", "by, unknown)")}, ("b.cu", 2)),
        ({"b.cu": f"{PROTOTYPE}#ifdef FAST\n{LAUNCH}#endif\n"}, ("b.cu", 3)),
        ({"b.cpp": 'void f() { cuModuleGetFunction(&k, m, "_Z5scalePfPKfi"); }\n'}, ("b.cpp", 1)),
    ],
    ids=["two definitions", "pointer", "broken launch", "inactive launch", "looked up by name"],
)
def test_a_use_that_cannot_be_updated_is_refused(project, files, place):
    project({"a.cu": KERNEL, **files})
    refusal = rewrite("a.cu", apply="coarsen").refusal
    assert (refusal.path, refusal.line) == place


@pytest.mark.parametrize("qualified", ["float* __restrict__ x", "float* const x"])
def test_a_prototype_may_qualify_its_parameters_differently(project, qualified):
    project({"a.cu": KERNEL.replace("float* x", qualified), "b.cu": PROTOTYPE + LAUNCH})
    assert b"256 / 4" in coarsened()["b.cu"]


DOUBLES = KERNEL.replace("float", "double")
GENERIC = "template <class T> " + LAUNCH.replace("float", "T")


@pytest.mark.parametrize(
    ("files", "spec", "place"),
    [
        (
            {
                "a.cu": f'{KERNEL}#include "run.cuh"\n',
                "b.cu": f'{KERNEL}#include "run.cuh"\n',
                "run.cuh": LAUNCH,
            },
            "coarsen",
            ("run.cuh", 1),
        ),
        (
            {
                "a.cu": f'{KERNEL}#include "run.cuh"\nvoid f(float* x) {{ run(x, x, 1); }}\n',
                "b.cu": f'{DOUBLES}#include "run.cuh"\nvoid g(double* x) {{ run(x, x, 1); }}\n',
                "run.cuh": GENERIC,
            },
            "coarsen",
            ("run.cuh", 1),
        ),
        (
            {"a.cu": f'{KERNEL}#ifdef TIMED\n#include "run.cuh"\n#endif\n', "run.cuh": LAUNCH},
            "coarsen",
            ("run.cuh", 1),
        ),
        (
            {"a.cu": KERNEL + KERNEL.replace("int n", "int n, int m") + LAUNCH},
            "coarsen:level=block,line=1",
            ("a.cu", 9),
        ),
    ],
    ids=["another program", "another overload", "skipped header", "overload with more parameters"],
)
def test_a_launch_that_may_reach_another_kernel_is_refused(project, files, spec, place):
    project(files)
    refusal = rewrite("a.cu", kernel="scale", apply=spec).refusal
    assert (refusal.path, refusal.line) == place


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (
            {
                "a.cu": '#ifdef SMALL\n#include "small.h"\n#else\n#include "large.h"\n#endif\n'
                f"static {KERNEL}{LAUNCH.replace('256>', 'BLOCK>')}",
                "small.h": "#define BLOCK 5\n",
                "large.h": "#define BLOCK 256\n",
            },
            "`BLOCK`",
        ),
        (
            {
                "a.cu": "#ifndef MODE\n#define MODE 0\n#endif\n"
                "template <int> __device__ int at() { return 0; }\n"
                "template <> __device__ int at<1>() { return threadIdx.x; }\n"
                f"static {KERNEL.replace('[0]', '[at<MODE>()]')}{LAUNCH}"
            },
            "`at`",
        ),
        (
            {
                "a.cu": f"#ifndef SIDE\n#define SIDE 16\n#endif\nstatic {KERNEL}"
                + LAUNCH.replace("{", "{ const int x0 = SIDE, y = x0;").replace("256>", "y>")
            },
            "`SIDE`",
        ),
    ],
    ids=["choice of header", "choice of specialisation", "a constant named like a field"],
)
def test_a_define_that_acts_from_afar_is_listed(project, files, named):
    project(files)
    [assumption] = rewrite("a.cu", apply="coarsen").assumptions
    assert named in assumption


def test_a_block_that_stays_large_gets_launch_bounds(project):
    project({"a.cu": KERNEL + LAUNCH.replace("256>", "1024>")})
    assert b"void __launch_bounds__(512) scale(" in coarsened("coarsen")["a.cu"]
    assert b"__launch_bounds__" not in coarsened("coarsen:factor=4")["a.cu"]


def test_a_loop_that_a_variable_keeps_from_sharing_is_noted(project):
    body = "decltype(i) sum = 0;\nfor (int k = 0; k < n; ++k) sum += by[k] * i;\nx[i] = sum;"
    project({"a.cu": KERNEL.replace("x[i] *= by[0];", body) + LAUNCH})
    [applied] = rewrite("a.cu", apply="coarsen").applied
    assert applied.notes == ("`i` cannot become an array, so the loop at line 6 shares nothing",)


def test_a_static_kernel_with_a_certain_block_is_safe(project):
    project({"a.cu": "static " + KERNEL + LAUNCH})
    assert rewrite("a.cu", apply="coarsen").safety == "safe"


@pytest.mark.parametrize(
    "size",
    [
        "#ifndef THREADS\n#define THREADS 256\n#endif\n#define BLOCK THREADS\n",
        "#ifndef THREADS\n#define THREADS 256\n#endif\nconstexpr int BLOCK = THREADS;\n",
    ],
)
def test_a_block_that_a_define_can_change_is_checked_and_listed(project, size):
    project({"a.cu": f"{size}static {KERNEL}{LAUNCH.replace('256>', 'BLOCK>')}"})
    result = rewrite("a.cu", apply="coarsen")
    [assumption] = result.assumptions
    assert "`THREADS`" in assumption
    assert b"% 2 != 0" in result.changes[0].after
    assert "is 33" in rewrite("a.cu", apply="coarsen", defines=["THREADS=33"]).refusal.reason


def test_reliance_on_a_macro_with_another_definition_is_listed(project):
    macro = "#ifdef LANES\n#define AT threadIdx.x % 32\n#else\n#define AT 0\n#endif\n"
    project({"a.cu": f"{macro}static {KERNEL.replace('[0]', '[AT]')}{LAUNCH}"})
    [assumption] = rewrite("a.cu", apply="coarsen").assumptions
    assert "`AT`" in assumption


def test_with_no_launch_it_says_how_to_launch(project):
    project({"a.cu": KERNEL})
    assert "divide the block's x by 4" in rewrite("a.cu", apply="coarsen:factor=4").assumptions[0]
    assert "is 50" in rewrite("a.cu", apply="coarsen:factor=4", block=50).refusal.reason


@pytest.fixture
def two_changes(project):
    folder = project({"a.cu": KERNEL, "b.cu": PROTOTYPE + LAUNCH})
    return folder, rewrite("a.cu", apply="coarsen").changes


def test_nothing_is_written_if_any_file_changed_since_it_was_read(two_changes):
    folder, changes = two_changes
    (folder / "b.cu").write_text("newer")
    with pytest.raises(cudalint.CudalintError, match=r"b\.cu: it changed after it was read"):
        save(changes)
    assert {p.name: p.read_text() for p in folder.iterdir()} == {"a.cu": KERNEL, "b.cu": "newer"}


def test_a_failure_on_the_second_file_restores_the_first(two_changes, monkeypatch):
    folder, changes = two_changes
    replace = os.replace

    def failing(source, target):
        if target.endswith("b.cu"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(cudalint.CudalintError, match="no space left on device"):
        save(changes)
    assert [p.read_text() for p in sorted(folder.iterdir())] == [KERNEL, PROTOTYPE + LAUNCH]


def test_a_read_only_file_stops_the_write(two_changes):
    folder, changes = two_changes
    (folder / "b.cu").chmod(0o444)
    with pytest.raises(cudalint.CudalintError, match="read-only"):
        save(changes)
    assert (folder / "a.cu").read_text() == KERNEL


def test_a_link_stays_a_link_and_the_mode_is_kept(project):
    folder = project({"real.cu": KERNEL + LAUNCH})
    (folder / "real.cu").chmod(0o640)
    (folder / "a.cu").symlink_to("real.cu")
    rewrite("a.cu", apply="coarsen", write=True)
    assert (folder / "a.cu").is_symlink()
    assert "256 / 2" in (folder / "real.cu").read_text()
    assert (folder / "real.cu").stat().st_mode & 0o777 == 0o640
