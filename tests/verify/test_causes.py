"""The likely cause follows the shape of the errors."""

import ml_dtypes
import numpy as np
import pytest

from triton_ascend_lint.verify import judge

BF16 = ml_dtypes.bfloat16


@pytest.fixture(params=range(3))
def x(request):
    return np.random.default_rng(request.param).standard_normal((24, 100))


def softmax(x, padding=0):
    top = x.max(1, keepdims=True)
    return np.exp(x - top) / (np.exp(x - top).sum(1, keepdims=True) + padding * np.exp(-top))


@pytest.mark.parametrize("dtype", [np.float16, BF16, np.float32])
@pytest.mark.parametrize("operator", ["general", "softmax"])
def test_a_softmax_with_wrong_padding(x, dtype, operator):
    wrong, golden = softmax(x, 28).astype(dtype), softmax(x)
    for output, expected in ((wrong, golden), (wrong.T, golden.T), (wrong[0], golden[0])):
        cause = judge(output, expected, operator=operator).cause
        assert "one factor" in cause.explanation and "padding" in cause.explanation and "TAL303" in cause.rules
        assert "TAL105" not in cause.rules


def test_a_cast_that_truncates(x):
    truncated = (x.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16).view(BF16)
    cause = judge(truncated, x, x.astype(BF16)).cause
    assert "towards zero" in cause.explanation and "interpreter" in cause.explanation and not cause.rules


def test_a_narrow_accumulator(x):
    terms = (x[:, None, :] * x[None, :, :]).astype(BF16)
    total = np.zeros(terms.shape[:2], BF16)
    for step in range(terms.shape[2]):
        total += terms[:, :, step]
    assert "accumulator" in judge(total, terms.astype(np.float64).sum(2)).cause.explanation


def test_overflow_and_wrap_around(x):
    assert "TAL101" in judge(np.where(x > 2, np.inf, x).astype(np.float16), x).cause.rules
    assert "are zero" in judge(np.zeros_like(x, np.float16), x).cause.explanation
    counts = np.rint(x * 300).astype(np.int32)
    assert "TAL103" in judge(counts.astype(np.int8), counts).cause.rules


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: x[::-1],
        lambda x: x + 0.02,
        lambda x: np.where(np.arange(100) == 40, x * 1.05, x),
        lambda x: np.where(np.arange(100) % 7 == 3, 9.0, x),
    ],
)
@pytest.mark.parametrize("scale", [1, 0.01])
def test_nothing_is_said_where_no_cause_fits(x, spoil, scale):
    report = judge((spoil(x) * scale).astype(np.float16), x * scale, operator="softmax")
    assert report.verdict == "fail" and report.cause is None and "likely cause" not in str(report)
