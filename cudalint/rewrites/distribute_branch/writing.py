"""Writing the parts out, with the condition, the declarations and the comments that they need."""

from collections.abc import Iterator

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.counting import as_written
from cudalint.analysis.effects import Use
from cudalint.rewrites.commentary import Commentary
from cudalint.rewrites.distribute_branch.aligning import Alignment, Apart
from cudalint.rewrites.distribute_branch.choosing import Chosen, Statement, is_arithmetic
from cudalint.rewrites.distribute_branch.matching import Choice, Match
from cudalint.rewrites.distribute_branch.variables import Local, Variables
from cudalint.rewrites.names import Names
from cudalint.rewrites.steps import Block
from cudalint.source.edits import Edit

_BEFORE_AN_OPERAND = frozenset({"(", "[", ",", "=", "+=", "-=", "*=", "/=", "return"})
_AFTER_AN_OPERAND = frozenset({")", "]", ",", ";"})


def edits_for(alignment: Alignment, variables: Variables) -> tuple[Edit, ...]:
    chosen = alignment.chosen
    return tuple(chosen.layout.replacing(chosen.branch.span, _Writer(alignment, variables).lines()))


class _Writer:
    def __init__(self, alignment: Alignment, variables: Variables) -> None:
        self._chosen = chosen = alignment.chosen
        self._code, self._layout = chosen.code, chosen.layout
        self._parts = alignment.parts
        self._variables = variables
        self._commentary = Commentary(chosen.code, chosen.layout, chosen.branch)
        self._surfacing = _surfacing(alignment, variables)
        names = Names(chosen.code.words(chosen.code.span), chosen.code.macros)
        self._renamings = variables.renamings(self._surfacing, names)
        self._names = names
        self._declared: set[Local] = set()
        self._waiting: tuple[list[str], list[str]] = ([], [])
        """For each arm, the assignment of a value that was just worked out for both."""
        self._test, self._setup = _condition(alignment, names)

    def lines(self) -> list[str]:
        branch = self._chosen.branch
        kept = [branch.condition.span, *(arm.span for arm in branch.arms)]
        lines = [*self._commentary.outside(branch.span, kept), *self._setup]
        for part in self._parts:
            lines += self._apart(part if isinstance(part, Apart) else Apart([], []))
            if isinstance(part, Match):
                lines += self._shared_value(part) if part.assignments else self._common(part)
        lines += self._apart(Apart([], []))
        for arm in branch.arms:
            if isinstance(arm, Block) and not arm.steps:
                lines += self._commentary.at_end[arm]
        is_in_line = not self._layout.starts_line(branch.span.start)
        if self._needs_braces() or (is_in_line and lines[0].startswith("#")):
            return self._layout.braced([], lines)
        # More code may follow on the line.
        is_open = self._code.source.latin1[branch.span.end :].lstrip(" \t")[:1] not in "\r\n"
        return [*lines, ""] if is_open and "//" in lines[-1] else lines

    def _needs_braces(self) -> bool:
        code, span = self._code, self._chosen.branch.span
        positions = code.positions(span)
        around = list(ir.nodes_in([self._chosen.occurrences[0].owner]))
        may_be_jumped = any(
            isinstance(n, ir.Label) or (isinstance(n, ir.Switch) and n.span.contains(span))
            for n in around
        )
        is_in_block = code[positions.start - 1].text in ("{", "}", ";")
        if may_be_jumped or not is_in_block:
            return True
        before = code.words(code.span._replace(end=span.start))
        is_last = code[positions.stop].text == "}"
        return any(not is_last or each.name in before for each in self._surfacing)

    def _common(self, found: Match) -> list[str]:
        code, span = self._code, found.first.step.span
        own = self._remarked(found.first, self._layout.lines(self._merged(found), span.start))
        said = "\n".join(own)
        other = found.second.step
        comments = [
            self._commentary.above[other],
            *(self._layout.lines(each.text, each.start) for each in code.comments(other.span)),
            self._layout.lines(self._commentary.beside[other].lstrip(" \t"), other.span.start),
            self._closing_remarks(found.second),
        ]
        unsaid = [each for each in comments if "\n".join(each).strip("\n") not in said]
        blank = own[:1] if own[0] == "" else []
        return [*blank, *(line for each in unsaid for line in each if line), *own[len(blank) :]]

    def _shared_value(self, found: Match) -> list[str]:
        code, name, span = self._code, self._names.fresh("value"), found.first.step.span
        values = span, found.second.step.span
        for waiting, statement, value in zip(self._waiting, found.statements, values, strict=True):
            edits = [each for each in self._renamings if not value.contains(each.span)]
            text = code.text(statement.step.span, [*edits, Edit(value, name)])
            waiting += self._remarked(
                statement, self._layout.lines(text, statement.step.span.start)
            )
        type = next(n.expression.type for n in found.first.nodes if isinstance(n, ir.Evaluate))
        spelled = type.name if self._chosen.can_spell(type) else "auto"
        comments = self._commentary.outside(values[1], [each.spans[1] for each in found.choices])
        text = f"const {spelled} {name} = {self._merged(found)};"
        return [*comments, *self._layout.lines(text, span.start)]

    def _merged(self, found: Match) -> str:
        chosen = [each.spans[0] for each in found.choices]
        edits = [e for e in self._renamings if not any(span.contains(e.span) for span in chosen)]
        edits += (self._selection(each, found) for each in found.choices)
        return self._code.text(found.first.step.span, edits)

    def _selection(self, choice: Choice, found: Match) -> Edit:
        code, (ours, theirs) = self._code, choice.spans
        inner = {edit.span for edit in found.renamings}
        edits = [*found.renamings, *(each for each in self._renamings if each.span not in inner)]
        text = f"{self._test} ? {code.text(ours, edits)} : {code.text(theirs, edits)}"
        positions = code.positions(ours)
        before, after = code[positions.start - 1].text, code[positions.stop].text
        is_alone = before in _BEFORE_AN_OPERAND and after in _AFTER_AN_OPERAND
        return Edit(ours, text if is_alone else f"({text})")

    def _apart(self, part: Apart) -> list[str]:
        declarations = []
        for local in self._surfacing:
            if any(local.statement is each for each in (*part.first, *part.second)):
                text = self._variables.bare_declaration(local, self._renamings)
                declarations += [text] * (local.leader not in self._declared)
                self._declared.add(local.leader)
        for waiting, arm in zip(self._waiting, part, strict=True):
            waiting += (line for each in arm for line in self._own(each))
        then, otherwise = map(_trimmed, self._waiting)
        self._waiting = [], []
        layout, margin = self._layout, self._chosen.branch.span.start
        if not then and not otherwise:
            return declarations
        is_one_word = self._test.isidentifier() and self._test not in self._code.macros
        test = self._test if then else f"!{self._test}" if is_one_word else f"!({self._test})"
        lines = layout.braced(layout.lines(f"if ({test})", margin), then or otherwise)
        if then and otherwise:
            lines = layout.continued(lines, layout.braced(["else"], otherwise))
        return [*declarations, *lines]

    def _own(self, statement: Statement) -> list[str]:
        """As it is, or with assignments in place of the declarations that have gone ahead."""
        code, span = self._code, statement.step.span
        moved = [each for each in self._surfacing if each.statement is statement]
        if not moved:
            text = code.text(span, self._renamings)
            return self._remarked(statement, self._layout.lines(text, span.start))
        assigned = [
            each.declarator
            for each in moved
            if code.within(each.declarator.initializer) and not self._variables.is_constant(each)
        ]
        kept = [each.name._replace(end=each.initializer.end) for each in assigned]
        texts = (f"{code.text(each, self._renamings)};" for each in kept)
        lines = [line for text in texts for line in self._layout.lines(text, span.start)]
        return self._remarked(statement, [*self._commentary.outside(span, kept), *lines])

    def _remarked(self, statement: Statement, lines: list[str]) -> list[str]:
        step = statement.step
        remark = self._commentary.beside[step]
        last = (lines[-1] + remark) if lines else remark.lstrip(" \t")
        ending = self._layout.lines(last, step.span.start) if remark else lines[-1:]
        return [
            *self._commentary.above[step],
            *lines[:-1],
            *ending,
            *self._closing_remarks(statement),
        ]

    def _closing_remarks(self, statement: Statement) -> list[str]:
        arms = (arm for arm in self._chosen.branch.arms if isinstance(arm, Block))
        ended = (arm for arm in arms if arm.steps[-1:] == [statement.step])
        return [line for arm in ended for line in _trimmed(self._commentary.at_end[arm])]


