"""Work out what would follow if a load padded differently. Fixes are tried out here before they are offered."""

from __future__ import annotations

import copy
import heapq

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.ops.registry import OPERATIONS, Padding
from triton_ascend_lint.kernel.trace import Fill, Held, Op, Pad, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.kernel.values import tuple_of
from triton_ascend_lint.padding import lanes
from triton_ascend_lint.padding.flow import padding_of
from triton_ascend_lint.padding.uses import uses_at
from triton_ascend_lint.symbolic.conditions import Cond


def replay(load: Op, fill: Fill, mask: Cond | None = None) -> dict[Op, Op] | None:
    """From each operation that the change reaches to what it becomes. None when that cannot be followed to its end."""
    results = {load: _repadded(load.result, lanes.loaded(load, mask or mask_of(load), None, fill), load)}
    replayed: dict[Op, Op] = {}
    ops, pending = load.trace.ops, sorted(user.index for user in load.users)
    for _ in range(budget.NEARBY * 2):
        if not pending:
            return replayed
        budget.spend(10)
        op = ops[heapq.heappop(pending)]
        while pending and pending[0] == op.index:
            heapq.heappop(pending)
        twin = replayed[op] = copy.copy(op)
        twin.args = {name: _changed(value, op, results) for name, value in op.args.items()}
        if OPERATIONS[op.name].result is None or (op.name == "carry" and "update" not in op.args):
            return None
        pads = [padding_of(twin, part) for part, _ in enumerate(op.result.parts)]
        other = twin.given("other") if op.name == "load" else None
        if (op.result.items and any(pads)) or (other and other.padding):
            return None
        if pads and (op.name == "carry" or pads[0] != op.result.padding):
            twin.result = results[op] = _repadded(op.result, pads[0], twin)
            for user in (each for each in op.users if not _reads_head(each, op)):
                heapq.heappush(pending, user.index)
    return None


def is_never_used(load: Op) -> bool:
    """Whether the kernel does the same whatever the load's padding holds."""
    replayed = replay(load, Held.UNDEFINED)
    if not replayed:
        return False

    def has_lanes(value: Value) -> bool:
        return any(pad.load is load and pad.fill is Held.UNDEFINED for pad in value.padding)

    for op, twin in replayed.items():
        if not any(map(has_lanes, twin.inputs)):
            continue
        if op.name == "carry" or any(use.pad.load is load for use in uses_at(twin)):
            return False
        if not (op.users if has_lanes(twin.result) else _absorbs(op)):
            return False
    return True


def _absorbs(op: Op) -> bool:
    """Whether an operation may rightly leave no trace of the undefined lanes that it is given."""
    described = OPERATIONS[op.name]
    can_remove = described.padding in (Padding.SELECTED, Padding.MULTIPLIED) or op.name in ("and", "mul")
    return can_remove or op.is_a(Trait.ACCESSES, Trait.CREATES)


def _repadded(value: Value, pads: tuple[Pad, ...], op: Op) -> Value:
    result = value.copy()
    result.padding, result.op = pads, op
    return result


def _reads_head(user: Op, source: Op) -> bool:
    """Whether `user` takes a carried variable inside its loop, where it has no defined padding."""
    return source.name == "carry" and (user is source or source.loops[-1] in user.loops)


def _changed(value: Value, user: Op, results: dict[Op, Value]) -> Value:
    if value.items is not None:
        return tuple_of([_changed(each, user, results) for each in value.items])
    if value.op not in results or _reads_head(user, value.op):
        return value
    source = results[value.op]
    return _repadded(value, source.padding, source.op or value.op)
