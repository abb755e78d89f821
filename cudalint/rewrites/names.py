"""Names for what a rewrite adds."""

from collections.abc import Container, Iterable
from itertools import chain, count

from cudalint.rewrites.code import Code


class Names:
    def __init__(self, taken: Iterable[str], macros: Container[str]) -> None:
        self._taken = set(taken)
        self._macros = macros

    def fresh(self, *choices: str) -> str:
        """The first of `choices` that is free, or else the last with a number."""
        numbered = (f"{choices[-1]}_{number}" for number in count(2))
        name = next(
            each
            for each in chain(choices, numbered)
            if each not in self._taken and each not in self._macros
        )
        self._taken.add(name)
        return name


class NamesByFile:
    """For the files that hold a kernel's launches."""

    def __init__(self) -> None:
        self._by_path: dict[str, Names] = {}

    def of(self, file: Code) -> Names:
        if file.span.path not in self._by_path:
            self._by_path[file.span.path] = Names(file.words(file.span), file.macros)
        return self._by_path[file.span.path]
