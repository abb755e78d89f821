"""Making up instantiations for template kernels that have none."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from cudalint import ir
from cudalint.frontend import kinds
from cudalint.frontend import libclang as clang
from cudalint.frontend.context import Context
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.outline import qualified_name
from cudalint.frontend.parse import ParseOptions
from cudalint.ir import Kind

_TYPES = ("float", "int")
_VALUES = ((32, "true"), (1, "false"))
"""Far apart, so that a finding which holds for both is unlikely to come from the guess."""
_INDEX_TYPE_NAME = re.compile(r"idx|index|offset|size|int", re.IGNORECASE)


def instantiations(context: Context, templates: list[Cursor]) -> bytes:
    """Declarations that, appended to the translation unit, instantiate each of `templates`."""
    names = dict.fromkeys(
        f"{qualified_name(template)}<{', '.join(_arguments(context, template, type, *values))}>"
        for template, type, values in product(templates, _TYPES, _VALUES)
    )
    return _declarations(names, "guess")


def given_instantiations(templates: list[Cursor], options: ParseOptions) -> list[tuple[str, bytes]]:
    """Those that the settings ask for: each one's name, and a declaration to append."""
    names = dict.fromkeys(
        f"{qualified_name(template)}<{arguments}>"
        for template in templates
        for name, arguments in options.instantiations
        if name in (qualified_name(template), clang.spelling(template))
    )
    return [(name, _declarations([name], f"given_{n}")) for n, name in enumerate(names)]


def _declarations(names: Iterable[str], kind: str) -> bytes:
    lines = (f"auto* __cudalint_{kind}_{n} = &{name};" for n, name in enumerate(names))
    return "\n".join(["", "", *lines, ""]).encode(errors="replace")


def best_guesses(kernel: ir.Kernel) -> ir.Kernel:
    """Keeps the guesses that lose the least, and of those the ones for a single element type."""

    def rank(instance: ir.Instance) -> tuple[bool, bool]:
        lossy = any(function.losses for function in ir.reachable(instance.function))
        return lossy, _TYPES[0] not in instance.name

    if not kernel.instances:
        return kernel._replace(
            problem="nothing instantiates it, and no guess at its arguments fits"
        )
    best = min(map(rank, kernel.instances))
    kept = tuple(each._replace(guessed=True) for each in kernel.instances if rank(each) == best)
    return kernel._replace(instances=kept, problem=None)


def _arguments(
    context: Context, template: Cursor, type: str, number: int, truth: str
) -> Iterator[str]:
    for parameter in clang.children(template):
        if parameter.kind not in kinds.TEMPLATE_PARAMETERS:
            continue
        written = context.code(context.span(parameter))
        if b"=" in written or b"..." in written:
            return
        if parameter.kind != kinds.VALUE_PARAMETER:
            yield "int" if _INDEX_TYPE_NAME.search(clang.spelling(parameter)) else type
        elif (declared := context.types.of(parameter)).kind is Kind.BOOL:
            yield truth
        elif clang.canonical_type(clang.type_of(parameter)).kind == kinds.ENUM_TYPE:
            yield f"{declared.name}({int(truth == 'false')})"
        else:
            yield str(number)
