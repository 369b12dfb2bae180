"""MARE, MERE and RMSE."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from triton_ascend_lint.verify.arrays import Array, Floats, aligned, chunks

RELATIVE_FLOOR = 1e-7


@dataclass
class Errors:
    """Running totals, from which the three metrics follow."""

    count: int = 0
    mare: float = 0.0
    relative_sum: float = 0.0
    square_sum: float = 0.0

    def add(self, absolute: Floats, relative: Floats, count: int) -> float:
        """Only `count` of the elements are meant; the others must be 0. Returns the largest relative error."""
        largest = float(relative.max(initial=0.0))
        # `np.dot` would start BLAS threads for each chunk.
        self.merge(Errors(count, largest, float(relative.sum()), float(np.einsum("i,i->", absolute, absolute))))
        return largest

    def merge(self, other: Errors) -> Errors:
        self.count += other.count
        self.mare = float(np.maximum(self.mare, other.mare))
        self.relative_sum += other.relative_sum
        self.square_sum += other.square_sum
        return self

    @property
    def mere(self) -> float:
        return self.relative_sum / self.count

    @property
    def rmse(self) -> float:
        return math.sqrt(self.square_sum / self.count)


def measure(outputs: Sequence[Array], golden: Array) -> tuple[list[Errors], bool]:
    """The errors of each output over every element, and whether all the arrays are finite."""
    totals, finite = [Errors() for _ in outputs], True
    with np.errstate(all="ignore"):
        for _, (expected, *parts) in chunks([golden, *outputs]):
            finite = finite and all(np.isfinite(each).all() for each in (expected, *parts))
            scale = np.abs(expected) + RELATIVE_FLOOR
            for errors, part in zip(totals, parts, strict=True):
                absolute = np.abs(part - expected)
                errors.add(absolute, absolute / scale, part.size)
    return totals, finite


def _errors(actual: Any, golden: Any) -> Errors:
    output, expected = aligned(actual, golden, allow_empty=False)
    return measure([output], expected)[0][0]


def calculate_mare(actual: Any, golden: Any) -> float:
    """The largest `|a - g| / (|g| + 1e-7)`."""
    return _errors(actual, golden).mare


def calculate_mere(actual: Any, golden: Any) -> float:
    """The mean of `|a - g| / (|g| + 1e-7)`."""
    return _errors(actual, golden).mere


def calculate_rmse(actual: Any, golden: Any) -> float:
    """The root of the mean of `(a - g) ** 2`."""
    return _errors(actual, golden).rmse
