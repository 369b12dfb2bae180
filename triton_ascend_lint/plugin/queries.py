"""Questions that a rule can ask of traces and launches."""

from triton_ascend_lint.kernel.certainty import (
    differing_types,
    fails_to_compile,
    follows_unknown_dtype,
    run_time_origin,
    stated_dtype,
)
from triton_ascend_lint.kernel.checks.rejection import Ground, Rejection, type_text
from triton_ascend_lint.kernel.magnitudes import largest_index, range_of
from triton_ascend_lint.kernel.ops.casts import is_bitcast
from triton_ascend_lint.kernel.ops.reductions import combined_operands, reduced_axes
from triton_ascend_lint.kernel.ops.registry import operator_of
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.bounds.coverage import Omission, unwritten_results
from triton_ascend_lint.queries.bounds.escapes import Escape, Way, escapes
from triton_ascend_lint.queries.bounds.markers import marked_addresses
from triton_ascend_lint.queries.bounds.overruns import overruns
from triton_ascend_lint.queries.constants import needless_constants
from triton_ascend_lint.queries.control import can_both_run, counts_lanes, most_lanes, runs_at_most_once
from triton_ascend_lint.queries.grid import grid_excess, keeps_grid_limit
from triton_ascend_lint.queries.mismatch import mismatch_of, survives_unknown_option
from triton_ascend_lint.queries.offsets import wrapping_offsets
from triton_ascend_lint.queries.one_hot import is_one_hot, is_picked_by_loop
from triton_ascend_lint.queries.origins import origins, pointer_names
from triton_ascend_lint.queries.reach import following, leading_to
from triton_ascend_lint.queries.refusals import refusals
from triton_ascend_lint.queries.rejections import compiled_ops, rejected_on, shape_origin
from triton_ascend_lint.queries.strides import wrong_strides
from triton_ascend_lint.queries.ub.verdict import LiveTile, UbOverflow, matrix_overflows, ub_overflows
from triton_ascend_lint.target.api import (
    config_parameters,
    has_name,
    has_option,
    is_broken_method,
    lacks_keyword,
    refusing_bf16,
)

__all__ = [
    "Escape",
    "Ground",
    "LiveTile",
    "Omission",
    "Rejection",
    "UbOverflow",
    "Way",
    "can_both_run",
    "combined_operands",
    "compiled_ops",
    "config_parameters",
    "counts_lanes",
    "differing_types",
    "escapes",
    "fails_to_compile",
    "following",
    "follows_unknown_dtype",
    "grid_excess",
    "has_name",
    "has_option",
    "is_bitcast",
    "is_broken_method",
    "is_one_hot",
    "is_picked_by_loop",
    "keeps_grid_limit",
    "lacks_keyword",
    "largest_index",
    "leading_to",
    "marked_addresses",
    "matrix_overflows",
    "mismatch_of",
    "most_lanes",
    "needless_constants",
    "operator_of",
    "origins",
    "overruns",
    "pointer_names",
    "range_of",
    "reduced_axes",
    "refusals",
    "refusing_bf16",
    "rejected_on",
    "remembered",
    "run_time_origin",
    "runs_at_most_once",
    "shape_origin",
    "stated_dtype",
    "survives_unknown_option",
    "type_text",
    "ub_overflows",
    "unwritten_results",
    "wrapping_offsets",
    "wrong_strides",
]
