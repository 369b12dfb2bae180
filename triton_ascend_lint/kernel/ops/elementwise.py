"""Operators, `where`, `maximum` and `minimum`."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.checks import arguments, later, operands, python, shapes
from triton_ascend_lint.kernel.checks.rejection import Check
from triton_ascend_lint.kernel.geometry import Pointer, broadcast
from triton_ascend_lint.kernel.ops.registry import (
    OPERATIONS,
    Padding,
    RangeOf,
    Result,
    describe,
    operation,
    operator_of,
)
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.kernel.types import Types
from triton_ascend_lint.kernel.values import literal
from triton_ascend_lint.symbolic import arithmetic, ranges
from triton_ascend_lint.symbolic.conditions import Cond, compare, nonzero
from triton_ascend_lint.symbolic.expr import Expr, atom, number
from triton_ascend_lint.symbolic.ranges import NOT_NEGATIVE, UNBOUNDED, Range
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import BOOL, FP32, INTEGERS, DType
from triton_ascend_lint.target.ub_costs import Work
from triton_ascend_lint.words import words

Promotion = Callable[[bool, bool, DType, DType], DType | None]

_BOOL, _FP32 = types.known(BOOL), types.known(FP32)
#: The dtype of each operator's result, where that is not `promotion.common`.
_PROMOTIONS: dict[str, Promotion] = {}
#: At run time these round towards zero, unlike Python's.
#: Each comparison, as it reads with its operands swapped.
MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}


def promoted(a: Value, b: Value, rule: Promotion = promotion.common) -> Types:
    if (a.types.reason or b.types.reason) and any(each.types == _FP32 and not each.constexpr for each in (a, b)):
        return _FP32
    return types.combined(a.types, b.types, rule, a.constexpr, b.constexpr)


def binary(name: str, a: Value, b: Value) -> Value:
    constexpr = a.constexpr and b.constexpr
    folded = None
    if isinstance(a.constant, (int, float)) and isinstance(b.constant, (int, float)):
        folded = arithmetic.fold(name, a.constant, b.constant)
        if constexpr and folded is not None:
            return literal(folded)
    shape = broadcast(a.shape, b.shape)
    if name in arithmetic.COMPARISONS:
        return Value(_BOOL, shape, cond=_comparison(name, a, b), constexpr=constexpr, constant=folded)
    if a.pointer or b.pointer:
        base, offset = (a, b) if a.pointer else (b, a)
        expr = base.as_expr() - offset.as_expr() if name == "sub" else base.as_expr() + offset.as_expr()
        return Value(base.types, shape, expr if name in ("add", "sub") else None, pointer=base.pointer)
    rule = _PROMOTIONS.get(name, promotion.common)
    result = Value(promoted(a, b, rule), shape, constexpr=constexpr)
    if result.types == _BOOL and name in ("and", "mul", "or"):
        result.cond = a.as_cond() | b.as_cond() if name == "or" else a.as_cond() & b.as_cond()
    elif a.is_integral and b.is_integral and _is_exact(name, result.types):
        result.expr = (arithmetic.apply if constexpr else _at_run_time)(name, a.as_expr(), b.as_expr())
    result.constant = folded if name not in arithmetic.TRUNCATING else None
    return result


def _at_run_time(name: str, a: Expr, b: Expr) -> Expr:
    """`arithmetic.apply`, but that the quotient and the remainder of two numbers are rounded as a kernel's are."""
    if name not in arithmetic.TRUNCATING or a.constant is None or not b.constant:
        return arithmetic.apply(name, a, b)
    return number(int(arithmetic.fold_in_kernel(name, a.constant, b.constant) or 0))


def _is_exact(name: str, result: Types) -> bool:
    """Whether an operator gives a whole number for whole numbers, in whatever dtype they are held."""
    is_closed = not OPERATIONS[name].kinds.isdisjoint((T.ARITHMETIC, T.EXACT))
    return is_closed or (name not in ("div", "pow") and result.within(INTEGERS))


def _comparison(name: str, a: Value, b: Value) -> Cond:
    if name in ("eq", "ne") and isinstance(b.constant, int) and b.constant in (0, 1) and a.cond is not None:
        return a.cond if (name == "eq") == bool(b.constant) else ~a.cond
    if a.is_integral and b.is_integral:
        return compare(name, a.as_expr(), b.as_expr())
    if name in ("gt", "ge"):
        # An order between floats is written one way, so that it reads the same from either side.
        name, a, b = MIRRORED[name], b, a
    test = nonzero(atom("apply", "eq" if name == "ne" else name, a.as_expr(), b.as_expr()))
    return ~test if name == "ne" else test


