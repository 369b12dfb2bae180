"""One pass over a float output, which gathers all that its verdict needs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from triton_ascend_lint.verify.arrays import Array, Floats, Mask, chunks
from triton_ascend_lint.verify.diagnosis import Evidence
from triton_ascend_lint.verify.dtypes import overflow_bound
from triton_ascend_lint.verify.gross import GrossErrors
from triton_ascend_lint.verify.limits import MARE_FACTOR, limits_for
from triton_ascend_lint.verify.metrics import RELATIVE_FLOOR, Errors
from triton_ascend_lint.verify.mixed import Mismatches
from triton_ascend_lint.verify.report import SpecialValues
from triton_ascend_lint.verify.special_values import classify


class Scan:
    """The lists hold one item for the output, and one for the benchmark if there is one."""

    def __init__(self, arrays: Sequence[Array], dtype: str, lenient: bool, by_mixed: bool = False) -> None:
        self._limits, self._overflow, self._lenient = limits_for(dtype), overflow_bound(dtype), lenient
        self.normal = [Errors() for _ in arrays[1:]]
        self.small_error_counts = [0 for _ in arrays[1:]]
        #: The output's errors among the small elements.
        self.small = Errors()
        self.special = SpecialValues()
        self.dropped = 0
        #: The output's errors on the ordinary elements where only the benchmark is NaN or inf.
        self.alone = Errors()
        #: How many elements of any size have no finite benchmark, and were judged against the golden.
        self.alone_count = 0
        #: The counts of the mixed tolerance, where they were asked for.
        self.mixed = Mismatches(dtype) if by_mixed else None
        self.gross = GrossErrors(arrays, self._limits)
        self.evidence = Evidence(arrays)
        with np.errstate(all="ignore"):
            for start, parts in chunks(arrays):
                self._add(start, parts)

    def _add(self, start: int, parts: list[Floats]) -> None:
        golden, outputs = parts[1], [parts[0], *parts[2:]]
        magnitude, dropped = np.abs(golden), None
        # A sum is finite only if every element is, and is quicker than a test of each.
        if not (magnitude.max() < self._overflow and all(np.isfinite(each.sum()) for each in outputs)):
            dropped = self._drop_special(start, parts, magnitude)
            magnitude = np.abs(golden)
        judged = golden.size - (0 if dropped is None else int(dropped.sum()))
        small = np.flatnonzero(magnitude < self._limits.small_bound)
        count = judged - small.size
        scale = magnitude + RELATIVE_FLOOR
        for role, output in enumerate(outputs):
            absolute = np.abs(np.subtract(output, golden, out=output), out=output)
            relative = absolute / scale
            if role == 0:
                self.evidence.add(start, absolute, magnitude, MARE_FACTOR * self._limits.threshold)
                if self.mixed:
                    self.mixed.add(absolute, magnitude, judged)
            self.gross.add(role, start, absolute, relative, magnitude)
            if small.size:
                wrong = small[absolute[small] > self._limits.small_error]
                self.small_error_counts[role] += wrong.size
                if role == 0:
                    self.small.add(absolute[small], relative[small], small.size)
                    self.evidence.rank(start + wrong, relative[wrong], is_small=True)
                absolute[small] = relative[small] = 0
            largest = self.normal[role].add(absolute, relative, count)
            if role == 0 and largest > self.evidence.least_ranked:
                among = np.flatnonzero(relative > self.evidence.least_ranked)
                self.evidence.rank(start + among, relative[among])

    def _drop_special(self, start: int, parts: list[Floats], magnitude: Floats) -> Mask:
        """Judges NaN and inf, then makes those positions ordinary and equal, so that they add no error."""
        golden = parts[1]
        overflowing = magnitude >= self._overflow
        golden[overflowing] = np.copysign(np.inf, golden[overflowing])
        counts, wrong = classify(self._lenient, *parts)
        self.special += counts
        self.evidence.add_mismatches(start + np.flatnonzero(wrong), np.full(int(wrong.sum()), np.inf))
        dropped: Mask = ~np.logical_and.reduce([np.isfinite(each) for each in parts])
        self.dropped += int(dropped.sum())
        is_finite = np.isfinite(parts[0])
        self.gross.add_special(start, np.isfinite(golden) & ~is_finite & ~wrong)
        if (alone := np.flatnonzero(dropped & is_finite & np.isfinite(golden))).size:
            self._add_alone(start + alone, np.abs(parts[0][alone] - golden[alone]), np.abs(golden[alone]))
        for part in parts:
            part[dropped] = 1.0
        return dropped

    def _add_alone(self, positions: Array, absolute: Floats, magnitude: Floats) -> None:
        """A benchmark that is NaN or inf excuses nothing: the golden still says what is right there."""
        self.alone_count += positions.size
        relative, is_small = absolute / (magnitude + RELATIVE_FLOOR), magnitude < self._limits.small_bound
        self.alone.add(absolute[~is_small], relative[~is_small], int((~is_small).sum()))
        self.small.add(absolute[is_small], relative[is_small], int(is_small.sum()))
        self.small_error_counts[0] += int((absolute[is_small] > self._limits.small_error).sum())
        if self.mixed:
            self.mixed.add(absolute, magnitude, positions.size)
        self.gross.add_at(positions, absolute, magnitude)
        wrong = np.where(is_small, absolute > self._limits.small_error, relative > self._limits.threshold)
        self.evidence.add_mismatches(positions[wrong], absolute[wrong] / np.maximum(magnitude[wrong], 1.0))
