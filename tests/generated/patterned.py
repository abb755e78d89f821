"""A random program round one of `motifs`, under the guards that real kernels have.

Every array is exactly as large as the kernel needs, so a load that the original would not have made
is likely to be a fault.
"""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from rewriting.programs import DIGEST, Program

from generated.kernels import FILE, KERNEL, RandomKernel
from generated.layout import Statement, braced, commented, continued, headed, several, simple
from generated.scope import UNIFORM, Plan

Motif = Callable[[Plan], list[Statement]]

_FEATURE_SHARES = {"braces on their own lines": 0.25, "comments": 0.3, "restrict": 0.3}
_BLOCKS = ((32, 1, 1), (24, 1, 1), (64, 1, 1), (8, 8, 1), (16, 4, 1), (4, 16, 1), (5, 3, 1))
_INDICES = (
    "int # = blockIdx.# * blockDim.# + threadIdx.#;",
    "const int # = threadIdx.# + blockDim.# * blockIdx.#;",
    "int t# = threadIdx.#, # = blockIdx.# * blockDim.# + t#;",
)
_INPUTS = {
    "image": "w * h",
    "common": "depth",
    "by_x": "w * depth",
    "by_y": "h * depth",
    "by_k": "depth * w",
}
_OUTPUTS = {"out": "w * h", "rows": "w * depth"}


class Pattern(NamedTuple):
    spec: str
    motif: Motif
    needs_rows: bool = False
    """Its block has two dimensions."""
    prelude: Motif = lambda _: []


def patterned_kernel(chance: Random, pattern: Pattern) -> RandomKernel:
    features = frozenset(name for name, share in _FEATURE_SHARES.items() if chance.random() < share)
    block = chance.choice([each for each in _BLOCKS if each[1] > 1 or not pattern.needs_rows])
    plan = Plan(chance, features, block, UNIFORM, 0)
    pointer = "float* __restrict__" if plan.has("restrict") else "float*"
    arrays = [*(f"const {pointer} {x}" for x in _INPUTS), *(f"{pointer} {x}" for x in _OUTPUTS)]
    head = f"__global__ void {KERNEL}({', '.join(arrays)}, int w, int h, int depth)"
    lines = [
        '#include "generated.cuh"',
        chance.choice(["#define RADIUS 2", "constexpr int RADIUS = 1;"]),
        "",
        *braced(plan, head, _body(plan, pattern)),
        "",
        *_host_code(plan),
        "",
    ]
    text = "\n".join(lines).replace("\t", chance.choice(["  ", "    ", "\t"]))
    text = text.replace("\n", plan.pick({"\n": 9, "\r\n": 1}))
    program = Program({FILE: text}, (DIGEST, Path(__file__).parent / "generated.cuh"))
    return RandomKernel(program, block, 1 + (block[1] > 1), ())


def _body(plan: Plan, pattern: Pattern) -> list[Statement]:
    chance = plan.chance
    axes = "xy" if plan.block[1] > 1 else "x"
    indices = [several(chance.choice(_INDICES).replace("#", axis)) for axis in axes]
    indices += [several("const int y = 0;")] * (plan.block[1] == 1)
    first = chance.choice(["0", "1.5f", "image[y * w + x]", "60 / (w - x)"])
    work = [
        several(f"float sum = {first};"),
        *pattern.motif(plan),
        simple("out[y * w + x] += sum;"),
    ]
    work = [commented(plan, each) for each in work]
    further = ["x > 2", "x % 3 != 1", "x + y < w", "y >= 1", "image[y * w + x] > 200", "w > 9"]
    if plan.happens(0.4):
        work = _guarded(plan, [chance.choice(further)], work)
    return [*indices, *pattern.prelude(plan), *_guarded(plan, ["x < w", "y < h"], work)]


def _guarded(plan: Plan, tests: list[str], work: list[Statement]) -> list[Statement]:
    passes = " && ".join(tests)
    fails = " || ".join(f"!({each})" if " < " not in each else _opposite(each) for each in tests)
    wrapped = Statement(braced(plan, f"if ({passes})", work), "compound")
    if len(tests) == 1:
        otherwise = braced(plan, "else", [simple("out[y * w + x] = -1;")])
        forms = [
            [Statement(continued(plan, wrapped.lines, otherwise), "compound")],
            [Statement(braced(plan, f"if ({fails})", [several("out[y * w + x] = 3;", "return;")]))],
        ]
        forms[1] += work
    else:
        inner = Statement(braced(plan, f"if ({tests[1]})", work), "compound")
        forms = [
            [Statement(headed(plan, f"if ({tests[0]})", [inner]), "compound")],
            [*(simple(f"if ({_opposite(each)}) return;") for each in tests), *work],
            [several(f"const bool inside = {passes};"), simple("if (!inside) return;"), *work],
        ]
    return plan.chance.choice([*forms, [wrapped], [simple(f"if ({fails}) return;"), *work]])


def _opposite(test: str) -> str:
    return test.replace(" < ", " >= ")


def _host_code(plan: Plan) -> list[str]:
    chance, (across, down, _) = plan.chance, plan.block
    arrays = _INPUTS | _OUTPUTS
    grid = f"dim3((w + {across - 1}) / {across}, (h + {down - 1}) / {down})"
    run = [
        *(f"float* {x} = filled<float>({arrays[x]}, {seed});" for seed, x in enumerate(arrays)),
        f"dim3 grid = {grid}, block({across}, {down});",
        f"{KERNEL}<<<grid, block>>>({', '.join(arrays)}, w, h, depth);",
        *(f'report("{name}", {name}, {count});' for name, count in _OUTPUTS.items()),
    ]
    sizes = [
        (chance.randint(across + 1, 2 * across + 9), chance.randint(2, 2 * down + 3), depth)
        for depth in (chance.randint(65, 75), chance.randint(3, 31), 0)
    ]
    sizes += [(across, down, 32), (2, 1, 1)]
    calls = [f"run({w}, {h if down > 1 else 1}, {depth});" for w, h, depth in sizes]
    return [
        *braced(plan, "static void run(int w, int h, int depth)", [several(*run)]),
        "",
        *braced(plan, "int main()", [several(*calls, "return 0;")]),
    ]
