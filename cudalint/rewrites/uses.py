"""Accounting for every token in the project that names a kernel."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.trace import LaunchSite
from cudalint.rewrites.code import Code
from cudalint.rewrites.macros import PASTE, Macros
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Caller, Subject
from cudalint.source import Span

_QUERIES = ("cudaFuncSet", "cudaFuncGet", "cudaOccupancy")
"""These take a kernel without launching it."""


class Launch(NamedTuple):
    """One in the text, which a template on the host may make several times."""

    code: Code
    """Of its whole file."""
    name: Span
    nodes: list[tuple[ir.Function, ir.Launch]]
    estimates: list[LaunchSite]
    files: frozenset[str]
    """Those of its translation unit."""


class Declaration(NamedTuple):
    """A prototype, an explicit instantiation, or the definition."""

    code: Code
    name: Span
    is_instantiation: bool

    @property
    def span(self) -> Span:
        """On both sides of the name, short of the body, and across any `#if`."""
        code = self.code
        first = end = code.position(self.name.start)
        while code[first - 1].text not in ("", ";", "{", "}"):
            first -= 1
        while code[end].text not in ("", ";", "{"):
            end = (code.partner(end) if code[end].text == "(" else end) + 1
        return code.span_of(range(first, min(end, len(code.tokens))))


class Uses:
    def __init__(self, subject: Subject) -> None:
        """It refuses if the kernel is, or may be, used in any other way."""
        self._subject = subject
        self._name = subject.kernel.name
        self._launches: dict[Span, Launch] = {}
        self._declarations: dict[Span, Declaration] = {}
        self.overload: Span | None = None
        """A declaration of another function with the same name."""
        usage = subject.usage
        self._strangers = dict(usage.strangers)
        self._foreign: dict[Span, str] = {}
        """The tokens that stand for something else in some unit, with that unit."""
        for span, reason in usage.doubts:
            raise RefusalError(span, reason)
        mentions = [each for caller in usage.callers for each in caller.unit.mentions]
        own = (each.symbol for each in mentions if each.span == subject.kernel.name_span)
        self._symbol = next(own, "")
        self._symbols = {self._symbol, *(each.function.symbol for each in subject.instances)} - {""}
        if not self._symbol:
            raise RefusalError(subject.kernel.name_span, "a macro makes this kernel's name")
        for caller in usage.callers:
            self._account_for(caller)
        for launch in self.launches:
            self.require_unshared(launch.name)
        for outer, inner in pairwise(self.launches):
            if outer.nodes[0][1].span.contains(inner.name):
                raise RefusalError(inner.name, "this launch is written inside another")

    @property
    def launches(self) -> list[Launch]:
        return [self._launches[span] for span in sorted(self._launches)]

    @property
    def declarations(self) -> list[Declaration]:
        return [self._declarations[span] for span in sorted(self._declarations)]

    def require_unshared(self, name: Span) -> None:
        """That no other program has the same text, for a kernel of its own."""
        if unit := self._foreign.get(name) or self._strangers.get(name.path):
            where = os.path.basename(unit)
            raise RefusalError(name, f"in {where} this may stand for another `{self._name}`")

    def _account_for(self, caller: Caller) -> None:
        unit, subject = caller.unit, self._subject
        macros = subject.macros_in(unit.files)
        self._require_no_pasting(macros)
        self._require_no_specialisation(unit)
        if any(self._is_namesake(each) for each in unit.mentions):
            self._foreign |= dict.fromkeys((each.span for each in unit.mentions), unit.path)
            return
        codes: dict[str, Code] = {}
        named = _naming(unit, self._name)
        for mention in unit.mentions:
            source = subject.sources[mention.span.path]
            if source.path not in codes:
                codes[source.path] = Code(source, Span(source.path, 0, len(source.data)), macros)
            uses = [use for span in named if span.contains(mention.span) for use in named[span]]
            self._account_for_token(caller, codes[source.path], mention, uses)
        for span, uses in named.items():
            is_written = any(span.contains(each.span) for each in unit.mentions)
            if not is_written and any(use.function.symbol in self._symbols for use in uses):
                raise RefusalError(span, "a macro names the kernel here, and is never edited")

    def _is_namesake(self, mention: ir.Mention) -> bool:
        """Whether the unit has a definition of its own, and so belongs to another program."""
        home = self._subject.kernel.name_span
        is_elsewhere = mention.definition is not None and mention.definition.path != home.path
        return mention.symbol == self._symbol and is_elsewhere

    def _account_for_token(
        self, caller: Caller, code: Code, mention: ir.Mention, uses: "list[_Use]"
    ) -> None:
        span = mention.span
        ours = [use for use in uses if mention.symbol or use.function.symbol in self._symbols]
        if (
            mention.role == "other"
            or mention.symbol not in ("", self._symbol)
            or (uses and not ours)
        ):
            self._foreign[span] = caller.unit.path
            if mention.role == "declaration" and _scope_of(mention.symbol) == _scope_of(
                self._symbol
            ):
                self._note_overload(mention)
            return
        if not uses and [code[at].text for at in leading_positions(code, span)][-1:] == ["using"]:
            return
        if len(ours) < len(uses):
            raise RefusalError(span, f"this names more than one `{self._name}`")
        is_instantiation = not uses and _is_instantiation(code, span)
        if mention.role == "declaration" or is_instantiation:
            self._declarations[span] = Declaration(code, span, is_instantiation)
        elif not uses:
            raise RefusalError(span, f"`{self._name}` is named {_obstacle(code, span)}")
        for use in uses:
            if isinstance(use.parent, ir.Launch) and use.parent.kernel.span == use.span:
                empty = Launch(code, span, [], [], caller.unit.files)
                launch = self._launches.setdefault(span, empty)
                launch.nodes.append((use.owner, use.parent))
                launch.estimates.extend(s for s in caller.launches if s.span == use.parent.span)
            elif not ((callee := callee_of(use.parent)) and _is_query(callee)):
                reason = "the kernel is used as a pointer, and a launch through that is not updated"
                raise RefusalError(span, reason)

    def _note_overload(self, mention: ir.Mention) -> None:
        """One that nothing defines may be the kernel, with a type that did not parse."""
        if mention.definition is None and not self._subject.usage.has_rivals:
            reason = f"this may be the kernel, or another `{self._name}` that is not defined here"
            raise RefusalError(mention.span, reason)
        self.overload = mention.span

    def _require_no_pasting(self, macros: Macros) -> None:
        for definitions in macros.definitions.values():
            for each in definitions:
                if each.span and PASTE in each.body and self._may_paste(each.body, each.parameters):
                    raise RefusalError(each.span, f"this macro may put `{self._name}` together")

    def _may_paste(self, body: str, parameters: tuple[str, ...] | None) -> bool:
        for chain in re.findall(r"\w+(?:\s*##\s*\w+)+", body):
            pieces = re.findall(r"\w+", chain)
            pattern = "".join(r"\w*" if each in (parameters or ()) else each for each in pieces)
            is_specific = any(each not in (parameters or ()) and each.strip("_") for each in pieces)
            if is_specific and re.fullmatch(pattern, self._name):
                return True
        return False

    def _require_no_specialisation(self, unit: ir.Unit) -> None:
        """One launch in the text could then reach either body."""
        home = self._subject.kernel.name_span
        others = {each.name_span for each in unit.kernels} - {home}
        for mention in unit.mentions:
            if mention.span in others and mention.symbol == self._symbol:
                reason = "this shares its template, and so perhaps its launches, with another body"
                raise RefusalError(mention.span, reason)


class _Use(NamedTuple):
    span: Span
    function: ir.Function
    parent: ir.Node
    owner: ir.Function


def _naming(unit: ir.Unit, name: str) -> dict[Span, list[_Use]]:
    """The nodes that name a function of this name."""
    found = defaultdict(list)
    for owner in dict.fromkeys(each for root in unit.launchers for each in ir.reachable(root)):
        for parent in ir.nodes_in([owner]):
            for node in ir.children(parent):
                if isinstance(node, ir.FunctionName) and node.function.name == name:
                    found[node.span].append(_Use(node.span, node.function, parent, owner))
    return found


def _scope_of(symbol: str) -> list[str]:
    return re.findall(r"@N@\w+", re.split(r"@FT?@", symbol)[0])


def _is_query(function: ir.Function) -> bool:
    return function.library and function.name.startswith(_QUERIES)


def leading_positions(code: Code, name: Span) -> Iterator[int]:
    """Back from a declaration's name to its start."""
    position = code.position(name.start) - 1
    while position >= 0 and code[position].text not in ";{}" and not code[position].directive:
        yield position
        position -= 1


def _is_instantiation(code: Code, name: Span) -> bool:
    """`template __global__ void k<float>(float*);`, of which libclang shows nothing."""
    words = [code[at].text for at in leading_positions(code, name)][::-1]
    words = words[words[:1] == ["extern"] :]
    return code.spelling(name) != [] and words[:1] == ["template"] and words[1:2] != ["<"]


def _obstacle(code: Code, span: Span) -> str:
    if code[code.position(span.start + 1) - 1].directive == "define":
        return "in a macro's body, which is never edited"
    if not code.within(span) or code.macros.switches_of(span):
        return "under an `#if` that is off or in code that did not parse, so cannot be updated"
    return "in code that did not parse or is never instantiated, so cannot be updated"
