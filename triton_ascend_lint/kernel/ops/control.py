"""What the interpreter records of Python's own constructs; assertions and hints to the compiler."""

from __future__ import annotations

from functools import partial

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.checks import arguments, later, names, operands, python, retyping, shapes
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


_record = partial(describe, is_function=False)
_record("param call bool_chain", None, "", T.RECORDS)
_record("static_test", None, "", T.RECORDS, checks=(python.compared_with_none,))
_record("retype", None, "", T.RECORDS, checks=(retyping.same_type,))
# What `Machine.suspect` records.
for _name, _check in {
    "undefined": names.undefined,
    "foreign_call": names.foreign_call,
    "attribute": python.attribute,
    "bad_call": python.helper_arguments,
    "unsupported": python.unsupported,
    "redefinition": python.redefinition,
    "assigned_string": python.assigned_string,
    "short_tuple": python.short_tuple,
    "named_tuple": python.named_tuple,
    "wrapped_tuple": python.wrapped_tuple,
    "tuple_operand": operands.numbers(),
    "bare_number": python.bare_number,
    "bare_bound": python.bare_bound,
    "boxed_value": python.boxed_value,
    "early_return": later.early_return,
}.items():
    _record(_name, None, "", T.RECORDS, checks=(_check,))
_record("branch", None, "", T.EFFECT, checks=(python.condition,))
describe("jump compare_chain assign_chain assign_item called_dtype subscript", None, is_function=False)
describe("unknown", None, "", T.OPAQUE, is_function=False, checks=(python.gpu_descriptor,))
describe("range static_range parallel", None, "", T.LOOPS, is_function=False)
describe(
    "loop",
    None,
    "",
    T.RUN_TIME,
    T.EFFECT,
    is_function=False,
    at_run_time=("start", "stop", "step"),
    checks=(
        python.loop_source,
        arguments.constant_bounds,
        operands.numbers(),
        operands.no_pointers(),
        operands.integers(),
        shapes.rank_of(0),
    ),
)
describe("debug_barrier static_print compile_hint multibuffer scope", nothing)
describe("device_print", nothing, "", T.EFFECT)
_EVENT = (arguments.constants("event_id"), arguments.one_of("event_id", *range(16)))
describe(
    "sync_block_all",
    nothing,
    checks=(*_EVENT, arguments.one_of("mode", "all", "all_cube", "all_vector", "all_sub_vector")),
)
describe(
    "sync_block_set sync_block_wait",
    nothing,
    checks=(*_EVENT, *(arguments.one_of(each, "cube", "vector") for each in ("sender", "receiver"))),
)


@operation("scalar", "value", T.FOLDS, T.TYPES_LITERALS, is_function=False, range=lambda op, of: of(op.operand))
def _scalar(op: Op) -> Value:
    """A number that is assigned or returned becomes a scalar, which promotes where the literal did not."""
    scalar = op.operand.copy()
    scalar.constexpr, scalar.gate = False, None
    return scalar


@operation(
    "merge",
    "x y",
    T.REARRANGES,
    T.FOLDS,
    T.ONE_DTYPE,
    T.MOVABLE,
    is_function=False,
    padding=Padding.MERGED,
    checks=(later.chosen_pointer,),
)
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
_HINT = (arguments.needs("values"), arguments.constants("values"), shapes.one_entry_an_axis("values"))
_hint = partial(describe, padding=Padding.MOVED, checks=_HINT)
_hint("max_contiguous max_constancy", _unchanged, "input", T.VIEWS, T.MOVABLE)
_hint("multiple_of", _unchanged, "input", T.VIEWS, T.MOVABLE, assumes=_is_a_multiple)
describe("static_assert", nothing, "cond", assumes=_is_true, checks=(arguments.constants("cond"),))
describe("device_assert assume", nothing, "cond", assumes=_is_true)
