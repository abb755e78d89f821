"""Kernels that are little more than a loop, and a run of many before and after a rewrite."""

import re
import textwrap

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.verify.cpu import run_program

# Thread `t` makes about `t` trips, and `s` records each of them in order.
KERNEL = """\
{before}
__global__ void k(const int* in, unsigned* out, int one) {{
  int t = threadIdx.x;
  unsigned s = 1;
{body}
  out[t] = s;
}}
"""
MAIN = """
#include <stdio.h>
int* in;
unsigned* out;
void show(const char* name) {
  cudaDeviceSynchronize();
  printf("%s:", name);
  for (int t = 0; t < 32; ++t) printf(" %u", out[t]);
  printf("\\n");
}
int main() {
  cudaMallocManaged(&in, 128 * sizeof(int));
  cudaMallocManaged(&out, 32 * sizeof(unsigned));
  for (int i = 0; i < 128; ++i) in[i] = i * i * 37 % 101;
"""


def kernel(case):
    """What comes before a line `---` goes above the kernel."""
    before, _, body = textwrap.dedent(case).strip("\n").rpartition("---\n")
    return KERNEL.format(before=before, body=textwrap.indent(body, "  "))


def outcome(folder, text, spec, **options):
    """The loop that is marked `// here`, if any, is the one."""
    path = folder / "k.cu"
    path.write_bytes(text.encode())
    for number, line in enumerate(text.splitlines(), 1):
        if "// here" in line:
            spec += f"{',' if ':' in spec else ':'}line={number}"
    return rewrite(path, kernel="k", apply=spec, **options)


def rewritten(folder, text, spec):
    result = outcome(folder, text, spec)
    assert not result.refusal, text
    return result.changes[0].after.decode()


def refused(folder, text, spec):
    """The reason, and the line that it names."""
    refusal = outcome(folder, text, spec).refusal
    assert refusal
    return refusal.reason, text.splitlines()[refusal.line - 1]


def changed_results(folder, pairs):
    """The names of those pairs of kernels whose results differ. All must be fully analysable."""
    texts = [text for pair in pairs.values() for text in pair]
    program = []
    for number, text in enumerate(texts):
        forgotten = "".join(f"#undef {name}\n" for name in re.findall(r"#define (\w+)", text))
        program.append(f"namespace n{number} {{\n{text}}}\n{forgotten}")
    launches = (f'  n{n}::k<<<1, 32>>>(in, out, 1); show("");\n' for n in range(len(texts)))
    path = folder / "all.cu"
    path.write_text("".join([*program, MAIN, *launches, "}\n"]))
    run = run_program(path)
    assert (run.status, run.faults) == (0, ())
    assert {each.status for each in cudalint.check(path, select=["bank-conflict"]).kernels} == {
        "analyzed"
    }
    lines = run.stdout.splitlines()
    return [name for name, a, b in zip(pairs, lines[::2], lines[1::2], strict=True) if a != b]
