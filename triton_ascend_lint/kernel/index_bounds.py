"""Collect the upper bounds that a kernel's masks put on its indices."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.lane_origins import LaneOrigins
from triton_ascend_lint.kernel.ops.memory import ACCESSES, mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.symbolic.axes import move_expr
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import ZERO, Atom, Expr, lane, of_atom

_MAX_BOUNDS = 32
_MOVING = ("pid", "loop", "advance")
_ORDERS = ("lt", "le", "gt", "ge")


class Bound(NamedTuple):
    """`excess < 0`. An index that varies along one axis has that axis moved to the last."""

    excess: Expr
    #: The terms of `excess` that make the index, as against its limit.
    position: Expr
    #: The access that has the bound in its mask, or else the comparison that nothing uses.
    witness: Op
    origins: frozenset[Hashable]


def indices_of(access: Op) -> list[Expr]:
    """The offset of an access; for a block pointer, its index along each axis."""
    address = access.args["pointer"]
    if address.pointer and (block := address.pointer.block):
        return [block.offsets[axis] + lane(axis, block.shape[axis]) for axis in range(-len(block.shape), 0)]
    return [address.expr] if address.pointer and address.expr is not None else []


def is_moving(monomial: tuple[Atom, ...]) -> bool:
    """Whether a term differs between lanes, programs or iterations."""
    return any(each.axes or each.kind in _MOVING for outer in monomial for each in (outer, *outer.atoms()))


class IndexBounds:
    def __init__(self, trace: Trace) -> None:
        self.origins = LaneOrigins(trace)
        self._by_pivot: dict[Atom, dict[tuple[Expr, frozenset[Hashable], Hashable], Bound]] = {}
        #: For each comparison, the side that is the index.
        self._written: dict[Expr, Expr] = {}
        comparisons = [op for op in trace.find(*_ORDERS) if op.result.cond is not None and op.result.cond.kind == "lt"]
        for op in comparisons:
            excess, index = op.result.as_cond().args[0], op.args["x" if op.name[0] == "l" else "y"].as_expr()
            self._written.setdefault(_last(excess, excess), _last(index, excess))
        #: The sizes that an index advances by or spans, as against the sizes of tensors.
        self._tile_sizes = {op.result.shape[0] for op in trace.find("arange") if op.result.shape}
        seen: set[Hashable] = set()
        for op in [*trace.find(*ACCESSES), *filter(_is_unused, comparisons)]:
            mask = mask_of(op) if op.name in ACCESSES else op.result.as_cond()
            if (key := (mask, op.args.get("mask"), id(op.facts), op.node if op.calls else None)) not in seen:
                seen.add(key)
                for cond in (each for each in mask.conjuncts if each.kind == "lt"):
                    self._add(op, cond)

    def is_tile_size(self, size: Expr) -> bool:
        """Smaller tiles are chosen to divide it, so a bound on it is only a precaution."""
        return size.constant is None and size in self._tile_sizes

    def on(self, pivot: Atom) -> list[Bound]:
        """The bounds on indices that hold an atom, with their axis moved to that of the atom."""
        key = _last(of_atom(pivot), pivot).atom
        found = self._by_pivot.get(key, {}).values() if key else ()
        moves = {-1: min(pivot.axes)} if len(pivot.axes) == 1 else {}
        return [
            each._replace(excess=move_expr(each.excess, moves), position=move_expr(each.position, moves))
            if len(each.excess.axes) == 1
            else each
            for each in found
        ]

    def _add(self, witness: Op, cond: Cond) -> None:
        holder = witness.result if witness.name in _ORDERS else witness.given("mask") or witness.args["pointer"]
        origins = self.origins.along(holder, min(cond.axes)) if len(cond.axes) == 1 else frozenset()
        whole = _last(cond.args[0], cond)
        written = self._written.get(whole, ZERO).terms
        if witness.name in ACCESSES and witness.given("boundary_check"):
            written = next((_last(each, cond) for each in indices_of(witness) if each.axes == cond.axes), ZERO).terms
        for excess in _split(whole):
            index = Expr({m: f for m, f in excess.terms.items() if f > 0 and m and (m in written or is_moving(m))})
            limit = index - excess
            # `lane < row` is the edge of a triangle, not the end of a tensor.
            is_edge = len(index.terms) == 1 and any(each.kind in _MOVING for each in limit.factors())
            if limit.axes or is_edge:
                continue
            for monomial in (each for each in index.terms if len(each) == 2 and not any(part.axes for part in each)):
                self._tile_sizes.update(of_atom(each) for each in monomial if not is_moving((each,)))
            for pivot in (each for each in index.factors() if each.axes):
                known = self._by_pivot.setdefault(_last(of_atom(pivot), pivot).atom or pivot, {})
                if len(known) < _MAX_BOUNDS:
                    known.setdefault((excess, origins, witness.node), Bound(excess, index, witness, origins))


def _last(expr: Expr, like: Expr | Cond | Atom) -> Expr:
    """Move the one axis of `like` to the last place."""
    return move_expr(expr, {min(like.axes): -1}) if len(like.axes) == 1 and -1 not in like.axes else expr


def _split(excess: Expr) -> Iterator[Expr]:
    """`i < min(a, b)` is `i < a` and `i < b`."""
    for each in excess.factors():
        if each.kind == "min" and not each.axes and excess.terms.get((each,)) == -1:
            for limit in each.args:
                yield from _split(excess + of_atom(each) - limit)
            return
    yield excess


def _is_unused(comparison: Op) -> bool:
    """Whether a mask is computed and then forgotten."""
    building = ("and", "expand_dims", "broadcast_to")
    return all(op.name in building for op in comparison.downstream(lambda op: op.name in building))
