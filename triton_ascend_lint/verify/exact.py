"""Operators that are not judged by float metrics: data movement, casts, integer arithmetic and quantisation."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from triton_ascend_lint.verify.arrays import Array, Mask, raw_chunks
from triton_ascend_lint.verify.diagnosis import Evidence

# More than float64 can lose on any 64-bit integer.
_FLOAT_SLACK = 1 << 13


def _bits_differ(actual: Array, golden: Array) -> Mask:
    if actual.dtype.name == golden.dtype.name:
        # The same bytes in another order.
        golden = golden.byteswap() if actual.dtype.isnative != golden.dtype.isnative else golden
        return np.asarray(actual.view(f"u{actual.itemsize}") != golden.view(f"u{golden.itemsize}"), np.bool_)
    # A golden that was saved widened: the value and the sign of zero must match, but a NaN's payload is lost.
    a, g = actual.astype(np.float64), golden.astype(np.float64)
    different = _further_than(0, actual, golden) | (np.signbit(a) != np.signbit(g))
    return np.asarray(different & ~(np.isnan(a) & np.isnan(g)), np.bool_)


def _further_than(limit: int, actual: Array, golden: Array) -> Mask:
    a, g = actual.astype(np.float64), golden.astype(np.float64)
    further: Mask
    if actual.dtype.kind in "biu" and golden.dtype.kind in "biu":
        # float64 cannot tell neighbours apart above 2**53, and uint64 cannot tell -1 from 2**64 - 1.
        step = actual.astype(np.uint64) - golden.astype(np.uint64)
        further = (np.minimum(step, -step) > limit) | (np.abs(a - g) > _FLOAT_SLACK)
    else:
        x, y = (raw if raw.dtype.kind in "iu" else wide for raw, wide in ((actual, a), (golden, g)))
        further = ~((np.abs(x.astype(np.longdouble) - y.astype(np.longdouble)) <= limit) | (np.isinf(a) & (a == g)))
    return further


RULES: dict[str, Callable[[Array, Array], Mask]] = {
    "bitwise": _bits_differ,
    "equal": lambda actual, golden: _further_than(0, actual, golden),
    "within-one": lambda actual, golden: _further_than(1, actual, golden),
}


def count_mismatches(differ: Callable[[Array, Array], Mask], actual: Array, golden: Array) -> tuple[int, Evidence]:
    count, evidence = 0, Evidence([actual, golden])
    with np.errstate(all="ignore"):
        for start, parts in raw_chunks([actual, golden]):
            wrong = np.flatnonzero(differ(*parts))
            count += wrong.size
            a, g = (each[wrong].astype(np.float64) for each in parts)
            evidence.add_mismatches(start + wrong, np.nan_to_num(np.abs(a - g) / np.maximum(np.abs(g), 1), nan=np.inf))
    return count, evidence
