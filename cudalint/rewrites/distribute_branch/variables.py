"""The variables that the arms declare: which of them pair up, and how each can outlive its arm.

Uses are found by token, since a constant leaves no trace of its name in the tree.
"""

import re
from collections.abc import Callable, Hashable, Iterator

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.effects import Use
from cudalint.rewrites.code import Code
from cudalint.rewrites.declarators import RESTRICT, Declarator, declarators
from cudalint.rewrites.distribute_branch.choosing import Chosen, Statement
from cudalint.rewrites.macros import PASTE
from cudalint.rewrites.names import Names
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.steps import Plain
from cudalint.source import Span
from cudalint.source.edits import Edit

ONE_OF_A_KIND = frozenset({"static", "extern", "__shared__", "thread_local", "__COUNTER__"})
_QUALIFIERS = frozenset({".", "->", "::"})
_CONSTNESS = frozenset({"const", "constexpr"})
_OF_A_NUMBER = _CONSTNESS | {
    *("bool", "char", "short", "int", "long", "signed", "unsigned", "size_t", "float", "double"),
}
_ASSIGNMENT = re.compile(r"\boperator\s*=\s*\(")
_VARYING = (ir.Name, ir.Builtin, ir.This)


class Local:
    """A variable that an arm declares among its own statements."""

    def __init__(
        self,
        statement: Statement,
        declarations: list[ir.Declare],
        declarator: Declarator,
        uses: list[Span],
    ) -> None:
        self.statement = statement
        self.declarations = declarations
        """One for each instance."""
        self.declarator = declarator
        self.uses = uses
        """Every token of its name, from its declaration to the end of the arm."""
        self.name = declarations[0].variable.name
        self.type = declarations[0].variable.type
        self.leader = self
        """The first of a pair, which stands for both. Only one arm runs, so they can be one."""


