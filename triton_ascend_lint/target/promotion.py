"""The dtype that the compiler gives each operation. `None` means that it does not compile."""

from __future__ import annotations

from triton_ascend_lint.target.dtypes import (
    BF16,
    BITS,
    BOOL,
    FLOATS,
    FP8,
    FP16,
    FP32,
    FP64,
    HALVES,
    INT8,
    INT32,
    INT64,
    INTEGERS,
    NUMBER,
    UINT32,
    UINT64,
    UNSIGNED,
    DType,
    integer_range,
)
from triton_ascend_lint.target.platforms import Release

DIVISIONS = frozenset({"div", "floordiv", "mod"})
BIT_OPERATIONS = frozenset({"and", "or", "xor", "shl", "shr"})
COMPARISONS = frozenset({"lt", "le", "gt", "ge", "eq", "ne"})
_FP32_RANGE = (2.0**-126, (2 - 2.0**-23) * 2.0**127)


def of_literal(value: float) -> DType | None:
    """The dtype of a Python number that becomes a scalar."""
    if isinstance(value, bool):
        return BOOL
    if isinstance(value, int):
        ranges = ((name, *integer_range(name)) for name in (INT32, UINT32, INT64, UINT64))
        return next((name for name, low, high in ranges if low <= value <= high), None)
    size = abs(value)
    return FP64 if 0 < size < _FP32_RANGE[0] or _FP32_RANGE[1] < size < float("inf") else FP32


def _kind(dtype: DType) -> int:
    return 0 if dtype == BOOL else 1 if dtype in INTEGERS else 2


def _of_integers(a: DType, b: DType) -> DType:
    if (a in UNSIGNED) == (b in UNSIGNED):
        return a if BITS[a] > BITS[b] else b
    unsigned, signed = (a, b) if a in UNSIGNED else (b, a)
    return unsigned if BITS[unsigned] >= BITS[signed] else signed


def common(a: DType, b: DType, a_is_literal: bool, b_is_literal: bool, dividing: bool = False) -> DType | None:
    """The dtype that both operands are converted to. A literal does not promote a tensor of its own kind."""
    if a_is_literal != b_is_literal:
        literal, tensor = (a, b) if a_is_literal else (b, a)
        if tensor != NUMBER and _kind(literal) <= _kind(tensor):
            return FP32 if dividing and tensor in HALVES else tensor
    both = {a, b}
    if FP64 in both:
        return FP64
    if NUMBER in both:
        # An untyped scalar that meets float data is taken to be a float, such as a scale or an epsilon.
        return FP32 if both & FLOATS else NUMBER
    if FP32 in both or (dividing and both & HALVES):
        return FP32
    if FP16 in both:
        return FP16
    if BF16 in both:
        return BF16 if a == b else FP32
    if both <= FP8:
        return a if a == b else FP16
    if not both <= INTEGERS or (dividing and (a in UNSIGNED) != (b in UNSIGNED)):
        return None
    return _of_integers(a, b)


def binary(operation: str, a_is_literal: bool, b_is_literal: bool, a: DType, b: DType) -> DType | None:
    if operation in ("maximum", "minimum"):
        return common(widened_bf16(a), widened_bf16(b), False, False)
    if operation in BIT_OPERATIONS or operation == "floordiv":
        a, b = (INT32 if each == NUMBER else each for each in (a, b))
    shared = common(a, b, a_is_literal, b_is_literal, operation in DIVISIONS)
    return FP32 if operation == "div" and (shared in INTEGERS or shared == NUMBER) else shared


def widened_bf16(dtype: DType) -> DType:
    return FP32 if dtype == BF16 else dtype


def reduction(operation: str, release: Release, dtype: DType) -> DType:
    """The dtype that a reduction or scan works in. `max_indexed` is `max` or `min` with `return_indices`."""
    if operation in ("max", "min"):
        return FP32 if dtype in HALVES | FP8 else dtype
    if operation == "cumsum" and release.cumsum_widens_integers and dtype in INTEGERS and BITS[dtype] < 32:
        return UINT32 if dtype in UNSIGNED else INT32
    if operation in ("sum", "cumsum", "cumprod") and not release.reductions_widen_bf16:
        return dtype
    return dtype if operation in ("reduce", "associative_scan") else widened_bf16(dtype)


def dot(operand: DType, out_dtype: DType) -> DType:
    if operand in INTEGERS:
        return INT32
    return FP32 if operand in (FP32, BF16) else out_dtype


def loaded(element: DType) -> DType:
    return INT8 if element == BOOL else element
