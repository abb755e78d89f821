import re

import pytest
from loop_cases import changed_results, kernel, outcome, refused, rewritten

import cudalint

SOURCE = "unroll:style=source,factor=3"
NOTE = "s = s * 31 + i;"
WITH_REMAINDER = {
    "rising": f"for (int i = 0; i < t; i++) {NOTE}",
    "inclusive": f"for (int i = -4; i <= t - 9; i += 3) {NOTE}",
    "falling": f"for (int i = t; i >= 0; --i) {NOTE}",
    "mirrored": f"for (int i = t; 2 < i; i = i - 2) {NOTE}",
    "negative step": f"for (int i = t; i > -one; i += -2) {NOTE}",
    "unequal": f"for (unsigned i = -5; i != t; i++) {NOTE}",
    "top of int": f"for (int i = 2147483647 - t; i < 2147483646 + one; ++i) {NOTE}",
    "bottom of int": f"for (int i = -2147483647 + t; i > -2147483647 - one; --i) {NOTE}",
    "wide range": f"for (int i = -2000000000; i < t * 40000000; i += 500000000) {NOTE}",
    "top of unsigned": f"for (unsigned i = ~0u - t; i < ~0u; ++i) {NOTE}",
    "down to zero": f"for (size_t i = t; i > 0; --i) {NOTE}",
    "mixed signs": f"for (int i = t - 9; i < 12u; ++i) {NOTE}",
    "wider bound": f"for (int i = t - 9; i < (size_t)t; ++i) {NOTE}",
    "small bound": f"for (unsigned i = t; i < 1; ++i) {NOTE}",
    "run-time step": f"for (int i = t; i < 99; i += t / 3 + one) {NOTE}",
    "run-time fall": f"for (long i = 40; i >= t; i -= 2 * one) {NOTE}",
    "step that wraps": f"for (unsigned i = t; i < 40; i += -one) {NOTE}",
    "block stride": f"for (int i = t; i < 7 * t; i += blockDim.x) {NOTE}",
    "pointer": "for (const int* p = in; p != in + t; p++) s = s * 31 + *p;",
    "bound in memory": f"for (int i = 0; i < in[t] % 9; ++i) {NOTE}",
    "two counters": "for (int i = 0, j = 5; i < t; j += 2, ++i) s = s * j + i;",
    "read afterwards": f"int i;\nfor (i = 0; i < t; i += 2) {NOTE}\ns += i;",
    "continue": f"for (int i = 0; i < t; ++i) {{ if (in[i] % 3) continue; {NOTE} }}",
    "return": f"for (int i = 0; i < t; ++i) {{ out[t] = s; if (in[i] > t * 5) return; {NOTE} }}",
    "shadowed": f"for (int i = 0; i < t; ++i) {{ {{ int i = 7; {NOTE} }} int t = i; s += t; }}",
    "dangling else": f"int i;\nif (t % 2) for (i = 0; i < t; ++i) {NOTE}\nelse s = 9;",
    "in a switch": f"switch (t % 2) {{ case 0: for (int i = 0; i < t; ++i) {NOTE} default: ++s; }}",
    "macros": f"""
        #define END t + 1
        #define STEP 1 + 1
        #define SKIP(x) if (x) continue
        ---
        for (int i = 0; i < END; i += STEP) {{ SKIP(in[i] % 2); {NOTE} }}""",
    "pragma from a macro": f"""
        #define KEEP _Pragma("unroll 1")
        ---
        KEEP for (int i = 0; i < t; ++i) {NOTE}""",
    "in a helper": f"""
        __device__ void note(unsigned& s, int n) {{ for (int i = 0; i < n; ++i) {NOTE} }}
        ---
        note(s, t);""",
}
WITH_EXIT_TESTS = {
    "geometric": f"for (int i = 1; i < t; i *= 2) {NOTE}",
    "away from the bound": f"for (unsigned i = t; i < 40; i -= 2) {NOTE}",
    "narrow counter": f"for (unsigned char i = 250; i != t; ++i) {NOTE}",
    "real counter": "for (float i = 0; i < t; i += 0.7f) s = s * 31 + int(i);",
    "not a number": 'for (float x = 1; x < 50; x = x > t ? nanf("") : x + 1) ++s;',
    "break": f"int i;\nfor (i = 0; i < t; ++i) {{ if (in[i] > 90) break; {NOTE} }}\n{NOTE}",
    "both jumps": f"""
        #define LEAVE(x) if (x) break
        ---
        for (int i = 0; i < t; ++i) {{ if (in[i] % 3 == 1) continue; LEAVE(i > 20); {NOTE} }}""",
    "counter changed": f"for (int i = 0; i < t; ++i) {{ i += in[i] % 2; {NOTE} }}",
    "through a reference": f"int n = t, &m = n;\nfor (int i = 0; i < n; ++i) {{ --m; {NOTE} }}",
    "through a pointer": f"int n = t, *p = &n;\nfor (int i = 0; i < *p; ++i) {{ --n; {NOTE} }}",
    "through a lambda": f"""
        int n = t;
        auto shrink = [&] {{ n -= 2; }};
        for (int i = 0; i < n; ++i) {{ shrink(); {NOTE} }}""",
    "through memory": f"out[t] = t;\nfor (int i = 0; i < out[t]; ++i) {{ --out[t]; {NOTE} }}",
    "through this": f"""
        struct Range {{
          int n;
          __device__ void note(unsigned& s, int* p) {{
            for (int i = 0; i < n; ++i) {{ *p -= 2; {NOTE} }}
          }}
        }};
        ---
        Range range{{t}};
        range.note(s, &range.n);""",
    "captured and passed": f"""
        int n = t;
        auto note = [&](int& m) {{ for (int i = 0; i < n; ++i) {{ m -= 2; {NOTE} }} }};
        note(n);""",
    "passed and captured": f"""
        int n = t;
        auto note = [&](int& m) {{ for (int i = 0; i < m; ++i) {{ n -= 2; {NOTE} }} }};
        note(n);""",
    "named negative step": f"const int by = -2;\nfor (int i = t; i > 0; i += by) {NOTE}",
    "more in the step": f"#define BY 1, ++s\n---\nfor (int i = 0; i < t; i += BY) {NOTE}",
    "step changed": f"int by = 1;\nfor (int i = 0; i < t; i += by) {{ ++by; {NOTE} }}",
    "while": f"int i = t;\nwhile (i-- > 0) {{ if (i % 4 == 0) continue; {NOTE} }}",
    "do": f"int i = 0;\ndo {{ if (i % 3 == 0) continue; {NOTE} }} while (++i < t);",
    "declared in the test": f"int n = in[t];\nwhile (int i = n % 4) {{ n /= 4; {NOTE} }}",
    "endless": f"for (int i = 0;; ++i) {{ if (i > t) break; {NOTE} }}",
    "barrier": """
        __shared__ unsigned seen[32];
        for (int i = 0; i < 7 * one; ++i) {
          __syncthreads();
          s += i ? seen[31 - t] : 0;
          __syncthreads();
          seen[t] = s;
          if (in[t + i] % 2) continue;
          s *= 3;
        }""",
    "template helper": f"""
        template <class T>
        __device__ void note(unsigned& s, T n) {{ for (T i = 0; i < n; ++i) {NOTE} }}
        ---
        note(s, t);""",
}
REFUSED = {
    "for (int i = 0; i < t; ++i) {\n  static int calls;\n  s += calls;\n}": "static int",
    "for (int i = 0; i < t; ++i) {\n  __shared__ int x[32];\n  s += x[t];\n}": "__shared__",
    "for (int i = 0; i < t; ++i) {\n  if (i) goto next;\n  ++s;\n  next:;\n}": "goto",
    "for (int i = 0; i < t; ++i) {\n#ifdef X\n  --t;\n#endif\n}": "#ifdef",
    'for (int i = 0; i < t; ++i)\n  asm(".reg .pred p;");': "asm",
    "#define EACH(i) for (int i = 0; i < t; ++i)\n---\nEACH(i) ++s;": "  EACH",
    "#define TWO ++s; s *= 3\n---\nfor (int i = 0; i < t; ++i)\n  TWO;": "TWO;",
    "int a[2] = {1, t};\nfor (int x : a) s += x;": "for",
    "#ifdef X\n#pragma unroll\n#endif\nfor (int i = 0; i < t; ++i) ++s;": "#pragma",
    "while (s < 9) { __syncwarp(); ++s; if (t) continue; if (one > 1) break; }": "while",
    "do { ++s; } while (0);": "__global__",
}


