"""Every way in which code gets at a shared array. Padding needs each to name a row first."""

from collections import defaultdict

from cudalint import ir
from cudalint.analysis.cooperation import callee_of, is_atomic
from cudalint.analysis.hardware import WIDEST_ACCESS
from cudalint.ir import Kind
from cudalint.rewrites.code import Code
from cudalint.rewrites.launch_shapes import without_casts
from cudalint.rewrites.macros import PASTE
from cudalint.rewrites.pad_shared.arrays import SharedArray, is_part_of, rank_of, row_of
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span

_OF_TYPES = frozenset({"sizeof", "decltype", "typeof", "__typeof", "__typeof__"})
_OF_ONE_ELEMENT = ("sincos", "__sincos", "modf", "frexp", "remquo")
"""Like the atomics, these touch no more than what a pointer points at."""


class Reach:
    def __init__(self, subject: Subject, array: SharedArray) -> None:
        """It refuses if anything could depend on how far apart the rows are."""
        self.assumptions: list[str] = []
        self.alignments: dict[int, int] = {}
        """By the size of an element, the most that a cast needs a row to start on."""
        self.accesses: list[ir.Subscript | ir.Deref] = []
        self.in_doubt: set[Span] = set()
        """The likes of `tile[0][i]` and `(&tile[y][x])[i]`, by which an array passes for flat."""
        self.kept: Span | None = None
        """Where a pointer into a row goes into a variable."""
        self._subject = subject
        self._array = array
        self._users: dict[int, tuple[ir.Node, ir.Function]] = {}
        self._names: dict[ir.Variable, list[ir.Name]] = defaultdict(list)
        self._calls: dict[ir.Function, list[ir.Node]] = defaultdict(list)
        self._followed: set[ir.Variable | ir.Function] = set()
        self._element_size = 0
        for function in subject.functions:
            self._index(function)
        for variable in array.variables:
            self._element_size = row_of(variable.type).target.size
            for name in self._names[variable]:
                self._from_array(name)
        self._account_for_tokens()
        if self.alignments:
            words = subject.code_at(array.span).words(array.span)
            self.assumptions += (
                f"no other -D changes `{each}`"
                for each in subject.macros.switchable(words)
                if not all(one.body.isdecimal() for one in subject.macros.definitions[each])
            )

    def _index(self, function: ir.Function) -> None:
        for node in ir.nodes_in([function]):
            self._users.update((id(child), (node, function)) for child in ir.children(node))
            if isinstance(node, ir.Name):
                self._names[node.variable].append(node)
            elif callee := callee_of(node):
                self._calls[callee].append(node)

    def _user(self, node: ir.Node) -> ir.Node:
        return self._users[id(node)][0]

    def _from_array(self, name: ir.Name) -> None:
        node: ir.Expression = name
        is_first_row = True
        for _ in range(rank_of(name.type) - 1):
            pointer = self._user(node)
            part = self._user(pointer) if isinstance(pointer, ir.Cast) else None
            if not isinstance(part, ir.Subscript) or not is_part_of(node.type, part.type):
                reason = f"`{self._array.name}` is used whole here, or through a flat pointer"
                raise RefusalError(name.span, reason)
            node, is_first_row = part, _is_zero(part.position)
        pointer = self._user(node)
        if not isinstance(pointer, ir.Cast) or _is_range_for(self._user(pointer)):
            raise RefusalError(node.span, "this takes a whole row, whose length would change")
        self._from_pointer(pointer, is_first_row)

    def _from_pointer(
        self, node: ir.Expression, is_first_row: bool, *, is_address: bool = False
    ) -> None:
        """`node` points into a row. With `is_address`, it is that of one element."""
        size = self._element_size
        if node.type.target.size > max(size, WIDEST_ACCESS):
            reason = f"this cast gives `{self._array.name}` another shape, which would not change"
            raise RefusalError(node.span, reason)
        may_be_flat = is_first_row or is_address
        if node.type.target.alignment > size:
            self.alignments[size] = max(self.alignments.get(size, 1), node.type.target.alignment)
        match user := self._user(node):
            case ir.Subscript() | ir.Deref():
                self.accesses.append(user)
                is_indexed = isinstance(user, ir.Subscript) and not _is_zero(user.position)
                if may_be_flat and is_indexed and not self._array.is_flat:
                    self.in_doubt.add(user.span)
                self._from_element(user, is_first_row)
            case ir.Cast() | ir.Conditional() if user.type.kind is Kind.POINTER:
                self._from_pointer(user, is_first_row, is_address=is_address)
            case ir.Binary(operator="+" | "-") if (
                user.type.kind is Kind.POINTER and not may_be_flat
            ):
                self._from_pointer(user, is_first_row)
            case ir.Call(callee=ir.FunctionName(function=callee)) if is_atomic(callee) or (
                callee.library and callee.name.startswith(_OF_ONE_ELEMENT)
            ):
                pass
            case _:
                self._keep(node, user, is_first_row)

    def _keep(self, node: ir.Expression, user: ir.Node, is_first_row: bool) -> None:
        variable = _receiver(node, user)
        if is_first_row or not variable or variable.type.kind is not Kind.POINTER:
            reason = f"this may be used as a flat pointer into `{self._array.name}`"
            raise RefusalError(node.span, reason)
        self.kept = self.kept or node.span
        self.assumptions.append(f"`{variable.name}` stays within one row of `{self._array.name}`")
        for name in self._names_once(variable):
            self._from_pointer(name, is_first_row=False)

    def _from_element(self, node: ir.Expression, is_first_row: bool) -> None:
        """`node` is an element, a part of one, or a few of them seen as a vector."""
        user, function = self._users[id(node)]
        is_array = node.type.kind is Kind.ARRAY
        match user:
            case ir.AddressOf():
                self._from_pointer(user, is_first_row, is_address=True)
            case ir.Cast() if is_array:
                self._from_pointer(user, is_first_row)
            case ir.Assign(value=value) if value is node:
                pass
            case ir.Member() | ir.Assign() | ir.Increment() | ir.Conditional() | ir.Cast():
                self._from_element(user, is_first_row)
            case ir.Binary(operator=","):
                self._from_element(user, is_first_row)
            case ir.Return() if function.result.kind is Kind.REFERENCE:
                calls = [] if function in self._followed else self._calls[function]
                self._followed.add(function)
                for call in calls:
                    if isinstance(call, ir.Call):
                        self._from_element(call, is_first_row)
            case _ if (variable := _receiver(node, user)) and variable.type.kind is Kind.REFERENCE:
                for name in self._names_once(variable):
                    self._from_element(name, is_first_row)

    def _names_once(self, variable: ir.Variable) -> list[ir.Name]:
        names = [] if variable in self._followed else self._names[variable]
        self._followed.add(variable)
        return names

    def _account_for_tokens(self) -> None:
        """The tree has no node for an operand of `sizeof`, or for code that is switched off."""
        array = self._array
        seen = {
            node.span
            for variable, nodes in self._names.items()
            if variable.name == array.name
            for node in nodes
        }
        for code in self._scopes():
            declared = array.name_position(code) if code.span.contains(array.span) else None
            namesakes = {each.span for each in self._names if each.name == array.name}
            for at in range(len(code.tokens)):
                span = code.span_of(range(at, at + 1))
                if not _may_name(code, at, array.name):
                    continue
                is_declared = any(
                    each != array.span and each.contains(span) and not _is_operand(code, at)
                    for each in namesakes
                )
                if at != declared and not is_declared and not any(map(span.overlaps, seen)):
                    raise self._unseen(code, span)
            for span in code.invocations:
                self._account_for_macro(code, span)

    def _account_for_macro(self, code: Code, invocation: Span) -> None:
        """One node in it does not show what else it does with the same argument."""
        name, macro = self._array.name, code.spelling(invocation)[0]
        if name not in code.words(invocation):
            return
        if code.macros.hidden_tokens([macro]) & {*_OF_TYPES, PASTE}:
            raise RefusalError(invocation, f"this macro may take the size of `{name}`")
        for each in code.macros.switchable([macro]):
            if code.macros.takes_arguments(each) or name in code.macros.hidden_tokens([each]):
                self.assumptions.append(f"no other -D changes `{each}`")

    def _scopes(self) -> list[Code]:
        subject, array = self._subject, self._array
        if array.owner:
            return [subject.code_at(array.owner.span)]
        sources = (subject.sources[path] for path in subject.files)
        if all(unit.path != array.span.path for unit, _ in subject.views):
            self.assumptions.append(f"no other file that includes `{array.name}` uses it")
        return [
            subject.code_at(Span(each.path, 0, len(each.data)))
            for each in sources
            if array.name in each.latin1 or each.path == subject.kernel.span.path
        ]

    def _unseen(self, code: Code, span: Span) -> RefusalError:
        name = self._array.name
        if _is_operand(code, code.position(span.start)):
            return RefusalError(
                span, f"this takes the size or type of `{name}`, which would change"
            )
        reason = f"`{name}` is named in code that this kernel does not run, or that is switched off"
        return RefusalError(span, reason)


