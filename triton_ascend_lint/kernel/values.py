"""Make values, and read arguments as what their parameters need."""

from __future__ import annotations

from triton_ascend_lint.kernel.geometry import Shape
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.types import TypeRef, Types, known, unknown
from triton_ascend_lint.symbolic.conditions import TRUE, Cond, truth
from triton_ascend_lint.symbolic.expr import Expr, number
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import BOOL, INT32, INTEGERS
from triton_ascend_lint.words import words

NOT_A_NUMBER = unknown(words("it is not a number or a tensor"))


def literal(value: object) -> Value:
    if isinstance(value, bool):
        return Value(known(BOOL), cond=truth(value), constexpr=True, constant=value)
    if isinstance(value, (int, float)) and (dtype := promotion.of_literal(value)):
        return Value(
            known(dtype), expr=number(value) if isinstance(value, int) else None, constexpr=True, constant=value
        )
    if value is None:
        return Value(NOT_A_NUMBER, constexpr=True, absent=TRUE)
    return Value(NOT_A_NUMBER, constexpr=True, constant=value if isinstance(value, str) else None)


def constexpr_integer(expr: Expr) -> Value:
    return Value(known(INT32), expr=expr, constexpr=True) if expr.constant is None else literal(expr.constant)


def constexpr_test(cond: Cond) -> Value:
    return Value(known(BOOL), cond=cond, constexpr=True, constant=cond.constant)


def denoting(thing: object) -> Value:
    return Value(NOT_A_NUMBER, constexpr=True, denotes=thing)


def tuple_of(items: tuple[Value, ...] | list[Value]) -> Value:
    return Value(NOT_A_NUMBER, constexpr=True, items=tuple(items))


def unknown_value(reason: str, shape: Shape = None) -> Value:
    return Value(unknown(reason), shape)


def extents_of(value: Value) -> Shape:
    """A shape that is given as an argument."""
    if value.items is None:
        return (value.as_expr(),) if value.expr is not None and value.types.only in INTEGERS else None
    if len(value.items) == 1 and value.items[0].items is not None:
        return extents_of(value.items[0])
    return tuple(each.as_expr() for each in value.items)


def types_of(value: Value | None) -> Types:
    """A dtype that is given as an argument."""
    if value is not None and isinstance(value.denotes, TypeRef):
        return value.denotes.types
    return unknown(words("a dtype that no launch shows"))
