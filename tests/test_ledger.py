"""Reading only the kernels that an edit outdates gives what reading the whole file would."""

from itertools import islice
from random import Random

import pytest
from generated.long_file import edits, long_file

from cudalint.api.editing.ledger import Ledger
from cudalint.api.editing.outline import Outline
from cudalint.api.editing.reading import read
from cudalint.api.editing.snapshots import Snapshot

PROGRAM = """\
#define STEP 2
namespace app {
__device__ int stride() { return 2; }
__device__ int place(int i) { return stride() * i; }
constexpr int rows() { return 4; }
struct Step { __device__ int operator()(int i) const { return 4 * i; } };

__global__ void first(float* a) {
    a[place(threadIdx.x)] = 1;
}
template <int N = 3>
__global__ void __launch_bounds__(256) second(float* a) {
    a[N * threadIdx.x] = Step()(2);
}
__global__ void third(float* a) { a[Step()(threadIdx.x) * rows() / 4] = 3; }
}
using namespace app;
int threads() { return 100; }
void run_first(float* a, int size) { first<<<1, size>>>(a); }
void run_second(float* a) { second<8><<<1, 64>>>(a); }
void run(float* a) { run_first(a, threads()); }
"""
ALL = None
EDITS = [
    ("= 1;", "= 7;", {"first"}),
    ("\n__global__ void first", "\n// One.\n\n__global__ void first", set()),
    ("return 2;", "return 1;", {"first"}),
    ("return 4; }", "return 8; }", {"third"}),
    ("return 100;", "return 128;", {"first"}),
    ("second<8>", "second<1>", {"second"}),
    ("second<8><<<1, 64>>>(a);", "third<<<1, 2000>>>(a);", {"second", "third"}),
    ("void first(", "void renamed(", {"first", "renamed"}),
    ("using", "__global__ void added(int* a) { a[8 * threadIdx.x] = 0; }\nusing", {"added"}),
    ("__global__ void third(float* a) { a[Step()(threadIdx.x) * rows() / 4] = 3; }", "", {"third"}),
    ("4 * i", "i", ALL),
    ("= 1;\n", "= 1;\n#define threadIdx blockIdx\n", ALL),
    (
        "\n__global__ void first",
        "\n// cudalint: ignore[uncoalesced-access]\n__global__ void first",
        ALL,
    ),
    ("first<<<1, size>>>(a);", "cudaLaunchKernel(first, 1, 48, nullptr, 0, 0);", ALL),
]


class Editing:
    def __init__(self, folder):
        self._folder, self._path = str(folder), str(folder / "a.cu")
        self._ledger = Ledger(self._path)

    def move_to(self, text):
        """It returns the names that were read."""
        outline = Outline(text.encode())
        names = self._ledger.outdated(outline)
        self._ledger.record(self._read(text, names), outline, names)
        assert _plain(dict(self._ledger.readings(outline))) == _plain(
            self._read(text, None).kernels
        )
        return names

    def _read(self, text, names):
        snapshot = Snapshot(self._path, {self._path: text.encode()}, self._folder, 0)
        return read(snapshot, names, is_quick=True)


def _plain(readings):
    return {name: each[:4] for name, each in readings.items() if any(each[:4])}


@pytest.mark.parametrize(("old", "new", "outdated"), EDITS)
def test_an_edit_outdates_what_it_bears_on(tmp_path, old, new, outdated):
    editing = Editing(tmp_path.resolve())
    editing.move_to(PROGRAM)
    assert old in PROGRAM
    assert editing.move_to(PROGRAM.replace(old, new, 1)) == outdated
    editing.move_to(PROGRAM)


def test_random_edits_leave_nothing_stale(tmp_path):
    editing, text = Editing(tmp_path.resolve()), long_file(pairs=1)
    editing.move_to(text)
    read_again = [editing.move_to(after) for after in islice(edits(text, Random(0)), 0, 80, 2)]
    assert {1, 2} <= {len(names) for names in read_again if names is not None}


@pytest.mark.parametrize(
    "text",
    [
        "void f(int n) {\n#if A\n    if (n) {\n#else\n    {\n#endif\n    }\n}\n",
        "#define EACH(i) for (int i = 0; i < 4; ++i) {\nvoid f() {\n    EACH(i)\n    }\n}\n",
        'void f() { puts("{"); } // {\n',
    ],
)
def test_braces_that_only_seem_not_to_match_are_not_repaired(text):
    assert Outline(text.encode()).repaired == text.encode()


def test_any_start_of_a_file_can_be_outlined_and_keeps_its_offsets():
    for end in range(len(PROGRAM)):
        data = PROGRAM[:end].encode()
        repaired = Outline(data).repaired
        assert list(map(len, repaired.split(b"\n"))) == list(map(len, data.split(b"\n")))
