"""At block level a lane that returns does not exit, so a warp operation would wait for it."""

from collections.abc import Iterator

from cudalint import ir
from cudalint.analysis.cooperation import Cooperation, callee_of, cooperative_calls, reached
from cudalint.analysis.counting import as_written
from cudalint.rewrites.coarsen.actions import Action, Body
from cudalint.rewrites.coarsen.dependence import Dependence
from cudalint.rewrites.rewrite import RefusalError

_QUERIES = frozenset(
    {"meta_group_rank", "meta_group_size", "num_threads", "size", "thread_rank", "tiled_partition"}
)


def require_whole_warps(dependence: Dependence) -> bool:
    """Says whether that holds only in blocks whose rows are whole warps."""
    actions = dependence.body.actions(dependence.body.root)
    collective = [each for each in actions if any(_collectives(each))]
    if not collective or not _first_split(dependence, collective, has_whole_rows=False):
        return False
    if refusal := _first_split(dependence, collective, has_whole_rows=True):
        raise refusal
    return True


def _first_split(
    dependence: Dependence, collective: list[Action], *, has_whole_rows: bool
) -> RefusalError | None:
    body = dependence.body
    actions = body.actions(body.root)
    is_flat = not any(_index(each.node) for each in reached(*body.subject.bodies))
    sources = (
        a for a in actions if _reads_the_lane(a, is_flat=is_flat, has_whole_rows=has_whole_rows)
    )
    alike = {each for each in actions if has_whole_rows and _numbers_the_warp(body, each)}
    lanes = Dependence(body, dependence.liveness, sources, alike)
    returns = [jump.span for jump in lanes.jumps if jump.loop is None]
    for action in collective:
        loops = [loop.span for loop in body.loops if loop.span.contains(action.span)]
        end = max(span.end for span in (action.span, *loops))
        earlier = min((span for span in returns if span.start < end), default=None)
        if cause := lanes.divided_by.get(action) or earlier:
            name, line = next(_collectives(action)).name, body.subject.line_of(cause)
            return RefusalError(action.span, f"only some lanes may get to `{name}`, by line {line}")
    return None


def _collectives(action: Action) -> Iterator[ir.Function]:
    callees = (f for _, f, kind in cooperative_calls(*action.nodes) if kind is Cooperation.WARP)
    return (each for each in callees if each.name not in _QUERIES)


def _reads_the_lane(action: Action, *, is_flat: bool, has_whole_rows: bool) -> bool:
    nodes = [each.node for each in reached(*action.nodes)]
    dividends = [node.left for node in nodes if isinstance(node, ir.Binary) and _counts_warps(node)]
    harmless = {id(each) for each in dividends if is_flat or has_whole_rows}
    if has_whole_rows:
        harmless |= {id(node) for node in nodes if _index(node)}
        harmless |= {id(term) for each in dividends for term in _added_to_rows(each)}
    return not action.effects.is_repeatable or any(
        (_index(node) is not None and id(node) not in harmless) or _is_rank_in_warp(node)
        for node in nodes
    )


def _numbers_the_warp(body: Body, action: Action) -> bool:
    """As in `int row = thread / 32`, where `thread` is never anything but the thread's index."""
    if len(action.declares) != 1 or len(action.reads) != 1:
        return False
    [local], [thread] = action.declares, action.reads
    quotients, indices = ([as_written(x) for x in each.initializers] for each in (local, thread))
    is_steady = not thread.escapes and sum(thread in a.writes for a in body.actions(body.root)) == 1
    return (
        is_steady
        and bool(quotients and indices)
        and all(
            isinstance(each, ir.Binary)
            and _counts_warps(each)
            and isinstance(as_written(each.left), ir.Name)
            for each in quotients
        )
        and all(
            0 in map(_index, (each, *_added_to_rows(each))) and _has_no_names(each)
            for each in indices
        )
    )


def _has_no_names(node: ir.Node) -> bool:
    """Nor more than one `threadIdx`."""
    nodes = list(ir.walk(node))
    is_plain = not any(isinstance(each, ir.Name | ir.Call) for each in nodes)
    return is_plain and sum(_index(each) is not None for each in nodes) == 1


def _index(node: ir.Node) -> int | None:
    """The axis of a `threadIdx`."""
    return node.axis if isinstance(node, ir.Builtin) and node.name == "threadIdx" else None


def _counts_warps(node: ir.Binary) -> bool:
    divisor = node.right.value if isinstance(node.right, ir.Constant) else None
    return (node.operator, divisor) in (("/", 32), (">>", 5))


def _added_to_rows(node: ir.Expression) -> Iterator[ir.Expression]:
    """The `threadIdx.x` of `blockIdx.x * blockDim.x + threadIdx.x`."""
    if isinstance(node, ir.Binary) and node.operator == "+":
        for term, other in ((node.left, node.right), (node.right, node.left)):
            factors = (
                ir.children(other) if isinstance(other, ir.Binary) and other.operator == "*" else ()
            )
            if any(
                isinstance(f, ir.Builtin) and (f.name, f.axis) == ("blockDim", 0) for f in factors
            ):
                yield term


def _is_rank_in_warp(node: ir.Node) -> bool:
    callee = callee_of(node)
    if not isinstance(node, ir.Call) or not callee or not callee.library:
        return False
    is_of_warp = bool(node.receiver and "tile<32" in node.receiver.type.name)
    return callee.name == "thread_rank" or (callee.name == "meta_group_rank" and not is_of_warp)
