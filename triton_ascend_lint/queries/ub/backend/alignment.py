"""The size of each slot, with its padding. The vector unit reads only blocks of 32 bytes that start on a block."""

from __future__ import annotations

import math

from triton_ascend_lint.queries.ub.backend.program import Slot
from triton_ascend_lint.queries.ub.peak import Measure
from triton_ascend_lint.target.dtypes import BITS
from triton_ascend_lint.target.ub_costs import BLOCK_BYTES

_BLOCK_BITS = 8 * BLOCK_BYTES


class Alignment:
    def __init__(self, slots: list[Slot]) -> None:
        self._marked = [each for each in slots if each.marks and each.dtype]
        self._neighbours: dict[tuple[Slot, int], list[tuple[Slot, int]]] = {}
        present = set(slots)
        for slot in slots:
            for axis, other, own in slot.links:
                if other in present and -axis <= len(slot.shape):
                    self._neighbours.setdefault((slot, axis), []).append((other, own))
                    self._neighbours.setdefault((other, own), []).append((slot, axis))

    def padded_axes(self, measure: Measure) -> dict[Slot, set[int]]:
        """The axes along which each step is rounded up to a block. That spreads until it meets a slot that fits."""
        pending = [
            (slot, axis)
            for slot in self._marked
            for axis, step in slot.marks
            if -axis <= len(slot.shape) and step != _lanes_after(measure(slot), axis)
        ]
        found: dict[Slot, set[int]] = {}
        while pending:
            slot, axis = place = pending.pop()
            lengths = measure(slot)
            if axis in found.get(slot, ()) or lengths[axis] == 1 or not slot.dtype:
                continue
            if _lanes_after(lengths, axis) * BITS[slot.dtype] % _BLOCK_BITS:
                found.setdefault(slot, set()).add(axis)
                pending += self._neighbours.get(place, ())
        return found


def _lanes_after(lengths: tuple[int, ...], axis: int) -> int:
    return math.prod(lengths[len(lengths) + axis + 1 :])


def size_of(slot: Slot, lengths: tuple[int, ...], padded: set[int] | tuple[()] = ()) -> int:
    if not slot.dtype or not slot.shape:
        return 0
    bits = BITS[slot.dtype]
    if slot.turns and min(lengths[-2:]) > 1:
        # It turns squares of whole blocks.
        lanes = max(_BLOCK_BITS // bits, 1)
        lengths = (*lengths[:-2], *(_rounded(each, lanes) for each in lengths[-2:]))
    for axis in range(-1, -len(lengths) - 1, -1):
        bits = (_rounded(bits, _BLOCK_BITS) if axis in padded else bits) * lengths[axis]
    return _rounded(bits, _BLOCK_BITS) // 8


def _rounded(amount: int, unit: int) -> int:
    return -(-amount // unit) * unit
