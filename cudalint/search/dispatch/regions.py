"""Finding what an earlier `dispatch` wrote and taking it back, so that it can be written afresh."""

from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.rewrites.code import Code
from cudalint.rewrites.macros import Macros
from cudalint.rewrites.rewrite import RefusalError
from cudalint.search.dispatch.signatures import closing_angle
from cudalint.search.dispatch.support import HEADER
from cudalint.source import SourceFile, Span
from cudalint.source.edits import Edit
from cudalint.source.generated import markers_in


class Region(NamedTuple):
    selector: str
    kernel: str
    span: Span
    """With the blank line above it."""


def regions_in(source: SourceFile) -> Iterator[Region]:
    for begin, end in markers_in(source):
        if not end:
            place = Span(source.path, *begin.span(1))
            raise RefusalError(place, f"the `// END {begin[1]}` that closed this is gone")
        yield Region(begin[1], begin[2], Span(source.path, begin.start(), end.end()))


def is_generated(kernel: ir.Kernel, source: SourceFile) -> bool:
    regions = regions_in(source)
    return source.path.endswith(HEADER) or any(x.span.contains(kernel.span) for x in regions)


def region_of(kernel: ir.Kernel, kernels: list[ir.Kernel], source: SourceFile) -> Region | None:
    """The first below it with its name, short of any of `kernels` that has the same."""
    name = source.latin1[kernel.name_span.start : kernel.name_span.end]
    starts = (x.span.start for x in kernels if (x.name, x.span.path) == (kernel.name, source.path))
    limit = min((each for each in starts if each > kernel.span.start), default=len(source.data))
    below = (x for x in regions_in(source) if kernel.span.end <= x.span.start < limit)
    return next((each for each in below if each.kernel == name), None)


def undoing(region: Region, source: SourceFile) -> Iterator[Edit]:
    """For one file. Prototypes stay, and so every line above the region keeps its number."""
    if source.path == region.span.path:
        yield Edit(region.span, "")
    elif any(each.selector == region.selector for each in regions_in(source)):
        return
    code = Code(source, Span(source.path, 0, len(source.data)), Macros([], ()))
    for at, token in enumerate(code.tokens):
        name = code.span.between(token.start, token.end)
        if token.text != region.selector or region.span.contains(name):
            continue
        opener = closing_angle(code, at + 1) + 1 if code[at + 1].text == "<" else at + 1
        if code[opener].text == "(" and code[at - 1].text != "void":
            yield Edit(name, region.kernel)
            yield _as_a_launch(code, opener)


def fields_of(launch: str) -> str:
    """Those of one of the header's `Launch` objects, as they would stand between chevrons."""
    return ", ".join(f"{launch}.{each}" for each in ("grid", "block", "shared_bytes", "stream"))


def _as_a_launch(code: Code, opener: int) -> Edit:
    closer = code.partner(opener)
    shape, *values = code.split(range(opener + 1, closer), ",")
    text = code.text(code.span_of(shape))
    if text.startswith("{") and code.partner(shape.start) == shape.stop - 1:
        text = text[1:-1]
    elif len(shape) == 1:
        text = fields_of(text)
    else:
        reason = "this call's first argument is read as a launch only in braces, or as a name"
        raise RefusalError(code.span_of(shape), reason)
    end = code[shape.stop - (not values)].end
    end += bool(values) and code.source.latin1[end] == " "
    return Edit(code.span.between(code[opener].start, end), f"<<<{text}>>>(")
