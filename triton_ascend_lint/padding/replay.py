"""Work out what would follow if a load padded differently. Fixes are tried out here before they are offered."""

from __future__ import annotations

import copy
import heapq
from functools import lru_cache

from triton_ascend_lint.kernel import padding
from triton_ascend_lint.kernel.fills import Fill, Held
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.merge import joined
from triton_ascend_lint.kernel.ops import elementwise, shapes
from triton_ascend_lint.kernel.ops.memory import WRITES, mask_of
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.padding_loops import after_loop
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.values import Value, tuple_of
from triton_ascend_lint.padding.uses import COMBINING, uses_at
from triton_ascend_lint.symbolic.arithmetic import OPERATOR_NAMES
from triton_ascend_lint.symbolic.conditions import Cond

_MAX_REPLAYED = 96
_OPERATORS = frozenset(OPERATOR_NAMES.values())
#: The operations that may rightly leave no trace of the undefined lanes that they are given.
_ABSORBING = frozenset({"where", "and", "mul", "load", "zeros_like", *WRITES, *COMBINING})


@lru_cache(maxsize=8)
def replay(load: Op, fill: Fill, mask: Cond | None = None) -> dict[Op, Op] | None:
    """From each operation that the change reaches to what it becomes. None when that cannot be followed to its end."""
    results = {load: _repadded(load.result, padding.loaded(load, mask or mask_of(load), None, fill), load)}
    replayed: dict[Op, Op] = {}
    ops, pending = load.trace.ops, sorted(user.index for user in load.users)
    for _ in range(_MAX_REPLAYED):
        if not pending:
            return replayed
        op = ops[heapq.heappop(pending)]
        while pending and pending[0] == op.index:
            heapq.heappop(pending)
        twin = replayed[op] = copy.copy(op)
        twin.args = {name: _changed(value, op, results) for name, value in op.args.items()}
        result = _result_of(twin)
        if result is None or (result.items and any(each.padding for each in result.items)):
            return None
        if op.name == "carry" or result.padding != op.result.padding:
            twin.result = results[op] = _repadded(op.result, result.padding, twin)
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
        if not (op.users if has_lanes(twin.result) else op.name in _ABSORBING):
            return False
        if op.name in COMBINING and op.name != "dot" and not has_lanes(twin.result):
            return False
    return True


def _repadded(value: Value, pads: tuple[padding.Pad, ...], op: Op) -> Value:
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


def _result_of(op: Op) -> Value | None:
    name, operands = op.name, list(op.args.values())
    if name == "carry" and "update" in op.args:
        return Value(op.result.types, padding=after_loop(op.args["initial"], op.result, op.args["update"]))
    if name == "merge" and op.result.gate:
        return joined(op.result.gate[0], *operands[:2])
    if name == "expand_dims":
        return shapes.reshaped(op.operand, op.result.shape)
    if name == "load":
        return op.result if not (other := op.given("other")) or not other.padding else None
    if not op.api and (name in _OPERATORS or name == "addptr"):
        name = "add" if name == "addptr" else name
        return elementwise.unary(name, *operands) if len(operands) == 1 else elementwise.binary(name, *operands)
    if name not in OPERATIONS:
        return None
    scratch = Trace(op.trace.kernel, op.trace.launch)
    return OPERATIONS[name].semantics(Machine(scratch, op.trace.releases[0], op.facts, False), op)
