"""Copying expressions to an earlier place, where they may be worked out for another thread.

A copy keeps its text. The variables whose values differ there are declared again in front of it.
"""

import re
from collections.abc import Iterator, Mapping

from cudalint import ir
from cudalint.analysis.counting import variable_of
from cudalint.rewrites.declarators import Declarator, declarators
from cudalint.rewrites.launch_text import as_operand
from cudalint.rewrites.macros import PASTE
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.controls import Count, Test
from cudalint.rewrites.stage_shared.statements import declarations_of
from cudalint.rewrites.stage_shared.survey import Place, Survey
from cudalint.rewrites.stage_shared.terms import Binding, Excerpt
from cudalint.source import Span
from cudalint.source.edits import Edit

FIRST_THREAD = "0u"
_SPLICE = re.compile(r"\\\r?\n")


class Replay:
    def __init__(
        self,
        survey: Survey,
        place: Place,
        threads: Mapping[int, str] = {},
        counts: tuple[Count, ...] = (),
    ) -> None:
        """`threads` stand for `threadIdx`, by axis. The caller declares the counters."""
        self.declarations: list[str] = []
        self._survey = survey
        self._code = survey.code
        self._place = place
        self._threads = threads
        self._declared: dict[str, Binding] = {each.variable.name: each.counter for each in counts}
        self._borrowed: set[str] = set()
        """The names that must keep the meaning that they have at the place."""
        self._settled = {each.counter for each in counts}
        """The values that a text which follows all the declarations relies on."""

    def text(self, excerpt: Excerpt) -> str:
        text = self._copy(excerpt)
        self._settled |= excerpt.term.operands
        return text

    def _copy(self, excerpt: Excerpt) -> str:
        operands = sorted(excerpt.term.operands, key=lambda each: each.variable.span)
        for binding in operands:
            self._provide(binding, excerpt.span)
        for each in operands:
            if self._declared.get(each.variable.name, each) is not each:
                raise _ambiguous(each.variable.name, excerpt.span)
        others = self._code.free_words(excerpt.span) - {each.variable.name for each in operands}
        for word in sorted(others):
            self.keep_meaning(word, excerpt)
        text = self._code.text(excerpt.span, self._thread_edits(excerpt))
        return " ".join(part.strip(" \t\r") for part in _SPLICE.sub("", text).split("\n"))

    def keep_meaning(self, word: str, user: Excerpt) -> None:
        """Of a word that the tree does not show as a variable: a type, say, or a constant."""
        meaning = user.scope.get(word)
        if meaning is self._place.scope.get(word):
            self._borrow(word, user.span)
        elif isinstance(meaning, ir.Variable) and meaning in self._survey.constants:
            self._provide(self._survey.constants[meaning], user.span)
        else:
            raise _ambiguous(word, user.span)

    def operand(self, excerpt: Excerpt) -> str:
        """Fit to stand on either side of a comparison, or before `+`."""
        is_tight = not as_operand(self._code, excerpt.span, of_a_sum=True).startswith("(")
        is_tight |= len(self._code.within(excerpt.span)) == 1 and not is_compound(excerpt.node)
        return self.text(excerpt) if is_tight else f"({self.text(excerpt)})"

    def condition(self, test: Test) -> str:
        """Fit to be an operand of `&&`."""
        if test.comparison:
            left, operator, right = test.comparison
            return f"{self.operand(left)} {operator} {self.operand(right)}"
        assert test.excerpt
        text = self.text(test.excerpt)
        return f"{'!' * (not test.holds)}{f'({text})' if is_compound(test.excerpt.node) else text}"

    def _provide(self, binding: Binding, user: Span) -> None:
        variable, definition = binding.variable, binding.definition
        name = variable.name
        if self._declared.get(name) is binding:
            return
        is_current = self._place.values.get(variable) is binding
        is_visible = is_current and self._place.scope.get(name) is variable
        if is_visible and binding.term.depends.isdisjoint(self._threads):
            self._borrow(name, user)
            return
        if not definition or not (is_current or definition.term.is_total):
            reason = f"`{name}` cannot be worked out ahead of time, or for another thread"
            raise RefusalError(user, reason)
        value, earlier = self._copy(definition), self._declared.get(name)
        is_taken = earlier and (earlier.variable is not variable or earlier in self._settled)
        if is_taken or name in self._borrowed:
            raise _ambiguous(name, user)
        self._declared[name] = binding
        if binding.is_amendment:
            self.declarations.append(value)
        else:
            head = name if earlier else self._head(variable, definition)
            self.declarations.append(f"{head} = {value};")

    def _borrow(self, name: str, user: Span) -> None:
        if name in self._declared:
            raise _ambiguous(name, user)
        self._borrowed.add(name)

    def _head(self, variable: ir.Variable, definition: Excerpt) -> str:
        code, declarator = self._code, declarator_of(self._survey, variable)
        words = code.words(declarator.specifiers)
        is_deduced = words & {"auto", "decltype"} and not declarator.span.contains(definition.span)
        is_local = any(definition.scope.get(x) is not self._place.scope.get(x) for x in words)
        if is_deduced or is_local or code.within(declarator.bounds):
            raise RefusalError(variable.span, f"the type of `{variable.name}` cannot be repeated")
        specifiers = code.text(declarator.specifiers)
        if stars := code.text(declarator.pointers):
            return f"{specifiers}{stars} {variable.name}"
        is_fixed = words.isdisjoint(("const", "constexpr")) and not self._is_reassigned(variable)
        return f"{'const ' * is_fixed}{specifiers} {variable.name}"

    def _is_reassigned(self, variable: ir.Variable) -> bool:
        nodes = ir.nodes_in([self._survey.function])
        return any(isinstance(x, ir.Assign) and variable_of(x.target) is variable for x in nodes)

    def _thread_edits(self, excerpt: Excerpt) -> Iterator[Edit]:
        parents = {id(part): node for node in ir.walk(excerpt.node) for part in ir.children(node)}
        for node in ir.walk(excerpt.node):
            if isinstance(node, ir.Builtin) and node.name == "threadIdx":
                if (thread := self._threads.get(node.axis)) is None:
                    continue
                self._require_written_out(node, excerpt.span)
                summand = thread == FIRST_THREAD and self._as_summand(node, parents.get(id(node)))
                yield Edit(summand, "") if summand else Edit(node.span, thread)

    def _require_written_out(self, node: ir.Builtin, copied: Span) -> None:
        code = self._code
        written = code.spelling(node.span) if copied.contains(node.span) else []
        if len(written) == 1:
            written = [
                t for each in code.macros.definitions.get(written[0], ()) for t in each.tokens
            ]
        is_pasted = code.is_in_macro(node.span) and PASTE in code.words(copied)
        if written != ["threadIdx", ".", "xyz"[node.axis]] or is_pasted:
            raise RefusalError(copied, "`threadIdx` is inside a macro, whose body is never edited")

    def _as_summand(self, node: ir.Builtin, parent: ir.Node | None) -> Span | None:
        """With its `+`, where leaving both out keeps the type."""
        code, at = self._code, self._code.positions(node.span)
        if not isinstance(parent, ir.Binary) or parent.operator != "+":
            return None
        other = parent.left if parent.right is node else parent.right
        if not isinstance(other, ir.Binary) or code.is_in_macro(parent.span):
            return None
        if parent.right is node and code[at.start - 1].text == "+":
            return node.span.between(code[at.start - 2].end, node.span.end)
        if parent.left is node and code[at.stop].text == "+":
            return node.span.between(node.span.start, code[at.stop + 1].start)
        return None


def declarator_of(survey: Survey, variable: ir.Variable) -> Declarator:
    span, variables = variable.span, [variable]
    if plain := survey.declarations.get(variable):
        span, variables = plain.span, [each.variable for each in declarations_of(plain)]
    found = declarators(survey.code, span, variables) if survey.code.span.contains(span) else []
    if not found or survey.code.comments(found[0].specifiers):
        raise RefusalError(span, f"the declaration of `{variable.name}` is not plainly written")
    return found[variables.index(variable)]


def is_compound(node: ir.Expression) -> bool:
    """Whether it may need brackets as an operand."""
    while isinstance(node, ir.Cast):
        node = node.operand
    return isinstance(node, ir.Binary | ir.Conditional | ir.Assign | ir.Call) and not (
        isinstance(node, ir.Call) and node.callee.span.start == node.span.start
    )


def _ambiguous(name: str, span: Span) -> RefusalError:
    return RefusalError(span, f"`{name}` would mean something else where the tile is loaded")
