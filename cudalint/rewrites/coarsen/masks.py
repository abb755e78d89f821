"""Arrays of flags that say which sub-threads are taking part.

Each mask is a subset of those that enclose it. Uniform code runs only while the innermost has
someone in it, so nothing is loaded or divided that no original thread would have.
"""

from collections.abc import Sequence

from cudalint.rewrites.layout import Layout
from cudalint.rewrites.names import Names

_MOST_SPELLED_OUT = 8


class SubThreads:
    """Writes the code that goes over them."""

    def __init__(self, count: int, counter: str, layout: Layout, names: Names) -> None:
        self.count = count
        self.counter = counter
        self._layout = layout
        self._names = names

    def each(self, lines: Sequence[str]) -> list[str]:
        head = f"for (int {self.counter} = 0; {self.counter} < {self.count}; ++{self.counter})"
        return ["#pragma unroll", *self._layout.braced([head], lines)]

    def own(self, array: str) -> str:
        return f"{array}[{self.counter}]"

    def empty_mask(self, name: str) -> str:
        return f"bool {name}[{self.count}] = {{}};"

    def copied_mask(self, name: str, outer: str | None) -> list[str]:
        """With no `outer` mask, it holds everyone."""
        declared = f"bool {name}[{self.count}]"
        if self.count > _MOST_SPELLED_OUT:
            value = self.own(outer) if outer else "true"
            return [f"{declared};", *self.each([f"{self.own(name)} = {value};"])]
        values = (f"{outer}[{sub}]" if outer else "true" for sub in range(self.count))
        return [f"{declared} = {{{', '.join(values)}}};"]

    def anyone(self, mask: str) -> tuple[list[str], str]:
        """The lines that must come first, and then the condition."""
        if self.count <= _MOST_SPELLED_OUT:
            return [], " || ".join(f"{mask}[{sub}]" for sub in range(self.count))
        flag = self._names.fresh(f"any_{mask}")
        return [f"bool {flag} = false;", *self.each([f"{flag} |= {self.own(mask)};"])], flag

    def leave_if_empty(self, mask: str, keyword: str) -> list[str]:
        lines, condition = self.anyone(mask)
        return [*lines, f"if (!{condition if lines else f'({condition})'}) {keyword};"]

    def only_if_anyone(self, mask: str, body: Sequence[str]) -> list[str]:
        lines, condition = self.anyone(mask)
        return [*lines, *self._layout.braced([f"if ({condition})"], body)]
