"""Operators, `where`, `maximum` and `minimum`."""

from __future__ import annotations

from triton_ascend_lint.kernel import padding, types
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.ops.registry import operation
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.types import Types
from triton_ascend_lint.kernel.values import Pointer, Value, broadcast, literal
from triton_ascend_lint.symbolic import arithmetic
from triton_ascend_lint.symbolic.conditions import Cond, compare, nonzero
from triton_ascend_lint.symbolic.expr import atom
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import BOOL, FLOATS, FP32, INT32, INTEGERS, NUMBER, DType

_BOOL, _FP32 = types.known(BOOL), types.known(FP32)
_EXACT_FOR_ANY_NUMBER = ("add", "sub", "mul", "maximum", "minimum")
# An order between floats is written as `lt` or `le`, so that it reads the same from either side.
_MIRRORED = {"gt": "lt", "ge": "le"}


def promoted(name: str, a: Value, b: Value) -> Types:
    if (a.types.reason or b.types.reason) and any(each.types == _FP32 and not each.constexpr for each in (a, b)):
        return _FP32
    return types.combined(a.types, b.types, promotion.binary, name, a.constexpr, b.constexpr)


def binary(name: str, a: Value, b: Value) -> Value:
    constexpr = a.constexpr and b.constexpr
    folded = None
    if isinstance(a.constant, (int, float)) and isinstance(b.constant, (int, float)):
        folded = arithmetic.fold(name, a.constant, b.constant)
        if constexpr and folded is not None:
            return literal(folded)
    shape = broadcast(a.shape, b.shape)
    if name in promotion.COMPARISONS:
        # A literal in a comparison is made a scalar first, so the types differ from arithmetic, but not the result.
        result = Value(_BOOL, shape, cond=_comparison(name, a, b), constexpr=constexpr, constant=folded)
    elif a.pointer or b.pointer:
        return _offset_pointer(name, a, b)
    else:
        result = Value(promoted(name, a, b), shape, constexpr=constexpr)
        if result.types == _BOOL and name in ("and", "mul", "or"):
            result.cond = a.as_cond() | b.as_cond() if name == "or" else a.as_cond() & b.as_cond()
        elif a.is_integral and b.is_integral and _is_exact(name, result.types):
            result.expr = arithmetic.apply(name, a.as_expr(), b.as_expr())
        # Triton's `//` and `%` round towards zero, unlike Python's.
        result.constant = folded if name not in ("floordiv", "mod") else None
    result.padding = padding.binary(name, a, b)
    return result


def _is_exact(name: str, result: Types) -> bool:
    return name in _EXACT_FOR_ANY_NUMBER or (name not in ("div", "pow") and result.within(INTEGERS))


def _comparison(name: str, a: Value, b: Value) -> Cond:
    if name in ("eq", "ne") and isinstance(b.constant, int) and b.constant in (0, 1) and a.cond is not None:
        return a.cond if (name == "eq") == bool(b.constant) else ~a.cond
    if a.is_integral and b.is_integral:
        return compare(name, a.as_expr(), b.as_expr())
    if name in _MIRRORED:
        name, a, b = _MIRRORED[name], b, a
    test = nonzero(atom("apply", "eq" if name == "ne" else name, a.as_expr(), b.as_expr()))
    return ~test if name == "ne" else test


def _offset_pointer(name: str, a: Value, b: Value) -> Value:
    base, offset = (a, b) if a.pointer else (b, a)
    result = Value(base.types, broadcast(a.shape, b.shape), pointer=base.pointer)
    result.expr = base.as_expr() - offset.as_expr() if name == "sub" else base.as_expr() + offset.as_expr()
    if a.padding or b.padding:
        result.padding = padding.undefined_in((a, b))
    return result


