"""Recognise a value that is zero in every lane but one, as `tl.where(cols == i, x, 0)` is. Summing it only selects."""

from __future__ import annotations

from collections.abc import Iterable

from triton_ascend_lint.budget import LOOK_BACK
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.symbolic.conditions import TRUE, Cond, all_of, equal
from triton_ascend_lint.symbolic.expr import ONE, ZERO, Expr, of_atom


def is_one_hot(value: Value, axes: Iterable[int]) -> bool:
    """Whether at most one lane along these axes, counted from the right, is not zero."""
    remaining = set(axes).intersection(value.axes)
    return not remaining or _pins([each.args[0] for each in support(value).conjuncts if each.kind == "eq"], remaining)


def is_picked_by_loop(value: Value) -> bool:
    """Whether a loop's variable picks the lanes that are not zero, so that each lane comes up once."""
    picks = (each for each in support(value).conjuncts if each.kind == "eq" and each.axes)
    return any(atom.kind == "loop" for each in picks for atom in each.args[0].factors())


def support(value: Value, depth: int = LOOK_BACK) -> Cond:
    """A condition that holds in every lane that is not zero."""
    op = value.op
    known = all_of(pad.mask for pad in value.padding if pad.fill == 0) & (value.cond or _of_a_pair(value.expr))
    if value.constant == 0:
        return ~TRUE
    if op is None or not depth:
        return known
    inputs = op.inputs
    if op.name == "where" and len(inputs) == 3:
        test = inputs[0].as_cond()
        return known & ((test & support(inputs[1], depth - 1)) | (~test & support(inputs[2], depth - 1)))
    if op.name == "mul":
        return all_of([known, *(support(each, depth - 1) for each in set(inputs))])
    if op.name == "load" and op.option("other", 0) == 0:
        return known & mask_of(op)
    return known & support(inputs[0], depth - 1) if op.is_a(Trait.KEEPS_ZERO) else known


def _of_a_pair(expr: Expr | None) -> Cond:
    """Sorting networks select one of two lanes by multiplying with `tl.arange(0, 2)`, or with one minus that."""
    factors = expr.factors() if expr else []
    if expr is None or len(factors) != 1 or factors[0].kind != "lane" or factors[0].args[1].constant != 2:
        return TRUE
    at_first, at_second = expr.offset, sum(expr.terms.values())
    return TRUE if at_first and at_second else equal(of_atom(factors[0]), ZERO if at_first else ONE)


def _pins(equations: list[Expr], axes: set[int]) -> bool:
    """Whether the equations leave one position along each of the axes."""
    free = set(axes)
    for _ in axes:
        for each in equations:
            if len(involved := each.axes & free) == 1 and _is_injective(each, min(involved)):
                free -= involved
    return not free


def _is_injective(expr: Expr, axis: int) -> bool:
    varying = [each for each in expr.factors() if axis in each.axes]
    if len(varying) != 1 or varying[0].kind != "lane":
        return False
    weight = expr.coefficient(varying[0])
    return not weight.axes and axis not in (expr - weight * of_atom(varying[0])).axes
