import numpy as np

from cudalint import ir
from cudalint.verify.comparison import Layout, compare
from cudalint.verify.layout import Leaf, decode, encode

FLOAT = ir.Type(ir.Kind.FLOAT, "float", 4)
FLOATS = Layout(4, (Leaf("", 0, FLOAT),))


def floats(*values):
    return np.array(values, np.float32).view(np.uint8)


def test_any_nan_equals_any_other_but_no_number():
    assert compare("a", FLOATS, floats(np.nan, 1), floats(-np.nan, 1), 0) is None
    found = compare("a", FLOATS, floats(1, np.nan, np.inf), floats(1, 2, 3), 1e9)
    assert (found.index, found.count, found.largest_error) == (1, 2, None)


def test_exact_means_the_sign_of_zero_too():
    assert compare("a", FLOATS, floats(0.0), floats(-0.0), 0).count == 1
    assert compare("a", FLOATS, floats(0.0), floats(-0.0), 1e-9) is None


def test_a_tolerance_allows_for_cancellation():
    assert compare("a", FLOATS, floats(100, 1e-6), floats(100.001, 2e-4), 1e-4) is None
    assert compare("a", FLOATS, floats(100, 1e-6), floats(100, 0.1), 1e-4).index == 1


def test_padding_is_ignored_and_fields_are_named():
    layout = Layout(8, (Leaf(".tag", 0, ir.Type(ir.Kind.INTEGER, "char", 1)), Leaf(".x", 4, FLOAT)))
    before = np.zeros(16, np.uint8)
    after = before.copy()
    after[2] = 9
    assert compare("a", layout, before, after, 0) is None
    after[8] = 5
    assert str(compare("a", layout, before, after, 0.5)).startswith(
        "`a[1].tag` is 0 in the original"
    )


def test_bfloat16_is_the_top_of_a_float():
    leaf = Leaf("", 0, ir.Type(ir.Kind.RECORD, "__nv_bfloat16", 2))
    data = encode(np.array([1.0, -2.5]), leaf).reshape(-1)
    assert data.tobytes().hex() == "803f20c0"
    assert decode(data, 2, leaf).tolist() == [1.0, -2.5]
