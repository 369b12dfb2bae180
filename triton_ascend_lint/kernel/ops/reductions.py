"""Reductions and scans."""

from __future__ import annotations

from triton_ascend_lint.kernel import padding, types
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.ops.registry import operation
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.types import Types
from triton_ascend_lint.kernel.values import Value, tuple_of, types_of
from triton_ascend_lint.symbolic.expr import ONE
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import BF16, BITS, INT32, INTEGERS

REDUCTIONS = ("sum", "max", "min", "argmax", "argmin", "xor_sum", "reduce_or", "reduce")
SCANS = ("cumsum", "cumprod", "associative_scan")
_COMBINERS = {
    **dict.fromkeys(("sum", "cumsum"), "add"),
    **dict.fromkeys(("max", "argmax"), "maximum"),
    **dict.fromkeys(("min", "argmin"), "minimum"),
    "cumprod": "mul",
    "xor_sum": "xor",
    "reduce_or": "or",
}


def reduced_axes(op: Op) -> tuple[int, ...] | None:
    """The axes of its operand, counted from the right, that a reduction or scan runs along. None when unknown."""
    shape = op.inputs[0].shape
    if shape is None:
        return None
    if op.given("axis") is None and op.name not in SCANS:
        return tuple(range(-len(shape), 0))
    axis = op.option("axis", 0)
    return (axis % len(shape) - len(shape),) if isinstance(axis, int) and -len(shape) <= axis < len(shape) else None


def combined_operands(op: Op) -> list[tuple[Value, str]]:
    """Each operand of a reduction or scan, with the operator that combines its lanes; empty when that is unclear."""
    value = op.args["input"]
    if op.name in _COMBINERS:
        return [(value, _COMBINERS[op.name])]
    operands, combiners = value.items or (value,), op.label.split(",")
    return list(zip(operands, combiners if len(combiners) == len(operands) else [""] * len(operands), strict=True))


def _working_types(m: Machine, op: Op, value: Value, name: str) -> Types:
    possible = value.types.possible
    if name in ("sum", "cumsum", "cumprod") and BF16 in possible:
        m.uses("reductions_widen_bf16")
    asked = op.given("dtype")
    may_widen = name == "cumsum" and (asked or any(BITS[each] < 32 for each in possible & INTEGERS))
    if may_widen and m.uses("cumsum_widens_integers") and asked:
        return types_of(asked)
    return types.mapped(value.types, promotion.reduction, name, m.release)


def _reduced(op: Op, value: Value, kind: Types, combiner: str) -> Value:
    axes, shape = reduced_axes(op), value.shape
    keep = op.option("keep_dims", False)
    if axes is None or shape is None or keep is None:
        return Value(kind, () if op.given("axis") is None and keep is False else None)
    kept = [axis for axis in range(-len(shape), 0) if keep or axis not in axes]
    result = Value(kind, tuple(ONE if axis in axes else shape[axis] for axis in kept))
    if value.padding:
        pads = padding.across(value, axes, summing=combiner == "add")
        result.padding = padding.moved(pads, {axis: index - len(kept) for index, axis in enumerate(kept)})
        if combiner not in ("add", "maximum", "minimum"):
            result.padding = padding.undefined_in([result])
    return result


@operation(" ".join(REDUCTIONS), "input")
def _reduce(m: Machine, op: Op) -> Value:
    indices = _reduced(op, op.inputs[0], types.known(INT32), "") if op.inputs else None
    if indices is None or op.name.startswith("arg"):
        return indices or Value(types.known(INT32), None)
    with_indices = op.option("return_indices", False)
    name = "max_indexed" if with_indices else op.name
    results = [_reduced(op, each, _working_types(m, op, each, name), how) for each, how in combined_operands(op)]
    if with_indices:
        return tuple_of([results[0], indices])
    return results[0] if len(results) == 1 else tuple_of(results)


@operation(" ".join(SCANS), "input")
def _scan(m: Machine, op: Op) -> Value:
    results = []
    for value, combiner in combined_operands(op):
        others = padding.across(value, reduced_axes(op) or value.axes, summing=True) if combiner == "add" else ()
        pads = tuple(dict.fromkeys(padding.undefined_in([value]) + others))
        results.append(Value(_working_types(m, op, value, op.name), value.shape, padding=pads))
    return results[0] if len(results) == 1 else tuple_of(results)


@operation("histogram", "input", "num_bins")
def _histogram(m: Machine, op: Op) -> Value:
    return Value(types.known(INT32), (op.args["num_bins"].as_expr(),))
