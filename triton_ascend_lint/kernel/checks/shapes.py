"""The shapes that operations take, and the sizes and axes that make shapes."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations, pairwise

from triton_ascend_lint.kernel.checks import sureness as sure
from triton_ascend_lint.kernel.checks.extents import Clash, clash, value_below
from triton_ascend_lint.kernel.checks.operands import operands_of
from triton_ascend_lint.kernel.checks.rejection import Check, Ground, Mend, Rejection, shape_text, spelled, type_text
from triton_ascend_lint.kernel.geometry import Extents
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.values import extents_of
from triton_ascend_lint.symbolic.arithmetic import product
from triton_ascend_lint.symbolic.expr import ONE, number
from triton_ascend_lint.target.platforms import MAX_TENSOR_LANES
from triton_ascend_lint.words import fault, words


def mismatch(found: Clash | None, problem: str, advice: str, *operands: Value) -> Rejection:
    """Without a clash, it is the ranks that differ."""
    cause = found.extents if found else operands[-1].op
    return Rejection(Ground.SHAPE, problem, advice, operands, cause=cause, is_certain=not found or found.is_certain)


def broadcast_clash(op: Op, a: Extents, b: Extents, stretching: str = "both") -> Clash | None:
    return clash(op, zip(reversed(a), reversed(b), strict=False), stretching)


def with_new_axes(
    rejection: Rejection, argument: str, shape: Extents, rank: int, fits: Callable[[Extents], bool]
) -> Rejection:
    """Name the index that makes an argument fit, where only one does."""
    ways = []
    for kept in combinations(range(rank), len(shape)) if 0 < len(shape) < rank <= 4 else ():
        if fits(tuple(shape[kept.index(axis)] if axis in kept else ONE for axis in range(rank))):
            ways.append("[" + ", ".join(":" if axis in kept else "None" for axis in range(rank)) + "]")
    if len(ways) != 1:
        return rejection
    advice = words("give the smaller one its missing axis with `{index}`", index=ways[0])
    return rejection._replace(help=advice, is_telling=True, mend=Mend(argument, suffix=ways[0]))


def broadcasts(*names: str) -> Check:
    def check(op: Op) -> Rejection | None:
        tiles = [(name, each) for name, each in op.args.items() if each.shape and (not names or name in names)]
        for first, second in combinations(tiles, 2):
            if first[1].shape != second[1].shape and (rejection := _apart(op, first, second)):
                return rejection
        return None

    return check


def _apart(op: Op, first: tuple[str, Value], second: tuple[str, Value]) -> Rejection | None:
    a, b = first[1], second[1]
    found = broadcast_clash(op, a.shape or (), b.shape or ())
    if found is None or not sure.has_shape(a, b):
        return None
    problem = fault(
        "no-broadcast",
        "the operands of {name} do not broadcast: {a} and {b}",
        name=spelled(op),
        a=type_text(a, found.facts),
        b=type_text(b, found.facts),
    )
    advice = words("axes are matched from the right: make each pair equal, or add an axis with `[:, None]`")
    (argument, small), (_, large) = sorted((first, second), key=lambda each: len(each[1].shape or ()))
    whole = large.shape or ()
    rejection = mismatch(found, problem, advice, a, b)
    return with_new_axes(
        rejection, argument, small.shape or (), len(whole), lambda each: not broadcast_clash(op, each, whole)
    )


def wrong_rank(op: Op, value: Value, wanted: str, only: str = "") -> Rejection | None:
    if not sure.has_shape(value):
        return None
    given = type_text(value, op.facts)
    problem = fault("wrong-rank", "{name} takes {wanted}, not {given}", name=spelled(op), wanted=wanted, given=given)
    advice = words("add an axis with `[:, None]`, or change the shape with `tl.reshape`")
    return mismatch(None, problem, advice, value)._replace(only=only)


def rank_of(rank: int, *names: str) -> Check:
    def check(op: Op) -> Rejection | None:
        odd = (each for _, each in operands_of(op, names) if each.shape is not None and len(each.shape) != rank)
        wanted = words("a {rank}-D tensor", rank=rank) if rank else words("scalars")
        return next(filter(None, (wrong_rank(op, each, wanted) for each in odd)), None)

    return check


def bad_axis(op: Op, value: Value, axis: object) -> Rejection | None:
    if not sure.has_shape(value):
        return None
    problem = fault("bad-axis", "{given} has no axis {axis}", given=type_text(value, op.facts), axis=axis)
    return mismatch(
        None, problem, words("axes count from 0, and a reduction removes the one that it runs along"), value
    )


def an_axis(name: str, default: int | None = None) -> Check:
    def check(op: Op) -> Rejection | None:
        if not op.inputs or op.inputs[0].shape is None or op.inputs[0].constexpr:
            return None
        value, axis, rank = op.inputs[0], op.option(name, default), len(op.inputs[0].shape)
        if op.given(name) is None and op.option("return_indices", False):
            problem = fault("bad-axis", "{name} needs an axis to return indices", name=spelled(op))
            return mismatch(None, problem, words("pass `axis=`"), value)
        if not rank and op.given(name) is None and op.is_a("sum", "max", "min"):
            return wrong_rank(op, value, words("a tensor"))
        return bad_axis(op, value, axis) if isinstance(axis, int) and not -rank <= axis < rank else None

    return check


def one_shape(op: Op) -> Rejection | None:
    """The tensors that one `tl.reduce` or scan combines."""
    for a, b in pairwise(op.operand.parts):
        found = clash(op, zip(a.shape or (), b.shape or (), strict=False))
        if sure.has_shape(a, b) and (found or len(a.shape or ()) != len(b.shape or ())):
            first, second = (type_text(each, found.facts if found else op.facts) for each in (a, b))
            problem = fault(
                "no-broadcast", "{name} needs one shape, but gets {a} and {b}", name=spelled(op), a=first, b=second
            )
            return mismatch(found, problem, words("give the two one shape"), a, b)
    return None


def last_axis(op: Op) -> Rejection | None:
    shape, axis = op.inputs[0].shape if op.inputs else None, op.option("dim")
    if shape and isinstance(axis, int) and 0 <= axis < len(shape) - 1 and sure.has_shape(op.operand):
        problem = fault("bad-axis", "{name} runs only along the last axis", name=spelled(op))
        return mismatch(None, problem, words("transpose the tile before and after"), op.operand)
    return None


def new_axes(op: Op) -> Rejection | None:
    """`x[:, None]` of a scalar, and `tl.expand_dims`."""
    value = op.operand
    if value.shape is None:
        return None
    if op.api:
        axes = [each.constant for each in op.args["axis"].parts]
        rank = len(value.shape) + len(axes)
        return next(
            (bad_axis(op, value, each) for each in axes if isinstance(each, int) and not -rank <= each < rank), None
        )
    if value.pointer and value.pointer.block:
        return wrong_rank(op, value, words("a tensor"))
    if value.constexpr and not value.types.reason and sure.is_constant(value):
        problem = fault("wrong-rank", "a `constexpr` cannot be indexed")
        return mismatch(None, problem, words("a number broadcasts as it is: remove the index"), value)
    # A `:` is skipped over, so one too many shows only when a new axis comes after it.
    rank = len(value.shape)
    for position, entry in enumerate(op.label.split(",")) if rank else ():
        if entry == "None" and rank < position:
            return bad_axis(op, value, position - 1)
        rank += entry == "None"
    return None


def bad_size(value: Value, advice: str, problem: str) -> Rejection:
    return Rejection(Ground.SHAPE, problem, advice, (value,), cause=value.expr, rests_on_launch=True)


def lane_range(op: Op) -> Rejection | None:
    start, end = op.args["start"], op.args["end"]
    if not start.constexpr or not end.constexpr:
        return None
    if (least := value_below(op, start.as_expr(), 0)) is not None:
        problem = fault("bad-size", "`tl.arange` cannot start at {start}", start=least)
        return bad_size(start, words("start at 0, and subtract from the result"), problem)
    if (lanes := value_below(op, end.as_expr() - start.as_expr(), 1)) is not None:
        problem = fault("bad-size", "`tl.arange` cannot make {count} lanes", count=lanes)
        return bad_size(end, words("its end must be greater than its start"), problem)
    return None


def listed_shape(op: Op) -> Rejection | None:
    given = op.args["shape"]
    if given.items is None and given.constexpr and given.expr is not None and not given.types.is_guess:
        problem = fault("bad-size", "the shape of {name} must be a tuple or a list", name=spelled(op))
        return bad_size(given, words("write `(size,)`"), problem)
    return None


def within_most_lanes(op: Op) -> Rejection | None:
    shape = op.result.shape
    if not shape or (len(shape) == 1 and not op.is_a("arange", "zeros", "full")):
        return None
    if any(each.shape == shape for each in op.inputs):
        return None
    # The autotuner skips a config that is too large, so it takes the least of them.
    lanes = op.facts.bounds(product(shape))[0]
    if lanes <= MAX_TENSOR_LANES or not sure.has_shape(op.result):
        return None
    problem = fault(
        "bad-size",
        "a tensor of {lanes} lanes is past the limit of {most}",
        lanes=f"{int(lanes):,}",
        most=f"{MAX_TENSOR_LANES:,}",
    )
    return bad_size(op.result, words("work on smaller tiles, in a loop"), problem)._replace(cause="most lanes")


def _to_shape(op: Op, found: Clash | None, advice: str) -> Rejection | None:
    value, facts = op.operand, found.facts if found else op.facts
    if not sure.has_shape(value, op.result):
        return None
    problem = fault(
        "bad-reshape",
        "{name} cannot make `{shape}` of {given}",
        name=spelled(op),
        shape=shape_text(op.result.shape or (), facts),
        given=type_text(value, facts),
    )
    return mismatch(found, problem, advice, value)


def same_lanes(op: Op) -> Rejection | None:
    old, new = op.operand.shape, op.result.shape
    found = clash(op, [(product(old), product(new))]) if old and new else None
    return found and _to_shape(op, found, words("keep the number of lanes"))


def stretches(op: Op) -> Rejection | None:
    old, new = op.operand.shape, op.result.shape
    if not old or new is None:
        return None
    found = broadcast_clash(op, old, new, "first") if len(old) == len(new) else None
    advice = words("the ranks must be equal, and only an axis of 1 can grow")
    return _to_shape(op, found, advice) if found or len(old) != len(new) else None


def permutation(op: Op) -> Rejection | None:
    value, dims = op.operand, op.args.get("dims")
    if value.shape is None:
        return None
    rank, order = len(value.shape), [each.constant for each in extents_of(dims) or ()] if dims else []
    if not dims and rank != 2:
        is_lenient = rank > 2 and op.api != ".T"
        return wrong_rank(op, value, words("a {rank}-D tensor", rank=2), "batched-trans" if is_lenient else "")
    if order and None not in order and set(order) != set(range(rank)) and sure.has_shape(value):
        given = type_text(value, op.facts)
        problem = fault("bad-axis", "{order} is no order of the axes of {given}", order=str(tuple(order)), given=given)
        return mismatch(None, problem, words("name each axis once, counting from 0"), value)
    return None


def pairs(op: Op) -> Rejection | None:
    shape = op.operand.shape
    found = clash(op, [(shape[-1], number(2))]) if shape else None
    if shape == () or (found and found.is_certain):
        return wrong_rank(op, op.operand, words("a tensor whose last axis has 2 lanes"))
    return None


def one_entry_an_axis(*names: str) -> Check:
    """For the lists of `tl.multiple_of`, the slices and the like."""

    def check(op: Op) -> Rejection | None:
        value = op.operand
        shape = value.shape
        if shape is None or value.constexpr:
            return None
        rank = max(len(shape), op.name == "multiple_of")
        for name, listed in operands_of(op, names):
            is_known = listed.items is not None or not listed.types.reason
            if is_known and len(listed.parts) != rank and sure.has_shape(value):
                return wrong_count(op, name, len(listed.parts), value)
        return None

    return check


def wrong_count(op: Op, argument: str, count: int, value: Value) -> Rejection:
    problem = fault(
        "wrong-rank",
        "`{argument}` has {count} entries, but needs one for each axis of {given}",
        argument=argument,
        count=count,
        given=type_text(value, op.facts),
    )
    return mismatch(None, problem, words("give one entry for each axis"), value)


def matrices(op: Op) -> Rejection | None:
    a, b, accumulator = op.args["input"], op.args["other"], op.given("acc")
    for each in (a, b):
        if each.shape is not None and len(each.shape) not in (2, 3):
            return wrong_rank(op, each, words("2-D or 3-D tensors"), "dot-of-4-axes" if len(each.shape) > 3 else "")
    if not a.shape or not b.shape:
        return None
    found = clash(op, [(a.shape[-1], b.shape[-2]), *zip(a.shape[:-2], b.shape[:-2], strict=False)])
    if (found or len(a.shape) != len(b.shape)) and sure.has_shape(a, b):
        facts = found.facts if found else op.facts
        problem = fault(
            "dot-shapes", "`tl.dot` cannot multiply {a} by {b}", a=type_text(a, facts), b=type_text(b, facts)
        )
        is_turned = len(a.shape) == len(b.shape) == 2 and a.shape[-1] == b.shape[-1]
        advice = words("it takes `[M, K]` and `[K, N]`")
        advice = words("transpose the second with `tl.trans`") if is_turned else advice
        return mismatch(found, problem, advice, a, b)._replace(is_telling=is_turned and a.shape != b.shape)
    if accumulator is None or accumulator.shape is None or not (made := op.result.shape):
        return None
    found = clash(op, zip(accumulator.shape, made, strict=True)) if len(made) == len(accumulator.shape) else None
    if (found or len(made) != len(accumulator.shape)) and sure.has_shape(a, b, accumulator):
        facts = found.facts if found else op.facts
        problem = fault(
            "dot-shapes",
            "`acc` is {given}, but the product is `{shape}`",
            given=type_text(accumulator, facts),
            shape=shape_text(made, facts),
        )
        return mismatch(found, problem, words("`acc` must have the very shape of the product"), accumulator)
    return None


def scaled_matrices(op: Op) -> Rejection | None:
    """fp4 packs two values in each lane, along an axis that options choose."""
    a, b, formats = op.args["lhs"], op.args["rhs"], [op.option(f"{each}_format") for each in ("lhs", "rhs")]
    if not a.shape or not b.shape or len(b.shape) < 2 or not {"fp16", "bf16", "e4m3", "e5m2"}.issuperset(formats):
        return None
    found = clash(op, [(a.shape[-1], b.shape[-2])])
    if found is None or not sure.has_shape(a, b):
        return None
    first, second = type_text(a, found.facts), type_text(b, found.facts)
    problem = fault("dot-shapes", "`tl.dot_scaled` cannot multiply {a} by {b}", a=first, b=second)
    return mismatch(found, problem, words("it takes `[M, K]` and `[K, N]`"), a, b)


def gathers(op: Op) -> Rejection | None:
    source, index, axis = op.args["src"], op.args["index"], op.option("axis")
    if not source.shape or index.shape is None or not isinstance(axis, int):
        return None
    rank = len(source.shape)
    others = [pair for at, pair in enumerate(zip(source.shape, index.shape, strict=False)) if at != axis % rank]
    found = clash(op, others) if len(index.shape) == rank else None
    if (found or len(index.shape) != rank) and sure.has_shape(source, index):
        a, b = (type_text(each, found.facts if found else op.facts) for each in (index, source))
        problem = fault("bad-index", "an index of {a} does not fit {b}", a=a, b=b)
        return mismatch(found, problem, words("the two must agree on every axis but `axis`"), source, index)
    return None
