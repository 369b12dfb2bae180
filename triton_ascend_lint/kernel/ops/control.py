"""What the interpreter records of Python's own constructs; assertions and hints to the compiler."""

from __future__ import annotations

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.merge import joined
from triton_ascend_lint.kernel.ops.registry import Padding, describe, operation
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.kernel.values import literal
from triton_ascend_lint.symbolic import arithmetic
from triton_ascend_lint.symbolic.conditions import TRUE, Cond, equal
from triton_ascend_lint.symbolic.expr import ZERO
from triton_ascend_lint.symbolic.ranges import UNBOUNDED


def nothing(op: Op) -> Value:
    return literal(None)


describe("param call static_test bool_chain retype", None, "", T.RECORDS, is_function=False)
describe("branch jump compare_chain assign_chain assign_item called_dtype subscript", None, is_function=False)
describe("unknown", None, "", T.OPAQUE, is_function=False)
describe("range static_range parallel", None, "", T.LOOPS, is_function=False)
describe("loop", None, "", T.RUN_TIME, is_function=False, at_run_time=("start", "stop", "step"))
describe("debug_barrier static_print device_print compile_hint multibuffer scope", nothing)
describe("sync_block_all sync_block_set sync_block_wait", nothing)


@operation("scalar", "value", T.FOLDS, T.TYPES_LITERALS, is_function=False, range=lambda op, of: of(op.operand))
def _scalar(op: Op) -> Value:
    """A number that is assigned or returned becomes a scalar, which promotes where the literal did not."""
    scalar = op.operand.copy()
    scalar.constexpr, scalar.gate = False, None
    return scalar


@operation("merge", "x y", T.REARRANGES, T.FOLDS, T.ONE_DTYPE, is_function=False, padding=Padding.MERGED)
def _merge(op: Op) -> Value:
    assert op.result.gate
    return joined(op.result.gate[0], op.args["x"], op.args["y"])


@operation(
    "carry",
    "initial",
    T.REARRANGES,
    T.ONE_DTYPE,
    T.RUN_TIME,
    is_function=False,
    padding=Padding.CARRIED,
    range=UNBOUNDED,
    at_run_time=("initial", "update"),
)
def _carry(op: Op) -> Value:
    return Value(types.either(op.operand.types, op.args.get("update", op.operand).types), op.result.shape)


def _unchanged(op: Op) -> Value:
    value, op.moves = op.operand.copy(), {}
    value.gate = None
    if value.items is not None:
        value.items = tuple(each.copy() for each in value.items)
    return value


def _is_a_multiple(op: Op) -> Cond:
    value, step = op.operand, op.inputs[-1].expr
    return equal(arithmetic.apply("mod", value.expr, step), ZERO) if value.shape == () and value.expr and step else TRUE


def _is_true(op: Op) -> Cond:
    test = op.operand.as_cond()
    return TRUE if test.axes else test


describe("constexpr", _unchanged, "input", padding=Padding.MOVED)
describe("max_contiguous max_constancy", _unchanged, "input", T.VIEWS, padding=Padding.MOVED)
describe("multiple_of", _unchanged, "input", T.VIEWS, padding=Padding.MOVED, assumes=_is_a_multiple)
describe("static_assert device_assert assume", nothing, "cond", assumes=_is_true)
