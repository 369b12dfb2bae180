"""Find where padded lanes make a difference: in a reduction, in memory, or in an address."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from itertools import islice
from typing import NamedTuple

from triton_ascend_lint.kernel.fills import IDENTITIES, Held, combine, is_identity
from triton_ascend_lint.kernel.ops.memory import ACCESSES, mask_of
from triton_ascend_lint.kernel.ops.reductions import REDUCTIONS, SCANS, combined_operands, reduced_axes
from triton_ascend_lint.kernel.padding import Pad, covers, fill_under, is_upper_bound, may_cover
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.values import Value
from triton_ascend_lint.symbolic.axes import move_cond
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.proofs import holds

_MAX_WALK = 32
#: The operations that mix lanes, beside reductions, scans and matrix products.
_MIXING = {"softmax": "maximum", "sort": "", "topk": "maximum", "histogram": ""}
_PRODUCTS = {"dot": ("input", "other"), "dot_scaled": ("lhs", "rhs")}
COMBINING = (*REDUCTIONS, *SCANS, *_MIXING, *_PRODUCTS)


class Role(Enum):
    COMBINED = "combined"
    STORED = "stored"
    #: It decides where an access goes, or whether it is made.
    ADDRESS = "address"


_OPERANDS = {**dict.fromkeys(("value", "val", "cmp"), Role.STORED), "pointer": Role.ADDRESS, "mask": Role.ADDRESS}


class Use(NamedTuple):
    op: Op
    operand: Value
    pad: Pad
    role: Role
    #: The operator that combines the lanes, as in `IDENTITIES`; empty when there is none or it is not known.
    combiner: str = ""


def undefined_uses(trace: Trace) -> dict[Op, list[Use]]:
    """For each load that leaves lanes undefined, where they are used. Certain uses come first."""
    found: dict[Op, list[Use]] = {}
    if any(pad.fill is Held.UNDEFINED for load in trace.find("load") for pad in load.result.padding):
        for use in (use for op in trace.find(*COMBINING, *ACCESSES) for use in uses_at(op)):
            if use.pad.fill is Held.UNDEFINED and use.pad.load:
                found.setdefault(current(use.pad.load), []).append(use)
    return {load: sorted(uses, key=lambda use: (use.pad.screened, use.op.index)) for load, uses in found.items()}


def current(load: Op) -> Op:
    """Padding that comes round a loop may name the load of an earlier pass, which is no longer in the trace."""
    ops = load.trace.ops
    if load.index < len(ops) and ops[load.index].node is load.node:
        return ops[load.index]
    return next((each for each in load.trace.find("load") if each.node is load.node), load)


def uses_at(op: Op) -> list[Use]:
    """The padding that one operation does not ignore, whatever it holds."""
    if not any(value.padding for value in op.inputs):
        return []
    found = _accessed(op) if op.name in ACCESSES else _combined(op) if op.name in COMBINING else ()
    return [use for use in found if _can_exist(use.pad, op)]


def _can_exist(pad: Pad, op: Op) -> bool:
    before = [*pad.load.facts.conditions, pad.when] if pad.load else [pad.when]
    return op.facts.decide(pad.when) is not False and not holds(pad.mask, op.facts.assume(*before))


def _accessed(op: Op) -> Iterator[Use]:
    guard, mask = mask_of(op), op.given("mask")
    for name, role in _OPERANDS.items():
        if (operand := op.given(name)) is None:
            continue
        for pad in operand.padding:
            if covers(guard, pad.mask, op.facts) or (mask and fill_under(mask, pad.mask) == 0):
                continue
            if name != "mask":
                unrelated = guard.constant is None and may_cover(guard, pad, op.facts)
                yield Use(op, operand, pad._replace(screened=pad.screened or unrelated), role)
            elif pad.fill is Held.UNDEFINED:
                yield Use(op, operand, pad, role)


def _combined(op: Op) -> Iterator[Use]:
    if op.name in _PRODUCTS:
        yield from _multiplied(op, *(op.args[name] for name in _PRODUCTS[op.name]))
        return
    if op.name in _MIXING:
        operands = [(op.operand, _MIXING[op.name])] if len(op.operand.axes) == 1 else []
        axes: tuple[int, ...] = op.operand.axes
    else:
        operands, axes = combined_operands(op), reduced_axes(op) or ()
    for operand, combiner in operands:
        combiner = combiner if combiner in IDENTITIES else ""
        for pad in operand.padding:
            if pad.mask.axes.isdisjoint(axes) or (op.name in SCANS and _comes_last(op, pad.mask, axes[0])):
                continue
            if not combiner or not is_identity(pad.fill, combiner):
                doubtful = _may_pad_whole_groups(op, pad.mask, axes)
                yield Use(op, operand, pad._replace(screened=pad.screened or doubtful), Role.COMBINED, combiner)


def _may_pad_whole_groups(op: Op, mask: Cond, axes: tuple[int, ...]) -> bool:
    """Whether a flat index is cut into groups, and a later mask may drop the groups that hold all the padding."""
    if mask.axes <= set(axes) or not is_upper_bound(mask):
        return False
    later = islice(op.downstream(lambda each: each.name not in ACCESSES), _MAX_WALK)
    return any(each.name == "where" or (each.name in ACCESSES and mask_of(each).axes) for each in later)


def _comes_last(scan: Op, mask: Cond, axis: int) -> bool:
    """Whether a scan meets the padding only after every live lane."""
    if mask.kind != "lt":
        return False
    along = [each for each in mask.args[0].factors() if axis in each.axes]
    if len(along) != 1 or along[0].kind != "lane":
        return False
    at_the_end = all(factor > 0 for factor in mask.args[0].coefficient(along[0]).terms.values())
    backwards = scan.option("reverse", False)
    return backwards is None or at_the_end != bool(backwards)


def _multiplied(op: Op, left: Value, right: Value) -> Iterator[Use]:
    for operand, other, axis, opposite in ((left, right, -1, -2), (right, left, -2, -1)):
        for pad in (pad for pad in operand.padding if axis in pad.mask.axes):
            theirs = fill_under(other, move_cond(pad.mask, {axis: opposite})) if len(pad.mask.axes) == 1 else Held.DATA
            product = combine("mul", pad.fill, theirs, exact=False)
            known = theirs is not Held.DATA and theirs is not Held.UNDEFINED
            if pad.fill is Held.UNDEFINED or (known and not is_identity(product, "add")):
                yield Use(op, operand, pad, Role.COMBINED, "add")
