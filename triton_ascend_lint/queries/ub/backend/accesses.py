"""The instructions behind a load or a store."""

from __future__ import annotations

from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.queries.lowering.addresses import Addresses, Step
from triton_ascend_lint.queries.lowering.folding import accessed
from triton_ascend_lint.queries.lowering.masks import Masks
from triton_ascend_lint.queries.ub.backend.arithmetic import Arithmetic
from triton_ascend_lint.queries.ub.backend.program import Held, Mark, Role, Slot, reading, whole
from triton_ascend_lint.queries.ub.tiles import Use
from triton_ascend_lint.symbolic.expr import ONE, Expr, number
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.dtypes import INT64, DType

# The compiler reads a step of 2 as a block of twice the length, and writes two such steps as one block.
_PAIRS = 2


class Accesses:
    def __init__(self, values: Arithmetic, addresses: Addresses, masks: Masks, facts: Facts) -> None:
        self._values, self._program, self._addresses, self._facts = values, values.program, addresses, facts
        self._masks, self._writes = masks, 0

    def load(self, op: Op) -> Held:
        values, mask = self._values, _mask(op)
        if _is_never_made(op):
            return Held()
        dtype, steps = values.dtype(op.result), self._steps(op)
        # No lane of a gather is left out.
        selects = mask is not None and (self._masks.is_unread(mask) or _is_uneven(steps))
        held = self._copy_in(op, dtype, steps, is_masked=not selects and _is_bounded(op))
        if mask is None or not selects or not held.is_tile:
            return held
        other = op.given("other")
        return values.select(op, "masked", dtype, mask, held, *([values.of(other)] if other else []))

    def store(self, op: Op) -> None:
        values, address, mask = self._values, op.args["pointer"], _mask(op)
        value = op.args.get("value") or op.args.get("val")
        if value is None or _is_never_made(op):
            return
        held, dtype, steps, shape = values.of(value), values.pointee(address), self._steps(op), accessed(op)
        reads = reading((values.of(each) for each in op.inputs if each is not value), Use.INDEX)
        if held.in_matrix_unit:
            reads += reading([held], Use.DIRECT)
        elif _is_uneven(steps) or (not steps and address.expr is None and shape):
            # A scatter may work out each lane as it goes.
            reads += reading([held], Use.INDEX)
            self._program.is_undivided |= bool(steps)
        else:
            held = values.cast(op, held, dtype)
            if held.slot or value.constant is not None:
                held = values.spread(op, value, held, shape, dtype)
            selects = mask is not None and op.name == "store" and self._masks.is_unread(mask)
            if mask and selects:
                held = values.select(op, "masked", dtype, mask, held, self._copy_in(op, dtype, steps, is_masked=False))
            if held.slot and not self._is_half_of_pairs(op, steps):
                own = dict(held.axes)
                marks = self._marks(op, steps, is_masked=not selects and _is_bounded(op))
                held.slot.marks += tuple(each._replace(axis=own[each.axis]) for each in marks if each.axis in own)
            reads += reading([held])
        self._writes += 1
        self._program.add(Slot(op, Role.EFFECT, (), None, reads))

    def _steps(self, op: Op) -> dict[int, Step]:
        shape, steps = accessed(op), self._addresses.steps(op.args["pointer"]) or {}
        return {axis: steps[axis] for axis in sorted(steps) if -axis <= len(shape) and shape[axis] != ONE}

    def _marks(self, op: Op, steps: dict[int, Step], is_masked: bool) -> tuple[Mark, ...]:
        marks, masked = [], _bounded_axes(op) if is_masked else set()
        for axis, step in steps.items():
            if step.size is None:
                continue
            low, high = self._facts.bounds(step.size)
            # Whatever their values, the compiler cannot join rows whose distance or length is left to run time.
            is_apart = step.is_run_time or any(each > axis and each in steps for each in masked)
            if (is_apart or axis == -1) and (low > 1 or (high > 1 and _is_transposed(op, steps, step.size))):
                marks.append(Mark(axis))
            elif is_apart:
                marks.append(Mark(axis, 1))
            elif low == high > 0:
                marks.append(Mark(axis, int(low)))
        return tuple(marks)

    def _copy_in(self, op: Op, dtype: DType | None, steps: dict[int, Step], is_masked: bool) -> Held:
        values, shape, address = self._values, accessed(op), op.args["pointer"]
        reads = reading(map(values.of, op.inputs if op.name == "load" else [address]), Use.INDEX)
        key = (self._writes, *map(values.identity, op.inputs))
        if steps and steps[max(steps)].size is None:
            return whole(self._program.shared(key, Slot(op, Role.APART, shape, dtype, reads), may_move=False))
        slot = Slot(op, Role.LOAD, shape, dtype, reads, marks=self._marks(op, steps, is_masked))
        if any(each.axis == max(steps) and each.step != 1 for each in slot.marks):
            slot = self._strided(slot, key, steps, is_masked)
        return whole(self._program.shared(key, slot, may_move=False))

    def _strided(self, slot: Slot, key: object, steps: dict[int, Step], is_masked: bool) -> Slot:
        """With a step that it knows, the compiler loads the lanes apart and then packs them."""
        op, shape, last = slot.op, slot.shape, max(steps)
        pointer, mask = op.args["pointer"].pointer, _mask(op)
        if not (pointer and pointer.block):
            # Only a block pointer takes such a tile straight to the matrix unit.
            slot.role = Role.APART
            self._program.is_undivided |= any(each.size == ONE for each in steps.values())
            may_start_inside = is_masked and mask is not None and self._masks.has_start(mask)
            if self._program.multiplies_matrices and len(shape) > 1 and (steps[last].is_run_time or may_start_inside):
                slot.marks = ()
                return slot
        if _is_of_pairs(steps[last]) and not (is_masked and last in _bounded_axes(op)):
            slot.shape, slot.marks = (number(_PAIRS), *shape), ()
        elif steps[last].is_run_time or len(shape) > 2 or slot.dtype == INT64:
            if self._program.multiplies_matrices and len(shape) > 2:
                slot.marks = ()
            return slot
        apart = self._program.shared((key, "apart"), slot, may_move=False)
        return Slot(op, slot.role, shape, slot.dtype, [(apart, Use.DATA)])

    def _is_half_of_pairs(self, store: Op, steps: dict[int, Step]) -> bool:
        pointer, offset = store.args["pointer"].pointer, store.args["pointer"].expr
        if not steps or not _is_of_pairs(steps[max(steps)]):
            return False
        others = (each for each in store.trace.find("store") if each is not store and mask_of(each) == mask_of(store))
        addresses = (each.args["pointer"] for each in others if each.args["pointer"].pointer == pointer)
        return any(not (each.expr and offset and (each.expr - offset).axes) for each in addresses)


