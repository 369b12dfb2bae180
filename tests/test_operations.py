"""What the descriptions of operations give, apart from any rule."""

import math

import pytest

from tests.marked import HEADER
from tests.tools.compiler import analysed
from triton_ascend_lint.kernel.magnitudes import range_of


def stored(value, folder):
    """The range of an expression, in which `a` is -7 at run time and `x` holds floats."""
    path = folder / "k.py"
    body = f"    a = -7\n    x = tl.load(p + tl.arange(0, 8)).to(tl.float32)\n    tl.store(p, {value})\n"
    path.write_text(HEADER + "@triton.jit\ndef k(p):\n" + body, encoding="utf-8")
    (store,) = analysed(path).traces[0].find("store")
    return range_of(store.args["value"], store)


@pytest.mark.parametrize(
    ("value", "number"),
    [("a // 2", -3), ("a % 2", -1), ("a // -2", 3), ("-a // -2", -3), ("-a % -2", 1), ("a >> 1", -4), ("-7 // 2", -4)],
)
def test_division_at_run_time_rounds_towards_zero(value, number, tmp_path):
    assert stored(value, tmp_path) == (number, number)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("tl.maximum(x, 0.5).to(tl.int32)", (0, math.inf)),
        ("tl.clamp(x, -2.5, -0.5).to(tl.int32)", (-2, 0)),
        ("tl.clamp(x, 0.25, 0.5).to(tl.int1)", (0, 1)),
        ("tl.clamp(x, 0.25, 0.5).to(tl.float16)", (0.25, 0.5)),
    ],
)
def test_the_range_of_a_cast_holds_what_it_gives(value, expected, tmp_path):
    assert stored(value, tmp_path) == expected
