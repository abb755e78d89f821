"""Expressions as polynomials, with what each depends on. Unlike the interpreter's, they are exact.

Whatever is not a sum or a product is a symbol, equal only to the same operation on equal operands.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from cudalint import ir
from cudalint.analysis.cooperation import callee_of, cooperation_of, reached
from cudalint.analysis.counting import constant_of
from cudalint.analysis.domain.polynomial import Polynomial, Symbol, known, symbolic
from cudalint.ir import Kind, Space
from cudalint.rewrites.stage_shared.excerpts import constant_name, text_of
from cudalint.rewrites.subject import Subject
from cudalint.source import Span

Source: TypeAlias = int | Symbol
"""An axis of `threadIdx`, or a loop's counter."""
Scope: TypeAlias = Mapping[str, object]
"""What each name that the kernel declares stands for."""

AXES = frozenset(range(3))
ANYTHING: frozenset[Source] = AXES | {len(AXES)}
_LEADING_TO_MEMORY = (Kind.POINTER, Kind.RECORD)


class Array(NamedTuple):
    name: str
    """Such as `a`, or `matrix.elements`."""
    variable: ir.Variable


class Term(NamedTuple):
    form: Polynomial
    """A pointer's is in bytes."""
    depends: frozenset[Source] = frozenset()
    operands: "frozenset[Binding]" = frozenset()
    """The variables that its text names."""
    is_pure: bool = True
    """It reads no memory and changes nothing."""
    may_fault: bool = False
    array: Array | None = None
    """What a pointer or an object in memory is reached from."""
    may_wrap: bool = False
    """Part of it was widened from an unsigned sum, so it may jump where the form does not."""

    @property
    def is_total(self) -> bool:
        """Whether any thread may work it out, even one that a guard would have stopped."""
        return self.is_pure and not self.may_fault and not self.depends >= ANYTHING

    @property
    def axes(self) -> frozenset[int]:
        return AXES & self.depends


class Excerpt(NamedTuple):
    """An expression whose text can be copied elsewhere."""

    node: ir.Expression
    span: Span
    term: Term
    scope: Scope


class Binding:
    """One value of a variable."""

    def __init__(
        self,
        variable: ir.Variable,
        term: Term,
        definition: Excerpt | None = None,
        *,
        is_amendment: bool = False,
    ) -> None:
        self.variable = variable
        self.term = term
        self.definition = definition
        self.is_amendment = is_amendment
        """The definition's text is a whole statement, which changes an earlier value."""


Values: TypeAlias = Mapping[ir.Variable, Binding]


def unknown() -> Term:
    return Term(symbolic(Symbol("?")), ANYTHING)