def logical(name: str, a: Value, b: Value) -> Value:
    """`a and b`, `a or b`."""
    cond = a.as_cond() & b.as_cond() if name == "and" else a.as_cond() | b.as_cond()
    constexpr = a.constexpr and b.constexpr
    result = Value(_BOOL, broadcast(a.shape, b.shape), cond=cond, constexpr=constexpr, constant=cond.constant)
    result.padding = padding.binary(name, a, b)
    return result


def unary(name: str, value: Value) -> Value:
    """`neg`, `invert` and `not`."""
    if value.constexpr and isinstance(value.constant, (int, float)):
        known = value.constant
        return literal(not known if name == "not" else -known if name == "neg" else ~int(known))
    result = Value(value.types, value.shape, constexpr=value.constexpr)
    if name == "not" and (value.constexpr or not value.types.within(INTEGERS)):
        result.types = _BOOL
    elif name != "neg" and value.op and value.op.name == "load" and value.op.operand.types == _BOOL:
        # What a bool pointer gives is int8, but is turned back for these two.
        result.types = _BOOL
    if name != "neg" and result.types == _BOOL:
        name, result.cond = "not", ~value.as_cond()
    elif name == "neg" and isinstance(value.constant, float):
        result.constant = -value.constant
    elif name != "not" and value.is_integral:
        result.expr = -value.as_expr() - (name == "invert")
    result.padding = padding.unary(name, value)
    return result


@operation("maximum minimum add cdiv", "x")
def _binary_function(m: Machine, op: Op) -> Value:
    if len(op.inputs) < 2:
        return Value(types.unknown("an argument is missing"), None)
    a, b = op.inputs[:2]
    result = binary(op.name, a, b)
    if op.name == "cdiv":
        # Literals become scalars first, and a quotient of floats is cast back to the dtype of the dividend.
        result.types = types.combined(a.types, b.types, _cdiv_dtype)
    elif result.constexpr and op.api.startswith("triton."):
        result.constexpr = False
    return result


def _cdiv_dtype(a: DType, b: DType) -> DType | None:
    if a in FLOATS or b in FLOATS:
        return a
    return promotion.common(INT32 if a == NUMBER else a, INT32 if b == NUMBER else b, False, False)


@operation("logical_and logical_or", "x", "y")
def _logical_method(m: Machine, op: Op) -> Value:
    return logical(op.name.removeprefix("logical_"), op.args["x"], op.args["y"])


@operation("where", "condition", "x", "y")
def _where(m: Machine, op: Op) -> Value:
    condition, a, b = op.args["condition"], op.args["x"], op.args["y"]
    result = Value(promoted("where", a, b), broadcast(condition.shape, broadcast(a.shape, b.shape)))
    test = condition.as_cond()
    if a.pointer and b.pointer:
        result.types, result.pointer = a.types, Pointer(a.pointer.bases | b.pointer.bases)
    if result.types == _BOOL and not result.pointer:
        result.cond = (test & a.as_cond()) | (~test & b.as_cond())
    elif a.is_integral and b.is_integral:
        result.expr = arithmetic.select(test, a.as_expr(), b.as_expr())
    result.padding = padding.selected(condition, a, b, m.facts)
    return result


@operation("clamp", "x", "min", "max")
def _clamp(m: Machine, op: Op) -> Value:
    return binary("minimum", binary("maximum", _as_scalar(op.args["x"]), op.args["min"]), op.args["max"])


def _as_scalar(value: Value) -> Value:
    scalar = value.copy()
    scalar.constexpr = False
    return scalar


@operation("fma", "x", "y", "z")
def _fma(m: Machine, op: Op) -> Value:
    x, y, z = (_as_scalar(op.args[name]) for name in "xyz")
    return binary("add", binary("mul", x, y), z)


@operation("fdiv div_rn div_rz fast_dividef", "x", "y")
def _divide(m: Machine, op: Op) -> Value:
    a, b = _as_scalar(op.args["x"]), _as_scalar(op.args["y"])
    result = binary("div", a, b)
    if op.name == "fdiv":
        result.types = a.types
    elif op.name == "div_rn":
        result.types = promoted("add", a, b)
    return result
