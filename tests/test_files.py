"""Which files are checked."""

import os

import cudalint

STRIDED = "// héllo\n__global__ void k(float* a) {\n  /* é */ a[2 * threadIdx.x] = 0;\n}\n"


def test_folders_are_searched_for_files_that_hold_kernels(project):
    kept = ["a.cu", "deep/b.cuh", "c.h", "d.hpp", "with space/é.cu"]
    left = [".hidden/a.cu", "env/a.cu", "e.cpp", "notes.txt"]
    folder = project(
        dict.fromkeys(kept + left, STRIDED)
        | {"env/pyvenv.cfg": "", "macro.h": "#define KERNEL __global__ void", "blob.h": b"\0"}
        | {"uses.h": '#include "macro.h"\n' + STRIDED.replace("__global__ void", "KERNEL")}
    )
    os.symlink(".", folder / "deep" / "loop")
    report = cudalint.check([".", "a.cu"])
    assert [each.path for each in report.diagnostics] == sorted([*kept, "uses.h"])
    assert report.errors == ()


def test_a_file_is_checked_with_the_kernels_that_it_launches_from_headers(project):
    other = STRIDED.replace("void k", "void other")
    launch = '#include "k.cuh"\nvoid f() { k<<<1, 64>>>(0); }'
    project({"k.cuh": STRIDED + other, "a.cu": launch, "b.cu": launch})
    report = cudalint.check(["a.cu", "b.cu"])
    assert [(each.path, each.kernel) for each in report.diagnostics] == [("k.cuh", "k")]


def test_a_crash_in_clang_costs_one_file(project):
    project({"a.cu": STRIDED, "b.cu": "#pragma clang __debug crash\n" + STRIDED})
    report = cudalint.check()
    assert [each.path for each in report.diagnostics] == ["a.cu"]
    assert [(each.path, each.message[:18]) for each in report.errors] == [
        ("b.cu", "the parser crashed")
    ]


def test_a_kernel_lost_to_junk_before_it_is_still_listed(project):
    project({"a.cu": "\x1b[31m\n" + STRIDED})
    assert [each.name for each in cudalint.check("a.cu").kernels] == ["k"]


def test_what_git_ignores_is_left_out_unless_it_is_named(project):
    kept = ["a.cu", "gen/keep.cu", "src/build.cu", "src/top.cu"]
    left = ["build/a.cu", "gen/b.cu", "src/build/a.cu", "src/local.cu", "top.cu", "mine.cu"]
    rules = {
        ".gitignore": "build/\r\n/top.cu\ngen/**\n!gen/keep.cu\n\\",
        "src/.gitignore": "local.*",
    }
    project(dict.fromkeys(kept + left, STRIDED) | rules | {".git/info/exclude": "mine.cu"})

    def reported(*paths):
        return [each.path for each in cudalint.check(paths).diagnostics]

    assert reported(".") == kept
    assert reported("src") == ["src/build.cu", "src/top.cu"]
    assert reported("top.cu", "build") == ["build/a.cu", "top.cu"]


def test_an_ignored_header_is_still_read_but_not_reported(project):
    header = "#define STEP 2\n" + STRIDED.replace("void k", "void made")
    source = (
        '#include "made.cuh"\n' + STRIDED.replace("2", "STEP") + "void f() { made<<<1, 32>>>(0); }"
    )
    project({".gitignore": "out", ".git/HEAD": "", "out/made.cuh": header, "a.cu": source})
    assert [each.kernel for each in cudalint.check().diagnostics] == ["k"]
