"""The ratio standard and the threshold standard, for one case and for a batch."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from triton_ascend_lint.verify.arrays import Array
from triton_ascend_lint.verify.bits import all_decoded
from triton_ascend_lint.verify.coverage import coverage_of
from triton_ascend_lint.verify.dtypes import FLOATS, name_of
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.verify.limits import MARE_FACTOR, METRICS, Level, level_named, limits_for
from triton_ascend_lint.verify.metrics import Errors, measure
from triton_ascend_lint.verify.report import Check

Result = dict[str, Any]


def ratio_checks(npu: Errors, benchmark: Errors, level: Level) -> list[Check]:
    checks = []
    for metric, limit in zip(METRICS, level.ratios, strict=True):
        mine, theirs = getattr(npu, metric), getattr(benchmark, metric)
        ratio = mine / theirs if theirs else 1.0 if mine == 0 else math.inf
        checks.append(Check(f"{metric}_ratio", ratio, limit, ratio <= limit, npu=mine, benchmark=theirs))
    return checks


def threshold_checks(npu: Errors, threshold: float) -> list[Check]:
    bounds = (("mare", npu.mare, MARE_FACTOR * threshold), ("mere", npu.mere, threshold))
    return [Check(name, value, limit, value < limit, is_strict=True) for name, value, limit in bounds]


def output_dtype(output: Array, dtype: Any) -> str:
    """The dtype whose limits apply. Integers that are not the bits of a float `dtype` stay integers."""
    name = name_of(output.dtype if dtype is None else dtype)
    return output.dtype.name if output.dtype.kind in "biu" and name in FLOATS else name


def _verdict(checks: list[Check], finite: bool) -> Result:
    reasons = [
        str(each.failure) if finite else f"{each.label} cannot be judged: an array holds NaN or inf"
        for each in checks
        if not (finite and each.passed)
    ]
    passes = {f"{each.name[:4]}_pass": finite and each.passed for each in checks}
    return {"is_pass": not reasons, **passes, **({"failure_reasons": reasons} if reasons else {})}


def get_threshold_by_dtype(dtype: Any) -> float:
    return limits_for(dtype).threshold


def check_precision_ratio(
    npu_output: Any, golden_output: Any, third_party_output: Any, precision_level: str = "L1", *, dtype: Any = None
) -> Result:
    """Each metric of the NPU, divided by the benchmark's, must be at or below the level's limit."""
    level = level_named(precision_level)
    npu, golden, third = all_decoded(npu_output, golden_output, third_party_output, dtype=dtype, allow_empty=False)
    limits_for(name := output_dtype(npu, dtype))
    (mine, theirs), finite = measure([npu, third], golden)
    checks = ratio_checks(mine, theirs, level)
    result = {**_verdict(checks, finite), "precision_level": level.name}
    for metric, check in zip(METRICS, checks, strict=True):
        ratio = check.value if finite else math.nan
        result.update({f"{metric}_npu": check.npu, f"{metric}_third": check.benchmark, check.name: ratio})
    result["thresholds_used"] = {each.name: each.limit for each in checks}
    dtypes = {"npu_dtype": name, "golden_dtype": golden.dtype.name, "third_dtype": third.dtype.name}
    return {**result, **dtypes, "shape": npu.shape}


def check_precision_threshold(npu_output: Any, golden_output: Any, *, dtype: Any = None) -> Result:
    """MERE must be below the dtype's threshold, and MARE below ten times that."""
    npu, golden = all_decoded(npu_output, golden_output, dtype=dtype, allow_empty=False)
    threshold = get_threshold_by_dtype(name := output_dtype(npu, dtype))
    (errors,), finite = measure([npu], golden)
    return {
        **_verdict(threshold_checks(errors, threshold), finite),
        "mare": errors.mare,
        "mere": errors.mere,
        "threshold": threshold,
        "mare_threshold": MARE_FACTOR * threshold,
        "npu_dtype": name,
        "golden_dtype": golden.dtype.name,
        "shape": npu.shape,
    }


def check_precision_ratio_batch(
    outputs_list: Iterable[Sequence[Any]], precision_level: str = "L1", *, dtype: Any = None
) -> Result:
    """Takes (npu, golden, benchmark) triples. It certifies the level only if all pass and there are enough."""
    level = level_named(precision_level)
    cases = (_case(each, 3) for each in outputs_list)
    results = [check_precision_ratio(npu, golden, third, level.name, dtype=dtype) for npu, golden, third in cases]
    batch = _batch(results, [f"{metric}_ratio" for metric in METRICS])
    coverage = coverage_of(level, [(each["npu_dtype"], math.prod(each["shape"])) for each in results])
    return {
        **batch,
        "precision_level": level.name,
        "min_cases": level.cases,
        "meets_case_count": coverage.is_enough,
        "certifies_level": batch["is_pass"] and coverage.is_enough,
        "note": str(coverage),
    }


def check_precision_threshold_batch(outputs_list: Iterable[Sequence[Any]], *, dtype: Any = None) -> Result:
    """Takes (npu, golden) pairs."""
    return _batch([check_precision_threshold(*_case(each, 2), dtype=dtype) for each in outputs_list], ["mare", "mere"])


def _case(arrays: Sequence[Any], count: int) -> Sequence[Any]:
    if len(arrays) != count:
        raise VerifyError(f"each case of this batch must hold {count} arrays, but one holds {len(arrays)}")
    return arrays


def _batch(results: list[Result], keys: list[str]) -> Result:
    if not results:
        raise VerifyError("the batch is empty, so there is nothing to judge")
    passed = sum(each["is_pass"] for each in results)
    batch: Result = {"is_pass": passed == len(results), "total_cases": len(results), "pass_count": passed}
    batch.update(fail_count=len(results) - passed, pass_rate=passed / len(results))
    for key in keys:
        values = [each[key] for each in results]
        batch.update({f"{key}_mean": float(np.mean(values)), f"{key}_max": float(np.max(values))})
    return {**batch, "detail_results": results}
