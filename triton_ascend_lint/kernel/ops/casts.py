"""Conversions between dtypes, and between integers and pointers."""

from __future__ import annotations

import math

from triton_ascend_lint.kernel.checks import operands
from triton_ascend_lint.kernel.geometry import Pointer
from triton_ascend_lint.kernel.ops.registry import Padding, RangeOf, operation
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.kernel.types import TypeOfValue, TypeRef, known
from triton_ascend_lint.kernel.values import denoting, types_of
from triton_ascend_lint.symbolic.expr import number
from triton_ascend_lint.symbolic.ranges import UNBOUNDED, Range
from triton_ascend_lint.target.dtypes import BOOL, INTEGERS


def is_bitcast(op: Op) -> bool:
    return op.option("bitcast", False) is not False


def converted(value: float, cast: Value) -> float | None:
    """One number, in the dtype of a cast's result."""
    if cast.types == known(BOOL):
        return bool(value)
    return value if not cast.types.within(INTEGERS) else int(value) if math.isfinite(value) else None


def _range_of_cast(op: Op, of: RangeOf) -> Range:
    """A cast to a mask is left to its dtype and its `cond`."""
    if is_bitcast(op) or op.result.types == known(BOOL):
        return UNBOUNDED
    low, high = of(op.operand)
    if op.result.types.within(INTEGERS):
        return int(low) if math.isfinite(low) else low, int(high) if math.isfinite(high) else high
    return low, high


@operation(
    "cast",
    "input dtype",
    *(T.PASSES_ON, T.STATES_DTYPE, T.RISING, T.KEEPS_ZERO, T.IN_ADDRESS),
    padding=Padding.CONVERTED,
    range=_range_of_cast,
    at_run_time=("input",),
    checks=(
        operands.numbers("input"),
        operands.a_dtype("dtype"),
        operands.conversion,
    ),
)
def _cast(op: Op) -> Value:
    value, target = op.args["input"], op.args["dtype"].denotes
    result = Value(types_of(op.args["dtype"]), value.shape)
    to_pointer = isinstance(target, TypeRef) and target.is_pointer
    if isinstance(target, TypeOfValue) and not value.pointer and not value.types.within(INTEGERS):
        to_pointer = False  # Data is cast to the `.dtype` of a tensor descriptor, which is its element type.
    if to_pointer:
        result.pointer = Pointer(value.pointer.bases if value.pointer else frozenset())
        result.expr = value.expr if value.pointer else None
    if to_pointer or value.pointer or is_bitcast(op):
        return result
    if result.types == known(BOOL):
        result.cond = value.as_cond()
        return result
    if isinstance(value.constant, (int, float)):
        result.constant = converted(value.constant, result)
    if value.is_integral:
        result.expr, result.cond = value.as_expr(), value.cond
    elif isinstance(result.constant, int):
        result.expr = number(result.constant)
    return result


@operation("pointer_type", "element_ty")
def _pointer_type(op: Op) -> Value:
    return denoting(TypeRef(types_of(op.operand), is_pointer=True))
