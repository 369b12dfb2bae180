"""One pass over a float output, which gathers all that its verdict needs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from triton_ascend_lint.verify.arrays import Array, Floats, Mask, chunks
from triton_ascend_lint.verify.diagnosis import Evidence
from triton_ascend_lint.verify.dtypes import overflow_bound
from triton_ascend_lint.verify.limits import MARE_FACTOR, limits_for
from triton_ascend_lint.verify.metrics import RELATIVE_FLOOR, Errors
from triton_ascend_lint.verify.report import SpecialValues
from triton_ascend_lint.verify.special_values import classify


class Scan:
    """The lists hold one item for the output, and one for the benchmark if there is one."""

    def __init__(self, arrays: Sequence[Array], dtype: str, lenient: bool) -> None:
        self._limits, self._overflow, self._lenient = limits_for(dtype), overflow_bound(dtype), lenient
        self.normal = [Errors() for _ in arrays[1:]]
        self.small_error_counts = [0 for _ in arrays[1:]]
        #: The output's errors among the small elements.
        self.small = Errors()
        self.special = SpecialValues()
        self.dropped = 0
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
        small = np.flatnonzero(magnitude < self._limits.small_bound)
        count = golden.size - small.size - (0 if dropped is None else int(dropped.sum()))
        scale = magnitude + RELATIVE_FLOOR
        for role, output in enumerate(outputs):
            absolute = np.abs(np.subtract(output, golden, out=output), out=output)
            relative = absolute / scale
            if role == 0:
                self.evidence.add(start, absolute, magnitude, MARE_FACTOR * self._limits.threshold)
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
        for part in parts:
            part[dropped] = 1.0
        return dropped
