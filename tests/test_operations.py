"""What the descriptions of operations give, apart from any rule."""

import math

import pytest

from tests.marked import HEADER, checked
from tests.tools.compiler import analysed
from triton_ascend_lint.kernel.magnitudes import range_of
from triton_ascend_lint.signature.coerce import as_tensor, stride
from triton_ascend_lint.signature.values import Opaque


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


@pytest.mark.parametrize(("value", "codes"), [("ids // 4", []), ("ids % 4 + 1", []), ("ids % 4", ["TAL303"])])
def test_padding_is_divided_as_the_kernel_divides(value, codes, tmp_path):
    path = tmp_path / "k.py"
    body = f"    i = tl.arange(0, 64)\n    ids = tl.load(p + i, i < n, -1)\n    tl.store(p, tl.sum({value}, 0))\n"
    launch = "def run(x, n):\n    k[(1,)](x.int(), n)\n"
    path.write_text(HEADER + "@triton.jit\ndef k(p, n):\n" + body + launch, encoding="utf-8")
    assert [each.code for each in checked(path, isolated=True, select=["TAL303"]).findings] == codes


def test_a_product_of_the_last_two_strides_is_the_same_either_way_round():
    tensor = as_tensor(Opaque("x", "x"))
    assert stride(tensor, -1) * stride(tensor, -2) == stride(tensor, -2) * stride(tensor, -1)
