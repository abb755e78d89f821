import pytest

import cudalint

IGNORE = "// cudalint: ignore[uncoalesced-access]"
KERNEL = "__global__ void k(float* a) {{\n{}\n}}\n"
HELPER = f"__device__ void put(float* a, int i) {{\n    a[i] = 0; {IGNORE}\n}}\n"


def unused(*paths, **options):
    found = cudalint.check(paths or ".", **options).diagnostics
    return [(x.line, x.message) for x in found if x.rule == "unused-suppression"]


def test_each_name_is_judged_by_itself(project, command):
    body = (
        "a[2 * threadIdx.x] = 0; // cudalint: ignore[bank-conflict, uncoalesced-access, slow-mat]"
    )
    project({"a.cu": KERNEL.format(body)})
    assert unused() == [
        (2, "`bank-conflict` finds nothing here"),
        (2, "unknown rule `slow-mat`; did you mean `slow-math`?"),
    ]
    status, output, _ = command("check")
    assert (status, "block" in output) == (0, False)


def test_a_rule_that_is_not_selected_is_still_asked(project):
    project(
        {
            "a.cu": KERNEL.format(
                f"a[2 * threadIdx.x] = 0; {IGNORE}\na[0] = 1; {IGNORE}\na[3 * threadIdx.x] = 0;"
            )
        }
    )
    found = cudalint.check(select=["unused-suppression"]).diagnostics
    assert [(each.rule, each.line) for each in found] == [("unused-suppression", 3)]


@pytest.mark.parametrize(
    ("name", "source", "line"),
    [
        ("a.cuh", f"{IGNORE}\n" + KERNEL.format("*a = 0;"), 1),
        ("a.cu", HELPER + KERNEL.format("put(a, threadIdx.x);"), 2),
        (
            "a.cu",
            KERNEL.format("") + "void f() { k<<<1, 32>>>(0); } // cudalint: ignore[partial-warp]",
            4,
        ),
    ],
)
def test_a_stale_comment_is_reported(project, name, source, line):
    project({name: source})
    assert [each for each, _ in unused()] == [line]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.cu", HELPER + KERNEL.format("put(a, 2 * threadIdx.x);")),
        ("a.cuh", HELPER + KERNEL.format("put(a, threadIdx.x);")),
        ("a.cu", KERNEL.format(f"#ifdef WIDE\na[2 * threadIdx.x] = 0; {IGNORE}\n#endif")),
        ("a.cu", KERNEL.format(f"a[UNKNOWN * threadIdx.x] = 0; {IGNORE}")),
        ("a.cu", "template <int N>\n" + KERNEL.format(f"a[N * threadIdx.x] = 0; {IGNORE}")),
        ("a.cu", KERNEL.format("*a = 0; // cudalint: ignore[slow-math, unused-suppression]")),
        (
            "a.cu",
            KERNEL.format("")
            + "void f() { k<<<1, 2048>>>(0); } // cudalint: ignore[invalid-launch]",
        ),
    ],
)
def test_a_comment_that_may_be_needed_is_not(project, name, source):
    project({name: source})
    assert unused() == []
