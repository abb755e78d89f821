"""A product is computed in 32 bits, and widened to 64 only after it may have overflowed.

The type of `row * width` comes from its operands, and not from where the result goes. So the code
looks ready for large arrays, passes every small test, and reads the wrong element beyond 2^31.

## Example

```cuda
__global__ void scale_rows(float* data, const float* factors, int width) {
    int row = blockIdx.x;
    size_t start = row * width;
    for (int k = threadIdx.x; k < width; k += blockDim.x) data[start + k] *= factors[row];
}
```

## Instead

Widen a factor. `widen-index` writes this.

```cuda
__global__ void scale_rows(float* data, const float* factors, int width) {
    int row = blockIdx.x;
    size_t start = (size_t)row * width;
    for (int k = threadIdx.x; k < width; k += blockDim.x) data[start + k] *= factors[row];
}
```

## When it reports

Only where the code shows that 64 bits were wanted: the product, or a sum with it, is cast to them,
stored in them, passed or returned as them, or meets a 64-bit operand. So it is quiet on a plain
`a[row * n + k]`, and where only `sizeof` or a library's parameter makes the value wide.

The product must also be able to pass its type's limit. Indices go up to what the launches give, or
else what CUDA allows. A size that no launch fixes is taken to reach about a million, so
`row * width` is reported, and `threadIdx.x * width` and `3 * width` are not.

`size_t i = blockIdx.x * blockDim.x + threadIdx.x` wraps in a grid of over 2^32 threads. It is
reported unless the kernel strides by `gridDim.x` or has a second axis, which let its grid be short.

It is also quiet:

- Where the result is tested against a 32-bit limit, or a parameter that every launch gives a 32-bit
  value. That shows that the sizes fit.
- On the limit in `i < width * height`, if `i` was itself computed in 32 bits.
- Where the result is cut back to 32 bits, unless the product itself is first divided.
- On a count of blocks, and on a quotient times its own divisor.
- On a hash, which has a large odd factor or goes on to `^`, `|`, `&` or `<<`.
"""

from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

from cudalint import ir
from cudalint.analysis.architectures import LARGEST_GRID
from cudalint.analysis.counting import variable_of
from cudalint.analysis.numeric.folding import value_of
from cudalint.analysis.numeric.magnitudes import Magnitudes, Sizes
from cudalint.analysis.numeric.origins import Origins, origins_in
from cudalint.analysis.numeric.trees import routes_from, tree_of, written_type
from cudalint.analysis.numeric.widening import Widening, widenings_in
from cudalint.analysis.scenarios import Scenario
from cudalint.analysis.shapes import builtins_used
from cudalint.analysis.trace import Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules.finding import Finding, Rule, no_findings
from cudalint.rules.places import origin_of, site_of

_USUAL_SIZE = 1 << 20
_ORDERINGS = ("<", "<=", ">", ">=")


def examine(trace: Trace, subject: Subject) -> list[Finding]:
    return _findings(trace.function, subject)


@lru_cache(maxsize=1)
def _findings(kernel: ir.Function, subject: Subject) -> list[Finding]:
    return [
        Finding(
            "warning",
            site_of(each, kernel),
            "this product is computed in 32 bits, and widened too late",
            f"as an `{type.name}` it {'overflows at 2^31' if type.signed else 'wraps at 2^32'}",
            "cast a factor to 64 bits, before multiplying",
            related=origin_of(each, kernel),
            fixes=("widen-index:line={line}",),
        )
        for each, type in _too_late(kernel, subject)
    ]


def _too_late(kernel: ir.Function, subject: Subject) -> Iterator[tuple[Widening, ir.Type]]:
    """Each with the type of a product that may overflow."""
    widenings = [each for function in routes_from(kernel) for each in widenings_in(function)]
    if not widenings:
        return
    origins, narrow = origins_in(kernel), _narrow_parameters(kernel, subject)
    launches = [Magnitudes(origins, sizes) for sizes in _sizes(kernel, subject)]
    for each in widenings:
        if _has_narrow_limit(each, narrow) or _is_limit_of_narrow_index(each, origins):
            continue
        products = (product for product in each.products if not _counts_blocks(product))
        large = [p for p in products if any(launch.overflows(p) for launch in launches)]
        if large and tree_of(each.owner).is_live(each.node):
            yield each, large[0].type


