"""Loops of a few trips at most, whatever their bodies do to the variables in their bounds."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from generated.effects import linear_index
from generated.expressions import condition, extent_of, grouped, small, word
from generated.layout import Statement, braced, continued, headed, simple
from generated.scope import THREAD_AXES, UNIFORM, Axes, Scope, Variable

Body = Callable[[Scope], list[Statement]]


@dataclass(frozen=True)
class _Counting:
    start: str
    test: str
    step: str
    type: str = "int"
    spelling: str = "{}"
    """How the body reads the counter as a small `int`."""
    may_skip_ahead: bool = False


def loop(scope: Scope, body: Body) -> Statement:
    plan = scope.plan
    header_axes = plan.some_axes()
    exit_axes = header_axes | (plan.some_axes() if plan.happens(0.6) else UNIFORM)
    if plan.has("barriers") and plan.happens(0.5):
        header_axes, exit_axes = header_axes - THREAD_AXES, exit_axes - THREAD_AXES
    form = plan.pick({_for: 8, _while: 4, _two_counters: 0.7, _search: 0.7, _grid_stride: 0.7})
    return form(scope, header_axes, exit_axes, body)


def _inside(scope: Scope, exit_axes: Axes, *counters: Variable) -> Scope:
    inner = scope.under(exit_axes)
    inner.taken = {each.name for each in counters}
    inner.variables = [each for each in inner.variables if each.name not in inner.taken]
    inner.variables += [replace(each, is_writable=False) for each in counters]
    inner.break_axes = inner.continue_axes = exit_axes
    inner.loop_depth += 1
    return inner


def _counting(scope: Scope, axes: Axes, k: str, *, only_int: bool) -> _Counting:
    plan, chance = scope.plan, scope.plan.chance

    def limit(most: int) -> str:
        if plan.happens(0.2):
            return str(chance.randint(0, most))
        source = grouped(small(scope, axes))
        # The first is often zero or less, and a loop that never runs tests little.
        return plan.pick({f"{source} % {most + 1}": 1, f"({most} - {source} % {most // 2 + 1})": 2})

    by = chance.choice([1, 1, 1, 2, 3, 4])
    up = chance.choice([f"{k}++", f"++{k}"] if by == 1 else [f"{k} += {by}", f"{k} = {k} + {by}"])
    down = chance.choice([f"{k}--", f"--{k}"] if by == 1 else [f"{k} -= {by}", f"{k} += -{by}"])
    low = chance.choice(["0", "0", "1", "-2", limit(2)])
    high = limit(chance.randint(3, 5) * by + 1)
    fixed = chance.choice(["n % 7", "m % 6", "5", *(f"(int){axis} % 6" for axis in sorted(axes))])
    moving = chance.choice(["1 + n % 3", *(f"1 + {axis} % 3" for axis in sorted(axes))])
    unusual = 0 if only_int else 0.6
    as_int = "(int)({} & 15)"
    return plan.pick(
        {
            _Counting(low, f"{k} < {high}", up, may_skip_ahead=True): 6,
            _Counting(low, f"{k} <= {high}", up, may_skip_ahead=True): 1.5,
            _Counting(low, f"{high} > {k}", up): 0.7,
            _Counting(low, f"{k} < {high} && {grouped(condition(scope, axes, 0))}", up): 0.7,
            _Counting(low, f"{k} + 1 < {high}", up): 0.5,
            _Counting(high, f"{k} {chance.choice(['>', '>='])} {low}", down): 3,
            _Counting("0", f"{k} != {fixed}", f"++{k}"): 0.7,
            _Counting(low, f"{k} < {limit(9)}", f"{k} += {moving}"): 1,
            _Counting("1", f"{k} < {limit(40)}", chance.choice([f"{k} *= 2", f"{k} <<= 1"])): 1,
            _Counting(limit(40), f"{k} > 0", chance.choice([f"{k} /= 2", f"{k} >>= 1"])): 1,
            # It would never end if it ran while `m` is zero.
            _Counting("0", f"{k} < 17", f"{k} += m"): 4 * scope.m_is_positive,
            # Looking several steps ahead, or behind, would wrap in these.
            _Counting("0", f"{k} < {fixed}", up, "unsigned", as_int): unusual,
            _Counting(fixed, f"{k} > 0", f"{k}--", "size_t", as_int): unusual,
            _Counting(fixed, f"{k} < 9", down, "unsigned", as_int): unusual,
            _Counting(
                f"2147483647 - {fixed}", f"{k} < 2147483647", f"{k}++", "int", as_int
            ): unusual,
            _Counting("253", f"{k} != {fixed}", f"{k}++", "unsigned char", as_int): unusual,
        }
    )


def _for(scope: Scope, axes: Axes, exit_axes: Axes, body: Body) -> Statement:
    plan = scope.plan
    reusable = [each for each in scope.writable("int") if exit_axes <= each.axes]
    before = []
    if reusable and plan.happens(0.4):
        name, header = scope.recent(reusable).name, scope
    elif plan.happens(0.25):
        name, header = scope.new_name(), scope
        before = [f"int {name};"]
    else:
        header = scope.under(UNIFORM)
        name = header.new_name()
    counting = _counting(header, axes, name, only_int=header is scope)
    if before:
        scope.variables.append(Variable(name, "int", exit_axes))
    # A bound may read the counter that it reuses, whose axes are then among `axes`.
    inner = _inside(header, exit_axes, Variable(name, "int", axes, spelling=counting.spelling))
    inner.depth = scope.depth + 1
    statements = []
    if counting.may_skip_ahead and plan.happens(0.15):
        skip = f"advance({name})" if plan.has("helpers") else f"{name}++"
        statements.append(Statement([f"if ({condition(inner, axes, 0)}) {skip};"], "compound"))
    statements += body(inner)
    declared = "" if header is scope else f"{counting.type} "
    head = f"for ({declared}{name} = {counting.start}; {counting.test}; {counting.step})"
    before += plan.pick({(): 20, ("#pragma unroll 2",): 1, ("#pragma unroll",): 0.5})
    return Statement(
        before + headed(plan, head, statements), "needs braces" if before else "compound"
    )


def _while(scope: Scope, axes: Axes, exit_axes: Axes, body: Body) -> Statement:
    plan, name = scope.plan, scope.new_name()
    counting = _counting(scope, axes, name, only_int=True)
    start, test = counting.start, counting.test
    countdown = f"{grouped(small(scope, axes))} % 7"
    scope.variables.append(Variable(name, "int", exit_axes))
    inner = _inside(scope, exit_axes, Variable(name, "int", axes))
    step = simple(f"{counting.step};")
    form = plan.pick({"step last": 2, "step first": 2, "do": 3, "endless": 1, "countdown": 1})
    if form == "step last":
        # The step must be reached, and must see the names that the header sees.
        inner.continue_axes = None
        lines = braced(plan, f"while ({test})", [*body(inner), step])
    elif form == "step first":
        lines = braced(plan, f"while ({test})", [step, *body(inner)])
    elif form == "do":
        if test.startswith(f"{name} != "):  # The first trip could step past the bound.
            test = f"{name} < 4"
        lines = continued(plan, braced(plan, "do", [step, *body(inner)]), [f"while ({test});"])
    elif form == "endless":
        head = plan.chance.choice(["while (true)", "for (;;)"])
        lines = braced(plan, head, [simple(f"if (!({test})) break;"), step, *body(inner)])
    else:
        start, lines = countdown, headed(plan, f"while ({name}-- > 0)", body(inner))
    return Statement([f"int {name} = {start};", *lines], "needs braces")


def _two_counters(scope: Scope, axes: Axes, exit_axes: Axes, body: Body) -> Statement:
    header = scope.under(UNIFORM)
    up, down = header.new_name(), header.new_name()
    end = f"{grouped(small(header, axes))} % 11"
    inner = _inside(header, exit_axes, Variable(up, "int", UNIFORM), Variable(down, "int", axes))
    head = f"for (int {up} = 0, {down} = {end}; {up} < {down}; {up}++, {down}--)"
    return Statement(headed(scope.plan, head, body(inner)), "compound")


def _search(scope: Scope, axes: Axes, exit_axes: Axes, body: Body) -> Statement:
    low, high = scope.new_name(), scope.new_name()
    key = f"{grouped(word(scope, axes, 1))} % 1000u"
    scope.variables += [Variable(name, "int", exit_axes) for name in (low, high)]
    inner = _inside(scope, exit_axes, Variable(low, "int", axes), Variable(high, "int", axes))
    halving = [
        simple(f"int middle = {low} + ({high} - {low}) / 2;"),
        simple(f"if (in[middle] < {key}) {low} = middle + 1;"),
        simple(f"else {high} = middle;"),
    ]
    lines = braced(scope.plan, f"while ({low} < {high})", halving + body(inner))
    return Statement([f"int {low} = 0, {high} = n;", *lines], "needs braces")


def _grid_stride(scope: Scope, _axes: Axes, _exit_axes: Axes, body: Body) -> Statement:
    plan, header = scope.plan, scope.under(UNIFORM)
    name = header.new_name()
    inner = _inside(header, plan.axes, Variable(name, "int", plan.axes))
    inner.loop_depth += 2  # A small grid makes many trips.
    update = simple(f"strided[{name}] += {word(inner, plan.axes)};")
    stride = " * ".join(extent_of(axis) for axis in sorted(plan.axes))
    head = f"for (int {name} = {linear_index(plan.axes)}; {name} < n * 23; {name} += {stride})"
    return Statement(headed(plan, head, [update, *body(inner)]), "compound")
