"""Programs with a selector give what they gave without. Each test makes one build for many runs."""

import re

from dispatch.building import FIXTURES, METHODS, PROGRAMS, Bundle, nvcc_complaints, project_with

from cudalint.api.dispatching import dispatch

THREADS, BLOCKS = "coarsen:factor=2", "coarsen:level=block,factor=3"
WHOLE_PROGRAMS = {
    "update": ([256 * 53 - 7, 2], [f"resize-block+{THREADS}", f"{BLOCKS},stride=2"]),
    "product": ([16 * 17 - 3, 37, 5, 2], ["stage-shared+coarsen:axis=y", f"{BLOCKS},axis=y"]),
    "sparse": ([128 * 29 - 5, 2], ["unroll:factor=2,style=source", BLOCKS]),
    "histogram": ([256 * 58 - 9, 2], [f"{THREADS},stride=32", "resize-block:style=larger"]),
}
"""Sizes that fill neither the last block nor the last slice, and the variants."""


def dispatched(source, folder, variants, **options):
    """With sandboxes, so that any mode can be chosen at run time."""
    path = project_with(source, folder / source.stem)
    result = dispatch(path, variants=variants, write=True, **{"mode": "hybrid", **options})
    assert not result.refusal
    return path


def pairs(sources, paths):
    return {f"{x.stem}_before": x for x in sources} | {f"{x.stem}_after": x for x in paths}


def test_every_mode_flow_and_winner_gives_the_original_output(tmp_path):
    sources = [FIXTURES / f"{name}.cu" for name in WHOLE_PROGRAMS]
    paths = [dispatched(each, tmp_path, WHOLE_PROGRAMS[each.stem][1]) for each in sources]
    bundle = Bundle(tmp_path, pairs(sources, paths))
    for name, (sizes, _) in WHOLE_PROGRAMS.items():
        expected = bundle.run(f"{name}_before", sizes).stdout
        assert "cudaSuccess" in expected
        for variant in range(3):
            forced = bundle.run(f"{name}_after", sizes, f"force={name}:{variant}")
            assert (forced.stdout, forced.reasons) == (expected, ["forced"] * 2)
            for method in METHODS:
                output = bundle.run(f"{name}_after", sizes, f"{method},winner={variant},slice=4")
                [choice] = output.choices
                assert (output.stdout, choice.winner) == (expected, variant), (name, method)
                assert (choice.method, output.reasons[1]) == (method, "remembered")
                assert bool(choice.slices_meanwhile) == method.endswith("async")
    assert not nvcc_complaints(bundle.source, "-std=c++11", "-o", tmp_path / "linked")


def test_a_slow_variant_loses_and_little_is_profiled(tmp_path):
    fast = dispatched(FIXTURES / "update.cu", tmp_path, [BLOCKS])
    sources = {"before": FIXTURES / "update.cu"}
    for slow in range(2):
        sources[f"slow_{slow}"] = path = fast.with_name(f"slow_{slow}.cu")
        start = rf"update_variant_{slow}\(cudalint[^;]*;"
        delay = "for (volatile int trip = 0; trip < 50; trip = trip + 1) {}"
        path.write_text(re.sub(start, rf"\g<0> if (!threadIdx.x) {delay}", fast.read_text()))
    bundle, large = Bundle(tmp_path, sources), [256 * 6000 + 1, 1]
    expected = bundle.run("before", large).stdout
    for slow in range(2):
        output = bundle.run(f"slow_{slow}", large, "mode=productive")
        [choice] = output.choices
        assert (output.stdout, choice.winner) == (expected, 1 - slow)
        assert choice.share < 0.05
        for method in METHODS:
            [choice] = bundle.run(f"slow_{slow}", [256 * 40, 1], f"{method},slice=6").choices
            assert choice.winner == 1 - slow
    assert bundle.run("slow_0", [256 * 100, 1]).reasons == ["the launch is small"]


