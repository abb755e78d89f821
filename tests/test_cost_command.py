"""`cudalint cost`: how its figures are shown."""

import io
import json
import re
import sys
from html.parser import HTMLParser

import pytest

from cudalint.api.costs import Bound, Costs, Figures, KernelCost, Line, Total
from cudalint.cli import main
from cudalint.cli.cost.formulas import UNKNOWN_SIZE, size_of

ADD = """\
__global__ void add(float* c, const float* a, const float* b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
void run(float* c, float* a, float* b, int n) { add<<<(n + 255) / 256, 256>>>(c, a, b, n); }
"""
COLUMN = """\
__global__ void column(float* out) {
    __shared__ float tile[32][32];
    tile[threadIdx.x][0] = 1;
    out[threadIdx.x] = tile[0][threadIdx.x];
}
void run(float* out) { column<<<1, 32>>>(out); }
"""
WALK = """\
__global__ void walk(const int* next, int* out) {
    int at = threadIdx.x;
    while (at >= 0) at = next[at];
    out[threadIdx.x] = at;
}
"""
NAMES = ("sectors", "bank_conflicts", "divergent_branches", "steps")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.fixture
def shown(command, monkeypatch):
    """Runs the command on one kernel with the given figures."""

    def run(figures, *options, skipped=None):
        lines = (Line("k.cu", 1, "x[i] = 0;", figures),)
        kernel = KernelCost(
            "k", "k", "k.cu", 1, (32, 1, 1), None, None, {}, figures, lines, {}, (), (), ()
        )
        costs = Costs((kernel,) if figures else (), skipped or {})
        monkeypatch.setattr("cudalint.cli.cost.cost", lambda *_, **__: costs)
        return command("cost", "k.cu", *options)

    return run


def test_text_has_the_launch_its_totals_and_the_costliest_line(project, command):
    project({"a.cu": ADD})
    status, out, err = command("cost", "a.cu", "--arg", "n=131072")
    assert (status, err) == (0, "")
    assert rows(out)[:2] == ["add a.cu:1", "block 256, grid 512, n=131072; launched at a.cu:6"]
    assert {"sectors = 49,152 <= 12", "bank conflicts = 0 = 0"} <= {*rows(out)}
    [costliest] = [each for each in rows(out) if each.startswith(">")]
    assert re.fullmatch(r"> 9\d% 49,152 [\d,]+ 4 \| c\[i\] = a\[i\] \+ b\[i\];", costliest)
    assert out.count("before caches") == 1
    assert "\x1b" not in out


def test_text_says_what_totals_need_and_what_a_trip_count_is(project, command):
    project({"a.cu": WALK})
    status, out, _ = command("cost", "a.cu")
    assert status == 0
    assert "totals need: --block --grid" in out
    assert re.search(r"where: trips_3 is .* a\.cu:3", out)
    assert re.search(r"^> .*trips_3.* 3 \|", out, re.MULTILINE)


def test_text_folds_idle_lines_shows_helpers_and_fits_100_columns(project, command):
    idle, long = "    // nothing\n" * 20, " + ".join(["x[threadIdx.x]"] * 30)
    project(
        {
            "h.cuh": "__device__ float get(float* x) {\n    return x[32 * threadIdx.x];\n}\n",
            "a.cu": f'#include "h.cuh"\n__global__ void k(float* x) {{\n{idle}'
            f"    x[threadIdx.x] = get(x) + {long};\n}}\n",
        }
    )
    _, out, _ = command("cost", "a.cu", "--block", "32", "--grid", "1")
    assert "... 19 lines that cost nothing" in out
    assert re.search(r"in helpers, in h\.cuh:\n.* 32 .* 2 \| +return x", out)
    assert max(map(len, out.splitlines())) <= 100


def test_a_long_formula_is_wrapped_and_kept_whole(shown):
    formula = " + ".join(f"{number}*size_{number}" for number in range(2, 30))
    _, out, _ = shown(Figures(dict.fromkeys(NAMES, Bound(formula, False)), None))
    assert max(map(len, out.splitlines())) <= 100
    assert f"= sectors <= {formula}" in " ".join(out.split())


def test_colour_is_ours_alone(project, command, monkeypatch):
    project({"a\x1b[5m.cu": ADD.replace("b[i];", "b[i]; // \x1b[5m")})
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    _, out, _ = command("cost", "a\x1b[5m.cu")
    assert "\x1b[1;33m>" in out
    assert "\x1b[5m" not in out


@pytest.mark.parametrize(
    ("formula", "size"),
    [
        ("3*ceil(n/32) + 1", 13),
        ("max(n - 200, 2)*log2(8)", 6),
        ("in + p.rows[0] + gridDim.x", 3 * UNKNOWN_SIZE),
        ("n**2", 10000),
        ("n/(n - 100)", 0),
    ],
)
def test_lines_are_ranked_by_the_size_of_their_formulas(formula, size):
    assert size_of(formula, {"n": 100}) == size


