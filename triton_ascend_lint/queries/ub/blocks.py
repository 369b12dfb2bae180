"""Which block sizes make each axis of a tile, so that a tile can be measured as it would be with other sizes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import NamedTuple

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.geometry import Extents
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.ub.peak import Buffer, Measure, Sized
from triton_ascend_lint.queries.ub.sizes import sizes_in
from triton_ascend_lint.symbolic.expr import Atom, Expr


class Block(NamedTuple):
    """What sets the longest axis of the largest tile."""

    #: The `arange`, block pointer, `zeros` or `reshape`.
    op: Op
    extent: Expr
    #: The `constexpr` parameter that it is made from.
    parameter: Op | None


class _Axis(NamedTuple):
    extent: Expr
    #: The operation that gives it its length, and then the parameters that the length is a multiple of.
    sources: tuple[Op, ...]


def longest_first(buffer: Buffer) -> list[Expr]:
    return [extent for _, extent in sorted(zip(buffer.extents, buffer.tile.shape, strict=True), key=lambda e: -e[0])]


class Blocks:
    def __init__(self, trace: Trace) -> None:
        budget.spend(len(trace.ops))
        #: By axis, counted from the right.
        self._axes: dict[Op, dict[int, _Axis]] = {}
        #: Tiles with one shape from the same sources have one number, and are scaled once.
        self._kinds: dict[Sized, int] = {}
        self._numbers: dict[Hashable, int] = {}
        for op in trace.ops:
            if not op.is_a(Trait.RECORDS) and (shape := _shape(op)):
                self._axes[op] = self._followed(op, shape)

    def _followed(self, op: Op, shape: Extents) -> dict[int, _Axis]:
        if sized_by := OPERATIONS[op.name].sized_by:
            return _made(op, op.args[sized_by], shape)
        operands = [self._axes.get(each.op, {}) if each.op else {} for each in op.inputs]
        if op.is_a(Trait.MULTIPLIES_MATRICES) and len(operands) > 1:
            operands = [{axis: each for axis, each in operands[side].items() if axis != -1 - side} for side in (0, 1)]
        elif op.moves and operands:
            kept = (axis for axis in operands[0] if axis in op.moves or op.is_a(Trait.VIEWS))
            moved = ((op.moves.get(axis, axis), operands[0][axis]) for axis in kept)
            operands = [{place: each for place, each in moved if isinstance(place, int)}]
        elif op.name == "join":
            operands = [{axis - 1: each for axis, each in own.items()} for own in operands]
        found = _made(op, given, shape) if (given := op.given("shape") or op.given("sizes")) else {}
        for own in reversed(operands):
            found.update((axis, e) for axis, e in own.items() if -axis <= len(shape) and shape[axis] == e.extent)
        return found

    def _of(self, tile: Sized) -> list[tuple[Op, ...]]:
        return self._sources(tile.op, tile.shape)

    @remembered
    def _sources(self, op: Op, shape: Extents) -> list[tuple[Op, ...]]:
        axes, places = self._axes.get(op, {}), range(-len(shape), 0)
        # A slot that an operation needs on its way may have the axes of an operand.
        others = [
            *axes.values(),
            *(e for each in op.inputs if each.op for e in self._axes.get(each.op, {}).values()),
        ]
        found = ([*filter(None, [axes.get(axis)]), *others] for axis in places)
        return [
            next((each.sources for each in candidates if each.extent == extent), ())
            for extent, candidates in zip(shape, found, strict=True)
        ]

    def parameters(self, tiles: list[Sized]) -> list[Op]:
        return list(dict.fromkeys(op for tile in tiles for sources in self._of(tile) for op in sources[1:]))

    def blamed(self, buffers: tuple[Buffer, ...], sizes: tuple[Atom, ...]) -> Block:
        """An axis that these unknown sizes set comes first, and before that one that has a parameter."""
        tile = buffers[0].tile
        extents = sorted(longest_first(buffers[0]), key=lambda each: set(sizes_in(each)).isdisjoint(sizes))
        own = {op for sources in self._of(tile) for op in sources}
        makers = [
            op for op in (tile.op, *tile.op.upstream(lambda _: True)) if OPERATIONS[op.name].sized_by or op in own
        ]
        blocks = [
            Block(op, axis.extent, axis.sources[1] if len(axis.sources) == 2 else None)
            for op in makers
            for axis in self._axes.get(op, {}).values()
            if axis.extent in extents and axis.sources[0] is op
        ]
        blocks.sort(key=lambda e: (e.parameter is None, extents.index(e.extent), e.parameter not in own, e.op.index))
        return blocks[0] if blocks else Block(tile.op, extents[0], None)

    def scaled(self, measure: Measure, factors: Mapping[Op, Fraction]) -> Measure:
        """With each of these parameters, or makers of an axis, so many times as large."""
        known: dict[int, tuple[int, ...]] = {}

        def lengths(tile: Sized) -> tuple[int, ...]:
            if (kind := self._kinds.get(tile)) is None:
                alike = (tile.shape, *self._of(tile))
                kind = self._kinds[tile] = self._numbers.setdefault(alike, len(self._numbers))
            if kind not in known:
                found = []
                for length, sources in zip(measure(tile), self._of(tile), strict=True):
                    for factor in filter(None, map(factors.get, sources)):
                        length = length * factor.numerator // factor.denominator
                    found.append(max(length, 1))
                known[kind] = tuple(found)
            return known[kind]

        return lengths


def _shape(op: Op) -> Extents:
    value = op.args["pointer"] if op.is_a(Trait.WRITES) else op.result.parts[0] if op.result.parts else op.result
    return value.pointer.block.shape if value.pointer and value.pointer.block else value.shape or ()


def _made(op: Op, given: Value, shape: Extents) -> dict[int, _Axis]:
    if len(given.parts) != len(shape):
        return {}
    return {axis: _Axis(shape[axis], (op, *_factors(given.parts[axis]))) for axis in range(-len(shape), 0)}


def _factors(length: Value, depth: int = budget.LOOK_BACK) -> tuple[Op, ...]:
    op = length.op
    if op is None or not depth or op.name == "param":
        return (op,) if op and depth else ()
    scaling = op.inputs if op.name == "mul" else op.inputs[:1] if op.name in ("floordiv", "constexpr") else []
    return tuple(each for value in scaling for each in _factors(value, depth - 1))
