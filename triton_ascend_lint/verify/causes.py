"""What probably caused an error, going by its shape. None of this affects a verdict."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from triton_ascend_lint.verify.arrays import Array, Floats, sampled
from triton_ascend_lint.verify.diagnosis import Evidence
from triton_ascend_lint.verify.dtypes import FLOATS, resolution
from triton_ascend_lint.verify.report import Cause, Tail
from triton_ascend_lint.words import clauses, words

OPERATORS = ("general", "matmul", "softmax")
_MASK_RULES = ("TAL301", "TAL302", "TAL303", "TAL307")
_SAMPLED_ELEMENTS = 1 << 18
#: Fewer elements than this take any shape by chance.
_FEWEST = 8
#: How much of the error a shape must account for.
_MOST = 0.9
#: The guide's bands: up to which size an error is one of ordering, of a missing cast, and of an accumulator.
_ORDERING, _CAST, _ACCUMULATOR = 3e-5, 3e-3, 1e-1
#: A result may be truncated several times on its way.
_TRUNCATIONS = 4


class _Reading(NamedTuple):
    explanation: str
    rules: tuple[str, ...] = ()


def likely_cause(evidence: Evidence, dtype: str, operator: str) -> tuple[Tail | None, Cause | None]:
    """The tail that holds the errors, if one does, and the cause, if one fits."""
    (actual, golden), tail = evidence.arrays[:2], evidence.tail()
    reading = None
    with np.errstate(all="ignore"):
        axes = range(actual.ndim if dtype in FLOATS else 0)[::-1]
        for axis in sorted(axes, key=lambda axis: not _sums_to_one(_rows(golden, axis))):
            # Whole rows at the end of another axis are a tail, whatever they are off by.
            if (not tail or tail.axis == axis) and (reading := _row_factor(actual, golden, axis, dtype, operator)):
                tail = None
                break
        if tail:
            reading = _Reading(words("a wrong `mask`, `other` or `boundary_check` in the last block"), _MASK_RULES)
        elif not reading:
            a, g = sampled([actual, golden])
            is_float = dtype in FLOATS
            reading = _not_finite(evidence, operator) or _spread(a, g, dtype, operator) if is_float else _wrapped(a, g)
    return tail, Cause(evidence.size, *reading) if reading else None


def _rows(array: Array, axis: int) -> Floats:
    """A seeded choice of the rows along `axis`."""
    moved = np.moveaxis(array, axis, -1)[np.newaxis, ..., :_SAMPLED_ELEMENTS]
    count = math.prod(moved.shape[:-1])
    picks = np.random.default_rng(0).choice(count, min(count, _SAMPLED_ELEMENTS // moved.shape[-1]), replace=False)
    return moved[np.unravel_index(picks, moved.shape[:-1])].astype(np.float64)


def _sums_to_one(rows: Floats) -> bool:
    return bool((rows >= 0).all() and np.allclose(rows.sum(axis=1), 1, atol=0.01))


def _row_factor(actual: Array, golden: Array, axis: int, dtype: str, operator: str) -> _Reading | None:
    a, g = _rows(actual, axis), _rows(golden, axis)
    usable = np.isfinite(g) & (np.abs(g) >= resolution(dtype)[1])
    errors, counts = np.where(usable, a / g - 1, 0.0), usable.sum(axis=1)
    means = errors.sum(axis=1) / np.maximum(counts, 1)
    total, shared = np.square(errors).sum(), (counts * np.square(means))[counts > 3].sum()
    if counts.sum() < _FEWEST or not 0 < _MOST * total <= shared < math.inf:
        return None
    factors = 1 + means[np.abs(means) >= np.abs(means).max() / 100]
    if not factors.all():
        return _Reading(
            words(
                "whole rows along axis {axis} are zero: they were divided by a sum that overflowed, or never stored",
                axis=axis,
            ),
            ("TAL101", "TAL102"),
        )
    low, high = f"{factors.min():.4g}", f"{factors.max():.4g}"
    span = low if low == high else words("{low} to {high}", low=low, high=high)
    seen = words("each row along axis {axis} is off by one factor ({span})", axis=axis, span=span)
    if _sums_to_one(g) or (operator == "softmax" and axis == actual.ndim - 1):
        return _Reading(
            words("{seen}: padding entered the softmax's denominator; masked lanes need `other=-inf`", seen=seen),
            ("TAL301", "TAL303", "TAL307"),
        )
    # One bad column is off by one factor too, with no reduction along it to blame.
    if axis != actual.ndim - 1 and factors.size < means.size / 4:
        return None
    return _Reading(
        words(
            "{seen}, so what scales it is wrong: padding in a reduction, a wrong count or constant, or a 16-bit sum",
            seen=seen,
        ),
        ("TAL101", "TAL102", "TAL105", "TAL301", "TAL303", "TAL307"),
    )


def _not_finite(evidence: Evidence, operator: str) -> _Reading | None:
    if not any(
        math.isfinite(each.golden) and not math.isfinite(each.actual) for each in evidence.worst_elements(False)
    ):
        return None
    if operator == "softmax":
        return _Reading(
            words("NaN or inf: the maximum was not subtracted, or padding entered it"), ("TAL108", "TAL303")
        )
    return _Reading(
        words("NaN or inf where the golden is finite: half precision overflowed, or padding entered the result"),
        ("TAL101", "TAL102", "TAL106", "TAL108", "TAL301", "TAL302", "TAL303"),
    )


def _wrapped(a: Floats, g: Floats) -> _Reading | None:
    differences = (a - g)[a != g]
    if differences.size >= _FEWEST and not (differences % 256).any():
        return _Reading(words("every error is a multiple of 256: a narrow integer wrapped round"), ("TAL103", "TAL109"))
    return None


def _spread(a: Floats, g: Floats, dtype: str, operator: str) -> _Reading | None:
    """Errors of rounding lie all over the output, and are small beside it."""
    finite = np.isfinite(a) & np.isfinite(g)
    a, g = a[finite], g[finite]
    if np.count_nonzero(a != g) < max(_FEWEST, np.count_nonzero(g) / 4):
        return None
    errors = (a - g) / np.maximum(np.abs(g), np.abs(g).mean())
    sizes, step = np.abs(errors), resolution(dtype)[0]
    largest, typical = float(sizes.max()), float(np.sqrt(np.square(errors).mean()))
    # A few large errors among those of plain rounding are no spread.
    if not typical < max(_ACCUMULATOR / 2, step) or sizes.mean() < typical / 3 or largest > max(0.5, 2 * step):
        return None
    if sizes[np.abs(a) < np.abs(g)].sum() >= _MOST * sizes.sum() and sizes.size >= 2 * _FEWEST:
        if largest <= _TRUNCATIONS * step:
            cause = words("the errors point towards zero: a cast truncates instead of rounding")
            interpreter = words("Triton's CPU interpreter does so when it narrows to bf16")
            return _Reading(clauses([cause, interpreter]) if dtype == "bfloat16" else cause)
        return _Reading(
            words(
                "the errors point towards zero: a cast on the way truncates to a narrower type, or a sum loses "
                "small terms"
            ),
            ("TAL105", "TAL107"),
        )
    return _noise(largest, operator) if abs(errors.mean()) < _MOST * sizes.mean() else None


def _noise(size: float, operator: str) -> _Reading:
    """By the triage table of the Triton-Ascend precision guide."""
    if size < _ORDERING:
        return _Reading(words("a different order of floating-point operations, which is harmless"))
    if operator == "softmax":
        return _Reading(
            words("the NPU's approximate `exp`, or a missing `.to(tl.float32)`"), ("TAL101", "TAL102", "TAL107")
        )
    if size < _CAST:
        return _Reading(words("a missing `.to(tl.float32)`"), ("TAL101", "TAL102", "TAL106", "TAL107"))
    if operator == "matmul" and size < _ACCUMULATOR:
        return _Reading(words("errors of this size are expected of a matmul"))
    return _Reading(words("noise all over the output, as from an accumulator that is too narrow"), ("TAL101", "TAL105"))