class Variables:
    def __init__(self, chosen: Chosen, *, by_name: bool) -> None:
        """They pair up by name before they do by the calls that give their values, or after."""
        self._chosen = chosen
        self._code = chosen.code
        first, second = (list(self._declared_in(arm)) for arm in chosen.arms)
        self.locals = first + second
        self._require_written_names()
        for key in (*((_name, _callees) if by_name else (_callees, _name)), bool):
            self._pair(first, second, key)
        self.by_token = {use.start: each.leader for each in self.locals for use in each.uses}
        self.by_variable = {d.variable: e.leader for e in self.locals for d in e.declarations}

    @property
    def may_be_objects(self) -> bool:
        """Whether any has a type that is neither written as a pointer nor as a number."""
        written = (each.declarator for each in self.locals)
        return any(
            "*" not in self._code.spelling(each.pointers)
            and not set(self._code.spelling(each.specifiers)) <= _OF_A_NUMBER
            for each in written
        )

    def may_escape(self, local: Local) -> bool:
        """Whether later code may reach it without naming it."""
        escaped = self._chosen.subject.effects.of(*self._chosen.nodes).variables(Use.ESCAPE)
        return any(each.variable in escaped for each in local.declarations)

    def renamings(self, surfacing: list[Local], names: Names) -> list[Edit]:
        """So that those that leave their arms hide nothing, and a pair has one name."""
        edits: list[Edit] = []
        for leader in dict.fromkeys(each.leader for each in surfacing):
            own = [each for each in surfacing if each.leader is leader]
            name = own[0].name
            others = uses_of(self._code, name, self._chosen.branch.span)
            if any(self.by_token.get(each.start) is not leader for each in others):
                name = names.fresh(name)
            for local in (each for each in own if each.name != name):
                require_renamable(self._code, local.uses)
                edits += (Edit(use, name) for use in local.uses)
        return edits

    def is_constant(self, local: Local) -> bool:
        """One whose uses may need a constant, and whose declaration can be moved whole."""
        code, declarator, value = self._code, local.declarator, local.declarations[0].value
        if not value or not code.words(declarator.specifiers) & _CONSTNESS:
            return False
        needs_others = any(t.start in self._tokens for t in code.within(declarator.initializer))
        varies = (*_VARYING, ir.Call, ir.Construct)
        return not needs_others and not any(isinstance(each, varies) for each in ir.walk(value))

    def bare_declaration(self, local: Local, edits: list[Edit]) -> str:
        """Without its initialiser, unless it is a constant."""
        code, declarator = self._code, local.declarator
        if why := self._obstacle(local, declarator):
            raise RefusalError(
                local.statement.step.span, f"`{local.name}` is used later, and {why}"
            )
        if self.is_constant(local):
            return f"{code.text(declarator.specifiers)} {code.text(declarator.span, edits)};"
        name = code.text(declarator.name, edits) + code.text(declarator.bounds)
        name += "{}" * ("constexpr" in self._chosen.signature)  # Before C++20 it must have a value.
        if "auto" in code.spelling(declarator.specifiers):
            return f"{local.type.name} {name};"
        dropped = [
            Edit(Span(code.span.path, code[at].start, code[at + 1].start), "")
            for at in self._constness(declarator)
        ]
        if declarator.specifiers.end == code[code.position(declarator.span.start) - 1].end:
            type = declarator.name.between(declarator.specifiers.start, declarator.name.start)
            return f"{code.text(type, dropped)}{name};"
        words = [code[at].text for at in self._type_positions(declarator)]
        return f"{' '.join(words)} {name};"

    def _obstacle(self, local: Local, declarator: Declarator) -> str:
        code, kind = self._code, local.type.kind
        type = (declarator.specifiers, declarator.pointers, declarator.bounds)
        words = set().union(*map(code.words, type))
        opening = code.spelling(declarator.initializer)[:2]
        if special := words & (ONE_OF_A_KIND | RESTRICT):
            return f"is `{min(special)}`"
        if any(token.start in self._tokens for part in type for token in code.within(part)):
            return "its type names another variable of the arm"
        if self.is_constant(local):
            return ""
        if any(d.variable.type.kind is ir.Kind.REFERENCE for d in local.declarations):
            return "is a reference"
        if any(d.variable.type.lifetime is not ir.Lifetime.PLAIN for d in local.declarations):
            return "has a constructor"
        if opening and (kind is ir.Kind.ARRAY or opening[0] != "=" or opening[1] == "{"):
            return "its initialiser cannot be made an assignment"
        if opening and kind is ir.Kind.RECORD and self._may_overload_assignment(local.type):
            return "its type may have an `operator=` of its own"
        if "constexpr" in words or (self._constness(declarator) and _is_folded(local)):
            return "is a constant that cannot be moved by itself"
        if "auto" in words and not self._chosen.can_spell(local.type):
            return "its type is `auto`"
        if self._constness(declarator) and self._is_bound_to(local):
            return "a call could mean another overload if it were not `const`"
        return ""

    def _may_overload_assignment(self, type: ir.Type) -> bool:
        """Plain data can have one too, if it is a template or takes another type."""
        subject, name = self._chosen.subject, type.name.partition("<")[0].rpartition("::")[2]
        files = (subject.sources[path].latin1 for path in subject.files)
        return any(name in text and _ASSIGNMENT.search(text) for text in files)

    def _is_bound_to(self, local: Local) -> bool:
        """Whether its address is taken, or it is given to the user's code other than by value."""
        if self.may_escape(local):
            return True
        own = {each.variable for each in local.declarations}
        for node in (each for root in self._chosen.nodes for each in ir.walk(root)):
            if isinstance(node, ir.Lambda) and any(map(node.span.contains, local.uses)):
                return True
            bound: list[ir.Expression | None] = []
            if isinstance(node, ir.AddressOf):
                bound = [node.operand]
            elif isinstance(node, ir.Declare) and node.variable.type.kind is ir.Kind.REFERENCE:
                bound = [node.value]
            elif isinstance(node, ir.Call | ir.Construct):
                callee = callee_of(node)
                if callee and not callee.library:
                    pairs = zip(callee.parameters, node.arguments, strict=False)
                    bound = [value for to, value in pairs if to.type.kind is ir.Kind.REFERENCE]
                    bound.append(node.receiver if isinstance(node, ir.Call) else None)
            nodes = (inner for each in bound if each for inner in ir.walk(each))
            if any(isinstance(each, ir.Name) and each.variable in own for each in nodes):
                return True
        return False

    @property
    def _tokens(self) -> set[int]:
        return {use.start for each in self.locals for use in each.uses}

    def _declared_in(self, arm: list[Statement]) -> Iterator[Local]:
        code = self._code
        for statement in (each for each in arm if isinstance(each.step, Plain)):
            span = statement.step.span
            by_instance = [
                [each for node in own for each in _declarations(node)]
                for own in statement.instances
            ]
            if not any(by_instance):
                continue
            written = declarators(code, span, [each.variable for each in by_instance[0]])
            is_alone = all(len(own) == 1 for own in statement.instances)
            if not written or not is_alone or len(set(map(len, by_instance))) > 1:
                raise RefusalError(span, "this declaration is not written out plainly")
            for declarator, *declarations in zip(written, *by_instance, strict=True):
                scope = declarator.name._replace(end=arm[-1].step.span.end)
                uses = uses_of(code, declarations[0].variable.name, scope)
                yield Local(statement, declarations, declarator, uses)

    def _require_written_names(self) -> None:
        code, span = self._code, self._chosen.branch.span
        hidden = code.macros.hidden_tokens(code.spelling(span))
        for token in code.within(span):
            hidden |= set(re.findall(r"\w+", token.text)) if token.directive else set()
        for local in self.locals:
            if hidden & {local.name, PASTE}:
                raise RefusalError(local.uses[0], f"a macro or a pragma may name `{local.name}`")

    def _pair(
        self, first: list[Local], second: list[Local], key: Callable[[Local], Hashable]
    ) -> None:
        for local in first:
            if key(local) and not any(each.leader is local for each in second):
                wanted = key(local), self._type_of(local)
                free = (each for each in second if each.leader is each)
                if other := next((e for e in free if (key(e), self._type_of(e)) == wanted), None):
                    other.leader = local

    def _type_of(self, local: Local) -> Hashable:
        """As written, so that a pair has one type in every build. A constant's has its value."""
        declarator = local.declarator
        positions = [*self._type_positions(declarator), *self._code.positions(declarator.bounds)]
        value = self._code.spelling(declarator.initializer) if self.is_constant(local) else []
        types = (each.variable.type for each in local.declarations)
        return *(self._code[at].text for at in positions), *value, *types

    def _type_positions(self, declarator: Declarator) -> list[int]:
        parts = map(self._code.positions, (declarator.specifiers, declarator.pointers))
        return [at for part in parts for at in part if at not in self._constness(declarator)]

    def _constness(self, declarator: Declarator) -> list[int]:
        """The tokens that make the variable itself `const`."""
        code = self._code
        pointers = code.positions(declarator.pointers)
        stars = [at for at in pointers if not code[at].is_word]
        own = range(stars[-1], pointers.stop) if stars else code.positions(declarator.specifiers)
        depth, found = 0, []
        for at in own:
            depth += code[at].text.count("<") - code[at].text.count(">")
            if not depth and code[at].text in _CONSTNESS:
                found.append(at)
        return found


