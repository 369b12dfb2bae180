"""One verdict, and the quick checks."""

import math

import ml_dtypes
import numpy as np
import pytest

from triton_ascend_lint import verify
from triton_ascend_lint.verify import VerifyError, arrays, judge

NAN, INF = math.nan, math.inf
DTYPES = [np.float16, ml_dtypes.bfloat16, np.float32, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2]


def half(*values):
    return np.array(values, np.float16)


def ordinary(random, shape):
    return random.uniform(1, 5, shape) * random.choice([-1, 1], shape)


@pytest.mark.parametrize("seed", range(25))
def test_equal_passes_and_one_gross_error_fails(seed):
    random, dtype = np.random.default_rng(seed), DTYPES[seed % len(DTYPES)]
    golden = ordinary(random, tuple(random.integers(1, 40, random.integers(0, 4))))
    actual = np.array(golden).astype(dtype)
    assert judge(actual, actual.astype(np.float64)).verdict == "pass"
    benchmark, index = actual.copy(), tuple(int(random.integers(each)) for each in actual.shape)
    assert judge(actual, golden, benchmark, level="L2").verdict == "pass"
    actual[index] = 64
    for report in (judge(actual, golden), judge(actual, golden, benchmark, level="L0")):
        assert report.verdict == "fail" and report.worst_elements[0].index == index


@pytest.mark.parametrize("seed", range(40))
def test_neither_chunking_nor_order_changes_a_verdict(seed, monkeypatch):
    random = np.random.default_rng(seed)
    golden = random.standard_normal(300) * 10.0 ** random.integers(-5, 3, 300)
    actual, benchmark = (
        (golden * (1 + random.normal(0, 10.0 ** -random.integers(2, 6), 300))).astype(np.float16) for _ in "ab"
    )
    for array in (actual, golden, benchmark):
        array[random.integers(3, size=random.integers(2))] = random.choice([NAN, INF])
    given, order = [actual, golden, benchmark][: 2 + seed % 2], random.permutation(300)
    whole = judge(*given)
    monkeypatch.setattr(arrays, "CHUNK_ELEMENTS", int(random.integers(1, 50)))
    for report in (
        judge(*given),
        judge(*(each[order] for each in given)),
        judge(*(each.reshape(20, 15).T for each in given)),
    ):
        assert (report.verdict, report.special_values, report.small_count) == (
            whole.verdict,
            whole.special_values,
            whole.small_count,
        )
        assert [each.value for each in report.checks] == pytest.approx([each.value for each in whole.checks])


def test_the_verdict_agrees_with_the_standards_functions():
    random = np.random.default_rng(0)
    golden = ordinary(random, 100_000)
    actual, benchmark = (golden * 1.0003).astype(np.float16), golden.astype(np.float16)
    expected = verify.check_precision_ratio(actual, golden, benchmark)
    assert {each.name: each.value for each in judge(actual, golden, benchmark).checks} == pytest.approx(
        {name: expected[name] for name in ("mare_ratio", "mere_ratio", "rmse_ratio")}
    )


