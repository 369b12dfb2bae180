"""Dtypes are strings, spelled as Triton prints them. These are their families and sizes."""

from triton_ascend_lint.target.dtypes import (
    BITS,
    EXACT_IN_FP32,
    FLOATS,
    FP8,
    HALVES,
    INTEGERS,
    UNSUPPORTED,
    WIDE_UNSIGNED,
    in_order,
    integer_range,
)

__all__ = [
    "BITS",
    "EXACT_IN_FP32",
    "FLOATS",
    "FP8",
    "HALVES",
    "INTEGERS",
    "UNSUPPORTED",
    "WIDE_UNSIGNED",
    "in_order",
    "integer_range",
]
