"""An overflow of a chip's memory, with all that a message needs to say of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.queries.ub.advice import Adviser, largest_block
from triton_ascend_lint.queries.ub.blocks import Blocks
from triton_ascend_lint.queries.ub.memories import L0C, L1, LAID_OUT_UB, UB, is_laid_out
from triton_ascend_lint.queries.ub.ordinary import is_ordinary
from triton_ascend_lint.queries.ub.overflow import Overflow, When, overflows
from triton_ascend_lint.queries.ub.screen import may_overflow, may_overflow_matrix_unit
from triton_ascend_lint.symbolic.examples import spelled
from triton_ascend_lint.target.dtypes import DType
from triton_ascend_lint.target.platforms import Chip
from triton_ascend_lint.target.release import Release


class LiveTile(NamedTuple):
    op: Op
    dtype: DType
    extents: tuple[int, ...]
    bytes: int
    #: `lanes` or `rows`, when each of those is padded to 32 bytes.
    padding: str = ""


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
    #: `UB`, `L1` or `L0C`, and its size.
    memory: str
    room: int
    #: Works out sizes that should compile, which is slow: for parameters, or for `block` where it has none.
    advice: Callable[[], dict[Op, int]]
    #: None when it holds for every release.
    releases: tuple[Release, ...] | None
    #: Whether models have sizes as large as `size`.
    is_ordinary: bool = True


def ub_overflows(trace: Trace, chips: tuple[Chip, ...], releases: tuple[Release, ...] = ()) -> Iterator[UbOverflow]:
    """With the selected `releases`, also what only the layout of the one that was run shows."""
    found = dict(overflows(trace, may_overflow(trace, chips), UB))
    if releases and any(each.was_run for each in trace.releases):
        # Among other releases that can only be a hint, which is not worth a search of unknown sizes.
        is_alone = all(each.was_run for each in releases)
        laid_out = tuple(chip for chip in chips if is_laid_out(trace, chip) and (is_alone or not found))
        laid_out = may_overflow(trace, laid_out, is_padded=True, tries_sizes=is_alone)
        for chip, closer in overflows(trace, laid_out, LAID_OUT_UB, tries_sizes=is_alone):
            if chip not in found or closer.when.value <= found[chip].when.value:
                found[chip] = closer
    return _described(trace, {chip: found[chip] for chip in chips if chip in found})


def matrix_overflows(trace: Trace, chips: tuple[Chip, ...]) -> Iterator[UbOverflow]:
    """Of the matrix unit's buffers. On each chip, the more certain of the two."""
    found: dict[Chip, Overflow] = {}
    for memory in (L0C, L1):
        for chip, each in overflows(trace, may_overflow_matrix_unit(trace, chips, memory), memory):
            if chip not in found or each.when.value < found[chip].when.value:
                found[chip] = each
    return _described(trace, {chip: found[chip] for chip in chips if chip in found})


def _described(trace: Trace, found: dict[Chip, Overflow]) -> Iterator[UbOverflow]:
    if not found:
        return
    # One place for all chips, so that their reports become one finding.
    blocks, first = Blocks(trace), next(iter(found.values()))
    block = blocks.blamed(first.case.peak.buffers, first.sizes)
    # That finding is worded as its first report is, so one advice has to serve them all.
    advice = cache(lambda: Adviser(trace, blocks, next(iter(found))).sizes(first.case.facts, block))
    for overflow in {id(each): each for each in found.values()}.values():
        own, peak = [chip for chip, each in found.items() if each is overflow], overflow.case.peak
        room = overflow.memory.room(own[0])
        tiles = [each.extents for each in peak.buffers]
        yield UbOverflow(
            own,
            overflow.when.name.lower(),
            peak.bytes,
            [LiveTile(e.tile.op, e.tile.dtype or "", e.extents, e.bytes, e.padding) for e in peak.buffers],
            block.op,
            block.parameter,
            largest_block(overflow.case, blocks, block, room),
            len(overflow.configs),
            spelled(overflow.sizes) if overflow.sizes else "",
            overflow.size,
            overflow.memory.name,
            room,
            advice,
            tuple(each for each in trace.releases if each.was_run) if overflow.memory is LAID_OUT_UB else None,
            all(
                is_ordinary(trace, each, overflow.size, tiles, is_capped=overflow.when is When.CAP)
                for each in overflow.sizes
            ),
        )
