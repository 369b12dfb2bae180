"""What release 3.2.0 makes of each load, store and atomic: one copy, a copy for each row, or a loop over lanes."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.certainty import run_time_tests
from triton_ascend_lint.kernel.geometry import Extents, broadcast
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.lowering.addresses import Addresses
from triton_ascend_lint.queries.lowering.folding import folded_to
from triton_ascend_lint.queries.lowering.masks import Form, Masks, Reading
from triton_ascend_lint.symbolic.arithmetic import product
from triton_ascend_lint.target.dtypes import BITS
from triton_ascend_lint.target.ub_costs import BLOCK_BYTES


class Copy(Enum):
    BLOCK = auto()
    ROWS = auto()
    LANES = auto()
    #: A load whose lanes all have one address.
    SINGLE = auto()
    #: tal cannot tell what the compiler makes of the address.
    UNKNOWN = auto()


class Spill(Enum):
    """Why an access whose rows could be copied runs lane by lane."""

    SHORT_ROWS = auto()
    CARRIED = auto()
    MASKED = auto()


class Access(NamedTuple):
    op: Op
    copy: Copy
    shape: Extents
    #: The axes that are looped over for their own sake, each with what made it uneven.
    uneven: dict[int, Op]
    #: None when it has no mask, or tal cannot tell what the compiler makes of it.
    mask: Reading | None
    spill: Spill | None = None

    @property
    def lanes(self) -> float:
        """At most."""
        return self.op.facts.bounds(product(self.shape))[1]

    @property
    def is_loop(self) -> bool:
        return self.copy in (Copy.ROWS, Copy.LANES)

    @property
    def drops_mask(self) -> bool:
        return is_masked(self.op) and self.would_drop_mask

    @property
    def would_drop_mask(self) -> bool:
        """A loop that writes tests each lane. One that loads tests none."""
        if self.is_loop or self.copy is Copy.SINGLE:
            return self.op.name == "load"
        is_sure = self.copy is Copy.BLOCK or self.op.name == "load"
        return is_sure and self.op.name != "atomic_xchg" and self.mask is not None and self.mask.form is Form.UNREAD


def is_masked(access: Op) -> bool:
    mask = access.given("mask")
    return mask is not None and mask.constant is None and (mask.cond is None or mask.cond.constant is None)


@remembered
def accesses_of(trace: Trace) -> dict[Op, Access]:
    """Those of a tile of pointers. A block pointer is always one copy, and a scalar needs none."""
    tiled = [op for op in trace.find(Trait.ACCESSES) if op.operand.pointer and not op.operand.pointer.block]
    tiled = [op for op in tiled if _shape(op)]
    addresses, masks = Addresses(), Masks()
    for op in _behind(op.operand for op in tiled):
        addresses.follow(op, _chosen(op, addresses, masks))
    for op in _behind(op.args["mask"] for op in tiled if is_masked(op)):
        masks.follow(op, _chosen(op, addresses, masks))
    return {op: _lowered(op, addresses, masks) for op in tiled}


def would_drop(access: Op, masked: Op) -> bool:
    """Whether the mask of another access would be dropped on this one."""
    own, other = (accesses_of(access.trace).get(each) for each in (access, masked))
    return own is not None and other is not None and own._replace(mask=other.mask).would_drop_mask


def bounding_compares(trace: Trace) -> list[Op]:
    """Those behind the parts of masks that the compiler can keep. In fp32 it would drop them."""
    readings = (each.mask for each in accesses_of(trace).values() if each.mask)
    kept = (term.value for each in readings for term in each.terms if not term.cause)
    return [op for op in _behind(kept) if op.is_a(Trait.COMPARES)]


def _shape(access: Op) -> Extents:
    mask = access.given("mask")
    return broadcast(access.operand.shape, (mask and mask.shape) or ()) or ()


def _behind(values: Iterable[Value]) -> list[Op]:
    """The operations that make some tiles, in order."""
    found: set[Op] = set()
    pending = list(values)
    while pending:
        value = pending.pop()
        if value.shape != () and (op := value.op) and op not in found:
            found.add(op)
            pending += op.inputs[:1] if op.is_a(Trait.ACCESSES, "carry") else op.inputs
    budget.spend(len(found))
    return sorted(found, key=lambda op: op.index)


def _chosen(op: Op, addresses: Addresses, masks: Masks) -> Value | None:
    """Where a `constexpr` may go either way, the side that is lowered worse: some launch may take it."""
    if op.name != "merge":
        return folded_to(op)
    if op.result.gate is None or (test := op.result.gate[0]) in run_time_tests(op.trace):
        return None
    sides = [op.args["x"], op.args["y"]]
    if (verdict := op.facts.decide(test)) is not None:
        return sides[not verdict]

    def harm(side: Value) -> tuple[bool, bool]:
        is_uneven = any(each.cause for each in (addresses.steps(side) or {}).values())
        return not side.is_none, masks.is_unread(side) or is_uneven

    return max(sides, key=harm)


def _lowered(op: Op, addresses: Addresses, masks: Masks) -> Access:
    shape, steps = _shape(op), addresses.steps(op.operand)
    mask = masks.reading(op.args["mask"]) if is_masked(op) else None
    uneven = {axis: step.cause for axis, step in (steps or {}).items() if step.cause}
    if not uneven:
        # Each lane of a write to one address is written in turn.
        repeated = Copy.SINGLE if op.name == "load" else Copy.LANES
        is_block = steps or product(shape).constant == 1
        return Access(op, Copy.BLOCK if is_block else Copy.UNKNOWN if steps is None else repeated, shape, {}, mask)
    if not (row := shape[len(shape) + max(uneven) + 1 :]) or product(row).constant == 1:
        return Access(op, Copy.LANES, shape, uneven, mask)
    length, spill = op.facts.value(product(row)), None
    if length and (widths := [max(BITS[each], 8) for each in op.operand.types.possible]):
        spill = Spill.SHORT_ROWS if length * max(widths) % (8 * BLOCK_BYTES) else None
    if not spill and op.name != "load" and mask and mask.form is Form.UNREAD:
        spill = Spill.MASKED
    if not spill and addresses.is_carried(op.operand):
        spill = Spill.CARRIED
    return Access(op, Copy.LANES if spill else Copy.ROWS, shape, uneven, mask, spill)
