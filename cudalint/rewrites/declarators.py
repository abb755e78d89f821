"""The parts of a variable's declaration, as they are written."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from cudalint import ir
from cudalint.rewrites.code import Code
from cudalint.source import Span

RESTRICT = frozenset({"__restrict__", "__restrict"})
_OF_A_POINTER = RESTRICT | {"*", "&", "&&", "const", "volatile"}


class Declarator(NamedTuple):
    """In `const float *rows[2] = {a, b}`: `const float`, `*`, `rows`, `[2]` and `= {a, b}`."""

    specifiers: Span
    pointers: Span
    name: Span
    bounds: Span
    initializer: Span

    @property
    def span(self) -> Span:
        """Without the specifiers, which it may share with others."""
        start = self.pointers.start if self.pointers.start < self.pointers.end else self.name.start
        return self.name.between(start, self.initializer.end)


def declarators(code: Code, span: Span, variables: Sequence[ir.Variable]) -> list[Declarator]:
    """One for each of the `variables` that `span` declares; none unless all are plainly written."""
    positions = code.positions(span)
    end = positions.stop - (code[positions.stop - 1].text == ";")
    commas = [at for at in code.outermost(positions) if code[at].text == ","]
    found: list[Declarator] = []
    first = positions.start
    for variable in variables:
        # A comma between template arguments comes before the end of the variable's own extent.
        stop = next((at for at in commas if at >= code.position(variable.span.end)), end)
        declarator = _declarator(code, range(first, stop), variable.name)
        if not declarator or bool(found) == (
            declarator.specifiers.start < declarator.specifiers.end
        ):
            return []
        found.append(declarator._replace(specifiers=(found or [declarator])[0].specifiers))
        first = stop + 1
    return found if first == end + 1 else []


def is_restricted(code: Code, parameter: ir.Variable) -> bool:
    """Whether the pointer itself is `__restrict__`, under every definition of a macro."""
    spelled = code.spelling(parameter.span) if code.span.contains(parameter.span) else []
    before = spelled[: spelled.index(parameter.name)] if parameter.name in spelled else []
    for word in takewhile(str.isidentifier, reversed(before)):
        bodies = {each.body.strip() for each in code.macros.definitions.get(word, ())}
        if (bodies or {word}) <= RESTRICT:
            return True
    return False


def _is_restrict(code: Code, position: int) -> bool:
    """Portable code often spells it with a macro."""
    name = code[position].text
    return name in code.macros and code.macros.hidden_tokens([name]) <= RESTRICT


def _declarator(code: Code, positions: range, name: str) -> Declarator | None:
    for at in code.outermost(positions):
        if code[at].text in ("=", "{", ";") or code[at].directive:
            return None
        is_followed = at + 1 == positions.stop or code[at + 1].text in ("=", "[", "(", "{")
        if code[at].text == name and is_followed and name not in code.macros:
            break
    else:
        return None
    first_pointer = at
    for position in reversed(range(positions.start, at)):
        if code[position].text not in _OF_A_POINTER and not _is_restrict(code, position):
            break
        if not code[position].is_word:
            first_pointer = position
    past_bounds = at + 1
    while past_bounds < positions.stop and code[past_bounds].text == "[":
        past_bounds = code.partner(past_bounds) + 1
    if past_bounds < positions.stop and code[past_bounds].text not in ("=", "(", "{"):
        return None
    cuts = (positions.start, first_pointer, at, at + 1, past_bounds, positions.stop)
    return Declarator(*map(code.span_of, map(range, cuts, cuts[1:])))
