"""Writing a loop's body out several times.

The loop's own step and test follow the last copy. So a `continue` is right in any copy, even inside
a macro: it only starts the next round of copies early.
"""

from cudalint import ir
from cudalint.analysis.unrolling import constant_trips
from cudalint.rewrites.loops import writing
from cudalint.rewrites.loops.choosing import Chosen
from cudalint.rewrites.loops.copying import (
    may_cooperate,
    may_declare,
    may_jump,
    require_copyable,
)
from cudalint.rewrites.loops.unseen import (
    reliance_on_independence,
    reliance_on_macros,
    reliance_on_types,
)
from cudalint.rewrites.rewrite import Plan
from cudalint.rewrites.steps import Plain, statements_of
from cudalint.rewrites.unroll.lookahead import lookahead_test
from cudalint.source.edits import Edit


def in_source(chosen: Chosen, factor: int) -> Plan:
    require_copyable(chosen)
    breaks, continues = may_jump(chosen, "break"), may_jump(chosen, "continue")
    cooperates = may_cooperate(chosen)
    if breaks and continues and cooperates:
        raise chosen.refusal(
            "after a `continue`, threads that must meet could be in different copies of the body"
        )
    # With a remainder, threads that make different numbers of trips part ways.
    test = None if breaks or cooperates else lookahead_test(chosen, factor)
    exit_test = [] if test else writing.exit_test_of(chosen)
    copies = _copies(chosen, factor, exit_test, catches_continue=continues and not breaks)
    if test:
        title = f"Unroll the loop by {factor}, with a second loop for the remainder"
        lines = _with_remainder(chosen, test, copies)
    else:
        title, lines = f"Unroll the loop by {factor}", writing.with_body(chosen, copies)
    assumptions: tuple[str, ...] = ()
    if test:
        assumptions = (*reliance_on_macros(chosen), *reliance_on_types(chosen))
    elif breaks and continues:
        assumptions = reliance_on_independence(chosen)
    return Plan(title, writing.replacement(chosen, lines), assumptions)


def _copies(
    chosen: Chosen, factor: int, exit_test: list[str], *, catches_continue: bool
) -> list[str]:
    """Where `continue` ends only its own copy, the lanes of a warp stay in one copy."""
    passage, layout = writing.body_of(chosen), chosen.layout
    statements = (line for each in passage.statements for line in writing.copy_of(chosen, each))
    body = writing.trimmed([*statements, *passage.closing])
    declares = any(may_declare(chosen, each) for each in statements_of(chosen.loop.body))
    last = layout.braced([], body) if declares else body
    early = (
        layout.continued(layout.braced(["do"], body), ["while (0);"]) if catches_continue else last
    )
    lines = list(early)
    for copy in [*[early] * (factor - 2), last]:
        tested = [*exit_test, *copy]
        lines += writing.advance_of(chosen)
        lines += layout.braced([], tested) if writing.variable_of_test(chosen) else tested
    return lines


def _with_remainder(chosen: Chosen, test: Edit, copies: list[str]) -> list[str]:
    loop, start = chosen.loop, chosen.loop.start
    without_start = [Edit(start.span, ";")] if start else []
    hoisted = writing.lines_of(chosen, start.span) if start and _declares(start) else []
    head = writing.lines_of(chosen, loop.head, [test, *(without_start if hoisted else [])])
    remainder = [
        *_pragmas_of_remainder(chosen),
        *writing.lines_of(chosen, loop.span, without_start),
    ]
    lines = [*hoisted, *writing.with_body(chosen, copies, head), *remainder]
    is_in_block = chosen.code[chosen.code.position(chosen.span.start) - 1].text in ("{", "}", ";")
    return lines if is_in_block and not hoisted else chosen.layout.braced([], lines)


def _pragmas_of_remainder(chosen: Chosen) -> list[str]:
    """A loop that is unrolled in full must stay so, as it may index an array in registers."""
    if chosen.prefix:
        return writing.prefix_of(chosen)
    return [] if any(map(constant_trips, chosen.nodes)) else ["#pragma unroll 1"]


def _declares(start: Plain) -> bool:
    return not all(isinstance(node, ir.Evaluate) for node in start.nodes)