def logical(name: str, a: Value, b: Value) -> Value:
    """`a and b`, `a or b`."""
    cond = a.as_cond() & b.as_cond() if name == "and" else a.as_cond() | b.as_cond()
    constexpr = a.constexpr and b.constexpr
    return Value(_BOOL, broadcast(a.shape, b.shape), cond=cond, constexpr=constexpr, constant=cond.constant)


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
        result.cond = ~value.as_cond()
    elif name == "neg" and isinstance(value.constant, float):
        result.constant = -value.constant
    elif name != "not" and value.is_integral:
        result.expr = -value.as_expr() - (name == "invert")
    return result


def _of_two(op: Op) -> Value:
    if len(op.inputs) < 2:
        return Value(types.unknown(words("an argument is missing")), None)
    a, b = op.inputs[:2]
    if op.label == "keyword" or op.name.startswith("logical_"):
        return logical(operator_of(op), a, b)
    result = binary(op.name, a, b)
    if op.name == "cdiv":
        built_in = types.combined(a.types, b.types, promotion.ceiling_division)
        written = promoted(Value(promoted(a, b), constexpr=result.constexpr), b, promotion.floor_division)
        differs = built_in != written and not written.reason and not result.constexpr
        result.types = written if differs and op.trace.uses("cdiv_is_written_in_triton") else built_in
    elif op.api.startswith("triton."):
        result.constexpr = False
    return result


def _pow(op: Op) -> Value:
    a, b = op.args["x"], op.args["y"]
    return Value(as_scalars(a, b), broadcast(a.shape, b.shape)) if op.api else binary("pow", a, b)


def as_scalars(a: Value, b: Value) -> Types:
    """The common dtype where a literal is made a scalar first, and so promotes the other operand."""
    return types.combined(a.types, b.types, promotion.common, False, False)


def _range_of_product(op: Op, of: RangeOf) -> Range:
    """A multiple of a square, such as `-0.5 * x * x`, has one sign."""
    (first, x), (second, y) = map(_unscaled, op.inputs[:2])
    is_square = x is y or (x.op is not None and x.op is y.op and x.part == y.part)
    sign = UNBOUNDED if not is_square else NOT_NEGATIVE if first * second >= 0 else ranges.negated(NOT_NEGATIVE)
    return ranges.meet(ranges.times(*map(of, op.inputs[:2])), sign)


def _unscaled(value: Value) -> tuple[float, Value]:
    op = value.op
    if op and op.name == "neg":
        return -1, op.operand
    for factor, other in (op.inputs, op.inputs[::-1]) if op and op.name == "mul" else ():
        if isinstance(factor.constant, (int, float)):
            return factor.constant, other
    return 1, value


def is_magnitude(op: Op) -> bool:
    """`tl.maximum(x, -x)`, or `tl.maximum(tl.max(x), -tl.min(x))`."""
    for plain, negated in (op.inputs[:2], op.inputs[1::-1]) if op.name == "maximum" and op.inputs[1:] else ():
        inner = negated.op.operand if negated.op and negated.op.name == "neg" else None
        if inner and inner.op and plain.op and (plain.op.name, inner.op.name) == ("max", "min"):
            return plain.op.operand is inner.op.operand
        if inner is plain:
            return True
    return False


def _range_of_maximum(op: Op, of: RangeOf) -> Range:
    found = ranges.binary("maximum", of(op.inputs[0]), of(op.inputs[:2][-1]))
    return ranges.meet(found, NOT_NEGATIVE) if is_magnitude(op) else found


_BROADCAST = (shapes.broadcasts(), shapes.within_most_lanes)
#: What every operation on numbers, lane by lane, asks of its operands.
LANE_WISE = (operands.numbers(), operands.no_pointers(), *_BROADCAST)
_PROMOTING = (*LANE_WISE, operands.literal_fits)
_DIVIDING = (*_PROMOTING, operands.one_signedness)
_ON_BITS = (*_PROMOTING, operands.integers())


def _unless_keyword(check: Check) -> Check:
    """`and` and `or` take whatever can be true or false."""
    return lambda op: None if op.label == "keyword" else check(op)


