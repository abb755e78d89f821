"""Expressions without side effects, that depend on no axes but those given.

Unsigned values wrap freely. Signed ones stay within a few thousand, so that they never overflow.
"""

from generated.scope import BLOCK_AXES, Axes, Kind, Scope

_EXTENTS = {"threadIdx": "blockDim", "blockIdx": "gridDim"}


def grouped(text: str) -> str:
    """In parentheses if it has a binary operator at its top."""
    depth = 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == " " and not depth:
            return f"({text})"
    return text


def extent_of(axis: str) -> str:
    name, component = axis.split(".")
    return f"{_EXTENTS[name]}.{component}"


def value(scope: Scope, kind: Kind, axes: Axes) -> str:
    return {"unsigned": word, "int": small, "float": real}[kind](scope, axes)


def word(scope: Scope, axes: Axes, depth: int = 2) -> str:
    plan, chance = scope.plan, scope.plan.chance
    if depth == 0 or plan.happens(0.25):
        return _word_leaf(scope, axes)

    def operand() -> str:
        return grouped(word(scope, axes, depth - 1))

    def guarded_load() -> str:
        index = small(scope, axes, 0)
        return f"{index} >= 0 && {index} < n ? in[{index}] : {operand()}"

    def guarded_division() -> str:
        divisor = f"({_word_leaf(scope, axes)} & 3u)"
        return f"{divisor} ? {operand()} / {divisor} : 9u"

    def guarded_by_m() -> str:
        return f"{below_m(scope, axes)} ? {_needing_m(scope)} : {operand()}"

    has_shared = scope.may_read_shared and plan.axes & BLOCK_AXES <= axes
    helpers, macros = plan.has("helpers"), plan.has("macros")
    return plan.pick(
        {
            lambda: f"{operand()} {chance.choice('++-*^|')} {operand()}": 8,
            lambda: (
                f"{operand()} {chance.choice(['>>', '<<', '/', '%'])} {chance.randint(2, 7)}"
            ): 2,
            lambda: f"in[{operand()} % n]": 4,
            lambda: f"{grouped(condition(scope, axes, 0))} ? {operand()} : {operand()}": 1,
            lambda: f"(unsigned){grouped(small(scope, axes, 1))}": 1,
            lambda: f"min({operand()}, {operand()})": 0.5,
            guarded_load: 1,
            guarded_division: 0.7,
            guarded_by_m: 1,
            lambda: f"tile[{operand()} % {plan.block[0] * plan.block[1] * plan.block[2]}]": 7
            * has_shared,
            lambda: "chosen": 2 * has_shared,
            lambda: f"scramble({operand()})": helpers,
            lambda: f"smaller({operand()}, {operand()})": helpers,
            lambda: f"fetch(in, n, {small(scope, axes, 1)})": helpers,
            lambda: f"(MIX({_word_leaf(scope, axes)}, {operand()}))": macros,
            lambda: f"(TWICE({_word_leaf(scope, axes)} + 1u))": macros,
            lambda: f"LARGER({operand()}, {operand()})": macros,
            lambda: f"INPUT({operand()})": macros,
            lambda: f"SALTED({operand()})": 2 * (plan.has("hidden ids") and axes == plan.axes),
        }
    )()


def small(scope: Scope, axes: Axes, depth: int = 1) -> str:
    plan, chance = scope.plan, scope.plan.chance
    if depth == 0 or plan.happens(0.3):
        variables = scope.readable("int", axes)
        return plan.pick(
            {
                lambda: scope.recent(variables).text: 6 * bool(variables),
                lambda: f"(int){chance.choice(sorted(axes))}": 3 * bool(axes),
                lambda: str(chance.randint(0, 9)): 1,
            }
        )()
    left, right = (small(scope, axes, 0) for _ in range(2))
    return plan.one_of(
        lambda: f"({left} {chance.choice('+-')} {right}) % {chance.randint(20, 70)}",
        lambda: f"{left} * {right} % {chance.randint(5, 40)}",
        lambda: f"{left} / 2 - {chance.randint(1, 5)}",
        lambda: f"(int)({grouped(word(scope, axes, 1))} % {chance.randint(5, 60)}u)",
    )


def real(scope: Scope, axes: Axes) -> str:
    term = f"(float)({grouped(word(scope, axes, 1))} % 97u) / 7.0f"
    variables = scope.readable("float", axes)
    return f"{scope.recent(variables).text} * 0.3f + {term}" if variables else term


def condition(scope: Scope, axes: Axes, depth: int = 1) -> str:
    plan, chance = scope.plan, scope.plan.chance

    def joined() -> str:
        left, right = (grouped(condition(scope, axes, 0)) for _ in range(2))
        return f"{left} {chance.choice(['&&', '||'])} {right}"

    def guarded_load() -> str:
        index = _word_leaf(scope, axes)
        return plan.one_of(
            lambda: f"{index} < n && in[{index}] % 3",
            lambda: f"{index} >= n || in[{index}] > 400",
            lambda: f"{below_m(scope, axes)} && {grouped(_needing_m(scope))} % 3 != 1",
        )

    equality = chance.choice(["==", "!=", "!="])
    relation = chance.choice(["<", "<=", ">", ">=", "!="])
    return plan.pick(
        {
            lambda: f"{grouped(word(scope, axes, 1))} % {chance.randint(2, 4)} {equality} 0": 3,
            lambda: f"{grouped(word(scope, axes, 1))} & {chance.choice([1, 2, 3, 5])}": 2,
            lambda: f"{small(scope, axes)} {relation} {small(scope, axes, 0)}": 3,
            # The subtraction wraps, unless a rewrite has made the index signed.
            lambda: f"{chance.choice(sorted(axes))} - 1 < {chance.randint(1, 9)}": 2 * bool(axes),
            guarded_load: 1.5,
            joined: 3 * depth,
            lambda: f"!({condition(scope, axes, 0)})": depth,
        }
    )()


def below_m(scope: Scope, axes: Axes) -> str:
    """A condition that no thread meets while `m` is zero."""
    indices = sorted(axes) + [v.text for v in scope.readable("int", axes) if v.name in ("gx", "gy")]
    return f"{scope.plan.chance.choice(indices)} < m" if indices else "m > 0"


def _needing_m(scope: Scope) -> str:
    """It is the same for all threads, and faults while `m` is zero."""
    return scope.plan.chance.choice(["rare[m - 1]", "*rare", "in[(n - 1) % m]", "(1000u / m)"])


def _word_leaf(scope: Scope, axes: Axes) -> str:
    plan, chance = scope.plan, scope.plan.chance
    variables = scope.readable("unsigned", axes)
    hides_ids = plan.has("hidden ids") and "threadIdx.x" in axes
    return plan.pick(
        {
            lambda: scope.recent(variables).text: 9 * bool(variables),
            lambda: chance.choice(sorted(axes)): 3 * bool(axes),
            lambda: f"(unsigned){small(scope, axes, 0)}": 3,
            lambda: extent_of(chance.choice(sorted(plan.axes))): 0.7,
            lambda: f"{chance.randint(0, 99)}u": 1,
            lambda: _needing_m(scope): 3 * scope.m_is_positive,
            lambda: chance.choice(["LANE", "LANE", "own_column()"]): hides_ids,
        }
    )()
