"""The rule for INF and NAN."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from triton_ascend_lint.verify.arrays import Floats, Mask, chunks, optional
from triton_ascend_lint.verify.bits import all_decoded
from triton_ascend_lint.verify.report import SpecialValues

_SAMPLES = 10


def _match(a: Floats, b: Floats) -> Mask:
    matching: Mask = (np.isnan(a) & np.isnan(b)) | (np.isinf(a) & (a == b))
    return matching


def classify(lenient: bool, npu: Floats, golden: Floats, benchmark: Floats | None = None) -> tuple[SpecialValues, Mask]:
    """Judges the positions where the output or the golden is not finite. The mask marks those that did not pass."""
    special = ~(np.isfinite(npu) & np.isfinite(golden))
    doubtful = np.zeros_like(special)
    if lenient:
        passed, failed = np.isnan(npu) & np.isnan(golden), np.isnan(npu) != np.isnan(golden)
    elif benchmark is None:
        passed = _match(npu, golden)
        failed = special & ~passed
    else:
        passed = _match(npu, golden) | _match(npu, benchmark)
        references_agree = _match(benchmark, golden) | (np.isfinite(benchmark) & np.isfinite(golden))
        failed, doubtful = special & ~passed & references_agree, special & ~passed & ~references_agree
    counts = [int(np.count_nonzero(each)) for each in (passed, failed, doubtful)]
    return SpecialValues(counts[0], counts[1], counts[2], int(special.sum()) - sum(counts)), failed | doubtful


def check_inf_nan_consistency(
    npu_output: Any, golden_output: Any, benchmark_output: Any = None, is_before_910a: bool = True, *, dtype: Any = None
) -> dict[str, Any]:
    """The default is lenient, and passes an output that overflowed. `judge` is strict by default."""
    arrays = all_decoded(npu_output, golden_output, *optional(benchmark_output), dtype=dtype)
    totals, counts = SpecialValues(), Counter[str]()
    samples: dict[str, list[Any]] = {"indices": [], "npu_values": [], "golden_values": []}
    for start, parts in chunks(arrays):
        totals += classify(is_before_910a, *parts)[0]
        first = np.flatnonzero(~(np.isfinite(parts[0]) & np.isfinite(parts[1])))[: _SAMPLES - len(samples["indices"])]
        samples["indices"] += (first + start).tolist()
        for role, part in zip(("npu", "golden"), parts, strict=False):
            counts[f"{role}_inf_count"] += int(np.isinf(part).sum())
            counts[f"{role}_nan_count"] += int(np.isnan(part).sum())
            samples[f"{role}_values"] += part[first].tolist()
    if not totals.total:
        return {
            "has_special_values": False,
            "is_pass": None,
            "note": "neither the output nor the golden has NaN or inf",
        }
    return {
        "has_special_values": True,
        "is_pass": not totals.reasons,
        "is_before_910a": bool(is_before_910a),
        "has_benchmark": benchmark_output is not None,
        **counts,
        "total_elements": arrays[0].size,
        "pass_count": totals.passed,
        "fail_count": totals.failed,
        "need_check_count": totals.doubtful,
        "skipped_count": totals.skipped,
        "special_value_count": totals.total,
        "sample_special_values": samples,
        **({"failure_reasons": [*map(str, totals.reasons)]} if totals.reasons else {}),
    }
