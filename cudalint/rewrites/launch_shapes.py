"""A launch's grid and block as they are written, for the rewrites that change them."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from cudalint import ir
from cudalint.rewrites.code import Code
from cudalint.rewrites.host_constants import HostConstants
from cudalint.rewrites.launch_text import as_operand
from cudalint.rewrites.layout import Layout
from cudalint.rewrites.names import NamesByFile
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Launch, Uses
from cudalint.source import Span

Part: TypeAlias = Literal["grid", "block"]


class WrittenExtent(NamedTuple):
    span: Span
    types: frozenset[ir.Type]
    """In each instance of the function that launches."""


class NamedShape(NamedTuple):
    name: str
    setup: tuple[str, ...]
    """The lines that declare it, unless it had a name already."""


class ShapeNames:
    """Gives a `dim3` a name, so that its fields can be read."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._names = NamesByFile()
        self._given: dict[Span, str] = {}

    def named(
        self, code: Code, span: Span, nodes: Sequence[ir.Expression], wish: str, *, can_repeat: bool
    ) -> NamedShape:
        name = as_operand(code, span)
        if can_repeat and all(map(_is_plain_shape, nodes)) and not name.startswith("("):
            return NamedShape(name, ())
        if span not in self._given:
            self._given[span] = self._names.of(code).fresh(wish)
        name = self._given[span]
        line = f"const dim3 {name} = {code.text(span)};"
        return NamedShape(name, tuple(self._subject.layout_at(span).lines(line, span.start)))


def written_extents(code: Code, span: Span, nodes: Sequence[ir.Expression]) -> list[WrittenExtent]:
    """The numbers in `256` or `dim3(32, rows)`, from x on; none for any other spelling."""
    positions = code.positions(span)
    items = [positions]
    if code.spelling(span)[:2] == ["dim3", "("] and code.partner(positions[1]) == positions[-1]:
        items = code.split(range(positions.start + 2, positions.stop - 1), ",")
    elif "dim3" in code.words(span):
        return []
    return [] if "{" in code.spelling(span) else extents_among(code, items, nodes)


def extents_among(
    code: Code, items: Sequence[range], nodes: Sequence[ir.Expression]
) -> list[WrittenExtent]:
    """None unless the tokens of each of `items` are one argument of the `dim3` that is made."""
    if not all(items):
        return []
    spans, types = [code.span_of(item) for item in items], []
    for node in map(without_casts, nodes):
        if not isinstance(node, ir.Construct) or len(node.arguments) != len("xyz"):
            return []
        written = [each for each in node.arguments if code.span.contains(each.span)]
        if len(written) != len(items) or not all(
            map(Span.contains, spans, (each.span for each in written))
        ):
            return []
        types.append([_written_type(code, each) for each in written])
    return list(map(WrittenExtent, spans, map(frozenset, zip(*types, strict=True))))


def proved_extents(
    subject: Subject, launch: Launch, part: Part, axis: int, written: Span
) -> list[int]:
    """One for each instance of the function that launches, or none. `written` is its text."""
    extents = [
        HostConstants(subject, launch, function).extent(getattr(node, part), axis, written)
        for function, node in launch.nodes
    ]
    return [each for each in extents if each] * (None not in extents)


def without_casts(node: ir.Expression) -> ir.Expression:
    while isinstance(node, ir.Cast):
        node = node.operand
    return node


def ending_the_program(subject: Subject, layout: Layout, test: str, need: str) -> list[str]:
    """A check for the host to make before a launch."""
    name = subject.kernel.name.encode().decode("latin-1")
    return layout.braced([f"if ({test})"], [f'fputs("{name}: {need}\\n", stderr);', "abort();"])


def unseen_launches(subject: Subject, uses: Uses) -> Iterator[str]:
    """What must be assumed if the launches that were found are to be all that there are."""
    name = subject.kernel.name
    is_in_header = any(unit.path != subject.kernel.span.path for unit, _ in subject.views)
    is_exported = is_in_header or any(each.function.is_exported for each in subject.instances)
    if uses.launches and is_exported:
        yield f"nothing outside the project's files launches `{name}`"
    yield from unseen_kernels(subject, uses)


def unseen_kernels(subject: Subject, uses: Uses) -> Iterator[str]:
    """What must be assumed if a launch that is edited is to reach no other code."""
    name = subject.kernel.name
    if uses.overload and subject.macros.has_conditionals:
        yield f"no other -D makes a launch choose another overload of `{name}`"
    # A template that launches a template may be given other arguments under an `#if`.
    is_template = subject.instances[0].name != name
    for launch in uses.launches:
        for function in _generic_launchers(launch) if is_template else ():
            yield f"no other -D gives `{function.name}` other template arguments"


def _generic_launchers(launch: Launch) -> Iterator[ir.Function]:
    for function, _ in launch.nodes:
        if ">" in function.symbol and launch.code.macros.is_under_a_conditional(function.name):
            yield function


def _written_type(code: Code, node: ir.Expression) -> ir.Type:
    """Before its conversion to `unsigned`, which a constant has already been through."""
    if isinstance(node, ir.Cast) and node.span == node.operand.span:
        return node.operand.type
    if isinstance(node, ir.Constant):
        spelled = {*code.spelling(node.span), *code.words(node.span)}
        return ir.UNKNOWN if any("." in each for each in spelled) else node.type
    return node.type


def _is_plain_shape(node: ir.Expression) -> bool:
    node = without_casts(node)
    return isinstance(node, ir.Name | ir.Member) and node.type.name == "dim3"