def test_json(project, command):
    project({"a.cu": ADD})
    status, out, _ = command("cost", "a.cu", "--format", "json", "--arg", "n=131072")
    document = json.loads(out)
    [kernel] = document["kernels"]
    assert (status, document["schema"], kernel["name"]) == (0, 1, "add")
    assert [kernel["per_warp"][name] for name in NAMES[:3]] == ["12", "0", "1"]
    assert kernel["totals"] == {"sectors": 49152, "bank_conflicts": 0, "divergent_branches": 0}


def test_json_has_no_totals_while_a_size_is_unknown(project, command):
    project({"a.cu": ADD})
    [kernel] = json.loads(command("cost", "a.cu", "--format", "json")[1])["kernels"]
    assert kernel["totals"] is None


def test_html_joins_each_lane_to_its_bank_or_sector(project, command):
    project({"a.cu": COLUMN})
    status, out, _ = command("cost", "a.cu", "--format", "html")
    page = Page(out)
    assert status == 0
    assert [each["aria-label"] for each in page.all("svg")] == [
        "Each lane's bank: 32-way bank conflict",
        "Each lane's sector: 4 sectors, the ideal",
        "Each lane's bank: no bank conflict",
    ]
    ends = [each["d"].split()[-2] for each in page.all("path")]
    assert [len({*ends[first : first + 32]}) for first in (0, 32, 64)] == [1, 4, 32]
    assert ["open" in each for each in page.all("details")] == [True, False, False]


def test_html_escapes_users_text_and_loads_nothing(project, command):
    comment = "// </script></pre><img src=x> &amp; $style `<b>`"
    path = "<i>&amp;'\"$path.cu"
    project({path: ADD.replace("b[i];", f"b[i /* <u> */]; {comment}")})
    _, out, _ = command("cost", path, "--format", "html")
    page = Page(out)
    assert comment in page.text
    assert f"{path}:1" in page.text
    assert not {"script", "img", "i", "u", "link"} & {tag for tag, _ in page.tags}
    anchors = {f"#{each['id']}" for _, each in page.tags if "id" in each}
    links = {each[key] for _, each in page.tags for key in ("src", "href") if key in each}
    assert links
    assert links <= anchors
    assert not re.search(r"https?:|url\(|@import", out)


def test_html_is_utf_8_whatever_the_locale(project, monkeypatch):
    project({"a.cu": ADD.replace("b[i];", "b[i]; // 加法")})
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["cost", "a.cu", "--format", "html"]) == 0
    assert "// 加法" in sys.stdout.buffer.getvalue().decode()


def test_simulate_puts_measured_totals_beside_counted_ones(project, command):
    project({"a.cu": ADD})
    status, out, err = command("cost", "a.cu", "--simulate", "--arg", "n=1024")
    assert (status, err) == (0, "")
    assert "counted measured difference per warp" in rows(out)
    assert "sectors = 384 384 none <= 12" in rows(out)


def test_a_difference_is_shown_and_lines_are_as_measured(shown):
    figures = Figures(
        dict.fromkeys(NAMES, Bound("1", False)),
        dict.fromkeys(NAMES, Total(3000, False)),
        {"sectors": 2000, "bank_conflicts": 0, "divergent_branches": 3000},
    )
    out = rows(shown(figures)[1])
    assert "sectors <= 3,000 2,000 +1,000 (+50.0%) <= 1" in out
    assert "bank conflicts <= 3,000 0 +3,000 <= 1" in out
    assert "> 100% 2,000 3,000 <= 3,000 1 | x[i] = 0;" in out
    assert "+1,000 (+50.0%)" in Page(shown(figures, "--format", "html")[1]).text


def test_what_cannot_be_simulated_keeps_its_bounds_and_exits_2(project, command):
    project({"a.cu": ADD})
    status, out, err = command("cost", "a.cu", "--simulate")
    assert status == 2
    assert "sectors <= 12" in rows(out)
    assert err.startswith("error: `add` was not simulated: ")


def test_skipped_kernels_go_to_stderr(shown):
    figures, skipped = Figures(dict.fromkeys(NAMES, Bound("1", True)), None), {"bad": "no parse"}
    assert shown(None, skipped=skipped) == (2, "", "note: `bad` is skipped: no parse\n")
    status, out, _ = shown(figures, "--format", "html", skipped=skipped)
    assert status == 0
    assert "skipped: no parse" in Page(out).text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.cu"], "missing.cu"),
        (["a.cu", "--kernel", "sub"], "sub"),
        (["a.cu", "--arg", "n"], "NAME=VALUE"),
        (["a.cu", "--arg", "size=4"], "size"),
        (["a.cu", "--grid", "many"], "many"),
        (["a.cu", "--timeout", "0"], "--timeout"),
    ],
)
def test_bad_options_exit_2(project, command, arguments, message):
    project({"a.cu": ADD})
    status, out, err = command("cost", *arguments)
    assert (status, out) == (2, "")
    assert message in err
