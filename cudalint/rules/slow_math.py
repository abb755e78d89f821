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
| `powf(x, 2)`, or up to 8 | 83 | `x * x` | 10 |
| `pow(x, 2)`, which is in double | 207 | `x * x` | 10 |
| `powf(x, -1)`, or down to -8 | 86 | `1.0f / x` | 74 |
| `powf(x, 0.5f)` | 85 | `sqrtf(x)` | 46 |
| `powf(x, -0.5f)` | 86 | `rsqrtf(x)` | 13 |
| `1.0f / sqrtf(x)` | 111 | `rsqrtf(x)` | 13 |
| `powf(2, x)` | 59 | `exp2f(x)` | 13 |
| `powf(10, x)` | 62 | `exp10f(x)` | 19 |

It also reports powers of 1.5 and -1.5, for which `x * sqrtf(x)` or its reciprocal will do.

It is quiet where every operand is a constant, since nvcc then works the result out; on a
`1.0f / sqrtf(x)` that runs once, beside loops that do the real work; and on 10 to the power of an
integer, which is expected to be exact. It never suggests intrinsics such as `__expf`, which give up
accuracy and range.

Where the build uses fast math, the float forms take 10 to 12 instructions as they are, and only
those in double are reported.
"""

from functools import lru_cache

from cudalint import ir
from cudalint.analysis.cooperation import callee_of
from cudalint.analysis.numeric.folding import is_float, value_of
from cudalint.analysis.numeric.powers import Power, slow_powers
from cudalint.analysis.numeric.trees import routes_from, tree_of
from cudalint.analysis.trace import Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules.finding import Finding, Rule, no_findings
from cudalint.rules.places import origin_of, site_of


def examine(trace: Trace, subject: Subject) -> list[Finding]:
    return _findings(trace.function, subject.has_fast_math)


@lru_cache(maxsize=1)
def _findings(kernel: ir.Function, has_fast_math: bool) -> list[Finding]:
    return [
        Finding(
            "warning",
            site_of(each, kernel),
            *_wording(each),
            cost=isinstance(each.node, ir.Call),
            related=origin_of(each, kernel),
            fixes=("simplify-math:line={line}",),
        )
        for each in slow_powers(kernel)
        if not (has_fast_math and is_float(each.call.type))
        if isinstance(each.node, ir.Call) or not _is_negligible(kernel, each.owner, each.node)
    ]


def _is_negligible(kernel: ir.Function, owner: ir.Function, node: ir.Node) -> bool:
    """Whether it runs once beside loops that do the real work, at every call of its function."""
    places = [(owner, node)]
    seen: set[ir.Function] = set()
    for function, place in places:
        if any(_is_loop(above) for _, above in tree_of(function).steps_up(place)):
            return False
        if any(_is_loop(each) for each in ir.nodes_in(ir.reachable(function))):
            continue
        if function is kernel:
            return False
        if function not in seen:
            seen.add(function)
            nodes = ((one, each) for one in routes_from(kernel) for each in tree_of(one).nodes)
            places += [(caller, each) for caller, each in nodes if callee_of(each) is function]
    return True


def _is_loop(node: ir.Node) -> bool:
    """And not a macro's `do { } while (0)`."""
    return isinstance(node, ir.Loop) and (not node.condition or value_of(node.condition) != 0)


def _wording(power: Power) -> tuple[str, str, str]:
    function = f"`{power.function}{'f' if is_float(power.call.type) else ''}`"
    operation = "multiply" if power.exponent > 0 else "divide"
    if not power.exponent:
        advice = f"call {function}"
    else:
        advice = f"{operation}, with a call of {function}," if power.function else operation
    if isinstance(power.node, ir.Binary):
        message = f"this divides 1 by `{power.callee}`"
        return message, "a square root and a division, where one function does both", advice
    role = "a base" if power.constant is power.call.arguments[0] else "an exponent"
    message = f"`{power.callee}` is called with {role} of {value_of(power.constant):g}"
    return message, "nvcc still runs the general routine", f"{advice} instead"


RULE = Rule("slow-math", "warning", no_findings, __doc__ or "", examine)
