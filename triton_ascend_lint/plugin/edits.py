"""Build fixes: plain edits first, then those that are tried on the traces before they are offered."""

from triton_ascend_lint.fixes.edits import Step, cast, remedy, remove_keyword, replace, set_argument, spell, wrap
from triton_ascend_lint.fixes.lowering import as_product, respell_mask, with_bits
from triton_ascend_lint.fixes.padding import copy_mask, define_padding, fill_with, refill, select_identity
from triton_ascend_lint.fixes.respelling import move_into_dict, respelled
from triton_ascend_lint.fixes.widening import compute_in_fp32, widen_argument, widen_from_the_start, widen_operand

__all__ = [
    "Step",
    "as_product",
    "cast",
    "compute_in_fp32",
    "copy_mask",
    "define_padding",
    "fill_with",
    "move_into_dict",
    "refill",
    "remedy",
    "remove_keyword",
    "replace",
    "respell_mask",
    "respelled",
    "select_identity",
    "set_argument",
    "spell",
    "widen_argument",
    "widen_from_the_start",
    "widen_operand",
    "with_bits",
    "wrap",
]
