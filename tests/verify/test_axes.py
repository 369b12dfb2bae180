"""Cases whose inputs have related shapes."""

import math

import numpy as np
import pytest

from triton_ascend_lint.verify import VerifyError, edge_cases, generate_cases, run_cases, size_sweep

SMALL = {"max_bytes": 400_000, "dtypes": "float16"}


@pytest.mark.parametrize("shapes", [["x[M, N]", "w[N]"], ["M N", "N"], [("M", "N"), ("N",)], {"x": "M,N", "w": "N"}])
def test_axes_of_one_name_agree(shapes):
    cases = generate_cases(shapes=shapes, axes={"N": (8, 300)}, count=200, **SMALL)
    assert all(w.shape == x.shape[1:] and 8 <= w.size <= 300 for x, w in (each.inputs() for each in cases))
    assert len({(each.input_shapes, each.distribution) for each in cases}) == 200
    assert max(each.shape[0] for each in cases) > 100 and max(each.shape[1] for each in cases) > 200


def test_pins_choices_and_literals():
    axes = {"H": 4, "D": [64, 128], "S": range(16, 65, 16)}
    cases = generate_cases(shapes=["B, H, S, D", ("D", 2), ""], axes=axes, count=100, dtypes="float16")
    assert [{each.shape[axis] for each in cases} for axis in (1, 2, 3)] == [{4}, {16, 32, 48, 64}, {64, 128}]
    assert all([each.shape for each in case.inputs()[1:]] == [(case.shape[3], 2), ()] for case in cases[:5])


def test_the_product_of_two_inputs_stays_in_the_budget():
    cases = generate_cases("L0", shapes=["M, K", "K, N"], count=300, **SMALL)
    assert max(max(m * k, k * n, m * n) for (m, k), (_, n) in (each.input_shapes for each in cases)) * 8 < 400_000
    assert all(n < 16 or n % 15 == 0 or n % 16 == 0 for each in cases for n in each.shape)


def test_repeats_of_a_pinned_shape_do_not_count():
    pinned = {"shapes": ["N"], "axes": {"N": 8}, **SMALL}
    assert len(generate_cases(**pinned)) == 4
    batch = run_cases(np.negative, np.negative, cases=generate_cases(count=20, **pinned), runs=1)
    assert batch.passed and len(batch.cases) == 20 and batch.coverage.cases == 4


def test_edge_cases_keep_to_the_bounds():
    related = {"shapes": ["M, N", "N"], "axes": {"N": (4, 512)}, **SMALL}
    cases = edge_cases(**related)
    assert {each.shape for each in cases if each.distribution == "uniform"} == {(1, 4), (0, 4), (1, 512)}
    assert all(each.input_shapes[1] == each.shape[1:] and 4 <= each.shape[1] <= 512 for each in cases)
    cases += generate_cases(count=20, **related)
    assert run_cases(np.multiply, np.multiply, np.multiply, cases=cases, runs=1).passed


@pytest.mark.parametrize("axis", [0, 1])
def test_the_sweep_finds_a_lost_tail_on_either_axis(axis):
    def whole_blocks_only(x, w):
        product, extent = x * w, x.shape[axis]
        np.moveaxis(product, axis, 0)[extent // 128 * 128 or extent :] = 0
        return product

    reports = size_sweep(whole_blocks_only, np.multiply, shapes=["M, N", "N"], axes={"M": (1, 300), "N": (1, 1024)})
    assert max(reports) == 1024 and all(math.prod(each.shape) < 10_000 for each in reports.values())
    assert [size for size, report in reports.items() if not report] == [255, 1023][: 1 + axis]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"axes": {"N": 4}}, "needs `shapes`"),
        ({"shapes": ["M, N"], "axes": {"K": 4}}, "unknown axis `K`"),
        ({"shapes": ["M, N"], "axes": {"N": (9, 4)}}, "`N` cannot be"),
        ({"shapes": ["M, N"], "axes": {"N": "big"}}, "`N` cannot be"),
        ({"shapes": ["M, N // 2"]}, "not a shape"),
        ({"shapes": [4]}, "not a shape"),
        ({"shapes": ["M, N"], "axes": {"M": 9000, "N": 9000}}, "max_bytes"),
    ],
)
def test_bad_shapes(options, cause):
    for make in (generate_cases, edge_cases):
        with pytest.raises(VerifyError, match=cause):
            make(**options)
