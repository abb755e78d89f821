"""Float code computes in double precision by accident.

A literal such as `0.1` is a double, and so is `M_PI`. Whatever it meets is converted to double,
computed in FP64 and converted back. Most GPUs have one FP64 unit for every 32 or 64 FP32 units, and
even on the others a division or a library function takes several times as many instructions.

## Example

```cuda
__global__ void sigmoid(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 1.0 / (1.0 + exp(-0.1 * in[i]));
}
```

## Instead

Give the literals an `f`, and call the functions for floats. `use-float` writes this.

```cuda
__global__ void sigmoid(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 1.0f / (1.0f + expf(-0.1f * in[i]));
}
```

## When it reports

Only where FP64 instructions are left in the machine code. nvcc goes back to float by itself where
that gives the same bits, which is for one operation on floats and constants that a float holds
exactly. With floats `x`, `y` and `s`, and an integer `i`:

| quiet | reported |
|---|---|
| `x * 2.0`, `x / 3.0`, `1.0 - x` | `x * 0.1`, `x * M_PI`, `2.0 * x + y` |
| `s *= 0.5` | `s += 0.5 * x` |
| `x > 0.5` | `x > 0.1`, `x * 2.0 > y` |
| `s = c ? x : 0.1` | `s += c ? x : 0.0` |
| `sqrt(x)`, `expf(2.0 * x)` | `s = sqrt(i)`, `exp(2.0 * x)`, `pow(x, 2.5)` |
| `fmaxf(x, 0.1)` | `max(x, 0.0)` |
| `s = 0.1`, `sqrtf(2.0f / M_PI)` | `s = i * 0.5`, `i = x * 255.0` |

It is also quiet where double looks meant, or needed:

- An operand is a `double` variable, constant, field, result or cast; or the result is kept in one.
- A constant is out of a float's range, as `1e-60` is, or would round to 1; or one of 2^23 or more
  is added, which would leave a float no fraction.
- The result is an integer or a comparison that may need more digits than a float has, as in
  `(int)ceil(n / 2.0)`.
"""

from functools import lru_cache

from cudalint import ir
from cudalint.analysis.numeric.folding import is_double, math_function, value_of
from cudalint.analysis.numeric.promotion import Promotion, surviving_promotions
from cudalint.analysis.numeric.trees import written_type
from cudalint.analysis.trace import Trace
from cudalint.rules.finding import Finding, Rule
from cudalint.rules.places import origin_of, site_of


def check(trace: Trace) -> list[Finding]:
    return _findings(trace.function)


@lru_cache(maxsize=1)
def _findings(kernel: ir.Function) -> list[Finding]:
    return [
        Finding(
            "warning",
            site_of(each, kernel),
            "this float arithmetic is done in double precision",
            _cause(each),
            "write float literals such as `0.1f`, and call float functions such as `expf`",
            cost=len(each.parts),
            related=origin_of(each, kernel),
            fixes=("use-float:line={line}",),
        )
        for each in surviving_promotions(kernel)
    ]


def _cause(promotion: Promotion) -> str:
    doubles = [part for part in promotion.parts if is_double(written_type(part))]
    if literals := [part for part in doubles if isinstance(part, ir.Constant)]:
        first = min(literals, key=lambda each: each.span)
        return f"the constant {float(f'{value_of(first):.7g}')} is a double, so FP64 is used"
    name = next(filter(None, map(math_function, reversed(doubles))))
    return f"`{name}` works in double when it is given an integer"


RULE = Rule("double-promotion", "warning", check, __doc__ or "")
