"""Errors that no rounding explains, and that the standard may still let through.

The ratio standard and the small-value rule measure an output only against the benchmark, so a benchmark that is far
off passes anything. Cancellation gives a right output large relative errors near zero, so an error is gross only if
it is also large beside the golden's mean magnitude.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from triton_ascend_lint.verify.arrays import Array, Floats, Mask, sampled
from triton_ascend_lint.verify.limits import SMALL_VALUE_RATIO, Limits
from triton_ascend_lint.words import counted, words

#: A few huge elements raise the mean, and would hide that this share of the others is far off.
_WIDESPREAD = 0.25
#: The share of NaN or inf that a benchmark may excuse, as where an outlier overflows in both.
_SPECIAL_SHARE = 0.01


@dataclass
class _Tally:
    count: int = 0
    #: The largest error, and its flat index.
    worst: tuple[float, int] = (-1.0, 0)

    def add(self, positions: Array, errors: Floats) -> None:
        if positions.size:
            self.count += positions.size
            self.worst = max(self.worst, (float(errors.max()), int(positions[errors.argmax()])))


class GrossErrors:
    def __init__(self, arrays: Sequence[Array], limits: Limits) -> None:
        self._arrays, self._limits = arrays, limits
        magnitudes = np.abs(sampled([arrays[1]])[0])
        magnitudes = magnitudes[np.isfinite(magnitudes)]
        self._scale = float((magnitudes / magnitudes.size).sum())
        self._ordinary, self._small, self._far, self._special = _Tally(), _Tally(), _Tally(), _Tally()
        self._largest = 0.0
        self.in_benchmark = 0

    def add(self, role: int, start: int, absolute: Floats, relative: Floats, magnitude: Floats) -> None:
        """Role 0 is the output, and 1 the benchmark."""
        if role == 0 and self._largest < self._limits.small_error:
            self._largest = max(self._largest, float(magnitude.max()))
        far = np.flatnonzero(relative > self._limits.gross)
        if far.size and role == 0:
            self.add_at(start + far, absolute[far], magnitude[far])
        elif far.size:
            self.in_benchmark += int(self._beyond(absolute[far], np.maximum(magnitude[far], self._scale)).sum())

    def add_at(self, positions: Array, absolute: Floats, magnitude: Floats) -> None:
        far, gross = self._beyond(absolute, magnitude), self._beyond(absolute, np.maximum(magnitude, self._scale))
        is_small = magnitude < self._limits.small_bound
        for tally, among in ((self._far, far), (self._small, gross & is_small), (self._ordinary, gross & ~is_small)):
            tally.add(positions[among], absolute[among])

    def add_special(self, start: int, excused: Mask) -> None:
        """Where the output is NaN or inf, the golden is finite, and the rule for INF and NAN does not object."""
        positions = start + np.flatnonzero(excused)
        self._special.add(positions, np.zeros(positions.size))

    def _beyond(self, absolute: Floats, scale: Floats) -> Mask:
        return absolute > np.maximum(self._limits.gross * scale, self._limits.small_error)

    def _words(self, tally: _Tally) -> str:
        index = tuple(map(int, np.unravel_index(tally.worst[1], self._arrays[0].shape)))
        actual, golden = (float(each[index]) for each in self._arrays[:2])
        place = words(
            "{actual} where the golden is {golden}, at {index}",
            actual=f"{actual:,.6g}",
            golden=f"{golden:,.6g}",
            index=str(list(index)),
        )
        return counted(
            tally.count, "{count} gross error: {place}", "{count} gross errors, such as {place}", place=place
        )

    def excused(self, by_metrics: bool, lenient: bool) -> list[str]:
        """What passes only because the benchmark is as bad. `by_metrics` says that the metrics drew on it."""
        size, always = self._arrays[0].size, SMALL_VALUE_RATIO
        too_many = [
            (self._ordinary, by_metrics and self._ordinary.count),
            (self._small, by_metrics and self._small.count > always),
            (self._special, not lenient and self._special.count > max(always, _SPECIAL_SHARE * size)),
        ]
        tallies = [tally for tally, is_so in too_many if is_so]
        if not tallies and by_metrics and self._far.count > max(always, _WIDESPREAD * size):
            tallies = [self._far]
        return [
            words("only a benchmark that is far from the golden too excuses {errors}", errors=self._words(each))
            for each in tallies
        ]

    def tolerated(self) -> list[str]:
        """What the reader of a pass should know."""
        tallies = (self._ordinary, self._small, self._special)
        warnings: list[str] = [
            words("the standard tolerates {errors}", errors=self._words(each)) for each in tallies if each.count
        ]
        if 0 < self._largest < self._limits.small_error:
            warnings.append(
                words(
                    "the golden is too small for the standard to fail: none of it reaches {small_error}",
                    small_error=f"{self._limits.small_error:.3g}",
                )
            )
        return warnings
