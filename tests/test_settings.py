import pytest

import cudalint

STRIDED = "__global__ void k(float* a) { a[STEP * threadIdx.x] = 0; }\n"
COLUMN = "__global__ void k(float* a) { __shared__ float s[32][32]; *a = s[threadIdx.x][0]; }\n"


def reported(*paths, **options):
    return [each.path for each in cudalint.check(paths or ".", **options).diagnostics]


def test_version_1_opens_whole(project):
    settings = """
        version = 1
        select = ["bank-conflict", "uncoalesced-access"]
        ignore = ["uncoalesced-access"]
        include = ["../shared"]
        defines = ["WIDTH=32"]
        arch = "sm_80"
        exclude = ["vendor", "src/old_*.cu"]

        [kernels.k]
        block = [8, 4]
    """
    source = (
        '#include "sizes.h"\n#if __CUDA_ARCH__ == 800\n' + COLUMN.replace("32", "SIDE") + "#endif"
    )
    project(
        {
            "p/cudalint.toml": settings,
            "shared/sizes.h": "#define SIDE WIDTH",
            **dict.fromkeys(["p/src/a.cu", "p/src/old_a.cu", "p/src/vendor/b.cu"], source),
        }
    )
    [found] = cudalint.check(["p", "p/src/old_a.cu"]).diagnostics
    assert (found.path, found.metrics) == ("p/src/a.cu", {"ways": 8})
    assert found.block.source == "the settings"


def test_the_nearest_settings_win(project):
    project(
        {
            "pyproject.toml": '[tool.cudalint]\ndefines = ["STEP=2"]',
            "near/cudalint.toml": 'defines = ["STEP=1"]',
            "other/pyproject.toml": "[tool.ruff]\n# nothing for cudalint",
            **dict.fromkeys(["a.cu", "near/a.cu", "other/a.cu"], STRIDED),
        }
    )
    assert reported() == ["a.cu", "other/a.cu"]


def test_options_override_settings(project):
    project(
        {"cudalint.toml": 'ignore = ["uncoalesced-access"]\ndefines = ["STEP=1"]', "a.cu": STRIDED}
    )
    assert reported(defines=["STEP=2"]) == []
    assert reported(defines=["STEP=2"], select=["uncoalesced-access"]) == ["a.cu"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("selcet = []", "unknown setting `selcet`; did you mean `select`"),
        ('ignore = ["bank"]', "unknown rule `bank`"),
        ('ignore = "bank-conflict"', "`ignore` must be a list of strings"),
        ("arch = 90", "`arch` must be a string"),
        ("version = 2", "`version` is 2, but this cudalint reads 1"),
        ("kernels = 3", "`kernels` must be a table"),
        ("[kernels.k]\nblock = [true]", "is not a shape"),
        ("[kernels.k]\nblock = 2048", "no GPU runs a block of 2048x1x1"),
        ("[severity]\nbank-conflict = 'warn'", "unknown severity `warn`; did you mean `warning`"),
        ("[severity]\nbank-conflicts = 'hint'", "did you mean `bank-conflict`"),
        ("[thresholds]\nslow-math = 2", "`slow-math` has no threshold"),
        ("[thresholds]\nbank-conflict = nan", "must be 2 or more"),
        ("[thresholds]\nbank-conflict = '8'", "`thresholds.bank-conflict` must be a number"),
        ("[per-file-ignores]\n'*' = ['slowmath']", "did you mean `slow-math`"),
        ("per_file_ignores = {}", "did you mean `per-file-ignores`"),
        ("[kernels.k]\ntemplate-arguments = ['1>; #']", "is not a list of template arguments"),
        ('include = ["\\u0000"]', "`include` holds a null character"),
        ("select = [", "not valid TOML"),
    ],
)
def test_bad_settings_are_named(project, settings, message):
    project({"cudalint.toml": settings, "a.cu": COLUMN})
    with pytest.raises(cudalint.CudalintError, match=rf"cudalint\.toml: .*{message}"):
        cudalint.check()


