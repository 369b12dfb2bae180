"""Whether a bound or a loop really shows that a tile may run past the end of a tensor."""

from __future__ import annotations

from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.bounds.index_bounds import Bound
from triton_ascend_lint.queries.control import can_both_run
from triton_ascend_lint.queries.dependence import bases_of
from triton_ascend_lint.symbolic.arithmetic import apply
from triton_ascend_lint.symbolic.concrete import inputs_of
from triton_ascend_lint.symbolic.conditions import TRUE, equal
from triton_ascend_lint.symbolic.expr import ZERO, Atom, Expr
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.symbolic.proofs import at_most, is_power_of_2


def facts_of_tile(access: Op, pivot: Atom) -> Facts:
    """The facts of an access, and that its tile divides each power of two that it is known not to exceed.

    A tile that the caller picks for such a length is taken to be a power of two as well.
    """
    facts, tile = access.facts, pivot.args[1] if pivot.kind == "lane" else ZERO
    if not is_power_of_2(tile) and not (tile.atom and tile.atom.kind == "symbol"):
        return facts
    lengths = (each for each in _asserted_powers(facts) if at_most(tile - each, 0, facts))
    return facts.assume(*(equal(apply("mod", each, tile), ZERO) for each in lengths))


def _asserted_powers(facts: Facts) -> list[Expr]:
    """Each `n` of an `n & (n - 1) == 0`."""
    zeros = (each.args[0].atom for each in facts.conditions if each.kind == "eq")
    pairs = (each.function[1] for each in zeros if each and each.function[0] == "and")
    return [n for pair in pairs for n in pair if n - 1 in pair]


def is_counted_apart(bound: Bound, witness: Op) -> bool:
    """Whether nothing ties the count of tiles to the limit, and nothing suggests that it is rounded up.

    Either the count is one of whole tiles, or no launch shows it and the bound is a `boundary_check`, which is habit.
    """
    limit = inputs_of(bound.position - bound.excess).numbers
    is_habit = witness.trace.launch is None and checks_boundary(witness)

    def is_apart(index: Atom) -> bool:
        count, step = _count(index), bound.position.coefficient(index)
        if count is None or not (own := limit - inputs_of(step).numbers) or own & inputs_of(count).numbers:
            return False
        return (count.kind == "floordiv" and count.args[1] == step) or (is_habit and count.kind == "symbol")

    starts = [term for term in bound.position.terms if not any(each.axes for each in term)]
    return bool(starts) and all(
        any(each.kind in ("pid", "loop") and is_apart(each) for each in term) for term in starts
    )


def _count(index: Atom) -> Atom | None:
    count: Expr = index.args[1]
    if index.kind == "loop":
        _, start, stop, step = index.args
        count = {1: stop, -1: start}.get(step.constant, ZERO).varying
    return count.atom


def is_fast_side(access: Op, pivot: Atom) -> bool:
    """Whether the other side of a branch makes the same access, and masks the axis that this one leaves open."""
    address = access.args["pointer"]
    for other in access.trace.find(access.name):
        theirs = other.args["pointer"]
        if theirs.expr != address.expr or other.loops != access.loops or bases_of(other) != bases_of(access):
            continue
        if pivot.axes <= mask_of(other).axes and not can_both_run(access, other):
            return True
    return False


def checks_boundary(access: Op) -> bool:
    return access.is_a(Trait.ACCESSES) and access.given("boundary_check") is not None


def picks_prefix(witness: Op, bound: Bound) -> bool:
    """Whether the kernel also reads the element at the limit, which is then a place in the tensor and not its end."""
    address = witness.args["pointer"] if witness.is_a(Trait.ACCESSES) else None
    if address is None or address.pointer is None or address.expr is None or bound.position.atom is None:
        return False
    limit = bound.position - bound.excess
    at_limit = address.expr.substitute({bound.position.atom: limit}.get)
    return limit.constant is None and (address.pointer.bases, at_limit) in _single_reads(witness.trace)


@remembered
def _single_reads(trace: Trace) -> set[object]:
    reads = (op.args["pointer"] for op in trace.find("load") if mask_of(op) == TRUE)
    return {(each.pointer.bases, each.expr) for each in reads if each.pointer and each.shape == ()}


def spans_other_tiles(length: Expr, tile: Expr, trace: Trace) -> bool:
    """Whether a range is a number of other tiles, and tal knows the size of neither kind."""
    others = {op.result.shape[0] for op in trace.find("arange") if op.result.shape} - {tile}
    unknown = [each for each in (tile, *others) if each.atom and each.atom.kind == "symbol"]
    return tile in unknown and any(each != length and length.divided_by(each) is not None for each in unknown[1:])
