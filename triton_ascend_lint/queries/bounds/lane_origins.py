"""Tell apart tensor axes that have the same extent, by the block size that each was made from."""

from __future__ import annotations

from collections.abc import Hashable

from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait

#: For each axis, counted from the right, the sizes of the `tl.arange` calls that it comes from.
Origins = dict[int, frozenset[Hashable]]


class LaneOrigins:
    """A launch may give `BLOCK_M` and `BLOCK_N` one value, which makes their lanes equal as expressions."""

    def __init__(self, trace: Trace) -> None:
        self._pending = iter(trace.ops)
        self._reached = -1
        self._by_op: dict[Op, Origins] = {}

    def along(self, value: Value, axis: int) -> frozenset[Hashable]:
        """Empty when that is not known."""
        while value.op and self._reached < value.op.index and (op := next(self._pending, None)):
            self._reached = op.index
            if (op.result.shape or op.result.pointer) and op.name != "call" and (found := self._derive(op)):
                self._by_op[op] = found
        return self._of(value).get(axis, frozenset())

    def _of(self, value: Value) -> Origins:
        return self._by_op.get(value.op, {}) if value.op else {}

    def _derive(self, op: Op) -> Origins:
        if op.name == "arange":
            return {-1: frozenset({_size(op.args["end"])})}
        if op.name == "make_block_ptr":
            sizes = op.args["block_shape"].items or ()
            return {axis: frozenset({_size(sizes[axis])}) for axis in range(-len(sizes), 0)}
        if op.name == "expand_dims":
            before = self._of(op.operand)
            return {
                new: before[old] for old, new in zip(op.operand.axes, op.result.axes, strict=False) if old in before
            }
        merged: Origins = {}
        for value in (
            op.inputs if not op.is_a(Trait.VIEWS) or (op.result.shape == op.operand.shape and op.moves == {}) else ()
        ):
            if value.shape is not None and len(value.shape) <= len(op.result.shape or value.shape):
                for axis, origins in self._of(value).items():
                    merged[axis] = merged[axis] | origins if axis in merged else origins
        return merged


def _size(value: Value) -> Hashable:
    """The parameter that a size is, or else its value."""
    while value.op is not None and value.op.name == "scalar":
        value = value.op.operand
    return value.op if value.op is not None and value.op.name == "param" else value.as_expr()
