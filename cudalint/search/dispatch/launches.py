"""Sending a kernel's launches through its selector, and declaring that wherever the kernel is."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.effects import Effects, Use
from cudalint.rewrites.code import Code
from cudalint.rewrites.launch_text import launch_text, preceded
from cudalint.rewrites.names import Names, NamesByFile
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Launch, Uses, leading_positions
from cudalint.search.dispatch.lines import below
from cudalint.search.dispatch.regions import fields_of
from cudalint.search.dispatch.signatures import head_of, whole_file
from cudalint.search.dispatch.support import NAMESPACE
from cudalint.search.dispatch.writing import SelectorWriter
from cudalint.source.edits import Edit

_ONLY_FOR_CUDA = "#ifdef __CUDACC__"
"""A C or C++ compiler may read the same header."""


class Redirection(NamedTuple):
    edits: list[Edit]
    changed: int
    notes: list[str]


def redirected(subject: Subject, uses: Uses, selector: str, *, is_template: bool) -> Redirection:
    """A launch that cannot be changed is still right, since the original stays."""
    edits, obstacles, names = [], [], NamesByFile()
    for launch in uses.launches:
        try:
            _require_reachable(subject, launch, is_template=is_template)
            edits += _call(subject, launch, selector, names.of(launch.code))
        except RefusalError as error:
            obstacles.append(RefusalError(launch.name, error.reason))
    if obstacles and not edits:
        raise obstacles[0]
    notes = [
        f"the launch at {os.path.basename(each.span.path)}:{subject.line_of(each.span)} still runs "
        f"the original: {each.reason}"
        for each in obstacles
    ]
    if not uses.launches:
        notes.append(f"no launch was found, so call `{selector}` yourself")
    return Redirection(edits, len(uses.launches) - len(obstacles), notes)


def prototype_edits(subject: Subject, uses: Uses, writer: SelectorWriter) -> Iterator[Edit]:
    for _, name, is_instantiation in uses.declarations:
        if is_instantiation or name == subject.kernel.name_span:
            continue
        uses.require_unshared(name)
        code = whole_file(subject, name.path)
        head, layout = head_of(code, name), subject.layout_at(name)
        end, margin = _semicolon(code, head.closer + 1), layout.margin_at(name.start)
        text = layout.joined(writer.prototype(head, margin), margin)
        first = end + 1 + (code[end + 1].text.strip() == _ONLY_FOR_CUDA)
        following = range(first, _semicolon(code, first) + 1)
        if any(
            code.spelling(code.span_of(range(at, at + 3))) == [writer.name, "(", NAMESPACE]
            for at in code.outermost(following)
        ) and not any(code[at].text == "{" or code[at].directive for at in following):
            yield Edit(code.span_of(following), text)
            continue
        lines = [margin + text]
        if not name.path.endswith(".cu"):
            lines = [_ONLY_FOR_CUDA, *lines, "#endif"]
        yield below(code, end, layout.line_end.join(["", *lines]))


def _semicolon(code: Code, start: int) -> int:
    rest = code.outermost(range(start, len(code.tokens)))
    return next((at for at in rest if code[at].text == ";"), len(code.tokens))


def _require_reachable(subject: Subject, launch: Launch, *, is_template: bool) -> None:
    """That the selector can be called from there."""
    if any(each.on_device for each in _functions_round(subject, launch)):
        raise RefusalError(launch.name, "device code cannot call the selector")
    for unit in (x.unit for x in subject.usage.callers if launch.name.path in x.unit.files):
        if is_template and subject.kernel.span.path not in unit.files:
            reason = "this file does not see the template's definition, and so nor the selector's"
            raise RefusalError(launch.name, reason)
        for mention in unit.mentions:
            code = whole_file(subject, mention.span.path)
            if [code[at].text for at in leading_positions(code, mention.span)][-1:] == ["using"]:
                reason = "a using-declaration may bring in the kernel here, but not its selector"
                raise RefusalError(launch.name, reason)


def _call(subject: Subject, launch: Launch, selector: str, names: Names) -> list[Edit]:
    """`k<<<shape>>>(values)` becomes `selector({shape}, values)`."""
    code, text = launch.code, launch_text(launch)
    if text.arguments is None:
        raise RefusalError(launch.name, "its arguments are in an array of pointers")
    first, opener = code.position(text.grid.start), code.partner(code.position(text.span.end) - 1)
    before, after = _chevron(code, first - 1), _chevron(code, opener - 1)
    opening = code.span.between(code[before - 1].end, code[first].start)
    closing = code.span.between(code[after - 1].end, code[opener].end)
    if code.comments(opening) or code.comments(closing):
        opening, closing = (
            code.span_of(range(before, first)),
            code.span_of(range(after, opener + 1)),
        )
    is_broken = code.source.latin1[closing.end].isspace()
    comma = ("," if is_broken else ", ") * bool(code.within(text.arguments))
    name = Edit(launch.name, selector)
    shape = code.text(code.span.between(opening.end, closing.start))
    whole = code.span.between(opening.start, closing.end)
    own = shape.partition(".")[0]
    if shape == fields_of(own) and f"{NAMESPACE}::Launch {own}" in code.source.latin1:
        return [name, Edit(whole, f"({own}{comma}")]
    if not _may_interfere(subject, launch):
        return [name, Edit(opening, "({"), Edit(closing, f"}}{comma}")]
    layout, own = subject.layout_at(text.span), names.fresh("launch")
    lines = layout.lines(f"const {NAMESPACE}::Launch {own}{{{shape}}};", text.span.start)
    return preceded(launch, layout, lines, [name, Edit(whole, f"({own}{comma}")])


def _chevron(code: Code, last: int) -> int:
    """The position where the three signs that end at `last` start. They may have spaces between."""
    first, length = last, len(code[last].text)
    while length < len("<<<"):
        first -= 1
        length += len(code[first].text)
    if length > len("<<<"):
        raise RefusalError(code.span_of(range(first, last + 1)), "its angle brackets run together")
    return first


def _may_interfere(subject: Subject, launch: Launch) -> bool:
    """A launch's shape is evaluated before its arguments, but a call's arguments in any order."""
    bodies = (each.body for each in _functions_round(subject, launch) if each.body)
    exposed = subject.effects.of(*bodies).variables(Use.ESCAPE)
    for _, node in launch.nodes:
        shape = subject.effects.of(node.grid, node.block, node.shared, node.stream)
        values = subject.effects.of(*node.arguments or ())
        if _disturbs(shape, values, exposed) or _disturbs(values, shape, exposed):
            return True
    return False


def _disturbs(writer: Effects, other: Effects, exposed: set[ir.Variable]) -> bool:
    """The `exposed` variables can be reached through pointers, and so count as memory."""
    written = writer.variables(Use.WRITE)
    writes_memory = writer.changes_memory or not written.isdisjoint(exposed)
    uses_memory = other.loads or other.changes_memory or not exposed.isdisjoint(other.uses)
    return (writes_memory and uses_memory) or not written.isdisjoint(other.uses)


def _functions_round(subject: Subject, launch: Launch) -> list[ir.Function]:
    """More than one where the launch is in a lambda or a template."""
    roots = (root for caller in subject.usage.callers for root in caller.unit.launchers)
    reached = dict.fromkeys(each for root in roots for each in ir.reachable(root))
    return [each for each in reached if each.span.contains(launch.name)]
