"""Search the cases of a trace for one whose tiles do not fit in the UB, the most certain first."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from triton_ascend_lint.budget import SWITCHES
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.ub.model import Model, shortest
from triton_ascend_lint.queries.ub.peak import Buffer, Measure, Peak, Schedule
from triton_ascend_lint.queries.ub.sizes import Ladder, Trial, longest, sizes_in
from triton_ascend_lint.queries.ub.tiles import Tile
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.examples import example, leaves
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.platforms import Chip

# What a kernel is taken to need at most, to skip the many whose tiles are small: a fp32 tile for each one that it
# loads or creates, and a few more.
_LANE_BYTES, _SPARE_TILES = 4, 4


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
    shapes = Counter(op.result.shape for op in trace.find("load", Trait.CREATES, "dot") if op.result.shape)
    shapes.update({op.args["pointer"].shape for op in trace.find("store") if op.args["pointer"].shape})
    if not shapes:
        return
    facts = trace.ops[0].facts
    lanes = {shape: math.prod(longest(each, facts) for each in shape or ()) for shape in shapes}
    # The product of a column and a row is larger than either.
    addresses = {op.result.shape for op in trace.find(Trait.ARITHMETIC) if len(op.result.shape or ()) > 1}
    largest = max(*lanes.values(), *(math.prod(longest(each, facts) for each in s or ()) for s in addresses), 0)
    plenty = _LANE_BYTES * (sum(lanes[shape] * count for shape, count in shapes.items()) + _SPARE_TILES * largest)
    chips = tuple(chip for chip in chips if chip.ub_bytes < plenty)
    if not chips or not (model := Model(trace)).applies:
        return
    space = _Space(model)
    found: dict[tuple[object, ...], Overflow | None] = {}
    for chip in chips:
        # Chips that differ only in name share a search.
        if chip[1:-1] not in found:
            found[chip[1:-1]] = _Search(space, chip).run()
        if overflow := found[chip[1:-1]]:
            yield chip, overflow


class _Space:
    """The cases of a trace, which are the same on every chip."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.configs = model.configs()
        self.guards = [op.operand.as_cond() for op in model.trace.find("static_assert")]
        self.extents = {extent for tile in model.every_tile() for extent in tile.shape}

    @cached_property
    def shaping(self) -> set[Cond]:
        """Both sides of each open `constexpr` branch that chooses the length of a tile."""
        tests = {each.args[0] for extent in self.extents for each in leaves(extent, "select")}
        return {side for test in self.model.switches if {test, ~test} & tests for side in (test, ~test)}

    @cached_property
    def ladders(self) -> list[tuple[When, Ladder, set[Atom]]]:
        """For the capped sizes and for all of them: their trials, and the sizes that an overflow is blamed on."""
        facts = self.model.facts
        every = {each for extent in self.extents for each in sizes_in(extent)}
        uncapped = {each for extent in self.extents if facts.bounds(extent)[1] == math.inf for each in sizes_in(extent)}
        kinds = ((When.CAP, every - uncapped, every - uncapped), (When.UNCAPPED, every, uncapped))
        return [
            (when, Ladder(self.model, sizes, self.extents, self.configs[0]), blamed)
            for when, sizes, blamed in kinds
            if blamed
        ]


