"""Find where padded lanes make a difference: in a reduction, in memory, or in an address."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from itertools import islice
from typing import NamedTuple

from triton_ascend_lint.budget import NEARBY
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.ops.reductions import combined_operands, reduced_axes
from triton_ascend_lint.kernel.ops.registry import OPERATIONS, operator_of
from triton_ascend_lint.kernel.trace import Held, Op, Pad, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.padding.fills import IDENTITIES, combine, is_identity
from triton_ascend_lint.padding.lanes import covers, fill_under, is_upper_bound, may_cover
from triton_ascend_lint.symbolic.axes import move_cond
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.proofs import holds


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


def skips_padding(load: Op) -> bool:
    return load.option("care_padding", True) == 0


def undefined_uses(trace: Trace) -> dict[Op, list[Use]]:
    """For each load that leaves lanes undefined, where they are used. Certain uses come first."""
    found: dict[Op, list[Use]] = {}
    if any(pad.fill is Held.UNDEFINED for load in trace.find("load") for pad in load.result.padding):
        for use in (use for op in trace.find(Trait.COMBINES, Trait.ACCESSES) for use in uses_at(op)):
            if use.pad.fill is Held.UNDEFINED and use.pad.load:
                found.setdefault(use.pad.load, []).append(use)
    return {load: sorted(uses, key=lambda use: (use.pad.screened, use.op.index)) for load, uses in found.items()}


def uses_at(op: Op) -> list[Use]:
    """The padding that one operation does not ignore, whatever it holds."""
    if not any(value.padding for value in op.inputs):
        return []
    found = _accessed(op) if op.is_a(Trait.ACCESSES) else _combined(op) if op.is_a(Trait.COMBINES) else ()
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
    if op.is_a(Trait.MULTIPLIES_MATRICES):
        yield from _multiplied(op, *(op.args[name] for name in OPERATIONS[op.name].required))
        return
    if not op.is_a(Trait.REDUCES, Trait.SCANS):
        operands = [(op.operand, operator_of(op))] if len(op.operand.axes) == 1 else []
        axes: tuple[int, ...] = op.operand.axes
    else:
        operands, axes = combined_operands(op), reduced_axes(op) or ()
    for operand, combiner in operands:
        combiner = combiner if combiner in IDENTITIES else ""
        for pad in operand.padding:
            if pad.mask.axes.isdisjoint(axes) or (op.is_a(Trait.SCANS) and _comes_last(op, pad.mask, axes[0])):
                continue
            if not combiner or not is_identity(pad.fill, combiner):
                doubtful = _may_pad_whole_groups(op, pad.mask, axes)
                yield Use(op, operand, pad._replace(screened=pad.screened or doubtful), Role.COMBINED, combiner)


def _may_pad_whole_groups(op: Op, mask: Cond, axes: tuple[int, ...]) -> bool:
    """Whether a flat index is cut into groups, and a later mask may drop the groups that hold all the padding."""
    if mask.axes <= set(axes) or not is_upper_bound(mask):
        return False
    later = islice(op.downstream(lambda each: not each.is_a(Trait.ACCESSES)), NEARBY)
    return any(each.name == "where" or (each.is_a(Trait.ACCESSES) and mask_of(each).axes) for each in later)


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
