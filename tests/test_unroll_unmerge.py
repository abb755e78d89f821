import re
import subprocess

import pytest
from loop_cases import changed_results, kernel, outcome, refused, rewritten

import cudalint
from cudalint.verify.nvcc import find_nvcc

TWICE = "unroll-unmerge:factor=2"
FORK = "if (in[i] % 2) s += i; else s *= 3;"
CASES = {
    "for": f"int i;\nfor (i = 0; i < t; ++i) {FORK}\ns += i;",
    "while": f"int i = t;\nwhile (i-- > 0) {{ {FORK} s ^= 5; }}",
    "do": f"int i = 0;\ndo {FORK} while (++i < t);",
    "no else": "for (int i = 0; i < t; ++i) { if (in[i] % 2) s += i; s *= 3; }",
    "chain": f"for (int i = 0; i < t; ++i) {{ if (in[i] < 20) --s; else {FORK} }}",
    "in a row": f"for (int i = 0; i < t; ++i) {{ {FORK} if (s % 3) ++s; }}",
    "in a block": f"for (int i = 0; i < t; ++i) {{ {{ int t = i; {FORK} s += t; }} s += t; }}",
    "jumps": """
        for (int i = 0; i < t; ++i) {{
          out[t] = s;
          if (in[i] < 30) {{ s += 7; continue; }}
          if (in[i] == t * 3) return;
          if (in[i] > 80 + t) break; else s -= 2;
        }}""",
    "jumps in a macro and a switch": f"""
        #define SKIP(x) if (x) continue
        ---
        for (int i = 0; i < t; ++i) {{
          SKIP(i == 2);
          {FORK}
          switch (s % 3) {{ case 0: continue; case 1: ++s; break; }}
          s ^= i;
        }}""",
    "inner loop": f"""
        for (int i = 0; i < t; ++i) {{  // here
          {FORK}
          for (int j = 0; j < i; ++j) {{ if (j == 1) continue; if (j > 3) break; s += j; }}
        }}""",
    "shadowed": """
        int2 at = {t, 3};
        int x = 5;
        for (int i = 0; i < t; ++i) {
          s += x;
          if (in[i] % 2) { int was = i, i = 2; const int t = 4; s += was * i * t; }
          int old = x, x = at.x + old;
          s = s * 3 + x + i;
        }""",
    "same name in an arm": """
        for (int i = 0; i < t; ++i) {
          if (in[i] % 2) { int v = 3; s += v; }
          int v = in[i];
          s = s * 3 + v;
        }""",
    "declared in the test": f"int n = in[t];\nwhile (int i = n % 4) {{ n /= 4; {FORK} }}",
    "choice": """
        for (int i = 0; i < t; ++i) {
          (in[i] % 2) ? (s += i) : (s *= 3);  // Either.
          (i > 2) && one ? s ^= 5, ++s : s -= i;
        }""",
    "also on the host": f"""
        __host__ __device__ void note(const int* in, unsigned& s, int n) {{
          for (int i = 0; i < n; ++i) {FORK}
        }}
        ---
        note(in, s, t);""",
    "dangling else": f"if (t % 2) for (int i = 0; i < t; ++i) {FORK}\nelse s = 9;",
    "in a helper": f"""
        __device__ void note(const int* in, unsigned& s, int n) {{
          for (int i = 0; i < n; ++i) {FORK}
        }}
        ---
        note(in, s, t);""",
}
LOOP = f"for (int i = 0; i < t; ++i) {{{{\n  {FORK}\n  {{}}\n}}}}"
REFUSED = {
    "barrier": LOOP.format("__syncthreads();"),
    "warp operation": LOOP.format("s += __shfl_xor_sync(~0u, s, 1);"),
    "volatile": LOOP.format("((volatile unsigned*)out)[t] = s;"),
    "wait": LOOP.format("while (atomicCAS(out, 0, 1)) {}"),
    "assembly": LOOP.format('asm volatile("bar.sync 1;");'),
    "static": LOOP.format("static int calls; s += calls;"),
    "reach into": LOOP.format("typedef char t; s += sizeof(t);"),
    "destroying": "struct A { __device__ ~A() {} };\n---\n" + LOOP.format("A a;"),
    "hide another": "#define T t\n---\n" + LOOP.format("int t = 2; s += T;"),
    "32 paths": LOOP.format(FORK * 4),
    "operations": LOOP.format("s = s * in[i] + t;" * 140),
    "in full": "#pragma unroll\n" + LOOP.format(""),
    "no `if`": "for (int i = 0; i < t; ++i) { if (in[i] > 90) break; ++s; }",
    "constexpr": """
        constexpr __device__ int f(int x) { while (x > 1) if (x % 2) --x; else x /= 2; return x; }
        ---
        s = f(t);""",
}
SEARCH = """
__global__ void k(const double* A, const double* keys, TYPE n, TYPE* out) {
  double quarry = keys[threadIdx.x];
  TYPE lower = 0, upper = n - 1, mid, length = upper - lower;
  LOOP
  out[threadIdx.x] = lower;
}
"""
BY_LENGTH = """while (length > 1) {
    mid = lower + length / 2;
    if (A[mid] > quarry) upper = mid;
    else lower = mid;
    length = upper - lower;
  }"""
