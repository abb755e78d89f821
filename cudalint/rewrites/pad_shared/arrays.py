"""A kernel's shared arrays, and their declarations."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from cudalint import ir
from cudalint.rewrites import legality
from cudalint.rewrites.code import Code
from cudalint.rewrites.launch_text import as_operand
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span

_ENDS_IN_A_NUMBER = re.compile(r"(|.*[\w)] ?\+ ?)([1-9]\d*)")
"""A number alone, or a sum whose last term is one."""


class SharedArray(NamedTuple):
    """One in the text, which is a variable in each instance."""

    name: str
    span: Span
    variables: tuple[ir.Variable, ...]
    owner: ir.Function | None
    """An instance of the function that declares it, if any does."""
    flat_rows: Mapping[ir.Variable, int] = {}
    """The length of the rows that the indices of a flat array imply."""

    @property
    def is_flat(self) -> bool:
        return any(rank_of(each.type) == 1 for each in self.variables)

    @property
    def rows(self) -> list[ir.Type]:
        return list(map(self.row_in, self.variables))

    def row_in(self, variable: ir.Variable) -> ir.Type:
        row = row_of(variable.type)
        return row._replace(size=self.flat_rows.get(variable, row.length) * row.target.size)

    def growth(self, variable: ir.Variable, padding: int) -> int:
        """In bytes."""
        return variable.type.size // self.row_in(variable).length * padding

    def name_position(self, code: Code) -> int | None:
        """Its span starts with the specifiers, and so holds any arrays declared before it."""
        found = (
            at for at in code.outermost(code.positions(self.span)) if code[at].text == self.name
        )
        return max(found, default=None)

    def extents(self, subject: Subject) -> list[Span]:
        """What stands between the brackets of its declaration."""
        ranks = {rank_of(each.type) for each in self.variables}
        if not all(each.type.size for each in self.variables):
            raise RefusalError(self.span, f"the launch gives `{self.name}` its size")
        code = subject.code_at(self.span)
        legality.require_no_directives(code, self.span)
        at, extents = self.name_position(code), []
        while at is not None and code[at + 1].text == "[":
            extents.append(code.span_of(range(at + 2, at := code.partner(at + 1))))
        home = subject.code_at(self.owner.span) if self.owner else code
        if {len(extents)} != ranks or home.is_in_macro(extents[-1]):
            reason = f"a macro or a type alias gives the rows of `{self.name}` their length"
            raise RefusalError(self.span, reason)
        return extents


def shared_arrays(subject: Subject) -> list[SharedArray]:
    found = defaultdict(list)
    for variable in shared_variables(subject.functions):
        if variable.type.kind is ir.Kind.ARRAY and variable.span.path in subject.files:
            found[variable.name, variable.span].append(variable)
    arrays = []
    for (name, span), variables in found.items():
        owners = (each for each in subject.functions if each.body and each.span.contains(span))
        owner = max(owners, key=lambda each: each.span.start, default=None)
        arrays.append(SharedArray(name, span, tuple(variables), owner))
    return arrays


def shared_variables(functions: list[ir.Function]) -> list[ir.Variable]:
    named = (node.variable for node in ir.nodes_in(functions) if isinstance(node, ir.Name))
    return [each for each in dict.fromkeys(named) if each.space is ir.Space.SHARED]


def rank_of(type: ir.Type) -> int:
    return 1 + rank_of(type.target) if type.kind is ir.Kind.ARRAY else 0


def row_of(type: ir.Type) -> ir.Type:
    return row_of(type.target) if type.target.kind is ir.Kind.ARRAY else type


def is_part_of(array: ir.Type, part: ir.Type) -> bool:
    """Clang moves a `volatile` between an array and its elements, so that is left out."""
    return part._replace(is_volatile=False) == array.target._replace(is_volatile=False)


def lengthened(code: Code, length: Span, padding: int) -> str:
    text = code.text(length)
    operand = as_operand(code, length, of_a_sum=True)
    if operand == text and (ending := _ENDS_IN_A_NUMBER.fullmatch(text)):
        return f"{ending[1]}{int(ending[2]) + padding}"
    return f"{operand} + {padding}"