def severities():
    return [(each.rule, each.severity) for each in cudalint.check(block=32).diagnostics]


def column(width):
    return COLUMN.replace("[32][32]", f"[32][{width}]")


def test_severity_changes_what_a_rule_warns_of_but_not_its_hints(project):
    project({"cudalint.toml": '[severity]\nbank-conflict = "error"'})
    project({"a.cu": column(32), "b.cu": column(2)})
    assert severities() == [("bank-conflict", "error"), ("bank-conflict", "hint")]
    project({"cudalint.toml": '[severity]\nbank-conflict = "hint"'})
    assert cudalint.check().exit_status == 0


@pytest.mark.parametrize(
    ("setting", "source", "severity"),
    [
        ("bank-conflict = 2", column(2), "warning"),
        ("bank-conflict = 16", column(8), "hint"),
        ("bank-conflict = 16", column(16), "warning"),
        ("uncoalesced-access = 2.5", STRIDED.replace("STEP", "2"), "hint"),
        ("uncoalesced-access = 2.5", STRIDED.replace("STEP", "3"), "warning"),
    ],
)
def test_a_threshold_says_where_warnings_start(project, setting, source, severity):
    project({"cudalint.toml": f"[thresholds]\n{setting}", "a.cu": source})
    assert severities() == [(setting.split()[0], severity)]


def test_rules_are_ignored_in_some_files(project):
    ignores = '[per-file-ignores]\n"tests/**/*.cu" = ["bank-conflict"]\n"b.cu" = ["slow-math"]'
    names = ["src/b.cu", "tests/a.cu", "tests/deep/a.cu"]
    project({"cudalint.toml": ignores, **dict.fromkeys(names, COLUMN)})
    assert reported() == reported(*names, select=["bank-conflict"]) == ["src/b.cu"]


def test_template_arguments_stand_in_for_an_instantiation(project):
    source = "template <class T, int STEP>\n" + STRIDED.replace("float", "T")
    project({"a.cuh": source})
    assert reported() == []
    project({"cudalint.toml": '[kernels.k]\ntemplate-arguments = ["float, 1", "short, 8"]'})
    [found] = cudalint.check().diagnostics
    assert (found.instance, found.metrics["sectors"]) == ("k<short, 8>", 16)
    project({"cudalint.toml": '[kernels.k]\ntemplate-arguments = ["8"]'})
    [error] = cudalint.check().errors
    assert error.message.startswith("`k<8>`, from the settings, does not fit")


def test_an_excluded_header_is_not_reported_through_its_launch(project):
    launch = '#include "vendor/k.cuh"\nvoid f() { k<<<1, 32>>>(0); }'
    project({"cudalint.toml": 'exclude = ["vendor"]', "vendor/k.cuh": COLUMN, "a.cu": launch})
    assert reported() == reported("a.cu") == []


@pytest.mark.parametrize(
    "saved",
    [
        *('# é\r\ndefines = ["STEP=2"]\r\n'.encode(x) for x in ("utf-8-sig", "utf-16", "latin-1")),
        '# 线程\rdefines = ["STEP=2"]'.encode("gbk"),
    ],
)
def test_settings_as_people_save_them(project, saved):
    project({"cudalint.toml": saved, "a.cu": STRIDED})
    assert reported() == ["a.cu"]


def test_a_named_file_is_treated_as_a_search_would_treat_it(project):
    launch = '#include "lib/k.cuh"\nvoid f() { k<<<1, 32>>>(0); }'
    project(
        {"cudalint.toml": 'exclude = ["third"]', "third/cudalint.toml": "", "third/b.cu": COLUMN}
    )
    project(
        {"lib/cudalint.toml": 'ignore = ["bank-conflict"]', "lib/k.cuh": COLUMN, "a.cu": launch}
    )
    assert reported() == reported("a.cu", "third/b.cu") == []
