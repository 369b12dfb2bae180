"""Where the errors lie. None of this affects a verdict."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from triton_ascend_lint.verify import arrays as chunking
from triton_ascend_lint.verify.arrays import Array, Floats
from triton_ascend_lint.verify.report import Element, Tail

_WORST = 5
_SAMPLED_POSITIONS = 100_000
_TAIL_SHARE = 0.95
#: How unlikely it must be that errors at random places would gather so.
_TAIL_CHANCE = 0.005


class Evidence:
    def __init__(self, arrays: Sequence[Array]) -> None:
        self.arrays = arrays
        #: The largest `|a - g| / max(|g|, 1)`.
        self.size = 0.0
        #: An ordinary element with no higher score than this cannot be among the worst.
        self.least_ranked = 0.0
        self._ranked: dict[bool, list[tuple[float, int]]] = {False: [], True: []}
        self._positions: list[Array] = []
        self._weights: list[Floats] = []
        self._quota = max(32, _SAMPLED_POSITIONS * chunking.CHUNK_ELEMENTS // max(arrays[0].size, 1))
        self._random = np.random.default_rng(0)

    def add(self, start: int, absolute: Floats, magnitude: Floats, tolerance: float) -> None:
        if absolute.max() > min(self.size, tolerance):
            sizes = absolute / np.maximum(magnitude, 1.0)
            self.size = max(self.size, float(sizes.max()))
            wrong = np.flatnonzero(sizes > tolerance)
            self._sample(start + wrong, sizes[wrong])

    def add_mismatches(self, positions: Array, sizes: Floats) -> None:
        """Elements that are wrong however small their error is."""
        if positions.size:
            self.size = max(self.size, float(sizes.max()))
            self._sample(positions, np.ones(positions.size))
            if sizes.max() > self.least_ranked or len(self._ranked[False]) < _WORST:
                self.rank(positions, sizes)

    def _sample(self, positions: Array, sizes: Floats) -> None:
        if positions.size:
            count = positions.size
            picks = self._random.integers(count, size=self._quota) if count > self._quota else np.arange(count)
            self._positions.append(positions[picks])
            self._weights.append(np.minimum(sizes[picks], 1.0) * (count / picks.size))

    def rank(self, positions: Array, scores: Floats, is_small: bool = False) -> None:
        top = np.argsort(-scores, kind="stable")[:_WORST]
        ranked = self._ranked[is_small]
        ranked += zip((-scores[top]).tolist(), positions[top].tolist(), strict=True)
        ranked[:] = sorted(ranked)[:_WORST]
        if not is_small and len(ranked) == _WORST:
            self.least_ranked = -ranked[-1][0]

    def worst_elements(self, with_small: bool) -> tuple[Element, ...]:
        ranked = sorted(self._ranked[False] + self._ranked[True] * with_small)[:_WORST]
        indexes = (tuple(map(int, np.unravel_index(position, self.arrays[0].shape))) for _, position in ranked)
        return tuple(Element(index, *(each[index].item() for each in self.arrays)) for index in indexes)

    def tail(self) -> Tail | None:
        """The end of an axis that holds nearly all the error, as a wrong mask leaves it."""
        shape = self.arrays[0].shape
        if not self._positions or not shape:
            return None
        positions, weights = np.concatenate(self._positions), np.concatenate(self._weights)
        found = []
        for axis, indexes in enumerate(np.unravel_index(positions, shape)):
            order = np.argsort(-indexes, kind="stable")
            reached = np.searchsorted(np.cumsum(weights[order]), _TAIL_SHARE * weights.sum())
            start = _widened(indexes, int(indexes[order[min(int(reached), order.size - 1)]]))
            fraction, inside = 1 - start / shape[axis], indexes >= start
            reaches_end = shape[axis] - indexes.max() <= max(1, (shape[axis] - start) // 4)
            if reaches_end and fraction <= 0.5 and fraction ** int(inside.sum()) <= _TAIL_CHANCE:
                found.append((fraction, Tail(axis, start, shape[axis], float(weights[inside].sum() / weights.sum()))))
        return min(found, key=lambda each: each[0])[1] if found else None


def _widened(indexes: Array, start: int) -> int:
    """Where the run of wrong indexes that holds `start` begins."""
    wrong = np.unique(indexes[indexes <= start])
    gaps = np.flatnonzero(np.diff(wrong) > 1)
    first = int(wrong[gaps[-1] + 1] if gaps.size else wrong[0])
    return first if start - first <= (int(indexes.max()) - start) // 4 + 1 else start
