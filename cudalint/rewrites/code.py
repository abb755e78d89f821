"""A stretch of source as tokens: its brackets, its words, and which parts belong to macros."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property

from cudalint.rewrites.macros import Macros
from cudalint.source import SourceFile, Span
from cudalint.source.edits import Edit, edited
from cudalint.source.tokens import Token, comments_in, tokens

_OPENERS = frozenset("([{")
_CLOSERS = frozenset(")]}")
_NOTHING = Token("", -1, -1)


class Code:
    """A position counts tokens, and an offset bytes."""

    def __init__(self, source: SourceFile, span: Span, macros: Macros) -> None:
        self.source = source
        self.span = span
        self.macros = macros
        self.tokens = tokens(source.latin1, span.start, span.end)
        self._starts = [token.start for token in self.tokens]

    def __getitem__(self, position: int) -> Token:
        """An empty token beyond either end."""
        return self.tokens[position] if 0 <= position < len(self.tokens) else _NOTHING

    def position(self, offset: int) -> int:
        """Of the first token that starts there or later."""
        return bisect_left(self._starts, offset)

    def positions(self, span: Span) -> range:
        return range(self.position(span.start), self.position(span.end))

    def span_of(self, positions: range) -> Span:
        """Where there are none, the empty span after the token before."""
        end = self[positions.stop - 1].end
        return self.span.between(self[positions.start].start if positions else end, end)

    def within(self, span: Span) -> list[Token]:
        return self.tokens[self.position(span.start) : self.position(span.end)]

    def spelling(self, span: Span) -> list[str]:
        return [token.text for token in self.within(span)]

    def text(self, span: Span, edits: Iterable[Edit] = ()) -> str:
        """With those of the `edits` made that lie in it."""
        inside = (edit for edit in edits if span.contains(edit.span))
        return edited(self.source.latin1, inside, span.start, span.end)

    def comments(self, span: Span) -> list[Token]:
        return comments_in(self.source.latin1, span.start, span.end)

    def words(self, span: Span) -> set[str]:
        """Those written there, and those that its macros may bring in."""
        written = {token.text for token in self.within(span) if token.is_word}
        return written | self.macros.hidden_tokens(written)

    def free_words(self, span: Span) -> set[str]:
        """Those that could name a variable, and so not a member's name."""
        written = {
            self[at].text
            for at in self.positions(span)
            if self[at].is_word and self[at - 1].text not in (".", "->", "::")
        }
        return written | self.macros.hidden_tokens(written)

    def partner(self, position: int) -> int:
        """The bracket that matches the one at `position`; the end if there is none."""
        return self._partners.get(position, len(self.tokens))

    def outermost(self, positions: range) -> Iterator[int]:
        """The positions that no brackets among these enclose; an opening bracket is one."""
        position = positions.start
        while position < positions.stop:
            yield position
            is_opener = self[position].text in _OPENERS
            position = (self.partner(position) if is_opener else position) + 1

    def split(self, positions: range, separator: str) -> list[range]:
        cuts = [at for at in self.outermost(positions) if self[at].text == separator]
        starts = [positions.start, *(cut + 1 for cut in cuts)]
        return list(map(range, starts, [*cuts, positions.stop]))

    def is_balanced(self, span: Span) -> bool:
        positions = self.positions(span)
        brackets = (at for at in positions if self[at].text in _OPENERS | _CLOSERS)
        return all(self.partner(at) in positions for at in brackets)

    @cached_property
    def invocations(self) -> list[Span]:
        """Each use of a macro of the user's, with its arguments."""
        found, defined = [], self.macros.definitions
        for position, token in enumerate(self.tokens):
            if token.text in defined:
                last = position
                # One macro may stand for another that takes the arguments.
                names = {token.text, *self.macros.hidden_tokens([token.text])}
                if self[position + 1].text == "(" and any(map(self.macros.takes_arguments, names)):
                    last = min(self.partner(position + 1), len(self.tokens) - 1)
                found.append(self.span_of(range(position, last + 1)))
        return found

    def is_in_macro(self, span: Span) -> bool:
        """Whether it is only a part of some macro's invocation, such as an argument."""
        return any(each.overlaps(span) and not span.contains(each) for each in self.invocations)

    @cached_property
    def _partners(self) -> dict[int, int]:
        partners: dict[int, int] = {}
        opened: list[int] = []
        for position, token in enumerate(self.tokens):
            if token.text in _OPENERS:
                opened.append(position)
            elif token.text in _CLOSERS and opened:
                partners[position] = opened.pop()
                partners[partners[position]] = position
        return partners
