"""Statements without a body: assignments, stores, atomics, and exchanges across barriers."""

from dataclasses import replace

from generated.expressions import condition, extent_of, grouped, real, small, word
from generated.layout import Statement, several, simple
from generated.scope import BLOCK_AXES, THREAD_AXES, Axes, Scope, Variable

_EVERY_AXIS = sorted(THREAD_AXES) + sorted(BLOCK_AXES)


def linear_index(axes: Axes) -> str:
    """A number for each position along `axes`."""
    text = ""
    for axis in reversed([each for each in _EVERY_AXIS if each in axes]):
        text = f"{grouped(text)} * {extent_of(axis)} + {axis}" if text else axis
    return text or "0"


def assignment(scope: Scope) -> Statement:
    plan = scope.plan
    targets = [each for each in scope.variables if each.is_writable]
    if not targets:
        return store(scope)
    target = scope.recent(targets)
    axes = target.axes if plan.happens(0.5) else plan.some_axes(target.axes)
    if target.kind == "float":
        return simple(f"{target.text} = {target.text} * 0.5f + {grouped(real(scope, axes))};")
    if target.kind == "int":
        steps = [f"{target.text} = {small(scope, axes)};", f"{target.text}++;", f"--{target.text};"]
        return simple(plan.chance.choice(steps))
    return simple(_word_assignment(scope, target, axes))


def _word_assignment(scope: Scope, target: Variable, axes: Axes) -> str:
    plan, name = scope.plan, target.text
    new, test = word(scope, axes), grouped(condition(scope, axes, 0))
    peers = [each for each in scope.writable("unsigned") if each.axes == target.axes]
    peer = scope.recent(peers).text
    wider = scope.recent([v for v in scope.writable("unsigned") if target.axes <= v.axes]).text
    helpers, macros, tricks = (plan.has(each) for each in ("helpers", "macros", "side effects"))
    return plan.pick(
        {
            f"{name} = {new};": 2,
            f"{name} {plan.chance.choice('+^-')}= {new};": 4,
            f"{name} = {name} * 3u + {grouped(new)};": 3,
            f"{name} += {new}, {wider} ^= {name} >> 1;": tricks,
            f"{wider} += ({name}++, {name} * 5u);": tricks,
            f"{wider} = {name} += {new};": tricks,
            f"{own_word(scope)} ^= {name}++;": tricks,
            f"{test} && ({name} += 3u);": tricks,
            f"{test} ? ++{name} : --{peer};": tricks,
            f"({test} ? {name} : {peer}) += 11u;": tricks,
            f"absorb({name}, {new});": 2 * helpers,
            f"{own_word(scope)} += draw(&{name});": 2 * helpers,
            f"{target.name}.push({new});": 9 * name.endswith(".low"),
            f"FOLD({name}, {new});": 2 * macros,
            f"SWAP({name}, {peer});": macros,
        }
    )


def own_word(scope: Scope) -> str:
    offset = scope.plan.chance.choice(["", " + 1"])
    if scope.plan.has("moved pointer"):
        return "mine[1]" if offset else "mine[0]"
    return f"out[gid * 9{offset}]"


def store(scope: Scope) -> Statement:
    """It folds into what was there, so that the number and order of stores show."""
    plan, slot = scope.plan, own_word(scope)
    axes = plan.axes if plan.happens(0.6) else plan.some_axes()
    if scope.readable("float", axes) and plan.happens(0.4):
        return simple(f"sums[gid] += {real(scope, axes)};")
    return simple(f"{slot} = {slot} * 31u + {grouped(word(scope, axes))};")


def leader_store(scope: Scope) -> Statement:
    """One thread along an axis updates a word whose address does not depend on that axis."""
    plan = scope.plan
    axis = plan.chance.choice(sorted(plan.axes))
    slot = f"out[{grouped(linear_index(plan.axes - {axis}))} * 9 + {2 + _EVERY_AXIS.index(axis)}]"
    leader = f"{extent_of(axis)} - 1" if plan.has("last thread leads") else "0"
    text = f"if ({axis} == {leader}) {slot} += {word(scope, plan.some_axes())};"
    return Statement([text], "compound")


def atomic(scope: Scope) -> Statement:
    """Each bin sees one commutative operation, so the order of threads does not show."""
    plan = scope.plan
    operand, index = (grouped(word(scope, plan.some_axes(), 1)) for _ in range(2))
    calls = {
        f"atomicAdd(&bins[{index} % 4], {operand});": 2,
        "atomicAdd(bins, 1u);": 1,
        f"atomicXor(bins + 4 + {index} % 4, {operand});": 1,
        f"atomicMax(&bins[8 + {index} % 4], {operand});": 0.5,
        "tally(bins);": plan.has("helpers"),
    }
    return simple(plan.pick(calls))


def barrier(scope: Scope) -> str:
    return scope.plan.pick({"__syncthreads();": 12, "wait_for_block();": scope.plan.has("helpers")})


def exchange(scope: Scope) -> Statement:
    """Shared memory is written only between two barriers, so it may be read anywhere else."""
    plan = scope.plan
    new = word(replace(scope, may_read_shared=False), plan.some_axes())
    threads = plan.block[0] * plan.block[1] * plan.block[2]
    if not scope.may_read_shared or plan.happens(0.2):
        neighbour = f"gid - lid + (lid + {plan.chance.randint(1, 9)}) % {threads}"
        return several(
            f"out[gid * 9 + 8] += {new};",
            barrier(scope),
            f"{own_word(scope)} ^= out[({neighbour}) * 9 + 8];",
            barrier(scope),
        )
    writes = [
        f"tile[lid] = tile[lid] * 5u + {grouped(new)};",
        f"tile[{threads - 1} - lid] ^= {new};",
        f"if (lid == {plan.chance.randrange(threads)}) chosen = {new};",
        f"atomicAdd(&chosen, {new});",
    ]
    return several(barrier(scope), plan.chance.choice(writes), barrier(scope))


def warp_exchange(scope: Scope) -> Statement:
    operand = word(scope, scope.plan.axes, 1)
    calls = [
        f"__shfl_xor_sync(0xffffffffu, {operand}, {scope.plan.chance.randint(1, 31)})",
        f"__shfl_sync(0xffffffffu, {operand}, 0)",
        f"__ballot_sync(0xffffffffu, {grouped(operand)} & 1)",
    ]
    return simple(f"{own_word(scope)} += {scope.plan.chance.choice(calls)};")