class Algebra:
    def __init__(self, subject: Subject) -> None:
        self.constants: dict[Symbol, int] = {}
        """The named ones, which stay symbols because a macro or an edit may change them."""
        self._subject = subject
        self._symbols: dict[Hashable, Symbol] = {}
        self._depends: dict[Symbol, frozenset[Source]] = {}
        self._arguments: dict[Symbol, list[Polynomial]] = {}
        self._builtins: set[Symbol] = set()
        self._loads: set[Symbol] = set()
        self._unnamed: dict[int, ir.Node] = {}
        """The parts of a macro's body, which have the span of the whole but not its value."""

    def thread(self, axis: int) -> Symbol:
        return self._builtin("threadIdx", axis)

    def slope(self, form: Polynomial, source: Source) -> Polynomial | None:
        """How much it grows with a thread index or a counter; None unless that is linear."""
        symbol = self.thread(source) if isinstance(source, int) else source
        if any(source in self._depends.get(each, ()) for each in form.symbols):
            return None
        at = [form.substitute({symbol: value}) for value in range(2)]
        return at[1] - at[0] if all(each.count(symbol) < 2 for each in form.terms) else None

    def slides(self, form: Polynomial, axis: int, counter: Symbol, sign: int) -> bool:
        """Whether the next thread gets the same value when its counter is `sign` less."""
        thread = self.thread(axis)
        for symbol in form.symbols:
            is_moved = not self._depends.get(symbol, frozenset()).isdisjoint((axis, counter))
            parts = self._arguments.get(symbol, ())
            if is_moved and not all(self.slides(x, axis, counter, sign) for x in parts):
                return False
        if any(each.count(thread) + each.count(counter) > 1 for each in form.terms):
            return False
        return form.substitute({thread: 0, counter: 0}) == form.substitute(
            {thread: 1, counter: -sign}
        )

    def number(self, form: Polynomial | None) -> int | None:
        return None if form is None else form.substitute(self.constants).constant

    def named_constants(self, symbols: Iterable[Symbol]) -> set[Symbol]:
        """Those among them, and those from which the others are worked out."""
        return {
            x for x in self._within(symbols) if x in self.constants and x not in self._arguments
        }

    def tells_blocks_apart(self, form: Polynomial) -> bool:
        """Other than by what it loads."""
        blocks = {self._builtin("blockIdx", axis) for axis in AXES}
        return not blocks.isdisjoint(self._within(form.symbols))

    def is_natural(self, form: Polynomial) -> bool:
        """Whether no part of it is negative."""
        plain = form.substitute(self.constants)
        return plain.symbols <= self._builtins and not subtracts(plain)

    def entering(self, variable: ir.Variable) -> Term:
        """A parameter's value, or the address of a variable in memory."""
        is_array = variable.space is not Space.LOCAL or variable.type.kind in _LEADING_TO_MEMORY
        array = Array(variable.name, variable) if is_array else None
        return Term(symbolic(self._symbol(variable, variable.name)), array=array)

    def term(self, node: ir.Expression, values: Values) -> Term:
        is_whole = not isinstance(node, ir.Cast | ir.Name) and id(node) not in self._unnamed
        code = self._subject.code
        name = constant_name(code, text_of(code, node)) if is_whole else ""
        if name:
            self._unnamed |= {id(each): each for each in ir.walk(node) if each is not node}
        term = self._term(node, values)
        if not name or term.operands or (value := self.number(term.form)) is None:
            return term
        symbol = self._symbol((name, value), name)
        self.constants[symbol] = value
        return Term(symbolic(symbol))

    def _term(self, node: ir.Expression, values: Values) -> Term:
        match node:
            case ir.Constant(value=int(value)):
                return Term(known(value))
            case ir.Constant():
                return Term(symbolic(self._symbol(node.value if node.value else node.span)))
            case ir.Builtin(name=name, axis=axis):
                axes = frozenset({axis} if name == "threadIdx" else ())
                return Term(symbolic(self._builtin(name, axis)), axes)
            case ir.Name(variable=variable) if variable.space is Space.LOCAL:
                return self._variable(variable, values)
            case ir.Name() | ir.Subscript() | ir.Deref() | ir.Member():
                return self._object(node, values)
            case ir.AddressOf(operand=operand):
                return self.address(operand, values)
            case ir.Cast(operand=operand) if operand.type.kind is Kind.ARRAY:
                return self.address(operand, values)
            case ir.Assign() | ir.Increment() | ir.BlockValue() | ir.Lambda() | ir.Opaque():
                return unknown()._replace(is_pure=False)
            case ir.Call() | ir.Construct():
                return self._call(node, values)
        return self._operation(node, [self.term(each, values) for each in operands_of(node)])

    def address(self, node: ir.Expression, values: Values) -> Term:
        """Of an object in memory. That of one of the thread's own is not known."""
        match node:
            case ir.Name(variable=variable) if variable.space is not Space.LOCAL:
                return self.entering(variable)
            case ir.Name(variable=variable) if _is_reference(variable) and variable in values:
                return _naming(values[variable])
            case ir.Cast(operand=operand) if operand.type == node.type:
                return self.address(operand, values)
            case ir.Deref(pointer=pointer):
                return self.term(pointer, values)
            case ir.Subscript(pointer=pointer, position=position):
                base, index = self.term(pointer, values), self.term(position, values)
                return _made(base.form + index.form.scaled(node.type.size), base, index)
            case ir.Member(base=base, offset=offset, is_bit_field=False):
                whole = self.address(base, values)
                return whole._replace(form=whole.form + known(offset))
            case ir.Call() if argument := cached_load_of(node):
                return self.term(argument, values)
        return unknown()._replace(is_pure=False)

    def _within(self, symbols: Iterable[Symbol]) -> Iterator[Symbol]:
        for symbol in symbols:
            yield symbol
            for form in () if symbol in self._loads else self._arguments.get(symbol, ()):
                yield from self._within(form.symbols)

    def _variable(self, variable: ir.Variable, values: Values) -> Term:
        binding = values.get(variable)
        if not binding or _is_reference(variable) or variable.type.is_volatile:
            return unknown()._replace(is_pure=not _is_reference(variable))
        return _naming(binding)

    def _object(self, node: ir.Expression, values: Values) -> Term:
        if isinstance(node, ir.Member) and _is_own(node.base):
            whole = self.term(node.base, values)
            field = self._opaque((node.name, node.type), [whole])
            if not whole.array or node.type.kind not in _LEADING_TO_MEMORY:
                return field
            return field._replace(
                array=whole.array._replace(name=f"{whole.array.name}.{node.name}")
            )
        place = self.address(node, values)
        if node.type.is_volatile or not place.array:
            return unknown()._replace(is_pure=False)
        loaded = self._opaque(id(node), [place])
        self._loads |= loaded.form.symbols
        return loaded._replace(is_pure=False)

    def _call(self, node: ir.Call | ir.Construct, values: Values) -> Term:
        arguments = [self.term(each, values) for each in node.arguments]
        has_receiver = isinstance(node, ir.Call) and node.receiver
        if has_receiver or not self._is_arithmetic(node):
            return unknown()._replace(is_pure=False)
        return self._opaque(callee_of(node), arguments)

    def _is_arithmetic(self, call: ir.Call | ir.Construct) -> bool:
        effects, callee = self._subject.effects.of(call), callee_of(call)
        if not callee or not effects.is_pure or effects.loads or cooperation_of(callee):
            return False
        inside = (each.node for each in reached(callee.body)) if callee.body else ()
        return not any(isinstance(each, ir.Builtin | ir.Loop) or _divides(each) for each in inside)

    def _operation(self, node: ir.Expression, parts: Sequence[Term]) -> Term:
        is_exact = node.type.kind in (Kind.INTEGER, Kind.POINTER) and node.type.size >= ir.INT.size
        match node, parts:
            case ir.Cast(operand=operand), [only] if is_exact and _keeps_value(node, only.form):
                if operand.type.kind is not node.type.kind:
                    return self._opaque(node.type, parts)
                may_wrap = _widens_unsigned(node) and not self.is_natural(only.form)
                return only._replace(may_wrap=only.may_wrap or may_wrap)
            case ir.Unary(operator="-"), [only] if is_exact:
                return _made(-only.form, only)
            case ir.Binary(operator="*"), [left, right] if is_exact:
                return _made(left.form * right.form, left, right)
            case ir.Binary(operator="+" | "-" as operator), [left, right] if is_exact:
                if Kind.POINTER is node.right.type.kind is node.left.type.kind:
                    return self._opaque(operator, parts)
                first, second = (
                    part.form.scaled(_element_size(node.type, side.type))
                    for part, side in zip(parts, (node.left, node.right), strict=True)
                )
                return _made(first + second if operator == "+" else first - second, left, right)
        sign: str = getattr(node, "operator", "")
        label: Hashable = (
            type(node).__name__,
            sign,
            node.type,
            *(each.type for each in operands_of(node)),
        )
        result = self._opaque(id(node) if isinstance(node, ir.Initializer) else label, parts)
        if sign == "/" and is_exact:
            above, below = (self.number(each.form) for each in parts)
            if above is not None and below and (node.type.signed or min(above, below) >= 0):
                self.constants |= dict.fromkeys(result.form.symbols, int(Fraction(above, below)))
        return result._replace(may_fault=result.may_fault or _divides(node))

    def _opaque(self, label: Hashable, parts: Sequence[Term]) -> Term:
        symbol = self._symbol((label, *(each.form for each in parts)))
        result = _made(symbolic(symbol), *parts)._replace(array=None)
        self._depends[symbol] = self._depends.get(symbol, frozenset()) | result.depends
        self._arguments[symbol] = [each.form for each in parts]
        return result

    def _builtin(self, name: str, axis: int) -> Symbol:
        symbol = self._symbol((name, axis, "builtin"), f"{name}.{'xyz'[axis]}")
        self._builtins.add(symbol)
        return symbol

    def _symbol(self, key: Hashable, name: str = "?") -> Symbol:
        if key not in self._symbols:
            self._symbols[key] = Symbol(name)
        return self._symbols[key]


