"""Track what the lanes that a mask left out now hold."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from triton_ascend_lint.kernel.values import Value
from triton_ascend_lint.symbolic.arithmetic import fold
from triton_ascend_lint.symbolic.axes import Moves, move_cond
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.symbolic.proofs import at_most
from triton_ascend_lint.target.dtypes import INTEGERS

if TYPE_CHECKING:
    from triton_ascend_lint.kernel.trace import Op

_MAX_PADS = 12


class Held(Enum):
    """What padding holds, when it is not a known number."""

    #: Whatever was in the buffer, NaN included.
    UNDEFINED = "undefined"
    #: Something computed from the padding, such as `0 - mean`.
    STRAY = "computed from padding"
    #: The same as the live lanes beside it. Never stored in a `Pad`.
    UNIFORM = "uniform"
    #: Not known. Never stored in a `Pad`.
    DATA = "data"


Fill = float | Held


class Pad(NamedTuple):
    #: One conjunct of a mask. The padding is the lanes where it is false, along `mask.axes`.
    mask: Cond
    fill: Fill
    #: The load that padded it; None when only a `tl.where` did.
    load: Op | None
    #: Whether something that tal cannot relate to `mask` may have removed these lanes.
    screened: bool = False


def covers(guard: Cond, mask: Cond, facts: Facts) -> bool:
    """Whether `guard` is false in every lane where `mask` is."""
    if guard.implies(mask):
        return True
    rivals = (each for each in guard.conjuncts if each.kind == mask.kind == "lt" and each.axes == mask.axes)
    return any(at_most(mask.args[0] - each.args[0], 0, facts) for each in rivals)


def fill_under(value: Value, mask: Cond) -> Fill:
    """What a value holds in the lanes where `mask` is false."""
    if isinstance(value.constant, int | float):
        return value.constant
    for pad in value.padding:
        if pad.mask.implies(mask):
            return pad.fill
    if value.cond is not None and value.cond.axes:
        if value.cond.implies(mask):
            return 0
        if (~value.cond).implies(mask):
            return 1
    return Held.UNIFORM if value.shape is not None and mask.axes.isdisjoint(value.axes) else Held.DATA


def loaded(op: Op, mask: Cond, other: Value | None, default: Fill) -> tuple[Pad, ...]:
    pads = (Pad(each, default if other is None else fill_under(other, each), op) for each in mask.conjuncts)
    return _kept(pad._replace(fill=Held.STRAY) if pad.fill is Held.UNIFORM else pad for pad in pads)


def _kept(pads: Iterable[Pad]) -> tuple[Pad, ...]:
    """One pad for each mask; undefined ones are kept for each load, since each is a fault of its own."""
    undefined: dict[object, Pad] = {}
    others: dict[Cond, Pad] = {}
    for pad in pads:
        if pad.fill is Held.UNDEFINED:
            known = undefined.setdefault((pad.mask, pad.load), pad)
            undefined[pad.mask, pad.load] = pad if known.screened else known
        elif pad.mask.axes and pad.fill not in (Held.DATA, Held.UNIFORM):
            first = others.setdefault(pad.mask, pad)
            others[pad.mask] = first if first.load else pad
    return (*undefined.values(), *others.values())[:_MAX_PADS]


def binary(operation: str, a: Value, b: Value) -> tuple[Pad, ...]:
    if not a.padding and not b.padding:
        return ()
    exact = a.types.within(INTEGERS) and b.types.within(INTEGERS)
    pads = [(pad, pad.fill, fill_under(b, pad.mask)) for pad in a.padding]
    pads += [(pad, fill_under(a, pad.mask), pad.fill) for pad in b.padding]
    results = ((pad, _binary_fill(operation, x, y, exact)) for pad, x, y in pads)
    # Undefined lanes are blamed on their own load, never on the clean operand's.
    return _kept(
        pad if fill == pad.fill else pad._replace(fill=fill)
        for pad, fill in results
        if fill is not Held.UNDEFINED or pad.fill is Held.UNDEFINED
    )


def _binary_fill(operation: str, x: Fill, y: Fill, exact: bool) -> Fill:
    if Held.UNDEFINED in (x, y):
        # NaN times zero is NaN, so only integers are cleaned by a zero.
        return 0 if exact and operation in ("and", "mul") and 0 in (x, y) else Held.UNDEFINED
    if not isinstance(x, Held) and not isinstance(y, Held):
        folded = fold(operation, x, y)
        return Held.DATA if folded is None else folded
    if (operation in ("mul", "and") and 0 in (x, y)) or (operation in ("div", "floordiv", "mod") and x == 0):
        return 0
    number, other = (y, x) if isinstance(x, Held) else (x, y)
    if not isinstance(number, Held) and math.isinf(number):
        return _with_infinity(operation, number, is_left=number is x)
    if operation not in ("add", "sub", "mul", "div", "maximum", "minimum"):
        return Held.DATA
    if Held.DATA in (number, other):
        return Held.STRAY if Held.STRAY in (number, other) and operation in ("add", "sub") else Held.DATA
    return Held.STRAY


def _with_infinity(operation: str, infinity: float, is_left: bool) -> Fill:
    """An unknown scale or temperature is taken to be positive."""
    if operation in ("add", "mul") or (is_left and operation in ("sub", "div")):
        return infinity
    if operation in ("sub", "div"):
        return -infinity if operation == "sub" else 0
    return infinity if operation == ("maximum" if infinity > 0 else "minimum") else Held.DATA


_FUNCTIONS: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in ("exp", "expm1", "sqrt", "sin", "cos", "tanh", "erf", "log1p")},
    "abs": abs,
    "neg": lambda x: -x,
    "exp2": lambda x: 2.0**x,
    "fast_expf": math.exp,
    "sqrt_rn": math.sqrt,
    "log": lambda x: math.log(x) if x else -math.inf,
    "log2": lambda x: math.log2(x) if x else -math.inf,
    "rsqrt": lambda x: 1 / math.sqrt(x) if x else math.inf,
    "sigmoid": lambda x: 1 / (1 + math.exp(-x)),
    "relu": lambda x: max(x, 0),
    "floor": math.floor,
    "ceil": math.ceil,
    "not": lambda x: not x,
    "to_integer": int,
    "to_bool": bool,
}


def evaluate(function: str, x: float) -> float | None:
    try:
        return _FUNCTIONS[function](x)
    except (KeyError, ValueError, OverflowError):
        return 0.0 if function == "sigmoid" and x < 0 else None


def unary(function: str, value: Value) -> tuple[Pad, ...]:
    def result(fill: Fill) -> Fill:
        computed = fill if isinstance(fill, Held) else evaluate(function, fill)
        return Held.DATA if computed is None else computed

    return _kept(pad._replace(fill=result(pad.fill)) for pad in value.padding)


def undefined_in(values: Iterable[Value]) -> tuple[Pad, ...]:
    """The padding that survives an operation of which nothing else is known."""
    return _kept(pad for value in values for pad in value.padding if pad.fill is Held.UNDEFINED)


def selected(condition: Value, a: Value, b: Value, facts: Facts) -> tuple[Pad, ...]:
    """`tl.where(condition, a, b)`."""
    test = condition.as_cond()
    pads = list(undefined_in([condition]))
    for guard, side, other in ((test, a, b), (~test, b, a)):
        for pad in side.padding:
            taken = fill_under(condition, pad.mask)
            if covers(guard, pad.mask, facts) or (not isinstance(taken, Held) and bool(taken) != (side is a)):
                replacement = fill_under(other, pad.mask)
                if replacement is not Held.UNDEFINED:
                    pads.append(pad._replace(fill=replacement, screened=False))
            elif pad.fill is Held.UNDEFINED:
                unrelated = taken is Held.DATA or (taken is Held.UNIFORM and not pad.mask.axes)
                pads.append(pad._replace(screened=pad.screened or unrelated))
            elif not isinstance(taken, Held) or fill_under(other, pad.mask) == pad.fill:
                pads.append(pad)
        if isinstance(other.constant, int | float):
            pads += (Pad(each, other.constant, None) for each in guard.conjuncts)
    return _kept(pads)


def merged(a: Value, b: Value) -> tuple[Pad, ...]:
    """After a branch: what both sides agree on, and what is undefined on either."""
    pads = list(undefined_in((a, b)))
    for side, other in ((a, b), (b, a)):
        for pad in side.padding:
            theirs = fill_under(other, pad.mask)
            if theirs == pad.fill or (pad.fill is Held.STRAY and theirs is not Held.UNDEFINED):
                pads.append(pad)
    return _kept(pads)


def after_loop(initial: Value, update: Value) -> tuple[Pad, ...]:
    """A loop's mask differs in each iteration, so only the harm that padding did is left."""
    harmed = (pad for value in (initial, update) for pad in value.padding if isinstance(pad.fill, Held))
    unchanged = (pad for pad in update.padding if fill_under(initial, pad.mask) == pad.fill)
    return _kept((*harmed, *unchanged))


def moved(pads: tuple[Pad, ...], moves: Moves) -> tuple[Pad, ...]:
    return tuple(pad._replace(mask=move_cond(pad.mask, moves)) for pad in pads)


def rearranged(values: Iterable[Value], somewhere: Cond) -> tuple[Pad, ...]:
    """After lanes have moved in a way that is not followed, undefined ones are only known to be `somewhere`."""
    return _kept(pad._replace(mask=somewhere, screened=True) for pad in undefined_in(values))


def across(value: Value, axes: Iterable[int], summing: bool) -> tuple[Pad, ...]:
    """The padding of the other axes, once `axes` have been reduced or scanned."""
    kept = (pad for pad in value.padding if pad.mask.axes.isdisjoint(axes))
    stays = (0, math.inf, -math.inf, Held.UNDEFINED)
    return tuple(pad._replace(fill=Held.STRAY) if summing and pad.fill not in stays else pad for pad in kept)
