"""Random integer expressions and conditions, each with a limit on its size."""

from random import Random
from typing import NamedTuple

LARGEST = 100_000
LARGEST_DATUM = 7
LARGEST_ARGUMENT = 100


class Number(NamedTuple):
    """An `int` that is never further from zero than `size`."""

    text: str
    size: int


BUILTINS = [
    *[Number("i", 1024)] * 4,
    *[Number("t", 128)] * 4,
    *[Number("n", LARGEST_ARGUMENT)] * 2,
    Number("m", LARGEST_ARGUMENT),
    Number("(int)threadIdx.y", 8),
    Number("(int)threadIdx.z", 4),
    Number("(int)blockIdx.x", 8),
    Number("(int)blockIdx.y", 4),
]


class Numbers:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.reads_data = random.random() < 0.25
        self.visible = list(BUILTINS)

    def number(self, depth: int = 2, most: int = LARGEST) -> Number:
        found = self._operation(depth - 1) if depth and self.random.random() < 0.7 else self._leaf()
        if found.size <= most:
            return found
        if self.random.random() < 0.5:
            return Number(f"({found.text} % {most})", most)
        mask = (1 << most.bit_length() - 1) - 1
        return Number(f"({found.text} & {mask})", mask)

    def text(self, depth: int = 2, most: int = LARGEST) -> str:
        return self.number(depth, most).text

    def condition(self, depth: int = 1) -> str:
        pick, a, b = self.random.choice, self.text(1), self.text(1)
        if depth and self.random.random() < 0.25:
            return f"({self.condition(0)} {pick(['&&', '||'])} {self.condition(depth - 1)})"
        plain = f"{a} {pick(['<', '<', '<=', '>', '>=', '==', '!='])} {b}"
        return pick(
            [
                *[plain] * 5,
                "i < n",
                f"!({plain})",
                f"{a} % {pick([2, 3, 4])} == 0",
                f"({a} & {pick([1, 4, 6])})",
                f"threadIdx.x - {pick([1, 3])} < {b}",
                f"({pick(['unsigned', 'size_t'])}){a} {pick(['<', '>='])} {b}",
                *[f"{self._datum(a)} * 0.25f > 1"] * self.reads_data,
            ]
        )

    def _datum(self, index: str) -> str:
        """No two are alike, or the compiler would cancel them."""
        return f"data[{index} + {self.random.randrange(1000)}]"

    def _leaf(self) -> Number:
        if self.random.random() < 0.2:
            value = self.random.choice([0, 1, 2, 3, 5, 8, 16, 31, 32, 40])
            return Number(str(value), value)
        recent = self.visible[len(BUILTINS) :]
        return self.random.choice(recent if recent and self.random.random() < 0.5 else BUILTINS)

    def _operation(self, depth: int) -> Number:
        pick = self.random.choice
        (a, x), (b, y) = self.number(depth), self.number(depth)
        k, bits, either = pick([2, 3, 4, 7, 8, 16, 32, 33]), pick([1, 2, 3, 5]), max(x, y)
        common = [(f"({a} + {b})", x + y), (f"({a} - {b})", x + y), (f"({a} * {k})", x * k)]
        return Number(
            *pick(
                [
                    *common * 5,
                    (f"({a} * {b})", x * y),
                    (f"({a} / {k})", x),
                    (f"({a} % {k})", k),
                    (f"({a} {pick('/%')} (m + 1))", x),
                    (f"({a} {pick('&|^')} {b})", 2 * either + 1),
                    (f"({a} {pick('&|^')} {pick([1, 5, 7, 24, 31, -8])})", 2 * max(x, 32)),
                    (f"({a} << {bits})", x << bits),
                    (f"({a} >> {bits})", x),
                    (f"(1 << ({a} & 3))", 8),
                    (f"{pick(['min', 'max'])}({a}, {b})", either),
                    (f"abs({a})", x),
                    (f"({self.condition(0) if depth else f'{a} < {b}'} ? {a} : {b})", either),
                    (f"clamped({a}, 0, n - 1)", LARGEST_ARGUMENT),
                    (f"nth(Span{{{a}, {k}}}, {b})", x + k * y),
                    (f"first_multiple({a}, {k})", 8),
                    (f"(int)((unsigned){a} % {k})", k),
                    (f"(int)((unsigned){a} * 2654435761u >> 25)", 128),
                    (f"(int)((size_t){a} % {k})", k),
                    (f"({pick('-~')}({a}))", x + 1),
                    (f"(int)((threadIdx.x - {b}) >> 28)", 16),
                    (f"(int)({pick(['unsigned char', 'signed char'])}){a}", 256),
                    *[(self._datum(a), LARGEST_DATUM)] * 8 * self.reads_data,
                ]
            )
        )
