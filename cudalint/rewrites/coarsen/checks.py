"""When a kernel's body can be coarsened, which runs its threads in one particular order."""

from cudalint import ir
from cudalint.analysis.cooperation import Cooperation, reached
from cudalint.rewrites import legality, steps, thread_order
from cudalint.rewrites.coarsen.actions import Body
from cudalint.rewrites.coarsen.dependence import Dependence
from cudalint.rewrites.coarsen.geometry import Geometry
from cudalint.rewrites.coarsen.planning import Arrangement
from cudalint.rewrites.coarsen.schedule import groups_in
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject

order_assumptions = thread_order.order_assumptions


def require_coarsenable(subject: Subject, geometry: Geometry) -> None:
    """The checks that need no more than the tree."""
    legality.require_parsed(subject)
    bodies = subject.bodies
    legality.require_no_directives(subject.code, subject.kernel.span)
    legality.require_harmless_arms(subject)
    legality.require_modelled(*bodies)
    legality.require_no_goto(*bodies)
    thread_order.require_free_shape(subject)
    if geometry.level == "thread":
        _require_independent_threads(subject)
    else:
        _require_independent_blocks(subject)
    thread_order.require_unordered_atomics(subject)


def _require_independent_threads(subject: Subject) -> None:
    bodies = subject.bodies
    because = "and coarsening threads changes which of them run together"
    legality.require_no_cooperation(bodies, allowed=[Cooperation.BARRIER], because=because)
    thread_order.require_no_lockstep(subject)


def _require_independent_blocks(subject: Subject) -> None:
    bodies = subject.bodies
    for node, at, _ in reached(*bodies):
        if isinstance(node, ir.Name) and node.variable.space is ir.Space.SHARED:
            name = node.variable.name
            raise RefusalError(at, f"blocks that are merged would each need their own `{name}`")
    because = "which blocks that are merged could not each keep"
    legality.require_no_cooperation(bodies, allowed=[Cooperation.WARP], because=because)
    legality.require_no_waiting(subject, *bodies, because="which could then never get its turn")


def require_all_seen(body: Body) -> None:
    """An arm of `if constexpr` that every instance discards is as unknown as one of `#if`."""
    code = body.code
    for action in body.actions(body.root):
        tokens = [each for each in code.within(action.span) if not each.directive]
        is_empty = all(each.text in "{};" for each in tokens) or tokens[0].text in code.macros
        if not action.nodes and not is_empty:
            raise RefusalError(action.span, "no instantiation that was found reaches this code")
        if not action.declarator and {"if", "constexpr"} <= code.words(action.span):
            raise RefusalError(action.span, "the arms of this `if constexpr` cannot be told apart")


def require_single_barriers(dependence: Dependence, geometry: Geometry) -> None:
    body, index = dependence.body, f"`{geometry.index_name}.{geometry.letter}`"
    for action in body.actions(body.root):
        if not action.has_barrier:
            continue
        if cause := dependence.divided_by.get(action):
            line = body.subject.line_of(cause)
            reason = f"whether a thread gets to this barrier may depend on {index}, by line {line}"
            raise RefusalError(action.span, reason)
        if dependence.varies(action):
            reason = (
                f"this holds a barrier, which must stay single, and work that depends on {index}"
            )
            raise RefusalError(action.span, reason)


def require_editable_jumps(arrangement: Arrangement) -> None:
    body = arrangement.dependence.body
    for group in groups_in(arrangement.items):
        for step in group.steps:
            inner = [each for each in steps.descendants(step) if isinstance(each, steps.Loop)]
            looped = {
                jump.span
                for action in body.actions(step)
                for node in action.nodes
                for jump, is_in_loop in steps.escaping_jumps(node)
                if is_in_loop
            }
            for span, keyword, _ in body.escaping_jumps(step):
                legality.require_written_out(body.code, span, keyword)
                if body.code[body.code.position(span.start) + 1].text != ";":
                    raise RefusalError(span, "a `return` with an operand cannot end one sub-thread")
                if body.code.is_in_macro(span):
                    raise RefusalError(span, f"this `{keyword}` is in a macro's argument")
                if span in looped or any(loop.span.contains(span) for loop in inner):
                    reason = f"this `{keyword}` leaves a loop that has to be repeated whole"
                    raise RefusalError(span, reason)
