"""Search the cases of a trace for one whose tiles do not fit in a memory, the most certain first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from triton_ascend_lint.budget import SWITCHES
from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.ub.blocks import longest_first
from triton_ascend_lint.queries.ub.memories import UB, Memory
from triton_ascend_lint.queries.ub.model import Model, model_of, shortest
from triton_ascend_lint.queries.ub.peak import Peak, Timeline, peak_at
from triton_ascend_lint.queries.ub.sizes import Ladder, Trial, longest, sizes_in
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.examples import example, leaves
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.platforms import Chip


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
    schedule: Timeline
    facts: Facts


class Overflow(NamedTuple):
    when: When
    case: Case
    #: The indices of the autotune configs that overflow.
    configs: tuple[int, ...] = ()
    #: The unknown sizes, and the value of theirs at which it overflows.
    sizes: tuple[Atom, ...] = ()
    size: int = 0
    memory: Memory = UB


def overflows(
    trace: Trace, chips: tuple[Chip, ...], memory: Memory, tries_sizes: bool = True
) -> Iterator[tuple[Chip, Overflow]]:
    if not chips or not (model := model_of(trace, memory)).applies:
        return
    space = _Space(model, chips, tries_sizes)
    found: dict[tuple[object, ...], Overflow | None] = {}
    for chip in chips:
        if chip.design not in found:
            overflow = _Search(space, chip).run()
            found[chip.design] = overflow and overflow._replace(memory=memory)
        if overflow := found[chip.design]:
            yield chip, overflow


class _Space:
    """The cases of a trace, which are the same on every chip."""

    def __init__(self, model: Model, chips: tuple[Chip, ...], tries_sizes: bool) -> None:
        self.model, self.tries_sizes = model, tries_sizes
        self.configs = model.configs()
        self.guards = [op.operand.as_cond() for op in model.trace.find("static_assert")]
        self.extents = {each for chip in chips for tile in model.widest_schedule(chip).tiles for each in tile.shape}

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
            if blamed and self.tries_sizes
        ]


class _Search:
    def __init__(self, space: _Space, chip: Chip) -> None:
        self._space, self._model, self._chip = space, space.model, chip
        self._room = space.model.memory.room(chip)
        self._everything = space.model.widest_schedule(chip)
        self._verdicts: dict[tuple[int, ...], bool] = {}

    def run(self) -> Overflow | None:
        model, configs = self._model, self._space.configs
        if not self._might_overflow({e: longest(e, model.facts, self._space.tries_sizes) for e in self._space.extents}):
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
            self._verdicts[key] = self._everything.may_exceed(self._room, lengths)
        return self._verdicts[key]

    def _overflows(self, case: Case) -> bool:
        return case.peak.bytes > self._room

    def _case(self, choice: int, facts: Facts, branches: Facts | None = None) -> Case:
        facts = self._model.with_dtypes(facts, choice)
        schedule = self._model.schedule(
            self._chip, choice, self._model.with_dtypes(branches, choice) if branches else facts
        )
        return Case(peak_at(schedule, shortest(facts)), schedule, facts)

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
        return free and case.peak.bytes <= 2 * self._room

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
        for trial in chain(() if step is None else ladder.up_to(step), ladder.edges()):
            if case := self._tried(trial):
                axes = (axis for buffer in case.peak.buffers for axis in longest_first(buffer))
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
