"""Two answers to "how large may the blocks be": the most that the bound allows, and sizes that should compile."""

from __future__ import annotations

from fractions import Fraction
from itertools import count

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.queries.ub.backend.plan import Plan
from triton_ascend_lint.queries.ub.blocks import Block, Blocks
from triton_ascend_lint.queries.ub.memories import L0C, L1, LAID_OUT_UB, UB
from triton_ascend_lint.queries.ub.model import model_of, shortest
from triton_ascend_lint.queries.ub.overflow import Case
from triton_ascend_lint.queries.ub.peak import measured
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target import ub_costs
from triton_ascend_lint.target.platforms import Chip

#: While a block is longer than this, no other is shortened before it.
_USEFUL = 16


def largest_block(case: Case, blocks: Blocks, block: Block, room: int) -> int | None:
    """The greatest value of the block's parameter, or else of its extent, that the bound allows."""
    source, now = block.parameter or block.op, _size(block, case.facts)
    measure, low, high = measured(shortest(case.facts)), 0, now
    below, above = 0, case.peak.bytes
    for turn in count(1):
        if high - low <= 1:
            break
        # The need is nearly linear in the size. Halving now and then bounds the work where it is not.
        share = (room - below, above - below) if turn % 4 else (1, 2)
        middle = max(low + (high - low) * share[0] // share[1], low + 1)
        need = case.schedule.peak(blocks.scaled(measure, {source: Fraction(middle, now)})).bytes
        low, high, below, above = (low, middle, below, need) if need > room else (middle, high, need, above)
    return low or None


def _size(block: Block, facts: Facts) -> int:
    return int(max(facts.bounds(block.parameter.result.as_expr() if block.parameter else block.extent)[0], 1))


class Adviser:
    """It wants room to spare in every memory, for the widest dtype and with every branch compiled."""

    def __init__(self, trace: Trace, blocks: Blocks, chip: Chip) -> None:
        self._blocks, self._timelines = blocks, []
        margins = {UB: ub_costs.MARGIN, LAID_OUT_UB: ub_costs.MARGIN}
        for memory, margin in {**margins, L1: ub_costs.MARGIN, L0C: 1}.items():
            timeline = model_of(trace, memory).widest_schedule(chip)
            # The compiler often fails to share the work between two cores.
            cores = timeline.cores if isinstance(timeline, Plan) else 1
            self._timelines.append((timeline, memory.room(chip) / margin / cores))

    def sizes(self, facts: Facts, block: Block) -> dict[Op, int]:
        """For the block and, where that is not enough, for other parameters. Empty when none are found."""
        first, measure = block.parameter or block.op, measured(shortest(facts))
        others = self._blocks.parameters([tile for timeline, _ in self._timelines for tile in timeline.tiles])
        now = {first: _size(block, facts)} | {each: _size(Block(each, block.extent, each), facts) for each in others}

        def excess(sizes: dict[Op, int]) -> float:
            scaled = self._blocks.scaled(measure, {each: Fraction(size, now[each]) for each, size in sizes.items()})
            return sum(max(timeline.peak(scaled).bytes / room - 1, 0) for timeline, room in self._timelines)

        sizes: dict[Op, int] = {}
        left = excess(sizes)
        while left:
            size = {**now, **sizes}
            shorter = {each: {**sizes, each: 1 << (size[each] - 1).bit_length() - 1} for each in now if size[each] > 1}
            if size[first] > _USEFUL and (less := excess(shorter[first])) < 0.75 * left:
                sizes, left = shorter[first], less
                continue
            if not shorter:
                return {}
            # Of two blocks that each fill a buffer, shortening either one gains nothing at first.
            left, _, _, best = min((excess(shorter[e]), -size[e], i, e) for i, e in enumerate(shorter))
            sizes = shorter[best]
        # What was shortened on the way may not have had to be.
        for each in list(sizes):
            while each in sizes:
                longer = {**sizes, each: 2 * sizes[each]}
                longer = {op: size for op, size in longer.items() if size < now[op]}
                if excess(longer):
                    break
                sizes = longer
        return sizes
