"""Skip the many kernels whose tiles are plainly too small to fill a memory."""

from __future__ import annotations

import math
from collections import Counter
from functools import cache

from triton_ascend_lint.kernel.geometry import Extents
from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.ub.memories import L1, Memory
from triton_ascend_lint.queries.ub.sizes import longest
from triton_ascend_lint.target.platforms import Chip
from triton_ascend_lint.target.ub_costs import BLOCK_BYTES, FRACTAL_LANES

# What a kernel is taken to need at most: a fp32 tile for each one that it loads or creates, and a few more.
_LANE_BYTES, _SPARE_TILES = 4, 4


def may_overflow(
    trace: Trace, chips: tuple[Chip, ...], is_padded: bool = False, tries_sizes: bool = True
) -> tuple[Chip, ...]:
    shapes = Counter(op.result.shape for op in trace.find("load", Trait.CREATES, "dot") if op.result.shape)
    shapes.update({op.args["pointer"].shape for op in trace.find("store") if op.args["pointer"].shape})
    if not shapes or not chips:
        return ()
    facts = trace.ops[0].facts

    length = cache(lambda extent: longest(extent, facts, tries_sizes))

    def lanes(shape: Extents | None) -> int:
        return math.prod(map(length, shape or ()))

    # The product of a column and a row is larger than either.
    addresses = {op.result.shape for op in trace.find(Trait.ARITHMETIC) if len(op.result.shape or ()) > 1}
    largest = max(map(lanes, {*shapes, *addresses}))
    plenty = sum(lanes(shape) * count for shape, count in shapes.items()) + _SPARE_TILES * largest
    return tuple(chip for chip in chips if chip.ub_bytes < plenty * (BLOCK_BYTES if is_padded else _LANE_BYTES))


def may_overflow_matrix_unit(trace: Trace, chips: tuple[Chip, ...], memory: Memory) -> tuple[Chip, ...]:
    """As if every product were there at once, in fp32."""
    dots = trace.find("dot")
    values = [
        each for dot in dots for each in ((dot.args["input"], dot.args["other"]) if memory is L1 else (dot.result,))
    ]
    lengths = ([longest(each, trace.ops[0].facts) for each in (value.shape or ())[-2:]] for value in values)
    plenty = _LANE_BYTES * sum(math.prod(each + -each % FRACTAL_LANES for each in own) for own in lengths)
    return tuple(chip for chip in chips if memory.room(chip) < plenty)
