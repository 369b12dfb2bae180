"""How many programs a launch can start."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.counts import is_inner_axis, is_named_as_count
from triton_ascend_lint.signature.coerce import as_expr
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.symbolic.examples import example, leaves, spelled
from triton_ascend_lint.symbolic.expr import Atom, Expr, of_atom
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts

_SIZES_TRIED = tuple(1 << power for power in (8, 12, 16, 20, 24, 28, 31))
# No axis but the first is ever longer than this.
_WIDEST = 1 << 24
# A block size that tal cannot compute is taken to be one that fits in the UB with room to work.
_LONGEST_TILE = 1 << 14


class Excess(NamedTuple):
    #: The least extent of each axis, in a case that is past the limit.
    extents: tuple[int, ...]
    #: The names of the sizes that must be large for it; empty when the launch itself fixes the grid.
    sizes: str
    #: The most programs that caps allow, when every axis has one.
    cap: int | None = None


def grid_excess(launch: Launch, limit: int, traces: Iterable[Trace]) -> Excess | None:
    """A case in which the grid's product is above `limit`. The kernel's `traces` show which parameters size a tile."""
    grid = launch.grid
    if not grid or math.prod(max(launch.facts.bounds(each)[1], 1) for each in grid) <= limit:
        return None
    # `autotune` runs every config that it does not prune.
    cases = [launch.facts] if launch.tuning.pruned else launch.cases
    for facts in cases:
        if math.prod(extents := _least(grid, facts)) > limit:
            return Excess(extents, "")
    sizes = list(dict.fromkeys(each for axis in grid for each in _sizes_in(axis, grid)))
    if launch.is_in_loop:
        # It may run on a slice of the rows, whose length tal does not follow.
        sizes = [each for each in sizes if is_inner_axis(each)]
    if not sizes or any(_shares_out(limit, axis) for axis in grid):
        return None
    ends = (op.args["end"].op for trace in traces for op in trace.find("arange"))
    tile_lengths = {op.label for op in ends if op and op.name == "param"}
    passed = (as_expr(launch.arguments[name].value) for name in tile_lengths if name in launch.arguments)
    unknown = (each for each in passed if cases[0].bounds(each)[1] == math.inf and leaves(each, "symbol"))
    blocks = [each.atom for each in unknown if each.atom and each.atom not in sizes]
    # What a tuner supplies from configs that tal cannot read.
    supplied = {as_expr(launch.kernel.unknown(name)) for name in tile_lengths if name not in launch.arguments}
    divisors = (each.args[1] for axis in grid for each in leaves(axis, "cdiv"))
    blocks += [each.atom for each in divisors if each.atom and each in supplied]
    return _when_large(grid, sizes, cases[0].pinned(dict.fromkeys(blocks, _LONGEST_TILE)), limit)


def keeps_grid_limit(trace: Trace) -> Op | None:
    """The operation for which a release that folds large grids does not fold this kernel's."""
    for op in trace.find(Trait.ACCESSES, "inline_asm_elementwise"):
        is_plain = op.name in ("load", "store") and not op.option("volatile") and not op.option("cache_modifier")
        if not is_plain:
            return op
    return None


def _when_large(grid: tuple[Expr, ...], sizes: list[Atom], facts: Facts, limit: int) -> Excess | None:
    ranges = {each: facts.bounds(of_atom(each)) for each in (*sizes, *(s for axis in grid for s in _factors(axis)))}
    longest = {each: min(ranges[each][1], _WIDEST if is_inner_axis(each) else math.inf) for each in sizes}
    # Any other factor of an axis is a count too, and so at least 1.
    least = {each: int(max(low, 1)) for each, (low, _) in ranges.items()}
    # A number of workers that one axis has and another divides by cancels out, whatever it is.
    axes = Counter(each for axis in grid for each in leaves(axis, "symbol") if each not in sizes)
    least.update({each: 1 for each, count in axes.items() if count > 1 and facts.bounds(of_atom(each))[0] <= 1})
    comparisons = NO_FACTS.assume(*(cond for cond in facts.conditions if cond.kind == "lt"))
    for groups in ([[each] for each in sizes], [sizes] if len(sizes) > 1 else []):
        for size in _SIZES_TRIED:
            for chosen in groups:
                large = {each: int(max(min(size, longest[each]), least[each])) for each in chosen}
                values = {**least, **large}
                extents = _least(grid, facts.pinned(values))
                if math.prod(extents) > limit and example(facts, large) and example(comparisons, values):
                    most = math.prod(facts.bounds(each)[1] for each in grid)
                    return Excess(extents, spelled(chosen), int(most) if most < math.inf else None)
    return None


def _shares_out(limit: int, axis: Expr) -> bool:
    """Whether an axis is capped at `limit // others`, so that the product holds for as long as the others fit."""
    quotients = (each.args for each in leaves(axis, "floordiv") if leaves(axis, "min"))
    return any(limit // 2 <= (total.constant or 0) <= limit and others.constant is None for total, others in quotients)


def _least(grid: tuple[Expr, ...], facts: Facts) -> tuple[int, ...]:
    return tuple(int(max(facts.bounds(each)[0], 1)) for each in grid)


def _factors(axis: Expr) -> list[Atom]:
    return [each for each in axis.factors() if each.kind == "symbol"] if len(axis.terms) == 1 else []


def _sizes_in(axis: Expr, grid: tuple[Expr, ...]) -> list[Atom]:
    """Tensor dimensions, and unknown numbers that are cut into blocks or named as counts. Any other may be of cores."""
    # `(cdiv(n, k), k)` lays out about `n` programs, and cuts nothing into blocks.
    blocked = (each.args[0] for each in leaves(axis, "cdiv") if each.args[1] not in grid)
    blocked = (each for each in blocked if not leaves(each, "dim"))
    named = filter(is_named_as_count, _factors(axis))
    return [*leaves(axis, "dim"), *named, *(each for total in blocked for each in _factors(total))]
