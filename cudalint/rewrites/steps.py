"""Statements as they are written, each with its exact text and its nodes from every instance.

The tokens say where a statement ends, and the parsed tree must agree. Where it does not, as with a
loop that a macro makes, the statement is `Plain`, and so is only ever moved or copied whole.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from cudalint import ir
from cudalint.rewrites.code import Code
from cudalint.source import Span

_KEYWORDS = frozenset({"if", "else", "for", "while", "do", "switch", "return", "break", "continue"})


class Plain:
    """A statement, with its semicolon, or an expression in a statement's head."""

    def __init__(self, span: Span, nodes: Sequence[ir.Node]) -> None:
        self.span = span
        self.nodes = nodes


class Block:
    def __init__(self, span: Span, steps: "list[Step]") -> None:
        self.span = span
        self.steps = steps


class Branch:
    def __init__(
        self, span: Span, head: Span, condition: Plain, then: "Step", otherwise: "Step | None"
    ) -> None:
        self.span = span
        self.head = head
        """`if (...)`."""
        self.condition = condition
        self.then = then
        self.otherwise = otherwise

    @property
    def arms(self) -> "list[Step]":
        return [self.then, self.otherwise] if self.otherwise else [self.then]


class Loop:
    def __init__(self, span: Span, head: Span, body: "Step", nodes: Sequence[ir.Loop]) -> None:
        self.span = span
        """With any pragma."""
        self.head = head
        """`for (...)`, `while (...)` or `do`."""
        self.body = body
        self.nodes = nodes
        self.keyword = nodes[0].keyword
        self.start: Plain | None = None
        """With its semicolon."""
        self.condition: Plain | None = None
        self.advance: Plain | None = None

    @property
    def pragma(self) -> Span:
        """All that comes before the keyword, which may be nothing."""
        return self.span.between(self.span.start, self.head.start)


Step: TypeAlias = Plain | Block | Branch | Loop


def step_at(code: Code, offset: int, nodes: Sequence[ir.Statement]) -> Step:
    """The statement whose text starts at `offset`, and which is `nodes` in the instances."""
    first = code.position(offset)
    return _step(code, range(first, _end(code, first, len(code.tokens))), nodes)


def parts_of(step: Step) -> list[Step]:
    """In the order in which they are written."""
    parts: Sequence[Step | None] = ()
    if isinstance(step, Block):
        parts = step.steps
    elif isinstance(step, Branch):
        parts = (step.condition, step.then, step.otherwise)
    elif isinstance(step, Loop) and step.keyword == "do":
        parts = (step.body, step.condition)
    elif isinstance(step, Loop):
        parts = (step.start, step.condition, step.advance, step.body)
    return [part for part in parts if part]


def descendants(step: Step) -> Iterator[Step]:
    """`step` first."""
    yield step
    for part in parts_of(step):
        yield from descendants(part)


def statements_of(step: Step) -> list[Step]:
    """Those of an arm or a loop's body, whether or not it has braces."""
    return step.steps if isinstance(step, Block) else [step]


def escaping_jumps(
    node: ir.Node, *, in_loop: bool = False, in_switch: bool = False
) -> Iterator[tuple[ir.Jump | ir.Return, bool]]:
    """Those that leave `node`, each with whether a loop within `node` encloses it."""
    if isinstance(node, ir.Jump):
        if node.keyword == "goto" or not (in_loop or (in_switch and node.keyword == "break")):
            yield node, in_loop
        return
    if isinstance(node, ir.Return):
        yield node, in_loop
    for child in ir.children(node):
        yield from escaping_jumps(
            child,
            in_loop=in_loop or isinstance(node, ir.Loop),
            in_switch=in_switch or isinstance(node, ir.Switch),
        )


def _end(code: Code, position: int, limit: int) -> int:
    """Just past the statement that starts at `position`, going by tokens alone."""
    while code[position].directive == "pragma" and position + 1 < limit:
        position += 1
    word = code[position].text
    if word == "{":
        return min(code.partner(position) + 1, limit)
    if word == "do":
        return _end_of_simple(code, _end(code, position + 1, limit), limit)
    if word in ("if", "for", "while", "switch"):
        end = _end(code, _past_head(code, position), limit)
        has_else = word == "if" and end < limit and code[end].text == "else"
        return _end(code, end + 1, limit) if has_else else end
    return _end_of_simple(code, position, limit)


def _end_of_simple(code: Code, first: int, limit: int) -> int:
    for position in code.outermost(range(first, limit)):
        if code[position].text == ";":
            return position + 1
        # A macro may have supplied the semicolon.
        if position > first and (code[position].text in _KEYWORDS or code[position].directive):
            return position
    return limit


def _past_head(code: Code, keyword: int) -> int:
    return code.partner(keyword + 1 + (code[keyword + 1].text == "constexpr")) + 1


def _step(code: Code, positions: range, nodes: Sequence[ir.Statement]) -> Step:
    span = code.span_of(positions)
    keyword = _keyword_of(code, positions, nodes)
    structured: Step | None = None
    if nodes and keyword is not None and code[keyword].text not in code.macros:
        rest = range(keyword, positions.stop)
        blocks = [node for node in nodes if isinstance(node, ir.Block)]
        branches = [node for node in nodes if isinstance(node, ir.If)]
        loops = [node for node in nodes if isinstance(node, ir.Loop)]
        if len(loops) == len(nodes) and code[keyword].text == loops[0].keyword:
            structured = _loop(code, span, rest, loops)
        elif len(blocks) == len(nodes) and code[positions.start].text == "{":
            structured = _block(code, rest, blocks)
        elif len(branches) == len(nodes) and code[positions.start].text == "if":
            structured = _branch(code, rest, branches)
    return structured or Plain(span, nodes)