def _operators(
    names: str, *traits: T, rule: Promotion = promotion.common, result: Result = _of_two, **details: Any
) -> None:
    details = {"is_function": False, "padding": Padding.COMPUTED, "checks": _PROMOTING, **details}
    for name in names.split():
        _PROMOTIONS[name] = rule
        describe(name, result, "x y" if name == "pow" else "x", *traits, operators=(name,), **details)


_arithmetic = partial(_operators, is_function=True, work=Work.ARITHMETIC)
_arithmetic("add", T.FOLDS, T.ARITHMETIC, T.ADDS, T.IN_ADDRESS, T.COMMUTES)
_arithmetic("sub", T.FOLDS, T.ARITHMETIC, T.ADDS, T.IN_ADDRESS, T.NO_COMBINER)
_arithmetic("mul", T.FOLDS, T.ARITHMETIC, T.IN_ADDRESS, T.COMMUTES, range=_range_of_product)
_DIVISION = (T.FOLDS, T.DIVIDES, T.MOVABLE, T.NO_COMBINER)
_operators("div", *_DIVISION, T.WIDENS_HALVES, T.KEEPS_ZERO, rule=promotion.true_division, checks=_DIVIDING)
_operators("floordiv", *_DIVISION, rule=promotion.floor_division, checks=(*_DIVIDING, operands.integers(folds=True)))
_operators("mod", *_DIVISION, T.WIDENS_HALVES, rule=promotion.remainder, checks=_DIVIDING)
_operators(
    "cdiv",
    T.FOLDS,
    T.DIVIDES,
    T.COUNTS,
    is_function=True,
    checks=(arguments.needs("div"), *LANE_WISE, operands.integers(only="float-cdiv")),
)
_operators("lt le gt ge", T.FOLDS, T.ORDERS, checks=LANE_WISE)
_operators("eq ne", T.FOLDS, T.COMPARES, checks=LANE_WISE)
_operators(
    "and or",
    *(T.FOLDS, T.BITWISE, T.LOGIC, T.IN_ADDRESS, T.COMMUTES, T.MOVABLE),
    rule=promotion.bitwise,
    checks=(
        *_BROADCAST,
        *(_unless_keyword(each) for each in _ON_BITS if each not in _BROADCAST),
        operands.tensor_first,
    ),
)
_operators(
    "xor", T.FOLDS, T.BITWISE, T.LOGIC, T.COMMUTES, rule=promotion.bitwise, checks=(*_ON_BITS, operands.tensor_first)
)
_operators("shl", T.FOLDS, T.BITWISE, T.COMPUTES, T.IN_ADDRESS, rule=promotion.bitwise, checks=_ON_BITS)
_operators("shr", T.FOLDS, T.BITWISE, T.COMPUTES, rule=promotion.bitwise, checks=_ON_BITS)
_operators("matmul", T.FOLDS, checks=(python.unsupported,))
_operators(
    "pow",
    T.ONE_DTYPE,
    result=_pow,
    is_function=True,
    range=lambda op, of: NOT_NEGATIVE if op.args["y"].constant == 2 else UNBOUNDED,
)
_extreme = partial(
    _operators,
    rule=promotion.extreme,
    is_function=True,
    work=Work.EXTREME,
    checks=(arguments.needs("y"), *LANE_WISE, operands.no_masks),
)
_EXTREME = (T.FOLDS, T.COMPUTES, T.EXACT, T.WIDENS_HALVES, T.TYPES_LITERALS, T.IN_ADDRESS, T.COMMUTES, T.MOVABLE)
_extreme("maximum", *_EXTREME, range=_range_of_maximum)
_extreme("minimum", *_EXTREME, T.DAMPS)
for _name in ("and", "or"):
    describe(
        f"logical_{_name}",
        _of_two,
        "x y",
        T.LOGIC,
        T.MOVABLE,
        padding=Padding.COMPUTED,
        operators=(_name,),
        checks=_BROADCAST,
    )


@operation(
    "addptr",
    "x y",
    T.MOVABLE,
    is_function=False,
    padding=Padding.UNDEFINED,
    at_run_time=("x", "y"),
    checks=(operands.numbers(), operands.offset, *_BROADCAST),
)
def _offset_pointer(op: Op) -> Value:
    return binary(op.label, op.args["x"], op.args["y"])