class _Search:
    def __init__(self, space: _Space, chip: Chip) -> None:
        self._space, self._model, self._chip = space, space.model, chip
        self._everything = space.model.widest_schedule(chip)
        self._verdicts: dict[tuple[int, ...], bool] = {}

    def run(self) -> Overflow | None:
        model, configs = self._model, self._space.configs
        if not self._might_overflow({each: longest(each, model.facts) for each in self._space.extents}):
            return None
        found: list[Overflow | None] = []
        if any(self._might_overflow(model.lengths(self._space.extents, facts)) for facts in configs):
            cases = [self._least(self._cases([facts])) for facts in configs]
            too_large = tuple(index for index, case in enumerate(cases) if self._overflows(case))
            smallest = min(cases, key=_bytes)
            if len(too_large) == len(cases):
                return Overflow(When.DTYPE if self._fits_as_bytes(smallest) else When.ALWAYS, smallest, too_large)
            if too_large and not model.tuning.pruned:
                return Overflow(When.CONFIG, max(cases, key=_bytes), too_large)
            found = [self._in_branch(model.switches), self._for_dtype(configs[cases.index(smallest)])]
        elif self._space.shaping:
            # With every branch compiled the tiles fit, so only a branch that makes one longer can matter.
            found = [self._in_branch([each for each in model.switches if each in self._space.shaping])]
        found.append(next(filter(None, (self._at_size(*each) for each in self._space.ladders)), None))
        return min(filter(None, found), key=lambda each: each.when.value, default=None)

    def _might_overflow(self, lengths: dict[Expr, int]) -> bool:
        """Whether the tiles would overflow with the widest dtype and every branch compiled."""
        key = tuple(lengths.values())
        if key not in self._verdicts:
            self._verdicts[key] = self._everything.may_exceed(self._chip.ub_bytes, lengths)
        return self._verdicts[key]

    def _overflows(self, case: Case) -> bool:
        return case.peak.bytes > self._chip.ub_bytes

    def _case(self, choice: int, facts: Facts, branches: Facts | None = None) -> Case:
        facts = self._model.with_dtypes(facts, choice)
        schedule = self._model.schedule(
            self._chip, choice, self._model.with_dtypes(branches, choice) if branches else facts
        )
        return Case(schedule.peak(shortest(facts)), schedule, facts)

    def _cases(self, configs: list[Facts]) -> Iterator[Case]:
        return (self._case(choice, facts) for facts in configs for choice in self._model.choices)

    def _least(self, cases: Iterator[Case]) -> Case:
        """The smallest case. One that fits ends the search."""
        too_large = []
        for case in cases:
            if not self._overflows(case):
                return case
            too_large.append(case)
        return min(too_large, key=_bytes)

    def _fits_as_bytes(self, case: Case) -> bool:
        """A kernel that only moves or fills the caller's data may be meant for int8."""
        copies = all(each.op.is_a(Trait.ACCESSES) or not each.shape for each in case.schedule.tiles)
        free = copies and all(each.tile.op.args["pointer"].types.callers for each in case.peak.buffers)
        return free and case.peak.bytes <= 2 * self._chip.ub_bytes

    def _in_branch(self, switches: list[Cond]) -> Overflow | None:
        found, configs = None, self._space.configs
        SWITCHES.allows(len(switches))
        for test in switches[: SWITCHES.size]:
            cases = [
                self._least(self._on_side(c, facts, side) for facts in configs for c in self._model.choices)
                for side in (test, ~test)
                if all(facts.decide(side) is None for facts in configs)
            ]
            too_large = [each for each in cases if self._overflows(each)]
            if len(too_large) == 2:
                return Overflow(When.ALWAYS, min(too_large, key=_bytes))
            found = found or (Overflow(When.BRANCH, too_large[0]) if too_large else None)
        return found

    def _on_side(self, choice: int, facts: Facts, side: Cond) -> Case:
        """A test such as `BLOCK > 4096` is no sign that any launch passes so much, so it only picks the code."""
        taken = facts.assume(side)
        return self._case(choice, taken if side in self._space.shaping else facts, taken)

    def _for_dtype(self, facts: Facts) -> Overflow | None:
        case = max(self._cases([facts]), key=_bytes)
        is_free = any(op.result.types.callers for op in self._model.trace.parameters.values())
        return Overflow(When.CALLERS_DTYPE if is_free else When.DTYPE, case) if self._overflows(case) else None

    def _at_size(self, when: When, ladder: Ladder, blamed: set[Atom]) -> Overflow | None:
        step = next((each for each in ladder.rungs if self._tried(ladder[each])), None)
        if step is None and when is When.CAP:
            # An `assert` may cap the size between two rungs.
            step = next((each for each in ladder.rungs if not self._is_possible(ladder[each])), None)
        for trial in () if step is None else ladder.up_to(step):
            if case := self._tried(trial):
                axes = (axis for buffer in case.peak.buffers for axis in _longest_first(buffer))
                behind = (tuple(each for each in sizes_in(extent) if each in blamed) for extent in axes)
                named = next(filter(None, behind), None)
                return Overflow(when, case, (), named, max(trial.values[each] for each in named)) if named else None
        return None

    def _is_possible(self, trial: Trial) -> bool:
        return bool(example(self._space.configs[0], trial.values, self._space.guards))

    def _tried(self, trial: Trial) -> Case | None:
        """The smallest case at these sizes, if they are possible and it overflows."""
        configs = self._space.configs
        if not self._might_overflow(trial.lengths) or not self._is_possible(trial):
            return None
        case = self._least(self._cases([trial.facts, *(each.pinned(trial.values) for each in configs[1:])]))
        return case if self._overflows(case) else None


def _bytes(case: Case) -> int:
    return case.peak.bytes


def _longest_first(buffer: Buffer) -> list[Expr]:
    return [extent for _, extent in sorted(zip(buffer.extents, buffer.tile.shape, strict=True), key=lambda e: -e[0])]


def block_of(overflow: Overflow) -> Block:
    buffer = overflow.case.peak.buffers[0]
    tile = buffer.tile
    extents = sorted(_longest_first(buffer), key=lambda each: set(sizes_in(each)).isdisjoint(overflow.sizes))
    makers = [op for op in (tile.op, *tile.op.upstream(lambda _: True)) if OPERATIONS[op.name].sized_by]
    blocks = [Block(op, extent, _parameter(op, extent)) for extent in extents for op in makers if extent in _made(op)]
    blocks.sort(key=lambda each: (each.parameter is None, extents.index(each.extent), each.op.index))
    return blocks[0] if blocks else Block(tile.op, extents[0], None)


def _made(op: Op) -> tuple[Expr, ...]:
    pointer = op.result.pointer
    return pointer.block.shape if pointer and pointer.block else op.result.shape or ()


def _parameter(maker: Op, extent: Expr) -> Op | None:
    given = maker.args[OPERATIONS[maker.name].sized_by]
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