def _surfacing(alignment: Alignment, variables: Variables) -> list[Local]:
    """The variables that are no longer within an arm. A statement's go together."""
    needed = set()
    for position, part in enumerate(alignment.parts):
        arms = [[each] for each in part.statements] if isinstance(part, Match) else list(part)
        for arm in arms:
            for local in variables.locals:
                if any(local.statement is each for each in arm) and (
                    isinstance(part, Match)
                    or local.uses[-1].start >= arm[-1].step.span.end
                    or (alignment.parts[position + 1 :] and variables.may_escape(local))
                ):
                    needed.add(local.statement.step)
    return [each for each in variables.locals if each.statement.step in needed]


def _condition(alignment: Alignment, names: Names) -> tuple[str, list[str]]:
    """What to write for it, and the lines that must come first."""
    chosen, parts = alignment.chosen, alignment.parts
    code, span = chosen.code, chosen.branch.condition.span
    text, branches = code.text(span), sum(isinstance(each, Apart) for each in parts)
    is_an_object = not all(_is_built_in(node.condition) for node in chosen.nodes)
    is_steady = _is_steady(chosen) and not is_an_object
    is_a_name = text.isidentifier() and text not in code.macros
    if is_steady and is_a_name and text not in _declared_in(chosen):
        return text, []
    if not alignment.selects and not is_an_object:
        if branches <= 1 and is_steady:
            return text, []
        if branches == 1 and _is_written_first(alignment):
            return text, []
        if not branches:
            return text, chosen.layout.lines(f"(void)({text});", span.start)
    outer = {code[at].text for at in code.outermost(code.positions(span))}
    is_loose = bool(outer & {",", "="}) or "," in code.macros.hidden_tokens(outer)
    # Only a test, or a cast, can use an `explicit operator bool`.
    value = f"static_cast<bool>({text})" if is_an_object else f"({text})" if is_loose else text
    name = names.fresh("taken")
    return name, chosen.layout.lines(f"const bool {name} = {value};", span.start)


