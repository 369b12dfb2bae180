"""Turn a trace into the tiles that the compiler cannot do without.

Whatever it might fold, share or keep elsewhere is left out: constants, index arithmetic, masks, repeated
expressions, views, unused results, and the operands and accumulators of `tl.dot`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.geometry import Extents, broadcast
from triton_ascend_lint.kernel.ops.casts import is_bitcast
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.folding import (
    accessed,
    chosen_side,
    is_anonymous,
    is_static_choice,
    kept_beside_neutral,
    may_equal,
    narrowest,
    repeats,
    varying,
)
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.dtypes import INTEGERS, DType
from triton_ascend_lint.target.ub_costs import Work


class Kind(Enum):
    LOAD = auto()
    #: Lane-by-lane arithmetic, which some chips fuse.
    ELEMENTWISE = auto()
    #: Any other computation.
    WHOLE = auto()
    #: What a loop or a branch hands on. It takes the place of the value that it is given.
    HANDED_ON = auto()
    #: A value in the matrix unit.
    MATRIX = auto()
    #: A store, or the test of a branch: what makes other tiles necessary.
    EFFECT = auto()


class Use(Enum):
    DATA = auto()
    #: In an address or a mask, whose arithmetic the compiler can do lane by lane.
    INDEX = auto()
    #: By something that a load can go straight into: the matrix unit, or a part of another tile.
    DIRECT = auto()


@dataclass(slots=True, eq=False)
class Tile:
    op: Op
    kind: Kind
    shape: Extents
    dtype: DType | None
    #: Its place in the order of execution.
    time: int
    #: The innermost loop that it cannot be moved out of, with those around it.
    loops: tuple[Loop, ...]
    reads: list[tuple[Tile, Use]]
    #: Tiles that must be computed for it, but need not be kept until it is.
    implies: list[Tile] = field(default_factory=list)
    is_hoisted: bool = False

    @property
    def work(self) -> Work:
        return OPERATIONS[self.op.name].work


@dataclass(slots=True, eq=False)
class Loop:
    op: Op
    #: False when it may run once, and so be folded away.
    repeats: bool
    carries: list[tuple[Op, Tile | None]] = field(default_factory=list)
    end: int = 0


class _Held(NamedTuple):
    """A value: the tile that it is in, if any, and its shape without the axes that merely repeat it."""

    tile: Tile | None
    shape: Extents


def tiles_of(trace: Trace, choice: int, facts: Facts, is_compiled: Callable[[Op], bool]) -> list[Tile]:
    """The tiles under one of the caller's three choices of dtype, in order."""
    builder = _Builder(choice, facts, is_compiled)
    budget.spend(2 * len(trace.ops))
    for op in trace.ops:
        if not op.is_a(Trait.RECORDS, Trait.OPAQUE) and is_compiled(op):
            builder.add(op)
    builder.leave_loops(())
    return builder.tiles


def _is_prefix(outer: tuple[Op, ...], inner: tuple[Op, ...]) -> bool:
    return inner[: len(outer)] == outer


