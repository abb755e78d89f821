"""Blocks of statements, with their branches and jumps."""

from generated import effects
from generated.declarations import declaration
from generated.expressions import below_m, condition, grouped, small, word
from generated.layout import Statement, braced, commented, continued, headed, indented, simple
from generated.loops import loop
from generated.scope import THREAD_AXES, UNIFORM, Axes, Scope, Variable

_DEEPEST = 4


def statement(scope: Scope) -> Statement:
    plan = scope.plan
    plan.statements_left -= 1
    nests = scope.depth < _DEEPEST and plan.statements_left > 0
    is_converged = not scope.control & THREAD_AXES
    maker = plan.pick(
        {
            declaration: 3,
            effects.assignment: 5,
            effects.store: 2.5,
            effects.leader_store: 0.4,
            effects.atomic: 1.5 * plan.has("atomics"),
            effects.exchange: 3 * (plan.has("barriers") and is_converged),
            effects.warp_exchange: 3 * (plan.has("warps") and is_converged),
            _guarded_jump: 3 if scope.loop_depth else 0.7,
            branch: 3.5 * nests,
            _guard_on_m: 1 * nests,
            _switch: 1.2 * (nests and plan.has("switch")),
            _bare_block: 0.3 * nests,
            any_loop: 2.5 * (nests and scope.loop_depth < 2),
        }
    )
    return commented(plan, maker(scope))


def body(scope: Scope) -> list[Statement]:
    plan, counters = scope.plan, set(scope.taken)
    count = plan.pick({1: 4, 2: 3, 3: 2, 4: 1}) if plan.statements_left > 0 else 1
    statements = [statement(scope) for _ in range(count)]
    declared = [each for each in scope.variables if each.name in scope.taken - counters]
    return statements + observation(scope, declared)


def observation(scope: Scope, variables: list[Variable]) -> list[Statement]:
    """Stores that make a wrong value in any of the variables show in the output."""
    slot = effects.own_word(scope)
    integers = [each.text for each in variables if each.kind != "float"]
    terms = " + ".join(f"{2 * n + 3}u * {text}" for n, text in enumerate(integers))
    stores = [simple(f"{slot} = {slot} * 31u + {terms};")] if terms else []
    return stores + [simple(f"sums[gid] += {v.text};") for v in variables if v.kind == "float"]


def any_loop(scope: Scope) -> Statement:
    def branching_body(inner: Scope) -> list[Statement]:
        return body(inner) + ([branch(inner)] if inner.plan.happens(0.6) else [])

    return loop(scope, branching_body)


def branch(scope: Scope) -> Statement:
    plan, axes = scope.plan, scope.plan.some_axes()
    test, inner = condition(scope, axes), scope.under(axes)
    changeable = [each for each in scope.writable("unsigned") if axes == each.axes]
    if changeable and plan.has("side effects") and plan.happens(0.3):
        test = f"{grouped(test)} && ++{scope.recent(changeable).text} % 3"
    elif plan.has("side effects") and plan.happens(0.15):
        name = inner.new_name()
        test = f"unsigned {name} = {grouped(word(inner, axes, 1))} % 3"
        inner.variables.append(Variable(name, "unsigned", axes))
        return Statement(headed(plan, f"if ({test})", _arm(inner)), "compound")
    return _if(scope, test, axes, _arm(inner))


def _if(scope: Scope, test: str, axes: Axes, arm: list[Statement]) -> Statement:
    plan = scope.plan
    if plan.happens(0.55):
        return Statement(headed(plan, f"if ({test})", arm), "compound")
    first = headed(plan, f"if ({test})", arm, before_else=True)
    if plan.statements_left > 0 and plan.happens(0.25):
        plan.statements_left -= 1
        head, *rest = branch(scope.under(axes)).lines
        second = [f"else {head}", *rest]
    else:
        second = headed(plan, "else", _arm(scope.under(axes)))
    return Statement(continued(plan, first, second), "compound")


def _arm(scope: Scope) -> list[Statement]:
    statements, jumps = body(scope), _jumps(scope)
    if jumps and scope.plan.happens(0.15):
        statements.append(simple(scope.plan.chance.choice(list(jumps))))
    return statements


def _jumps(scope: Scope) -> dict[str, Axes]:
    """Those that may stand here, each with what a further condition on it may depend on."""
    plan = scope.plan
    jumps = {"break;": scope.break_axes, "continue;": scope.continue_axes}
    if plan.has("returns"):
        if not plan.has("whole blocks return"):
            jumps["return;"] = plan.axes
        elif not scope.control & THREAD_AXES:
            jumps["return;"] = plan.axes - THREAD_AXES
    return {jump: axes for jump, axes in jumps.items() if axes is not None}


def _guarded_jump(scope: Scope) -> Statement:
    plan, jumps = scope.plan, _jumps(scope)
    if not jumps:
        return effects.assignment(scope)
    jump = plan.chance.choice(list(jumps))
    axes = jumps[jump] if plan.happens(0.6) else plan.some_axes(jumps[jump])
    if plan.happens(0.2):
        test = below_m(scope, axes).replace(" < ", " >= ").replace(" > ", " <= ")
        scope.m_is_positive = True
    else:
        # Seldom true, or little of what follows would run.
        test = f"{grouped(word(scope, axes, 1))} % {plan.chance.randint(3, 7)} == 1"
    return Statement(headed(plan, f"if ({test})", [simple(jump)]), "compound")


def _guard_on_m(scope: Scope) -> Statement:
    axes = scope.plan.axes if scope.plan.happens(0.7) else scope.plan.some_axes()
    inner = scope.under(axes)
    inner.m_is_positive = True
    return _if(scope, below_m(scope, axes), axes, body(inner))


def _switch(scope: Scope) -> Statement:
    plan, axes = scope.plan, scope.plan.some_axes()
    labels = [f"case {number}:" for number in plan.chance.sample(range(4), 2)]
    if plan.happens(0.7):
        labels.insert(plan.chance.randint(0, 2), "default:")
    cases = []
    for label in labels:
        inner = scope.under(axes)
        inner.break_axes = axes
        statements = body(inner) + ([simple("break;")] if plan.happens(0.7) else [])
        lines = braced(plan, label, statements) if inner.taken else [label, *indented(statements)]
        cases.append(Statement(lines))
    return Statement(braced(plan, f"switch ({grouped(small(scope, axes))} & 3)", cases), "compound")


def _bare_block(scope: Scope) -> Statement:
    return Statement(["{", *indented(body(scope.under(UNIFORM))), "}"], "needs braces")
