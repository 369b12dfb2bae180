"""Try the unknown sizes of a launch at growing values, to see how long the tiles of a kernel can get."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from triton_ascend_lint.budget import THRESHOLDS
from triton_ascend_lint.queries.ub.model import Model
from triton_ascend_lint.symbolic.examples import leaves
from triton_ascend_lint.symbolic.expr import Atom, Expr, of_atom
from triton_ascend_lint.symbolic.facts import Facts

_SIZES_TRIED = tuple(1 << power for power in range(4, 21))
# Every third size is tried first, and those between only below one that overflows.
_STRIDE = 3


class Trial(NamedTuple):
    values: dict[Atom, int]
    facts: Facts
    lengths: dict[Expr, int]


@lru_cache(maxsize=1024)
def sizes_in(extent: Expr) -> tuple[Atom, ...]:
    """The tensor dimensions behind an extent, or else the named unknowns that it rounds up."""
    rounded = (each.args[0].atom for each in leaves(extent, "pow2"))
    named = (each for each in rounded if each and each.kind == "symbol" and repr(each) != "?")
    return tuple(leaves(extent, "dim") or named)


def longest(extent: Expr, facts: Facts, tries_sizes: bool = True) -> int:
    low, high = facts.bounds(extent)
    if sizes_in(extent) and not tries_sizes:
        return int(max(1, low))
    return int(max(1, high if high < math.inf else _SIZES_TRIED[-1] if sizes_in(extent) else low))


def _thresholds(extent: Expr) -> Iterator[int]:
    """The sizes on both sides of each test by which the host picks an extent, as in `if width >= 512`."""
    pending = [each.args[0] for each in leaves(extent, "select")]
    for test in pending:
        if test.kind in ("and", "or"):
            pending += test.args
        elif test.kind == "lt" and len(terms := test.args[0].varying.terms) == 1 and sizes_in(test.args[0]):
            (factor,) = terms.values()
            # The test is `factor * size + offset < 0`.
            last_below = (-test.args[0].offset - 1) // factor if factor > 0 else test.args[0].offset // -factor
            # What is tested may be a size that was rounded up to a power of two.
            yield from (last_below, last_below + 1, 1 << max(last_below.bit_length() - 1, 0))


class Ladder:
    """Some sizes, all at the same power of two as far as their ranges allow. Chips share its trials."""

    def __init__(self, model: Model, sizes: set[Atom], extents: set[Expr], facts: Facts) -> None:
        self._model, self._extents, self._facts = model, extents, facts
        self._ranges = {each: facts.bounds(of_atom(each)) for each in sizes}
        self._trials: dict[int, Trial] = {}

    def __getitem__(self, step: int) -> Trial:
        return self._at(_SIZES_TRIED[step])

    def _at(self, size: int) -> Trial:
        if size not in self._trials:
            values = {each: int(max(low, min(size, high))) for each, (low, high) in self._ranges.items()}
            facts = self._facts.pinned(values)
            self._trials[size] = Trial(values, facts, self._model.lengths(self._extents, facts))
        return self._trials[size]

    @cached_property
    def rungs(self) -> list[int]:
        """The steps to try first. They end where every extent has reached its cap."""
        caps = {each: self._facts.bounds(each)[1] for each in self._extents if sizes_in(each)}
        steps = []
        for step in range(1, len(_SIZES_TRIED), _STRIDE):
            steps.append(step)
            if all(self[step].lengths[each] >= cap for each, cap in caps.items()):
                break
        return steps

    def edges(self) -> Iterator[Trial]:
        """Tiles often shrink at a threshold, so they are largest just below it, between two rungs."""
        sizes = {size for each in self._extents for size in _thresholds(each) if 1 <= size <= _SIZES_TRIED[-1]}
        return map(self._at, sorted(sizes)[:THRESHOLDS])

    def up_to(self, step: int) -> Iterator[Trial]:
        """The trials after the rung below this one."""
        return (self[each] for each in range(max(step - _STRIDE + 1, 0), step + 1))