class _Builder:
    def __init__(self, choice: int, facts: Facts, is_compiled: Callable[[Op], bool]) -> None:
        self._choice, self._facts, self._is_compiled = choice, facts, is_compiled
        self.tiles: list[Tile] = []
        self._held: dict[Op, _Held] = {}
        self._same: dict[Hashable, Tile] = {}
        self._open: list[Loop] = []
        self._open_ops: tuple[Op, ...] = ()
        self._loops: tuple[Loop, ...] = ()
        self._writes = 0

    def add(self, op: Op) -> None:
        if op.loops is not self._open_ops:
            self.leave_loops(op.loops)
            self._open += [Loop(each, repeats(each, self._facts)) for each in op.loops[len(self._open) :]]
            self._open_ops, self._loops = op.loops, tuple(each for each in self._open if each.repeats)
        held = None
        if op.name == "load":
            held = self._load(op)
        elif op.is_a(Trait.WRITES):
            self._write(op)
        elif op.name == "carry":
            held = self._carry(op)
        elif op.is_a(Trait.MULTIPLIES_MATRICES):
            held = self._new(op, Kind.MATRIX, op.result.shape, self._reads(op.inputs, Use.DIRECT))
        elif any(each.op in self._held for each in op.inputs):
            held = self._computed(op)
        if held and held.tile:
            self._held[op] = held

    def _dtype(self, value: Value) -> DType | None:
        return None if value.pointer else narrowest(value, self._choice)

    def _of(self, value: Value) -> _Held:
        held = self._held.get(value.op) if value.op else None
        if held:
            return held
        meaning = value.expr or value.cond
        return _Held(None, varying(value.shape, meaning.axes) if meaning and value.shape else ())

    def _reads(self, values: list[Value], use: Use) -> list[tuple[Tile, Use]]:
        return [(self._held[each.op].tile, use) for each in values if each.op in self._held]  # type: ignore[misc]

    def _new(self, op: Op, kind: Kind, shape: Extents | None, reads: list[tuple[Tile, Use]]) -> _Held:
        dtype = self._dtype(op.result.items[0] if op.result.items else op.result)
        tile = Tile(op, kind, shape or (), dtype, len(self.tiles), self._loops, reads)
        if kind in (Kind.ELEMENTWISE, Kind.WHOLE) and self._loops and not op.is_a(Trait.WRITES):
            self._hoist(tile)
        self.tiles.append(tile)
        return _Held(tile, tile.shape)

    def _hoist(self, tile: Tile) -> None:
        """What is the same in every iteration is computed before the loop, so its operands need not last."""
        inside = {loop.op for read, _ in tile.reads for loop in read.loops}
        for value in tile.op.inputs:
            if value.op and value.op not in self._held and value.constant is None and not value.constexpr:
                inside.update((value.op, *value.op.loops))
        while tile.loops and tile.loops[-1].op not in inside:
            tile.loops, tile.is_hoisted = tile.loops[:-1], True
        if tile.is_hoisted:
            tile.implies, tile.reads = [read for read, _ in tile.reads], []

    def _shared(self, op: Op, key: Hashable, kind: Kind, shape: Extents | None, reads: list[tuple[Tile, Use]]) -> _Held:
        """The compiler computes an expression once, wherever the first is sure to have run."""
        first = self._same.get(key)
        if first and _is_prefix(first.op.loops, op.loops) and _runs_before(first.op, op):
            return _Held(first, first.shape)
        held = self._new(op, kind, shape, reads)
        self._same[key] = self.tiles[-1]
        return held

    def _identity(self, value: Value) -> Hashable:
        if value.op in self._held and not value.pointer:
            return self._held[value.op]
        return value.pointer, value.expr or value.cond, value.constant, value.op if is_anonymous(value) else None

    def _load(self, op: Op) -> _Held | None:
        shape, reads = accessed(op), self._reads(op.inputs, Use.INDEX)
        if not (shape or reads) or mask_of(op).constant is False:
            return None
        key = (self._writes, *map(self._identity, op.inputs))
        return self._shared(op, key, Kind.LOAD, shape, reads)

    def _write(self, op: Op) -> None:
        value, address = op.args.get("value") or op.args.get("val"), op.args["pointer"]
        self._writes += 1
        if value is None or mask_of(op).constant is False:
            return
        held, dtype = self._of(value), narrowest(address, self._choice)
        reads = self._reads([each for each in op.inputs if each is not value], Use.INDEX)
        if held.tile and held.tile.kind is Kind.MATRIX:
            reads.append((held.tile, Use.DIRECT))
        elif not value.types.reason or held.tile:
            tile = held.tile and self._before_widening(held.tile, dtype)
            # A scatter converts lane by lane.
            is_scatter = address.op in self._held
            if tile is None or (not is_scatter and (tile.dtype != dtype or held.shape != value.shape)):
                self._new(op, Kind.ELEMENTWISE, accessed(op), [(tile, Use.DATA)] if tile else [])
                tile = self.tiles[-1]
                tile.dtype = dtype
            reads.append((tile, Use.DATA))
        self._new(op, Kind.EFFECT, (), reads)

    @staticmethod
    def _before_widening(tile: Tile, dtype: DType | None) -> Tile:
        """A cast that undoes a cast may be folded with it."""
        source = tile.reads[0][0] if tile.op.name == "cast" and tile.reads else tile
        return source if source.dtype == dtype and source.kind is not Kind.MATRIX else tile

    def _computed(self, op: Op) -> _Held | None:
        name, result, inputs = op.name, op.result, op.inputs
        if name in ("branch", "loop"):
            self._new(op, Kind.EFFECT, (), self._reads(inputs, Use.INDEX))
            return None
        if result.constant is not None or (result.expr is not None and result.expr.constant is not None):
            return None
        if is_static_choice(op):
            return self._chosen(op)
        first = self._of(inputs[0])
        if op.is_a(Trait.VIEWS):
            return _Held(first.tile, (result.shape or ()) if first.shape == inputs[0].shape else ())
        if name in ("broadcast_to", "broadcast"):
            return _Held(first.tile, ()) if name == "broadcast_to" else None
        if same := self._unchanged(op):
            return same
        reads = self._reads(inputs, Use.DATA)
        in_matrix_unit = any(tile.kind is Kind.MATRIX for tile, _ in reads)
        if in_matrix_unit and name in ("add", "cast"):
            return self._new(op, Kind.MATRIX, result.shape, self._reads(inputs, Use.DIRECT))
        if name in ("insert_slice", "cat"):
            reads = reads[:1] + self._reads(inputs[1:], Use.DIRECT) if first.tile else self._reads(inputs, Use.DIRECT)
        elif name == "cast" and first.tile and first.tile.op.name == "cast" and _all_integers(op, first.tile.op):
            reads = first.tile.reads
        key = (name, self._dtype(result), *map(self._identity, inputs))
        if op.is_a(Trait.COMBINES, Trait.REARRANGES, "subscript"):
            whole = first.shape == inputs[0].shape and not result.items
            return self._shared(op, key, Kind.WHOLE, result.shape if whole else (), reads)
        shape: Extents | None = ()
        for each in inputs:
            shape = broadcast(shape, self._of(each).shape)
        return self._shared(op, key, Kind.ELEMENTWISE, shape, reads)

    def _unchanged(self, op: Op) -> _Held | None:
        """The operand, for an operation that may give it back. In some release a cast or an offset may, too."""
        inputs, dtype = op.inputs, self._dtype(op.result)
        if op.name == "cast" and (held := self._of(inputs[0])).tile:
            if is_bitcast(op) or self._dtype(inputs[0]) == dtype:
                return held
            source = self._before_widening(held.tile, dtype)
            return _Held(source, held.shape) if source is not held.tile else None
        if op.name == "where" and self._identity(op.args["x"]) == self._identity(op.args["y"]):
            return self._of(op.args["x"])
        if op.name == "addptr" and not inputs[0].shape and inputs[0].op not in self._held:
            return self._of(inputs[1])
        kept = kept_beside_neutral(op, self._may_be, self._dtype)
        return self._of(kept) if kept else None

    def _may_be(self, value: Value, number: int) -> bool:
        if (
            value.op
            and value.op.name == "carry"
            and any(e.op in value.op.loops[-1:] and not e.repeats for e in self._open)
        ):
            value = value.op.args["initial"]
        return may_equal(value, number, self._facts)

    def _chosen(self, op: Op) -> _Held | None:
        if side := chosen_side(op, self._facts, self._is_compiled):
            return self._of(side)
        sides = [op.args["x"], op.args["y"]]
        if op.name == "where" or any(each.op and not self._is_compiled(each.op) for each in sides):
            return None
        first, second = map(self._of, sides)
        tiles = [each.tile for each in (first, second) if each.tile]
        if any(each.kind is Kind.MATRIX for each in tiles):
            return self._new(op, Kind.MATRIX, (), self._reads(sides, Use.DIRECT))
        held = self._new(op, Kind.HANDED_ON, first.shape if len(tiles) == 2 and first.shape == second.shape else (), [])
        self.tiles[-1].implies = tiles
        return first if first == second else held

    def _carry(self, op: Op) -> _Held | None:
        initial, loop = op.args["initial"], self._open[-1]
        if not loop.repeats or op.result.pointer:
            loop.carries.append((op, None))
            return self._of(initial) if not loop.repeats else None
        held = self._new(op, Kind.HANDED_ON, op.result.shape, self._reads([initial], Use.DATA))
        loop.carries.append((op, held.tile))
        return held

    def leave_loops(self, staying: tuple[Op, ...]) -> None:
        while self._open and not (
            len(staying) >= len(self._open) and staying[len(self._open) - 1] is self._open[-1].op
        ):
            loop = self._open.pop()
            updates = [self._of(op.args.get("update") or op.args["initial"]) for op, _ in loop.carries]
            for (op, head), update in zip(loop.carries, updates, strict=True):
                held = self._carried_out(op, head, update, loop) if head else update
                self._held.pop(op, None)
                if held.tile:
                    self._held[op] = held
            loop.end = len(self.tiles)
            self._loops = tuple(each for each in self._open if each.repeats)

    def _carried_out(self, op: Op, head: Tile, update: _Held, loop: Loop) -> _Held:
        tile = update.tile
        # The first iteration alone reads the initial value.
        head.implies, head.reads = [each for each, _ in head.reads], []
        if tile is None or tile is head or tile.kind is Kind.MATRIX or loop not in tile.loops:
            head.shape = ()
            if tile and tile.kind is Kind.MATRIX:
                head.kind = Kind.MATRIX
            return _Held(tile, () if tile is head else update.shape)
        head.shape = update.shape
        self._new(op, Kind.HANDED_ON, update.shape, [(tile, Use.DATA)])
        head.implies.append(self.tiles[-1])
        return _Held(self.tiles[-1], update.shape)


def _all_integers(*casts: Op) -> bool:
    return all(value.types.within(INTEGERS) for op in casts for value in (op.operand, op.result))


def _runs_before(first: Op, second: Op) -> bool:
    return first.facts is second.facts or first.facts.conditions.keys() <= second.facts.conditions.keys()
