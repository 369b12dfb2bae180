"""When operations run, and how many lanes they cover."""

from __future__ import annotations

from collections.abc import Iterable

from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.symbolic.arithmetic import product
from triton_ascend_lint.symbolic.proofs import at_most


def can_both_run(a: Op, b: Op) -> bool:
    """False when they are on opposite sides of a test."""
    return all(b.facts.decide(each) is not False for each in a.facts.conditions)


def runs_at_most_once(loop: Op) -> bool:
    if loop.label == "while":
        return False
    start, stop, step = (loop.args[name].as_expr() for name in ("start", "stop", "step"))
    return loop.facts.bounds(step)[0] > 0 and at_most(stop - start - step, 0, loop.facts)


def most_lanes(value: Value, axes: Iterable[int], at: Op) -> float:
    """How many lanes a value can have along some axes."""
    return float("inf") if value.shape is None else at.facts.bounds(product([value.shape[axis] for axis in axes]))[1]


def counts_lanes(value: Value) -> bool:
    """Whether lanes differ only by a multiple of their position, as in `start + tl.arange(0, B)`."""
    return value.expr is not None and all(each.kind == "lane" or not each.axes for each in value.expr.factors())


def deals_out_jobs(loop: Op) -> bool:
    """Whether programs take turns at its iterations, as in `range(tl.program_id(0), jobs, tl.num_programs(0))`."""
    if loop.label in ("while", "unknown"):
        return False
    start, stop, step = (loop.args[name].as_expr() for name in ("start", "stop", "step"))
    ids = [each for each in start.factors() if each.kind == "pid"]
    if len(ids) != 1 or any(each.kind == "pid" for each in stop.atoms()) or step.constant in (1, -1):
        return False
    scale = start.coefficient(ids[0])
    return step == scale * ids[0].args[1] or (scale.constant == 1 and step.constant is None)
