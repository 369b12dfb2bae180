"""Try the unknown sizes of a launch at growing values, to see how long the tiles of a kernel can get."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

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


def longest(extent: Expr, facts: Facts) -> int:
    low, high = facts.bounds(extent)
    return int(max(1, high if high < math.inf else _SIZES_TRIED[-1] if sizes_in(extent) else low))


class Ladder:
    """Some sizes, all at the same power of two as far as their ranges allow. Chips share its trials."""

    def __init__(self, model: Model, sizes: set[Atom], extents: set[Expr], facts: Facts) -> None:
        self._model, self._extents, self._facts = model, extents, facts
        self._ranges = {each: facts.bounds(of_atom(each)) for each in sizes}
        self._trials: dict[int, Trial] = {}

    def __getitem__(self, step: int) -> Trial:
        if step not in self._trials:
            size = _SIZES_TRIED[step]
            values = {each: int(max(low, min(size, high))) for each, (low, high) in self._ranges.items()}
            facts = self._facts.pinned(values)
            self._trials[step] = Trial(values, facts, self._model.lengths(self._extents, facts))
        return self._trials[step]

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

    def up_to(self, step: int) -> Iterator[Trial]:
        """The trials after the rung below this one."""
        return (self[each] for each in range(max(step - _STRIDE + 1, 0), step + 1))
