"""The algebra of pads: what arithmetic, a choice, a branch or a reduction makes of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from triton_ascend_lint.budget import LOOK_BACK, PADS
from triton_ascend_lint.kernel.trace import Fill, Held, Op, Pad, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.padding.fills import combine, is_huge, is_identity
from triton_ascend_lint.symbolic.axes import Moves, move_cond
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts
from triton_ascend_lint.symbolic.proofs import at_most
from triton_ascend_lint.target.dtypes import INTEGERS


def covers(guard: Cond, mask: Cond, facts: Facts) -> bool:
    """Whether `guard` is false in every lane where `mask` is."""
    if guard.implies(mask):
        return True
    if mask.kind == "or":
        return any(covers(guard, each, facts) for each in mask.args)
    if mask.kind == "and":
        return all(covers(guard, each, facts) for each in mask.args)
    rivals = (each for each in guard.conjuncts if each.kind == mask.kind == "lt" and each.axes == mask.axes)
    return any(at_most(mask.args[0] - each.args[0], 0, facts) for each in rivals)


def fill_under(value: Value, mask: Cond) -> Fill:
    """What a value holds in the lanes where `mask` is false."""
    if isinstance(value.constant, (int, float)):
        return value.constant
    if value.cond is not None and value.cond.axes:
        if value.cond.implies(mask):
            return 0
        if (~value.cond).implies(mask):
            return 1
    for pad in value.padding:
        if pad.mask.implies(mask):
            return pad.fill
    return Held.UNIFORM if value.shape is not None and mask.axes.isdisjoint(value.axes) else Held.DATA


def loaded(op: Op, mask: Cond, other: Value | None, default: Fill) -> tuple[Pad, ...]:
    pads = [Pad(each, default if other is None else fill_under(other, each), op) for each in mask.conjuncts]
    if other is None or not other.padding:
        return kept(pads)
    return kept([*(pad for pad in pads if pad.fill is not Held.UNDEFINED), *undefined_in([other])])


def kept(pads: Iterable[Pad]) -> tuple[Pad, ...]:
    """One pad for each mask; undefined ones are kept for each load, since each is a fault of its own."""
    undefined: dict[object, Pad] = {}
    others: dict[Cond, Pad] = {}
    for pad in pads:
        if pad.fill is Held.UNDEFINED:
            known = undefined.setdefault((pad.mask, pad.load), pad)
            if known.screened or (known.when.args and not pad.when.args and not pad.screened):
                undefined[pad.mask, pad.load] = pad
        elif pad.mask.axes and pad.fill is not Held.DATA and pad.fill is not Held.UNIFORM:
            first = others.setdefault(pad.mask, pad)
            others[pad.mask] = first if first.load else pad
    return PADS.first((*undefined.values(), *others.values()))


def binary(operation: str, a: Value, b: Value) -> tuple[Pad, ...]:
    if not a.padding and not b.padding:
        return ()
    exact = a.types.within(INTEGERS) and b.types.within(INTEGERS)
    pads = []
    for side, other in ((a, b), (b, a)):
        for pad in side.padding:
            theirs = fill_under(other, pad.mask)
            fill = combine(operation, *((pad.fill, theirs) if side is a else (theirs, pad.fill)), exact)
            if fill is Held.DATA:
                fill = _with_data(operation, pad, other, theirs)
            if fill is Held.UNDEFINED and exact and operation == "and" and theirs is Held.DATA:
                pad = pad._replace(screened=True)
            # Undefined lanes are blamed on their own load, never on the clean operand's.
            if fill is not Held.UNDEFINED or pad.fill is Held.UNDEFINED:
                pads.append(pad if fill == pad.fill else pad._replace(fill=fill))
    return kept(pads)


def _with_data(operation: str, pad: Pad, other: Value, theirs: Fill) -> Fill:
    """What becomes of a fill when the other operand holds no known number, but more is known of that operand."""
    fill, source = pad.fill, other.op
    if operation == "sub" and source and source.name == "maximum":
        # An online softmax takes away a running maximum that the same padding went into.
        return Held.STRAY if any(pad in each.padding for each in source.inputs) else Held.DATA
    if operation in ("add", "sub"):
        # Loaded data leaves the fault in, while a bias may push the lanes to minus infinity.
        is_loaded = other.padding and all(each.load and not is_huge(each.fill) for each in other.padding)
        return (
            Held.STRAY if (fill != 0 and is_loaded) or (other.shape and _is_position(other, LOOK_BACK)) else Held.DATA
        )
    if operation == "mul" and source and source.is_a(Trait.EXPONENTIAL) and not other.padding:
        return Held.STRAY
    if operation in ("maximum", "minimum") and source and source.name == "carry":
        start = source.args["initial"].constant
        starts_empty = isinstance(start, (int, float)) and is_identity(start, operation)
        return fill if starts_empty and not is_identity(fill, operation) else Held.DATA
    if operation == "eq" and theirs is Held.UNIFORM and other.expr is not None and not isinstance(fill, Held):
        # Padded ids are counted by the one program, iteration or lane whose number they hold.
        low, high = NO_FACTS.bounds(other.expr)
        return 0 if not low <= fill <= high else Held.STRAY if fill == low else Held.DATA
    return Held.DATA


def _is_position(value: Value, steps: int) -> bool:
    """Whether lanes differ only by a multiple of their index, as a position bias does."""
    op = value.op
    if op is None or not steps or not op.is_a(Trait.ARITHMETIC, Trait.VIEWS, "cast", "neg"):
        return op is not None and op.name == "arange"
    return all(_is_position(each, steps - 1) for each in op.inputs if each.shape != ())


def unary(value: Value, function: Callable[[float], float | None]) -> tuple[Pad, ...]:
    def result(fill: Fill) -> Fill:
        computed = fill if isinstance(fill, Held) else function(fill)
        return Held.DATA if computed is None else computed

    return kept(pad._replace(fill=result(pad.fill)) for pad in value.padding) if value.padding else ()


def undefined_in(values: Iterable[Value]) -> tuple[Pad, ...]:
    """The padding that survives an operation of which nothing else is known."""
    pads = [pad for value in values for pad in value.padding if pad.fill is Held.UNDEFINED]
    return kept(pads) if pads else ()


def selected(condition: Value, a: Value, b: Value, facts: Facts) -> tuple[Pad, ...]:
    """`tl.where(condition, a, b)`."""
    test = condition.as_cond()
    pads = list(undefined_in([condition]))
    for guard, side, other, picked in ((test, a, b, True), (~test, b, a, False)):
        for pad in side.padding:
            taken, replacement = fill_under(condition, pad.mask), fill_under(other, pad.mask)
            if covers(guard, pad.mask, facts) or (not isinstance(taken, Held) and bool(taken) != picked):
                if replacement is not Held.UNDEFINED:
                    pads.append(pad._replace(fill=replacement, screened=False))
            elif pad.fill is Held.UNDEFINED:
                unrelated = taken is Held.DATA or (taken is Held.UNIFORM and not pad.mask.axes)
                pads.append(pad._replace(screened=pad.screened or (unrelated and may_cover(guard, pad, facts))))
            elif not isinstance(taken, Held) or replacement == pad.fill:
                pads.append(pad)
            elif guard.axes and guard.axes.isdisjoint(pad.mask.axes):
                # The rows that it picks keep their padded columns, but only a bound on their end is sure to pick some.
                pads.append(pad._replace(screened=pad.screened or not all(map(is_upper_bound, guard.conjuncts))))
        if isinstance(other.constant, (int, float)):
            pads += (Pad(each, other.constant, None) for each in guard.conjuncts)
    return kept(pads)


def is_upper_bound(mask: Cond) -> bool:
    terms = mask.args[0].terms.items() if mask.kind == "lt" else None
    return terms is not None and all(factor > 0 for atoms, factor in terms if any(each.axes for each in atoms))


def may_cover(guard: Cond, pad: Pad, facts: Facts) -> bool:
    """Whether a guard that is not shown to exclude some padding still might."""
    mask, whole = pad.mask, pad.load and pad.load.given("mask")
    # The rest of the load's own mask is weaker than all of it, and its opposite picks just the padding.
    own = whole.as_cond().conjuncts if whole else ()
    related = {~mask, *(own if mask in own else ())}
    rivals = [each for each in guard.conjuncts if not mask.axes or not each.axes.isdisjoint(mask.axes)]
    return not all(each in related or covers(mask, each, facts) for each in rivals)


def merged(test: Cond, a: Value, b: Value) -> tuple[Pad, ...]:
    """`a` where `test` holds and `b` elsewhere."""
    pads = []
    for side, other, taken in ((a, b, test), (b, a, ~test)):
        for pad in side.padding:
            if pad.when.args and pad.when.implies(~taken):
                continue
            if any((each.mask, each.fill, each.when) == (pad.mask, pad.fill, pad.when) for each in other.padding):
                pads.append(pad)
            elif pad.fill is Held.UNDEFINED or not _is_cleaned(other, pad, ~taken):
                pads.append(pad._replace(when=pad.when & taken) if len(pad.when.conjuncts) <= LOOK_BACK else pad)
    # Of two fills under one mask, the one that no reduction can ignore matters more.
    return kept(sorted(pads, key=lambda pad: (pad.fill is not Held.STRAY, pad.fill == 0)))


def _is_cleaned(other: Value, pad: Pad, branch: Cond) -> bool:
    """Whether the other branch deals with this padding. Its flag may then say that this branch has none."""
    source = other.op
    if source is None or source.name == "load" or not source.facts.decide(branch):
        return False
    theirs = [each.fill for each in other.padding if each.mask == pad.mask]
    if not theirs:
        # It was either never masked there, or changed in a way that is not followed.
        return pad.load is None or not pad.load.facts.decide(~branch)
    if source.name == "merge":
        return any(each.op and applies_mask(each.op) for each in source.inputs)
    return applies_mask(source) or (is_huge(theirs[0]) and source.name in ("add", "sub"))


def applies_mask(op: Op) -> bool:
    return op.name == "where" or (op.name == "mul" and any(each.cond is not None for each in op.inputs))


def moved(pads: tuple[Pad, ...], moves: Moves) -> tuple[Pad, ...]:
    return tuple(pad._replace(mask=move_cond(pad.mask, moves)) for pad in pads)


def rearranged(pads: Iterable[Pad], somewhere: Cond, all_kept: bool) -> tuple[Pad, ...]:
    """After lanes have moved in a way that is not followed, undefined ones are only known to be `somewhere`."""
    screened = not all_kept or len(somewhere.axes) > 1
    return kept(pad._replace(mask=somewhere, screened=pad.screened or screened) for pad in pads)


def across(value: Value, axes: Iterable[int], summing: bool) -> tuple[Pad, ...]:
    """The padding of the other axes, once `axes` have been reduced or scanned."""
    others = (pad for pad in value.padding if pad.mask.axes.isdisjoint(axes))
    stays = (0, math.inf, -math.inf, Held.UNDEFINED)
    return tuple(pad._replace(fill=Held.STRAY) if summing and pad.fill not in stays else pad for pad in others)


def outer(dot: Op) -> tuple[Pad, ...]:
    """The padded rows and columns of a matrix product."""
    return across(dot.args["input"], [-1], summing=True) + across(dot.args["other"], [-2], summing=True)
