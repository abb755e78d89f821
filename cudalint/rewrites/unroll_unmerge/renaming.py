"""Code that followed a block now lies inside it, and must not see the names declared there."""

from collections.abc import Iterator

from cudalint import ir
from cudalint.rewrites.code import Code
from cudalint.rewrites.loops.choosing import Chosen
from cudalint.rewrites.loops.copying import may_declare
from cudalint.rewrites.macros import PASTE
from cudalint.rewrites.names import Names
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.steps import Plain
from cudalint.rewrites.unroll_unmerge.paths import Flow, wholes_in
from cudalint.source import Span
from cudalint.source.edits import Edit

_QUALIFIERS = frozenset({".", "->", "::"})
_TYPE_WORDS = frozenset({"typedef", "using", "struct", "class", "union", "enum", "namespace"})
_BOUND_TO_SCOPE = frozenset({"__restrict__", "__restrict"})


def renamings(chosen: Chosen, flow: Flow) -> list[Edit]:
    """For each variable whose name the loop also uses outside that variable's scope."""
    code, loop = chosen.code, chosen.loop.span
    names = Names(code.words(code.span), code.macros)
    renamed: dict[Span, str] = {}
    # An inner variable comes later, and so takes its own uses back from an outer namesake.
    for name, scope in _scopes(chosen, flow):
        outside = (loop._replace(end=scope.start), loop._replace(start=scope.end))
        if any(any(_uses(code, name, part)) or _is_hidden(code, name, part) for part in outside):
            _require_plain_uses(code, name, scope)
            renamed |= dict.fromkeys(_uses(code, name, scope), names.fresh(name))
    return [Edit(span, name) for span, name in renamed.items()]


def _scopes(chosen: Chosen, flow: Flow) -> Iterator[tuple[str, Span]]:
    code = chosen.code
    for whole in wholes_in(flow):
        step = whole.statement.step
        if not isinstance(step, Plain) or not may_declare(chosen, step):
            continue
        if code.words(step.span) & (_TYPE_WORDS | _BOUND_TO_SCOPE):
            raise RefusalError(step.span, "this declaration would reach into the code after it")
        starts = {each.name: each.span.start for node in step.nodes for each in _declared(node)}
        for name, start in starts.items():
            uses = _uses(code, name, step.span._replace(start=start))
            yield name, step.span.between(next(uses, step.span).start, whole.scope_end)


def _declared(node: ir.Node) -> Iterator[ir.Variable]:
    """Several in one statement come as a block."""
    if isinstance(node, ir.Declare):
        yield node.variable
    elif isinstance(node, ir.Block):
        for statement in node.statements:
            yield from _declared(statement)


def _uses(code: Code, name: str, span: Span) -> Iterator[Span]:
    for position in code.positions(span):
        is_qualified = code[position - 1].text in _QUALIFIERS or code[position + 1].text == "::"
        if code[position].text == name and not is_qualified:
            yield code.span_of(range(position, position + 1))


def _is_hidden(code: Code, name: str, span: Span) -> bool:
    """Whether a macro there may spell the name."""
    return bool({name, PASTE} & code.macros.hidden_tokens(code.spelling(span)))


def _require_plain_uses(code: Code, name: str, scope: Span) -> None:
    """That the name stands for a variable wherever it is written, and is used nowhere else."""
    is_plain = not _is_hidden(code, name, scope) and not code.words(scope) & _TYPE_WORDS
    for invocation in code.invocations:
        if invocation.overlaps(scope) and name in code.spelling(invocation):
            is_plain &= not code.macros.hidden_tokens(code.spelling(invocation)) & _QUALIFIERS
    if not is_plain:
        raise RefusalError(scope, f"this `{name}` would hide another, and a macro may spell it")
