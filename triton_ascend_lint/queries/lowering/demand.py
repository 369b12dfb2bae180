"""Which tiles are really computed. One that only makes an address or a mask may never exist."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.lowering.accesses import Copy, accesses_of
from triton_ascend_lint.queries.lowering.folding import converts_freely, folded_to, is_unrolled
from triton_ascend_lint.target.dtypes import BOOL, FLOATS

#: Not even into an address that tal cannot follow.
_NEVER_FOLDED = (Trait.ACCESSES, Trait.COMBINES, Trait.RANDOM)


class Need(IntEnum):
    #: It becomes the start, the strides or the length of a copy.
    FOLDED = 1
    #: A loop that is there anyway works it out with scalars.
    IN_LOOP = 2
    TILE = 3


@remembered
def needs_of(trace: Trace) -> dict[Op, Need]:
    """An operation that is missing is dead code."""
    return _needs(trace, beside_loops=True)


@remembered
def _needs_outside_loops(trace: Trace) -> dict[Op, Need]:
    return _needs(trace, beside_loops=False)


def _needs(trace: Trace, *, beside_loops: bool) -> dict[Op, Need]:
    """`beside_loops` counts the addresses and masks of the accesses that run as loops."""
    pending = trace.find(Trait.EFFECT)
    if trace.is_of_helper:
        # Its callers take what it returns.
        pending += [op for op in trace.ops if not op.users and not op.is_a(Trait.RECORDS)]
    needs = dict.fromkeys(pending, Need.TILE)
    while pending:
        op = pending.pop()
        budget.spend()
        for value, need in _asked_by(op, needs[op], beside_loops):
            if made := value.op:
                is_kept_whole = value.shape == () or (need is Need.IN_LOOP and not _is_moved(made))
                need = Need.TILE if is_kept_whole or made.is_a(*_NEVER_FOLDED) else need
                if need > needs.get(made, 0):
                    needs[made] = need
                    pending.append(made)
    return needs


def is_live(op: Op) -> bool:
    return op in needs_of(op.trace)


def is_computed(op: Op) -> bool:
    """Whether it is worked out for a whole tile. With one number in all lanes, it is worked out once."""
    operands = op.inputs[:1] if op.is_a(Trait.COMBINES) else op.inputs
    varies = op.is_a(Trait.COMBINES) or any(map(_varies, operands))
    return varies and needs_of(op.trace).get(op) is Need.TILE and folded_to(op) is None


def only_serves_loops(op: Op) -> bool:
    """Whether it is computed only for the addresses and masks of accesses that run as loops."""
    if not any(each.is_loop for each in accesses_of(op.trace).values()):
        return False
    return needs_of(op.trace).get(op) is Need.TILE and _needs_outside_loops(op.trace).get(op) is not Need.TILE


def _varies(value: Value) -> bool:
    meaning = value.expr or value.cond
    return value.is_tensor and value.constant is None and bool(value.axes if meaning is None else meaning.axes)


def _is_moved(op: Op) -> bool:
    if op.name == "cast":
        before, after = op.operand.types, op.result.types
        return (
            converts_freely(op) is not False or after.only == BOOL or bool((before.possible | after.possible) & FLOATS)
        )
    return op.is_a(Trait.MOVABLE) or (op.name == "carry" and is_unrolled(op.loops[-1])) or folded_to(op) is not None


def _asked_by(op: Op, need: Need, beside_loops: bool) -> Iterator[tuple[Value, Need]]:
    if not op.is_a(Trait.ACCESSES):
        yield from ((each, Need.IN_LOOP if op.name == "get_element" else need) for each in op.inputs)
        return
    access = accesses_of(op.trace).get(op)
    address = Need.IN_LOOP if access and access.is_loop else Need.FOLDED
    mask = Need.TILE if access and access.drops_mask else address
    data = Need.IN_LOOP if access and access.copy is Copy.LANES and op.name != "load" else Need.TILE
    if access and access.is_loop and not beside_loops:
        # A copy for each row costs less than a test of each lane.
        address, mask = Need.FOLDED, Need.FOLDED if access.copy is Copy.LANES else mask
    for name, value in op.args.items():
        yield from ((each, {"pointer": address, "mask": mask}.get(name, data)) for each in value.parts)
