"""Whether a fixed kernel is sure enough to fit in the Unified Buffer (UB)."""

from __future__ import annotations

import math
from collections import Counter
from itertools import product

from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.ub.memories import LAID_OUT_UB, UB
from triton_ascend_lint.queries.ub.model import Model, model_of
from triton_ascend_lint.queries.ub.peak import peak_at
from triton_ascend_lint.target.platforms import Chip

#: tal's estimate is a lower bound. `python -m tests.tools.harm margin` measures how much more the compiler takes.
_MARGIN = 3
#: The compiler takes 8-bit integers through wider dtypes for most work.
_MARGIN_WITH_BYTES = 12
#: The cheaper first. The layout of one release on A2 bounds no other, but here it is better to err upwards.
MEMORIES = (UB, LAID_OUT_UB)


def has_room(kernel: Kernel, chips: tuple[Chip, ...]) -> bool:
    return all(
        margin_for(trace) * most_needed(model_of(trace, memory), chip) <= chip.ub_bytes
        for memory, trace, chip in product(MEMORIES, kernel.traces, chips)
    )


def margin_for(trace: Trace) -> int:
    has_bytes = any(
        op.result.is_tensor and op.result.types.stated & {"int8", "uint8"} for op in trace.find("load", "cast")
    )
    return _MARGIN_WITH_BYTES if has_bytes else _MARGIN


def adds_tiles(before: Kernel, after: Kernel) -> bool:
    """`other=` makes none: the compiler fills the load's own buffer."""
    return bool(_tiles(after) - _tiles(before))


def _tiles(kernel: Kernel) -> Counter[object]:
    made = (op for trace in kernel.traces for op in trace.ops if op.result.shape != () and not op.is_a(Trait.RECORDS))
    return Counter((op.name, op.result.types.possible) for op in made)


def most_needed(model: Model, chip: Chip) -> float:
    """The estimate for the largest config, size and dtype, with every branch compiled.

    A launch that leaves a size unbounded may fill the UB as it is. With no launch there is no size to go by.
    """
    schedule, most = model.widest_schedule(chip), 0
    extents = {extent for tile in schedule.tiles for extent in tile.shape}
    for facts in model.configs():
        bounds = {each: facts.bounds(each) for each in extents}
        if model.trace.launch and any(high == math.inf for _, high in bounds.values()):
            return math.inf
        lengths = {each: int(max(1, low if high == math.inf else high)) for each, (low, high) in bounds.items()}
        most = max(most, peak_at(schedule, lengths.__getitem__).bytes)
    return most
