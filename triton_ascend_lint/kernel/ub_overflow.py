"""Search the cases of a trace for one whose tiles do not fit in the UB, the most certain first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.ub import Model, measured, shortest
from triton_ascend_lint.kernel.ub_peak import Buffer, Measure, Peak, Schedule
from triton_ascend_lint.kernel.ub_tiles import Kind, Tile
from triton_ascend_lint.symbolic.examples import example, leaves
from triton_ascend_lint.symbolic.expr import Atom, Expr, of_atom
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.platforms import Chip

_SIZES_TRIED = tuple(1 << power for power in range(4, 21))
_MAX_SWITCHES = 8
# Tiles shorter than this overflow only if some fifty of them are alive at once.
_FEW_LANES = 1024
_SHAPE_ARGUMENTS = {"arange": "end", "make_block_ptr": "block_shape", "zeros": "shape", "full": "shape"}


class When(Enum):
    ALWAYS = auto()
    #: Under some of the autotune configs.
    CONFIG = auto()
    #: On one side of a `constexpr` branch.
    BRANCH = auto()
    #: For one of the dtypes that the source names, or for any but a one-byte type.
    DTYPE = auto()
    #: At a size that a cap allows.
    CAP = auto()
    #: At a size that nothing limits.
    UNCAPPED = auto()
    #: For a wide dtype that a caller is free to pick.
    CALLERS_DTYPE = auto()


class Case(NamedTuple):
    peak: Peak
    schedule: Schedule
    facts: Facts


class Overflow(NamedTuple):
    when: When
    case: Case
    #: The indices of the autotune configs that overflow.
    configs: tuple[int, ...] = ()
    #: The unknown sizes, and the value of theirs at which it overflows.
    sizes: tuple[Atom, ...] = ()
    size: int = 0


class Block(NamedTuple):
    """What sets the longest axis of the largest tile."""

    #: The `arange`, block pointer or `zeros`.
    op: Op
    extent: Expr
    #: The `constexpr` parameter that it is made from.
    parameter: Op | None


def overflows(trace: Trace, chips: tuple[Chip, ...]) -> Iterator[tuple[Chip, Overflow]]:
    shapes = {op.result.shape for op in trace.find("load", "zeros", "full", "dot")}
    shapes.update(op.args["pointer"].shape for op in trace.find("store"))
    if not trace.ops or not any(shapes):
        return
    facts = trace.ops[0].facts
    if all(math.prod(_longest(each, facts) for each in shape or ()) < _FEW_LANES for shape in shapes):
        return
    model = Model(trace)
    found: dict[tuple[object, ...], Overflow | None] = {}
    for chip in chips if model.applies else ():
        # Chips that differ only in name share a search.
        if chip[1:] not in found:
            found[chip[1:]] = _Search(model, chip).run()
        if overflow := found[chip[1:]]:
            yield chip, overflow


def _sizes_in(extent: Expr) -> list[Atom]:
    """The tensor dimensions behind an extent, or else the unknown numbers that it rounds up."""
    rounded = (each.args[0].atom for each in leaves(extent, "pow2"))
    return leaves(extent, "dim") or [each for each in rounded if each and each.kind == "symbol" and repr(each) != "?"]


def _longest(extent: Expr, facts: Facts) -> int:
    low, high = facts.bounds(extent)
    return int(max(1, high if high < math.inf else _SIZES_TRIED[-1] if _sizes_in(extent) else low))


class _Search:
    def __init__(self, model: Model, chip: Chip) -> None:
        self._model, self._chip = model, chip
        self._everything = model.schedule(chip, model.choices[-1], model.facts, every_branch=True)
        self._extents = {extent for tile in self._everything.tiles for extent in tile.shape}
        self._shapes = {tile.shape for tile in self._everything.tiles}
        self._verdicts: dict[tuple[float, ...], bool] = {}

    def run(self) -> Overflow | None:
        model = self._model
        # No case takes more than twice this, for which the caller would have to pick int64.
        if 2 * self._everything.peak(measured(lambda each: _longest(each, model.facts))).bytes <= self._chip.ub_bytes:
            return None
        configs = model.configs()
        cases = [self._least([facts]) for facts in configs]
        too_large = tuple(index for index, case in enumerate(cases) if self._overflows(case))
        if len(too_large) == len(cases):
            case = min(cases, key=_bytes)
            return Overflow(When.DTYPE if self._fits_as_bytes(case) else When.ALWAYS, case, too_large)
        if too_large and not model.tuning.pruned:
            return Overflow(When.CONFIG, max(cases, key=_bytes), too_large)
        best = [configs[cases.index(min(cases, key=_bytes))]]
        found = [self._in_branch(configs), self._for_dtype(best), *self._at_size(configs)]
        return min(filter(None, found), key=lambda each: each.when.value, default=None)

    def _overflows(self, case: Case) -> bool:
        return case.peak.bytes > self._chip.ub_bytes

    def _case(self, choice: int, facts: Facts, branches: Facts | None = None) -> Case:
        schedule = self._model.schedule(self._chip, choice, branches or facts)
        return Case(schedule.peak(shortest(facts)), schedule, facts)

    def _least(self, configs: list[Facts]) -> Case:
        """The smallest case. One that fits ends the search."""
        cases = []
        for facts in configs:
            for choice in self._model.choices:
                cases.append(self._case(choice, facts))
                if not self._overflows(cases[-1]):
                    return cases[-1]
        return min(cases, key=_bytes)

    def _fits_as_bytes(self, case: Case) -> bool:
        """A kernel that only moves the caller's data may be meant for int8."""
        copies = all(each.kind in (Kind.LOAD, Kind.EFFECT) or not each.shape for each in case.schedule.tiles)
        free = all(each.tile.op.result.types.callers for each in case.peak.buffers)
        return copies and free and case.peak.bytes <= 2 * self._chip.ub_bytes

    def _in_branch(self, configs: list[Facts]) -> Overflow | None:
        if not self._model.switches or not self._might_overflow(configs[0]):
            return None
        found = None
        for test in self._model.switches[:_MAX_SWITCHES]:
            cases = [
                min(
                    (self._case(c, facts, facts.assume(side)) for facts in configs for c in self._model.choices),
                    key=_bytes,
                )
                for side in (test, ~test)
                if all(facts.decide(side) is None for facts in configs)
            ]
            too_large = [each for each in cases if self._overflows(each)]
            if len(too_large) == 2:
                return Overflow(When.ALWAYS, min(too_large, key=_bytes))
            found = found or (Overflow(When.BRANCH, too_large[0]) if too_large else None)
        return found

    def _might_overflow(self, facts: Facts) -> bool:
        lengths = {extent: max(facts.bounds(extent)[0], 1) for extent in self._extents}
        key = tuple(lengths.values())
        if key not in self._verdicts:
            is_large = any(math.prod(map(lengths.__getitem__, shape)) >= _FEW_LANES for shape in self._shapes)
            self._verdicts[key] = is_large and self._everything.peak(shortest(facts)).bytes > self._chip.ub_bytes
        return self._verdicts[key]

    def _for_dtype(self, configs: list[Facts]) -> Overflow | None:
        if len(self._model.choices) == 1 or not self._might_overflow(configs[0]):
            return None
        case = max((self._case(choice, configs[0]) for choice in self._model.choices), key=_bytes)
        is_free = any(op.result.types.callers for op in self._model.trace.parameters.values())
        return Overflow(When.CALLERS_DTYPE if is_free else When.DTYPE, case) if self._overflows(case) else None

    def _at_size(self, configs: list[Facts]) -> Iterator[Overflow]:
        facts, extents = self._model.facts, self._extents
        every = {each for extent in extents for each in _sizes_in(extent)}
        uncapped = {each for extent in extents if facts.bounds(extent)[1] == math.inf for each in _sizes_in(extent)}
        if every - uncapped:
            yield from self._first_overflow(When.CAP, every - uncapped, every - uncapped, configs)
        if uncapped:
            yield from self._first_overflow(When.UNCAPPED, every, uncapped, configs)

    def _first_overflow(
        self, when: When, sizes: set[Atom], blamed: set[Atom], configs: list[Facts]
    ) -> Iterator[Overflow]:
        guards = [op.operand.as_cond() for op in self._model.trace.find("static_assert")]
        limits = {each: self._model.facts.bounds(of_atom(each)) for each in sizes}
        tried = None
        for size in _SIZES_TRIED:
            values = {each: int(max(low, min(size, high))) for each, (low, high) in limits.items()}
            first = configs[0].pinned(values)
            lengths = [first.bounds(extent)[0] for extent in self._extents]
            if lengths == tried or not self._might_overflow(first) or not example(configs[0], values, guards):
                continue
            tried = lengths
            case = self._least([first, *(each.pinned(values) for each in configs[1:])])
            if self._overflows(case):
                axes = (axis for buffer in case.peak.buffers for axis in _longest_first(buffer))
                behind = ([each for each in _sizes_in(extent) if each in blamed] for extent in axes)
                named = next(filter(None, behind), None)
                if named:
                    yield Overflow(when, case, (), tuple(named), max(values[each] for each in named))
                return


