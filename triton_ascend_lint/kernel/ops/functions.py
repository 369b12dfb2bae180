"""Math functions from `tl`, `tl.math` and libdevice, and random numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.checks import operands
from triton_ascend_lint.kernel.geometry import Shape, broadcast
from triton_ascend_lint.kernel.ops.elementwise import LANE_WISE, as_scalars
from triton_ascend_lint.kernel.ops.registry import OPERATIONS, Padding, RangeOf, describe, operation
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.kernel.values import constexpr_integer, tuple_of, types_of
from triton_ascend_lint.symbolic import arithmetic, ranges
from triton_ascend_lint.symbolic.ranges import NOT_NEGATIVE, Range
from triton_ascend_lint.target.dtypes import BITS, BOOL, FP32, INT32, NUMBER, UINT32, UINT64, DType
from triton_ascend_lint.target.ub_costs import Work


def on_number(name: str, x: float) -> float | None:
    """What an operation of one operand makes of a number; None when that is not known."""
    function = OPERATIONS[name].on_number
    try:
        return function(x) if function else None
    except (ValueError, OverflowError):
        return None


def _common_shape(values: Iterable[Value]) -> Shape:
    shape: Shape = ()
    for each in values:
        shape = broadcast(shape, each.shape)
    return shape


def _as_float(dtype: DType) -> DType:
    return FP32 if dtype == NUMBER else dtype


def _of_one(op: Op) -> Value:
    value = op.operand
    result = Value(types.mapped(value.types, _as_float), value.shape)
    if isinstance(value.constant, (int, float)):
        result.constant = on_number(op.name, value.constant)
    if op.name == "abs" and value.expr is not None:
        result.types, result.expr = value.types, arithmetic.apply("maximum", value.expr, -value.expr)
    return result


def _in_fp32(op: Op) -> Value:
    """libdevice builds these from steps that widen, and does not narrow the result again."""
    return Value(op.operand.types if op.operand.types.reason else types.known(FP32), op.operand.shape)


def _function(names: str, function: Callable[[float], float] | None, *traits: T, **details: Any) -> None:
    checks = (
        (*LANE_WISE, operands.float_constant) if {T.MATH, T.EXPONENTIAL, T.ROUNDS}.intersection(traits) else LANE_WISE
    )
    describe(
        names, _of_one, "x", *traits, padding=Padding.COMPUTED, on_number=function, **{"checks": checks, **details}
    )


def _logarithm(function: Callable[[float], float]) -> Callable[[float], float]:
    return lambda x: function(x) if x else -math.inf


def _rounded(op: Op, of: RangeOf) -> Range:
    (low, high), up = of(op.operand), math.floor if op.name == "floor" else math.ceil
    return math.floor(low) if math.isfinite(low) else low, up(high) if math.isfinite(high) else high


_function("exp fast_expf", math.exp, T.EXPONENTIAL, T.NO_COMBINER, range=NOT_NEGATIVE)
_function("exp2", lambda x: 2.0**x, T.EXPONENTIAL, T.NO_COMBINER, range=NOT_NEGATIVE)
_function("log fast_logf", _logarithm(math.log), T.MATH, T.RISING, T.DAMPS, T.NO_COMBINER)
_function("log2 fast_log2f", _logarithm(math.log2), T.MATH, T.RISING, T.DAMPS, T.NO_COMBINER)
_function("sqrt sqrt_rn", math.sqrt, T.MATH, T.RISING, T.KEEPS_ZERO, T.NO_COMBINER, range=NOT_NEGATIVE)
_function("rsqrt", lambda x: 1 / math.sqrt(x) if x else math.inf, T.MATH, range=NOT_NEGATIVE, work=Work.QUOTIENT)
_function(
    "sigmoid",
    lambda x: (1 + math.tanh(x / 2)) / 2,
    T.MATH,
    T.RISING,
    T.DAMPS,
    range=(0, 1),
    work=Work.LONG,
    checked_as="exp",
    checks=LANE_WISE,
)
_function("tanh fast_tanhf", math.tanh, T.MATH, T.RISING, T.DAMPS, range=(-1, 1), work=Work.QUOTIENT)
_function("relu", lambda x: max(x, 0), T.COMPUTES, range=NOT_NEGATIVE)
_function("abs", abs, T.COMPUTES, T.EXACT, T.KEEPS_ZERO, range=lambda op, of: ranges.magnitude(of(op.operand)))
_function("round rint nearbyint", round, T.ROUNDS, range=_rounded)
_function("exp10 log10 tan asin atan asinh acosh atanh erfc erfinv reciprocal gamma lgamma cyl_bessel_i0", None, T.MATH)
_function("ilogb", None, T.MATH)
for _name in ("sin", "cos", "erf"):
    _function(_name, getattr(math, _name), T.MATH, range=(-1, 1), work=Work.APPROXIMATED)
for _name in ("expm1", "log1p"):
    _function(_name, getattr(math, _name), T.MATH)
for _name in ("floor", "ceil"):
    _function(_name, getattr(math, _name), T.ROUNDS, T.RISING, T.MOVABLE, range=_rounded)
_function("trunc", math.trunc, T.ROUNDS, T.RISING, range=_rounded)
describe("acos cosh sinh", _in_fp32, "x", T.MATH, padding=Padding.COMPUTED)


def _of_two(op: Op) -> Value:
    a, b = op.args["x"], op.args["y"]
    return Value(a.types if op.name == "nextafter" else as_scalars(a, b), broadcast(a.shape, b.shape))


describe(
    "atan2 hypot fmod copysign nextafter",
    _of_two,
    "x y",
    T.MATH,
    T.ONE_DTYPE,
    padding=Padding.UNDEFINED,
    checks=LANE_WISE,
)
describe("ldexp", _of_two, "x y", T.MATH, padding=Padding.UNDEFINED)
describe("umulhi", _of_two, "x y", padding=Padding.UNDEFINED, checks=LANE_WISE)


def _giving(dtype: DType) -> Callable[[Op], Value]:
    return lambda op: Value(types.known(dtype), op.operand.shape)


describe("isnan isinf isfinited finitef", _giving(BOOL), "x", padding=Padding.UNDEFINED, checks=(operands.floats(),))
describe("signbit", _giving(BOOL), "x", padding=Padding.UNDEFINED)
describe("float_as_int", _giving(INT32), "x", padding=Padding.UNDEFINED)
describe("uint_to_uniform_float", _giving(FP32), "x", padding=Padding.UNDEFINED)


@operation("next_power_of_2", "n")
def _next_power_of_2(op: Op) -> Value:
    return constexpr_integer(arithmetic.next_power_of_2(op.operand.as_expr()))


def _random_bits(counter: DType) -> DType:
    return UINT64 if BITS[counter] == 64 else UINT32


@operation("rand", "seed", T.RANDOM, range=(0, 1))
@operation("randn randint rand4x randn4x randint4x philox", "seed", T.RANDOM)
def _random(op: Op) -> Value:
    counter = op.args.get("offset") or op.args.get("offsets") or op.args.get("c0") or op.operand
    raw = op.name.startswith(("randint", "philox"))
    kind = types.mapped(counter.types, _random_bits) if raw else types.known(FP32)
    shape = _common_shape(each for each in op.inputs if each is counter or each.is_tensor)
    if op.name.endswith(("4x", "philox")):
        return tuple_of([Value(kind, shape) for _ in range(4)])
    return Value(kind, shape)


@operation("pair_uniform_to_normal", "u1 u2", checks=LANE_WISE)
@operation("swizzle2d", "i j size_i size_j size_g")
def _pair(op: Op) -> Value:
    shape = _common_shape(op.inputs[:2])
    return tuple_of([Value(types.known(INT32 if op.name == "swizzle2d" else FP32), shape) for _ in range(2)])


@operation("inline_asm_elementwise", "args dtype", T.OPAQUE)
def _inline_assembly(op: Op) -> Value:
    shape, dtype = _common_shape(op.args["args"].items or ()), op.args["dtype"]
    results = [Value(types_of(each), shape) for each in dtype.parts]
    return results[0] if dtype.items is None else tuple_of(results)
