"""Find divisions by a total that is still 0 when the loop that adds to it does not run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.dependence import deciding_tests
from triton_ascend_lint.queries.reach import following, leading_to
from triton_ascend_lint.symbolic.examples import example, leaves


class EmptyDivision(NamedTuple):
    division: Op
    variable: str
    loop: Op
    #: A load that sets the length of the loop.
    length: Op


def empty_divisions(trace: Trace) -> Iterator[EmptyDivision]:
    totals = (op for op in trace.find("carry") if op.args["initial"].constant == 0 and not op.result.pointer)
    for carry in totals:
        loop = carry.loops[-1]
        if not (lengths := _loaded_lengths(loop)):
            continue
        for division in _dividing_by(carry):
            if not _is_guarded(division, {carry, *lengths}, loop):
                yield EmptyDivision(division, carry.label, loop, lengths[0])
                break


def _loaded_lengths(loop: Op) -> list[Op]:
    """The loads that a loop's bounds are made from, if it is empty when they give 0."""
    if loop.label in ("while", "unknown"):
        return []
    length = loop.args["stop"].as_expr() - loop.args["start"].as_expr()
    loaded = leaves(length, "data")
    facts = example(loop.facts, dict.fromkeys(loaded, 0)) if loaded else None
    if facts is None or facts.bounds(length)[1] > 0 or facts.bounds(loop.args["step"].as_expr())[1] < 0:
        return []
    feeding = leading_to(loop.inputs, lambda op: () if op.name == "load" else op.inputs)
    return sorted((op for op in feeding if op.name == "load"), key=lambda op: op.index)


def _dividing_by(carry: Op) -> list[Op]:
    loop = carry.loops[-1]
    zero = following([carry], lambda op: loop not in op.loops and _keeps_zero(op))
    users = {user for op in zero for user in op.users if user.is_a(Trait.DIVIDES) and loop not in user.loops}
    return sorted((op for op in users if op.inputs[-1].op in zero), key=lambda op: op.index)


def _keeps_zero(op: Op) -> bool:
    return op.is_a(Trait.VIEWS, "cast", "scalar", "broadcast_to", "mul", "sum", "sqrt", "abs")


def _is_guarded(division: Op, causes: set[Op], loop: Op) -> bool:
    """Whether a test of the length or of a total decides the division, or what becomes of its result."""
    causes = causes | {op for op in division.trace.find("carry") if op.loops[-1] is loop}
    later = following([division], lambda op: op.name != "load")
    writes = [op for op in later if op.is_a(Trait.WRITES)]
    # A loop that is empty for the same length serves as an `if`.
    around = {each for op in (division, *writes) for each in op.loops if each not in loop.loops}
    if any(not causes.isdisjoint(_loaded_lengths(each)) for each in around):
        return True
    tests: list[Value] = [each.operand for op in (division, *writes) for each in deciding_tests(op)]
    tests += [op.inputs[0] for op in later if op.name == "where"]
    tests += filter(None, (op.given("mask") for op in writes))
    is_replaced = any(op.name == "merge" and _is_decided_by_data(op) for op in later)
    return is_replaced or not causes.isdisjoint(leading_to(tests, lambda op: () if op.name == "load" else op.inputs))


def _is_decided_by_data(merge: Op) -> bool:
    gate = merge.result.gate
    return gate is not None and any(each.kind == "data" for each in gate[0].atoms())
