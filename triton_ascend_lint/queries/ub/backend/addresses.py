"""How the compiler reads the address and the mask of an access. It goes by their spelling, not by their values."""

from __future__ import annotations

from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.ub.folding import is_run_time
from triton_ascend_lint.symbolic.expr import ONE, Expr
from triton_ascend_lint.target.dtypes import INTEGERS


class Step(NamedTuple):
    """From one lane to the next along an axis."""

    #: None when they are not evenly spaced, so that the compiler loops over them.
    size: Expr | None
    is_run_time: bool = False


#: By axis, counted from the right. None when tal cannot tell what the compiler makes of the value.
Steps = dict[int, Step] | None
_UNEVEN = Step(None)


class Addresses:
    """`follow` is given each operation in turn."""

    def __init__(self) -> None:
        self._steps: dict[Op, Steps] = {}
        self._unread: set[Op] = set()
        self._starting: set[Op] = set()

    def steps(self, value: Value) -> Steps:
        is_scalar = value.shape == () and not (value.pointer and value.pointer.block)
        return {} if is_scalar else self._steps.get(value.op) if value.op else None

    def is_dropped(self, mask: Value) -> bool:
        """Whether it is sure to be more than bounds on the lanes, so that the compiler copies them all and selects."""
        return mask.op in self._unread

    def has_start(self, mask: Value) -> bool:
        """Whether it may leave out the first lanes, so that the copy begins inside its buffer."""
        return mask.op in self._starting

    def follow(self, op: Op, chosen: Value | None) -> None:
        """`chosen` is the operand that it is known to give back, if any."""
        result = op.result
        if result.shape == () and not (result.pointer and result.pointer.block):
            return
        self._steps[op] = self.steps(chosen) if chosen else self._of(op)
        if self.is_dropped(chosen) if chosen else self._is_unread(op):
            self._unread.add(op)
        if op.name in ("ge", "eq") or any(map(self.has_start, op.inputs)):
            self._starting.add(op)

    def _of(self, op: Op) -> Steps:
        result, name = op.result, op.name
        if name == "arange":
            return dict.fromkeys(result.axes, Step(ONE))
        if op.is_a(Trait.WINDOWS):
            return _of_window(op)
        if op.is_a(Trait.CREATES):
            return {}
        if name == "load":
            return None if self.steps(op.args["pointer"]) == {} else dict.fromkeys(result.axes, _UNEVEN)
        if not op.inputs or (first := self.steps(op.inputs[0])) is None:
            return None
        if name in ("advance", "broadcast_to") or (name == "cast" and op.operand.types.within(INTEGERS)):
            return first
        if name == "carry":
            return first if result.expr is not None or (result.pointer and result.pointer.block) else None
        if op.is_a(Trait.VIEWS) and op.moves is not None:
            moved = {op.moves.get(axis, axis): step for axis, step in sorted(first.items())}
            axes = [each for each in moved if isinstance(each, int)]
            return {each: moved[each] for each in axes} if axes == sorted(axes) and len(axes) == len(first) else None
        if len(op.inputs) != 2 or (second := self.steps(op.inputs[1])) is None:
            return None
        if name in ("add", "addptr") and op.label != "sub":
            return {axis: _sum(first.get(axis), second.get(axis)) for axis in {*first, *second}}
        if name == "sub" and not second:
            return first
        if name == "mul" and not (first and second):
            factor = op.inputs[bool(first)]
            return {axis: _scaled(step, factor) for axis, step in (first or second).items()}
        is_uneven = op.is_a(Trait.DIVIDES) and op.inputs[1].constant != 1
        return dict.fromkeys({*first, *second}, _UNEVEN) if is_uneven else None

    def _is_unread(self, op: Op) -> bool:
        if op.name in ("and", "logical_and") or op.is_a(Trait.REARRANGES):
            return op.name not in ("merge", "carry") and any(map(self.is_dropped, op.inputs))
        if op.is_a(Trait.LOGIC):
            return all(self.steps(each) != {} and each.constant is None for each in op.inputs)
        if not op.is_a(Trait.COMPARES):
            return False
        left, right = map(self.steps, op.inputs)
        if right:
            # A constant is moved to the right, where it may be a bound.
            return bool(left) or (left == {} and is_run_time(op.inputs[0]))
        if left and op.name in ("gt", "ne"):
            return True
        return bool(left) and [each.size for each in (left or {}).values()] != [ONE] and _is_sure(left or {})


def _is_sure(steps: dict[int, Step]) -> bool:
    """A step that tal does not know may be 1."""
    return len(steps) > 1 or all(each.size is None or each.size.constant is not None for each in steps.values())


def _sum(a: Step | None, b: Step | None) -> Step:
    if a is None or b is None:
        return a or b or _UNEVEN
    return _UNEVEN if a.size is None or b.size is None else Step(a.size + b.size, a.is_run_time or b.is_run_time)


def _scaled(step: Step, factor: Value) -> Step:
    size = factor.as_expr()
    # The launcher passes a 1 as a constant.
    return (step.size and Step(step.size * size, step.is_run_time or (size != ONE and is_run_time(factor)))) or step


def _of_window(op: Op) -> Steps:
    strides, order = (given.items if (given := op.given(name)) else None for name in ("strides", "order"))
    if not strides or not order or [each.constant for each in order] != list(range(len(strides)))[::-1]:
        return None
    return {axis: _scaled(Step(ONE), each) for axis, each in enumerate(strides, -len(strides))}
