"""Asking nvcc to unroll."""

import re

from cudalint.rewrites.loops.choosing import Chosen
from cudalint.rewrites.loops.pragmas import unroll_pragma_of
from cudalint.rewrites.loops.writing import with_space_before
from cudalint.rewrites.rewrite import Plan, RefusalError
from cudalint.source.edits import Edit

_UNINDENTED = re.compile(r"[\r\n]#\s*pragma\s+unroll")


def with_pragma(chosen: Chosen, factor: int | None) -> Plan:
    """No factor means in full."""
    pragma = f"#pragma unroll {factor or ''}".strip()
    present = unroll_pragma_of(chosen)
    if not all(token.directive for token in chosen.prefix):
        raise RefusalError(chosen.span, "this loop's pragma comes from a macro")
    if present and present.factor == str(factor or ""):
        raise RefusalError(present.span, f"this loop has `{pragma}` already")
    edit = Edit(present.span, pragma) if present else _inserted(chosen, pragma)
    return Plan(f"Unroll the loop with `{pragma}`", (edit,))


def _inserted(chosen: Chosen, pragma: str) -> Edit:
    layout, span = chosen.layout, chosen.span
    margin = layout.margin_at(span.start)
    if not layout.starts_line(span.start):
        space = with_space_before(chosen)._replace(end=span.start)
        margin += layout.indent
        return Edit(space, layout.joined(["", pragma, ""], margin) + margin)
    line_start = chosen.code.source.line_bounds(span.start)[0]
    if _UNINDENTED.search(chosen.code.source.latin1):
        margin = ""
    return Edit(span.between(line_start, line_start), margin + pragma + layout.line_end)
