"""Random kernels for the cost engine, with one statement on a line."""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

from generated.costed_numbers import LARGEST_ARGUMENT, Number, Numbers


class Line(NamedTuple):
    text: str
    most_trips: int = 0
    """Of the loop that starts here."""


def kernel_lines(seed: int) -> list[Line]:
    writer = _Writer(Random(seed))
    with writer.block(f"__global__ void k{seed}(PARAMETERS)"):
        writer.add("int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;")
        writer.add("float sum = 0, *p = f;")
        writer.statements(3, "")
        writer.add("*p = sum;")
    return writer.lines


class _Writer(Numbers):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.lines: list[Line] = []
        self._assignable: list[str] = []
        self._loops = 0

    def add(self, text: str, most_trips: int = 0) -> None:
        self.lines.append(Line(text, most_trips))

    @contextmanager
    def block(self, head: str, most_trips: int = 0, tail: str = "") -> Iterator[None]:
        visible, assignable = list(self.visible), list(self._assignable)
        self.add(f"{head} {{", most_trips)
        yield
        self.add(f"}}{tail}")
        self.visible, self._assignable = visible, assignable

    def statements(self, depth: int, jumps: str) -> None:
        """`jumps` are the keywords that may be used, besides `return`."""
        flat = [self._access] * 4 + [self._variable, self._variable, self._local, self._jump]
        nested = [self._if] * 2 + [self._loop] * 4 * (self._loops < 2) + [self._switch]
        for _ in range(self.random.randint(1, 2 + (depth == 3))):
            self.random.choice(flat + nested * (depth > 0))(depth - 1, jumps)
        if self.random.random() < 0.6:
            self._access(0, jumps)

    def _name(self) -> str:
        return f"v{len(self.lines)}"

    def _access(self, *_: object) -> None:
        at, near = self.text(), f"512 + {self.text(most=511)}"
        choices = [
            *[f"sum += f[{at}];", f"f[{at}] = sum;", f"sum += tile[{near}];"] * 3,
            f"f[{at}] += 1;",
            f"tile[{near}] += sum;",
            f"sum += f[{at}] += 1;",
            f"sum += {self.random.choice(['++tile[t]', 'tile[t]++', '(f[t] = sum)'])};",
            f"bytes[{at}] = 1;",
            f"sum += wide[{at}];",
            f"quads[{at}] = make_float4(sum, 0, 0, 0);",
            f"sum += quads[{at}].y;",
            f"sum += particles[{at}].z;",
            f"particles[{at}] = particles[i];",
            f"wide_tile[{near}] = sum;",
            f"quad_tile[{near}] = quads[t];",
            f"sum += byte_tile[{near}];",
            f"atomicAdd(&f[{at}], sum);",
            f"atomicAdd(tile + {near}, sum);",
            f"element(f, {at}) = sum;",
            f"sum += {self.condition(0)} ? f[{at}] : 0;",
            f"{{ float *q = {self.condition(0)} ? f : f + 9; sum += q[{at}]; }}",
            f"sum += p[t]; p += {self.text(1, 8)};",
            "*p++ = sum;",
        ]
        self.add(self.random.choice(choices))

    def _variable(self, *_: object) -> None:
        pick, name, value = self.random.choice, self._name(), self.number(most=2048)
        if self._assignable and self.random.random() < 0.6:
            name, step = pick(self._assignable), self.text(1, 4)
            changes = [f"{name} = {value.text};", f"{name} += {step};", f"bump({name}, {step});"]
            self.add(pick([*changes, f"{name}++;", f"{name} = 1 - {name};", f"{name} /= 2;"]))
            return
        type = pick(["int", "int", "int", "unsigned", "size_t", "short"])
        self.add(f"{type} {name} = {value.text}; sum += {name};")
        self._assignable += [name] * (type == "int")
        self.visible.append(Number(f"(int){name}", 100_000 if type == "int" else value.size))

    def _local(self, *_: object) -> None:
        name, (a, x), (b, y) = self._name(), self.number(1), self.number(1)
        if self.random.random() < 0.5:
            self.add(f"int {name}[4] = {{{a}, 3, {b}}};")
            if self.random.random() < 0.5:
                self.add(f"{name}[{self.text(0)} & 3] = 2;")
            self.visible.append(Number(f"{name}[{self.text(0)} & 3]", max(x, y, 3)))
        else:
            self.add(f"auto {name} = [{self.random.choice('=&')}](int by) {{ return {a} + by; }};")
            self.visible.append(Number(f"{name}({b})", x + y))

    def _jump(self, _: int, jumps: str) -> None:
        # The compiler would drop a load whose value is never used.
        condition, words = self.condition(), ["*p = sum; return", *jumps.split() * 3]
        self.add(f"if ({condition}) {{ {self.random.choice(words)}; }}")

    def _if(self, depth: int, jumps: str) -> None:
        with self.block(f"if ({self.condition()})"):
            self.statements(depth, jumps)
        if self.random.random() < 0.4:
            with self.block("else"):
                self.statements(depth, jumps)

    def _switch(self, _: int, jumps: str) -> None:
        with self.block(f"switch ({self.text(1, 4)})"):
            for label in self.random.sample(["case 0", "case 1", "case 3", "default"], 3):
                with self.block(f"{label}:", tail=self.random.choice(["", " break;", " break;"])):
                    self.statements(0, jumps)

    def _loop(self, depth: int, _: str) -> None:
        pick, k = self.random.choice, self._name()
        (low, x), (high, y) = self.number(1, 128), self.number(1, 128)
        few, step = pick([2, 3, 5, 9]), pick([1, 1, 2, 7, 32])
        head, trips, tail = pick(
            [
                *[(f"for (int {k} = 0; {k} < {few}; {k}++)", few, "")] * 2,
                (f"for (int {k} = 0; {k} < {pick('nm')}; {k} += {step})", LARGEST_ARGUMENT, ""),
                (f"for (int {k} = {low}; {k} < {high}; {k} += {step})", x + y, ""),
                (f"for (int {k} = {low}; {k} <= {high}; {k}++)", x + y + 1, ""),
                (f"for (int {k} = {high}; {k} >= {low}; {k} -= {step})", x + y + 1, ""),
                (f"for (int {k} = 0; {k} != m; {k}++)", LARGEST_ARGUMENT, ""),
                (f"for (int {k} = i; {k} < 3 * n; {k} += blockDim.x * gridDim.x)", 300, ""),
                (f"for (unsigned {k} = t; {k} < n; {k} += blockDim.x)", LARGEST_ARGUMENT, ""),
                (f"for (unsigned {k} = m; {k} < n; {k}--)", LARGEST_ARGUMENT + 1, ""),
                (f"for (int {k} = 1; {k} < {high}; {k} {pick(['*= 2', '<<= 1', '*= 3'])})", 8, ""),
                (f"for (int {k} = {high}; {k} > 0; {k} {pick(['/= 2', '>>= 1'])})", 9, ""),
                (f"for (int {k} = 0; {k} * {k} < {high}; {k}++)", 12, ""),
                (f"int {k} = {high}; while ({k}-- > 0)", y, ""),
                (f"int {k} = {low}; do", x + y + 1, f" while (({k} += {step}) < {high});"),
                (f"for (int {k} = 0;; {k}++)", y + 2, ""),
                (f"for (unsigned char {k} = 250; {k} != {few}; {k}++)", few + 6, ""),
                (f"for (short {k} = {low}; {k} < {high}; {k} += {few})", x + y, ""),
                (f"for (int {k} = {low}; {k}; {k} /= 2)", 9, ""),
                (f"for (unsigned {k} = {low}; {k} > 0; {k} >>= 5)", 7, ""),
                (f"for (unsigned {k} = n; {k} >= 1; {k}--)", LARGEST_ARGUMENT, ""),
                (f"for (size_t {k} = {few}; {k}-- > 0;)", few, ""),
                (f"for (float {k} = 0; {k} < {high}; {k} += 2.5f)", y, ""),
                (f"for (int {k} = 0; {k} < {high}; {k} += 1 + t % 3)", y, ""),
                (f"for (int {k} = 0, e{k} = {high}; {k} < e{k}; {k}++, e{k}--)", y, ""),
                (f"for (int {k} = 0; {k} < {few} && {self.condition(0)}; {k}++)", few, ""),
            ]
        )
        self._loops += 1
        with self.block(head, trips, tail):
            if ";;" in head:
                self.add(f"if ({k} > {high}) break;")
            self.visible += [Number(f"(int){k}", 400)] * 2
            self.statements(depth, "break continue")
        self._loops -= 1
