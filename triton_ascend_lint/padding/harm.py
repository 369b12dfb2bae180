"""Decide whether padding that is not a reduction's identity changes what the kernel computes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from triton_ascend_lint.budget import LOOK_BACK, NEARBY
from triton_ascend_lint.kernel.magnitudes import range_of
from triton_ascend_lint.kernel.ops.elementwise import is_magnitude
from triton_ascend_lint.kernel.ops.reductions import reduced_axes
from triton_ascend_lint.kernel.trace import Held, Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.padding.fills import is_identity
from triton_ascend_lint.padding.lanes import applies_mask, fill_under, is_upper_bound
from triton_ascend_lint.padding.loops import picks_extreme
from triton_ascend_lint.padding.uses import Role, Use, uses_at
from triton_ascend_lint.signature.coerce import as_tensor
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import ZERO, Atom, Expr
from triton_ascend_lint.target.dtypes import INTEGERS


def harmful_uses(op: Op) -> Iterator[Use]:
    """The defined padding that changes the result of one reduction, scan or matrix product."""
    for use in uses_at(op):
        if use.role is Role.COMBINED and use.combiner and use.pad.fill is not Held.UNDEFINED and _is_harmful(use):
            yield use


def is_mere_doubt(use: Use) -> bool:
    """Whether the kernel suggests that there is no padding here, or that it cannot win, short of showing so."""
    return _stops_at_the_diagonal(use.pad.mask) or _is_least_log_decay(use) or _is_least_start(use)


def shared_total(use: Use) -> Op | None:
    """The last operation that folds this result into others in the same way, as the steps of an unrolled loop do."""
    later = islice(use.op.downstream(lambda op: op.name == use.combiner), NEARBY)
    return max((op for op in later if op.name == use.combiner), key=lambda op: op.index, default=None)


def _is_least_start(use: Use) -> bool:
    """In `index - distance` padded lanes keep their index, which is the least only if all distances are negative."""
    mask = use.pad.mask

    def steps_back(value: Value, depth: int) -> bool:
        op = value.op
        if op and depth and op.name in ("cast", "merge"):
            padded = [each for each in op.inputs if each.padding]
            return bool(padded) and all(steps_back(each, depth - 1) for each in padded)
        if op is None or op.name != "sub" or not value.types.within(INTEGERS):
            return False
        index, distance = op.inputs[:2]
        follows_mask = index.expr is not None and not (index.expr - mask.args[0]).axes
        return follows_mask and fill_under(distance, mask) == 0

    return use.combiner == "minimum" and is_upper_bound(mask) and steps_back(use.operand, LOOK_BACK)


def _is_least_log_decay(use: Use) -> bool:
    """Loaded values that go into `exp` with nothing taken off are logarithms of factors up to 1, so 0 is no minimum."""
    if use.combiner != "minimum" or use.pad.fill != 0:
        return False
    source = use.operand.op
    while source and source.name == "cast":
        source = source.operand.op
    later = islice(use.op.downstream(lambda op: op.is_a(Trait.PASSES_ON)), NEARBY)
    return source is use.pad.load and any(op.is_a(Trait.EXPONENTIAL) for op in later)


def may_be_meant(use: Use) -> bool:
    """Whether the padding may be absent or dropped later, or looks chosen for data whose sign its author knows."""
    fill, source = use.pad.fill, use.operand.op
    if use.pad.screened or is_mere_doubt(use):
        return True
    if isinstance(fill, Held) or use.combiner not in ("maximum", "minimum"):
        return False
    if fill != 0:
        return fill < 0 if use.combiner == "maximum" else fill > 0
    if _pads_partial_results(use):
        return True
    has_padded_divisor = source and source.name == "div" and any(pad.load for pad in source.args["y"].padding)
    return use.combiner == "maximum" and (use.operand.types.within(INTEGERS) or bool(has_padded_divisor))


def _pads_partial_results(use: Use) -> bool:
    """Whether `other=` was chosen for a scratch buffer, which holds what an earlier kernel left: magnitudes, maybe."""
    load, launch = use.pad.load, use.op.trace.launch
    if load is None or launch is None or load.given("other") is None or load.operand.pointer is None:
        return False
    passed = [launch.arguments.get(name) for name in load.operand.pointer.bases]
    made = [each and as_tensor(each.value).allocation for each in passed]
    return bool(made) and all(each and each.is_blank for each in made)


def _stops_at_the_diagonal(mask: Cond) -> bool:
    """Whether a loop covers only the blocks before this program's own, so that its mask is a precaution."""
    excess = mask.args[0] if mask.kind == "lt" else ZERO
    limits = {each for monomial, factor in excess.terms.items() if factor < 0 for each in monomial}
    for loop in (each for each in excess.factors() if each.kind == "loop"):
        ends = [set(_scalars(each)) for each in loop.args[1:3]]
        if sum(any(each.kind == "pid" for each in end) for end in ends) == 1 and limits.isdisjoint(ends[0] | ends[1]):
            return True
    return False


