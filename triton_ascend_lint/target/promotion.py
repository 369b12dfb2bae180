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


def common(a_is_literal: bool, b_is_literal: bool, a: DType, b: DType, dividing: bool = False) -> DType | None:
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


def _as_integer(dtype: DType) -> DType:
    return INT32 if dtype == NUMBER else dtype


def extreme(a_is_literal: bool, b_is_literal: bool, a: DType, b: DType) -> DType | None:
    return common(False, False, widened_bf16(a), widened_bf16(b))


def bitwise(a_is_literal: bool, b_is_literal: bool, a: DType, b: DType) -> DType | None:
    return common(a_is_literal, b_is_literal, _as_integer(a), _as_integer(b))


def remainder(a_is_literal: bool, b_is_literal: bool, a: DType, b: DType) -> DType | None:
    return common(a_is_literal, b_is_literal, a, b, dividing=True)


def floor_division(a_is_literal: bool, b_is_literal: bool, a: DType, b: DType) -> DType | None:
    return remainder(a_is_literal, b_is_literal, _as_integer(a), _as_integer(b))


def true_division(a_is_literal: bool, b_is_literal: bool, a: DType, b: DType) -> DType | None:
    shared = remainder(a_is_literal, b_is_literal, a, b)
    return FP32 if shared in INTEGERS or shared == NUMBER else shared


def ceiling_division(a: DType, b: DType) -> DType | None:
    """Literals become scalars first, and a quotient of floats is cast back to the dtype of the dividend."""
    return a if a in FLOATS or b in FLOATS else bitwise(False, False, a, b)


def widened_bf16(dtype: DType) -> DType:
    return FP32 if dtype == BF16 else dtype


def widened_float(dtype: DType) -> DType:
    return FP32 if dtype in HALVES | FP8 else dtype


def widened_integer(dtype: DType) -> DType:
    return dtype if dtype not in INTEGERS or BITS[dtype] >= 32 else UINT32 if dtype in UNSIGNED else INT32


def widened_to_int32(dtype: DType) -> DType:
    return INT32 if dtype in INTEGERS and BITS[dtype] < 32 else dtype


def dot(operand: DType, out_dtype: DType) -> DType:
    if operand in INTEGERS:
        return INT32
    return FP32 if operand in (FP32, BF16) else out_dtype


def loaded(element: DType) -> DType:
    return INT8 if element == BOOL else element
