"""How the compiler reads an address: along which axes its lanes are evenly spaced, and how far apart."""

from __future__ import annotations

from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.folding import converts_freely, is_run_time, is_scalar, is_unrolled
from triton_ascend_lint.symbolic.expr import ONE, Expr
from triton_ascend_lint.target.dtypes import FLOATS


class Step(NamedTuple):
    """From one lane to the next along an axis."""

    #: None when the compiler does not see them evenly spaced, and so loops over them.
    size: Expr | None
    #: The scalars that it was multiplied by.
    factors: tuple[Value, ...] = ()
    #: What made it uneven.
    cause: Op | None = None

    @property
    def is_run_time(self) -> bool:
        return any(map(is_run_time, self.factors))


#: By axis, counted from the right. Empty when all lanes are the same, and None when tal cannot tell.
Steps = dict[int, Step] | None


class Addresses:
    """`follow` is given each operation in turn."""

    def __init__(self) -> None:
        self._steps: dict[Op, Steps] = {}
        self._carried: set[Op] = set()

    def steps(self, value: Value) -> Steps:
        return {} if is_scalar(value) else self._steps.get(value.op) if value.op else None

    def is_carried(self, value: Value) -> bool:
        """Whether it comes from a tile that a loop hands on."""
        return value.op in self._carried

    def follow(self, op: Op, chosen: Value | None) -> None:
        """`chosen` is the operand that it is known to give back, if any."""
        if is_scalar(op.result):
            return
        self._steps[op] = self.steps(chosen) if chosen else self._of(op)
        is_carried = op.name == "carry" and not chosen and not is_unrolled(op.loops[-1])
        if is_carried or (self._carried and any(map(self.is_carried, [chosen] if chosen else op.inputs))):
            self._carried.add(op)

    def _of(self, op: Op) -> Steps:
        result, name = op.result, op.name
        if name == "arange":
            return dict.fromkeys(result.axes, Step(ONE))
        if op.is_a(Trait.WINDOWS):
            return _of_window(op)
        if op.is_a(Trait.CREATES):
            return {}
        if name == "load":
            return {} if self.steps(op.args["pointer"]) == {} else _uneven(op, result.axes)
        if not op.inputs or op.is_a(Trait.OPAQUE) or (first := self.steps(op.inputs[0])) is None:
            return None
        if name in ("advance", "broadcast_to"):
            return first
        if name == "cast":
            is_free = converts_freely(op)
            return first if is_free or not first else None if is_free is None else _uneven(op, first, first)
        if name == "carry":
            is_regular = result.expr is not None or (result.pointer and result.pointer.block)
            return first if is_regular or (first and all(each.cause for each in first.values())) else None
        if op.is_a(Trait.VIEWS):
            return _of_view(op, first)
        if op.is_a(Trait.COMBINES, Trait.REARRANGES) and name != "merge":
            return _uneven(op, result.axes) if first and result.shape is not None and not result.items else None
        operands = [each for each in map(self.steps, op.inputs) if each is not None]
        return _of_lane_wise(op, operands) if len(operands) == len(op.inputs) else None


def _of_lane_wise(op: Op, operands: list[dict[int, Step]]) -> Steps:
    name, axes = op.name, {axis for each in operands for axis in each}
    if name == "addptr" and op.inputs[1].types.within(FLOATS):
        # It does not compile.
        return None
    if len(operands) == 2:
        first, second = operands
        if name == "add" or (name == "addptr" and op.label != "sub"):
            return {axis: _sum(first.get(axis), second.get(axis)) for axis in axes}
        if name == "addptr":
            # The offset is negated, and then added.
            return {**first, **_uneven(op, second, *operands)}
        if name == "sub" and not second and not any(each.cause for each in first.values()):
            return first
        if name == "mul" and not (first and second):
            factor = op.inputs[bool(first)]
            return {axis: _scaled(step, factor) for axis, step in (first or second).items()}
        if name == "mod" and op.inputs[1].constant == 1:
            return {}
    if name == "merge" and not any(step.cause for each in operands for step in each.values()):
        return None
    return _uneven(op, axes, *operands)


def _of_view(op: Op, steps: dict[int, Step]) -> Steps:
    if not steps or op.result.shape is None:
        return steps and None
    if op.name != "expand_dims" and (op.moves != {} or op.result.shape != op.operand.shape):
        return _uneven(op, op.result.axes, dict.fromkeys(op.result.axes, _worst(list(steps.values()))))
    if op.moves is None:
        return None
    moved = {op.moves.get(axis, axis): step for axis, step in steps.items()}
    return {axis: step for axis, step in moved.items() if isinstance(axis, int)}


def _uneven(op: Op, axes: tuple[int, ...] | set[int] | dict[int, Step], *operands: dict[int, Step]) -> dict[int, Step]:
    """An axis that was uneven before keeps its cause."""
    own = Step(None, (), op)
    return {axis: _worst([*(each[axis] for each in operands if axis in each), own]) for axis in axes}


def _worst(steps: list[Step]) -> Step:
    """The first that is uneven, unless one is loaded: no other spelling mends that."""
    return max(steps, key=lambda each: 0 if each.cause is None else 2 if each.cause.name == "load" else 1)


def _sum(a: Step | None, b: Step | None) -> Step:
    if a and b and a.size is not None and b.size is not None:
        return Step(a.size + b.size, tuple(dict.fromkeys(a.factors + b.factors)))
    return _worst([each for each in (a, b) if each])


def _scaled(step: Step, factor: Value) -> Step:
    # The launcher passes a 1 as a constant.
    if step.size is None or (size := factor.as_expr()) == ONE:
        return step
    return Step(step.size * size, step.factors if factor.constexpr else (*step.factors, factor))


def _of_window(op: Op) -> Steps:
    strides, order = (given.items if (given := op.given(name)) else None for name in ("strides", "order"))
    if not strides or not order or [each.constant for each in order] != list(range(len(strides)))[::-1]:
        return None
    return {axis: _scaled(Step(ONE), each) for axis, each in enumerate(strides, -len(strides))}
