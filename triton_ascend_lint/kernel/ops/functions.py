"""Math functions from `tl`, `tl.math` and libdevice; random numbers; compiler hints and assertions."""

from __future__ import annotations

from collections.abc import Iterable

from triton_ascend_lint.kernel import padding, types
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.ops.registry import operation
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.values import Shape, Value, broadcast, constexpr_integer, literal, tuple_of, types_of
from triton_ascend_lint.symbolic import arithmetic
from triton_ascend_lint.symbolic.conditions import equal
from triton_ascend_lint.symbolic.expr import ZERO
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import BITS, BOOL, FP32, INT32, NUMBER, UINT32, UINT64, DType

#: libdevice builds these from steps that widen, and does not narrow the result again.
_WORK_IN_FP32 = frozenset({"acos", "cosh", "sinh"})


def _common_shape(values: Iterable[Value]) -> Shape:
    shape: Shape = ()
    for each in values:
        shape = broadcast(shape, each.shape)
    return shape


def _as_float(name: str, dtype: DType) -> DType:
    return FP32 if dtype == NUMBER or name in _WORK_IN_FP32 else dtype


@operation(
    "exp exp2 exp10 expm1 log log2 log10 log1p sqrt sqrt_rn rsqrt sin cos tan tanh sinh cosh asin acos atan asinh acosh"
    " atanh erf erfc erfinv floor ceil round rint nearbyint trunc sigmoid relu reciprocal gamma lgamma cyl_bessel_i0"
    " fast_expf fast_logf fast_log2f fast_tanhf abs ilogb",
    "x",
)
def _of_one(m: Machine, op: Op) -> Value:
    value = op.operand
    result = Value(types.mapped(value.types, _as_float, op.name), value.shape, padding=padding.unary(op.name, value))
    if isinstance(value.constant, (int, float)):
        result.constant = padding.evaluate(op.name, value.constant)
    if op.name == "abs" and value.expr is not None:
        result.types, result.expr = value.types, arithmetic.apply("maximum", value.expr, -value.expr)
    return result


@operation("pow atan2 hypot fmod copysign nextafter ldexp umulhi", "x", "y")
def _of_two(m: Machine, op: Op) -> Value:
    a, b = op.args["x"], op.args["y"]
    pads = padding.binary("pow", a, b) if op.name == "pow" else padding.undefined_in((a, b))
    # A literal is made a scalar first, so it promotes the other operand.
    kind = types.combined(a.types, b.types, promotion.binary, "add", False, False)
    return Value(a.types if op.name == "nextafter" else kind, broadcast(a.shape, b.shape), padding=pads)


@operation("isnan isinf isfinited finitef signbit float_as_int uint_to_uniform_float", "x")
def _classify(m: Machine, op: Op) -> Value:
    dtype = {"float_as_int": INT32, "uint_to_uniform_float": FP32}.get(op.name, BOOL)
    return Value(types.known(dtype), op.operand.shape, padding=padding.undefined_in([op.operand]))


@operation("softmax", "x")
def _softmax(m: Machine, op: Op) -> Value:
    return Value(op.operand.types, op.operand.shape)


@operation("next_power_of_2", "n")
def _next_power_of_2(m: Machine, op: Op) -> Value:
    return constexpr_integer(arithmetic.next_power_of_2(op.operand.as_expr()))


def _random_bits(counter: DType) -> DType:
    return UINT64 if BITS[counter] == 64 else UINT32


@operation("rand randn randint rand4x randn4x randint4x philox", "seed")
def _random(m: Machine, op: Op) -> Value:
    counter = op.args.get("offset") or op.args.get("offsets") or op.args.get("c0") or op.operand
    raw = op.name.startswith(("randint", "philox"))
    kind = types.mapped(counter.types, _random_bits) if raw else types.known(FP32)
    shape = _common_shape(each for each in op.inputs if each is counter or each.is_tensor)
    if op.name.endswith(("4x", "philox")):
        return tuple_of([Value(kind, shape) for _ in range(4)])
    return Value(kind, shape)


@operation("pair_uniform_to_normal swizzle2d")
def _pair(m: Machine, op: Op) -> Value:
    shape = _common_shape(op.inputs[:2])
    return tuple_of([Value(types.known(INT32 if op.name == "swizzle2d" else FP32), shape) for _ in range(2)])


@operation("inline_asm_elementwise", "args", "dtype")
def _inline_assembly(m: Machine, op: Op) -> Value:
    shape = _common_shape(op.args["args"].items or ())
    dtype = op.args["dtype"]
    return (
        tuple_of([Value(types_of(each), shape) for each in dtype.items])
        if dtype.items
        else Value(types_of(dtype), shape)
    )


@operation("multiple_of max_contiguous max_constancy constexpr", "input")
def _unchanged(m: Machine, op: Op) -> Value:
    value = op.operand.copy()
    value.gate = None
    if op.name == "multiple_of" and value.shape == () and value.expr and (step := op.inputs[-1].expr):
        m.facts = m.facts.assume(equal(arithmetic.apply("mod", value.expr, step), ZERO))
    if value.items is not None:
        value.items = tuple(each.copy() for each in value.items)
    return value


@operation("static_assert device_assert assume", "cond")
def _assume(m: Machine, op: Op) -> Value:
    test = op.operand.as_cond()
    if not test.axes:
        m.facts = m.facts.assume(test)
    return literal(None)


@operation(
    "debug_barrier static_print device_print compile_hint multibuffer scope"
    " sync_block_all sync_block_set sync_block_wait"
)
def _no_result(m: Machine, op: Op) -> Value:
    return literal(None)
