"""The padding of a variable after a loop.

A loop's mask differs in each iteration, so what is left is the harm that padding did to an accumulator.
"""

from __future__ import annotations

from collections.abc import Iterator

from triton_ascend_lint.budget import LOOK_BACK
from triton_ascend_lint.kernel.trace import Held, Op, Pad, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.padding.fills import IDENTITIES, combine, is_identity
from triton_ascend_lint.padding.lanes import fill_under, kept, outer, undefined_in
from triton_ascend_lint.symbolic.conditions import Cond

#: Each way that a term is combined with an accumulator, and the padding of that term.
Terms = list[tuple[str, tuple[Pad, ...]]]


def after_loop(initial: Value, head: Value, update: Value) -> tuple[Pad, ...]:
    """`head` is the variable at the start of an iteration, and `update` is it at the end."""
    terms = _terms(head, update, LOOK_BACK - 1) if head.shape and not head.pointer and head.expr is None else None
    inner_loop = update.op is not None and update.op.name == "carry"
    harmed = (pad for value in (initial, update) for pad in value.padding if pad.fill is Held.STRAY)
    unchanged = (pad for pad in update.padding if inner_loop or fill_under(initial, pad.mask) == pad.fill)
    return kept((*undefined_in((initial, update)), *harmed, *_accumulated(initial, head, terms or []), *unchanged))


def picks_extreme(where: Op) -> str | None:
    """`maximum` for `tl.where(a > b, a, b)`, and `minimum` for its mirror."""
    test, arms = where.args["condition"].op, [where.args[arm].op for arm in "xy"]
    if test is None or not test.is_a(Trait.ORDERS) or None in arms:
        return None
    sides = [each.op for each in test.inputs]
    if sides not in (arms, arms[::-1]):
        return None
    return "maximum" if (test.name[0] == "g") == (sides == arms) else "minimum"


def _accumulated(initial: Value, head: Value, terms: Terms) -> Iterator[Pad]:
    for combiner, pads in terms:
        for pad in pads:
            start = fill_under(initial, pad.mask)
            if pad.fill is Held.UNDEFINED:
                continue
            if is_identity(pad.fill, combiner):
                if start == pad.fill and len(terms) == 1 and _is_steady(pad.mask, head):
                    yield pad
            elif combiner == "add":
                yield pad._replace(fill=Held.STRAY)
            elif combine(combiner, start, pad.fill, exact=False) != start or isinstance(start, Held):
                yield pad


def _is_steady(mask: Cond, head: Value) -> bool:
    """Whether a mask is the same in every iteration of the loop that carries `head`."""
    loop = head.op.loops[-1].index if head.op else 0
    for each in mask.atoms():
        made_at = each.args[0] if each.kind == "loop" else each.args[0][0] if each.kind == "advance" else -1
        if (each.kind == "data" and each.axes) or (isinstance(made_at, int) and made_at >= loop):
            return False
    return True


def _terms(head: Value, value: Value, steps: int) -> Terms | None:
    """What is combined with `head` to make `value`; None when `value` is not made from it in that way."""
    op = value.op
    if op is head.op:
        return []
    if op is None or head.op is None or op.index < head.op.index or not steps:
        return None
    if op.name == "dot" and (accumulator := op.given("acc")):
        before = _terms(head, accumulator, steps - 1)
        return None if before is None else [*before, ("add", tuple(pad for pad in outer(op) if pad.fill == 0))]
    combiner = picks_extreme(op) if op.name == "where" else "add" if op.name == "sub" else op.name
    # A product of the accumulator rescales it.
    combiner = combiner if combiner in IDENTITIES and combiner != "mul" else None
    if not combiner and op.name not in ("mul", "cast", "merge"):
        return None
    operands = op.inputs[1:3] if op.name == "where" else op.inputs[:2]
    found = [_terms(head, each, steps - 1) for each in operands]
    if all(each is None for each in found):
        return None
    terms = [term for each in found for term in each or ()]
    others = [each for each, made in zip(operands, found, strict=True) if made is None]
    if combiner:
        return terms + [(combiner, each.padding) for each in others]
    # A factor that differs from lane to lane may be a mask, unless it is the rescaling of an online softmax.
    factors = (each for each in others if each.axes == head.axes and not (each.op and each.op.is_a(Trait.EXPONENTIAL)))
    return None if op.name == "mul" and any(factors) else terms
