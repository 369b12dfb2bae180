"""Reductions and scans."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.checks import arguments, later, operands, shapes
from triton_ascend_lint.kernel.ops.registry import OPERATIONS, Padding, RangeOf, describe, operation, operator_of
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.kernel.types import Types
from triton_ascend_lint.kernel.values import tuple_of, types_of
from triton_ascend_lint.symbolic.expr import ONE
from triton_ascend_lint.symbolic.ranges import UNBOUNDED, Range
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import BF16, BITS, INT32, INTEGERS, DType
from triton_ascend_lint.target.ub_costs import Work

#: The dtype that an operation works in, for one of its operands.
Working = Callable[[Op, Types], Types]
Widen = Callable[[DType], DType]


def reduced_axes(op: Op) -> tuple[int, ...] | None:
    """The axes of its operand, counted from the right, that a reduction or scan runs along. None when unknown."""
    shape = op.inputs[0].shape
    if shape is None:
        return None
    if op.given("axis") is None and not op.is_a(T.SCANS):
        return tuple(range(-len(shape), 0))
    axis = op.option("axis", 0)
    return (axis % len(shape) - len(shape),) if isinstance(axis, int) and -len(shape) <= axis < len(shape) else None


def combined_operands(op: Op) -> list[tuple[Value, str]]:
    """Each operand of a reduction or scan, with the operator that combines its lanes; empty when that is unclear."""
    value = op.args["input"]
    if combiner := operator_of(op):
        return [(value, combiner)]
    operands, combiners = value.items or (value,), op.label.split(",")
    return list(zip(operands, combiners if len(combiners) == len(operands) else [""] * len(operands), strict=True))


def _unchanged(op: Op, given: Types) -> Types:
    return given


def _widening_bf16(op: Op, given: Types) -> Types:
    return types.mapped(given, promotion.widened_bf16)


def _of_sum(op: Op, given: Types) -> Types:
    if (asked := op.given("dtype")) and not op.trace.uses("sum_ignores_dtype"):
        return types_of(asked)
    given = _widening_integers(op, given, "sum_widens_integers")
    return _widening_bf16(op, given) if BF16 in given.possible and op.trace.uses("sum_widens_bf16") else given


def _of_running_sum(op: Op, given: Types) -> Types:
    asked = op.given("dtype")
    return types_of(asked) if asked else _widening_bf16(op, _widening_integers(op, given, "cumsum_widens_integers"))


def _widening_integers(op: Op, given: Types, feature: str, widen: Widen = promotion.widened_integer) -> Types:
    is_narrow = any(BITS[each] < 32 for each in given.possible & INTEGERS)
    return types.mapped(given, widen) if is_narrow and op.trace.uses(feature) else given


def of_extreme(op: Op, given: Types) -> Types:
    if op.option("return_indices", False):
        return _widening_bf16(op, given)
    given = _widening_integers(op, given, "extremes_widen_integers", promotion.widened_to_int32)
    return types.mapped(given, promotion.widened_float)


def _reduced(op: Op, value: Value, kind: Types) -> Value:
    axes, shape = reduced_axes(op), value.shape
    keep = op.option("keep_dims", False)
    if axes is None or shape is None or keep is None:
        return Value(kind, () if op.given("axis") is None and keep is False else None)
    kept = [axis for axis in range(-len(shape), 0) if keep or axis not in axes]
    op.moves = {axis: index - len(kept) for index, axis in enumerate(kept)}
    return Value(kind, tuple(ONE if axis in axes else shape[axis] for axis in kept))


def _indices(op: Op) -> Value:
    return _reduced(op, op.inputs[0], types.known(INT32)) if op.inputs else Value(types.known(INT32), None)


def _reduce(working: Working, op: Op) -> Value:
    if not op.inputs:
        return _indices(op)
    results = [_reduced(op, each, working(op, each.types)) for each, _ in combined_operands(op)]
    if op.option("return_indices", False):
        return tuple_of([results[0], _indices(op)])
    return results[0] if len(results) == 1 else tuple_of(results)


def _scan(working: Working, op: Op) -> Value:
    results = [Value(working(op, value.types), value.shape) for value, _ in combined_operands(op)]
    return results[0] if len(results) == 1 else tuple_of(results)


def _range_of_sum(op: Op, of: RangeOf) -> Range:
    low, high = of(op.operand)
    return -math.inf if low < 0 else 0, math.inf if high > 0 else 0


def _range_of_index(op: Op, of: RangeOf) -> Range:
    return (0, max(op.facts.bounds(each)[1] for each in op.operand.shape) - 1) if op.operand.shape else UNBOUNDED


_OF_TENSOR = (
    operands.numbers("input"),
    operands.tensors("input"),
    operands.no_pointers("input"),
    arguments.constants("axis"),
    operands.a_dtype("dtype"),
)
_REDUCING, _SCANNING = (*_OF_TENSOR, shapes.an_axis("axis")), (*_OF_TENSOR, shapes.an_axis("axis", 0))
_COMPARING = (*_REDUCING, operands.no_masks)
_WITH_AXIS, _COMBINER = (arguments.needs("axis"), *_COMPARING), arguments.needs("axis", "combine_fn")
_reduction = partial(describe, padding=Padding.REDUCED, checks=_REDUCING)
_running = partial(describe, padding=Padding.SCANNED, checks=_SCANNING)
_adding = {"operators": ("add",), "range": _range_of_sum}
_extreme = {
    "range": lambda op, of: of(op.operand),
    "work": Work.REDUCED_EXTREME,
    "checks": _COMPARING,
}
_reduction("sum", partial(_reduce, _of_sum), "input", T.REDUCES, T.ADDS, work=Work.SUM, **_adding)
_reduction(
    "max", partial(_reduce, of_extreme), "input", T.REDUCES, T.EXACT, T.DAMPS, operators=("maximum",), **_extreme
)
_reduction("min", partial(_reduce, of_extreme), "input", T.REDUCES, T.EXACT, operators=("minimum",), **_extreme)
_reduction("argmax", _indices, "input", T.REDUCES, operators=("maximum",), range=_range_of_index, checks=_WITH_AXIS)
_reduction("argmin", _indices, "input", T.REDUCES, operators=("minimum",), range=_range_of_index, checks=_WITH_AXIS)
_reduction(
    "xor_sum",
    partial(_reduce, _widening_bf16),
    "input",
    T.REDUCES,
    T.BITWISE,
    operators=("xor",),
    checks=(*_REDUCING, operands.integers("input")),
)
_reduction("reduce_or", partial(_reduce, _widening_bf16), "input", T.REDUCES, operators=("or",))
_reduction(
    "reduce",
    partial(_reduce, _unchanged),
    "input",
    T.REDUCES,
    checks=(_COMBINER, *_REDUCING, shapes.one_shape, partial(later.combiner, lambda name: OPERATIONS[name].kinds)),
)
_running("cumsum", partial(_scan, _of_running_sum), "input", T.SCANS, T.ADDS, work=Work.SCAN, **_adding)
_running("cumprod", partial(_scan, _widening_bf16), "input", T.SCANS, operators=("mul",), work=Work.SCAN)
_running(
    "associative_scan", partial(_scan, _unchanged), "input", T.SCANS, checks=(_COMBINER, *_SCANNING, shapes.one_shape)
)


@operation(
    "softmax",
    "x",
    T.COMBINES,
    operators=("maximum",),
    range=(0, 1),
    checks=(operands.no_pointers(), operands.floats("x"), shapes.an_axis("dim", 0)),
)
def _softmax(op: Op) -> Value:
    given, wide = op.operand.types, types.mapped(op.operand.types, promotion.widened_float)
    return Value(given if wide == given or op.trace.uses("softmax_keeps_dtype") else wide, op.operand.shape)


@operation(
    "histogram",
    "input num_bins",
    T.COMBINES,
    checks=(operands.integers("input"), shapes.rank_of(1, "input"), arguments.constants("num_bins")),
)
def _histogram(op: Op) -> Value:
    return Value(types.known(INT32), (op.args["num_bins"].as_expr(),))
