"""Replace a general power with multiplications, or with the function for that case.

It writes `x * x` for `powf(x, 2)`, and so on for all that `slow-math` reports.

## Before

```cuda
__global__ void falloff(const float* x, const float* y, float* out, int shift) {
    int i = threadIdx.x;
    float gap = powf(x[i] - y[i], 2) + powf(sinf(x[i]), 3);
    out[i] = 1.0f / sqrtf(gap) + powf(2, shift) / powf(y[i], 2);
}
```

## After

```cuda
__global__ void falloff(const float* x, const float* y, float* out, int shift) {
    int i = threadIdx.x;
    const float base = sinf(x[i]);
    float gap = (x[i] - y[i]) * (x[i] - y[i]) + base * base * base;
    out[i] = rsqrtf(gap) + exp2f(shift) / (y[i] * y[i]);
}
```

## Parameters

| parameter | values | default |
|---|---|---|
| `line` | a line that `slow-math` reports | all of them |

A helper in another file is chosen by the line of the call that leads there. Without `line`, it
mends what it can in the kernel and its helpers, and names the lines that it leaves.

An operand that is long, calls a function, is `volatile` or has a side effect gets a variable above
its statement. Where none can be declared, as under `?:`, one without effects is repeated, and nvcc
computes it once.

The result keeps its type. `pow(x, 2)` is a double even for a float `x`, and so becomes
`(double)x * x` unless it is rounded to float at once. Apply `use-float` first to stay in float.

## When it refuses

- The constant is a macro, a named constant or a template's argument, which the result would no
  longer follow.
- The call is in a macro's body, or has a comment outside its operand.
- The operand must be evaluated once, and no variable can be declared for it.
- No one text suits all instances of a template.
- It is in a file outside the kernel's folder.
- Its types depend on a template helper that other code may use too.
- It would call `rsqrt` or `exp10` in a header's function that the host runs too, since a host
  compiler may not have them.

## Safety

Unsafe: results may differ in the last bits. `rsqrtf` has an error of up to 2 units in the last
place. At -0 and -inf a square root differs from a power of 0.5, and a negative power overflows to
zero a little sooner. A comparison or a conversion to an integer can change when it is that close.
A helper changes for all of its callers. Each of these is listed where it applies.
"""

from cudalint.analysis.numeric.powers import slow_powers
from cudalint.rewrites.expressions.mending import mend_all
from cudalint.rewrites.rewrite import Arguments, Plan, Rewrite
from cudalint.rewrites.simplify_math.writing import Writer
from cudalint.rewrites.subject import Subject


def plan(subject: Subject, arguments: Arguments) -> Plan:
    return mend_all(
        subject,
        arguments.line,
        (each for instance in subject.instances for each in slow_powers(instance.function)),
        Writer(subject).mend,
        title="Use simpler arithmetic for the power",
        sought="slow power",
    )


REWRITE = Rewrite("simplify-math", {}, plan, __doc__ or "")