@pytest.mark.parametrize(
    ("given", "options", "verdict"),
    [
        ((half(), np.array([])), {}, "review"),
        ((half(1, INF), [1, 70000.0]), {}, "pass"),
        ((half(1, 65504), [1, 65519.0]), {}, "pass"),
        ((half(1, 65504), [1, 65520.0]), {}, "fail"),
        ((half(1, INF), [1, 60000.0]), {}, "fail"),
        ((half(1, INF), [1, 60000.0]), {"lenient": True}, "pass"),
        ((half(9, NAN), [1, NAN]), {}, "fail"),
        ((half(1, NAN), [1, NAN]), {}, "pass"),
        ((half(NAN), [NAN]), {}, "review"),
        ((half(9), [1.0], half(NAN)), {}, "fail"),
        ((half(1), [1.0], half(NAN)), {}, "review"),
        ((half(1, INF), [1, 2.0], half(1, NAN)), {}, "review"),
        ((half(9, INF), [1, 2.0], half(1, NAN)), {}, "fail"),
        ((half(1, 1e-5), [1, 2e-5]), {}, "review"),
        ((half(1e-5), [2e-5]), {}, "review"),
        ((half(1, 1e-5), [1, 2e-5], half(1, 2e-5)), {}, "pass"),
        ((half(1, 1, 1, 1), [1, 0, 0, 0.0], half(1, 0, 0, 0)), {}, "fail"),
        ((half(1.001), [1.0001], half(1)), {}, "fail"),
        ((half(1.001), [1.0001], half(1)), {"standard": "threshold"}, "pass"),
        ((half(1.001), [1.0001], half(1)), {"recheck": dict.fromkeys(["mare", "mere", "rmse"], [0.9] * 200)}, "pass"),
        ((half(1.001), [1.0001], half(1)), {"recheck": {"mare": [0.9] * 200}}, "fail"),
        (
            (half(1.001, NAN), [1.0001, 1], half(1, 1)),
            {"recheck": dict.fromkeys(["mare", "mere", "rmse"], [0.9] * 200)},
            "fail",
        ),
        ((np.array([2**62 + 1]), np.array([2**62])), {}, "fail"),
        ((np.array([-1]), np.array([2**64 - 1], np.uint64)), {}, "fail"),
        ((np.array([3], np.int8), [3.0]), {}, "pass"),
        ((np.array([3], np.int8), [NAN]), {}, "fail"),
        ((np.array([127, -3], np.int8), np.array([126, -2], np.int8)), {"kind": "quantise"}, "pass"),
        ((np.array([127], np.int8), np.array([-128], np.int8)), {"kind": "quantize"}, "fail"),
        ((half(0.0), half(-0.0)), {"kind": "movement"}, "fail"),
        ((half(NAN, 2), half(NAN, 2).astype(">f2")), {"kind": "movement"}, "pass"),
        ((half(NAN, 2), [NAN, 2.0]), {"kind": "cast"}, "pass"),
        ((half(0.1), [0.1]), {"kind": "cast"}, "fail"),
    ],
)
def test_verdicts(given, options, verdict):
    report = judge(*given, **options)
    assert report.verdict == verdict and bool(report) == (verdict == "pass") == (not report.reasons)
    assert str(report).startswith(verdict.upper()) and report.to_json()["verdict"] == verdict


@pytest.mark.parametrize(
    "options",
    [{"level": "L9"}, {"dtype": "fp17"}, {"kind": "magic"}, {"standard": "ratio"}, {"dtype": "int8", "kind": "float"}],
)
def test_bad_options_are_errors_even_for_empty_arrays(options):
    with pytest.raises(VerifyError):
        judge(half(), half(), **options)


def test_errors_in_a_tail_point_at_the_mask():
    golden = ordinary(np.random.default_rng(0), (600, 200))
    actual = golden.astype(np.float16)
    actual[:, 192:] = 0
    report = judge(actual, golden)
    assert (report.tail.axis, report.tail.start) == (1, 192) and "TAL307" in report.cause.rules
    scattered = judge((golden * 1.02).astype(np.float16), golden)
    assert scattered.tail is None and "TAL105" in scattered.cause.rules


def test_the_assertion_says_the_report():
    with pytest.raises(AssertionError) as raised:
        verify.assert_precision(half(2), [1.0])
    assert str(raised.value) == str(judge(half(2), [1.0]))
    assert verify.assert_precision(half(1), [1.0]).passed


def test_presets():
    assert verify.quick_check(half(1.001, INF), [1, INF]) and not verify.quick_check(half(1.004), [1.0])
    assert not verify.quick_check(half(NAN), [NAN]) and not verify.quick_check(half(1), [INF])
    assert verify.quick_check(half(1.03), [1.0], "matmul") and not verify.check_segmented_matmul(half(1.03), [1.0])
    assert verify.check_segmented_matmul(half(0.015, 101), [0, 100.0])


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint32])
def test_integers_are_checked_exactly_by_default(dtype):
    offsets = np.array([1_000_000], dtype)
    assert verify.quick_check(offsets, offsets) and not verify.quick_check(offsets + 1, offsets)
    assert verify.quick_check(offsets + 1, offsets, "float32")


@pytest.mark.parametrize(("dtype", "preset"), [(ml_dtypes.bfloat16, None), (np.float16, "softmax"), (np.int8, None)])
def test_presets_that_are_too_tight_warn(dtype, preset):
    with pytest.warns(verify.ToleranceWarning):
        verify.quick_check(np.ones(1, dtype), [1.0], preset)


def test_the_size_sweep_finds_a_lost_tail():
    def whole_blocks_only(x):
        return np.where(np.arange(x.size) < x.size // 128 * 128, x * 2, 0).astype(x.dtype)

    reports = verify.size_sweep(whole_blocks_only, lambda x: x * 2)
    assert [size for size, report in reports.items() if not report] == [127, 255, 1023]