def _bytes(case: Case) -> int:
    return case.peak.bytes


def _longest_first(buffer: Buffer) -> list[Expr]:
    return [extent for _, extent in sorted(zip(buffer.extents, buffer.tile.shape, strict=True), key=lambda e: -e[0])]


def block_of(overflow: Overflow) -> Block:
    buffer = overflow.case.peak.buffers[0]
    tile = buffer.tile
    extents = sorted(_longest_first(buffer), key=lambda each: set(_sizes_in(each)).isdisjoint(overflow.sizes))
    makers = [op for op in (tile.op, *tile.op.upstream(lambda _: True)) if op.name in _SHAPE_ARGUMENTS]
    blocks = [Block(op, extent, _parameter(op, extent)) for extent in extents for op in makers if extent in _made(op)]
    blocks.sort(key=lambda each: (each.parameter is None, extents.index(each.extent), each.op.index))
    return blocks[0] if blocks else Block(tile.op, extents[0], None)


def _made(op: Op) -> tuple[Expr, ...]:
    pointer = op.result.pointer
    return pointer.block.shape if pointer and pointer.block else op.result.shape or ()


def _parameter(maker: Op, extent: Expr) -> Op | None:
    given = maker.args[_SHAPE_ARGUMENTS[maker.name]]
    made = (each.op for each in given.items or (given,) if each.op and each.expr == extent)
    ops = [op for first in made for op in (first, *first.upstream(lambda _: True))]
    found = [op for op in ops if op.name == "param"]
    is_scaled = all(op.name in ("param", "mul", "floordiv") for op in ops)
    return found[0] if len(found) == 1 and is_scaled else None


def largest_block(overflow: Overflow, block: Block, chip: Chip) -> int | None:
    """The greatest value of the block's parameter, or else of its extent, that the bound allows."""
    case = overflow.case
    now = int(max(case.facts.bounds(block.extent)[0], 1))
    source = block.parameter or block.op
    reached = {source, *source.downstream(lambda _: True)}
    measure = shortest(case.facts)

    def shortened(length: int) -> Measure:
        def extents(tile: Tile) -> tuple[int, ...]:
            lengths = list(measure(tile))
            if tile.op in reached and block.extent in tile.shape:
                lengths[tile.shape.index(block.extent)] = length
            return tuple(lengths)

        return extents

    low, high = 0, now
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if case.schedule.peak(shortened(middle)).bytes > chip.ub_bytes else (middle, high)
    value = case.facts.bounds(block.parameter.result.as_expr())[0] if block.parameter else now
    return int(low * value // now) or None if value >= 1 else None