def uses_of(code: Code, name: str, span: Span) -> list[Span]:
    return [
        code.span_of(range(at, at + 1))
        for at in code.positions(span)
        if code[at].text == name and code[at - 1].text not in _QUALIFIERS
        if code[at + 1].text != "::"
    ]


def require_renamable(code: Code, uses: list[Span]) -> None:
    for invocation in code.invocations:
        inside = [each for each in uses if invocation.contains(each)]
        if inside and code.macros.hidden_tokens(code.spelling(invocation)) & {*_QUALIFIERS, PASTE}:
            raise RefusalError(
                inside[0], "this needs a new name, and may be a member's in the macro"
            )


def _declarations(node: ir.Statement) -> Iterator[ir.Declare]:
    """Several in one statement come as a block."""
    if isinstance(node, ir.Declare):
        yield node
    elif isinstance(node, ir.Block) and all(isinstance(s, ir.Declare) for s in node.statements):
        for statement in node.statements:
            yield from _declarations(statement)


def _is_folded(local: Local) -> bool:
    """Whether it is an integer that could be an array's bound, or a template's argument."""
    values = (each.value for each in local.declarations if each.value)
    is_whole = local.type.kind in (ir.Kind.INTEGER, ir.Kind.BOOL)
    return is_whole and any(not any(map(_varies, ir.walk(each))) for each in values)


def _varies(node: ir.Node) -> bool:
    if isinstance(node, ir.Name):
        return node.variable.constant_value is None
    callee = callee_of(node)
    return isinstance(node, _VARYING) or bool(callee and not callee.body and not callee.pure)


def _name(local: Local) -> Hashable:
    return local.name


def _callees(local: Local) -> Hashable:
    return tuple(filter(None, map(callee_of, ir.walk(local.declarations[0]))))
