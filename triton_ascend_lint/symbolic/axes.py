"""Move the tensor axes that an expression or a condition varies along, as `x[:, None]` and `tl.reshape` do."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from triton_ascend_lint.symbolic.conditions import Cond, all_of, any_of, compare
from triton_ascend_lint.symbolic.expr import ZERO, Atom, Expr, data, lane, of_atom

#: For each axis that moves, the axis that it becomes, or else its position in terms of the new lanes.
Moves = Mapping[int, int | Expr]


def move_expr(expr: Expr, moves: Moves) -> Expr:
    return expr.substitute(lambda each: _move_atom(each, moves) if each.axes else None) if expr.axes else expr


def move_cond(cond: Cond, moves: Moves) -> Cond:
    if not cond.axes:
        return cond
    if cond.kind in ("and", "or"):
        return (all_of if cond.kind == "and" else any_of)(move_cond(each, moves) for each in cond.args)
    return compare(cond.kind, move_expr(cond.args[0], moves), ZERO)


def _move_atom(each: Atom, moves: Moves) -> Expr:
    if each.kind == "lane":
        target = moves.get(each.args[0], each.args[0])
        return target if isinstance(target, Expr) else lane(target, each.args[1])
    if each.kind == "data":
        targets = [moves.get(axis, axis) for axis in each.args[1:]]
        axes = (axis for target in targets for axis in (sorted(target.axes) if isinstance(target, Expr) else [target]))
        return data(each.args[0], tuple(dict.fromkeys(axes)))
    args = [_move(arg, moves) for arg in each.args]
    return of_atom(Atom(each.kind, tuple(sorted(args, key=hash) if each.kind in ("min", "max") else args)))


def _move(arg: Any, moves: Moves) -> Any:
    return move_expr(arg, moves) if isinstance(arg, Expr) else move_cond(arg, moves) if isinstance(arg, Cond) else arg
