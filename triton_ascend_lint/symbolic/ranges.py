"""Interval arithmetic, for integers and floats alike. Both ends of a range are included."""

from __future__ import annotations

import math
from collections.abc import Iterable

from triton_ascend_lint.symbolic.expr import MAX_BITS

Range = tuple[float, float]
UNBOUNDED: Range = (-math.inf, math.inf)
NOT_NEGATIVE: Range = (0, math.inf)
#: The functions of one integer that never fall.
RISING = ("pow2", "bit_length", "sqrt", "ceil_sqrt")
_HUGE = 1 << MAX_BITS


def meet(a: Range, b: Range) -> Range:
    low, high = max(a[0], b[0]), min(a[1], b[1])
    return (low, high) if low <= high else b


def hull(ranges: Iterable[Range]) -> Range:
    lows, highs = zip(*ranges, strict=True)
    return min(lows), max(highs)


def negated(a: Range) -> Range:
    return -a[1], -a[0]


def magnitude(a: Range) -> Range:
    return max(a[0], -a[1], 0), max(-a[0], a[1])


def times(a: Range, b: Range) -> Range:
    if a[0] > 0 and b[0] > 0:
        low, high = a[0] * b[0], a[1] * b[1]
    else:
        corners = [x * y if x and y else 0 for x in a for y in b]
        low, high = min(corners), max(corners)
    return -math.inf if low < -_HUGE else min(low, _HUGE), math.inf if high > _HUGE else max(high, -_HUGE)


def binary(operator: str, a: Range, b: Range) -> Range:
    if operator in ("maximum", "minimum"):
        pick = max if operator == "maximum" else min
        return pick(a[0], b[0]), pick(a[1], b[1])
    if operator in ("add", "sub"):
        low, high = b if operator == "add" else negated(b)
        return _numbers([a[0] + low, a[1] + high])
    if operator == "mul":
        return times(a, b)
    if operator == "div":
        found = UNBOUNDED if b[0] <= 0 <= b[1] else _numbers([x / y for x in a for y in b])
        return meet(found, NOT_NEGATIVE) if a[0] >= 0 and b[0] >= 0 else found
    if operator == "and":
        limits = [high for low, high in (a, b) if low >= 0]
        return (0, min(limits)) if limits else UNBOUNDED
    if operator == "shl":
        # A negative shift is an error, so it does not happen.
        low, high = (1 << int(max(each, 0)) if each < MAX_BITS else math.inf for each in b)
        return times(a, (low, high))
    return _divided(operator, a, b) if operator in ("floordiv", "cdiv", "mod") else UNBOUNDED


def rising(function: str, a: Range) -> Range:
    """For one of `RISING`."""
    low, high = magnitude(a) if function == "bit_length" else a
    return (
        risen(function, int(max(low, 0))) if low < math.inf else low,
        risen(function, int(max(high, 0))) if high < math.inf else high,
    )


def risen(function: str, value: int) -> int:
    """The same for one number."""
    if function == "pow2":
        return 1 << max(value - 1, 0).bit_length()
    if function == "bit_length":
        return value.bit_length()
    if value <= 0:
        return 0
    return math.isqrt(value - 1) + 1 if function == "ceil_sqrt" else math.isqrt(value)


def _numbers(ends: list[float]) -> Range:
    return UNBOUNDED if any(each != each for each in ends) else (min(ends), max(ends))


def _quotient(a: float, b: float, up: bool) -> float:
    if math.isinf(a):
        return a
    if math.isinf(b):
        return int(a > 0) if up else -int(a < 0)
    return -(-a // b) if up else a // b


def _divided(operator: str, a: Range, b: Range) -> Range:
    if b[1] < 1:
        return UNBOUNDED
    # Divisors in kernels are sizes, so one that may be positive is taken to be.
    b = (max(b[0], 1), b[1])
    if operator == "mod":
        if a[0] == a[1] and b[0] == b[1]:
            return a[0] % b[0], a[0] % b[0]
        return (0, min(a[1], b[1] - 1)) if a[0] >= 0 else (1 - b[1], b[1] - 1)
    corners = [_quotient(x, y, operator == "cdiv") for x in a for y in b]
    return min(corners), max(corners)
