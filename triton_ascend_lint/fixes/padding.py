"""Fixes that change what padding holds or where it goes. Each is replayed before it is offered."""

import math

from triton_ascend_lint.fixes import edits
from triton_ascend_lint.fixes.edits import Step
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Held, Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.lint.report import Remedy
from triton_ascend_lint.padding.fills import IDENTITIES, is_identity
from triton_ascend_lint.padding.harm import harmful_uses
from triton_ascend_lint.padding.lanes import fill_under
from triton_ascend_lint.padding.replay import replay
from triton_ascend_lint.padding.uses import Role, Use, skips_padding, uses_at
from triton_ascend_lint.queries.layout import can_repeat
from triton_ascend_lint.queries.lowering.accesses import would_drop
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.target.dtypes import INTEGERS, integer_range

#: The values that a fix may give to `other=`, the most usual first.
FILLS = (0, -math.inf, math.inf, 1)


def literal_for(fill: float, value: Value) -> str | None:
    """A fill as a literal that suits the dtype of a value."""
    if not value.types.within(INTEGERS):
        return f'{"-" * (fill < 0)}float("inf")' if math.isinf(fill) else f"{fill:.1f}"
    if not math.isinf(fill):
        return str(fill)
    return None if value.types.only is None else str(integer_range(value.types.only)[fill > 0])


def identity_of(use: Use) -> str | None:
    """The literal that padding would have to hold to leave a reduction alone."""
    return literal_for(IDENTITIES[use.combiner], use.operand) if use.combiner else None


def fill_with(load: Op, fill: float) -> Step:
    pointer = load.args["pointer"].pointer
    if pointer and pointer.block:
        return edits.set_argument(load, "padding_option", '"zero"') if fill == 0 else None
    if (mask := load.given("mask")) and not mask.is_given:
        # `other=` does not compile where the mask is None. Without `care_padding=False`, the padding is zero.
        is_zeroed = fill == 0 and all(each.zero_padding for each in load.trace.releases) and "other" not in load.args
        return edits.remove_keyword(load, "care_padding") if is_zeroed else None
    text = literal_for(fill, load.result)
    return None if text is None else edits.set_argument(load, "other", text)


def mask_text(masked: Op, needed: Cond, op: Op, tile: Value) -> str | None:
    """The mask of one access, if it can be written again at `op` to exclude the same lanes of a tile."""
    mask, site = masked.given("mask"), masked.site_of("mask")
    if mask is None or site is None or mask.shape is None or tile.shape is None or not mask_of(masked).implies(needed):
        return None
    fits = len(mask.shape) <= len(tile.shape) and all(mask.shape[axis] == tile.shape[axis] for axis in mask.axes)
    return site.text if fits and mask.absent.constant is False and can_repeat(site, masked, op) else None


def select_identity(use: Use) -> Step:
    """Wrap the operand of a reduction in a `tl.where` on its load's mask."""
    names = [name for name, value in use.op.args.items() if value is use.operand]
    site, where = use.op.site_of(names[0]) if names else None, edits.spell(use.op, "where")
    mask = mask_text(use.pad.load, use.pad.mask, use.op, use.operand) if use.pad.load else None
    identity = identity_of(use)
    if site is None or where is None or mask is None or identity is None:
        return None
    return edits.wrap(site, f"{where}({mask}, ", f", {identity})")


def new_harm(replayed: dict[Op, Op]) -> list[Use]:
    """The reductions that are right as they are written, and that a replayed change makes wrong."""
    return [use for op, twin in replayed.items() if not any(harmful_uses(op)) for use in harmful_uses(twin)]


def is_mended(use: Use, replayed: dict[Op, Op]) -> bool:
    """Whether a replayed change brings the padding to a reduction as its identity."""
    operands = replayed[use.op].inputs if use.combiner and use.op in replayed else []
    return any(is_identity(fill_under(each, use.pad.mask), use.combiner) for each in operands if each.padding)


def copy_mask(access: Op, masked: Op, needed: Cond) -> Step:
    """Give an access that has no mask the one of another."""
    text = mask_text(masked, needed, access, access.args["pointer"]) if "mask" not in access.args else None
    if text is None or access.name == "atomic_cas" or "other" in access.args or would_drop(access, masked):
        return None
    if access.name == "load" and access.users:
        replayed = replay(access, Held.UNDEFINED if skips_padding(access) else 0, mask_of(masked))
        if replayed is None or new_harm(replayed) or skips_padding(access) or not access.trace.releases[0].zero_padding:
            return None
    return edits.set_argument(access, "mask", text)


def define_padding(load: Op, uses: list[Use]) -> Remedy | None:
    """Give a load the fill that suits the most reductions, and mend whatever that leaves wrong."""
    trials = {fill: replay(load, fill) for fill in FILLS if fill_with(load, fill)}
    outcomes = [(fill, new_harm(replayed), replayed) for fill, replayed in trials.items() if replayed is not None]
    if not outcomes or any(use.role is Role.COMBINED and not use.combiner for use in uses):
        return None
    fill, harm, replayed = min(
        outcomes, key=lambda each: (len(each[1]), -sum(is_mended(use, each[2]) for use in uses), _misfires(each[2]))
    )
    steps = [select_identity(use) for use in {use.op: use for use in harm}.values()]
    if skips_padding(load):
        bare = {use.op: use for use in uses if use.role is not Role.COMBINED and not use.pad.screened}
        steps += [copy_mask(op, load, use.pad.mask) for op, use in bare.items()]
    # Beside another load's undefined lanes, an infinity is sure to spoil what garbage might have left alone.
    spoils = math.isinf(fill) and not all(is_mended(use, replayed) for use in uses)
    # The replay takes an integer's extreme for an infinity, but arithmetic wraps it round.
    wraps = (
        math.isinf(fill) and load.result.types.within(INTEGERS) and any(map(_computes_with_extreme, replayed.values()))
    )
    return edits.remedy(fill_with(load, fill), *steps, safe=not (steps or spoils or wraps))


def _computes_with_extreme(op: Op) -> bool:
    fills = (pad.fill for each in op.inputs if each.types.within(INTEGERS) for pad in each.padding)
    is_extreme = any(not isinstance(each, Held) and math.isinf(each) for each in fills)
    return is_extreme and not op.is_a(Trait.SELECTS, Trait.COMBINES, Trait.COMPARES, Trait.ACCESSES, "cast")


def _misfires(replayed: dict[Op, Op]) -> int:
    """How often the padding divides by zero or is infinite, which lanes that are still undefined would hide."""
    divisors = (op.args["y"] for op in replayed.values() if op.is_a(Trait.DIVIDES) and "y" in op.args)
    held = (pad.fill for op in replayed.values() for each in op.inputs for pad in each.padding)
    is_infinite = any(not isinstance(each, Held) and not math.isfinite(each) for each in held)
    return sum(pad.fill == 0 for each in divisors for pad in each.padding) + is_infinite


def refill(use: Use) -> Step:
    """An `other=` that mends a reduction, and changes no other reduction or store for the worse."""
    load = use.pad.load
    for fill in FILLS if load else ():
        assert load
        step = fill_with(load, fill)
        replayed = replay(load, fill) if step else None
        if replayed and is_mended(use, replayed) and not any(harmful_uses(replayed[use.op])):
            stored = any(each.role is Role.STORED for op in replayed.values() for each in uses_at(op))
            if not stored and not new_harm(replayed):
                return step
    return None
