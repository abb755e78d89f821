"""Whether a loop's text means the same when it is written out more than once."""

import re
from contextlib import suppress

from cudalint import ir
from cudalint.analysis.cooperation import cooperative_calls, reached
from cudalint.rewrites.legality import (
    require_harmless_arms,
    require_modelled,
    require_no_directives,
    require_no_goto,
)
from cudalint.rewrites.loops.choosing import Chosen
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.steps import Plain, Step, escaping_jumps
from cudalint.source import Span

_ONE_OF_A_KIND = frozenset({"static", "__shared__", "thread_local", "__COUNTER__", "goto"})
_NAME_IN_ASSEMBLY = re.compile(r'(?:["\s;]|\\[nt])(?:\.(?:reg|shared|local)\b|[\w$]+:(?!:))')
_NOT_DECLARATIONS = (ir.Evaluate, ir.If, ir.Loop, ir.Switch, ir.Jump, ir.Return)


def require_copyable(chosen: Chosen) -> None:
    code, span = chosen.code, chosen.loop.span
    require_no_directives(code, span)
    require_no_goto(*chosen.repeated)
    for position in code.positions(span):
        at = code.span_of(range(position, position + 1))
        words = code.words(at) & _ONE_OF_A_KIND
        if words and code[position + 1].text != "constexpr":
            raise RefusalError(at, f"each copy of the body would get its own `{min(words)}`")
    makes_types = any(isinstance(n, ir.Lambda) for part in chosen.repeated for n in ir.walk(part))
    for node, at, _ in reached(*chosen.repeated):
        if isinstance(node, ir.Opaque) and _declares_in_assembly(chosen, node.span):
            raise RefusalError(at, "each copy of this assembly would declare the same name")
        # A template is instantiated anew for each copy of a lambda that it is given.
        if makes_types and isinstance(node, ir.Declare) and node.variable.space != ir.Space.LOCAL:
            raise RefusalError(at, f"each copy might get its own `{node.variable.name}`")


def may_jump(chosen: Chosen, keyword: str) -> bool:
    """Whether the body may `break` or `continue` this loop, in any instance and with any macros."""
    code, bodies = chosen.code, [node.body for node in chosen.nodes]
    escaping = (jump for body in bodies for jump, _ in escaping_jumps(body))
    if any(isinstance(jump, ir.Jump) and jump.keyword == keyword for jump in escaping):
        return True
    seen = {n.span.start for body in bodies for n in ir.walk(body) if isinstance(n, ir.Jump)}
    tokens = code.within(chosen.loop.body.span)
    is_unseen = any(token.text == keyword and token.start not in seen for token in tokens)
    return is_unseen or keyword in code.macros.hidden_tokens(token.text for token in tokens)


def may_cooperate(chosen: Chosen) -> bool:
    """Whether it may matter that threads run the same copy of the body."""
    parts, subject = chosen.repeated, chosen.subject
    with suppress(RefusalError):
        require_modelled(*parts)
        require_harmless_arms(subject)
        return any(cooperative_calls(*parts)) or subject.effects.of(*parts).is_volatile
    return True


def may_declare(chosen: Chosen, statement: Step) -> bool:
    """Whether it may add a name to the block that it is in."""
    if not isinstance(statement, Plain) or chosen.code.spelling(statement.span)[0] in (";", "asm"):
        return False
    is_known = statement.nodes and all(isinstance(n, _NOT_DECLARATIONS) for n in statement.nodes)
    first_word = chosen.code.spelling(statement.span)[:1]
    return not is_known or bool(chosen.code.macros.switchable(first_word))


def _declares_in_assembly(chosen: Chosen, span: Span) -> bool:
    """A register or a label outside braces is named once in the whole kernel."""
    code = chosen.subject.code_at(span)
    spelling = code.spelling(span)
    texts = [each for each in (*spelling, *code.macros.hidden_tokens(spelling)) if each[0] == '"']
    is_scoped = any(re.match(r'"(?:\s|\\[nt])*\{', each) for each in texts)
    return not is_scoped and any(map(_NAME_IN_ASSEMBLY.search, texts))
