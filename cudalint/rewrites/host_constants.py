"""Proving the value of a size on the host. What the interpreter says of one is only an estimate."""

import operator
import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from cudalint import ir
from cudalint.analysis.effects import Use
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Launch
from cudalint.source import Span
from cudalint.source.tokens import tokens

_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "<<": lambda value, bits: value << min(bits, 32),
    ">>": operator.rshift,
}
_MAY_CHANGE = (ir.Assign, ir.Increment, ir.Call, ir.Construct, ir.AddressOf, ir.Declare, ir.Opaque)
_TYPE_WORDS = frozenset({"dim3", "int", "unsigned", "size_t", "long", "const"})


class HostConstants:
    """Within the function that makes one launch."""

    def __init__(self, subject: Subject, launch: Launch, function: ir.Function) -> None:
        self.switches: set[str] = set()
        """The macros that `-D` can change, among those that the values so far rest on."""
        self._subject = subject
        self._launch = launch
        self._code = launch.code
        self._function = function
        self._nodes = list(ir.nodes_in([function]))

    def extent(self, shape: ir.Expression, axis: int, written: Span) -> int | None:
        """Of a `dim3`, whose text is `written`."""
        value = self._field(shape, axis)
        return value if self._is_settled(self._words(written), set()) else None

    def _field(self, shape: ir.Expression, axis: int) -> int | None:
        match shape:
            case ir.Construct(constructor=constructor, arguments=arguments) if constructor.library:
                if len(arguments) == len("xyz"):
                    return self._number(arguments[axis])
            case ir.Cast(operand=operand):
                return self._field(operand, axis)
            case ir.Name(variable=variable) if value := self._only_value(variable):
                return self._field(value, axis)
        return None

    def _number(self, node: ir.Expression) -> int | None:
        value = None
        match node:
            case _ if node.type.kind is not ir.Kind.INTEGER or node.type.size < 2:
                return None
            case ir.Constant(value=int(number)):
                value = number
            case ir.Cast(operand=operand):
                value = self._number(operand)
            case ir.Member(base=base, offset=offset) if base.type.name == "dim3":
                value = self._field(base, offset // node.type.size)
            case ir.Name(variable=variable) if initial := self._only_value(variable):
                value = self._number(initial)
            case ir.Binary(operator=symbol) if symbol in _OPERATORS:
                left, right = self._number(node.left), self._number(node.right)
                value = _OPERATORS[symbol](left, right) if left and right else None
        surely_fits = value is not None and 0 < value < 1 << min(8 * node.type.size, 32) - 1
        return value if surely_fits else None

    def _only_value(self, variable: ir.Variable) -> ir.Expression | None:
        """Its initialiser, if nothing changes it afterwards."""
        if variable.constant_value:
            return variable.constant_value
        declarations = [
            n for n in self._nodes if isinstance(n, ir.Declare) and n.variable is variable
        ]
        if len(declarations) != 1 or variable.type.kind is ir.Kind.REFERENCE:
            return None
        [declaration] = declarations
        others = [n for n in self._nodes if isinstance(n, _MAY_CHANGE) and n is not declaration]
        if variable in self._subject.effects.of(*others).variables(Use.WRITE | Use.ESCAPE):
            return None
        is_self_made = any(
            isinstance(each, ir.Name) and each.variable is variable for each in ir.walk(declaration)
        )
        return None if is_self_made or self._has_unseen_uses(variable) else declaration.value

    def _has_unseen_uses(self, variable: ir.Variable) -> bool:
        """In a lambda, a macro, an inactive `#if` arm, or a statement that did not parse."""
        code, span = self._code, self._function.span
        seen = {n.span.start for n in self._nodes if isinstance(n, ir.Name)}
        declared = sum(
            isinstance(n, ir.Declare) and n.variable.name == variable.name for n in self._nodes
        )
        written = code.within(span)
        loose = sum(token.text == variable.name and token.start not in seen for token in written)
        hidden = code.macros.hidden_tokens(token.text for token in written)
        return loose > declared or variable.name in hidden

    def _is_settled(self, words: Iterable[str], seen: set[str]) -> bool:
        """Follows names to their declarations, since a constant's node hides the macros in it."""
        macros = self._code.macros
        names = {word for word in words if word.isidentifier()} - _TYPE_WORDS - seen
        seen |= names
        self.switches.update(macros.switchable(names))
        for name in sorted(names):
            if name in macros:
                continue
            places = self._initialisers(name)
            for place in places:
                own = set(macros.switches_of(place)) - set(macros.switches_of(self._launch.name))
                self.switches |= own
                if not self._is_settled(self._words(place), seen):
                    return False
            if not places:
                return False
        return not self.switches

    def _words(self, span: Span) -> set[str]:
        """Other than the names of fields."""
        found = tokens(self._subject.sources[span.path].latin1, span.start, span.end)
        texts = [token.text for token in found]
        written = {text for before, text in pairwise(["", *texts]) if before != "."}
        return written | self._code.macros.hidden_tokens(written)

    def _initialisers(self, name: str) -> list[Span]:
        declared = [
            node.span
            for node in self._nodes
            if isinstance(node, ir.Declare) and node.variable.name == name
        ]
        pattern = re.compile(
            rf"(?:const(?:expr)?|enum)\b[^;()<]*?\b{re.escape(name)}\s*[=({{]([^;]*);"
        )
        return declared or [
            Span(path, *found.span(1))
            for path in sorted(self._launch.files)
            if name in (text := self._subject.sources[path].latin1)
            for found in pattern.finditer(text)
        ]