def _is_of_pairs(step: Step) -> bool:
    return step.size == number(_PAIRS) and not step.is_run_time


def _mask(access: Op) -> Value | None:
    mask = access.given("mask")
    return mask if mask and mask.is_given and mask.is_tensor and mask.constant is None else None


def _is_bounded(access: Op) -> bool:
    return bool(_mask(access) or access.given("boundary_check"))


def _bounded_axes(access: Op) -> set[int]:
    """Those along which the mask may leave lanes out."""
    return {axis for each in mask_of(access).conjuncts if not access.facts.decide(each) for axis in each.axes}


def _is_never_made(access: Op) -> bool:
    """Whether constants alone may make its mask false. The compiler knows no range for a program's id."""
    false = (each for each in mask_of(access).conjuncts if access.facts.decide(each) is False)
    return mask_of(access).constant is False or any(all(a.kind != "pid" for a in each.atoms()) for each in false)


def _is_transposed(access: Op, steps: dict[int, Step], size: Expr) -> bool:
    """Whether an unknown step spans another axis, whose step is 1. That of a sliding window may itself be 1."""
    inner = {axis for axis, each in steps.items() if each.size == ONE}
    limits = {atom for each in mask_of(access).conjuncts if each.axes & inner for atom in each.atoms()}
    is_extent = any(atom.kind == "dim" or atom in limits for atom in size.factors())
    return bool(inner) and (is_extent or access.name == "store")


def _is_uneven(steps: dict[int, Step]) -> bool:
    return any(each.size is None for each in steps.values())
