"""Find how long each slot of a program lives, and the moment at which those alive take the most room."""

from __future__ import annotations

import math

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.ub.backend.alignment import Alignment, size_of
from triton_ascend_lint.queries.ub.backend.program import Program, Role, Slot
from triton_ascend_lint.queries.ub.peak import Buffer, Measure, Peak, measured
from triton_ascend_lint.queries.ub.tiles import Use
from triton_ascend_lint.symbolic.expr import Expr
from triton_ascend_lint.target import ub_costs
from triton_ascend_lint.target.dtypes import BITS

_OVERWRITING = (Role.IN_PLACE, Role.UNKNOWN)
# The compiler turns some small tiles into scalars, and large ones often fill the UB to the byte.
_NEGLIGIBLE = 1024


class Plan:
    """The slots that take room, in order. Their sizes are filled in by `peak`."""

    def __init__(self, program: Program, room: int) -> None:
        self._room = room
        uses = _needed(program.slots)
        slots = _in_order([each for each in program.slots if each in uses])
        present = [each for each in slots if _is_in_ub(each, uses[each])]
        self.tiles = [each for each in present if each.shape and each.dtype and each.role is not Role.ALIAS]
        self._alignment = Alignment(present)
        times = {each: time for time, each in enumerate(slots)}
        last, last_read = _last_uses(slots, set(present), times, program)
        self._shares = {each for each in self.tiles if each.into and last_read.get(each.into, 0) <= times[each]}
        in_ub = set(self.tiles)
        self._steps = [each for each in slots if each in in_ub or (each.reduces and each.reads[0][0] in times)]
        #: For each step, the tiles that were last read before it, and those that it is the last to read.
        self._freed: list[tuple[list[Slot], list[Slot]]] = []
        dying = sorted(self.tiles, key=lambda each: (last[each], times[each]), reverse=True)
        for slot in self._steps:
            freed: tuple[list[Slot], list[Slot]] = ([], [])
            self._freed.append(freed)
            while dying and (last[dying[-1]] < times[slot] or (last[dying[-1]] == times[slot] and dying[-1] != slot)):
                freed[last[dying[-1]] == times[slot]].append(dying.pop())
        is_mixed = any(each.op.is_a(Trait.MULTIPLIES_MATRICES) for each in slots)
        is_divided = is_mixed and not program.is_undivided and not _loads_what_it_stores(slots, in_ub)
        self.cores = ub_costs.VECTOR_CORES_PER_CUBE if is_divided else 1

    def may_exceed(self, room: int, lengths: dict[Expr, int]) -> bool:
        return self.peak(measured(lambda extent: lengths.get(extent, extent.constant or 1))).bytes > room

    def peak(self, measure: Measure) -> Peak:
        budget.spend(2 * len(self._steps))
        padded = self._alignment.padded_axes(measure)
        alive: dict[Slot, int] = {}
        total, most, then = 0, 0, alive
        for slot, (before, consumed) in zip(self._steps, self._freed, strict=True):
            for each in before:
                total -= alive.pop(each, 0)
            size = 0 if slot in self._shares else size_of(slot, measure(slot), padded.get(slot, ()))
            size = size if size > _NEGLIGIBLE else 0
            if slot.role in _OVERWRITING and size and (fitting := [e for e in consumed if alive.get(e, 0) >= size]):
                old = min(fitting, key=alive.__getitem__)
                total -= (room := alive.pop(old))
                size = room if _holds_on(slot, old, is_padded=slot in padded) else size
            alive[slot] = size
            total += size
            if (needed := total + _scratch(slot, measure, padded)) > most:
                most, then = needed, alive.copy() if needed > self._room else alive
            for each in consumed:
                total -= alive.pop(each, 0)
        if most // self.cores <= self._room:
            return Peak(most // self.cores, ())
        buffers = (Buffer(each, measure(each), size, _padding(each, padded)) for each, size in then.items() if size)
        return Peak(most // self.cores, tuple(sorted(buffers, key=lambda each: -each.bytes)))


def _padding(slot: Slot, padded: dict[Slot, set[int]]) -> str:
    axes = padded.get(slot)
    is_strided = axes and all(each.constant == 1 for each in slot.shape[len(slot.shape) + max(axes) + 1 :])
    return "lanes" if is_strided else "rows" if axes else ""


def _holds_on(slot: Slot, old: Slot, is_padded: bool) -> bool:
    """Whether a result is sure to go into its operand's buffer, and so keeps all of it from other use."""
    is_operand = any(each is old for each, _ in slot.reads)
    return slot.role is Role.IN_PLACE and is_operand and not is_padded and old.role is not Role.UNKNOWN


def _scratch(slot: Slot, measure: Measure, padded: dict[Slot, set[int]]) -> int:
    """What an instruction needs while it runs."""
    if slot.reduces:
        return _scratch_of_reduction(slot, slot.reduces, measure, padded)
    if slot.turns and slot.reads[0][0].role is not Role.ALIAS:
        # Its operand is padded as its result is.
        source = slot.reads[0][0]
        return max(size_of(slot, measure(slot)) - size_of(source, measure(source), padded.get(source, ())), 0)
    if not slot.interleaves or not slot.dtype or any(each in padded for each in (slot, *dict(slot.reads))):
        return 0
    # Rows that the compiler pads are done one at a time, and need little.
    halves = [measure(each) for each, _ in slot.reads if each.shape]
    is_flat = all(len(each) == 1 or each[-1] * BITS[slot.dtype] % (8 * ub_costs.BLOCK_BYTES) == 0 for each in halves)
    return ub_costs.SCRATCH_OF_INTERLEAVING * math.prod(measure(slot)) * is_flat


def _scratch_of_reduction(reduction: Slot, axis: int, measure: Measure, padded: dict[Slot, set[int]]) -> int:
    source = reduction.reads[0][0]
    lengths = measure(source)
    if lengths[axis] == 1 or not source.dtype:
        return 0
    size, outer = size_of(source, lengths, padded.get(source, ())), math.prod(lengths[:axis])
    if (axis != -1 and math.prod(lengths[axis + 1 :]) > 1) or axis in padded.get(source, ()):
        return size // outer
    fraction = ub_costs.scratch_of_reduction(reduction.op.is_a(Trait.ADDS), source.dtype, lengths[axis], outer)
    return int(fraction * math.prod(lengths) * BITS[source.dtype] // 8) + ub_costs.BLOCK_BYTES * (not reduction.shape)


def _needed(slots: list[Slot]) -> dict[Slot, set[Use]]:
    """The slots that an effect depends on, and how each is used."""
    uses: dict[Slot, set[Use]] = {}
    pending = [(each, Use.DATA) for each in slots if each.role is Role.EFFECT]
    while pending:
        slot, use = pending.pop()
        if use not in uses.setdefault(slot, set()):
            uses[slot].add(use)
            if (use is Use.INDEX and _is_lanewise(slot)) or (use is Use.DIRECT and slot.role is Role.TRANSPOSE):
                pending += [(read, use) for read, _ in slot.reads]
            elif use is Use.DIRECT and slot.role is Role.LOAD:
                pending += [(read, use if how is Use.DATA else how) for read, how in slot.reads]
            else:
                pending += slot.reads
    return uses


def _in_order(slots: list[Slot]) -> list[Slot]:
    """The vector unit loads a product only as it first reads it."""
    read = {each for slot in slots for each, use in slot.reads if use is Use.DATA}
    waiting: set[Slot] = set()
    ordered = []
    for slot in slots:
        if slot.role is Role.LOAD and not slot.op.is_a(Trait.ACCESSES) and slot in read:
            waiting.add(slot)
            continue
        for each in (each for each, use in slot.reads if use is Use.DATA and each in waiting):
            waiting.remove(each)
            ordered.append(each)
        ordered.append(slot)
    return ordered


def _is_lanewise(slot: Slot) -> bool:
    """Whether the compiler can work it out one lane at a time, where it only makes an address."""
    return not slot.op.is_a(Trait.COMBINES, Trait.ACCESSES) and slot.role is not Role.LOAD


def _is_in_ub(slot: Slot, uses: set[Use]) -> bool:
    if slot.role in (Role.ELSEWHERE, Role.EFFECT):
        return False
    if slot.role in (Role.LOAD, Role.TRANSPOSE):
        return Use.DATA in uses or (Use.INDEX in uses and slot.op.name == "load")
    return uses != {Use.INDEX} or not _is_lanewise(slot)


def _last_uses(
    slots: list[Slot], present: set[Slot], times: dict[Slot, int], program: Program
) -> tuple[dict[Slot, int], dict[Slot, int]]:
    """Until when each slot is kept, and when an instruction last reads it."""
    last = dict(times)
    last_read: dict[Slot, int] = {}
    for slot in reversed(slots):
        for read, use in slot.reads:
            if use is Use.DIRECT or (use is Use.INDEX and read.op.name != "load") or read not in times:
                continue
            if slot not in present and slot.role not in (Role.EFFECT, Role.LOAD) and read.op.name != "load":
                continue
            # A loop's variable takes over the buffer of its first value, also from outside a branch.
            around = (each for each in slot.regions if not (each.test and slot.op.name == "carry"))
            outside = next((each for each in around if each not in read.regions), None)
            until = times[program.ends[outside]] if outside else times[slot]
            if slot.role is Role.ALIAS:
                until = max(until, last[slot])
            else:
                last_read[read] = max(last_read.get(read, 0), times[slot])
            last[read] = max(last[read], until)
    return last, last_read


def _loads_what_it_stores(slots: list[Slot], in_ub: set[Slot]) -> bool:
    def bases(slot: Slot) -> frozenset[str]:
        pointer = slot.op.args["pointer"].pointer
        return pointer.bases if pointer and len(pointer.bases) == 1 else frozenset()

    loaded = {base for each in in_ub if each.op.name == "load" for base in bases(each)}
    stores = (each for each in slots if each.role is Role.EFFECT and each.op.name == "store")
    return any(bases(e) & loaded for e in stores if any(use is Use.DATA and r.shape for r, use in e.reads))
