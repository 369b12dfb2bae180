"""Operations that rearrange lanes and leave their values alone."""

from __future__ import annotations

from triton_ascend_lint.kernel import padding
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.ops.elementwise import promoted
from triton_ascend_lint.kernel.ops.registry import operation
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.types import known, mapped
from triton_ascend_lint.kernel.values import Shape, Value, broadcast, extents_of, tuple_of
from triton_ascend_lint.symbolic.arithmetic import apply, product
from triton_ascend_lint.symbolic.axes import Moves, move_cond, move_expr
from triton_ascend_lint.symbolic.expr import ONE, ZERO, Expr, lane, number
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import BOOL

#: The operations whose result holds only values of their tensor operands, and a branch or a loop passing one on.
REARRANGING = frozenset({
    "expand_dims", "reshape", "view", "ravel", "trans", "permute", "broadcast_to", "broadcast", "split", "join", "cat",
    "interleave", "flip", "sort", "gather", "extract_slice", "insert_slice", "get_element", "multiple_of",
    "max_contiguous", "max_constancy", "merge", "carry",
})  # fmt: skip


def _with_axes_moved(value: Value, shape: Shape, moves: Moves) -> Value:
    result = Value(value.types, shape, pointer=value.pointer, constant=value.constant)
    still = all(moves.get(axis, axis) == axis for axis in value.axes)
    if value.cond is not None or (value.types == known(BOOL) and not value.pointer):
        result.cond = value.as_cond() if still else move_cond(value.as_cond(), moves)
    elif value.is_integral or value.pointer:
        result.expr = value.as_expr() if still else move_expr(value.as_expr(), moves)
    result.padding = value.padding if still else padding.moved(value.padding, moves)
    return result


def _shuffled(shape: Shape, *values: Value, all_kept: bool = True) -> Value:
    """The lanes of `values`, or some of them, in an order that is not followed."""
    first = values[0]
    result = Value(first.types, shape, pointer=first.pointer, constant=first.constant if len(values) == 1 else None)
    if pads := [pad for each in values for pad in each.padding]:
        result.padding = padding.rearranged(pads, Value(known(BOOL), shape).as_cond(), all_kept)
    return result


def reshaped(value: Value, shape: Shape) -> Value:
    """What is known of each lane follows it to its new place."""
    if shape is None or value.shape is None:
        return _shuffled(shape, value)
    before, after = value.axes, Value(value.types, shape).axes
    if [value.shape[axis] for axis in before] != [shape[axis] for axis in after]:
        return _with_axes_moved(value, shape, _regrouping(before, value.shape, after, shape))
    return _with_axes_moved(value, shape, dict(zip(before, after, strict=True)))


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


def indexed(value: Value, new_axes: list[bool]) -> Value:
    """`x[:, None]`: each entry says whether that position inserts an axis."""
    if value.shape is None:
        rank = new_axes.count(False)
        value = Value(value.types, tuple(Value(value.types).as_expr() for _ in range(rank)), pointer=value.pointer)
    shape = list(value.shape or ())
    for position, is_new in enumerate(new_axes):
        if is_new:
            shape.insert(position, ONE)
    return reshaped(value, tuple(shape))


@operation("expand_dims", "input", "axis")
def _expand_dims(m: Machine, op: Op) -> Value:
    value, axis = op.args["input"], op.args["axis"]
    axes = [each.constant for each in axis.items or (axis,)]
    if value.shape is None or not all(isinstance(each, int) for each in axes):
        return _shuffled(None, value)
    rank = len(value.shape) + len(axes)
    return indexed(value, [position in axes or position - rank in axes for position in range(rank)])


@operation("reshape view", "input", "shape")
def _reshape(m: Machine, op: Op) -> Value:
    return reshaped(op.args["input"], extents_of(op.args["shape"]))


@operation("ravel", "x")
def _ravel(m: Machine, op: Op) -> Value:
    return reshaped(op.operand, None if op.operand.shape is None else (product(op.operand.shape),))


@operation("broadcast_to", "input", "shape")
def _broadcast_to(m: Machine, op: Op) -> Value:
    return _with_axes_moved(op.args["input"], extents_of(op.args["shape"]), {})


@operation("broadcast", "input", "other")
def _broadcast(m: Machine, op: Op) -> Value:
    a, b = op.args["input"], op.args["other"]
    return tuple_of([_with_axes_moved(each, broadcast(a.shape, b.shape), {}) for each in (a, b)])


@operation("trans permute", "input")
def _permute(m: Machine, op: Op) -> Value:
    value, dims = op.args["input"], op.args.get("dims")
    rank = len(value.shape or ())
    order = [each.constant for each in extents_of(dims) or ()] if dims else []
    order = order or [*range(rank - 2), rank - 1, rank - 2]
    sources = [each for each in order if each is not None]
    if value.shape is None or sorted(sources) != list(range(rank)):
        return _shuffled(None, value)
    moves = {source - rank: position - rank for position, source in enumerate(sources)}
    return _with_axes_moved(value, tuple(value.shape[source] for source in sources), moves)


@operation("split", "a")
def _split(m: Machine, op: Op) -> Value:
    value = op.operand
    halves = [Value(value.types, value.shape and value.shape[:-1]) for _ in range(2)]
    for half in halves:
        half.padding = padding.moved(
            padding.across(value, [-1], summing=False), {axis: axis + 1 for axis in value.axes}
        )
    return tuple_of(halves)


@operation("join interleave cat")
def _join(m: Machine, op: Op) -> Value:
    a, b = [*op.inputs, Value(known(BOOL), None), Value(known(BOOL), None)][:2]
    shape = broadcast(a.shape, b.shape)
    if op.name == "cat":
        shape = (a.shape[0] + b.shape[0], *a.shape[1:]) if a.shape and b.shape else None
    elif shape is not None:
        shape = (*shape, number(2)) if op.name == "join" or not shape else (*shape[:-1], shape[-1] * 2)
    result = _shuffled(shape, a, b)
    result.types = promoted("where", a, b) if a.constexpr or b.constexpr else a.types
    return result


@operation("flip sort bitonic_merge insert_slice set_element")
def _same_shape(m: Machine, op: Op) -> Value:
    tensors = [each for each in op.inputs[:2] if not each.constexpr] or [Value(known(BOOL), None)]
    return _shuffled(tensors[0].shape, *tensors, all_kept=op.name == "flip")


@operation("extract_slice", "ful", "sizes")
def _extract_slice(m: Machine, op: Op) -> Value:
    return _shuffled(extents_of(op.args["sizes"]), op.operand, all_kept=False)


@operation("get_element", "src")
def _get_element(m: Machine, op: Op) -> Value:
    return Value(op.operand.types)


@operation("gather", "src", "index")
def _gather(m: Machine, op: Op) -> Value:
    return _shuffled(op.args["index"].shape, op.args["src"], all_kept=False)


@operation("topk", "x", "k")
def _topk(m: Machine, op: Op) -> Value:
    shape, count = op.operand.shape, op.args["k"].as_expr()
    result = _shuffled(shape and (*shape[:-1], count), op.operand, all_kept=False)
    if shape and shape[-1] != count:
        # Fewer lanes than there are come out of `tl.max`, which widens.
        result.types = mapped(result.types, promotion.reduction, "max", m.release)
    return result
