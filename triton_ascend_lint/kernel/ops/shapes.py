"""Operations that rearrange lanes and leave their values alone."""

from __future__ import annotations

from functools import partial

from triton_ascend_lint.kernel.checks import arguments, later, operands
from triton_ascend_lint.kernel.checks import shapes as fit
from triton_ascend_lint.kernel.geometry import Shape, broadcast
from triton_ascend_lint.kernel.ops.elementwise import promoted
from triton_ascend_lint.kernel.ops.reductions import of_extreme
from triton_ascend_lint.kernel.ops.registry import Padding, operation
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait as T
from triton_ascend_lint.kernel.types import known
from triton_ascend_lint.kernel.values import extents_of, tuple_of
from triton_ascend_lint.symbolic.arithmetic import apply, product
from triton_ascend_lint.symbolic.axes import Moves, move_cond, move_expr
from triton_ascend_lint.symbolic.expr import ONE, ZERO, Expr, lane, number
from triton_ascend_lint.target.dtypes import BOOL

_view = partial(operation, padding=Padding.MOVED)
_OF_TENSOR = (operands.numbers("input", "x", "a"), operands.tensors("input", "x", "a"))
_NEW_SHAPE = (*_OF_TENSOR, arguments.constants("shape"), operands.integers("shape"))
_SLICE = (arguments.constants("sizes", "strides"), fit.one_entry_an_axis("offsets", "sizes", "strides"))
_SAME_RANK = (*_OF_TENSOR, fit.an_axis("dim"))


def _with_axes_moved(op: Op, value: Value, shape: Shape, moves: Moves) -> Value:
    result = Value(value.types, shape, pointer=value.pointer, constant=value.constant)
    still = all(moves.get(axis, axis) == axis for axis in value.axes)
    if value.cond is not None or (value.types == known(BOOL) and not value.pointer):
        result.cond = value.as_cond() if still else move_cond(value.as_cond(), moves)
    elif value.is_integral or value.pointer:
        result.expr = value.as_expr() if still else move_expr(value.as_expr(), moves)
    op.moves = {} if still else moves
    return result


def _shuffled(shape: Shape, first: Value, *others: Value) -> Value:
    """The lanes of some values, or some of them, in an order that is not followed."""
    return Value(first.types, shape, pointer=first.pointer, constant=None if others else first.constant)


def _reshaped(op: Op, value: Value, shape: Shape) -> Value:
    """What is known of each lane follows it to its new place."""
    if shape is None or value.shape is None:
        return _shuffled(shape, value)
    before, after = value.axes, Value(value.types, shape).axes
    if [value.shape[axis] for axis in before] != [shape[axis] for axis in after]:
        return _with_axes_moved(op, value, shape, _regrouping(before, value.shape, after, shape))
    return _with_axes_moved(op, value, shape, dict(zip(before, after, strict=True)))


def _regrouping(before: tuple[int, ...], old: tuple[Expr, ...], after: tuple[int, ...], new: tuple[Expr, ...]) -> Moves:
    """Leading and trailing axes keep their lanes. Those between share one flat position."""
    moves: dict[int, int | Expr] = {}
    sources, targets = list(before), list(after)
    for end in (0, -1):
        while len(sources) > 1 and len(targets) > 1 and old[sources[end]] == new[targets[end]]:
            source = sources.pop(end)
            moves[source] = targets.pop(end)
    extents = {axis: old[axis] for axis in sources}
    # `[rows, heads * D]` to `[rows * heads, D]` cuts each row into whole pieces, unless the numbers say otherwise.
    piece = new[targets[-1]] if len(sources) > 1 and len(targets) > 1 else ONE
    if piece != ONE and not apply("mod", old[sources[-1]], piece).constant:
        within, extents[sources[-1]] = lane(targets.pop(), piece), apply("floordiv", old[sources[-1]], piece)
    else:
        within, piece = ZERO, ONE
    flat = ZERO
    for axis in targets:
        flat = flat * new[axis] + lane(axis, new[axis])
    for axis in reversed(sources):
        position = flat if axis == sources[0] else apply("mod", flat, extents[axis])
        moves[axis] = position * piece + within if axis == sources[-1] else position
        flat = apply("floordiv", flat, extents[axis])
    return moves


def _indexed(op: Op, new_axes: list[bool]) -> Value:
    """`x[:, None]`: each entry says whether that position inserts an axis."""
    value = given = op.operand
    if value.shape is None:
        rank = new_axes.count(False)
        value = Value(value.types, tuple(Value(value.types).as_expr() for _ in range(rank)), pointer=value.pointer)
    shape = list(value.shape or ())
    for position, is_new in enumerate(new_axes):
        if is_new:
            shape.insert(position, ONE)
    result = _reshaped(op, value, tuple(shape))
    op.moves = op.moves if value is given else None
    return result


@_view(
    "expand_dims",
    "input axis",
    T.VIEWS,
    T.MOVABLE,
    checks=(operands.numbers("input"), arguments.constants("axis"), fit.new_axes),
)
def _expand_dims(op: Op) -> Value:
    if not op.api:
        return _indexed(op, [each == "None" for each in op.label.split(",")])
    value, axis = op.args["input"], op.args["axis"]
    axes = [each.constant for each in axis.items or (axis,)]
    if value.shape is None or not all(isinstance(each, int) for each in axes):
        return _shuffled(None, value)
    rank = len(value.shape) + len(axes)
    return _indexed(op, [position in axes or position - rank in axes for position in range(rank)])


