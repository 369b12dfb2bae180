"""The least and the greatest number that a value can hold, for floats as well as integers."""

from __future__ import annotations

import math
from collections.abc import Mapping

from triton_ascend_lint.kernel.ops.shapes import REARRANGING
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.values import Value
from triton_ascend_lint.symbolic.facts import UNBOUNDED, Facts, Range
from triton_ascend_lint.target.dtypes import BITS, INTEGERS, integer_range

_MAX_DEPTH = 7
ROUNDING = frozenset({"floor", "ceil", "round", "rint", "nearbyint", "trunc"})
_ORDERS = frozenset({"lt", "le", "gt", "ge"})
_FIXED: dict[str, Range] = {
    **dict.fromkeys(("sigmoid", "softmax", "rand"), (0, 1)),
    **dict.fromkeys(("sin", "cos", "tanh", "erf"), (-1, 1)),
    **dict.fromkeys(("exp", "exp2", "sqrt", "rsqrt"), (0, math.inf)),
}


def range_of(value: Value, facts: Facts, depth: int = _MAX_DEPTH) -> Range:
    """Both ends are included. Only the last few operations are looked at, so it may be wider than the truth."""
    if isinstance(value.constant, (int, float)):
        return UNBOUNDED if math.isnan(value.constant) else (value.constant, value.constant)
    low, high = _computed(value.op, facts, depth - 1) if value.op and depth and not value.op.result.items else UNBOUNDED
    if value.expr is not None or value.cond is not None:
        least, greatest = facts.bounds(value.as_expr())
        low, high = max(low, least), min(high, greatest)
    if value.types.within(INTEGERS) and all(BITS[each] < 32 for each in value.types.possible):
        least, greatest = _hull([integer_range(each) for each in value.types.possible])
        # What does not fit its dtype has wrapped round, and may be anything in it.
        return (low, high) if least <= low and high <= greatest else (least, greatest)
    return low, high


def _computed(op: Op, facts: Facts, depth: int) -> Range:
    name, inputs = op.name, op.inputs

    def of(position: int) -> Range:
        return range_of(inputs[position], facts, depth)

    if name in _FIXED:
        return _FIXED[name]
    if name in ("argmax", "argmin") and inputs[0].shape:
        return 0, max(facts.bounds(each)[1] for each in inputs[0].shape) - 1
    if name == "where":
        return _chosen(op, facts, depth)
    if name in ("merge", "join", "cat", "interleave", "insert_slice") and len(inputs) >= 2:
        return _hull([of(0), of(1)])
    if name in ("sum", "cumsum"):
        low, high = of(0)
        return -math.inf if low < 0 else 0, math.inf if high > 0 else 0
    if name == "mul" and (sign := _sign_of_square(*inputs[:2])):
        low, high = _binary(name, of(0), of(1))
        return (max(low, 0), high) if sign > 0 else (low, min(high, 0))
    if name == "clamp":
        return _binary("minimum", _binary("maximum", of(0), of(1)), of(2))
    if name in ("add", "sub", "mul", "div", "maximum", "minimum") and len(inputs) >= 2:
        return _binary(name, of(0), of(1))
    if name == "cast":
        return of(0) if op.option("bitcast", False) is False else UNBOUNDED
    if name in ROUNDING or name in ("neg", "abs"):
        return _unary(name, *of(0))
    return of(0) if name in ("max", "min", "scalar") or (name in REARRANGING and name != "carry") else UNBOUNDED


def _chosen(where: Op, facts: Facts, depth: int, limits: Mapping[Value, Range] | None = None) -> Range:
    """`tl.where(x > 127, 127, x)` is a clamp: each side is limited by what the condition says of it."""
    test, sides, ranges = where.inputs[0].op, where.inputs[1:3], []
    for holds, side in zip((True, False), sides, strict=False):
        known = dict(limits or {})
        if test and test.name in _ORDERS and isinstance(bound := test.inputs[1].constant, (int, float)):
            low, high = known.get(test.operand, UNBOUNDED)
            is_below = holds == (test.name in ("lt", "le"))
            known[test.operand] = (low, min(high, bound)) if is_below else (max(low, bound), high)
        nested = side.op if side.op and side.op.name == "where" and depth else None
        low, high = _chosen(nested, facts, depth - 1, known) if nested else range_of(side, facts, depth)
        least, greatest = known.get(side, UNBOUNDED)
        ranges.append((max(low, least), min(high, greatest)))
    return _hull(ranges)


def _sign_of_square(a: Value, b: Value) -> float:
    """The sign of a product such as `-0.5 * x * x`; 0 when it is not a multiple of a square."""
    (first, x), (second, y) = _unscaled(a), _unscaled(b)
    return first * second if x is y else 0


def _unscaled(value: Value) -> tuple[float, Value]:
    op = value.op
    if op and op.name == "neg":
        return -1, op.operand
    for factor, other in (op.inputs, op.inputs[::-1]) if op and op.name == "mul" else ():
        if isinstance(factor.constant, (int, float)):
            return factor.constant, other
    return 1, value


def _unary(name: str, low: float, high: float) -> Range:
    if name == "neg":
        return -high, -low
    if name == "abs":
        return max(low, -high, 0), max(-low, high)
    down, up = (math.floor, math.floor) if name == "floor" else (math.floor, math.ceil)
    return down(low) if math.isfinite(low) else low, up(high) if math.isfinite(high) else high


def _binary(name: str, a: Range, b: Range) -> Range:
    if name in ("maximum", "minimum"):
        pick = max if name == "maximum" else min
        return pick(a[0], b[0]), pick(a[1], b[1])
    if name in ("add", "sub"):
        ends = [a[0] + b[0], a[1] + b[1]] if name == "add" else [a[0] - b[1], a[1] - b[0]]
    elif name == "mul":
        ends = [x * y if x and y else 0 for x in a for y in b]
    else:
        ends = [math.nan] if b[0] <= 0 <= b[1] else [x / y for x in a for y in b]
    return UNBOUNDED if any(map(math.isnan, ends)) else (min(ends), max(ends))


def _hull(ranges: list[Range]) -> Range:
    return min(low for low, _ in ranges), max(high for _, high in ranges)
