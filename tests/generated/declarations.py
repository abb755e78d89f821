"""Declarations, which add their variables to the scope."""

from dataclasses import replace

from generated.expressions import condition, grouped, value, word
from generated.layout import Statement, several
from generated.scope import Scope, Variable


def declaration(scope: Scope) -> Statement:
    plan = scope.plan
    aliases = plan.has("aliases") and bool(scope.writable("unsigned"))
    return plan.pick(
        {
            scalar: 6,
            _declarators: 1.5,
            _assigned_later: 1,
            _alias: 3 * aliases,
            _array: 1.5 * plan.has("aggregates"),
            _struct: 1.5 * plan.has("aggregates"),
            _closure: 2 * plan.has("lambdas"),
        }
    )(scope)


def scalar(scope: Scope) -> Statement:
    plan = scope.plan
    kind, axes = plan.pick({"unsigned": 5, "int": 2, "float": 1}), plan.some_axes()
    name = scope.new_name()
    initial = value(scope, kind, axes)
    spelled = plan.pick({kind: 6, f"const {kind}": 2, "auto": 1, "const auto": 0.5})
    # It may start the same in all threads, and come to differ later.
    later_axes = axes | plan.some_axes()
    is_writable = not spelled.startswith("const")
    scope.variables.append(Variable(name, kind, later_axes if is_writable else axes, is_writable))
    form = plan.pick({"{} = {}": 10, "{}{{{}}}": 1})
    return several(f"{spelled} {form.format(name, initial)};")


def _declarators(scope: Scope) -> Statement:
    parts = []
    for _ in range(scope.plan.chance.randint(2, 3)):
        name, axes = scope.new_name(), scope.plan.some_axes()
        parts.append(f"{name} = {word(scope, axes, 1)}")
        scope.variables.append(Variable(name, "unsigned", axes))
    return several(f"unsigned {', '.join(parts)};")


def _assigned_later(scope: Scope) -> Statement:
    plan = scope.plan
    name, axes = scope.new_name(), plan.some_axes()
    first, second = (word(scope, plan.some_axes(axes), 1) for _ in range(2))
    test = condition(scope, axes)
    scope.variables.append(Variable(name, "unsigned", axes))
    return several(
        f"unsigned {name};", f"if ({test}) {name} = {first};", f"else {name} = {second};"
    )


def _alias(scope: Scope) -> Statement:
    name = scope.new_name()
    if not (targets := scope.writable("unsigned")):
        return several(f"const unsigned* {name} = in;")
    target = scope.recent(targets)
    other = scope.recent([each for each in targets if each.axes == target.axes])
    choice = f"{grouped(condition(scope, target.axes, 0))} ? &{target.text} : &{other.text}"
    text, spelling, is_writable = scope.plan.chance.choice(
        [
            (f"unsigned& {name} = {target.text};", "{}", True),
            (f"auto& {name} = {target.text};", "{}", True),
            (f"const unsigned& {name} = {target.text};", "{}", False),
            (f"unsigned* {name} = &{target.text};", "(*{})", True),
            (f"unsigned *{name} = {choice};", "{}[0]", True),
        ]
    )
    scope.variables.append(replace(target, name=name, spelling=spelling, is_writable=is_writable))
    return several(text)


def _array(scope: Scope) -> Statement:
    plan = scope.plan
    name, axes = scope.new_name(), plan.some_axes()
    items = ", ".join(
        word(scope, plan.some_axes(axes), 0) for _ in range(plan.chance.randint(1, 3))
    )
    moving = plan.chance.choice(["n", *sorted(axes)])
    for index in ("0", "2", f"{moving} % 3"):
        scope.variables.append(Variable(name, "unsigned", axes, spelling=f"{{}}[{index}]"))
    return several(f"unsigned {name}[3] = {{{items}}};")


def _struct(scope: Scope) -> Statement:
    plan = scope.plan
    name, axes = scope.new_name(), plan.some_axes()
    items = ", ".join(word(scope, plan.some_axes(axes), 1) for _ in range(2))
    if plan.happens(0.4):
        scope.variables += [Variable(name, "unsigned", axes, spelling=f"{{}}.{f}") for f in "xy"]
        return several(f"uint2 {name} = make_uint2({items});")
    scope.variables += [
        Variable(name, "unsigned", axes, spelling="{}.low"),
        Variable(name, "unsigned", axes, spelling="{}.high"),
        Variable(name, "unsigned", axes, is_writable=False, spelling="{}.sum()"),
    ]
    return several(f"Pair {name} = {{{items}}};")


def _closure(scope: Scope) -> Statement:
    name, axes = scope.new_name(), scope.plan.some_axes()
    body = grouped(word(replace(scope, may_read_shared=False), axes, 1))
    scope.variables.append(Variable(name, "unsigned", axes, is_writable=False, spelling="{}(3u)"))
    return several(f"auto {name} = [&](unsigned extra) {{ return {body} + extra; }};")