def _keyword_of(code: Code, positions: range, nodes: Sequence[ir.Statement]) -> int | None:
    """The token at which all of the nodes start."""
    starts = {code.position(node.span.start) for node in nodes}
    return starts.pop() if len(starts) == 1 and starts <= set(positions) else None


def _block(code: Code, positions: range, nodes: Sequence[ir.Block]) -> Block | None:
    if code.partner(positions.start) != positions[-1]:
        return None
    statements = [each for node in nodes for each in node.statements]
    extents = [_extent(code, each) for each in statements]
    steps = []
    first = positions.start + 1
    while first < positions[-1]:
        end = _end(code, first, positions[-1])
        while end < positions[-1] and (
            code[end].text == "else" or any(each.start < end < each.stop for each in extents)
        ):
            end = _end(code, end, positions[-1])
        own = [s for s, at in zip(statements, extents, strict=True) if first <= at.start < end]
        steps.append(_step(code, range(first, end), own))
        first = end
    is_inside = all(positions.start < each.start < positions[-1] for each in extents)
    return Block(code.span_of(positions), steps) if is_inside else None


def _branch(code: Code, positions: range, nodes: Sequence[ir.If]) -> Branch | None:
    past_head = _past_head(code, positions.start)
    past_then = _end(code, past_head, positions.stop)
    inside = range(code.partner(past_head - 1) + 1, past_head - 1)
    condition = _expression(code, inside, [node.condition for node in nodes])
    then = _inner(code, range(past_head, past_then), _kept(node.then for node in nodes))
    others = _kept(node.otherwise for node in nodes)
    otherwise = None
    if past_then < positions.stop and code[past_then].text == "else":
        otherwise = _inner(code, range(past_then + 1, positions.stop), others)
    if not condition or not then or (not otherwise and (others or past_then < positions.stop)):
        return None
    head = code.span_of(range(positions.start, past_head))
    return Branch(code.span_of(positions), head, condition, then, otherwise)


def _kept(arms: Iterable[ir.Statement | None]) -> list[ir.Statement]:
    """An arm that `if constexpr` discards is an empty block in that instance."""
    return [arm for arm in arms if arm and not (isinstance(arm, ir.Block) and not arm.statements)]


def _loop(code: Code, span: Span, positions: range, nodes: Sequence[ir.Loop]) -> Loop | None:
    keyword = nodes[0].keyword
    past_head = positions.start + 1 if keyword == "do" else _past_head(code, positions.start)
    past_body = _end(code, past_head, positions.stop)
    body = _inner(code, range(past_head, past_body), [node.body for node in nodes])
    opener = past_body + 1 if keyword == "do" else positions.start + 1
    last = code.partner(opener) + 2 if keyword == "do" else past_body
    parts = code.split(range(opener + 1, code.partner(opener)), ";")
    if not body or last != positions.stop or len(parts) != (3 if keyword == "for" else 1):
        return None
    loop = Loop(span, code.span_of(range(positions.start, past_head)), body, nodes)
    start, condition, advance = parts if keyword == "for" else (range(0), parts[0], range(0))
    starts = [node.start for node in nodes if node.start]
    conditions = [node.condition for node in nodes if node.condition]
    advances = [node.step for node in nodes if node.step]
    if start and _all_within(code, start.start, start.stop + 1, starts):
        loop.start = Plain(code.span_of(range(start.start, start.stop + 1)), starts)
    loop.condition = _expression(code, condition, conditions)
    loop.advance = _expression(code, advance, advances)
    found = (loop.start, loop.condition, loop.advance)
    written = (start or starts, condition or conditions, advance or advances)
    return loop if list(map(bool, found)) == list(map(bool, written)) else None


def _inner(code: Code, positions: range, nodes: Sequence[ir.Statement]) -> Step | None:
    if not positions or not _all_within(code, positions.start, positions.stop, nodes):
        return None
    return _step(code, positions, nodes)


def _expression(code: Code, positions: range, nodes: Sequence[ir.Expression]) -> Plain | None:
    declares = any(isinstance(node, ir.BlockValue) for node in nodes)
    if declares or not nodes or not _all_within(code, positions.start, positions.stop, nodes):
        return None
    return Plain(code.span_of(positions), nodes)


def _all_within(code: Code, first: int, end: int, nodes: Iterable[ir.Node]) -> bool:
    extents = (_extent(code, node) for node in nodes)
    return all(first <= each.start < end and each.stop <= end for each in extents)


def _extent(code: Code, node: ir.Node) -> range:
    """Its tokens. A node from a macro may lie outside its parent, so its children count too."""
    spans = [node.span]
    if isinstance(node, ir.Loop) and node.pragma:
        spans.append(node.pragma)
    if any(each.overlaps(node.span) or each.start == node.span.start for each in code.invocations):
        spans += (each.span for each in ir.walk(node) if code.span.contains(each.span))
    first = code.position(min(each.start for each in spans))
    return range(first, max(code.position(max(each.end for each in spans)), first + 1))
