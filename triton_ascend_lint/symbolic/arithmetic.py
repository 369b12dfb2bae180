"""The one constant evaluator: operators on numbers and on symbolic integers, for host code and kernels alike."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import MAX_BITS, ONE, ZERO, Expr, atom, number
from triton_ascend_lint.symbolic.ranges import risen

COMPARISONS = frozenset({"lt", "le", "gt", "ge", "eq", "ne"})
TRUNCATING = ("floordiv", "mod")
#: For each operator, the right operand that leaves the left one as it is.
NEUTRAL = {**dict.fromkeys(("add", "sub", "or", "xor", "shl", "shr"), 0), "mul": 1, "div": 1, "floordiv": 1}

OPERATOR_SIGNS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "div": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "shl": "<<",
    "shr": ">>",
    "and": "&",
    "or": "|",
    "xor": "^",
    "neg": "-",
    "invert": "~",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
}
OPERATOR_NAMES: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "shl",
    ast.RShift: "shr",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.And: "and",
    ast.Or: "or",
    ast.MatMult: "matmul",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Is: "is",
    ast.IsNot: "is_not",
    ast.In: "in",
    ast.NotIn: "not_in",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
    ast.Not: "not",
}
#: `x.__lshift__(4)` is `x << 4`.
OPERATOR_METHODS = {
    **{f"__{name}__": name for name in ("add", "sub", "mul", "floordiv", "mod", "and", "or", "xor", *COMPARISONS)},
    "__truediv__": "div",
    "__lshift__": "shl",
    "__rshift__": "shr",
}
_ON_NUMBERS: dict[str, Callable[[Any, Any], Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "floordiv", "mod", "pow", "xor")},
    **{name: getattr(operator, name) for name in COMPARISONS},
    "div": operator.truediv,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "and": operator.and_,
    "or": operator.or_,
    "maximum": max,
    "minimum": min,
    "cdiv": lambda a, b: -(-a // b),
}


def fold(operation: str, a: float, b: float) -> float | None:
    """The result for two numbers, or None when it is an error or too large to be worth computing."""
    if operation in ("pow", "shl") and isinstance(b, int) and b > MAX_BITS:
        return None
    try:
        result = _ON_NUMBERS[operation](a, b)
    except (KeyError, ArithmeticError, TypeError, ValueError):
        return None
    if isinstance(result, int):
        return result if result.bit_length() <= MAX_BITS else None
    return result if isinstance(result, float) else None


def fold_in_kernel(operation: str, a: float, b: float) -> float | None:
    """As `fold`, but at run time a quotient is rounded towards zero, and a remainder has the dividend's sign."""
    if operation not in TRUNCATING or (a < 0) == (b < 0):
        return fold(operation, a, b)
    opposite = fold(operation, -a, b)
    return opposite and -opposite


def stops_at(operation: str, left: Cond) -> Cond:
    """When `left and right`, or `left or right`, gives its left operand."""
    return left if operation == "or" else ~left


def apply(operation: str, a: Expr, b: Expr) -> Expr:
    """An operation whose result is an integer."""
    if operation == "add":
        return a + b
    if operation == "sub":
        return a - b
    if operation == "mul":
        return a * b
    if a.constant is not None and b.constant is not None:
        folded = fold(operation, a.constant, b.constant)
        if isinstance(folded, int):
            return number(folded)
    if operation in ("shl", "shr") and b.constant is not None and 0 <= b.constant < 64:
        return apply("mul" if operation == "shl" else "floordiv", a, number(1 << b.constant))
    if operation == "shl" and a == ONE and (bits := b.atom) and bits.kind == "apply" and bits.args[0] == "bit_length":
        return next_power_of_2(bits.args[1] + 1)
    if operation in ("floordiv", "cdiv", "mod"):
        return _divide(operation, a, b)
    if operation in ("minimum", "maximum"):
        return a if a == b else atom(operation[:3], *sorted((a, b), key=hash))
    return atom("apply", operation, a, b)


def _divide(operation: str, a: Expr, b: Expr) -> Expr:
    if (exact := a.divided_by(b)) is not None:
        return ZERO if operation == "mod" else exact
    if operation == "floordiv" and len((rounded_up := a - b + 1).terms) < len(a.terms):
        return _divide("cdiv", rounded_up, b)
    return atom(operation, a, b)


def next_power_of_2(a: Expr) -> Expr:
    if a.constant is not None:
        return number(risen("pow2", a.constant))
    return a if a.atom and a.atom.kind == "pow2" else atom("pow2", a)


def bit_length(a: Expr) -> Expr:
    return atom("apply", "bit_length", a) if a.constant is None else number(a.constant.bit_length())


def select(test: Cond, a: Expr, b: Expr) -> Expr:
    if test.constant is not None:
        return a if test.constant else b
    return a if a == b else atom("select", test, a, b)


def as_integer(test: Cond) -> Expr:
    return select(test, ONE, ZERO)


def product(factors: list[Expr] | tuple[Expr, ...]) -> Expr:
    total = ONE
    for factor in factors:
        total = total * factor
    return total