def test_results_are_unchanged(tmp_path):
    pairs = {}
    for name, case in (WITH_REMAINDER | WITH_EXIT_TESTS).items():
        after = rewritten(tmp_path, kernel(case), SOURCE)
        assert (after.count("for (") > case.count("for (")) == (name in WITH_REMAINDER), after
        pairs[name] = kernel(case), after
    assert changed_results(tmp_path, pairs) == []


@pytest.mark.parametrize(("case", "obstacle"), REFUSED.items(), ids=list(REFUSED.values()))
def test_a_refusal_names_the_obstacle(tmp_path, case, obstacle):
    assert obstacle in refused(tmp_path, kernel(case), SOURCE)[1]


@pytest.mark.parametrize(
    ("head", "spec", "pragma"),
    [
        ("int i = t; i < 99 * one; i += blockDim.x", "unroll", "#pragma unroll 4"),
        ("int i = 1; i < t; i *= 2", "unroll", "#pragma unroll 4"),
        ("int i = 0; i < t; ++i", "unroll:factor=8", "#pragma unroll 8"),
        ("int i = 0; i < t; ++i", "unroll", None),
        ("int i = 0; i < 16; ++i", "unroll", None),
        ("int i = 16; i > 0; i >>= 1", "unroll:style=pragma", "#pragma unroll"),
        ("int i = 0; i < 16; ++i", "unroll:style=pragma", "#pragma unroll"),
    ],
)
def test_a_pragma_is_chosen_where_nvcc_needs_one(tmp_path, head, spec, pragma):
    before = kernel(f"for ({head}) s += in[i];")
    after = rewritten(tmp_path, before, spec)
    if pragma:
        assert after == before.replace("  for", f"  {pragma}\n  for")
    else:
        assert after.count("s += in[i];") == 5


