"""Find accesses that have no mask on an index which the kernel itself shows can run past its end."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.lane_origins import LaneOrigins
from triton_ascend_lint.kernel.layout import has_masked_twin
from triton_ascend_lint.kernel.ops.memory import ACCESSES, mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.symbolic.axes import move_expr
from triton_ascend_lint.symbolic.conditions import Cond, less
from triton_ascend_lint.symbolic.expr import ZERO, Atom, Expr, lane, of_atom
from triton_ascend_lint.symbolic.proofs import holds

_MAX_BOUNDS = 24
_MOVING = ("pid", "loop", "advance")


class Overrun(NamedTuple):
    access: Op
    #: The access or comparison that bounds the same index, or the loop whose last step is partial.
    evidence: Op
    #: The mask that is missing.
    bound: Cond


class _Bound(NamedTuple):
    """`excess < 0`, with its axis moved to the last."""

    excess: Expr
    #: The terms of `excess` that make the index, as against its limit.
    index: Expr
    witness: Op
    origins: frozenset[Hashable]


class _Reach(NamedTuple):
    """One way that the address of an access varies along an axis."""

    axis: int
    pivot: Atom
    address: Expr


def overruns(trace: Trace) -> Iterator[Overrun]:
    bare = [(op, reaches) for op in trace.find(*ACCESSES) if (reaches := _unmasked_reaches(op))]
    if not bare:
        return
    bounds = _Bounds(trace)
    for access, reaches in bare:
        for reach in reaches:
            if found := bounds.broken_by(access, reach) or _partial_step(access, reach):
                if not has_masked_twin(access):
                    yield found
                break


def _addresses(access: Op) -> list[Expr]:
    """The offset of an access; for a block pointer, its index along each axis."""
    address = access.args["pointer"]
    if address.pointer and (block := address.pointer.block):
        rank = len(block.shape)
        return [block.offsets[axis] + lane(axis, block.shape[axis]) for axis in range(-rank, 0)]
    return [address.expr] if address.pointer and address.expr is not None else []


def _unmasked_reaches(access: Op) -> list[_Reach]:
    mask = access.args.get("mask")
    if mask is not None and mask.absent.constant is not False:
        return []
    guard = mask_of(access)
    if guard.constant is False:
        return []
    found = [each for address in _addresses(access) if address.axes - guard.axes for each in _reaches(address)]
    return sorted((each for each in found if each.axis not in guard.axes), key=lambda each: -each.axis)


def _reaches(address: Expr) -> Iterator[_Reach]:
    for each in address.factors():
        if len(each.axes) == 1:
            yield _Reach(min(each.axes), each, address)
        # A quotient grows with its dividend, while a remainder or a clamp does not.
        if each.kind == "floordiv" and each.axes:
            yield from _reaches(each.args[0])


def _excesses(cond: Cond) -> Iterator[Expr]:
    """`i < min(a, b)` is `i < a` and `i < b`."""
    if cond.kind != "lt":
        return
    excess = cond.args[0]
    for each in excess.factors():
        if each.kind == "min" and not each.axes and excess.terms.get((each,)) == -1:
            for limit in each.args:
                yield from _excesses(less(excess + of_atom(each) - limit, ZERO))
            return
    yield excess


def _moves(monomial: tuple[Atom, ...]) -> bool:
    return any(
        each.axes or each.kind in _MOVING or any(inner.kind in _MOVING for inner in each.atoms()) for each in monomial
    )


def _contains(address: Expr, index: Expr, pivot: Atom) -> bool:
    """Whether an address is a multiple of the index, plus something else."""
    stride = address.coefficient(pivot).divided_by(index.coefficient(pivot))
    if stride is None or not stride.terms:
        return False
    return all(address.terms.get(monomial) == factor for monomial, factor in (index * stride).terms.items())


class _Bounds:
    """The upper bounds that a kernel puts on its indices."""

    def __init__(self, trace: Trace) -> None:
        self._origins = LaneOrigins(trace)
        self._by_pivot: dict[Atom, dict[tuple[Expr, frozenset[Hashable]], _Bound]] = {}
        seen = set()
        for op in trace.find(*ACCESSES):
            for cond in mask_of(op).conjuncts:
                self._add(op, cond, seen)

    def _add(self, witness: Op, cond: Cond, seen) -> None:
        if len(cond.axes) != 1:
            return
        axis = min(cond.axes)
        origins = self._origins.along(witness.given("mask") or witness.args["pointer"], axis)
        if (cond, origins) in seen:
            return
        seen.add((cond, origins))
        for excess in _excesses(cond):
            excess = move_expr(excess, {axis: -1})
            index = Expr({m: f for m, f in excess.terms.items() if f > 0 and _moves(m)})
            pivots = [each for each in index.factors() if each.axes]
            if len(pivots) == 1 and not (excess - index).axes:
                known = self._by_pivot.setdefault(pivots[0], {})
                if len(known) < _MAX_BOUNDS:
                    known.setdefault((excess, origins), _Bound(excess, index, witness, origins))

    def broken_by(self, access: Op, reach: _Reach) -> Overrun | None:
        pivot = move_expr(of_atom(reach.pivot), {reach.axis: -1}).atom
        origins = self._origins.along(access.args["pointer"], reach.axis)
        for bound in self._by_pivot.get(pivot, {}).values() if pivot else ():
            if origins and bound.origins and origins.isdisjoint(bound.origins):
                continue
            index, excess = (move_expr(each, {-1: reach.axis}) for each in (bound.index, bound.excess))
            if _contains(reach.address, index, reach.pivot) and not holds(less(excess, ZERO), access.facts):
                return Overrun(access, bound.witness, less(excess, ZERO))
        return None


def _partial_step(access: Op, reach: _Reach) -> Overrun | None:
    if reach.pivot.kind != "lane":
        return None
    extent = reach.pivot.args[1]
    for loop in reversed(access.loops):
        variable = loop.result.expr and loop.result.expr.atom
        if variable is None or variable.kind != "loop":
            continue
        _, _, stop, step = variable.args
        index = of_atom(variable) + of_atom(reach.pivot)
        if (
            step == extent
            and _contains(reach.address, index, reach.pivot)
            and not holds(less(index, stop), access.facts)
        ):
            return Overrun(access, loop, less(index, stop))
    return None
