"""Find accesses that have no mask on an index which the kernel itself shows can run past its end."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.index_bounds import Bound, IndexBounds, indices_of, is_moving
from triton_ascend_lint.kernel.layout import has_twin
from triton_ascend_lint.kernel.ops.memory import ACCESSES, mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.symbolic.conditions import Cond, less
from triton_ascend_lint.symbolic.expr import ONE, ZERO, Atom, Expr, of_atom
from triton_ascend_lint.symbolic.proofs import divides, holds


class Overrun(NamedTuple):
    access: Op
    #: The access or comparison that bounds the same index, or the loop whose last step is partial.
    evidence: Op
    #: The mask that is missing.
    bound: Cond
    #: Whether the range and the step are both constants that no launch shows, and so may be chosen to divide.
    may_divide: bool = False


class _Reach(NamedTuple):
    """One way that the address of an access varies from lane to lane."""

    pivot: Atom
    address: Expr


def overruns(trace: Trace) -> Iterator[Overrun]:
    bare = [(op, reaches) for op in trace.find(*ACCESSES) if (reaches := _unmasked_reaches(op))]
    bounds = IndexBounds(trace) if bare else None
    for access, reaches in bare if bounds else ():
        assert bounds
        found = [each for reach in reaches if (each := _unbounded(access, reach, bounds))]
        found = found or [each for reach in reaches if (each := _partial_step(access, reach))]
        if found and not has_twin(access):
            yield min(found, key=lambda each: (each.may_divide, each.evidence.index, sorted(each.bound.axes)))


def _unmasked_reaches(access: Op) -> list[_Reach]:
    mask = access.args.get("mask")
    if mask is not None and mask.absent.constant is not False:
        return []
    guard = mask_of(access)
    indices = [each for each in indices_of(access) if each.axes - guard.axes and guard.constant is not False]
    return [reach for each in indices for reach in _reaches(each) if reach.pivot.axes.isdisjoint(guard.axes)]


def _reaches(address: Expr) -> Iterator[_Reach]:
    for each in (each for each in address.factors() if each.axes):
        yield _Reach(each, address)
        # A quotient grows with its dividend, while a remainder or a clamp does not.
        if each.kind == "floordiv":
            yield from _reaches(each.args[0])


def _rest(reach: _Reach, index: Expr) -> tuple[Expr, Expr] | None:
    """When the address is `index * stride + rest`, those two."""
    stride = reach.address.coefficient(reach.pivot).divided_by(index.coefficient(reach.pivot))
    if stride is None or not stride.terms:
        return None
    part, terms = index * stride, reach.address.terms
    return (stride, reach.address - part) if all(terms.get(m) == f for m, f in part.terms.items()) else None


def _unbounded(access: Op, reach: _Reach, bounds: IndexBounds) -> Overrun | None:
    origins = bounds.origins.along(access.args["pointer"], min(reach.pivot.axes))
    for bound in bounds.on(reach.pivot):
        if bound.witness is access or (origins and bound.origins and origins.isdisjoint(bound.origins)):
            continue
        if _applies(bound, access, reach):
            missing = less(bound.excess, ZERO)
            if not holds(missing, access.facts) and not _is_optional(bound.witness, access):
                return Overrun(access, bound.witness, missing)
    return None


def _applies(bound: Bound, access: Op, reach: _Reach) -> bool:
    parts = _rest(reach, bound.index)
    if parts is None:
        return False
    if reach.pivot.kind != "lane":
        return True
    # Another term that moves by whole tiles makes it another index, or shows a buffer that is padded to the tile.
    stride, rest = parts
    tile = stride * reach.pivot.args[1]
    limit = bound.index - bound.excess
    sizes = {each for each in limit.factors()}
    others = (Expr({m: f}) for m, f in rest.terms.items() if is_moving(m) and sizes.isdisjoint(m))
    quotients = (each.divided_by(stride) for each in others)
    return not any(each is not None and divides(reach.pivot.args[1], each, access.facts) for each in quotients)


def _is_optional(witness: Op, access: Op) -> bool:
    """Whether a mask belongs to a slow path, which tells nothing about code that is not on that path."""
    elsewhere = any(
        each not in access.facts.conditions and not is_moving(tuple(each.atoms())) for each in witness.facts.conditions
    )
    return witness.name in ACCESSES and elsewhere and has_twin(witness)


def _partial_step(access: Op, reach: _Reach) -> Overrun | None:
    if reach.pivot.kind != "lane":
        return None
    extent = reach.pivot.args[1]
    for loop in reversed(access.loops):
        variable = loop.result.expr.atom if loop.result.expr is not None else None
        if variable is None or variable.kind != "loop":
            continue
        _, start, stop, step = variable.args
        rounded = stop.atom
        if step == extent:
            index = of_atom(variable) + of_atom(reach.pivot)
        elif rounded and rounded.kind == "cdiv" and rounded.args[1] == extent:
            index, stop = of_atom(variable) * extent + of_atom(reach.pivot), rounded.args[0]
        else:
            continue
        if _rest(reach, index) and not holds(less(index, stop), access.facts):
            return Overrun(access, loop, less(index, stop), _may_divide(loop, stop - start))
    return None


def _may_divide(loop: Op, length: Expr) -> bool:
    if any(each.kind in ("dim", "data") for each in length.atoms()) or length.constant is not None:
        return False
    return all(each.constexpr for each in loop.args.values()) or any(len(monomial) > 1 for monomial in length.terms)
