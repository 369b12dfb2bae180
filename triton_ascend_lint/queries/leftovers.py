"""Find variables that a loop carries from one row or job into the next, where each should start afresh."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.control import deals_out_jobs, runs_at_most_once
from triton_ascend_lint.queries.dependence import sources_of
from triton_ascend_lint.queries.reach import following, leading_to
from triton_ascend_lint.symbolic.conditions import TRUE, Cond
from triton_ascend_lint.target.dtypes import FLOATS


class Left(Enum):
    """What an iteration leaves behind for the next."""

    TOTAL = auto()
    POINTER = auto()
    ARGUMENT = auto()


class Leftover(NamedTuple):
    kind: Left
    variable: str
    loop: Op
    #: Where it does harm: the store of a total, the step of a pointer, the read of an argument.
    at: Op


def leftovers(trace: Trace) -> Iterator[Leftover]:
    for carry in trace.find("carry"):
        loop, initial, update = carry.loops[-1], carry.args["initial"], carry.args.get("update")
        if update is None or update.op is carry or loop.label not in ("range", "parallel"):
            continue
        if initial.pointer:
            kind, at = Left.POINTER, _repeated_offset(carry, update)
        elif initial.op and initial.op.name == "param" and initial.op.label == carry.label:
            kind, at = Left.ARGUMENT, _stale_read(carry, update)
        elif initial.constant is not None:
            kind, at = Left.TOTAL, _store_of_total(carry, update)
        else:
            continue
        if at and not runs_at_most_once(loop):
            yield Leftover(kind, carry.label, loop, at)


def _readers(carry: Op, part: int) -> list[Op]:
    """What reads a variable at the start of an iteration (part 0), or after the loop (part 1)."""
    return [op for op in carry.users if any(each.op is carry and each.part == part for each in op.inputs)]


def _feeding(carry: Op, update: Value) -> set[Op]:
    return leading_to([update], lambda op: op.inputs if op.index > carry.index else ())


def _repeated_offset(carry: Op, update: Value) -> Op | None:
    """`pointer += row * stride` adds the offsets of all the rows so far."""
    loop = carry.loops[-1]
    variable = loop.result.as_expr().atom
    chain = leading_to([update], lambda op: [v for v in op.inputs if v.pointer] if op.index > carry.index else ())
    # A branch may also set it afresh, from another pointer.
    moved = following([carry], lambda op: op in chain)
    steps = [op for op in moved if op.name == "addptr" and op in chain and op.loops[-1:] == (loop,)]
    if carry not in chain or len({op.label for op in steps}) > 1:
        return None
    before, after = carry.result.expr, update.expr
    if before is not None and after is not None and before == after:
        return None
    for step in sorted(steps, key=lambda op: op.index):
        offset = next((each for each in step.inputs if not each.pointer), None)
        factors = offset.as_expr().factors() if offset else []
        indices = {each.args[0].atom if each.kind in ("floordiv", "mod") else each for each in factors}
        if offset and (variable in indices or (deals_out_jobs(loop) and loop in sources_of([offset]))):
            return step
    return None


def _new_values(carry: Op, value: Value, when: Cond = TRUE) -> Iterator[tuple[Cond, Value]]:
    """The values other than its own that a variable can end an iteration with, and under which tests."""
    if value.gate:
        test, first, second = value.gate
        yield from _new_values(carry, first, when & test)
        yield from _new_values(carry, second, when & ~test)
    elif value.op is not carry:
        yield when, value


def _stale_read(carry: Op, update: Value) -> Op | None:
    """A read of a parameter at the top of the loop, which further down replaces it with a value of its own."""
    for when, new in _new_values(carry, update):
        if carry.loops[-1] not in sources_of([new]) or carry in _feeding(carry, new):
            continue
        for op in _readers(carry, 0):
            is_read = op.name not in ("merge", "carry") or (op.name == "carry" and _is_read_inside(op, when))
            if is_read and op.facts.decide(when) is not False:
                return op
    return None


def _is_read_inside(carry: Op, when: Cond) -> bool:
    return any(op.name != "merge" and op.facts.decide(when) is not False for op in _readers(carry, 0))


def _store_of_total(carry: Op, update: Value) -> Op | None:
    """A store, to a place of each iteration's own, of a total that an inner loop goes on adding to."""
    loop, readers = carry.loops[-1], _readers(carry, 0)
    is_dealt = deals_out_jobs(loop)
    inner = readers[0] if len(readers) == 1 and readers[0].name == "carry" else None
    if inner is None or inner.loops[-1] is loop or _readers(carry, 1):
        return None
    # Integers that run on are the offsets of a prefix sum, unless the programs take turns and so each sees a part.
    if not is_dealt and (update.op is not inner or not update.types.within(FLOATS)):
        return None
    step = inner.args.get("update")
    if step is None or not any(op.is_a(Trait.ARITHMETIC, "maximum", "minimum", "dot") for op in _cycle(inner, step)):
        return None
    reached = following([inner], lambda op: loop in op.loops and op is not carry and op.name != "load")
    stores = [op for op in reached if op.name == "store" and "value" in op.args and op.args["value"].op in reached]
    # A total that the inner loop itself writes out is a scan.
    if not is_dealt and any(inner.loops[-1] in op.loops for op in stores):
        return None
    own = (op for op in stores if loop in sources_of([op.args["pointer"]]))
    return min(own, key=lambda op: op.index, default=None)


def _cycle(carry: Op, update: Value) -> set[Op]:
    feeding = _feeding(carry, update)
    return following([carry], lambda op: op in feeding and op.index > carry.index)
