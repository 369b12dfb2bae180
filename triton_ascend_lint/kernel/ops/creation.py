"""Values that come from no other tensor."""

from __future__ import annotations

from functools import partial

from triton_ascend_lint.kernel.checks import arguments, operands, shapes
from triton_ascend_lint.kernel.geometry import Shape
from triton_ascend_lint.kernel.ops.registry import operation
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.kernel.types import Types, known
from triton_ascend_lint.kernel.values import extents_of, literal, types_of
from triton_ascend_lint.symbolic.expr import ONE, atom, lane
from triton_ascend_lint.target.dtypes import BOOL, INT32


@operation(
    "program_id num_programs",
    "axis",
    T.RUN_TIME,
    checks=(arguments.constants("axis"), arguments.one_of("axis", 0, 1, 2)),
)
def _grid_position(op: Op) -> Value:
    axis, launch = op.option("axis"), op.trace.launch
    if not isinstance(axis, int):
        return Value(known(INT32))
    count = atom("programs", axis)
    if launch and launch.grid is not None:
        count = launch.grid[axis] if 0 <= axis < len(launch.grid) else ONE
    return Value(known(INT32), expr=count if op.name == "num_programs" else atom("pid", axis, count))


@operation("sub_vec_id sub_vec_num")
def _vector_core(op: Op) -> Value:
    return Value(known(INT32), constexpr=op.name == "sub_vec_num")


@operation(
    "arange",
    "start end",
    T.COUNTS,
    T.MOVABLE,
    sized_by="end",
    checks=(
        arguments.constant_bounds,
        operands.numbers(),
        operands.integers(),
        shapes.lane_range,
        shapes.within_most_lanes,
    ),
)
def _arange(op: Op) -> Value:
    start = op.args["start"].as_expr()
    extent = op.args["end"].as_expr() - start
    return Value(known(INT32), (extent,), expr=start + lane(-1, extent))


def _filled(types: Types, shape: Shape, fill: Value) -> Value:
    result = Value(types, shape, constant=fill.constant)
    if types == known(BOOL):
        result.cond = fill.as_cond()
    elif result.is_integral and fill.is_integral:
        result.expr = fill.as_expr()
    return result


_NEW_TILE = (
    arguments.constants("shape"),
    operands.integers("shape"),
    operands.a_dtype("dtype"),
    shapes.listed_shape,
    shapes.within_most_lanes,
)
_creating = partial(operation, sized_by="shape", at_run_time=("value",))


@_creating("zeros", "shape dtype", T.CREATES, T.STATES_DTYPE, checks=_NEW_TILE)
@_creating(
    "full",
    "shape dtype",
    T.CREATES,
    T.STATES_DTYPE,
    checks=(
        arguments.needs("value"),
        *_NEW_TILE,
        operands.numbers("value"),
        operands.fill_value,
        shapes.rank_of(0, "value"),
    ),
)
def _full(op: Op) -> Value:
    return _filled(types_of(op.args["dtype"]), extents_of(op.args["shape"]), op.args.get("value") or literal(0))


@operation("zeros_like", "input", T.CREATES, T.EXACT, checks=(operands.numbers(), operands.tensors()))
def _zeros_like(op: Op) -> Value:
    return _filled(op.operand.types, op.operand.shape, literal(0))
