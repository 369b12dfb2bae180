"""Collect the upper bounds that a kernel's masks put on its indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from triton_ascend_lint.budget import INDEX_BOUNDS
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.symbolic.axes import move_expr
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import ZERO, Atom, Expr, Term, lane, of_atom

_MOVING = ("pid", "loop", "advance")


class Bound(NamedTuple):
    """`excess < 0`. An index that varies along one axis has that axis moved to the last."""

    excess: Expr
    #: The terms of `excess` that make the index, as against its limit.
    position: Expr
    #: The axis that the witnesses have it on.
    axis: int
    #: The accesses that have the bound in their masks, and then the comparisons that nothing uses.
    witnesses: list[Op]


def indices_of(access: Op) -> list[Expr]:
    """The offset of an access; for a block pointer, its index along each axis."""
    address = access.args["pointer"]
    if address.pointer and (block := address.pointer.block):
        return [block.offsets[axis] + lane(axis, block.shape[axis]) for axis in range(-len(block.shape), 0)]
    return [address.expr] if address.pointer and address.expr is not None else []


def is_moving(monomial: Iterable[Atom]) -> bool:
    """Whether a term differs between lanes, programs or iterations."""
    return any(each.axes or not kinds_in(each).isdisjoint(_MOVING) for each in monomial)


@lru_cache(maxsize=1024)
def kinds_in(term: Term | Expr) -> frozenset[str]:
    """The kinds of atom in something, at any depth."""
    parts = term.factors() if isinstance(term, Expr) else [each for each in term.args if isinstance(each, (Term, Expr))]
    return frozenset([term.kind] if isinstance(term, Atom) else []).union(*map(kinds_in, parts))


class IndexBounds:
    def __init__(self, trace: Trace, pivots: Iterable[Atom]) -> None:
        """Only the bounds on indices that hold one of `pivots` are collected."""
        self._by_pivot: dict[Atom | None, list[Bound]] = {_upright(each): [] for each in pivots}
        self._moved: dict[Atom, list[Bound]] = {}
        comparisons = [
            op for op in trace.find(Trait.ORDERS) if op.result.cond is not None and op.result.cond.kind == "lt"
        ]
        comparisons = [op for op in comparisons if self._is_wanted(op.result.as_cond())]
        #: For each comparison, the side that is the index.
        self._written: dict[Expr, Expr] = {}
        for op in comparisons:
            excess, index = op.result.as_cond().args[0], op.args["x" if op.name[0] == "l" else "y"].as_expr()
            self._written.setdefault(_last(excess, excess), _last(index, excess))
        witnesses: dict[Cond, list[Op]] = {}
        for op in [*trace.find(Trait.ACCESSES), *filter(_is_unused, comparisons)]:
            for cond in (mask_of(op) if op.is_a(Trait.ACCESSES) else op.result.as_cond()).conjuncts:
                if cond.kind == "lt" and cond.axes:
                    witnesses.setdefault(cond, []).append(op)
        #: The sizes that an index advances by or spans, as against the sizes of tensors.
        self._tile_sizes = {op.result.shape[0] for op in trace.find("arange") if op.result.shape}
        for cond, ops in witnesses.items():
            steps = (m for m, factor in cond.args[0].terms.items() if factor > 0 and len(m) == 2 and is_moving(m))
            self._tile_sizes.update(of_atom(each) for step in steps for each in step if _is_step(each, step))
            wrapped = (each for each in cond.args[0].factors() if each.kind == "mod" and not each.axes)
            self._tile_sizes.update(each.args[1] for each in wrapped if cond.args[0].terms.get((each,)) == 1)
            if self._is_wanted(cond):
                self._add(cond, ops)

    def is_tile_size(self, size: Expr) -> bool:
        """Smaller tiles are chosen to divide it, so a bound on it is only a precaution."""
        return size.constant is None and size in self._tile_sizes

    def on(self, pivot: Atom) -> list[Bound]:
        """The bounds on indices that hold an atom, with their axis moved to that of the atom."""
        if pivot not in self._moved:
            moves = {-1: min(pivot.axes)}
            self._moved[pivot] = [
                each._replace(excess=move_expr(each.excess, moves), position=move_expr(each.position, moves))
                if len(each.excess.axes) == 1 and -1 not in pivot.axes
                else each
                for each in self._by_pivot[_upright(pivot)]
            ]
        return self._moved[pivot]

    def _is_wanted(self, cond: Cond) -> bool:
        return any(each.axes and _upright(each) in self._by_pivot for each in cond.args[0].factors())

    def _add(self, cond: Cond, witnesses: list[Op]) -> None:
        whole, first = _last(cond.args[0], cond), witnesses[0]
        written = self._written.get(whole, ZERO).terms
        if first.is_a(Trait.ACCESSES) and first.given("boundary_check"):
            written = next((_last(each, cond) for each in indices_of(first) if each.axes == cond.axes), ZERO).terms
        for excess in _split(whole):
            index = Expr({m: f for m, f in excess.terms.items() if f > 0 and m and (m in written or is_moving(m))})
            limit = index - excess
            # `lane < row` is the edge of a triangle, not the end of a tensor.
            is_edge = len(index.terms) == 1 and any(map(_is_index, limit.factors()))
            for pivot in (each for each in index.factors() if each.axes and not limit.axes and not is_edge):
                known = self._by_pivot.get(_upright(pivot))
                if known is not None and INDEX_BOUNDS.allows(len(known) + 1):
                    known.append(Bound(excess, index, min(cond.axes), witnesses))


def _is_index(each: Atom) -> bool:
    """A program id or a loop's counter, or a digit of one."""
    whole = each.args[0].atom if each.kind in ("floordiv", "mod") else None
    return each.kind in _MOVING or (whole is not None and _is_index(whole))


def _is_step(factor: Atom, monomial: tuple[Atom, ...]) -> bool:
    return not is_moving([factor]) and not any(each.axes for each in monomial)


@lru_cache(maxsize=1024)
def _upright(pivot: Atom) -> Atom | None:
    return _last(of_atom(pivot), pivot).atom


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