BY_ENDS = """while (lower < upper) {
    mid = lower + (upper - lower) / 2;
    if (A[mid] > quarry) upper = mid;
    else lower = mid + 1;
  }"""


def test_results_are_unchanged(tmp_path):
    kernels = {name: kernel(case) for name, case in CASES.items()}
    pairs = {
        name: (text, rewritten(tmp_path, text, "unroll-unmerge:factor=3"))
        for name, text in kernels.items()
    }
    assert changed_results(tmp_path, pairs) == []


@pytest.mark.parametrize("reason", REFUSED)
def test_a_refusal_says_why(tmp_path, reason):
    assert reason in refused(tmp_path, kernel(REFUSED[reason]), TWICE)[0]


def test_the_factor_is_the_largest_that_fits(tmp_path):
    def copies(statements):
        before = kernel(LOOP.format("s = s * in[i] + t;" * statements))
        return rewritten(tmp_path, before, "unroll-unmerge").count("in[i] % 2")

    assert [copies(each) for each in (0, 20, 70)] == [2**7 - 1, 2**3 - 1, 2**2 - 1]


def test_each_path_has_its_own_fence(tmp_path):
    after = rewritten(tmp_path, kernel(CASES["chain"]), TWICE)
    fences = re.findall(r'asm volatile\("// path (.*)"\);', after)
    assert len(set(fences)) == len(fences) == 3 + 3 * 3


def test_the_host_compiler_sees_no_fence(tmp_path):
    after = rewritten(tmp_path, kernel(CASES["also on the host"]), TWICE)
    assert (
        len(re.findall(r"#ifdef __CUDA_ARCH__\s+asm.*\s+#endif", after)) == after.count("asm") == 6
    )


def test_code_that_no_instance_shows_is_relied_on(tmp_path):
    helper = """template <bool B> __device__ int f(int x) {
      while (x > 1) { if (x % 2) --x; else x /= 2; if constexpr (B) ARM; }
      return x;
    }
    """

    def assumptions(before, spec=TWICE):
        result = outcome(tmp_path, kernel(f"{before}\n---\ns = f<false>(t);"), spec)
        assert not result.refusal
        return " ".join(result.assumptions)

    assert not assumptions(helper.replace("ARM", "--x"))
    assert "`if constexpr` discards" in assumptions(helper.replace("ARM", "__syncwarp()"))
    helper = "template <bool> __device__ void g() {}" + helper.replace(
        "if constexpr (B) ARM", "g<B>()"
    )
    assert not assumptions(helper)
    assert "instance of `f`" in assumptions(helper + "__global__ void other() { f<true>(9); }")
    (tmp_path / "f.cuh").write_text(helper)
    assert "instance of `f`" in assumptions('#include "f.cuh"', f"{TWICE},line=2")


def test_a_comment_keeps_its_last_byte(tmp_path):
    case = """
        #pragma unroll 2  // voilà
        for (int i = 0; i < t; ++i) {
          if (in[i] > 50) {
            continue;  // déjà
          }
          if (in[i] % 2) {
            ++s;  // One.
          }  // là
        }"""
    after = rewritten(tmp_path, kernel(case), TWICE)
    assert all(f"// {word}\n" in after for word in ("voilà", "déjà", "là"))


def test_the_manual_shows_the_real_result(tmp_path):
    before, after = re.findall(r"```cuda\n(.*?)```", cudalint.explain("unroll-unmerge"), re.DOTALL)
    before, after = (text.replace("search", "k") for text in (before, after))
    assert rewritten(tmp_path, before, TWICE) == after


@pytest.mark.skipif(not find_nvcc(), reason="needs nvcc")
@pytest.mark.parametrize("type", ["int", "long"])
@pytest.mark.parametrize("loop", [BY_LENGTH, BY_ENDS], ids=["length", "ends"])
def test_a_binary_search_loses_its_selects(tmp_path, loop, type):
    before = SEARCH.replace("LOOP", loop).replace("TYPE", type)
    after = rewritten(tmp_path, before, TWICE)
    assert after.count("A[mid] > quarry") == 3
    assert "selp" in ptx_of(tmp_path, before)
    ptx = ptx_of(tmp_path, after)
    assert ptx.count("setp.gt.f64") + ptx.count("setp.leu.f64") == 3
    assert not re.search(r"\b(selp|div|rem)\.", ptx)
    # From the first trip's choice of the lower half to the second trip's load.
    blocks = ptx.split("\n$L__")
    known = next(n for n, block in enumerate(blocks) if "// path 1\n" in block)
    assert "sub." not in "".join(blocks[known:]).partition("ld.global")[0]


def ptx_of(folder, text):
    (folder / "search.cu").write_text(text)
    command = [find_nvcc(), "-arch=sm_90", "-ptx", "search.cu"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "search.ptx").read_text()
