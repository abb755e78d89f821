"""However a file is saved, it has the same findings, and a fix leaves it saved that way."""

import itertools
import os

import pytest

import cudalint
from cudalint.api.fixing import fix

BEFORE = """// NOTE
__global__ void sums(const float* __restrict__ a, float* __restrict__ b, float* c) {
    // NOTE
    __shared__ float tile[32][32];
    /* NOTE */ c[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void run(float* a, float* b, float* c) { sums<<<1, dim3(32, 32)>>>(a, b, c); }
"""
AFTER = BEFORE.replace("[32][32]", "[32][33]")


def noted(note, encoding):
    return lambda text: text.replace("NOTE", note).encode(encoding)


def with_mixed_ends(text):
    ends = itertools.cycle(["\r\n", "\n"])
    return "".join(line + next(ends) for line in text.splitlines()).encode()


FORMS = {
    "bom": noted("héé!", "utf-8-sig"),
    "utf-16": noted("线程é!", "utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-32": noted("😀é.!", "utf-32"),
    "latin-1": noted("déjà", "latin-1"),
    "gbk": noted("共享内存", "gbk"),
    "gbk-ending-in-a-backslash": noted("共享内誠".replace("誠", b"\xd5\x5c".decode("gbk")), "gbk"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed-ends": with_mixed_ends,
    "tabs": lambda text: text.replace("    ", "\t\t\t\t").encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
}


def findings(*paths):
    report = cudalint.check(paths)
    assert report.errors == ()
    return [(x.rule, x.line, x.column, x.end_column, len(x.fixes)) for x in report.diagnostics]


@pytest.mark.parametrize("form", FORMS)
def test_findings_and_fixes(project, form):
    folder = project({"a.cu": FORMS[form](BEFORE)})
    assert findings("a.cu") == [("bank-conflict", 5, 33, 63, 1)]
    fix("a.cu", write=True)
    assert (folder / "a.cu").read_bytes() == FORMS[form](AFTER)


def test_a_link_stays_a_link_and_its_file_is_reported_once(project):
    folder = project({"real/a.cu": BEFORE})
    os.symlink("real/a.cu", "link.cu")
    os.symlink("..", "real/up")
    assert len(findings(".", "link.cu", "real/up/real")) == 1
    fix("link.cu", write=True)
    assert (os.readlink("link.cu"), (folder / "real/a.cu").read_text()) == ("real/a.cu", AFTER)


@pytest.mark.parametrize("name", ["loop.h", "cudalint.toml", "compile_commands.json", ".gitignore"])
def test_a_loop_of_links_elsewhere_changes_nothing(project, name):
    project({"a.cu": BEFORE + '#include "loop.h"'})
    os.symlink(name, name)
    assert len(findings(".")) == 1


def test_a_source_that_is_a_loop_of_links_is_named(project):
    project({"a.cu": BEFORE})
    os.symlink("loop.cu", "loop.cu")
    report = cudalint.check()
    assert report.errors == (("loop.cu", "too many levels of symbolic links"),)
    assert len(report.diagnostics) == 1
