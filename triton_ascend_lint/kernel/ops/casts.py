"""Conversions between dtypes, and between integers and pointers."""

from __future__ import annotations

from triton_ascend_lint.kernel import padding
from triton_ascend_lint.kernel.attributes import TypeOfValue
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.ops.registry import operation
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.types import known
from triton_ascend_lint.kernel.values import Pointer, TypeRef, Value, denoting, types_of
from triton_ascend_lint.symbolic.expr import number
from triton_ascend_lint.target.dtypes import BOOL, INTEGERS


@operation("cast", "input", "dtype")
def _cast(m: Machine, op: Op) -> Value:
    value, target = op.args["input"], op.args["dtype"].denotes
    result = Value(types_of(op.args["dtype"]), value.shape)
    to_pointer = isinstance(target, TypeRef) and target.is_pointer
    if isinstance(target, TypeOfValue) and not value.pointer and not value.types.within(INTEGERS):
        to_pointer = False  # Data is cast to the `.dtype` of a tensor descriptor, which is its element type.
    if to_pointer or value.pointer or op.option("bitcast", False) is not False:
        if to_pointer:
            result.pointer = Pointer(value.pointer.bases if value.pointer else frozenset())
            result.expr = value.expr if value.pointer else None
        result.padding = padding.undefined_in([value])
        return result
    if result.types == known(BOOL):
        result.cond, result.padding = value.as_cond(), padding.unary("to_bool", value)
        return result
    to_integer = result.types.within(INTEGERS)
    result.padding = padding.unary("to_integer", value) if to_integer and value.padding else value.padding
    if isinstance(value.constant, (int, float)):
        result.constant = padding.evaluate("to_integer", value.constant) if to_integer else value.constant
    if value.is_integral:
        result.expr, result.cond = value.as_expr(), value.cond
    elif isinstance(result.constant, int):
        result.expr = number(result.constant)
    return result


@operation("pointer_type", "element_ty")
def _pointer_type(m: Machine, op: Op) -> Value:
    return denoting(TypeRef(types_of(op.operand), is_pointer=True))