def test_slices_line_up_in_any_grid_and_selectors_fall_back(tmp_path):
    variants = [
        "coarsen:level=block,factor=2,stride=2+swap-axes+coarsen:level=block,axis=y,factor=3",
        "swap-axes+coarsen:level=block,factor=2+coarsen:axis=y",
        "coarsen:level=block,axis=z,factor=3+coarsen:factor=4",
    ]
    sources = [PROGRAMS / "geometry.cu", PROGRAMS / "situations.cu"]
    paths = [
        dispatched(sources[0], tmp_path, variants),
        dispatched(sources[1], tmp_path, [BLOCKS], mode="auto"),
    ]
    bundle = Bundle(tmp_path, pairs(sources, paths), f'#include "{PROGRAMS}/interruptions.h"')
    for grid in ((67, 1, 1), (3, 23, 1), (67, 3, 2), (3, 2, 19), (1, 1, 17)):
        expected = bundle.run("geometry_before", [*grid, 4, 2]).stdout
        for winner in range(4):
            for method in METHODS[1::3]:
                setting = f"{method},winner={winner},slice=2"
                output = bundle.run("geometry_after", [*grid, 4, 2], setting)
                assert (output.stdout, output.choices[0].winner) == (expected, winner), grid

    # A block of 6 cannot be divided by 4, and 70,000 blocks cannot lie along y.
    for sizes, unfit in (([67, 1, 1, 6, 1], 3), ([70000, 1, 1, 2, 1], 2)):
        expected = bundle.run("geometry_before", sizes).stdout
        output = bundle.run("geometry_after", sizes, f"winner={unfit},slice=2")
        assert (output.stdout, output.choices[0].winner != unfit) == (expected, True)
    output = bundle.run("geometry_after", [67, 1, 1, 6, 1], "force=3")
    assert output.reasons == ["the chosen variant does not suit this launch"] * 2

    for situation, reasons in {
        "sizes": ["chose", "remembered", "chose", "the launch is small"],
        "devices": ["chose", "chose", "remembered"],
        "threads": ["chose", "remembered"],
        "overlap": ["chose", "remembered"],
        "neighbour": ["chose"],
        "capture": ["the stream is being captured", "chose"],
        "no memory": ["there is no memory for a sandbox"],
        "error": ["an error is pending"],
    }.items():
        expected = bundle.run("situations_before", [situation]).stdout
        output = bundle.run("situations_after", [situation], "slice=6,winner=1")
        assert (output.stdout, output.reasons) == (expected, reasons)
        assert ("cudaSuccess" in expected) == (situation != "error")
        mode = "hybrid" if situation in ("threads", "capture") else "swap"
        assert all(each.method == f"mode={mode},flow=sync" for each in output.choices)


def test_helpers_templates_overloads_and_aliases(tmp_path):
    source = PROGRAMS / "language.cu"
    path = project_with(source, tmp_path / "project")
    # add-restrict leaves indices alone, and so applies wherever they are read.
    restricted = [
        "in_helper",
        "striding",
        "in_lambda",
        "in_group",
        "in_default",
        "qualified",
        "summing",
    ]
    lines = path.read_text().splitlines()
    overload = next(n for n, line in enumerate(lines, 1) if "/* unused */" in line)
    for kernel, variant in {
        "scale": f"add-restrict:line={overload}",
        "aliased": "coarsen:axis=y,level=block",
        "roomy": "unroll:style=source",
        "round": "add-restrict",
        "inner::generic": "coarsen:axis=z,level=block",
        **dict.fromkeys(restricted, "add-restrict"),
    }.items():
        mode = "auto" if kernel == "summing" else "hybrid"
        result = dispatch(path, kernel=kernel, variants=variant, mode=mode, write=True)
        assert not result.refusal, result.refusal
    prelude = "#include <cooperative_groups.h>"
    bundle = Bundle(tmp_path, {"before": source, "after": path}, prelude)
    expected = bundle.run("before").stdout
    for method in METHODS:
        for winner in range(2):
            output = bundle.run("after", (), f"{method},winner={winner},slice=5")
            assert (output.stdout, len(output.choices)) == (expected, 13), method
    assert not nvcc_complaints(path, "-c", "-o", tmp_path / "language.o")
