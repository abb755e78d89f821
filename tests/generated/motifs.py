"""The patterns that memory and arithmetic rewrites look for, in many spellings.

Each is for a thread whose `x` and `y` are inside the image, and folds what it reads into `sum`.
`patterned.py` says how large the arrays are.
"""

from generated.layout import Statement, braced, continued, headed, several, simple
from generated.scope import Plan


def strip(plan: Plan) -> list[Statement]:
    """A loop over elements that threads share, or along each thread's own row."""
    chance = plan.chance
    elements = ["common[k]", "by_x[x * depth + k]", "by_k[k * w + x]", "by_y[y * depth + k]"]
    elements += ["common[depth - 1 - k]", "by_x[(x + 1) * depth - k - 1]", "(by_y + y * depth)[k]"]
    read = " * ".join(chance.sample(elements, chance.randint(1, 3)))
    bodies = [
        [_folding(plan, read)],
        [_folding(plan, read)],
        [several(f"const float value = {read};"), _folding(plan, "value * value")],
        [several("int at = x * depth + k;"), _folding(plan, f"by_x[at] + {read}")],
        [simple(f"if ({_loop_test(plan)}) continue;"), _folding(plan, read)],
        [Statement(headed(plan, f"if ({_loop_test(plan)})", [_folding(plan, read)]), "compound")],
        [_folding(plan, f"({_loop_test(plan)} ? {read} : 2.0f)")],
        [_folding(plan, f"LARGER({read}, 40.0f)")],
        [simple(f"out[y * w + x] += {read};")],
    ]
    if plan.block[1] == 1:
        own = "rows[x * depth + k]"
        bodies += [
            [simple(f"{own} = {read};")],
            [_folding(plan, own), simple(f"{own} = sum;")],
            [simple(f"if ({_loop_test(plan)}) {own} += {read};")],
        ]
    return _perhaps_repeated(plan, [_counted_loop(plan, chance.choice(bodies))])


def accumulator(plan: Plan) -> list[Statement]:
    """A loop that keeps to one element."""
    own, read = "out[y * w + x]", plan.chance.choice(["common[k]", "by_k[k * w + x]"])
    bodies = [
        [simple(f"{own} += {read};")],
        [simple(f"{own} = {own} * 0.25f + {read};"), _folding(plan, own)],
        [simple(f"if ({_loop_test(plan)}) {own} -= {read};")],
        [simple(f"{own} += {read};"), simple(f"if ({_loop_test(plan)}) break;")],
        [simple(f"if ({_loop_test(plan)}) continue;"), simple(f"{own} += {read};")],
        [simple(f"{own} += {read};"), simple("if (common[k] > 990) return;")],
    ]
    before = [simple(f"{own} = 1;")] * plan.happens(0.4)
    return _perhaps_repeated(plan, [*before, _counted_loop(plan, plan.chance.choice(bodies))])


def stencil(plan: Plan) -> list[Statement]:
    """Neighbours that are written out, under one guard or each under its own."""
    chance, rows = plan.chance, [0] if plan.block[1] == 1 else [-1, 0, 0, 1, 2]
    points = [(chance.randint(-3, 3), chance.choice(rows)) for _ in range(chance.randint(2, 6))]
    reads = [f"image[(y{_plus(dy)}) * w + x{_plus(dx)}]" for dx, dy in points]
    start = []
    if plan.happens(0.4):
        start = [several("const int centre = y * w + x;")]
        reads = [f"image[centre{_plus(dy)} * w{_plus(dx)}]" for dx, dy in points]
        reads = [each.replace("centre * w", "centre") for each in reads]
    if plan.happens(0.5):
        inside = " && ".join(dict.fromkeys(test for each in points for test in _inside(*each)))
        folds = [_folding(plan, " - ".join(reads))]
        return [*start, Statement(headed(plan, f"if ({inside or 'x < w'})", folds), "compound")]
    for point, read in zip(points, reads, strict=True):
        test = " && ".join(_inside(*point)) or "w > 1"
        forms = [f"if ({test}) sum += {read};", f"sum += {test} ? {read} : 1.0f;"]
        start.append(simple(chance.choice(forms)))
    return start


def convolution(plan: Plan) -> list[Statement]:
    """Neighbours that loops of constant trips sweep."""
    chance = plan.chance
    sweeps = {"x": "dx"} | ({"y": "dy"} if plan.block[1] > 1 and plan.happens(0.8) else {})
    spans = {
        "for (int {0} = -RADIUS; {0} <= RADIUS; ++{0})": "{1} + {0}",
        "for (int {0} = -1; {0} < 4; {0}++)": "{1} - {0}",
        "for (int {0} = 0; {0} < 2 * RADIUS + 1; ++{0})": "{1} + {0} - RADIUS",
        "for (int {0} = 1; {0} <= 3; ++{0})": "{1} + {0}",
    }
    heads, at = [], {"x": "x", "y": "y"}
    for axis, counter in sweeps.items():
        head = chance.choice(list(spans))
        heads.append(head.format(counter))
        at[axis] = spans[head].format(counter, axis)
    test, read = "u >= 0 && u < w && v >= 0 && v < h", "image[v * w + u] * (dx + 7)"
    body = [several(f"const int u = {at['x']}, v = {at['y']};")]
    body += chance.choice(
        [
            [simple(f"if ({test}) sum += {read};")],
            [simple("if (u < 0 || u >= w || v < 0 || v >= h) continue;"), _folding(plan, read)],
            [simple("sum += image[min(max(v, 0), h - 1) * w + min(max(u, 0), w - 1)];")],
        ]
    )
    is_local = plan.happens(0.3)
    for head in chance.sample(heads, len(heads)):
        head = head.replace("RADIUS", "reach") if is_local else head
        body = [Statement(headed(plan, head, body), "compound")]
    return [several("const int reach = RADIUS;")] * is_local + body


