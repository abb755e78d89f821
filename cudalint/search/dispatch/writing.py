"""The text of the variants and of the selector, which goes below the kernel."""

from collections.abc import Callable, Iterator, Sequence

from cudalint.rewrites.code import Code
from cudalint.rewrites.names import Names
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.rewrites.uses import Uses
from cudalint.search.dispatch.candidates import Candidate
from cudalint.search.dispatch.lines import Group, below, filled
from cudalint.search.dispatch.modes import Method
from cudalint.search.dispatch.signatures import (
    Definition,
    Head,
    before_default,
    for_the_host,
    may_be_in_c_block,
    specifiers_in,
    specifiers_of,
    whole_file,
)
from cudalint.search.dispatch.slicing import Cover
from cudalint.search.dispatch.support import NAMESPACE
from cudalint.source import Span
from cudalint.source.edits import Edit
from cudalint.source.generated import markers

_USES = {(True, False): "reads", (False, True): "writes", (True, True): "updates"}


class SelectorWriter:
    """Text is Latin-1, as in an `Edit`."""

    def __init__(
        self,
        subject: Subject,
        uses: Uses,
        candidates: Sequence[Candidate],
        method: Method,
        cover: Cover,
        name: str,
    ) -> None:
        self._subject, self._candidates = subject, candidates
        self._method, self._cover = method, cover
        self._specifiers = specifiers_of(uses)
        self._definition = definition = Definition(subject)
        self._layout = subject.layout_at(subject.kernel.span)
        self._margin = self._layout.margin_at(definition.code[definition.first].start)
        self._kernel = kernel = definition.code.text(subject.kernel.name_span)
        self.is_template = bool(definition.head.template)
        shared = Names(_words_around(subject), subject.macros)
        self.name = name
        self.kernel_names = [shared.fresh(f"{kernel}_variant_{n}") for n in range(len(candidates))]
        words = (x.subject.code.words(x.subject.kernel.span) for x in candidates)
        self._locals = Names(set().union(*words), subject.macros)
        self._slice, self._launch = map(self._locals.fresh, ("slice", "launch"))

    def insertion(self) -> Edit:
        definition, line_end = self._definition, self._layout.line_end
        first, last = markers(self.name, self._kernel)
        variants = map(self._variant, self.kernel_names, self._candidates)
        parts = [self._joined(first), *variants, self._joined(self._selector()), self._joined(last)]
        return below(definition.code, definition.last, (line_end * 2).join(["", *parts]))

    def prototype(self, head: Head, margin: str) -> list[str]:
        """For the selector, in the terms of one of the kernel's."""
        parameters = [for_the_host(head.text(each)) for each in head.parameters]
        words = {head.code[at].text for each in (head.template, *head.parameters) for at in each}
        launch = Names(words, head.code.macros).fresh(self._launch)
        return self._heading(head, launch, parameters, ");", margin)

    def _joined(self, lines: Sequence[str]) -> str:
        return self._margin + self._layout.joined(lines, self._margin)

    def _variant(self, name: str, candidate: Candidate) -> str:
        """Its body is copied byte for byte."""
        definition, layout = Definition(candidate.subject), self._layout
        code, head = definition.code, definition.head
        added = [f"unsigned {each}" for each in candidate.added_parameters]
        kept = [text for each in head.parameters if (text := head.text(each)) not in added]
        assert len(kept) + len(added) == len(head.parameters)
        start, closer = code[definition.first].start, code[head.closer].start
        leading = Span(head.name.path, start, head.name.start)
        *above, opening = layout.lines(code.text(leading, self._inherited(code, leading)), start)
        titles = [plan.title.encode().decode("latin-1") for plan in candidate.plans]
        lines = [
            *(f"// {title}." for title in titles or ["The original, for a slice of the grid"]),
            *above,
            *self._wrapped(
                f"{opening}{name}(", [f"{NAMESPACE}::Slice {self._slice}", *kept], ") {"
            ),
        ]
        brace, following = code[definition.body], code[definition.body + 1]
        body = code.text(code.span.between(brace.end, code[definition.last].end))
        inner = self._margin + layout.indent
        if code.source.line_bounds(brace.start) == code.source.line_bounds(following.start):
            body = layout.line_end + inner + body.lstrip(" \t")
            if not body[:-1].rstrip(" \t").endswith(("\r", "\n")):
                body = body[:-1].rstrip(" \t") + layout.line_end + self._margin + "}"
        prologue = "".join(layout.line_end + inner + each for each in self._prologue(candidate))
        between = code.text(code.span.between(closer, brace.end))
        return self._joined(lines).removesuffix(") {") + between + prologue + body

    def _inherited(self, code: Code, leading: Span) -> Iterator[Edit]:
        """The specifiers that the definition leaves to a prototype, which a copy does not have."""
        own = specifiers_in(code.words(leading))
        if missing := "".join(f"{each} " for each in self._specifiers if each not in own):
            marks = (each.start for each in code.within(leading) if each.text == "__global__")
            offset = next(marks, leading.end)
            yield Edit(leading.between(offset, offset), missing)

    def _prologue(self, candidate: Candidate) -> Iterator[str]:
        own, subject = self._slice, candidate.subject
        words = subject.code.words(subject.kernel.span)
        if self._cover is Cover.SLICE:
            yield f"if ({own}.is_empty) return;"
            if "blockIdx" in words:
                yield f"const uint3 blockIdx = {own}.block_index();"
        else:
            yield f"if (!{own}.has_this_block()) return;"
        if "gridDim" in words and self._cover is not Cover.GRID:
            yield f"const dim3 gridDim = {own}.grid;"
        for position, name in enumerate(candidate.added_parameters):
            yield f"const unsigned {name} = {own}.former_extents[{position}];"

    def _selector(self) -> list[str]:
        method, layout = self._method, self._layout
        parameters, names = self._parameters()
        alias, selector = map(self._locals.fresh, ("cd", "selector"))
        originals = (self._kernel, self.kernel_names[0])
        settings: list[str | Group] = [
            f'"{self._kernel}"',
            Group(f"{alias}::original(", [*map(self._instance, originals)], ")"),
            f"{alias}::Mode::{method.mode}",
            f"{alias}::Flow::{method.flow}",
            f"{alias}::Cover::{self._cover.name.lower()}",
        ]
        passed = dict(zip(self._definition.names, names, strict=True))
        pointers = [
            f"{alias}::{_USES[each.is_read, each.is_written]}"
            f"({_latin1(passed[each.parameter] + each.fields)})"
            for each in method.pointers
        ]
        call: list[str | Group] = [
            self._launch,
            Group(f"{alias}::arguments(", [_latin1(each) for each in names], ")"),
            *[Group("{", pointers, "}")] * bool(pointers),
        ]
        variants = [
            line for pair in enumerate(self._candidates) for line in self._entry(alias, *pair)
        ]
        inner = self._margin + layout.indent
        body = [
            f"namespace {alias} = {NAMESPACE};",
            f"static const {alias}::Selector {selector}(",
            *layout.indented([*self._wrapped("", settings, ", {", inner + layout.indent)]),
            *layout.indented([*layout.indented(variants), "});"]),
            *self._wrapped(f"{selector}.launch(", call, ");", inner),
        ]
        heading = self._heading(self._definition.head, self._launch, parameters, ")")
        usage = f"`{self.name}({{grid, block}}, ...)` for `{self._kernel}<<<grid, block>>>(...)`"
        return [f"// Call {usage}.", *layout.braced(heading, body)]

    def _entry(self, alias: str, number: int, candidate: Candidate) -> list[str]:
        steps = [f"{alias}::{each}" for each in candidate.steps]
        items: list[str | Group] = [
            f'"{_latin1(candidate.spec) or "original"}"',
            self._instance(self.kernel_names[number]),
            *[Group("{", steps, "}")] * bool(steps),
        ]
        return self._wrapped("{", items, "},", self._margin + self._layout.indent * 3)

    def _instance(self, name: str) -> str:
        arguments = self._definition.template_arguments
        return f"{name}<{', '.join(arguments)}>" if self.is_template else name

    def _parameters(self) -> tuple[list[str], list[str]]:
        """Their declarations and names. Each needs a name, which must not hide the kernel's."""
        head, names = self._definition.head, list(self._definition.names)
        code, texts = head.code, [head.text(each) for each in head.parameters]
        for position, name in enumerate(names):
            if name and name.removesuffix("...") != self._subject.kernel.name:
                continue
            fresh = self._locals.fresh(f"{name.removesuffix('...')}_value" if name else "unused")
            names[position] = fresh + "..." * name.endswith("...")
            item = head.parameters[position] if len(names) == len(texts) else range(0)
            declared = before_default(code, item)
            places = [at for at in declared if not name or code[at].text == self._kernel]
            if not places:
                raise RefusalError(head.name, "a macro makes a parameter of the kernel's own name")
            text = _latin1(fresh) if name else f"{code[places[-1]].text} {fresh}"
            texts[position] = head.text(item, (places[-1], text))
        return [for_the_host(each) for each in texts], names

    def _heading(
        self, head: Head, launch: str, parameters: list[str], end: str, margin: str | None = None
    ) -> list[str]:
        """It is seen and linked wherever the kernel is."""
        subject = self._subject
        is_static, is_inline = "static" in self._specifiers, "inline" in self._specifiers
        linkage = 'extern "C++" ' * (may_be_in_c_block(subject, head) and not is_static)
        is_shared = any(unit.path != subject.kernel.span.path for unit, _ in subject.views)
        specifier = "static " * is_static + "inline " * (is_inline or (is_static and is_shared))
        template = [linkage + head.text(head.template)] if head.template else []
        opening = f"{linkage * (not template)}{specifier}void {self.name}("
        items = [f"{NAMESPACE}::Launch {launch}", *parameters]
        return [*template, *self._wrapped(opening, items, end, margin)]

    def _wrapped(
        self, opening: str, items: Sequence[str | Group], end: str, margin: str | None = None
    ) -> list[str]:
        margin = self._margin if margin is None else margin
        return filled(opening, items, end, margin, self._layout.indent)


def selector_name(subject: Subject, is_in_project: Callable[[str], bool]) -> str:
    """No other file has it, since a second run takes every call of that name for a launch."""
    names = Names(_words_around(subject), subject.macros)
    wish = f"dispatch_{subject.code.text(subject.kernel.name_span)}"
    while is_in_project(name := names.fresh(wish)):
        pass
    return name


def _words_around(subject: Subject) -> set[str]:
    paths = {path for unit in subject.units for path in unit.files}
    return {token.text for path in paths for token in whole_file(subject, path).tokens}


def _latin1(text: str) -> str:
    return text.encode().decode("latin-1")
