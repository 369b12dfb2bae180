"""The operations for which the back end has no vector code."""

from __future__ import annotations

from collections.abc import Container, Iterator
from enum import Enum, auto
from typing import NamedTuple

from triton_ascend_lint.kernel.ops.reductions import combined_operands, reduced_axes
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.demand import is_computed
from triton_ascend_lint.symbolic.arithmetic import product
from triton_ascend_lint.target.dtypes import BITS, FLOATS, INTEGERS
from triton_ascend_lint.target.platforms import Chip


class Slow(Enum):
    INT64 = auto()
    REMAINDER = auto()
    SHIFT = auto()
    INT16_COMPARE = auto()
    HIGH_PRODUCT = auto()
    RANDOM = auto()
    HISTOGRAM = auto()
    ATOMIC = auto()
    LAST_AXIS_SCAN = auto()
    OTHER_SCAN = auto()
    INTEGER_POSITION = auto()
    LAST_POSITION = auto()


class ScalarOperation(NamedTuple):
    op: Op
    kind: Slow
    #: How many it goes through, at most.
    lanes: float

    def is_slow_on(self, chip: Chip) -> bool:
        return not chip.wide_integers or self.kind in (Slow.HISTOGRAM, Slow.OTHER_SCAN)


_SUSPECTS = (Trait.COMPUTES, Trait.REDUCES, Trait.SCANS, Trait.RANDOM, Trait.WRITES, "umulhi", "histogram")


def scalar_operations(trace: Trace, kinds: Container[Slow] = tuple(Slow)) -> Iterator[ScalarOperation]:
    for op in trace.find(*_SUSPECTS):
        tiles = [each for each in op.inputs if each.shape and each.axes]
        if tiles and (kind := _kind(op, tiles)) and kind in kinds and is_computed(op):
            is_lane_wise = op.result.shape and not op.is_a(Trait.COMBINES, "histogram")
            shape = (op.result if is_lane_wise else tiles[0]).shape or ()
            yield ScalarOperation(op, kind, op.facts.bounds(product(shape))[1])


def _kind(op: Op, tiles: list[Value]) -> Slow | None:
    name, types = op.name, tiles[0].types
    if op.is_a(Trait.RANDOM):
        return Slow.RANDOM
    if op.is_a(Trait.WRITES):
        return Slow.ATOMIC if name != "store" and op.operand.types.only == "int64" else None
    if name in ("umulhi", "histogram"):
        return Slow.HIGH_PRODUCT if name == "umulhi" else Slow.HISTOGRAM
    if op.is_a(Trait.SCANS) and any(each not in ("add", "mul") for _, each in combined_operands(op)):
        return Slow.OTHER_SCAN
    if _is_wide(op):
        return Slow.INT64
    if op.is_a(Trait.SCANS):
        return Slow.LAST_AXIS_SCAN if reduced_axes(op) == tiles[0].axes[-1:] else None
    if name in ("argmax", "argmin") or (op.is_a(Trait.REDUCES) and op.option("return_indices", False)):
        if types.within(INTEGERS) and all(BITS[each] >= 16 for each in types.possible):
            return Slow.INTEGER_POSITION
        takes_last = not all(op.option(each, True) for each in ("tie_break_left", "return_indices_tie_break_left"))
        return Slow.LAST_POSITION if takes_last and tiles[0].axes[-1] in (reduced_axes(op) or ()) else None
    if op.is_a(Trait.COMPARES):
        return Slow.INT16_COMPARE if all(each.types.only == "int16" for each in op.inputs) else None
    if not op.result.types.within(INTEGERS):
        return None
    if name == "mod" and "int32" in op.result.types.possible:
        return Slow.REMAINDER
    return Slow.SHIFT if name in ("shl", "shr") and op.inputs[1] in tiles else None


def _is_wide(op: Op) -> bool:
    operands = op.inputs[:1] if op.is_a(Trait.COMBINES) else op.inputs
    return (
        any("int64" in each.types.stated and not each.constexpr for each in operands)
        and all(each.types.within(INTEGERS) for each in op.result.parts)
        and not any(each.pointer or each.types.reason or each.types.possible & FLOATS for each in operands)
    )
