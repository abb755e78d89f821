"""When threads may be dealt to warps, and run, in another order.

In a race-free kernel, threads may run in any order between barriers, so long as each keeps its own.
These checks rule out the code for which that is not enough.
"""

from cudalint import ir
from cudalint.analysis.atomics import Order, order_dependences
from cudalint.analysis.cooperation import reached
from cudalint.rewrites import legality
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject

_ASSUMED = {
    Order.ROUNDS: "atomic sums of floats may be rounded in another order",
    Order.MAY_SHOW: "no result depends on the order in which threads reach their atomics",
}


def require_free_shape(subject: Subject) -> None:
    for word in subject.code.words(subject.kernel.span) & {"__cluster_dims__", "__block_size__"}:
        raise RefusalError(subject.kernel.name_span, f"`{word}` fixes the shape of the launch")


def require_no_lockstep(subject: Subject) -> None:
    bodies = subject.bodies
    legality.require_no_waiting(subject, *bodies, because="which could then never get its turn")
    for node, at, _ in reached(*bodies):
        if (
            isinstance(node, ir.Name | ir.Member | ir.Subscript | ir.Deref)
            and node.type.is_volatile
        ):
            raise RefusalError(at, "a `volatile` access may rely on a warp's lanes keeping in step")


def require_unordered_atomics(subject: Subject) -> None:
    for at, atomic, order in order_dependences(*subject.bodies):
        if order is Order.SHOWS:
            reason = f"results depend on the order in which threads reach `{atomic.name}`"
            raise RefusalError(at, reason)


def order_assumptions(subject: Subject) -> list[str]:
    return sorted({_ASSUMED[order] for _, _, order in order_dependences(*subject.bodies)})