def _scalars(expr: Expr) -> Iterator[Atom]:
    """The atoms of an expression, leaving out those that only size the grid."""
    for each in expr.factors():
        yield each
        for part in each.args if each.kind != "pid" else ():
            yield from _scalars(part) if isinstance(part, Expr) else ()


def _is_harmful(use: Use) -> bool:
    if use.combiner not in ("maximum", "minimum"):
        return True
    sign, fill = 1 if use.combiner == "maximum" else -1, use.pad.fill
    if _never_wins(use.operand, use.pad.mask, sign, LOOK_BACK):
        return False
    # An integer on the losing side of zero is a sentinel, such as -1 among indices.
    if not isinstance(fill, Held) and sign * fill < 0 and use.operand.types.within(INTEGERS):
        return False
    if not isinstance(fill, Held) and _is_clamped(use.op, use.combiner, fill, sign):
        return False
    if fill == 0 and sign > 0 and _only_ends_loops(use.op):
        return False
    users = [each for user in use.op.users for each in (user.users if user.name == "neg" else [user])]
    if fill == 0 and users and all(map(is_magnitude, users)):
        return False
    return not (use.op.name == "max" and _only_stabilises(use.op))


def _floor(value: Value, sign: int) -> float:
    """A lower bound on `sign * value`."""
    if isinstance(value.constant, (int, float)):
        return sign * value.constant
    return sign * range_of(value, value.op)[sign < 0] if value.op else -math.inf


def _never_wins(value: Value, mask: Cond, sign: int, depth: int) -> bool:
    """Whether no live lane is below the padding; with a negative `sign`, above it."""
    op, fill = value.op, fill_under(value, mask)
    if not isinstance(fill, Held) and sign * fill <= _floor(value, sign):
        return True
    if op is None or not depth:
        return False
    if op.name == "carry":
        return "update" in op.args and _never_wins(op.args["update"], mask, sign, depth - 1)
    operands = op.inputs[:1] if op.is_a(Trait.RISING, "clamp") else op.inputs[:2]
    varying = [each for each in operands if each.padding or not mask.axes.isdisjoint(each.axes)]
    if op.name == "where" and picks_extreme(op):
        varying = [op.args[arm] for arm in "xy" if op.args[arm].padding]
    elif op.name in ("maximum", "minimum", "merge"):
        varying = [each for each in varying if each.padding]
    elif not _keeps_order(op, varying):
        return False
    return bool(varying) and all(_never_wins(each, mask, sign, depth - 1) for each in varying)


def _keeps_order(op: Op, varying: list[Value]) -> bool:
    """An unknown scale is taken to be positive."""
    if op.name in ("sub", "div"):
        return varying == op.inputs[:1]
    if op.name == "mul":
        return len(varying) == 1 and all(_floor(each, -1) <= 0 for each in op.inputs)
    return op.is_a(Trait.RISING, "add", "clamp")


def _is_clamped(op: Op, combiner: str, fill: float, sign: int) -> bool:
    """Whether the result is always combined with something that beats the padding anyway."""

    def beaten(user: Op) -> bool:
        rivals = [each.op.args["initial"] if each.op and each.op.name == "carry" else each for each in user.inputs]
        return user.name == combiner and any(_floor(each, sign) >= sign * fill for each in rivals)

    return bool(op.users) and all(map(beaten, op.users))


def _only_ends_loops(op: Op) -> bool:
    """A loop that counts up from zero or more runs no more often to 0 than to a negative number."""

    def ends(user: Op) -> bool:
        if user.name != "loop" or user.label in ("while", "unknown"):
            return user.name == "cast" and _only_ends_loops(user)
        start, step = (user.facts.bounds(user.args[name].as_expr())[0] for name in ("start", "step"))
        return user.args["stop"].op is op and start >= 0 and step > 0

    return bool(op.users) and all(map(ends, op.users))


def _only_stabilises(maximum: Op) -> bool:
    """Whether a maximum is subtracted inside exponentials that lose their padding before they are summed."""
    shifted = maximum.downstream(lambda op: op.is_a(Trait.PASSES_ON, Trait.ARITHMETIC, "maximum", "div", "neg"))
    exponentials = [op for op in islice(shifted, NEARBY) if op.is_a(Trait.EXPONENTIAL)]
    stored = any(
        op.is_a(Trait.WRITES) for op in islice(maximum.downstream(lambda op: op.is_a(Trait.PASSES_ON)), NEARBY)
    )
    return bool(exponentials) and not stored and not any(map(_is_summed_unmasked, exponentials))


def _is_summed_unmasked(exponential: Op) -> bool:
    masks = [pad.mask for pad in exponential.result.padding if pad.load and not is_identity(pad.fill, "add")]

    def keeps_padding(op: Op) -> bool:
        dropped = all(fill_under(op.result, mask) == 0 for mask in masks)
        return not dropped and not applies_mask(op) and not op.is_a(Trait.REDUCES, "dot")

    sums = (op for op in islice(exponential.downstream(keeps_padding), NEARBY) if op.name in ("sum", "reduce"))
    return any(not mask.axes.isdisjoint(reduced_axes(op) or ()) for op in sums for mask in masks)
