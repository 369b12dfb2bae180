"""Find how long each tile lives, and the moment at which those alive take the most room."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.ops.reductions import reduced_axes
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.ub.tiles import Kind, Tile, Use
from triton_ascend_lint.symbolic.expr import Expr
from triton_ascend_lint.target import ub_costs
from triton_ascend_lint.target.dtypes import BITS, INT64, DType
from triton_ascend_lint.target.platforms import Chip
from triton_ascend_lint.target.ub_costs import Work


class Sized(Protocol):
    """A tile, in any model of any memory."""

    op: Op
    shape: tuple[Expr, ...]
    dtype: DType | None


#: The length of each axis of a tile.
Measure = Callable[[Sized], tuple[int, ...]]


def measured(length: Callable[[Expr], int]) -> Measure:
    known: dict[tuple[Expr, ...], tuple[int, ...]] = {}

    def measure(tile: Sized) -> tuple[int, ...]:
        found = known.get(tile.shape)
        if found is None:
            found = known[tile.shape] = tuple(map(length, tile.shape))
        return found

    return measure


class Buffer(NamedTuple):
    tile: Sized
    extents: tuple[int, ...]
    bytes: int
    #: `lanes` or `rows`, when each of those is padded to a block.
    padding: str = ""


class Peak(NamedTuple):
    bytes: int
    #: On an overflow, the tiles that are alive then, largest first. The rest is an operation's scratch space.
    buffers: tuple[Buffer, ...]


class Timeline(Protocol):
    """The tiles of one memory over time."""

    @property
    def tiles(self) -> Sequence[Sized]: ...

    def may_exceed(self, room: int, lengths: dict[Expr, int]) -> bool: ...

    def peak(self, measure: Measure) -> Peak: ...


def peak_at(timeline: Timeline, length: Callable[[Expr], int]) -> Peak:
    """Configs and dtypes often leave every tile as it is, so a peak is kept with the lengths that it read."""
    for lengths, peak in (known := _recent_peaks(timeline)):
        if all(length(extent) == each for extent, each in lengths.items()):
            return peak
    read: dict[Expr, int] = {}
    peak = timeline.peak(measured(lambda extent: read.setdefault(extent, length(extent))))
    known.appendleft((read, peak))
    return peak


@remembered
def _recent_peaks(_: Timeline) -> deque[tuple[dict[Expr, int], Peak]]:
    return deque(maxlen=8)


class _Step(NamedTuple):
    tile: Tile
    #: The tiles that it reads for the last time, and those that nothing reads from here on.
    consumed: list[Tile]
    freed: list[Tile]
    #: Whether the compiler may compute it again for each use instead of keeping it.
    recomputable: bool


class Schedule:
    """The tiles that one chip keeps in its UB, in order. Their sizes are filled in by `peak`."""

    def __init__(self, tiles: list[Tile], chip: Chip) -> None:
        self._chip = chip
        uses = _needed(tiles)
        self.tiles = [each for each in tiles if each in uses]
        self._empty = {each for each in self.tiles if not _takes_room(each, uses[each])}
        self._cores = ub_costs.VECTOR_CORES_PER_CUBE if any(each.kind is Kind.MATRIX for each in self.tiles) else 1
        users: dict[Tile, list[Tile]] = {}
        for tile in self.tiles:
            for read, _ in tile.reads:
                users.setdefault(read, []).append(tile)
        self._empty.update(each for each in self.tiles if each.is_hoisted and each not in users)
        runs_in = self._fused(users) if ub_costs.fuses_arithmetic(chip) else {}
        last: dict[Tile, float] = {each: each.time for each in self.tiles if each not in runs_in}
        for tile in self.tiles:
            user = runs_in.get(tile, tile)
            for read, use in tile.reads:
                # An operand leaves for the matrix unit as soon as it is made.
                has_left = use is Use.DIRECT and (read.kind is Kind.LOAD or tile.kind is Kind.MATRIX)
                if read in last and not has_left:
                    last[read] = max(last[read], _needed_until(read, user))
        self._steps = self._order(last, runs_in, users)
        self._shapes = {each.shape for each in self.tiles}
        self._bytes_per_lane: int | None = None

    def _fused(self, users: dict[Tile, list[Tile]]) -> dict[Tile, Tile]:
        """For arithmetic that feeds only one result, the tile whose computation it is a part of."""
        runs_in: dict[Tile, Tile] = {}
        weights: Counter[Tile] = Counter()
        for tile in reversed(self.tiles):
            targets = {runs_in.get(each, each) for each in users.get(tile, ())}
            if tile.kind is Kind.ELEMENTWISE and tile.dtype != INT64 and len(targets) == 1:
                (target,) = targets
                fusable = target.kind is Kind.ELEMENTWISE or target.work in (Work.SUM, Work.REDUCED_EXTREME)
                alongside = target.op.loops == tile.op.loops and target.op.facts is tile.op.facts
                if fusable and alongside and target.loops == tile.loops and target not in self._empty:
                    runs_in[tile] = target
                    weights[target] += ub_costs.instructions(tile.work)
        # Where the compiler cuts a longer chain is not known, so none of it is taken to be fused.
        fitting = {
            each for each, weight in weights.items() if weight + ub_costs.instructions(each.work) <= ub_costs.MAX_FUSED
        }
        return {tile: target for tile, target in runs_in.items() if target in fitting}

    def _order(self, last: dict[Tile, float], runs_in: dict[Tile, Tile], users: dict[Tile, list[Tile]]) -> list[_Step]:
        fuses, steps = ub_costs.fuses_arithmetic(self._chip), []
        dying = sorted(last, key=last.__getitem__, reverse=True)
        for tile in last:
            freed, consumed = [], []
            while last[dying[-1]] < tile.time:
                freed.append(dying.pop())
            for each in reversed(dying):
                if last[each] > tile.time:
                    break
                consumed.append(each)
            kept = any(each.kind in (Kind.EFFECT, Kind.HANDED_ON) for each in users.get(tile, ()))
            in_registers = tile.kind is Kind.ELEMENTWISE or tile.op.is_a(Trait.REDUCES)
            steps.append(_Step(tile, consumed, freed, fuses and in_registers and not kept))
        return steps

    def may_exceed(self, room: int, lengths: dict[Expr, int]) -> bool:
        """Whether the peak is above `room`. Most answers need only the length of the largest tile."""
        lanes = max((math.prod(lengths[each] for each in shape) for shape in self._shapes), default=0)
        if self._bytes_per_lane is None:
            self._bytes_per_lane = self.peak(lambda tile: (1,) * len(tile.shape)).bytes + ub_costs.MOST_SCRATCH
        return lanes * self._bytes_per_lane > room and self.peak(measured(lengths.__getitem__)).bytes > room

    def peak(self, measure: Measure) -> Peak:
        budget.spend(len(self._steps))
        sizes: dict[Tile, int] = {}
        total = most = 0
        moment = 0
        for index, (tile, consumed, freed, recomputable) in enumerate(self._steps):
            for each in freed:
                total -= sizes[each]
            size = 0 if tile in self._empty or not tile.dtype else _lanes(tile, measure) * (BITS[tile.dtype] // 8)
            reusable = [sizes[each] for each in consumed if each is not tile]
            if recomputable:
                size = min(size, sum(reusable)) if tile.kind is Kind.ELEMENTWISE else 0
            if tile.kind is Kind.LOAD:
                extra = size
            else:
                extra = 0 if recomputable or size <= max(reusable, default=0) else size
                extra = max(extra, self._scratch(tile, measure))
            if total + extra > most:
                most, moment = total + extra, index
            sizes[tile] = size
            total += size
        needed = most // self._cores
        return Peak(needed, self._alive_at(moment, sizes, measure) if needed > self._chip.ub_bytes else ())

    def _scratch(self, tile: Tile, measure: Measure) -> int:
        op, along, subject = tile.op, 0, tile
        if tile.work is Work.PLAIN or (tile in self._empty and not op.is_a(Trait.REDUCES)):
            return 0
        if tile.is_hoisted or op.given("propagate_nan") or op.given("return_indices"):
            return 0
        if op.is_a(Trait.REDUCES) and tile.reads:
            subject, axes = tile.reads[0][0], reduced_axes(op)
            if subject.shape != op.inputs[0].shape or not axes or subject.kind is Kind.MATRIX:
                return 0
            along = measure(subject)[axes[-1]]
        each_lane = ub_costs.scratch_bytes(self._chip, tile.work, subject.dtype, along) if subject.dtype else 0
        return each_lane and each_lane * _lanes(subject, measure)

    def _alive_at(self, moment: int, sizes: dict[Tile, int], measure: Measure) -> tuple[Buffer, ...]:
        steps = self._steps[: moment + 1]
        gone = {each for step in steps for each in step.freed}
        tile, consumed, _, _ = steps[-1]
        if tile.kind is not Kind.LOAD and any(sizes[each] >= sizes[tile] for each in consumed if each is not tile):
            gone.add(tile)
        alive = (step.tile for step in steps if sizes[step.tile] and step.tile not in gone)
        return tuple(sorted((Buffer(each, measure(each), sizes[each]) for each in alive), key=lambda e: -e.bytes))


def _lanes(tile: Tile, measure: Measure) -> int:
    return math.prod(measure(tile)) if tile.shape else 0


def _needed(tiles: list[Tile]) -> dict[Tile, set[Use]]:
    """The tiles that an effect depends on, and how each is used."""
    uses: dict[Tile, set[Use]] = {}
    pending = [(each, Use.DATA) for each in tiles if each.kind is Kind.EFFECT]
    while pending:
        tile, use = pending.pop()
        if use not in uses.setdefault(tile, set()):
            uses[tile].add(use)
            passes_on = use is Use.INDEX and tile.kind in (Kind.ELEMENTWISE, Kind.HANDED_ON)
            pending += [(read, use if passes_on else how) for read, how in tile.reads]
            pending += [(each, Use.DIRECT if tile.kind is Kind.MATRIX else use) for each in tile.implies]
    return uses


def _takes_room(tile: Tile, uses: set[Use]) -> bool:
    if tile.kind in (Kind.MATRIX, Kind.EFFECT):
        return False
    if tile.kind is Kind.LOAD:
        return uses != {Use.DIRECT}
    return Use.DATA in uses or tile.kind is Kind.WHOLE or (Use.DIRECT in uses and tile.kind is Kind.ELEMENTWISE)


def _needed_until(read: Tile, user: Tile) -> float:
    """A tile from outside a loop must outlast the loop. The half keeps it from being overwritten at the end."""
    outside = next((loop for loop in user.loops if loop not in read.loops), None)
    return user.time if outside is None else max(outside.end - 0.5, user.time)