def transpose(plan: Plan) -> list[Statement]:
    read = plan.chance.choice(["image[x * h + y]", "image[(w - 1 - x) * h + h - 1 - y]"])
    test = plan.chance.choice(["x != y", "x % 3", "y > 1", "image[y * w + x] > 500"])
    forms = [_folding(plan, read), simple(f"if ({test}) sum -= {read};")]
    return _perhaps_repeated(plan, [plan.chance.choice(forms)])


def filled_tile(plan: Plan) -> list[Statement]:
    """Every thread runs it, before any guard."""
    shape, cell = plan.chance.choice(
        [
            ("[16][32]", "[threadIdx.x][threadIdx.y]"),
            ("[16][16]", "[threadIdx.x][threadIdx.y]"),
            ("[2][16][RADIUS * 32]", "[1][threadIdx.x][threadIdx.y]"),
            ("[16 * 32]", "[threadIdx.x * 32 + threadIdx.y]"),
        ]
    )
    mirrored = cell.replace("threadIdx.x", "(blockDim.x - 1 - threadIdx.x)")
    element = plan.chance.choice(["float", "double", "int", "short"])
    lines = [f"__shared__ {element} tile{shape};", f"tile{cell} = x * 3 + y;", "__syncthreads();"]
    return [several(*lines, f"const float mirrored = tile{mirrored};")]


def tile_reader(plan: Plan) -> list[Statement]:
    extra = plan.pick({"1": 6, "sizeof(tile)": 1, "((const char*)tile != nullptr)": 1})
    return [_folding(plan, f"mirrored + {extra}")]


def twin_arms(plan: Plan) -> list[Statement]:
    """A branch that divides a warp, whose arms have costly work in common."""
    chance = plan.chance
    shared = [
        several("float first = image[y * w + x];", "sum += sqrtf(first + 1.0f);"),
        simple("sum = sum / (image[x] + 3.0f);"),
        simple("out[y * w + x] = sum + image[y];"),
        _counted_loop(plan, [simple("sum += common[k];")]),
    ]
    own = ["sum += 3;", "sum *= 0.75f;", "turn = 1 - turn;", "out[y * w + x] += 2;", "++turn;"]
    own += ["if (sum > 900) return;"] * plan.happens(0.2)
    arms = [[], []]
    for common in chance.sample(shared, chance.randint(1, 3)):
        for arm in arms:
            arm += [*map(simple, chance.sample(own, chance.randint(0, 2))), common]
    arms[0].append(simple(chance.choice(own)))
    test = chance.choice(["x % 2 == 0", "turn", "turn++ == 1", "sum + x > 9", "x & 2"])
    branch = continued(plan, braced(plan, f"if ({test})", arms[0]), braced(plan, "else", arms[1]))
    return [several("int turn = x % 2;"), Statement(branch, "compound"), _folding(plan, "turn")]


def arithmetic(plan: Plan) -> list[Statement]:
    """Its values are small and whole, so no fix changes how they are rounded."""
    forms = [
        "sum += float(whole * 0.5 + 2.0);",
        "whole = whole / 4.0 - 1.5;",
        "if (whole > 2.5) whole *= 3.0;",
        "whole = fabs(whole - 3.0) * TWICE(1.0);",
        "whole = powf(whole, 2.0f) - pow(whole + 1, 2);",
        "whole = powf(whole - 1, 3);",
        "whole = 1 - powf(sum++ > 0 ? 2.0f : whole, 2);",
        "{ size_t at = y * w + x; sum += image[at]; }",
        "{ long long at = y * w; sum += image[at + x]; }",
    ]
    chosen = map(simple, plan.chance.sample(forms[:4], 2) + plan.chance.sample(forms[4:7], 1))
    wide = simple(plan.chance.choice(forms[7:]))
    return [several("float whole = x % 7;"), *chosen, wide, simple("sum += whole;")]


def _counted_loop(plan: Plan, body: list[Statement]) -> Statement:
    head = plan.pick(
        {
            "for (int k = 0; k < depth; ++k)": 5,
            "for (int k = depth / 3; k <= depth - 1; k++)": 1,
            "for (int k = 2; k < depth - 1; k += 1)": 1,
            "for (size_t k = 0; k < depth; ++k)": 0.7,
            "for (unsigned k = 1; depth > k; ++k)": 0.7,
            "for (int k = blockIdx.x; k < depth; ++k)": 0.7,
            "for (int k = x; k < depth; ++k)": 0.3,
            "for (int k = depth - 1; k >= 0; --k)": 0.3,
        }
    )
    return Statement(headed(plan, head, body), "compound")


def _loop_test(plan: Plan) -> str:
    tests = ["k % 3 == 0", "k != x", "k < x", "k > y", "x + y < 20", "x % 2", "common[k] > 600"]
    return plan.chance.choice(tests)


def _perhaps_repeated(plan: Plan, body: list[Statement]) -> list[Statement]:
    if plan.happens(0.8):
        return body
    body = [*body, simple("out[y * w + x] += sum;")] if plan.happens(0.5) else body
    return [Statement(headed(plan, "for (int pass = 0; pass < 2; ++pass)", body), "compound")]


def _folding(plan: Plan, value: str) -> Statement:
    return simple(plan.chance.choice([f"sum += {value};", f"sum = sum * 0.5f + {value};"]))


def _inside(dx: int, dy: int) -> list[str]:
    return [
        f"{index} >= {-step}" if step < 0 else f"{index} + {step} < {extent}"
        for index, extent, step in (("x", "w", dx), ("y", "h", dy))
        if step
    ]


def _plus(number: int) -> str:
    return f" {'-' if number < 0 else '+'} {abs(number)}" if number else ""
