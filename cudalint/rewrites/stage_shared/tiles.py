"""The shared arrays that a staging adds, and the text that all its forms have in common."""

import re
from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import NamedTuple

from cudalint import ir
from cudalint.ir import Kind
from cudalint.rewrites.declarators import RESTRICT
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.stage_shared.capacity import Capacity
from cudalint.rewrites.stage_shared.replay import declarator_of
from cudalint.rewrites.stage_shared.survey import Access, Survey
from cudalint.rewrites.steps import Block, Step
from cudalint.source import Span
from cudalint.source.edits import Edit

BARRIER = "__syncthreads();"
_QUALIFIERS = RESTRICT | {"const", "constexpr", "register"}
_COPIED_PLAINLY = (ir.Lifetime.PLAIN, ir.Lifetime.VALUE)
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w :]*", re.ASCII)


class Tile(NamedTuple):
    name: str
    element: str
    element_bytes: int
    extents: tuple[int, ...]
    axes: frozenset[int]
    """Those whose extent decided its size."""
    assumption: str
    """About its element's type, if any."""

    @property
    def bytes(self) -> int:
        return self.element_bytes * prod(self.extents)

    def at(self, indices: Iterable[object]) -> str:
        return self.name + "".join(f"[{each}]" for each in indices)


class Staged(NamedTuple):
    title: str
    edits: list[Edit]
    tiles: list[Tile]
    assumptions: Callable[[], list[str]]
    """They may take long to find, or refuse."""


class Opportunity(NamedTuple):
    """Accesses that one form of staging may suit. Only `stage` says whether that is legal."""

    accesses: Sequence[Access]
    """The first has the most reuse."""
    place: Span
    """A loop, or the accesses' statements."""
    reuse: int
    """About how many threads read each element."""
    stage: "Callable[[Workshop], Staged]"
    is_stencil: bool = False


