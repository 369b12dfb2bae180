"""The mixed tolerance, which is CANN's standard for community operators."""

from __future__ import annotations

import numpy as np

from triton_ascend_lint.verify.arrays import Floats
from triton_ascend_lint.verify.dtypes import resolution
from triton_ascend_lint.verify.limits import limits_for
from triton_ascend_lint.verify.report import Check
from triton_ascend_lint.words import words

_MISMATCHES_PER_HUNDRED = 1
_ULPS = 32


class Mismatches:
    """Running counts over the elements that are finite in the output and the golden."""

    def __init__(self, dtype: str) -> None:
        self._limits = limits_for(dtype)
        # The standard has no column for float64, which takes the limits of float32 here too.
        self._step, self._least_normal = resolution("float32" if dtype == "float64" else dtype)
        self.count = 0
        self._unmatched = self._past_cap = self._non_zero = self._too_small = 0

    def add(self, absolute: Floats, magnitude: Floats, count: int) -> None:
        """Only `count` of the elements are meant; the others must have no error and a golden of 1."""
        limits = self._limits
        self.count += count
        self._unmatched += int(np.count_nonzero(absolute > limits.atol + limits.rtol * magnitude))
        large = np.flatnonzero(absolute > limits.cap)
        # `frexp` puts the fraction in [0.5, 1), so the power of two at or below a value has one less in its exponent.
        ulps = np.ldexp(self._step, np.frexp(np.maximum(magnitude[large], self._least_normal))[1] - 1)
        self._past_cap += int(np.count_nonzero(absolute[large] > _ULPS * ulps))
        zeros = magnitude.size - int(np.count_nonzero(magnitude))
        self._non_zero += count - zeros
        self._too_small += int(np.count_nonzero(magnitude * limits.gross < limits.atol)) - zeros

    def checks(self) -> list[Check]:
        if not self.count:
            return []
        few = self._unmatched * 100 <= self.count * _MISMATCHES_PER_HUNDRED
        return [
            Check("unmatched_share", self._unmatched / self.count, _MISMATCHES_PER_HUNDRED / 100, few),
            Check("errors_past_cap", self._past_cap, 0, not self._past_cap),
        ]

    @property
    def passed(self) -> bool:
        return bool(self.count) and all(each.passed for each in self.checks())

    @property
    def blindness(self) -> str | None:
        """Why a pass says little, if it does. Exact zeros, as a mask leaves them, are no sign of that."""
        if 2 * self._too_small <= self._non_zero:
            return None
        share = self._too_small / self._non_zero
        return words(
            "the golden is too small for the mixed tolerance to fail: atol ({atol}) hides an error of {gross} "
            "in {share} of its non-zero elements; use the threshold or the ratio standard",
            atol=f"{self._limits.atol:.3g}",
            gross=f"{self._limits.gross:.0%}",
            share=f"{share:.0%}",
        )