def _receiver(node: ir.Node, user: ir.Node) -> ir.Variable | None:
    """The variable or the helper's parameter that `node` initialises."""
    if isinstance(user, ir.Declare):
        return user.variable
    callee = callee_of(user)
    if not isinstance(user, ir.Call | ir.Construct) or not callee or not callee.body:
        return None
    pairs = zip(callee.parameters, user.arguments, strict=False)
    return next((parameter for parameter, argument in pairs if argument is node), None)


def _is_range_for(node: ir.Node) -> bool:
    """The tree shows one as a counted loop, whose counter has no text of its own."""
    match node:
        case ir.Subscript(position=ir.Name(variable=counter)):
            return counter.span == node.span and counter.name == "position"
    return False


def _is_zero(node: ir.Expression) -> bool:
    node = without_casts(node)
    return isinstance(node, ir.Constant) and node.value == 0


def _may_name(code: Code, position: int, name: str) -> bool:
    text = code[position].text
    if text == name:
        return code[position - 1].text not in (".", "->")
    return text in code.macros and name in code.macros.hidden_tokens([text])


def _is_operand(code: Code, position: int) -> bool:
    """Of `sizeof` or its kin."""
    position -= 1
    while code[position].text in ("(", "*", "&"):
        position -= 1
    return code[position].text in _OF_TYPES
