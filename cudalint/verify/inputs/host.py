"""Evaluating a launch for sizes of our choosing, by interpreting the host code that makes it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.domain import arithmetic
from cudalint.analysis.domain.conditions import fixed_by
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, known
from cudalint.analysis.interpreter import interpret_host
from cudalint.analysis.interpreter.memory import describe, root_of
from cudalint.analysis.trace import Invocation, LaunchSite
from cudalint.source import Span
from cudalint.verify.inputs.sizes import Sizes


class _Slice(NamedTuple):
    """The host's variables that a launch depends on."""

    all: set[ir.Variable]
    block: set[ir.Variable]
    settable: set[ir.Variable]
    """Those that hold one number throughout, which nothing else decides."""
    in_floats: set[Span]
    """Where any is read on the way to a float, as in `ceil((float)(n - k) / 256)`."""


def evaluate_launch(site: LaunchSite, kernel: ir.Function, sizes: Sizes) -> LaunchSite | None:
    """None if the host code does not reach the launch with these sizes."""
    root = _root(site, kernel)
    variables = _slice(root.function, site.span, tuple(each.function for each in site.callers))
    # As in `switch (threads) { case 512: ... }`.
    on_the_way = fixed_by(site.facts)
    by_name = {symbol.name: value for symbol, value in on_the_way.items() if "?" not in symbol.name}

    def pin(node: ir.Expression, value: Polynomial) -> Polynomial:
        variable, symbol = root_of(node), value.symbol
        if symbol and (needed := on_the_way.get(symbol, by_name.get(symbol.name))) is not None:
            return known(needed)
        if variable not in variables.all:
            return value
        if any(each.is_counter for each in value.origins):
            # A float can follow a number, but not a loop's counter.
            second = concrete(value) if node.span in variables.in_floats else None
            return value if second is None else known(second)
        name, sizes_block = describe(node), variable in variables.block
        if value.constant is None and not sizes.invents and name not in sizes.values:
            sizes.asked.append(name)
            return value
        if value.constant is None:
            options = symbol.options if symbol else frozenset()
            return known(sizes.choose(name, options, sizes_block=sizes_block))
        if variable in variables.settable and not sizes_block:
            return known(sizes.instead_of(name, value.constant))
        return value

    def is_wanted(launch: LaunchSite) -> bool:
        return launch.span == site.span and kernel.symbol in {
            each.symbol for each in launch.kernels
        }

    trace = interpret_host(
        root.function, root.arguments, pin, _other_launchers(root.function, site)
    )
    found = list(filter(is_wanted, trace.launches))
    # In a loop, the first launch is often a special case.
    if not found:
        return None
    launch = found[min(1, len(found) - 1)]
    return launch._replace(zeroed=launch.zeroed | site.zeroed)


def concrete(value: Polynomial) -> int | None:
    """With the host's loops in their second iteration; None if anything else is unknown."""
    if not all(each.is_counter or each.definition for each in value.origins):
        return None

    def second_iteration(counter: Symbol) -> int:
        return int(min(counter.high, 1))

    return arithmetic.evaluate(value, second_iteration)


def _root(site: LaunchSite, kernel: ir.Function) -> Invocation:
    """The innermost function that names the kernel. Its callers only supply default values."""
    for caller in reversed(site.callers):
        names_it = any(each.symbol == kernel.symbol for each in caller.function.callees)
        if names_it and caller.function.name != "operator()":
            return caller
    return site.callers[0]


def _other_launchers(root: ir.Function, site: LaunchSite) -> set[ir.Function]:
    """Running these would only take time."""
    others = set(ir.reachable(root)) - {each.function for each in site.callers}
    return {each for each in others if each.launches and each.result.kind is ir.Kind.VOID}


@lru_cache(16)
def _slice(root: ir.Function, launch: Span, callers: tuple[ir.Function, ...]) -> _Slice:
    functions = [each for each in ir.reachable(root) if each in callers]
    nodes = list(ir.nodes_in(functions))
    launches = [node for node in nodes if isinstance(node, ir.Launch) and node.span == launch]
    flows = list(_flows(nodes))
    assigned = {root_of(n.target) for n in nodes if isinstance(n, ir.Assign | ir.Increment)}
    literal = {
        node.variable
        for node in nodes
        if isinstance(node, ir.Declare) and node.value and not _variables_in([node.value])
    }
    return _Slice(
        _feeding(_variables_in(launches), flows),
        _feeding(_variables_in(each.block for each in launches), flows),
        (literal | set(root.parameters)) - assigned,
        {
            each.span
            for node in nodes
            if isinstance(node, ir.Cast) and node.type.kind is ir.Kind.FLOAT
            for each in ir.walk(node)
        },
    )


def _flows(nodes: list[ir.Node]) -> Iterator[tuple[ir.Variable | None, ir.Expression]]:
    for node in nodes:
        match node:
            case ir.Declare(variable=variable, value=value) if value:
                yield variable, value
            case ir.Assign(target=target, value=value):
                yield root_of(target), value
            case ir.Call(callee=ir.FunctionName(function=callee)) if not callee.library:
                yield from zip(callee.parameters, node.arguments, strict=False)


def _feeding(
    variables: set[ir.Variable], flows: list[tuple[ir.Variable | None, ir.Expression]]
) -> set[ir.Variable]:
    while fresh := _variables_in(value for to, value in flows if to in variables) - variables:
        variables = variables | fresh
    return variables


def _variables_in(roots: Iterable[ir.Node]) -> set[ir.Variable]:
    return {node.variable for root in roots for node in ir.walk(root) if isinstance(node, ir.Name)}
