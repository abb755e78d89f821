"""Finding kernel definitions, and lowering the instances of each."""

import re
from typing import NamedTuple

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.context import attributes, operands
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.lowering import Lowering
from cudalint.frontend.outline import Definition, qualified_name
from cudalint.source import Span


class KernelDefinition(NamedTuple):
    cursor: Cursor
    name_at: Span
    instances: list[Cursor]

    @property
    def name(self) -> str:
        return clang.spelling(self.cursor)

    @property
    def is_template(self) -> bool:
        return self.cursor.kind == kinds.FUNCTION_TEMPLATE


def find_kernels(candidates: list[Definition]) -> list[KernelDefinition]:
    marked = [each for each in candidates if kinds.GLOBAL_ATTRIBUTE in attributes(each.cursor)]
    templates = {
        clang.canonical(cursor).declaration: KernelDefinition(cursor, name_at, [])
        for cursor, name_at in marked
        if cursor.kind == kinds.FUNCTION_TEMPLATE and _has_body(cursor)
    }
    kernels = list(templates.values())
    for cursor, name_at in marked:
        if cursor.kind == kinds.FUNCTION_TEMPLATE:
            continue
        template = templates.get(clang.canonical(clang.template_of(cursor)).declaration)
        # An explicit specialisation stands at a place of its own, and is a kernel of its own.
        if template and template.name_at == name_at:
            template.instances.append(cursor)
        elif _has_body(cursor):
            kernels.append(KernelDefinition(cursor, name_at, [cursor]))
    return sorted(kernels, key=lambda kernel: kernel.name_at)


def lower_kernel(lowering: Lowering, definition: KernelDefinition) -> ir.Kernel:
    instances = []
    problem = None if definition.instances else "no instantiation of the template was found"
    for cursor in definition.instances:
        function = lowering.root(cursor, on_device=True)
        if function.body is None:
            problem = function.losses[0].reason if function.losses else "its body did not parse"
            continue
        name = (
            _instance_name(cursor, definition.cursor) if definition.is_template else function.name
        )
        instances.append(ir.Instance(function, name, _max_threads(cursor)))
    name = definition.name
    return ir.Kernel(
        name,
        qualified_name(definition.cursor),
        definition.name_at._replace(end=definition.name_at.start + len(name)),
        lowering.span(definition.cursor),
        tuple(instances),
        problem,
    )


def _has_body(function: Cursor) -> bool:
    return any(child.kind == kinds.BLOCK for child in clang.children(function))


def _instance_name(function: Cursor, template: Cursor) -> str:
    parameters = (
        each for each in clang.children(template) if each.kind in kinds.TEMPLATE_PARAMETERS
    )
    spelled = map(_argument, clang.template_arguments(function), parameters)
    arguments = re.sub(r"\(lambda at .*?\)", "lambda", ", ".join(spelled))
    return f"{clang.spelling(function)}<{arguments}>"


def _argument(text: str, parameter: Cursor) -> str:
    """Libclang gives a `bool` or an enumerator as a bare number."""
    type = clang.canonical_type(clang.type_of(parameter))
    if parameter.kind == kinds.VALUE_PARAMETER and type.kind == kinds.BOOL_TYPE:
        return "false" if text == "0" else "true"
    if parameter.kind == kinds.VALUE_PARAMETER and type.kind == kinds.ENUM_TYPE:
        return f"({clang.type_spelling(type)}){text}"
    return text


def _max_threads(kernel: Cursor) -> int | None:
    for child in clang.children(kernel):
        if child.kind == kinds.ANNOTATION and clang.spelling(child) == "launch_bounds":
            for bound in map(clang.evaluate, operands(child)[:1]):
                return bound if isinstance(bound, int) and bound > 0 else None
    return None
