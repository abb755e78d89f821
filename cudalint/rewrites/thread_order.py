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
from cudalint.rewrites.uses import Uses

_OF_SHAPE = frozenset({"__cluster_dims__", "__block_size__"})
_ASSUMED = {
    Order.ROUNDS: "atomic sums of floats may be rounded in another order",
    Order.MAY_SHOW: "no result depends on the order in which threads reach their atomics",
}


def require_free_shape(subject: Subject) -> None:
    """The attribute may be on a prototype, or in a macro that the tree shows nothing of."""
    texts = [subject.sources[path].latin1 for path in subject.files]
    if not any(word in text for word in _OF_SHAPE for text in texts):
        return
    for each in Uses(subject).declarations:
        for word in sorted(each.code.words(each.span) & _OF_SHAPE):
            raise RefusalError(each.name, f"`{word}` fixes the shape of the launch")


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