def cached_load_of(node: ir.Node) -> ir.Expression | None:
    """The pointer that `__ldg` is given."""
    callee = callee_of(node)
    is_load = callee is not None and callee.library and callee.name == "__ldg"
    return node.arguments[0] if isinstance(node, ir.Call) and is_load else None


def operands_of(node: ir.Node) -> list[ir.Expression]:
    return [each for each in ir.children(node) if isinstance(each, ir.Expression)]


def _made(form: Polynomial, *parts: Term) -> Term:
    return Term(
        form,
        frozenset().union(*(each.depends for each in parts)),
        frozenset().union(*(each.operands for each in parts)),
        all(each.is_pure for each in parts),
        any(each.may_fault for each in parts),
        next((each.array for each in parts if each.array), None),
        any(each.may_wrap for each in parts),
    )


def _naming(binding: Binding) -> Term:
    return binding.term._replace(operands=frozenset({binding}), is_pure=True, may_fault=False)


def _is_reference(variable: ir.Variable) -> bool:
    return variable.type.kind is Kind.REFERENCE


def _is_own(node: ir.Expression) -> bool:
    while isinstance(node, ir.Member):
        node = node.base
    if not isinstance(node, ir.Name):
        return False
    return node.variable.space is Space.LOCAL and not _is_reference(node.variable)


def _keeps_value(cast: ir.Expression, form: Polynomial) -> bool:
    """An unsigned difference may have wrapped round, which a wider type would keep."""
    return not (_widens_unsigned(cast) and subtracts(form))


def _widens_unsigned(node: ir.Expression) -> bool:
    [operand] = operands_of(node)
    return node.type.size > operand.type.size >= ir.INT.size and not operand.type.signed


def subtracts(form: Polynomial) -> bool:
    return any(isinstance(each, int) and each < 0 for each in form.terms.values())


def _divides(node: ir.Node) -> bool:
    """By an integer that may be zero."""
    if not isinstance(node, ir.Binary | ir.Assign) or node.operator not in ("/", "%"):
        return False
    divisor = node.right if isinstance(node, ir.Binary) else node.value
    is_extent = isinstance(divisor, ir.Builtin) and divisor.name.endswith("Dim")
    return node.type.kind is Kind.INTEGER and not is_extent and not constant_of(divisor)


def _element_size(total: ir.Type, side: ir.Type) -> int:
    return total.target.size if total.kind is Kind.POINTER and side.kind is not total.kind else 1
