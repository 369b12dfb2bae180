"""The rule for elements whose golden is too near zero for a relative error to mean much."""

from __future__ import annotations

from typing import Any

import numpy as np

from triton_ascend_lint.verify.arrays import Array, aligned, chunks
from triton_ascend_lint.verify.bits import all_decoded
from triton_ascend_lint.verify.limits import SMALL_VALUE_RATIO, limits_for
from triton_ascend_lint.verify.report import Check
from triton_ascend_lint.verify.standards import Result, output_dtype


def small_value_check(npu_count: int, benchmark_count: int) -> Check:
    ratio = npu_count / max(benchmark_count, 1)
    passed = ratio <= SMALL_VALUE_RATIO
    return Check("small_value_ratio", ratio, SMALL_VALUE_RATIO, passed, npu=npu_count, benchmark=benchmark_count)


def _small_count(golden: Array, bound: float) -> int:
    return sum(int(np.count_nonzero(np.abs(part) < bound)) for _, (part,) in chunks([golden]))


def get_small_value_threshold(dtype: Any) -> dict[str, float]:
    limits = limits_for(dtype)
    return {"threshold": limits.small_bound, "error": limits.small_error}


def calculate_error_count(actual: Any, golden: Any, threshold: float, error: float) -> int:
    """How many elements with `|g| < threshold` are off by more than `error`, or are NaN."""
    with np.errstate(all="ignore"):
        return sum(
            int(np.count_nonzero((np.abs(expected) < threshold) & ~(np.abs(output - expected) <= error)))
            for _, (output, expected) in chunks(aligned(actual, golden))
        )


def check_small_value_precision(
    npu_output: Any, golden_output: Any, third_party_output: Any, *, dtype: Any = None
) -> Result:
    """The NPU may have twice the benchmark's errors among the small elements, and always two."""
    npu, golden = all_decoded(npu_output, golden_output, dtype=dtype)
    limits = limits_for(name := output_dtype(npu, dtype))
    bound, error = limits.small_bound, limits.small_error
    dtypes = {"npu_dtype": name, "golden_dtype": golden.dtype.name}
    if third_party_output is None:
        return {"is_pass": False, "error": "the small-value rule needs a benchmark", **dtypes}
    third = all_decoded(npu, golden, third_party_output, dtype=dtype)[2]
    check = small_value_check(*(calculate_error_count(each, golden, bound, error) for each in (npu, third)))
    return {
        "is_pass": check.passed,
        "small_value_threshold": bound,
        "small_value_error": error,
        "error_count_npu": check.npu,
        "error_count_third": check.benchmark,
        "error_count_ratio": check.value,
        "small_value_count": _small_count(golden, bound),
        "total_elements": golden.size,
        "threshold_ratio": SMALL_VALUE_RATIO,
        "comparison_method": "dual_benchmark",
        **dtypes,
        **({} if check.passed else {"failure_reason": str(check.failure)}),
    }


def should_use_small_value_standard(
    npu_output: Any, golden_output: Any, min_ratio: float = 0.01, *, dtype: Any = None
) -> bool:
    npu, golden = all_decoded(npu_output, golden_output, dtype=dtype)
    count = _small_count(golden, limits_for(output_dtype(npu, dtype)).small_bound)
    return bool(count and count / golden.size >= min_ratio)
