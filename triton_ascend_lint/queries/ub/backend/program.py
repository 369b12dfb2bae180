"""The instructions of a kernel in the compiler's order: shared, and moved out of loops, as it does."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from triton_ascend_lint.kernel.geometry import Extents
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.queries.ub.tiles import Use
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.target.dtypes import DType


class Role(Enum):
    #: Overwrites an operand that is no smaller and is not read again, and then holds all of that operand's room.
    IN_PLACE = auto()
    #: Nothing is known of it, so it is taken to overwrite whatever it can.
    UNKNOWN = auto()
    #: Needs a buffer beside its operands.
    APART = auto()
    #: A block copy, which goes straight to the matrix unit when only that reads it.
    LOAD = auto()
    #: The matrix unit does it for free.
    TRANSPOSE = auto()
    #: What a branch or a loop hands on. It is one of the slots that it reads, so they all last as long as it does.
    ALIAS = auto()
    #: Takes no room: it is in the matrix unit, or tal does not follow it.
    ELSEWHERE = auto()
    #: A store, or the test of a branch: what makes other slots necessary.
    EFFECT = auto()


class Mark(NamedTuple):
    """Each step along an axis starts on a block of 32 bytes, unless the steps lie end to end in memory."""

    axis: int
    #: The number of lanes in a step for which they do. None does for 0.
    step: int = 0


@dataclass(slots=True, eq=False)
class Region:
    """The body of a loop, or one side of a run-time branch. What it reads from outside lasts until its end."""

    op: Op
    #: For a branch, what holds inside.
    test: Cond | None = None
    slots: list[Slot] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Slot:
    op: Op
    role: Role
    shape: Extents
    dtype: DType | None
    reads: list[tuple[Slot, Use]]
    regions: tuple[Region, ...] = ()
    marks: tuple[Mark, ...] = ()
    #: Its axes that are padded together with an axis of another slot.
    links: list[tuple[int, Slot, int]] = field(default_factory=list)
    #: For a reduction, the axis of its operand that it runs along.
    reduces: int | None = None
    interleaves: bool = False
    #: Whether it swaps the last two axes.
    turns: bool = False
    #: For the new value of a loop's variable, the variable's own slot.
    into: Slot | None = None


class Held(NamedTuple):
    """A value: its slot, if any, and its shape without the axes that merely repeat it."""

    slot: Slot | None = None
    shape: Extents = ()
    #: For its axes, counted from the right, those of the slot. A reshape loses them.
    axes: tuple[tuple[int, int], ...] = ()
    in_matrix_unit: bool = False

    @property
    def is_tile(self) -> bool:
        return any(each.constant != 1 for each in self.shape)


def whole(slot: Slot) -> Held:
    shape = slot.shape
    return Held(slot, shape, tuple([(axis, axis) for axis in range(-len(shape), 0) if shape[axis].constant != 1]))


def reading(operands: Iterable[Held], use: Use = Use.DATA) -> list[tuple[Slot, Use]]:
    return [(each.slot, use) for each in operands if each.slot]


def link(slot: Slot, operands: Iterable[Held]) -> None:
    """Padding spreads both ways between an instruction's result and its operands, other than a column."""
    for each in operands:
        if each.slot and each.shape[-1:] == slot.shape[-1:]:
            slot.links += [(axis, each.slot, own) for axis, own in each.axes]


class Program:
    def __init__(self) -> None:
        #: Every constant tile is filled as the kernel starts.
        self._constants: list[Slot] = []
        self._body: list[Slot] = []
        self.regions: tuple[Region, ...] = ()
        self._same: dict[Hashable, Slot] = {}
        #: The last slot of each region.
        self.ends: dict[Region, Slot] = {}
        self.multiplies_matrices = False
        #: Whether something keeps the two vector cores of a matrix unit from sharing the work.
        self.is_undivided = False

    def enter(self, region: Region) -> None:
        self.regions += (region,)

    def leave(self) -> None:
        region = self.regions[-1]
        self.ends[region] = self.add(Slot(region.op, Role.EFFECT, (), None, []))
        self.regions = self.regions[:-1]
        (self.regions[-1].slots if self.regions else self._body).extend(region.slots)

    def add(self, slot: Slot, depth: int | None = None) -> Slot:
        """With a `depth`, it goes ahead of the regions that are open below that."""
        slot.regions = self.regions[:depth]
        (slot.regions[-1].slots if slot.regions else self._body).append(slot)
        return slot

    def shared(self, key: Hashable, slot: Slot, may_move: bool = True) -> Slot:
        """An earlier slot that holds the same; or else this one, ahead of the loops in which it does not change."""
        first = self._same.get(key)
        if first and self.regions[: len(first.regions)] == first.regions:
            return first
        depth = len(self.regions)
        while may_move and depth and self.regions[depth - 1].test is None:
            if any(self.regions[depth - 1] in read.regions for read, _ in slot.reads):
                break
            depth -= 1
        self._same[key] = self.add(slot, depth)
        return slot

    def constant(self, key: Hashable, slot: Slot) -> Slot:
        if self._same.setdefault(key, slot) is slot:
            self._constants.append(slot)
        return self._same[key]

    @property
    def slots(self) -> list[Slot]:
        return self._constants + self._body
