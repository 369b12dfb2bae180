"""The least and the greatest number that a value can hold, for floats as well as integers."""

from __future__ import annotations

import math

from triton_ascend_lint.kernel.ops.shapes import REARRANGING
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.values import Value
from triton_ascend_lint.symbolic.facts import UNBOUNDED, Facts, Range
from triton_ascend_lint.target.dtypes import BITS, INTEGERS, integer_range

_MAX_DEPTH = 7
ROUNDING = frozenset({"floor", "ceil", "round", "rint", "nearbyint", "trunc"})
_FIXED: dict[str, Range] = {
    **dict.fromkeys(("sigmoid", "softmax", "rand"), (0, 1)),
    **dict.fromkeys(("sin", "cos", "tanh", "erf"), (-1, 1)),
    **dict.fromkeys(("exp", "exp2", "sqrt", "rsqrt"), (0, math.inf)),
}


def range_of(value: Value, facts: Facts, depth: int = _MAX_DEPTH) -> Range:
    """Both ends are included. Only the last few operations are looked at, so it may be wider than the truth."""
    if isinstance(value.constant, int | float):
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
    if name in ("where", "merge", "join", "cat", "interleave", "insert_slice"):
        return _hull([of(1), of(2)] if name == "where" else [of(0), of(1)])
    if name == "clamp":
        return _binary("minimum", _binary("maximum", of(0), of(1)), of(2))
    if name in ("add", "sub", "mul", "div", "maximum", "minimum") and len(inputs) >= 2:
        return _binary(name, of(0), of(1))
    if name == "cast":
        return of(0) if op.option("bitcast", False) is False else UNBOUNDED
    if name in ROUNDING or name in ("neg", "abs"):
        return _unary(name, *of(0))
    return of(0) if name in ("max", "min", "scalar") or (name in REARRANGING and name != "carry") else UNBOUNDED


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