def _sizes(kernel: ir.Function, subject: Subject) -> Iterator[Sizes]:
    """For each way that it is launched."""
    has_rows = any(name == "blockIdx" and axis for name, axis in builtins_used(kernel))
    is_short = has_rows or _strides_by_grid(kernel)
    most = (_USUAL_SIZE, *LARGEST_GRID[1:]) if is_short else LARGEST_GRID
    for scenario in _scenarios(kernel, subject):
        for run in scenario.runs:
            x, y, z = (extent or limit for extent, limit in zip(run.grid, most, strict=True))
            given = {kernel.parameters[a.position]: a.value for a in run.arguments if a.value}
            yield Sizes(run.shape, (x, y, z), given, _USUAL_SIZE)


def _strides_by_grid(kernel: ir.Function) -> bool:
    origins = origins_in(kernel)
    nodes = (node for function in routes_from(kernel) for node in tree_of(function).nodes)
    steps = (node.value for node in nodes if isinstance(node, ir.Assign) and node.operator == "+")
    return any(_is_made_of_grid(step, origins) for step in steps)


def _is_made_of_grid(step: ir.Expression, origins: Origins) -> bool:
    sources, seen = [step], set()
    for node in (each for source in sources for each in ir.walk(source)):
        if isinstance(node, ir.Builtin) and (node.name, node.axis) == ("gridDim", 0):
            return True
        if isinstance(node, ir.Name) and node.variable not in seen:
            seen.add(node.variable)
            sources += origins.of(node.variable)
    return False


def _is_limit_of_narrow_index(widening: Widening, origins: Origins) -> bool:
    """As in `i < w * h`, where `i` is only stored in 64 bits, and so shows nothing of the sizes."""
    test = tree_of(widening.owner).parent(widening.node)
    if not isinstance(test, ir.Binary) or test.operator not in _ORDERINGS:
        return False
    index = variable_of(test.right if test.left is widening.node else test.left)
    first = origins.first_of(index) if index else []
    return bool(first) and all(written_type(v).size <= 4 and value_of(v) is None for v in first)


def _has_narrow_limit(widening: Widening, narrow: Container[ir.Variable | None]) -> bool:
    """As in `size_t i = ...; if (i < n)`, where `n` is an `int` or is among the `narrow`."""
    tree = tree_of(widening.owner)
    above = (node for _, node in tree.steps_up(widening.node))
    match next((node for node in above if not _is_no_smaller(node)), None):
        case ir.Declare(variable=index):
            tests = (node for node in tree.nodes if isinstance(node, ir.Binary))
            return any(
                _is_narrow_size(limit) or variable_of(limit) in narrow
                for test in tests
                if test.operator in _ORDERINGS
                for tested, limit in ((test.left, test.right), (test.right, test.left))
                if variable_of(tested) is index
            )
    return False


def _is_no_smaller(node: ir.Node) -> bool:
    """Than its operands, so that a limit on it holds for them too."""
    return isinstance(node, ir.Cast) or (
        isinstance(node, ir.Binary) and node.operator in ("+", "*")
    )


def _narrow_parameters(kernel: ir.Function, subject: Subject) -> set[ir.Variable]:
    """Those that every launch gives a 32-bit value."""
    launchers = (each for unit, _ in subject.views for each in unit.launchers)
    seen = {n.span: n.arguments for n in ir.nodes_in(launchers) if isinstance(n, ir.Launch)}
    spans = (each.launch for each in _scenarios(kernel, subject))
    given = [(span and seen.get(span)) or () for span in spans]
    return {
        parameter
        for at, parameter in enumerate(kernel.parameters)
        if all(at < len(each) and _is_narrow_size(each[at]) for each in given)
    }


def _scenarios(kernel: ir.Function, subject: Subject) -> Sequence[Scenario]:
    return subject.scenarios_of(next(i for i in subject.instances if i.function is kernel))


def _is_narrow_size(limit: ir.Expression) -> bool:
    return written_type(limit).size <= 4 and value_of(limit) != 0


def _counts_blocks(product: ir.Binary) -> bool:
    """As `blockIdx.y * gridDim.x` does. CUDA allows 2^32 blocks, but nobody launches them."""
    leaves = (node for node in ir.walk(product) if not isinstance(node, ir.Binary))
    return all(isinstance(n, ir.Builtin) and n.name in ("blockIdx", "gridDim") for n in leaves)


RULE = Rule("index-overflow", "warning", no_findings, __doc__ or "", examine)