class Workshop:
    """For one attempt at staging, in one instance."""

    def __init__(self, survey: Survey, capacity: Capacity, strip_length: int) -> None:
        self.survey = survey
        self.capacity = capacity
        self.strip_length = strip_length
        """The most that may be tried."""
        self.layout = survey.subject.layout_at(survey.code.span)
        self.names = survey.subject.names()
        self._kept_names: dict[str, str] = {}

    def local_name(self, *choices: str) -> str:
        """For a variable of the loops that load, which can all use the same."""
        if choices[0] not in self._kept_names:
            self._kept_names[choices[0]] = self.names.fresh(*choices)
        return self._kept_names[choices[0]]

    def tile(self, access: Access, extents: Iterable[int], axes: Iterable[int]) -> Tile:
        node = access.excerpt.node
        stem = access.array.variable.name + (f"_{node.name}" if isinstance(node, ir.Member) else "")
        name = self.names.fresh(f"{stem.encode().decode('latin-1')}_tile")
        type = access.type
        if type.lifetime not in _COPIED_PLAINLY or type.kind is Kind.OTHER or not type.size:
            raise RefusalError(access.span, f"a `{type.name}` cannot be kept in shared memory")
        declared = self._as_declared(access)
        element, assumption = (declared, "") if declared else self._as_resolved(access)
        return Tile(name, element, type.size, tuple(extents), frozenset(axes), assumption)

    def declarations(self, tiles: Sequence[Tile]) -> list[str]:
        """With a trap for any block that would overrun them."""
        limits = self.capacity.limits({axis for each in tiles for axis in each.axes})
        tests = [f"blockDim.{'xyz'[axis]} > {most}" for axis, most in limits.items()]
        return [
            *(f"__shared__ {each.element} {each.at(each.extents)};" for each in tiles),
            *([f"if ({' || '.join(tests)}) __trap();"] if tests else []),
        ]

    def guarded(self, conditions: Sequence[str], statement: str) -> list[str]:
        if not conditions:
            return [statement]
        head = f"if ({' && '.join(dict.fromkeys(conditions))})"
        return [head, *self.layout.indented([statement])]

    def replacing(self, first: Step, last: Step, lines: Sequence[str]) -> list[Edit]:
        """A comment that found no place in `lines` goes above them."""
        layout, code = self.layout, self.survey.code
        span = first.span._replace(end=last.span.end)
        text = " ".join(" ".join(lines).split())
        lost = [each for each in code.comments(span) if " ".join(each.text.split()) not in text]
        lines = [*(line for each in lost for line in layout.lines(each.text, each.start)), *lines]
        if not isinstance(self.survey.parents[first], Block):
            lines = layout.braced([], lines)
        keyword = next(each for each in code.within(span) if not each.directive)
        margin = layout.margin_at(keyword.start)
        if not layout.starts_line(span.start):
            return layout.replacing(span, lines, margin)
        whole = span._replace(start=code.source.line_bounds(span.start)[0])
        return layout.replacing(whole, [margin + lines[0], *lines[1:]], margin)

    def _as_declared(self, access: Access) -> str:
        """The element's type, spelt so that it follows a macro or a template; or nothing."""
        survey, variable = self.survey, access.array.variable
        element, depth = variable.type, 0
        while element.kind is Kind.ARRAY or (element.kind is Kind.POINTER and not depth):
            element, depth = element.target, depth + 1
        if element.name != access.type.name or not survey.code.span.contains(variable.span):
            return ""
        declarator = declarator_of(survey, variable)
        words = survey.code.words(declarator.specifiers)
        is_hidden = any(word in access.excerpt.scope for word in words)
        hides_const = variable.type.const_element and "const" not in survey.code.spelling(
            declarator.specifiers
        )
        marks = survey.code.spelling(declarator.span._replace(end=declarator.bounds.end))
        is_plain = marks.count("*") + marks.count("[") == depth and not is_hidden | hides_const
        return unqualified(survey, declarator.specifiers) * is_plain

    def _as_resolved(self, access: Access) -> tuple[str, str]:
        """The element's type, and what is assumed if `-D` or a template may choose another."""
        subject, name = self.survey.subject, access.type.name
        if not _PLAIN_NAME.fullmatch(name) or name in access.excerpt.scope:
            raise RefusalError(access.span, "the type of this element has no plain name")
        word, macros = name.split()[-1], subject.macros
        switches = (x for own in macros.definitions.values() for x in own if x.is_conditional)
        may_change = (
            any(word in each.name.partition("<")[2] for each in subject.instances)
            or any(word in each.tokens for each in switches)
            or any(macros.is_under_a_conditional(x) for x in ("typedef", "using"))
        )
        what = f"what is staged of `{access.array.name}` is a `{name}`"
        return name, f"{what} under every -D and template argument" * may_change


def unqualified(survey: Survey, specifiers: Span) -> str:
    code = survey.code
    dropped = [
        Edit(specifiers.between(each.start, each.end), "")
        for each in code.within(specifiers)
        if each.text in _QUALIFIERS
    ]
    return re.sub(r"[ \t\r\n]+", " ", code.text(specifiers, dropped)).strip(" ")


def named(accesses: Iterable[Access]) -> str:
    """Such as "`a` and `b`"."""
    *others, last = dict.fromkeys(f"`{each.array.name}`" for each in accesses)
    return " and ".join(filter(None, [", ".join(others), last]))


def thread_index(axis: int) -> str:
    return f"threadIdx.{'xyz'[axis]}"


def block_extent(axis: int) -> str:
    return f"blockDim.{'xyz'[axis]}"


def rank_among(axes: Sequence[int]) -> str:
    """A thread's number, counting along these axes alone."""
    first, *rest = axes
    if not rest:
        return thread_index(first)
    outer = rank_among(rest) if len(rest) == 1 else f"({rank_among(rest)})"
    return f"{outer} * {block_extent(first)} + {thread_index(first)}"


def threads_along(axes: Sequence[int]) -> str:
    return " * ".join(map(block_extent, axes))
