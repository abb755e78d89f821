"""The user's macros, with every definition that any configuration could give them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from cudalint.source import SourceFile, Span
from cudalint.source.tokens import tokens

_DEFINE = re.compile(r"\s*#\s*define\s+([\w$]+)(\([^)]*\))?(.*)", re.DOTALL)
_CONDITIONAL = re.compile(r"\s*#\s*(if|el|endif)")
_INCLUDE = re.compile(r'\s*#\s*include\s*["<](?:[^">]*[/\\])?([^">]+)')
_GUARD = re.compile(r"\s*#\s*(?:ifndef\s+|if\s*!\s*defined\s*\(?\s*)(\w+)\W*")
_WORD = re.compile(r"(?<![\w$])[A-Za-z_$][\w$]*")
PASTE = "##"


class Definition(NamedTuple):
    parameters: tuple[str, ...] | None
    """None for a macro without brackets."""
    body: str
    span: Span | None
    """None for one from `-D`."""
    is_conditional: bool

    @property
    def tokens(self) -> list[str]:
        """With `##` for either of the operators that work on an argument's spelling."""
        pieces = tokens(re.sub(r"#+", " @ ", self.body))
        return [PASTE if each.text == "@" else each.text for each in pieces]


class Macros:
    def __init__(self, files: Sequence[SourceFile], defines: Iterable[str]) -> None:
        self._files = files
        self._defines = defines
        self._arms: list[Span] = []
        self._inclusions: dict[str, list[tuple[Span, bool]]] = defaultdict(list)
        """By a header's name, each with whether a conditional holds it."""

    def __contains__(self, name: object) -> bool:
        return name in self.definitions

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for define in self._defines:
            head, is_set, body = define.partition("=")
            if parts := _DEFINE.match(f"#define {head} {body if is_set else 1}"):
                found[parts[1]].append(_definition(parts, None, is_conditional=True))
        for name, definition in [each for file in self._files for each in self._read(file)]:
            if definition.span and self._inclusion_of(definition.span.path):
                definition = definition._replace(is_conditional=True)
            found[name].append(definition)
        return dict(found)

    @property
    def has_conditionals(self) -> bool:
        """Whether `-D` could change anything at all."""
        defined = [each for own in self.definitions.values() for each in own]
        return bool(self._arms) or any(each.is_conditional for each in defined)

    def takes_arguments(self, name: str) -> bool:
        return any(each.parameters is not None for each in self.definitions.get(name, ()))

    def hidden_tokens(self, words: Iterable[str]) -> set[str]:
        """All that the macros among `words` may bring in, besides their arguments."""
        found: set[str] = set()
        waiting = [word for word in words if word in self]
        while waiting:
            for definition in self.definitions[waiting.pop()]:
                fresh = set(definition.tokens) - set(definition.parameters or ()) - found
                found |= fresh
                waiting += [word for word in fresh if word in self]
        return found

    def switchable(self, words: Iterable[str]) -> list[str]:
        """Of `words` and what they bring in, the macros that `-D` can change."""
        return [
            name
            for name in sorted({*words, *self.hidden_tokens(words)})
            if any(each.is_conditional for each in self.definitions.get(name, ()))
        ]

    def switches_of(self, span: Span, *, through_includes: bool = True) -> list[str]:
        """The macros tested by the conditionals round `span`, other than an include guard."""
        _ = self.definitions
        text = next((file.latin1 for file in self._files if file.path == span.path), "")
        tests = (
            line[0].partition("#")[2]
            for arm in self._arms
            if arm.contains(span)
            for line in re.finditer(r"(?m)^\s*#\s*(?:el)?if.*", text[arm.start : span.start])
        )
        words = {word for test in tests for word in _WORD.findall(test.partition("/")[0])[1:]}
        if through_includes and (inclusion := self._inclusion_of(span.path)):
            words.update(self.switches_of(inclusion, through_includes=False))
        return sorted(words - {"defined"})

    def is_under_a_conditional(self, word: str) -> bool:
        """Whether any conditional, on or off, holds this word."""
        pattern = re.compile(rf"\b{re.escape(word)}\b")
        texts = {file.path: file.latin1 for file in self._files if self.has_conditionals}
        return any(pattern.search(texts[path], start, end) for path, start, end in self._arms)

    def _inclusion_of(self, path: str, through: tuple[str, ...] = ()) -> Span | None:
        """An `#include` under a conditional, if only such lead to the file."""
        inclusions = self._inclusions.get(os.path.basename(path), [])
        causes = [
            span if is_held else self._inclusion_of(span.path, (*through, path))
            for span, is_held in inclusions
            if span.path not in (*through, path)
        ]
        return causes[0] if causes and all(causes) else None

    def _read(self, file: SourceFile) -> Iterator[tuple[str, Definition]]:
        directives = file.directives
        guard = _include_guard([text for _, text in directives])
        open_at: list[int] = []
        for position, (span, text) in enumerate(directives):
            if (conditional := _CONDITIONAL.match(text)) and position != guard:
                if conditional[1] == "if":
                    open_at.append(span.start)
                elif conditional[1] == "endif" and open_at:
                    self._arms.append(span._replace(start=open_at.pop()))
            elif header := _INCLUDE.match(text):
                self._inclusions[header[1]].append((span, bool(open_at)))
            elif parts := _DEFINE.match(text):
                yield parts[1], _definition(parts, span, is_conditional=bool(open_at))


def _definition(parts: re.Match[str], span: Span | None, *, is_conditional: bool) -> Definition:
    parameters = tuple(_WORD.findall(parts[2])) if parts[2] else None
    return Definition(parameters, parts[3].strip(), span, is_conditional)


def _include_guard(directives: list[str]) -> int | None:
    """The position of a first conditional that tests for a macro and then defines it as nothing."""
    first = next((at for at, text in enumerate(directives) if _CONDITIONAL.match(text)), None)
    if first is None or first + 1 == len(directives):
        return None
    tested, defined = _GUARD.fullmatch(directives[first]), _DEFINE.match(directives[first + 1])
    is_guard = tested and defined and tested[1] == defined[1] and not defined[3].strip()
    return first if is_guard else None