def _of_one(op: Op) -> Value:
    return unary(op.name, op.operand)


_sign = partial(describe, is_function=False, padding=Padding.COMPUTED)
_sign(
    "neg",
    _of_one,
    "x",
    *(T.FOLDS, T.COMPUTES, T.EXACT, T.KEEPS_ZERO, T.IN_ADDRESS, T.MOVABLE),
    on_number=lambda x: -x,
    checks=(operands.numbers(), operands.no_pointers(), operands.not_loaded_bool),
    range=lambda op, of: ranges.negated(of(op.operand)),
)
_sign(
    "not invert",
    _of_one,
    "x",
    T.FOLDS,
    T.BITWISE,
    T.LOGIC,
    T.IN_ADDRESS,
    on_number=lambda x: not x,
    checks=(operands.no_pointers(), operands.integers(folds=True)),
)


def _range_of_choice(where: Op, of: RangeOf, limits: Mapping[Value, Range] | None = None, depth: int = 3) -> Range:
    """`tl.where(x > 127, 127, x)` is a clamp: each side is limited by what the condition says of it."""
    test, found = where.inputs[0].op, []
    for holds, side in zip((True, False), where.inputs[1:3], strict=False):
        known = dict(limits or {})
        if test and test.is_a(T.ORDERS) and isinstance(bound := test.inputs[1].constant, (int, float)):
            half = (-math.inf, bound) if holds == (test.name in ("lt", "le")) else (bound, math.inf)
            known[test.operand] = ranges.meet(known.get(test.operand, UNBOUNDED), half)
        made = side.op
        own = _range_of_choice(made, of, known, depth - 1) if made and made.name == "where" and depth else of(side)
        if made and made.name == "neg":
            own = ranges.meet(own, ranges.negated(known.get(made.operand, UNBOUNDED)))
        found.append(ranges.meet(own, known.get(side, UNBOUNDED)))
    return ranges.hull(found)


@operation(
    "where",
    "condition x y",
    T.SELECTS,
    T.NO_COMBINER,
    padding=Padding.SELECTED,
    range=_range_of_choice,
    at_run_time=("condition", "x", "y"),
    work=Work.CHOICE,
    checks=(operands.numbers(), operands.like_sides, *_BROADCAST, operands.literal_fits, later.chosen_pointer),
)
def _where(op: Op) -> Value:
    condition, a, b = op.args["condition"], op.args["x"], op.args["y"]
    result = Value(promoted(a, b), broadcast(condition.shape, broadcast(a.shape, b.shape)))
    test = condition.as_cond()
    if a.pointer and b.pointer:
        result.types, result.pointer = a.types, Pointer(a.pointer.bases | b.pointer.bases)
    if result.types == _BOOL and not result.pointer:
        result.cond = (test & a.as_cond()) | (~test & b.as_cond())
    elif a.is_integral and b.is_integral:
        result.expr = arithmetic.select(test, a.as_expr(), b.as_expr())
    return result


def _in_steps(op: Op) -> Value:
    """Apply the operators one after another. A literal is made a scalar first."""
    first, *others = operands = [op.args[name].copy() for name in OPERATIONS[op.name].required]
    for each in operands:
        each.constexpr = False
    result = first
    for name, other in zip(OPERATIONS[op.name].operators, others, strict=True):
        result = binary(name, result, other)
    if op.name in ("fdiv", "div_rn"):
        result.types = first.types if op.name == "fdiv" else promoted(first, others[0])
    return result


_compound = partial(describe, padding=Padding.COMPUTED, checks=LANE_WISE)
_compound(
    "clamp",
    _in_steps,
    "x min max",
    *(T.EXACT, T.DAMPS, T.TYPES_LITERALS, T.MOVABLE),
    operators=("maximum", "minimum"),
    work=Work.LONG,
    checks=(*LANE_WISE, operands.floats(together=True)),
)
_compound(
    "fma",
    _in_steps,
    "x y z",
    T.ARITHMETIC,
    operators=("mul", "add"),
    checks=(*LANE_WISE, operands.floats(together=True)),
)
_compound("div_rn div_rz fast_dividef", _in_steps, "x y", T.DIVIDES, operators=("div",))
_compound("fdiv", _in_steps, "x y", T.DIVIDES, operators=("div",), checks=(*LANE_WISE, operands.floats()))
