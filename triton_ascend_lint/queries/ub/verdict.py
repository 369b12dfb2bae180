"""An overflow of the UB, with all that a message needs to say of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.queries.ub.overflow import block_of, largest_block, overflows
from triton_ascend_lint.symbolic.examples import spelled
from triton_ascend_lint.target.dtypes import DType
from triton_ascend_lint.target.platforms import Chip


class LiveTile(NamedTuple):
    op: Op
    dtype: DType
    extents: tuple[int, ...]
    bytes: int


class UbOverflow(NamedTuple):
    chips: list[Chip]
    #: `always`, `config`, `branch`, `dtype`, `cap`, `uncapped` or `callers_dtype`; see `overflow.When`.
    when: str
    #: A lower bound, and the tiles that are alive then, largest first.
    bytes: int
    tiles: list[LiveTile]
    #: What sets the longest axis of the largest tile, and the `constexpr` parameter that it is made from.
    block: Op
    parameter: Op | None
    #: The greatest value of that parameter, or else of that extent, that the bound allows.
    largest: int | None
    #: How many autotune configs overflow.
    configs: int
    #: The names of the unknown sizes, and the value of theirs at which it overflows.
    sizes: str
    size: int


def ub_overflows(trace: Trace, chips: tuple[Chip, ...]) -> Iterator[UbOverflow]:
    found = list(overflows(trace, chips))
    # One place for all chips, so that their reports become one finding.
    block = block_of(found[0][1]) if found else None
    for overflow in {id(each): each for _, each in found}.values():
        assert block
        own, peak = [chip for chip, each in found if each is overflow], overflow.case.peak
        yield UbOverflow(
            own,
            overflow.when.name.lower(),
            peak.bytes,
            [LiveTile(each.tile.op, each.tile.dtype or "", each.extents, each.bytes) for each in peak.buffers],
            block.op,
            block.parameter,
            largest_block(overflow, block, own[0]),
            len(overflow.configs),
            spelled(overflow.sizes) if overflow.sizes else "",
            overflow.size,
        )
