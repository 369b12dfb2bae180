"""`tl.dot` and `tl.dot_scaled`."""

from __future__ import annotations

from triton_ascend_lint.kernel import padding, types
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.ops.registry import operation
from triton_ascend_lint.kernel.padding import Held
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.values import Value, types_of
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import BF16, FP16, FP32, INT8

OPERAND_DTYPES = frozenset({INT8, FP16, BF16, FP32})
_FP32 = types.known(FP32)


def accumulator_of(dot: Op) -> Value | None:
    """The `acc` of a `tl.dot`; of one that a loop carries, the value that it starts with."""
    value = dot.given("acc")
    while value and value.op and value.op.name == "carry":
        value = value.op.args["initial"]
    return value


@operation("dot", "input", "other")
def _dot(m: Machine, op: Op) -> Value:
    a, b, accumulator = op.args["input"], op.args["other"], op.given("acc")
    out = types_of(op.args["out_dtype"]) if op.given("out_dtype") else _FP32
    # The two operands must have one dtype, so the one that is better known decides.
    operand = min(a.types, b.types, key=lambda each: (bool(each.reason), bool(each.callers)))
    kind = types.combined(operand, out, promotion.dot)
    shape = (*a.shape[:-1], b.shape[-1]) if a.shape and b.shape else accumulator.shape if accumulator else None
    result = Value(accumulator.types if kind.reason and accumulator else kind, shape)
    outer = padding.across(a, [-1], summing=True) + padding.across(b, [-2], summing=True)
    result.padding = tuple(pad for pad in outer if pad.fill in (0, Held.UNDEFINED))
    if accumulator:
        result.padding = padding.binary("add", accumulator, result)
    return result


@operation("dot_scaled", "lhs", "rhs")
def _dot_scaled(m: Machine, op: Op) -> Value:
    a, b = op.args["lhs"].shape, op.args["rhs"].shape
    out = types_of(op.args["out_dtype"]) if op.given("out_dtype") else _FP32
    return Value(out, (*a[:-1], b[-1]) if a and b else None)
