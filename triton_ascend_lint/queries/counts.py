"""Tell a size that changes from call to call, such as a token count, from one that a model fixes."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from triton_ascend_lint.signature.coerce import present
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.signature.values import Int, Opaque
from triton_ascend_lint.symbolic.expr import Atom, Expr, of_atom
from triton_ascend_lint.symbolic.facts import NO_FACTS
from triton_ascend_lint.target.guesses import COUNTS, LENGTHS, PER_CALL, PER_MODEL, SHARES, SIZE_LETTERS, says

_COARSE_STEP = 2048
_MOST_BUCKETS = 64
#: The rows of a model's tensors hold a multiple of this many elements, or else a power of two.
ROW_GRAIN = 256


class Count(NamedTuple):
    #: The tensor whose first axis or element count it follows; None when only a name says that it is a count.
    tensor: Hashable


def counted_by(launch: Launch, parameter: str) -> Count | None:
    """What an argument follows, if it gets a new value with each batch."""
    passed = launch.arguments.get(parameter)
    value = present(passed.value) if passed else None
    if not isinstance(value, (Int, Opaque)) or says(parameter, PER_MODEL - SHARES):
        return None
    is_named = is_named_per_call(parameter)
    if isinstance(value, Opaque):
        return Count(None) if _is_count(value.label, is_named) and not says(parameter, SHARES) else None
    if launch.facts.value(value.expr) is not None:
        return None
    is_length = says(parameter, LENGTHS) and not says(parameter, SHARES)
    for each in _unrounded(value.expr):
        is_leading = each.kind == "dim" and each.args[1] in (0, None)
        if _is_count(repr(each), is_leading or is_named or (is_length and each.kind == "dim")):
            return Count(each.args[0] if is_leading else None)
    return None


def is_named_as_share(parameter: str) -> bool:
    return says(parameter, SHARES)


def is_named_per_call(parameter: str) -> bool:
    return _is_count(parameter, is_likely=False)


def is_named_as_count(each: Atom) -> bool:
    """Whether the name of an unknown number says that it counts rows, tokens or elements."""
    return repr(each) in SIZE_LETTERS or _is_count(repr(each), says(repr(each), COUNTS))


def _is_count(label: str, is_likely: bool) -> bool:
    return not says(label, PER_MODEL) and (is_likely or says(label, PER_CALL))


def _may_be_count(each: Atom) -> bool:
    return each.kind == "dim" and each.args[1] in (0, 1, None)


def _is_fixed_or_capped(divisor: Expr) -> bool:
    """`n // min(cores, n)` follows `n` as `n // cores` does."""
    capped = divisor.atom
    parts = capped.args if capped and capped.kind == "min" else (divisor,)
    return any(not any(map(_may_be_count, each.atoms())) for each in parts)


def _is_coarse(quotient: Atom) -> bool:
    """Whether rows are counted in such large steps that few values come of it."""
    total, divisor = quotient.args
    is_of_elements = any(each.kind == "dim" and each.args[1] is None for each in total.atoms())
    return (divisor.constant or 0) >= _COARSE_STEP and not is_of_elements


def is_inner_axis(size: Atom | None) -> bool:
    return size is not None and size.kind == "dim" and size.args[1] not in (0, None)


def _unrounded(expr: Expr) -> list[Atom]:
    """The sizes that it follows closely. A cap, a power of two or a choice of buckets leaves it only a few values."""
    found = []
    for each in expr.factors():
        if each.kind in ("dim", "symbol"):
            found.append(each)
        elif each.kind in ("cdiv", "floordiv") and _is_fixed_or_capped(each.args[1]) and not _is_coarse(each):
            found += _unrounded(each.args[0])
        elif each.kind == "select" and NO_FACTS.bounds(of_atom(each))[1] <= _MOST_BUCKETS:
            continue
        # A choice between a first axis and a later one is one model dimension in tensors of two ranks.
        elif each.kind in ("select", "max") and not any(is_inner_axis(side.atom) for side in each.args[-2:]):
            found += (atom for side in each.args[-2:] for atom in _unrounded(side))
    return found
