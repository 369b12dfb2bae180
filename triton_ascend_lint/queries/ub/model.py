"""A lower bound on what a kernel needs of one memory.

The bound holds for one case: a value for each size, an autotune config, and one of the caller's dtypes.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import product
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.types import is_among
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.ub.memories import LAID_OUT_UB, UB, Memory, is_laid_out
from triton_ascend_lint.queries.ub.peak import Measure, Peak, Timeline, measured, peak_at
from triton_ascend_lint.signature.coerce import as_tensor
from triton_ascend_lint.symbolic.conditions import Cond, among
from triton_ascend_lint.symbolic.examples import leaves
from triton_ascend_lint.symbolic.expr import Expr
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts
from triton_ascend_lint.target import ub_costs
from triton_ascend_lint.target.dtypes import ALL, BITS
from triton_ascend_lint.target.platforms import Chip
from triton_ascend_lint.target.release import Release
from triton_ascend_lint.words import in_kib, words


class Estimate(NamedTuple):
    #: The least that the compiler needs; None when tal does not know the size of the tiles.
    bytes: int | None
    budget: int
    #: Whether `bytes` is for the smallest of several configs, dtypes or sizes.
    varies: bool = False


class Model:
    """One trace, ready to be measured for many cases."""

    def __init__(self, trace: Trace, memory: Memory = UB) -> None:
        self.trace, self.memory = trace, memory
        self.tuning = trace.tuning
        #: What holds when the kernel starts.
        self.facts = trace.ops[0].facts if trace.ops else NO_FACTS
        #: The tests of `constexpr` branches that the launch leaves open. Only one side of each is compiled.
        self.switches = _switches(trace)
        self._sides = frozenset(part for test in self.switches for side in (test, ~test) for part in side.conjuncts)
        varies = any(op.result.types.varies_with for op in trace.parameters.values())
        #: The caller's choices of dtype that differ, narrowest first.
        self.choices = (0, 1, 2) if varies else (0,)
        loaded = [op.result.types.by_choice for op in trace.find("load") if op.result.shape]
        self._widest = max(self.choices, key=lambda choice: sum(BITS[d] for each in loaded for d in each[choice]))
        self._built: dict[Hashable, Callable[[Chip], Timeline]] = {}
        self._schedules: dict[Hashable, Timeline] = {}

    @property
    def applies(self) -> bool:
        launch = self.trace.launch
        return not self.trace.gave_up and (not launch or ub_costs.RETILING_OPTIONS.isdisjoint(launch.arguments))

    def configs(self) -> list[Facts]:
        """What holds under each autotune config."""
        return self.facts.for_each_config(len(self.tuning.configs))

    def schedule(self, chip: Chip, choice: int, facts: Facts) -> Timeline:
        """A `constexpr` branch that `facts` do not decide is left out."""
        return self._schedule(chip, choice, frozenset(each for each in self._sides if facts.decide(each)))

    def widest_schedule(self, chip: Chip) -> Timeline:
        """With the widest dtype, and with both sides of every branch."""
        return self._schedule(chip, self._widest, self._sides)

    def _schedule(self, chip: Chip, choice: int, holding: frozenset[Cond]) -> Timeline:
        key = (choice, holding, chip.design)
        if key not in self._schedules:
            if (choice, holding) not in self._built:
                decided = self.facts if holding == self._sides else self.facts.assume(*holding)
                is_compiled = _compiled(self._sides - holding)
                self._built[choice, holding] = self.memory.build(self.trace, choice, decided, is_compiled)
            self._schedules[key] = self._built[choice, holding](chip)
        return self._schedules[key]

    def with_dtypes(self, facts: Facts, choice: int) -> Facts:
        """Settle the tests of a dtype that sizes depend on, as in `65536 // x.element_size()`."""
        return facts.assume(*self._dtype_tests[choice]) if self._dtype_tests else facts

    def lengths(self, extents: set[Expr], facts: Facts) -> dict[Expr, int]:
        """The least length of each extent, for the dtype under which that is greatest."""
        cases = [self.with_dtypes(facts, each) for each in self.choices] if self._dtype_tests else [facts]
        return {each: int(max(1, *(case.bounds(each)[0] for case in cases))) for each in extents}

    @cached_property
    def _dtype_tests(self) -> dict[int, list[Cond]]:
        launch, tests = self.trace.launch, defaultdict[int, list[Cond]](list)
        sizes = (op.result.expr for op in self.trace.parameters.values() if op.result.constexpr and op.result.expr)
        selects = (each.args[0] for size in sizes for each in leaves(size, "select"))
        subjects = {part.args[0] for test in selects for part in test.conjuncts if part.kind == "in"}
        for name, op in self.trace.parameters.items() if subjects else ():
            types, passed = op.result.types, launch.arguments.get(name) if launch else None
            subject = as_tensor(passed.value).element.subject if passed and op.result.pointer else None
            for choice in self.choices if op.result.pointer else ():
                own = is_among(types, types.by_choice[choice])
                tests[choice] += [own] if own.kind == "in" and own.args[0] in subjects else []
                tests[choice] += [among(subject, types.by_choice[choice], ALL)] if subject in subjects else []
        return tests

    def peak(self, chip: Chip, choice: int, facts: Facts) -> Peak:
        facts = self.with_dtypes(facts, choice)
        return peak_at(self.schedule(chip, choice, facts), shortest(facts))


@remembered
def model_of(trace: Trace, memory: Memory) -> Model:
    """The search, its advice and the trial of a fix all measure the same schedules."""
    return Model(trace, memory)


def _switches(trace: Trace) -> list[Cond]:
    tests = ((op, op.operand.as_cond()) for op in trace.find("branch") if op.operand.constexpr)
    return list(dict.fromkeys(test for op, test in tests if op.facts.decide(test) is None))


def _compiled(excluded: frozenset[Cond]) -> Callable[[Op], bool]:
    verdicts: dict[Facts, bool] = {}

    def is_compiled(op: Op) -> bool:
        if op.facts not in verdicts:
            verdicts[op.facts] = not op.facts.is_full and excluded.isdisjoint(op.facts.conditions)
        return verdicts[op.facts]

    return is_compiled


def shortest(facts: Facts) -> Callable[[Expr], int]:
    return lambda extent: int(max(facts.bounds(extent)[0], 1))


def _closest(trace: Trace, chip: Chip, releases: tuple[Release, ...]) -> list[Model]:
    """The bounds that hold for all of the selected releases."""
    is_alone = bool(releases) and all(each.was_run for each in releases) and is_laid_out(trace, chip)
    return [model_of(trace, each) for each in ((UB, LAID_OUT_UB) if is_alone else (UB,))]


def estimate(trace: Trace, chip: Chip, releases: tuple[Release, ...] = ()) -> Estimate:
    """The bound for the smallest config and the narrowest dtype that the kernel may be given."""
    models = _closest(trace, chip, releases)
    model = models[0]
    if not model.applies:
        return Estimate(None, chip.ub_bytes)
    configs = model.configs()
    tiles = model.widest_schedule(chip).tiles
    extents = {extent for tile in tiles for extent in tile.shape}
    ranges = [facts.bounds(extent) for facts in configs for extent in extents]
    if any(low != high and low <= 1 for low, high in ranges):
        return Estimate(None, chip.ub_bytes)
    sizes = {
        max(each.peak(chip, choice, facts).bytes for each in models) for facts in configs for choice in model.choices
    }
    return Estimate(min(sizes), chip.ub_bytes, len(sizes) > 1 or any(low != high for low, high in ranges))


def greatest_need(trace: Trace, chip: Chip, releases: tuple[Release, ...] = ()) -> int | None:
    """The bound for the largest config, dtype and size that a kernel may be given. None when nothing limits a size."""
    models, needs = _closest(trace, chip, releases), []
    for model, config, choice in product(models, models[0].configs(), models[0].choices):
        facts = model.with_dtypes(config, choice)
        lengths = {each: facts.bounds(each)[1] for tile in model.widest_schedule(chip).tiles for each in tile.shape}
        if not model.applies or math.inf in lengths.values():
            return None
        needs.append(model.schedule(chip, choice, facts).peak(_at(lengths)).bytes)
    return max(needs)


def _at(lengths: dict[Expr, float]) -> Measure:
    return measured(lambda extent: int(max(lengths.get(extent, 1), 1)))


def describe(trace: Trace, chip: Chip, releases: tuple[Release, ...] = ()) -> str:
    """One line: the estimate against the budget. A lower bound can show that there is no room, never that there is."""
    size, budget, varies = estimate(trace, chip, releases)
    if size is None:
        return words(
            "UB on {chip}: not known, as no launch fixes the size of the tiles ({budget} available)",
            chip=chip.name,
            budget=in_kib(budget),
        )
    if size > budget:
        verdict = words("overflows")
    elif 2 * size <= budget:
        verdict = words("is only a lower bound: `tal compile` tells whether it fits")
    else:
        verdict = words("leaves no room for double buffering")
    need = words("at least {size} of {budget}", size=in_kib(size), budget=in_kib(budget))
    if varies:
        need = words("{need} in its smallest case", need=need)
    return words("UB on {chip}: {need}, which {verdict}", chip=chip.name, need=need, verdict=verdict)
