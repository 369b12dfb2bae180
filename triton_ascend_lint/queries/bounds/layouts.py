"""Tie the extents, the element count and the strides of a host tensor together, as they are when it is contiguous."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from triton_ascend_lint.signature.coerce import Rank, Stride
from triton_ascend_lint.symbolic.arithmetic import product
from triton_ascend_lint.symbolic.concrete import inputs_of
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr, atom, of_atom

#: What each unknown that follows from others is.
Layout = dict[Atom, Expr]


def layouts(unknowns: Iterable[Atom], conditions: Iterable[Cond]) -> list[Layout]:
    """One with as few axes as the code allows, and one with more where a rank is not known and matters."""
    strides: Layout = {}
    measures: dict[Hashable, list[Atom]] = {}
    pending = sorted(unknowns, key=repr)
    for each in pending:
        key = each.args[0]
        if isinstance(key, Stride) and key.shape is not None:
            strides[each] = product(key.shape[key.axis :][1:])
            pending += sorted(inputs_of(strides[each]).numbers.difference(pending), key=repr)
        elif isinstance(key, Stride) or each.kind == "dim":
            measures.setdefault(key.tensor if isinstance(key, Stride) else key, []).append(each)
    ranks, tight, loose = _ranks(conditions), dict(strides), dict(strides)
    for tensor, members in measures.items():
        axes = [axis for each in members if (axis := _axis(each)) is not None]
        if len(members) > 1 or members[0].kind != "dim":
            leading, trailing = max([0, *(each + 1 for each in axes)]), max([0, *(-each for each in axes)])
            tight.update(_laid_out(tensor, members, max(ranks.get(tensor, 1), leading, trailing)))
            loose.update(_laid_out(tensor, members, max(ranks.get(tensor, leading + trailing + 1), leading, trailing)))
    return [tight] if tight == loose else [tight, loose]


def _axis(measure: Atom) -> int | None:
    axis: int | None = measure.args[1] if measure.kind == "dim" else measure.args[0].axis
    return axis


def _ranks(conditions: Iterable[Cond]) -> dict[Hashable, int]:
    equations = (each.args[0] for each in conditions if each.kind == "eq" and len(each.args[0].varying.terms) == 1)
    keys = ((each.factors()[0].args[0], abs(each.offset)) for each in equations)
    return {key.tensor: rank for key, rank in keys if isinstance(key, Rank)}


def _laid_out(tensor: Hashable, members: list[Atom], rank: int) -> Layout:
    extents = [atom("dim", tensor, axis, "?") for axis in range(rank)]
    for each in members:
        if each.kind == "dim" and (axis := _axis(each)) is not None:
            extents[axis] = of_atom(each)
    found = {}
    for each in members:
        axis = _axis(each)
        after = extents if axis is None else [extents[axis]] if each.kind == "dim" else extents[axis:][1:]
        found[each] = product(after)
    return {each: value for each, value in found.items() if value.atom != each}
