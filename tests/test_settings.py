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
        ("select = [", "not valid TOML"),
    ],
)
def test_bad_settings_are_named(project, settings, message):
    project({"cudalint.toml": settings, "a.cu": COLUMN})
    with pytest.raises(cudalint.CudalintError, match=rf"cudalint\.toml: .*{message}"):
        cudalint.check()
