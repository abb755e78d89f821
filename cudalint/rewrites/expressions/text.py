"""Where an expression's text is, and whether it can be edited without touching another's."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache

from cudalint import ir
from cudalint.analysis.numeric.trees import FUNCTIONS_KEPT, is_implied, tree_of
from cudalint.rewrites.code import Code
from cudalint.rewrites.legality import require_no_directives
from cudalint.rewrites.macros import PASTE
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

_INSPECTING = frozenset({PASTE, "sizeof", "decltype", "typeof", "__typeof__", "auto"})
_LOOSER_THAN_A_PRODUCT = frozenset({"+", "-", "<", "<=", ">", ">=", "==", "!=", "&&", "||", ","})


class FunctionText:
    """One instance of a function, beside its tokens."""

    def __init__(self, subject: Subject, function: ir.Function) -> None:
        self.subject = subject
        self.function = function
        self.tree = tree_of(function)
        around = (each for each in subject.functions if each.span.contains(function.span))
        self.home = max(around, key=lambda each: each.span.end - each.span.start)
        """The function itself, or the one that holds it if it is a lambda."""
        self.code: Code = subject.code_at(self.home.span)
        self._macro_ends = {call.start: call.end for call in self.code.invocations}
        own = (node for node in self.tree.nodes if self.code.span.contains(node.span))
        self._nodes = sorted(own, key=lambda node: node.span)
        self._starts = [node.span.start for node in self._nodes]

    def nodes_within(self, span: Span) -> list[ir.Node]:
        span = self._whole(span)
        first, last = bisect_left(self._starts, span.start), bisect_left(self._starts, span.end)
        return [node for node in self._nodes[first:last] if span.contains(self._whole(node.span))]

    def span_of(self, node: ir.Expression) -> Span:
        """The text that is `node` and nothing else. A macro's argument may stand for several."""
        span = self._whole(node.span)
        for call in self.code.invocations:
            if call.overlaps(span) and not call.start < span.start < span.end < call.end:
                span = span.between(min(span.start, call.start), max(span.end, call.end))
        if not self.code.span.contains(span) or not self._is_only(node, span):
            raise RefusalError(
                node.span, "a part of this is in a macro's body, which is not edited"
            )
        require_no_directives(self.code, span)
        for call in self._calls_round(span):
            if self.code.macros.hidden_tokens(self.code.spelling(call)[:1]) & _INSPECTING:
                raise RefusalError(span, "a macro looks at this argument's type or spelling")
        return span

    def is_argument_of_macro(self, span: Span) -> bool:
        return any(self._calls_round(span))

    def is_primary(self, span: Span) -> bool:
        """Whether an operator can stand before or after it with no brackets, under any `-D`."""
        return self._is_primary(self.code.spelling(span), frozenset())

    def is_bracketed(self, span: Span) -> bool:
        positions = self.code.positions(span)
        return (self.code[positions.start - 1].text, self.code[positions.stop].text) == ("(", ")")

    def takes_a_product(self, node: ir.Expression) -> bool:
        """Whether `a * b` can stand in the place of `node` with no brackets."""
        if self.code.is_in_macro(node.span):
            return False
        match self.tree.user_of(node):
            case ir.Binary(operator=operator, left=left):
                is_loose = operator in _LOOSER_THAN_A_PRODUCT or left.span == node.span
            case ir.Call(callee=ir.FunctionName(function=callee)):
                is_loose = not callee.name.startswith("operator")
            case user:
                is_loose = isinstance(user, ir.Declare | ir.Assign | ir.Return | ir.Conditional)
        return is_loose or self.is_bracketed(node.span)

    def cast(self, span: Span, type: str) -> list[Edit]:
        if self.is_primary(span):
            return [before(span, f"({type})")]
        return [before(span, f"({type})("), after(span, ")")]

    def require_free(self, name: str, span: Span) -> None:
        """That a library function's name means nothing else here."""
        local = (n.variable for n in self.tree.nodes if isinstance(n, ir.Declare | ir.Name))
        variables = (*local, *self.function.parameters, *self.home.parameters)
        helpers = (each for each in self.subject.functions if not each.library)
        taken = {each.name for each in variables} | {each.name for each in helpers}
        if name in self.code.macros or name in taken:
            raise RefusalError(span, f"`{name}` means something else here")

    def reliance_on_macros(self, span: Span) -> list[str]:
        names = self.code.macros.switchable(self.code.words(span))
        return [f"no other -D makes `{name}` a different kind of thing" for name in names]

    def _whole(self, span: Span) -> Span:
        """In a macro's argument, clang stops short of another macro that ends an expression."""
        following = self.code[self.code.position(span.end)]
        if following.start != span.end or not following.is_word:
            return span
        end = self._macro_ends.get(span.end, following.end)  # A library's macro is not listed.
        return span._replace(end=end) if self.is_argument_of_macro(span) else span

    def _calls_round(self, span: Span) -> Iterator[Span]:
        return (call for call in self.code.invocations if call.contains(span) and call != span)

    def _is_only(self, node: ir.Expression, span: Span) -> bool:
        parts = [each for each in ir.walk(node) if self.code.span.contains(each.span)]
        own, present = _census(parts), _census(self.nodes_within(span))
        if not self.is_argument_of_macro(span):
            return own == present
        if not self.code.is_balanced(span) or "," in _outside_brackets(self.code.spelling(span)):
            return False
        macros = [call for call in self.code.invocations if span.contains(call)]
        if (
            isinstance(node, ir.Binary)
            and self._whole(node.left.span) == span
            and span not in macros
        ):
            return False  # The body has the operator, between two copies of the argument.
        return own == present or (
            own.keys() == present.keys() and all(map(self.is_primary, macros))
        )

    def _is_primary(self, tokens: list[str], expanding: frozenset[str]) -> bool:
        outer = list(_outside_brackets(tokens))
        for previous, token in zip([".", *outer], outer, strict=False):
            if token not in ("(", "[", ".", "->", "::"):
                is_atom = token[0].isalnum() or token[0] in "_$."
                if not is_atom or previous not in (".", "->", "::"):
                    return False
        return bool(outer) and all(
            not set(each.parameters or ()) & set(_outside_brackets(each.tokens))
            and self._is_primary(each.tokens, expanding | {name})
            for name in set(outer) - expanding
            for each in self.code.macros.definitions.get(name, ())
        )


@lru_cache(FUNCTIONS_KEPT)
def text_of(subject: Subject, function: ir.Function) -> FunctionText:
    return FunctionText(subject, function)


def instances_of(subject: Subject, function: ir.Function) -> list[FunctionText]:
    """All that the kernel runs which share its text."""
    twins = (each for each in subject.functions if each.span == function.span and each.body)
    return [text_of(subject, each) for each in twins]


def before(span: Span, text: str) -> Edit:
    return Edit(span._replace(end=span.start), text)


def after(span: Span, text: str) -> Edit:
    return Edit(span._replace(start=span.end), text)


def _census(nodes: list[ir.Node]) -> Counter[Hashable]:
    """The copies that a macro makes of its argument count as the same."""
    return Counter(
        (type(node).__name__, node.span, node.value if isinstance(node, ir.Constant) else None)
        for node in nodes
        if not is_implied(node)
    )


def _outside_brackets(tokens: list[str]) -> Iterator[str]:
    depth = 0
    for token in tokens:
        if depth == 0:
            yield token
        depth += (token in ("(", "[")) - (token in (")", "]"))
