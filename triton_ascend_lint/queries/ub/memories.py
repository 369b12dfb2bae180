"""The memories of a chip, each with a way to measure what a kernel needs of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.queries.ub.backend.builder import program_of
from triton_ascend_lint.queries.ub.backend.plan import Plan
from triton_ascend_lint.queries.ub.matrix import operands_of, results_of
from triton_ascend_lint.queries.ub.peak import Schedule, Timeline
from triton_ascend_lint.queries.ub.tiles import tiles_of
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target import ub_costs
from triton_ascend_lint.target.platforms import Chip

#: Gives the timeline on each chip, for a choice of dtype, what is known, and which operations are compiled.
Build = Callable[[Trace, int, Facts, Callable[[Op], bool]], Callable[[Chip], Timeline]]


class Memory(NamedTuple):
    name: str
    room: Callable[[Chip], int]
    build: Build


def _bound(trace: Trace, choice: int, facts: Facts, is_compiled: Callable[[Op], bool]) -> Callable[[Chip], Timeline]:
    tiles = tiles_of(trace, choice, facts, is_compiled)
    return lambda chip: Schedule(tiles, chip)


def _layout(trace: Trace, choice: int, facts: Facts, is_compiled: Callable[[Op], bool]) -> Callable[[Chip], Timeline]:
    program = program_of(trace, choice, facts, is_compiled)
    return lambda chip: Plan(program, chip.ub_bytes)


def _on_any_chip(build: Callable[[Trace, int, Facts, Callable[[Op], bool]], Timeline]) -> Build:
    def built(trace: Trace, choice: int, facts: Facts, is_compiled: Callable[[Op], bool]) -> Callable[[Chip], Timeline]:
        timeline = build(trace, choice, facts, is_compiled)
        return lambda _: timeline

    return built


#: What any release needs.
UB = Memory("UB", lambda chip: chip.ub_bytes, _bound)
#: What the release that was run needs, where `is_laid_out`.
LAID_OUT_UB = Memory("UB", lambda chip: chip.ub_bytes, _layout)
L1 = Memory("L1", lambda _: ub_costs.L1_BYTES, _on_any_chip(operands_of))
L0C = Memory("L0C", ub_costs.l0c_bytes, _on_any_chip(results_of))


def is_laid_out(trace: Trace, chip: Chip) -> bool:
    """Whether `LAID_OUT_UB` is a lower bound: the chip is one that it follows, and no option changes the layout."""
    given = [*(trace.launch.arguments if trace.launch else ()), *trace.tuning.constants()]
    options = {each for each in given if each not in trace.parameters}
    return not ub_costs.fuses_arithmetic(chip) and options <= ub_costs.OPTIONS_THAT_KEEP_THE_LAYOUT
