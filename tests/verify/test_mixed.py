"""The mixed tolerance."""

import ml_dtypes
import numpy as np
import pytest

from triton_ascend_lint.verify import assert_precision, generate_cases, judge, run_cases


def mixed(actual, golden, dtype):
    return judge(np.array(actual, np.float64), golden, dtype=dtype, standard="mixed")


@pytest.mark.parametrize(
    ("dtype", "rtol", "atol"),
    [("fp16", -9, -9), ("bf16", -6, -6), ("fp32", -10, -16), ("hf32", -9, -10), ("e4m3", -2, -4), ("e5m2", -1, -3)],
)
def test_an_element_matches_up_to_its_tolerance(dtype, rtol, atol):
    limit = 2.0**atol + 2.0**rtol * 2
    assert mixed([2 + limit], [2.0], dtype).passed and mixed([2 + limit * 1.001], [2.0], dtype).verdict == "fail"


@pytest.mark.parametrize(
    ("dtype", "golden", "errors", "verdict"),
    [
        ("fp16", 1.0, [0.09], "pass"),
        ("fp16", 1.0, [0.09, 0.09], "fail"),
        ("fp16", 1.0, [0.11], "fail"),
        ("fp16", 0.0, [0.11], "fail"),
        ("fp16", 1500.0, [32.0], "pass"),
        ("fp16", 1500.0, [32.5], "fail"),
        ("fp32", 1000.0, [0.009] * 100, "pass"),
        ("fp32", 1000.0, [0.011], "fail"),
        ("bf16", 1.0, [0.9], "pass"),
        ("bf16", 1.0, [np.nan], "fail"),
    ],
)
def test_one_in_a_hundred_may_miss_but_not_past_both_the_cap_and_32_ulp(dtype, golden, errors, verdict):
    expected = np.full(100, golden)
    assert mixed(expected + np.pad(errors, (0, 100 - len(errors))), expected, dtype).verdict == verdict


def test_a_right_matmul_that_fails_the_threshold_is_told_of_it(tal):
    x, w = np.random.default_rng(0).uniform(-1, 1, (2, 128, 128)).astype(np.float32)
    output, golden = np.cumsum(x[:, :, None] * w, axis=1)[:, -1], x.astype(np.float64) @ w
    np.save("a.npy", output)
    np.save("g.npy", golden)
    ran = tal("verify", "a.npy", "g.npy")
    assert ran.status == 1 and "passes the mixed tolerance (`--standard mixed`)" in ran.out
    ran = tal("verify", "a.npy", "g.npy", "--standard", "mixed", "--format", "json")
    assert (ran.status, ran.json["rule"], ran.json["warnings"]) == (0, "mixed", [])
    assert "also fails the mixed" in str(judge(output * 2, golden))


def test_a_golden_too_small_to_fail_gets_a_warning():
    weights = np.exp(np.random.default_rng(0).uniform(-1, 1, (4, 600)))
    golden = weights / weights.sum(1, keepdims=True)
    report = assert_precision((golden * 0.86).astype(np.float16), golden, standard="mixed")
    assert "too small" in report.warnings[0] and "mixed tolerance" in str(report)
    sparse = np.where(golden > 0.003, 2.0, 0.0)
    assert not judge(sparse.astype(ml_dtypes.bfloat16), sparse, standard="mixed").warnings


def test_its_cases_have_its_inputs_and_are_judged_by_it():
    cases = generate_cases(dtypes="float32", count=20, max_bytes=50_000, standard="mixed")
    assert sorted(each.distribution for each in cases) == ["narrow-normal"] * 10 + ["uniform"] * 10
    assert max(np.abs(each.inputs()[0]).max() for each in cases) < 15

    def batch(**options):
        return run_cases(lambda x: x * np.float32(1.0004), lambda x: x, cases=cases, runs=1, **options)

    assert batch().passed and "rule: mixed" in str(batch()) and not batch(standard="threshold").passed
