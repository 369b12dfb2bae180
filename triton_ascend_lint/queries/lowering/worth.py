"""Whether scalar work covers enough lanes to be worth a change."""

from __future__ import annotations

import math
from enum import Enum, auto

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.lowering.demand import only_serves_loops
from triton_ascend_lint.symbolic.arithmetic import product
from triton_ascend_lint.symbolic.expr import Expr

#: The vector unit takes so many 32-bit lanes at a time.
_ONE_VECTOR = 64
#: Up to one vector, scalar work is a small share only beside a tile that is several times larger.
_HANDFUL, _SEVERAL = 8, 4


class Breadth(Enum):
    FEW = auto()
    #: Nothing bounds the lanes, but the way that they are used suggests a small count.
    LIKELY_FEW = auto()
    #: It only serves an access that runs as a loop, which is the cost to remove first.
    BESIDE_LOOP = auto()
    MANY = auto()


def breadth_of(op: Op) -> Breadth:
    is_lane_wise = op.result.shape and not op.is_a(Trait.COMBINES, "histogram")
    shape = op.result.shape if is_lane_wise else next((each.shape for each in op.inputs if each.shape), None)
    if not shape:
        return Breadth.MANY
    lanes = product(shape)
    most = op.facts.bounds(lanes)[1]
    if most <= _HANDFUL or (most <= _ONE_VECTOR and _largest_load(op.trace) >= _SEVERAL * most):
        return Breadth.FEW
    if only_serves_loops(op):
        return Breadth.BESIDE_LOOP
    is_count = most == math.inf and (lanes in _row_counts(op.trace) or _picks_slot(op))
    return Breadth.LIKELY_FEW if is_count else Breadth.MANY


@remembered
def _largest_load(trace: Trace) -> float:
    return max((op.facts.bounds(product(op.result.shape or ()))[1] for op in trace.find("load")), default=0)


@remembered
def _row_counts(trace: Trace) -> set[Expr]:
    """Whole rows must fit on the chip, so a tile has few of them, and work for each row is a small share of its own."""
    shapes = (op.result.shape or () for op in trace.find("load"))
    return {shape[-2] for shape in shapes if len(shape) > 1 and shape[-1].constant != 1}


def _picks_slot(op: Op) -> bool:
    """`tl.arange(0, n) == i` in a loop over `i`: the tile stands for an array of scalars, which are filled in turn."""
    test = op.result.cond
    if test is None or test.kind != "eq" or len(test.axes) != 1:
        return False
    return sorted(each.kind for each in test.args[0].factors()) == ["lane", "loop"]
