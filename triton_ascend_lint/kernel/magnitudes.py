"""The one query for the least and the greatest number that a value can hold, be it an integer or a float."""

from __future__ import annotations

import math

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.ops.registry import OPERATIONS, Padding, data_operands
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.symbolic import ranges
from triton_ascend_lint.symbolic.expr import lane, number
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.symbolic.ranges import UNBOUNDED, Range
from triton_ascend_lint.target.dtypes import BITS, INTEGERS, UNSIGNED, integer_range
from triton_ascend_lint.target.platforms import MAX_TENSOR_LANES


def range_of(value: Value, at: Op) -> Range:
    """Where an operation runs. Only the last few operations are looked at, so it may be wider than the truth."""
    return _range(value, at.facts, budget.LOOK_BACK)


def largest_index(value: Value, at: Op) -> float:
    """The greatest magnitude of an integer that is computed from sizes and lanes, given that a tensor's are limited."""
    if value.expr is None:
        return math.inf
    longest = number(MAX_TENSOR_LANES)
    widest = value.expr.substitute(lambda each: lane(each.args[0], longest) if each.kind == "lane" else None)
    return min(ranges.magnitude(at.facts.bounds(each))[1] for each in (value.expr, widest))


def _range(value: Value, facts: Facts, depth: int) -> Range:
    budget.spend()
    if isinstance(value.constant, (int, float)):
        return UNBOUNDED if math.isnan(value.constant) else (value.constant, value.constant)
    found = _described(value.op, facts, depth - 1) if value.op and depth and not value.part else UNBOUNDED
    if value.expr is not None or value.cond is not None:
        found = ranges.meet(found, facts.bounds(value.as_expr()))
    if value.types.within(INTEGERS) and all(BITS[each] < 32 or each in UNSIGNED for each in value.types.possible):
        least, greatest = ranges.hull(map(integer_range, value.types.possible))
        # What does not fit its dtype has wrapped round, and may be anything in it.
        return found if least <= found[0] and found[1] <= greatest else (least, greatest)
    return found


def _described(op: Op, facts: Facts, depth: int) -> Range:
    def of(value: Value) -> Range:
        return _range(value, facts, depth)

    described = OPERATIONS[op.name]
    if described.range:
        return described.range(op, of) if callable(described.range) else described.range
    if op.is_a(Trait.REARRANGES):
        operands = op.inputs[:2] if op.is_a(Trait.ONE_DTYPE) else data_operands(op)
        return ranges.hull(map(of, operands)) if operands else UNBOUNDED
    if described.padding is not Padding.COMPUTED or len(op.inputs) <= len(described.operators):
        return UNBOUNDED
    found = of(op.inputs[0]) if described.operators and not op.is_a(Trait.COMPARES) else UNBOUNDED
    for operator, other in zip(described.operators, op.inputs[1:], strict=False):
        found = ranges.binary(operator, found, of(other))
    return found