def _is_built_in(condition: ir.Expression) -> bool:
    """Whether it is of a type whose `!` cannot be overloaded, and whose test runs nothing."""
    written = as_written(condition)
    callee = callee_of(written)
    if callee and callee.name.startswith("operator "):
        return False
    return written.type.kind is ir.Kind.POINTER or is_arithmetic(written.type.name)


def _is_written_first(alignment: Alignment) -> bool:
    """Whether the first part is sure to be a branch: one of declarations alone may vanish."""
    part = alignment.parts[0]
    nodes = (
        (n for arm in part for each in arm for n in each.nodes) if isinstance(part, Apart) else ()
    )
    acts = (ir.Assign, ir.Increment, ir.Call, ir.Jump, ir.Return, ir.Subscript, ir.Name)
    return any(isinstance(each, acts) for node in nodes for each in ir.walk(node))


def _is_steady(chosen: Chosen) -> bool:
    """Whether the condition does nothing, and has one value all through the arms."""
    finder, code = chosen.subject.effects, chosen.code
    test = finder.of(*(node.condition for node in chosen.nodes))
    if not test.is_pure or test.loads or test.is_volatile:
        return False
    if code.macros.switchable(code.spelling(chosen.branch.condition.span)):
        return False
    owners = [each.owner for each in chosen.occurrences]
    own = {each for owner in owners for each in owner.parameters}
    own |= {node.variable for node in ir.nodes_in(owners) if isinstance(node, ir.Declare)}
    changed = finder.of(*chosen.nodes).variables(Use.WRITE)
    changed |= finder.of(*(each.body for each in owners if each.body)).variables(Use.ESCAPE)
    return all(v in own - changed and v.type.kind is not ir.Kind.REFERENCE for v in test.uses)


def _declared_in(chosen: Chosen) -> Iterator[str]:
    nodes = (each for node in chosen.nodes for each in ir.walk(node))
    return (each.variable.name for each in nodes if isinstance(each, ir.Declare))


def _trimmed(lines: list[str]) -> list[str]:
    filled = [position for position, line in enumerate(lines) if line]
    return lines[filled[0] : filled[-1] + 1] if filled else []
