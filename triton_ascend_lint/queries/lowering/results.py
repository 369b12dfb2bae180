"""The operations that A2 and A3 compute wrongly: reductions with a long combiner, and large integer divisions."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.magnitudes import range_of
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.demand import is_computed, is_live
from triton_ascend_lint.queries.lowering.folding import folded_to
from triton_ascend_lint.symbolic import ranges
from triton_ascend_lint.target.dtypes import BOOL, EXACT_IN_FP32

#: Integers that take every value between their bounds, or that the user has bounded.
_COUNTED = ("lane", "pid", "loop", "tuned", "symbol", "dim", "programs")


class CutCombiner(NamedTuple):
    reduction: Op
    #: The one operation that is kept.
    last: Op
    #: Those that make its operands, which are not.
    lost: list[Op]


def cut_combiners(trace: Trace) -> Iterator[CutCombiner]:
    for op in trace.find("reduce"):
        # The combiner is run on scalars right after the reduction is recorded.
        call = trace.ops[op.index + 1] if op.label and len(op.operand.parts) == 1 else None
        last = _unchanged(call.result).op if call and call.name == "call" else None
        if last is None or not last.is_a(Trait.COMMUTES):
            continue
        lost = [made for each in last.inputs if (made := _unchanged(each).op) and made.index > op.index]
        if lost and not all(_changes_nothing(each, op) for each in lost) and is_live(op):
            yield CutCombiner(op, last, lost)


def _unchanged(value: Value) -> Value:
    """Looks through what the compiler folds, and through casts that may change nothing."""
    while op := value.op:
        may_keep_dtype = op.name == "cast" and (
            op.operand.types.reason or op.operand.types.possible & value.types.possible
        )
        if (inner := op.operand if may_keep_dtype else folded_to(op)) is None:
            break
        value = inner
    return value


def _changes_nothing(lost: Op, reduction: Op) -> bool:
    if any(
        each.op and each.op.index > reduction.index and each.constant is None for each in map(_unchanged, lost.inputs)
    ):
        return False
    if lost.name == "abs":
        return range_of(reduction.operand, reduction)[0] >= 0
    return BOOL in reduction.operand.types.possible and lost.is_a("ne", "gt", "cast")


def inexact_divisions(trace: Trace) -> Iterator[tuple[Op, int]]:
    """Each with the largest dividend. One that only makes an address is worked out with scalars, and is exact."""
    for op in trace.find("floordiv", "cdiv"):
        dividend = op.operand.expr
        if dividend is None or not op.result.is_tensor or op.result.types.only != "int32":
            continue
        largest = ranges.magnitude(op.facts.bounds(dividend))[1]
        is_shown = all(each.kind in _COUNTED for each in dividend.factors())
        if EXACT_IN_FP32 < largest < math.inf and is_shown and is_computed(op) and not _is_cut_short(op):
            yield op, int(largest)


def _is_cut_short(division: Op) -> bool:
    """Whether the kernel compares the dividend with a limit that may be small, and so may mask the large lanes."""
    for op in division.trace.find(Trait.ORDERS):
        for index, limit in (op.inputs, op.inputs[::-1]):
            if index.expr == division.operand.expr and not EXACT_IN_FP32 < range_of(limit, op)[1] < math.inf:
                return True
    return False
