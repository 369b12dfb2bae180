"""Find addresses in which two independent indices have one stride, so that (0, 1) and (1, 0) are the same element."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.symbolic.expr import Atom, Expr, of_atom
from triton_ascend_lint.symbolic.facts import Facts

#: How many tests an address is split on. Each doubles the work.
_TESTS = 2


class SharedStride(NamedTuple):
    access: Op
    #: An access that gives the same two indices strides of their own.
    witness: Op


def shared_strides(trace: Trace) -> Iterator[SharedStride]:
    cases = [
        (op, _strides(case), facts)
        for op in trace.find(Trait.ACCESSES)
        if (address := op.args["pointer"]).pointer and address.expr is not None
        for case, facts in _cases(address.expr, op.facts, _TESTS)
    ]
    # Ranges are slow to work out, and few kernels have two strides alike.
    if all(len(set(strides.values())) == len(strides) for _, strides, _ in cases):
        return
    layouts = [
        (op, {each: stride for each, stride in strides.items() if facts.bounds(of_atom(each))[1] >= 1})
        for op, strides, facts in cases
    ]
    reported: set[object] = set()
    for access, strides in layouts:
        for a, b in combinations(strides, 2):
            if strides[a] != strides[b] or strides[a].constant is not None:
                continue
            cause = (access.args["pointer"].pointer and access.args["pointer"].pointer.bases, frozenset((a, b)))
            if cause in reported or _are_added(trace, a, b):
                continue
            reported.add(cause)
            apart = (op for op, other in layouts if a in other and b in other and other[a] != other[b])
            if witness := next((op for op in apart if op is not access), None):
                yield SharedStride(access, witness)


def _cases(address: Expr, facts: Facts, tests: int) -> Iterator[tuple[Expr, Facts]]:
    """The address on each side of the branches that choose its parts."""
    choices = [each for each in address.factors() if each.kind == "select" and not each.axes]
    if not choices or not tests:
        yield address, facts
        return
    test = min((each.args[0] for each in choices), key=repr)
    for side, assumed in ((1, test), (2, ~test)):
        if facts.decide(assumed) is not False:
            chosen = {each: each.args[side] for each in choices if each.args[0] == test}
            yield from _cases(address.substitute(chosen.get), facts.assume(assumed), tests - 1)


def _strides(address: Expr) -> dict[Atom, Expr]:
    strides = {each: address.coefficient(each) for each in address.factors() if _counts_from_zero(each)}
    return {each: stride for each, stride in strides.items() if not _is_only_tile(each, stride)}


def _is_only_tile(index: Atom, stride: Expr) -> bool:
    """Whether it counts the tiles of an axis, in a case where one tile is the whole axis."""
    count = index.args[1].atom if index.kind in ("pid", "mod") else None
    return count is not None and count.kind in ("cdiv", "floordiv") and count.args[0] == stride


def _counts_from_zero(index: Atom) -> bool:
    """A program id, a loop variable with a step of 1, or a digit of either."""
    if index.kind in ("floordiv", "mod"):
        whole = index.args[0].atom
        return whole is not None and (whole.kind == "loop" or _counts_from_zero(whole))
    if index.kind == "loop":
        _, start, stop, step = index.args
        # A length that is a quotient or a choice is often 1 just where the strides meet.
        is_plain = all(each.kind in ("dim", "symbol") for each in stop.factors())
        return is_plain and (start.constant, step.constant) == (0, 1)
    return index.kind == "pid"


def _are_added(trace: Trace, a: Atom, b: Atom) -> bool:
    """Whether the kernel makes one position of them, as a sliding window does."""
    sums = (op.result.expr for op in trace.find("add", "sub"))
    return any(each is not None and each.terms.get((a,)) == each.terms.get((b,)) == 1 for each in sums)
