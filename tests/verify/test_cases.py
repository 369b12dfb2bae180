"""The case generator and the runner."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

from triton_ascend_lint.verify import Case, VerifyError, edge_cases, generate_cases, run_cases

SMALL = {"max_bytes": 20_000, "dtypes": "float16"}


@pytest.mark.parametrize(
    ("level", "count", "shares"),
    [("L0", 5_000, {"uniform": 5, "normal": 5}), ("L1", 10_000, {"uniform": 3, "tiny": 1, "normal": 4, "outliers": 2})],
)
def test_a_level_gets_enough_distinct_cases_in_its_shares(level, count, shares):
    cases = generate_cases(level, attributes={"keepdim": [True, False]}, max_bytes=1 << 20)
    assert len({(each.dtype, each.shape, each.distribution, each.attributes["keepdim"]) for each in cases}) == count
    assert Counter(each.distribution for each in cases) == {name: share * count // 10 for name, share in shares.items()}
    assert len({(each.dtype, len(each.shape), each.attributes["keepdim"]) for each in cases}) == 3 * 8 * 2
    assert max(math.prod(each.shape) for each in cases) * 8 < 1 << 20
    assert level != "L0" or all(n == 1 or n % 15 == 0 or n % 16 == 0 for each in cases for n in each.shape)


def test_cases_are_seeded():
    first, again, other = (generate_cases(count=20, seed=seed, **SMALL) for seed in (1, 1, 2))
    assert first == again != other
    assert (first[0].inputs()[0] == again[0].inputs()[0]).all()


def test_outliers_stay_in_range():
    values = Case("float32", (5000,), "outliers").inputs()[0]
    assert 1 <= (np.abs(values) > 300).sum() <= 5
    for seed in range(20):
        values = Case("float16", (2000,), "outliers", seed, valid_range=(0, math.inf)).inputs()[0]
        assert np.isfinite(values).all() and (values >= 0).all()


@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [("bfloat16", -0.999, 0.999), ("float16", 1e-10, 1e-6), ("float8_e4m3fn", 0.3, 0.99), ("int32", 0.2, 4.9)],
)
def test_rounding_to_the_dtype_does_not_leave_the_valid_range(dtype, low, high):
    values = Case(dtype, (20_000,), "uniform", valid_range=(low, high)).inputs()[0].astype(np.float64)
    assert low <= values.min() < values.max() <= high


@pytest.mark.parametrize("dtype", ["int32", "float8_e5m2"])
def test_a_valid_range_between_two_values_is_an_error(dtype):
    with pytest.raises(VerifyError, match="holds no"):
        Case(dtype, (4,), "uniform", valid_range=(1.1, 1.2)).inputs()


def test_a_budget_that_is_too_small_is_an_error():
    with pytest.raises(VerifyError, match="budget"):
        generate_cases("L0", max_bytes=100)


def test_real_inputs_join_one_to_two():
    cases = generate_cases("L2", count=10, real_inputs=itertools.repeat([np.ones(3, np.float16)]), **SMALL)
    assert [each.distribution for each in cases].count("real") == 5


def test_edge_cases():
    shapes = {each.shape for each in edge_cases(ranks=[1, 2], **SMALL)}
    assert {(0,), (0, 2), (2, 0), (1,), (1, 1)} <= shapes and (2**31 + 1,) not in shapes
    assert (1, 2**31 + 1) in {each.shape for each in edge_cases("float16", max_bytes=1 << 40)}
    assert Counter(each.distribution for each in edge_cases(**SMALL))["mixed-inf"] == 4


def tripled(x):
    return (x.astype(np.float32) * 3).astype(x.dtype)


def test_a_right_operator_passes_but_too_few_cases_certify_nothing():
    cases = generate_cases(count=30, **SMALL) + edge_cases(**SMALL)
    batch = run_cases(tripled, lambda x: x * 3, tripled, cases=cases, runs=2, invalid_arguments=[(None,)])
    assert batch.passed and batch.coverage.cases == 30 and "does not reach L1" in str(batch)


def test_a_systematic_loss_fails_its_recheck_and_bad_luck_does_not():
    case = Case("float16", (64,), "uniform")
    unlucky = case.inputs()[0]

    def verdict(is_lossy):
        def operator(x):
            return tripled(x) * np.float16(1.004 if is_lossy(x) else 1)

        (result,) = run_cases(operator, lambda x: x * 3, tripled, cases=[case], runs=1, recheck_runs=200).cases
        assert result.reports["0"].rechecks and not all(each.passed for each in result.reports["0"].checks)
        return result.verdict

    assert verdict(lambda x: True) == "fail"
    assert verdict(lambda x: (x == unlucky).all()) == "pass"


def test_what_the_runner_reports_besides_errors():
    cases, calls = [Case("float32", (4,), "uniform")], itertools.count()

    def problems(operator, **options):
        batch = run_cases(operator, lambda x: x, cases=cases, runs=2, **options)
        assert batch.verdict == "fail"
        return str(batch)

    assert "raised ZeroDivisionError" in problems(lambda x: 1 / 0)
    assert "different results" in problems(lambda x: x * np.float32(1 + 1e-6 * next(calls)))
    assert "shapes differ" in problems(lambda x: x[:2])
    assert "accepted them" in problems(lambda x: x, invalid_arguments=[(None,)])


def test_torch_operators():
    torch = pytest.importorskip("torch")
    cases = generate_cases(dtypes="bfloat16", count=5, max_bytes=20_000)
    assert run_cases(torch.tanh, torch.tanh, torch.tanh, cases=cases, device="cpu", runs=1).passed


def test_a_string_is_one_value_of_an_attribute():
    cases = generate_cases("L0", attributes={"layout": "NCHW"}, max_bytes=1 << 20)
    assert {each.attributes["layout"] for each in cases} == {"NCHW"}