@_view("reshape view", "input shape", T.VIEWS, checks=(*_NEW_SHAPE, fit.same_lanes))
def _reshape(op: Op) -> Value:
    return _reshaped(op, op.args["input"], extents_of(op.args["shape"]))


@_view("ravel", "x", T.VIEWS, checks=_OF_TENSOR)
def _ravel(op: Op) -> Value:
    return _reshaped(op, op.operand, None if op.operand.shape is None else (product(op.operand.shape),))


@_view(
    "broadcast_to",
    "input shape",
    T.REARRANGES,
    T.KEEPS_ZERO,
    T.MOVABLE,
    checks=(*_NEW_SHAPE, fit.stretches, fit.within_most_lanes),
)
def _broadcast_to(op: Op) -> Value:
    return _with_axes_moved(op, op.args["input"], extents_of(op.args["shape"]), {})


@_view("broadcast", "input other", T.REARRANGES, checks=(fit.broadcasts(),))
def _broadcast(op: Op) -> Value:
    a, b = op.args["input"], op.args["other"]
    return tuple_of([_with_axes_moved(op, each, broadcast(a.shape, b.shape), {}) for each in (a, b)])


@_view("trans permute", "input", T.VIEWS, checks=(*_OF_TENSOR, fit.permutation))
def _permute(op: Op) -> Value:
    value, dims = op.args["input"], op.args.get("dims")
    rank = len(value.shape or ())
    order = [each.constant for each in extents_of(dims) or ()] if dims else []
    order = order or [*range(rank - 2), rank - 1, rank - 2]
    sources = [each for each in order if each is not None]
    if value.shape is None or sorted(sources) != list(range(rank)):
        return _shuffled(None, value)
    moves = {source - rank: position - rank for position, source in enumerate(sources)}
    return _with_axes_moved(op, value, tuple(value.shape[source] for source in sources), moves)


@operation("split", "a", T.REARRANGES, padding=Padding.REDUCED, checks=(*_OF_TENSOR, fit.pairs))
def _split(op: Op) -> Value:
    value = op.operand
    op.moves = {axis: axis + 1 for axis in value.axes if axis != -1}
    return tuple_of([Value(value.types, value.shape and value.shape[:-1]) for _ in range(2)])


@_view(
    "join interleave",
    "",
    T.REARRANGES,
    T.ONE_DTYPE,
    checks=(arguments.needs("a", "b"), fit.broadcasts(), operands.one_dtype),
)
@_view(
    "cat",
    "",
    T.REARRANGES,
    T.ONE_DTYPE,
    checks=(arguments.needs("input", "other"), fit.rank_of(1), arguments.may_reorder, operands.one_dtype),
)
def _join(op: Op) -> Value:
    a, b = [*op.inputs, Value(known(BOOL), None), Value(known(BOOL), None)][:2]
    shape = broadcast(a.shape, b.shape)
    if op.name == "cat":
        shape = (a.shape[0] + b.shape[0], *a.shape[1:]) if a.shape and b.shape else None
    elif shape is not None:
        shape = (*shape, number(2)) if op.name == "join" or not shape else (*shape[:-1], shape[-1] * 2)
    result = _shuffled(shape, a, b)
    result.types = promoted(a, b) if a.constexpr or b.constexpr else a.types
    return result


@_view("flip", "", T.REARRANGES, checks=_SAME_RANK)
@_view("sort", "", T.PICKS, T.COMBINES, checks=(*_SAME_RANK, fit.last_axis, later.sorted_dtype))
@_view("bitonic_merge", "", T.PICKS)
@_view("insert_slice set_element", "", T.PICKS, T.ONE_DTYPE, checks=_SLICE)
def _same_shape(op: Op) -> Value:
    tensors = [each for each in op.inputs[:2] if not each.constexpr] or [Value(known(BOOL), None)]
    return _shuffled(tensors[0].shape, *tensors)


@_view("extract_slice", "ful sizes", T.PICKS, T.MOVABLE, checks=_SLICE)
def _extract_slice(op: Op) -> Value:
    return _shuffled(extents_of(op.args["sizes"]), op.operand)


@operation("get_element", "src", T.PICKS, checks=(fit.one_entry_an_axis("indice"),))
def _get_element(op: Op) -> Value:
    return Value(op.operand.types)


@_view(
    "gather",
    "src index",
    T.PICKS,
    checks=(arguments.needs("axis"), operands.integers("index"), operands.gathered, fit.an_axis("axis"), fit.gathers),
)
def _gather(op: Op) -> Value:
    return _shuffled(op.args["index"].shape, op.args["src"])


@_view("topk", "x k", T.PICKS, T.COMBINES, operators=("maximum",))
def _topk(op: Op) -> Value:
    shape, count = op.operand.shape, op.args["k"].as_expr()
    result = _shuffled(shape and (*shape[:-1], count), op.operand)
    if shape and shape[-1] != count:
        # Fewer lanes than there are come out of `tl.max`, which widens.
        result.types = of_extreme(op, result.types)
    return result
