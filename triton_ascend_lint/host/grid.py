"""How many programs a launch can start."""

from __future__ import annotations

import math
from typing import NamedTuple

from triton_ascend_lint.host.launch import Launch
from triton_ascend_lint.symbolic.examples import example, leaves
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.symbolic.facts import Facts

_SIZES_TRIED = (1 << 16, 1 << 24, 1 << 32, 1 << 40)


class Excess(NamedTuple):
    #: The least extent of each axis, in a case that is past the limit.
    extents: tuple[int, ...]
    #: The sizes that must be large for it; none when the launch itself fixes the grid.
    sizes: tuple[Atom, ...]


def excess_of(launch: Launch, limit: int) -> Excess | None:
    """A case in which the product of the grid's axes is above `limit`."""
    grid = launch.grid
    if not grid or math.prod(max(launch.facts.bounds(each)[1], 1) for each in grid) <= limit:
        return None
    # `autotune` runs every config that it does not prune.
    cases = [launch.facts] if launch.tuning.pruned else launch.cases
    for facts in cases:
        if math.prod(extents := _least(grid, facts)) > limit:
            return Excess(extents, ())
    sizes = list(dict.fromkeys(each for axis in grid for each in _sizes_in(axis)))
    # Any other factor of an axis is a count, and so at least 1.
    ones = {each: 1 for axis in grid for each in _factors(axis) if launch.facts.bounds(Expr({(each,): 1}))[0] < 1}
    for chosen in (*([each] for each in sizes), sizes) if sizes else ():
        for size in _SIZES_TRIED:
            large = {each: int(min(size, launch.facts.bounds(Expr({(each,): 1}))[1])) for each in chosen}
            facts = example(launch.facts, large)
            if facts and math.prod(extents := _least(grid, facts.pinned({**ones, **large}))) > limit:
                return Excess(extents, tuple(chosen))
    return None


def _least(grid: tuple[Expr, ...], facts: Facts) -> tuple[int, ...]:
    return tuple(int(max(facts.bounds(each)[0], 1)) for each in grid)


def _factors(axis: Expr) -> list[Atom]:
    return [each for each in axis.factors() if each.kind == "symbol"] if len(axis.terms) == 1 else []


def _sizes_in(axis: Expr) -> list[Atom]:
    """Tensor dimensions, and unknown numbers that are cut into blocks. Any other may be a count of cores."""
    blocked = (each.args[0] for each in leaves(axis, "cdiv") if not leaves(each.args[0], "dim"))
    return [*leaves(axis, "dim"), *(each for total in blocked for each in _factors(total))]