def test_a_heavy_constant_loop_is_unrolled_in_full(tmp_path):
    before = kernel(f"for (int i = 0; i < 32; ++i) {{ {'s = s * in[i] + t;' * 20} }}")
    assert "#pragma unroll\n" in rewritten(tmp_path, before, "unroll")


def test_a_pragma_is_replaced_but_not_repeated(tmp_path):
    before = kernel("#pragma unroll 2  // Tuned.\nfor (int i = 0; i < t; ++i) ++s;")
    assert rewritten(tmp_path, before, "unroll") == before.replace("unroll 2", "unroll 4")
    assert "already" in refused(tmp_path, before, "unroll:factor=2")[0]


def test_a_pragma_gets_a_line_of_its_own(tmp_path):
    after = rewritten(tmp_path, kernel("if (t) while (s < t) s *= 2;"), "unroll")
    assert "  if (t)\n    #pragma unroll 4\n    while (s < t) s *= 2;\n" in after


def test_the_most_costly_loop_is_chosen_unless_a_line_is_given(tmp_path):
    case = "while (s < 9) s *= 2;\nwhile (s < 99) {{{}\n  while (s % 7) s *= 3;\n}}"
    assert "4\n    while (s % 7)" in rewritten(tmp_path, kernel(case.format("")), "unroll")
    assert "4\n  while (s < 99)" in rewritten(tmp_path, kernel(case.format("// here")), "unroll")


def test_every_instance_counts(tmp_path):
    template = f"""
        template <class T> __global__ void k(unsigned* out, T n) {{
          unsigned s = 0;
          for (T i = 0; i < n; ++i) {NOTE}
          *out = s;
        }}
        template __global__ void k(unsigned*, int);
    """
    assert "n - i > 2" in rewritten(tmp_path, template, SOURCE)
    template += "template __global__ void k(unsigned*, float);"
    assert "if (!(i < n)) break;" in rewritten(tmp_path, template, SOURCE)


def test_only_a_macro_that_may_become_other_code_is_relied_on(tmp_path):
    case = "#ifndef N\n#define N {}\n#endif\n---\nfor (int i = 0; i < N; i += N) ++s;"
    assert outcome(tmp_path, kernel(case.format("16")), SOURCE).safety == "safe"
    assert "`N`" in outcome(tmp_path, kernel(case.format("t")), SOURCE).assumptions[0]


def test_a_type_that_a_macro_names_is_relied_on(tmp_path):
    case = "#ifndef T\n#define T int\n#endif\n---\nT n = t;\nfor (int i = 0; i < {}; ++i) s += n;"
    assert "`T`" in outcome(tmp_path, kernel(case.format("n")), SOURCE).assumptions[0]
    assert outcome(tmp_path, kernel(case.format("t")), SOURCE).safety == "safe"


def test_a_test_that_a_macro_may_regroup_is_not_turned_round(tmp_path):
    macro = "#ifdef X\n#define END t && one\n#else\n#define END t\n#endif\n---\n"
    before = kernel(macro + "for (int i = 0; i < END; ++i) if (in[i]) break;")
    assert "if (!(i < END)) break;" in rewritten(tmp_path, before, SOURCE)


def test_an_arm_that_every_instance_discards_may_change_the_bound(tmp_path):
    template = """
        template <bool B> __global__ void k(int* out, int n) {
          for (int i = 0; i < n; ++i) if constexpr (B) ++*out; else ARM;
        }
        template __global__ void k<true>(int*, int);
    """
    assert "if (i >= n) break;" in rewritten(tmp_path, template.replace("ARM", "--n"), SOURCE)
    template += "template __global__ void k<false>(int*, int);"
    assert "n - i > 2" in rewritten(tmp_path, template.replace("ARM", "--*out"), SOURCE)


def test_the_style_of_the_file_is_kept(tmp_path):
    def file(*body):
        lines = ["__global__ void k(int* a)", "{", *(f"\t{x}" if x else "" for x in body), "}", ""]
        return "\r\n".join(lines)

    trip = ["\t// Above.", "\t++a;  /* Beside. */", "", "\t*a /= 2;", "\t// Below."]
    before = file("while (*a) // Head.", "{", *trip, "}")
    after = file("while (*a)", "{ // Head.", *trip, "\tif (!(*a)) break;", *trip, "}")
    assert rewritten(tmp_path, before, "unroll:style=source,factor=2") == after


def test_the_manual_shows_the_real_result(tmp_path):
    before, after = re.findall(r"```cuda\n(.*?)```", cudalint.explain("unroll"), re.DOTALL)
    before, after = (text.replace("column_sums", "k") for text in (before, after))
    assert rewritten(tmp_path, before, "unroll") == after
