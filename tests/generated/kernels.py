"""A whole random program, whose one kernel is called `kernel`."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

from rewriting.programs import DIGEST, Program

from generated import effects
from generated.declarations import scalar
from generated.launches import host_code
from generated.layout import Statement, braced, several
from generated.scope import THREAD_AXES, UNIFORM, Plan, Scope, Variable
from generated.statements import any_loop, observation, statement

FILE = "main.cu"
KERNEL = "kernel"

# Each kernel has only some features, so that one that is refused does not mask all the others.
_FEATURE_SHARES = {
    "aggregates": 0.35,
    "aliases": 0.3,
    "atomics": 0.4,
    "barriers": 0.35,
    "braces on their own lines": 0.25,
    "comments": 0.4,
    "helpers": 0.4,
    "hidden ids": 0.05,
    "lambdas": 0.05,
    "last thread leads": 0.5,
    "launch bounds": 0.15,
    "macros": 0.25,
    "moved pointer": 0.3,
    "prototype": 0.1,
    "returns": 0.55,
    "shadowing": 0.4,
    "side effects": 0.35,
    "switch": 0.25,
    "template": 0.15,
    "warps": 0.05,
}
_BLOCKS = (
    *((8, 1, 1), (24, 1, 1), (30, 1, 1), (32, 1, 1), (60, 1, 1), (64, 1, 1), (96, 1, 1)),
    *((8, 4, 1), (16, 6, 1), (12, 5, 1), (4, 8, 1), (32, 2, 1), (6, 6, 1)),
    *((4, 4, 2), (8, 2, 4), (6, 3, 3), (4, 2, 6)),
)
_PARAMETERS = (
    "const unsigned* in, const unsigned* rare, unsigned* out, unsigned* bins,\n"
    "\t\tunsigned* strided, float* sums, int n, int m, int p, unsigned q"
)


@dataclass(frozen=True)
class RandomKernel:
    program: Program
    block: tuple[int, int, int]
    grid_rank: int
    loop_lines: tuple[int, ...]


def random_kernel(chance: Random) -> RandomKernel:
    plan = _plan(chance)
    lines = ['#include "generated.cuh"', ""]
    width = plan.block[0]
    lines += [chance.choice([f"#define WIDTH {width}", f"constexpr int WIDTH = {width};"]), ""]
    head = _head(plan)
    if plan.has("prototype"):
        lines += [f"{head};", ""]
    lines += [*braced(plan, head, _body(plan)), ""]
    kernel_lines = "\n".join(lines).splitlines()
    text = "\n".join([*lines, *host_code(plan), ""])
    text = text.replace("\t", chance.choice(["  ", "    ", "\t"]))
    text = text.replace("\n", plan.pick({"\n": 9, "\r\n": 1}))
    loop_lines = tuple(
        number
        for number, line in enumerate(kernel_lines, 1)
        if line.split()[:1] in (["for"], ["while"], ["do"]) and not line.endswith(");")
    )
    program = Program({FILE: text}, (DIGEST, Path(__file__).parent / "generated.cuh"))
    return RandomKernel(program, plan.block, len(plan.axes - THREAD_AXES), loop_lines)


def _plan(chance: Random) -> Plan:
    features = {name for name, share in _FEATURE_SHARES.items() if chance.random() < share}
    if "barriers" in features:
        features |= chance.choice([set(), {"shared"}, {"shared"}, {"shared", "dynamic shared"}])
    if "warps" in features or ("barriers" in features and chance.random() < 0.75):
        features.add("whole blocks return")
    blocks = [b for b in _BLOCKS if "warps" not in features or b[0] * b[1] * b[2] % 32 == 0]
    block = chance.choice(blocks)
    axes = {f"threadIdx.{axis}" for axis, extent in zip("xyz", block, strict=True) if extent > 1}
    axes |= {f"blockIdx.{axis}" for axis in chance.choice(["x", "x", "xy", "xy", "xyz"])}
    return Plan(chance, frozenset(features), block, frozenset(axes), chance.randint(4, 16))


def _head(plan: Plan) -> str:
    template = "template <int SCALE>\n" if plan.has("template") else ""
    threads = plan.block[0] * plan.block[1] * plan.block[2]
    bounds = f"__launch_bounds__({threads}) " if plan.has("launch bounds") else ""
    return f"{template}__global__ void {bounds}{KERNEL}({_PARAMETERS})"


def _body(plan: Plan) -> list[Statement]:
    scope = Scope(plan)
    scope.variables = [
        Variable("n", "int", UNIFORM, is_writable=False),
        Variable("m", "int", UNIFORM, is_writable=False),
        Variable("p", "int", plan.some_axes()),
        Variable("q", "unsigned", plan.some_axes()),
    ]
    if plan.has("template"):
        scope.variables.append(Variable("SCALE", "int", UNIFORM, is_writable=False))
    statements = [_indices(scope)]
    if plan.has("shared"):
        statements.append(_shared_memory(scope))
    statements += [scalar(scope) for _ in range(plan.chance.randint(1, 3))]
    has_loop = False
    while plan.statements_left > 0:
        statements.append(statement(scope))
        has_loop |= any(word in "".join(statements[-1].lines) for word in ("for (", "while ("))
    if not has_loop:
        plan.statements_left = 3
        statements.append(any_loop(scope))
    return statements + observation(scope, [each for each in scope.variables if each.is_writable])


def _indices(scope: Scope) -> Statement:
    plan = scope.plan
    lines = [f"const unsigned gid = {effects.linear_index(plan.axes)};"]
    scope.variables.append(Variable("gid", "unsigned", plan.axes, is_writable=False))
    for axis in "xy":
        axes = frozenset({f"threadIdx.{axis}", f"blockIdx.{axis}"}) & plan.axes
        if axes and plan.happens(0.7):
            lines.append(f"int g{axis} = blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis};")
            scope.variables.append(Variable(f"g{axis}", "int", axes, is_writable=False))
    if plan.has("barriers"):
        lines.append(f"unsigned lid = {effects.linear_index(plan.axes & THREAD_AXES)};")
    if plan.has("moved pointer"):
        lines += plan.chance.choice(
            [["unsigned* mine = out + gid * 9;"], ["unsigned* mine = out;", "mine += gid * 9;"]]
        )
    return several(*lines)


def _shared_memory(scope: Scope) -> Statement:
    plan = scope.plan
    scope.may_read_shared = True
    static = f"__shared__ unsigned tile[WIDTH * {plan.block[1] * plan.block[2]}];"
    return several(
        "extern __shared__ unsigned tile[];" if plan.has("dynamic shared") else static,
        "__shared__ unsigned chosen;",
        "tile[lid] = in[gid % n];",
        "if (lid == 0) chosen = q;",
        effects.barrier(scope),
    )
