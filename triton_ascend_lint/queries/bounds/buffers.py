"""The buffer that an access goes to, and its offset in elements."""

from __future__ import annotations

from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.signature.coerce import as_tensor, present
from triton_ascend_lint.signature.values import Allocation, Int, alternatives
from triton_ascend_lint.symbolic.expr import Expr, lane


class Target(NamedTuple):
    parameter: str
    offset: Expr
    allocation: Allocation | None
    #: Whether the host may pass a pointer into the middle of a buffer.
    is_cut: bool


def target_of(access: Op) -> Target | None:
    """None unless it is one parameter's buffer, read as elements of that parameter's type."""
    address, trace = access.args["pointer"], access.trace
    pointer, offset = address.pointer, address.expr
    if not pointer or len(pointer.bases) != 1 or offset is None or trace.is_of_helper or access.facts.is_full:
        return None
    if block := pointer.block:
        if len(block.strides) != len(block.shape):
            return None
        for axis in range(-len(block.shape), 0):
            offset += (block.offsets[axis] + lane(axis, block.shape[axis])) * block.strides[axis]
    (name,) = pointer.bases
    passed = trace.launch.arguments.get(name) if trace.launch else None
    if passed is None:
        return Target(name, offset, None, False)
    is_cut = any(isinstance(each, Int) or as_tensor(each).is_cut for each in alternatives(passed.value))
    is_retyped = not address.types.possible <= trace.parameters[name].result.types.possible or name in _cast_parameters(
        trace
    )
    return Target(name, offset, None if is_retyped else as_tensor(present(passed.value)).allocation, is_cut)


@remembered
def _cast_parameters(trace: Trace) -> set[str]:
    return {name for op in trace.find("cast") if op.result.pointer for name in op.result.pointer.bases}
