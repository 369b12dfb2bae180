"""Judge an operator's outputs by Ascend's precision standard. `docs/verification.md` explains it."""

from triton_ascend_lint.verify.batch import BatchReport, CaseResult
from triton_ascend_lint.verify.cases import Case, edge_cases, generate_cases
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.verify.metrics import calculate_mare, calculate_mere, calculate_rmse
from triton_ascend_lint.verify.quick import (
    TOLERANCES,
    ToleranceWarning,
    check_segmented_matmul,
    quick_check,
    size_sweep,
)
from triton_ascend_lint.verify.recheck import (
    analyze_recheck_ratios,
    calculate_confidence_interval,
    check_systematic_error,
)
from triton_ascend_lint.verify.report import Report, Verdict
from triton_ascend_lint.verify.runner import run_cases
from triton_ascend_lint.verify.small_values import (
    calculate_error_count,
    check_small_value_precision,
    get_small_value_threshold,
    should_use_small_value_standard,
)
from triton_ascend_lint.verify.special_values import check_inf_nan_consistency
from triton_ascend_lint.verify.standards import (
    check_precision_ratio,
    check_precision_ratio_batch,
    check_precision_threshold,
    check_precision_threshold_batch,
    get_threshold_by_dtype,
)
from triton_ascend_lint.verify.verdict import assert_precision, judge

__all__ = [
    "TOLERANCES",
    "BatchReport",
    "Case",
    "CaseResult",
    "Report",
    "ToleranceWarning",
    "Verdict",
    "VerifyError",
    "analyze_recheck_ratios",
    "assert_precision",
    "calculate_confidence_interval",
    "calculate_error_count",
    "calculate_mare",
    "calculate_mere",
    "calculate_rmse",
    "check_inf_nan_consistency",
    "check_precision_ratio",
    "check_precision_ratio_batch",
    "check_precision_threshold",
    "check_precision_threshold_batch",
    "check_segmented_matmul",
    "check_small_value_precision",
    "check_systematic_error",
    "edge_cases",
    "generate_cases",
    "get_small_value_threshold",
    "get_threshold_by_dtype",
    "judge",
    "quick_check",
    "run_cases",
    "should_use_small_value_standard",
    "size_sweep",
]
