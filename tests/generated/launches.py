"""The host code that launches a kernel, in the many ways that people spell it."""

from generated.layout import Statement, braced, several
from generated.scope import Plan

_GRID_EXTENTS = {"x": (1, 2, 3, 4, 5, 7), "y": (1, 2, 3), "z": (1, 2, 3)}
_MOST_THREADS = 700


def host_code(plan: Plan) -> list[str]:
    threads = plan.block[0] * plan.block[1] * plan.block[2]
    launching = [
        f"Buffers b(columns * rows * layers * {threads}, n, m);",
        *_launch(plan, threads),
        "b.print();",
    ]
    head = "static void run(int columns, int rows, int layers, int width, int n, int m)"
    # `width` is read at run time, so that nothing can be proved about it.
    calls = [f'int width = atoi("{plan.block[0]}");']
    for m in (*plan.chance.sample(range(10, 90), 3), plan.chance.randint(3, 9), 0):
        grid = ", ".join(map(str, _grid(plan, threads)))
        calls.append(f"run({grid}, width, {plan.chance.randint(9, 47)}, {m});")
    return [
        *braced(plan, head, [Statement(launching)]),
        "",
        *braced(plan, "int main()", [several(*calls, "return 0;")]),
    ]


def _grid(plan: Plan, threads: int) -> list[int]:
    while True:
        x, y, z = (
            plan.chance.choice(extents) if f"blockIdx.{axis}" in plan.axes else 1
            for axis, extents in _GRID_EXTENTS.items()
        )
        if x * y * z * threads <= _MOST_THREADS:
            return [x, y, z]


def _launch(plan: Plan, threads: int) -> list[str]:
    chance = plan.chance
    block = [str(plan.block[n]) for n in range(_rank(plan, "threadIdx"))]
    block[0] = plan.pick({block[0]: 5, "WIDTH": 2, "width": 1.5, f"{plan.block[0] - 1} + 1": 0.5})
    grid = ["columns", "rows", "layers"][: _rank(plan, "blockIdx")]
    grid[0] = chance.choice([grid[0], grid[0], "(columns * 8 - 3 + 7) / 8", "n ? columns : 1"])
    grid_setup, grid_text = _shape(plan, "grid", grid)
    block_setup, block_text = _shape(plan, "block", block)
    configuration = [grid_text, block_text]
    if plan.has("dynamic shared"):
        count = "block.x * block.y * block.z" if "dim3" in "".join(block_setup) else str(threads)
        configuration.append(f"{count} * sizeof(unsigned)")
    if plan.happens(0.15):
        configuration += ["0"] * (4 - len(configuration))
    opening, closing = chance.choice([("<<<", ">>>"), ("<<<", ">>>"), (" <<< ", " >>> ")])
    chevrons = f"{opening}{', '.join(configuration)}{closing}"

    def call(template_argument: int) -> str:
        name = f"kernel<{template_argument}>" if plan.has("template") else "kernel"
        gap = chance.choice([" ", " ", "\n\t\t"])
        buffers = "b.in, b.rare, b.out, b.bins, b.strided, b.sums"
        return f"{name}{chevrons}({buffers},{gap}n, m, n % 5 + 1, n * 77u);"

    calls = plan.pick(
        {
            (call(2),): 6,
            (call(2), call(5)): 4 if plan.has("template") else 0.5,
            ("if (m > 10)", f"\t{call(2)}", "else", f"\t{call(3)}"): 1,
            (f"for (int pass = 0; pass < 2; ++pass) {call(4)}",): 1,
        }
    )
    others = [f"bystander<<<{grid_text}, {block_text}>>>(b.bins);"] * plan.happens(0.25)
    return [*grid_setup, *block_setup, *calls, *others]


def _rank(plan: Plan, index: str) -> int:
    return max(n for n, axis in enumerate("xyz", 1) if f"{index}.{axis}" in plan.axes)


def _shape(plan: Plan, name: str, extents: list[str]) -> tuple[list[str], str]:
    """The lines that set it up, and its spelling in the launch."""
    listed = ", ".join(extents)
    fields = [f"{name}.{axis} = {extent};" for axis, extent in zip("xyz", extents, strict=False)]
    forms = [
        ([], f"dim3({listed})"),
        ([f"dim3 {name}({listed});"], name),
        ([f"const dim3 {name} = dim3({listed});"], name),
        ([f"dim3 {name};", *fields], name),
    ]
    if len(extents) == 1:
        forms += [([], listed), ([], listed), ([f"int {name} = {listed};"], name)]
    return plan.chance.choice(forms)
