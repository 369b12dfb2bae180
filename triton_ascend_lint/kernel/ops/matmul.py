"""`tl.dot` and `tl.dot_scaled`."""

from __future__ import annotations

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.checks import operands, shapes
from triton_ascend_lint.kernel.ops.registry import Padding, operation
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.kernel.values import types_of
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import FP32

_FP32 = types.known(FP32)


@operation(
    "dot",
    "input other",
    T.MULTIPLIES_MATRICES,
    padding=Padding.MULTIPLIED,
    operators=("add",),
    checks=(
        operands.numbers("input", "other"),
        operands.tensors("input", "other", "acc"),
        operands.no_pointers(),
        operands.a_dtype("out_dtype"),
        shapes.matrices,
    ),
)
def _dot(op: Op) -> Value:
    a, b, accumulator = op.args["input"], op.args["other"], op.given("acc")
    out = types_of(op.args["out_dtype"]) if op.given("out_dtype") else _FP32
    # The two operands must have one dtype, so the one that is better known decides.
    operand = min(a.types, b.types, key=lambda each: (bool(each.reason), bool(each.callers)))
    kind = types.combined(operand, out, promotion.dot)
    shape = (*a.shape[:-1], b.shape[-1]) if a.shape and b.shape else accumulator.shape if accumulator else None
    return Value(accumulator.types if kind.reason and accumulator else kind, shape)


@operation(
    "dot_scaled",
    "lhs rhs",
    T.MULTIPLIES_MATRICES,
    operators=("add",),
    checks=(operands.scaled_operands, shapes.scaled_matrices),
)
def _dot_scaled(op: Op) -> Value:
    a, b = op.args["lhs"].shape, op.args["rhs"].shape
    out = types_of(op.args["out_dtype"]) if op.given("out_dtype") else _FP32
    return Value(out, (*a[:-1], b[-1]) if a and b else None)
