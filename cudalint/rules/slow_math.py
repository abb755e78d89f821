"""A general math function does what a few instructions could.

nvcc does not look at the arguments of `pow`. Even for a square it takes a logarithm and an
exponential in extended precision, and tests for every special case.

## Example

```cuda
__global__ void lengths(const float* x, const float* y, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = powf(powf(x[i], 2) + powf(y[i], 2), 0.5f);
}
```

## Instead

Multiply, or call the function for that case. `simplify-math` writes this.

```cuda
__global__ void lengths(const float* x, const float* y, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = sqrtf(x[i] * x[i] + y[i] * y[i]);
}
```

## When it reports

For these, in float or double. The counts are of the instructions in a kernel that loads `x` and
stores the result, from nvcc 13.0 for sm_90 with default options, and include rarely taken paths.

| written | instructions | instead | instructions |
|---|---|---|---|
| `powf(x, 2)`, or 3 or 4 | 83 | `x * x` | 10 |
| `pow(x, 2)`, which is in double | 207 | `x * x` | 10 |
| `powf(x, -1)`, or down to -4 | 86 | `1.0f / x` | 74 |
| `powf(x, 0.5f)` | 85 | `sqrtf(x)` | 46 |
| `powf(x, -0.5f)` | 86 | `rsqrtf(x)` | 13 |
| `1.0f / sqrtf(x)` | 111 | `rsqrtf(x)` | 13 |
| `powf(2, x)` | 59 | `exp2f(x)` | 13 |
| `powf(10, x)` | 62 | `exp10f(x)` | 19 |

It is quiet where every operand is a constant, since nvcc then works the result out; and on a
`1.0f / sqrtf(x)` that runs once, in a function whose loops do the real work. It never suggests
intrinsics such as `__expf`, which give up accuracy and range.
"""

from functools import lru_cache

from cudalint import ir
from cudalint.analysis.numeric.folding import is_float, value_of
from cudalint.analysis.numeric.powers import Power, slow_powers
from cudalint.analysis.numeric.trees import routes_from, tree_of
from cudalint.analysis.trace import Site, Trace
from cudalint.rules.finding import Finding, Rule

_FIX = "simplify-math:line={line}"


def check(trace: Trace) -> list[Finding]:
    return _findings(trace.function)


@lru_cache(maxsize=1)
def _findings(kernel: ir.Function) -> list[Finding]:
    return [
        Finding(
            "warning",
            Site(each.node.span, routes_from(kernel)[each.owner]),
            *_wording(each),
            cost=isinstance(each.node, ir.Call),
            fixes=(_FIX,) if each.owner.span.path == kernel.span.path else (),
        )
        for each in slow_powers(kernel)
        if not _is_negligible(each)
    ]


def _is_negligible(power: Power) -> bool:
    """One division is nothing beside the loops of its function."""
    tree = tree_of(power.owner)
    if not isinstance(power.node, ir.Binary):
        return False
    is_repeated = any(isinstance(above, ir.Loop) for _, above in tree.steps_up(power.node))
    loops = (node for node in tree.nodes if isinstance(node, ir.Loop))
    return not is_repeated and any(loop.keyword != "do" for loop in loops)


def _wording(power: Power) -> tuple[str, str, str]:
    if power.function:
        advice = f"call `{power.function}{'f' if is_float(power.call.type) else ''}`"
    else:
        advice = "multiply" if power.exponent > 0 else "divide"
    if isinstance(power.node, ir.Binary):
        message = f"this divides 1 by `{power.callee}`"
        return message, "a square root and a division, where one function does both", advice
    role = "a base" if power.constant is power.call.arguments[0] else "an exponent"
    message = f"`{power.callee}` is called with {role} of {value_of(power.constant):g}"
    return message, "nvcc still runs the general routine", f"{advice} instead"


RULE = Rule("slow-math", "warning", check, __doc__ or "")
