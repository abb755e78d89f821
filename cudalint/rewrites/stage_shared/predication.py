"""Letting every thread reach a target, a loop or a store, that guards would keep some from.

The guards become flags. What came before the target runs under them, and what came after it keeps
its old nesting, with the flags for conditions.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.counting import as_written
from cudalint.ir import Kind
from cudalint.rewrites import legality, steps
from cudalint.rewrites.commentary import Commentary
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.controls import OPPOSITES, Control
from cudalint.rewrites.stage_shared.replay import Replay, declarator_of, is_compound
from cudalint.rewrites.stage_shared.statements import (
    declarations_of,
    declared_by,
    exit_of,
    is_bare_exit,
    jumps_from,
    nodes_of,
)
from cudalint.rewrites.stage_shared.survey import Survey
from cudalint.rewrites.stage_shared.tiles import Workshop, unqualified
from cudalint.rewrites.steps import Block, Branch, Loop, Plain, Step
from cudalint.source import Span
from cudalint.source.edits import Edit
from cudalint.source.tokens import logical_lines

_NUMBERS = (Kind.BOOL, Kind.INTEGER, Kind.FLOAT)
_INTEGER_WORDS = frozenset({"signed", "unsigned", "char", "short", "int", "long", "__int128"})
"""An integer type with any other name is an enumeration."""


class _Parts(NamedTuple):
    early: list[str]
    """For every thread, up to the end of the target."""
    late: list[str]
    """For the threads that got in."""


def guards_of(survey: Survey, target: Step) -> Sequence[Control]:
    """From the first that threads disagree on."""
    controls = survey.places[target].controls
    first = next((at for at, each in enumerate(controls) if not each.is_uniform), len(controls))
    return controls[first:]


def reached_by_all(shop: Workshop, target: Step, written: Callable[[str], list[str]]) -> list[Edit]:
    """`written` gives what replaces it, from the flag of the threads that ran it, if any."""
    return _Flattener(shop, target, written, None).edits()


def preceded_for_all(
    shop: Workshop, target: Step, lines: list[str], edits: Sequence[Edit]
) -> list[Edit]:
    """All threads run the `lines` first. The `edits` are to it and to the rest of its block."""
    return _Flattener(shop, target, lambda _: lines, edits).edits()


class _Flattener:
    def __init__(
        self,
        shop: Workshop,
        target: Step,
        written: Callable[[str], list[str]],
        kept_with: Sequence[Edit] | None,
    ) -> None:
        """With `kept_with`, the target is not replaced, but follows what is written."""
        self._kept_with = kept_with
        self._shop = shop
        self._survey = shop.survey
        self._code = shop.survey.code
        self._layout = shop.layout
        self._target = target
        self._written = written
        self._route = shop.survey.lineage(target)
        self._commentary = Commentary(self._code, shop.layout, shop.survey.root)
        self._moved_up: list[Step] = []
        self._put_off: list[Step] = []

    def edits(self) -> list[Edit]:
        zone = self._zone()
        self._commentary.above[zone[0]], self._commentary.beside[zone[-1]] = [], ""
        early, late = self._sequence(zone, "")
        lines = [*early, *late]
        if self._needs_braces(zone):
            lines = self._layout.braced([], lines)
        return self._shop.replacing(zone[0], zone[-1], lines)

    def _zone(self) -> list[Step]:
        """The statements from the first guard to the one that holds the target."""
        places = self._survey.places
        inner = next((each for each in self._route if not places[each].is_uniform), None)
        if inner is None:
            return [self._target]
        outer = self._survey.parents[inner]
        if not isinstance(outer, Block):
            return [outer]
        first = next(at for at, each in enumerate(outer.steps) if not places[each].is_uniform)
        return outer.steps[first - 1 : outer.steps.index(inner) + 1]

    def _sequence(self, statements: Sequence[Step], flag: str) -> _Parts:
        position = next(at for at, each in enumerate(statements) if each in self._route)
        early, late = [], []
        for kind, run in groupby(statements[:position], self._treatment):
            for part in [list(run)] if kind in ("bare exit", "guarded") else [[x] for x in run]:
                if kind.endswith("exit"):
                    exits = [each for each in part if isinstance(each, Branch)]
                    flag, lines = self._flag(flag, [(each, False) for each in exits])
                    early += [*(x for each in exits for x in self._commentary.above[each]), *lines]
                    late += self._lines(exits[0], [Edit(exits[0].condition.span, f"!{flag}")], True)
                    self._put_off.append(exits[0].then)
                else:
                    early += self._ahead(part, flag, is_guarded=kind == "guarded")
        holder, rest = statements[position], statements[position + 1 :]
        inner = self._holder(holder, flag)
        self._put_off += rest
        return _Parts(
            [*early, *self._commentary.above[holder], *inner.early],
            [*late, *inner.late, *(line for each in rest for line in self._lines(each))],
        )

    def _treatment(self, step: Step) -> str:
        if exit_of(step):
            return "bare exit" if is_bare_exit(step) else "exit"
        if jumps := jumps_from(step):
            raise RefusalError(jumps[0].span, "threads that leave here would miss the new barriers")
        is_free = not nodes_of(step) or step in self._survey.harmless
        return "free" if is_free or declarations_of(step) else "guarded"

    def _holder(self, step: Step, flag: str) -> _Parts:
        if step is self._target:
            own = [] if self._kept_with is None else self._lines(step, is_moved=True)
            return _Parts(self._written(flag), own)
        if isinstance(step, Branch):
            return self._branch(step, flag)
        if isinstance(step, Loop):
            return _Parts(self._outer_loop(step, flag), [])
        early, late = self._inside(step, flag)
        return _Parts(early, late and self._layout.braced([], late))

    def _outer_loop(self, loop: Loop, flag: str) -> list[str]:
        """One that threads leave at different times goes on until the last has left."""
        self._survey.require_unread_after(loop)
        edits, declaration = [], []
        if loop.condition and not self._survey.places[loop.body].controls[-1].is_uniform:
            outer, flag, span = flag, self._shop.names.fresh("active"), loop.condition.span
            declaration = [f"bool {flag} = {outer or 'true'};"]
            edits = [Edit(span, f"__syncthreads_or({flag} = {flag} && {self._code.text(span)})")]
        early, late = self._inside(loop.body, flag)
        head = self._text(loop.span._replace(end=loop.head.end), edits)
        return [*declaration, *self._layout.braced(head, [*early, *self._under(flag, late)])]

    def _inside(self, body: Step, flag: str) -> _Parts:
        early, late = self._sequence(steps.statements_of(body), flag)
        return _Parts(early, _trimmed([*late, *(self._commentary.at_end[body] if late else ())]))

    def _branch(self, branch: Branch, outer: str) -> _Parts:
        arm = next(each for each in branch.arms if each in self._route)
        others = [each for each in branch.arms if each is not arm]
        conditions = [(branch, arm is branch.then)]
        while not others and len(inside := steps.statements_of(arm)) == 1:
            if not isinstance(nested := inside[0], Branch) or nested.otherwise:
                break
            conditions.append((nested, True))
            arm = nested.then
        flag, declaration = self._flag(outer, conditions)
        early, late = self._inside(arm, flag)
        self._put_off += others
        rest = [
            line for x in others for each in steps.statements_of(x) for line in self._lines(each)
        ]
        if late and rest:
            otherwise = self._layout.braced(["else"], _trimmed(rest))
            return _Parts(
                [*declaration, *early], self._layout.continued(self._under(flag, late), otherwise)
            )
        late = self._under(flag, late) or self._under(f"!{flag}", _trimmed(rest))
        return _Parts([*declaration, *early], late)

    def _flag(self, outer: str, conditions: Sequence[tuple[Branch, bool]]) -> tuple[str, list[str]]:
        texts = [self._condition(branch, holds) for branch, holds in conditions]
        flag = self._shop.names.fresh("active")
        value = " && ".join(filter(None, [outer, *texts]))
        return flag, self._layout.lines(
            f"const bool {flag} = {value};", conditions[0][0].span.start
        )

    def _condition(self, branch: Branch, holds: bool) -> str:
        code, survey, condition = self._code, self._survey, branch.condition
        [node] = condition.nodes
        assert isinstance(node, ir.Expression)
        if "constexpr" in code.spelling(branch.head):
            raise RefusalError(branch.head, "an `if constexpr` cannot become a flag")
        _require_alone([node])
        place, inner = survey.places[branch], as_written(node)
        if not holds:
            tests = survey.tests(node, False, place, node)
            if all(each.comparison and condition.span.contains(each.span) for each in tests):
                sides = (each.comparison for each in tests if each.comparison)
                if all(x.left.term.is_total and x.right.term.is_total for x in sides):
                    return " && ".join(map(Replay(survey, place).condition, tests))
        is_tight = isinstance(inner, ir.Binary) and inner.operator in ("&&", *OPPOSITES) and holds
        text = code.text(condition.span)
        return "!" * (not holds) + (text if is_tight or not is_compound(node) else f"({text})")

    def _ahead(self, statements: Sequence[Step], flag: str, *, is_guarded: bool) -> list[str]:
        """Statements that come between a guard and the target."""
        _require_alone(nodes_of(*statements))
        self._moved_up += statements
        if is_guarded:
            lines = [line for each in statements for line in self._lines(each)]
            return [""] * (lines[0] == "") + self._under(flag, _trimmed(lines))
        [only] = statements
        return self._lines(
            only, [e for d in declarations_of(only) for e in self._harmless(only, d, flag)]
        )

    def _harmless(self, statement: Step, declaration: ir.Declare, flag: str) -> list[Edit]:
        """Edits that keep an initialiser from loading, or dividing, in a thread that sits out."""
        survey, (_, variable, value) = self._survey, declaration
        assert isinstance(statement, Plain)
        declarator = declarator_of(survey, variable)
        if value is None or not flag or variable.space is not ir.Space.LOCAL:
            return []
        values, is_reference = survey.places[statement].values, variable.type.kind is Kind.REFERENCE
        term = (survey.algebra.address if is_reference else survey.algebra.term)(value, values)
        if term.is_pure and not term.may_fault:
            return []
        positions = self._code.positions(declarator.initializer)
        nothing = self._nothing(variable, value, unqualified(survey, declarator.specifiers))
        if (
            not nothing
            or self._code[positions.start].text != "="
            or self._code[positions[1]].text == "{"
        ):
            reason = f"`{variable.name}` cannot be declared for the threads that a guard stops"
            raise RefusalError(declaration.span, reason)
        span = self._code.span_of(positions[1:])
        return [
            Edit(span._replace(end=span.start), f"{flag} ? "),
            Edit(span._replace(start=span.end), f" : {nothing}"),
        ]

    def _nothing(self, variable: ir.Variable, value: ir.Expression, type: str) -> str:
        """A value that leaves the type of a `?:` alone."""
        own = as_written(value).type
        if own.kind is Kind.POINTER:
            return "nullptr" * (variable.type.kind is Kind.POINTER)
        if own.kind is Kind.INTEGER and not _INTEGER_WORDS.issuperset(own.name.split()):
            return f"{own.name}{{}}" * own.name.replace("::", "_").isidentifier()
        if own.kind in _NUMBERS and variable.type.kind in _NUMBERS:
            return "0" * (own.size >= ir.INT.size or "auto" not in type)
        is_record = variable.type.kind is Kind.RECORD and own.name == variable.type.name
        is_simple = is_record and own.lifetime in (ir.Lifetime.PLAIN, ir.Lifetime.VALUE)
        return f"{type}{{}}" * (is_simple and type.isidentifier() and type != "auto")

    def _needs_braces(self, zone: Sequence[Step]) -> bool:
        """To keep what was declared in a guard's own scope from meeting another of its name."""
        survey, code = self._survey, self._code
        parent = survey.parents[zone[0]]
        siblings = parent.steps if isinstance(parent, Block) else zone
        later = siblings[siblings.index(zone[-1]) + 1 :]
        seen: set[str] = set()
        clashes = False
        for step in self._moved_up:
            for name, meaning in declared_by(code, step).items():
                misread = [
                    each
                    for each in (*self._put_off, *later)
                    if name in code.free_words(each.span)
                    and survey.places[each].scope.get(name) is not meaning
                ]
                is_redeclared = step not in zone and name in survey.places[zone[0]].scope
                clashes |= bool(misread) or is_redeclared
                if name in seen or {*misread} - {*later} or (clashes and len(zone) > 1):
                    reason = f"`{name}` would have to leave its scope, and is used outside it too"
                    raise RefusalError(step.span, reason)
                seen.add(name)
        return clashes and isinstance(parent, Block)

    def _under(self, flag: str, lines: list[str]) -> list[str]:
        return self._layout.braced([f"if ({flag})"], lines) if flag and lines else lines

    def _lines(self, step: Step, edits: Sequence[Edit] = (), is_moved: bool = False) -> list[str]:
        *lines, last = self._text(step.span, edits)
        above = [] if is_moved else self._commentary.above[step]
        return [*above, *lines, *logical_lines(last + self._commentary.beside[step])]

    def _text(self, span: Span, edits: Sequence[Edit] = ()) -> list[str]:
        keyword = next(each for each in self._code.within(span) if not each.directive)
        text = self._code.text(span, [*edits, *(self._kept_with or ())])
        return self._layout.lines(text, keyword.start)


def _require_alone(nodes: Sequence[ir.Node]) -> None:
    because = "and threads that used to leave before it would stay"
    legality.require_no_cooperation(nodes, because=because)


def _trimmed(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
