"""Find stores that several programs, or several iterations, make to one address."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.control import runs_at_most_once
from triton_ascend_lint.queries.counts import is_named_as_count
from triton_ascend_lint.queries.dependence import Source, bases_of, deciding_tests, may_vary, sources_of
from triton_ascend_lint.queries.reach import leading_to
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.examples import leaves, spelled
from triton_ascend_lint.symbolic.expr import Atom


class Overwrite(NamedTuple):
    store: Op
    #: The `program_id` or the `loop` that the stored value differs with, and the address does not.
    varies_with: Op

    @property
    def is_doubtful(self) -> bool:
        """Whether the programs count tiles, and a hook that prunes the configs may leave one tile for the axis."""
        pid, tuning = self.varies_with.result.as_expr().atom, self.store.trace.tuning
        count = pid.args[1].atom if pid and pid.kind == "pid" else None
        return tuning.pruned and count is not None and count.kind == "cdiv" and count.args[1].constant is None


class IdleAxis(NamedTuple):
    axis: int
    #: The names of the tensor dimensions that make its extent.
    sizes: str


def overwrites(trace: Trace) -> Iterator[Overwrite]:
    ids = {axis: op for op in reversed(trace.find("program_id")) if (axis := _shared_axis(op)) is not None}
    for store in trace.find("store"):
        if not store.args["pointer"].pointer or "value" not in store.args:
            continue
        loops = [each for each in store.loops if each.label in ("range", "parallel")]
        candidates: list[tuple[Source, Op]] = [*sorted(ids.items()), *((each, each) for each in loops)]
        for source, index in candidates:
            if _is_overwritten(store, source, index):
                yield Overwrite(store, index)
                break


def idle_axes(trace: Trace) -> Iterator[IdleAxis]:
    """The axes of the grid that follow a tensor's shape, in a kernel that reads only the program ids of others."""
    read = {op.option("axis") for op in trace.find("program_id")}
    if not trace.launch or not read or None in read or trace.gave_up:
        return
    for axis, extent in enumerate(trace.launch.grid or ()):
        if axis in read or trace.launch.facts.bounds(extent)[1] <= 1:
            continue
        sizes = [each for each in leaves(extent, "dim", "symbol") if each.kind == "dim" or is_named_as_count(each)]
        is_whole = not trace.find(Trait.OPAQUE) and not any(op.name == "program_id" for op in trace.unreached)
        if sizes and is_whole and trace.find(Trait.WRITES):
            yield IdleAxis(axis, spelled(sizes))


def _shared_axis(program_id: Op) -> int | None:
    """Its axis, unless the launch has one program there, or none shows that it has more."""
    pid, launch = program_id.result.as_expr().atom, program_id.trace.launch
    if not pid or pid.kind != "pid" or not launch or launch.grid is None:
        return None
    return pid.args[0] if launch.facts.bounds(pid.args[1])[1] > 1 else None


def _is_overwritten(store: Op, source: Source, index: Op) -> bool:
    value, atom = store.args["value"], index.result.as_expr().atom
    if atom is None or may_vary(store.args["pointer"], source) or source not in sources_of([value]):
        return False
    if index.name == "loop" and (runs_at_most_once(index) or _is_running_value(value, index)):
        return False
    # Without a launch, nothing shows that a loop over constants runs twice.
    if index.name == "loop" and not index.trace.launch and all(each.constexpr for each in index.inputs):
        return False
    if index.name != "loop" and (store.facts.bounds(atom.args[1])[1] <= 1 or _picks_program(store, source)):
        return False
    guards = [*(each.operand for each in deciding_tests(store)), *filter(None, [store.given("mask")])]
    if any(may_vary(each, source) and not _only_bounds(each, atom, store) for each in guards):
        return False
    # A buffer that the kernel reads back is scratch space or a running total, and one with atomics may be under a lock.
    reads = (op for op in store.trace.find(Trait.ACCESSES) if op.name != "store")
    if index.name == "loop":
        return all(bases_of(op).isdisjoint(bases_of(store)) for op in reads)
    return all(op.name == "load" for op in reads)


def _is_running_value(value: Value, loop: Op) -> bool:
    """Whether it builds on earlier iterations, so that the last store is the one that is meant."""
    feeding = leading_to([value], lambda op: op.inputs if op.index > loop.index and op.name != "load" else ())
    return any(op.name == "carry" and op.loops[-1] is loop for op in feeding)


def _picks_program(store: Op, axis: Source) -> bool:
    """Whether a loop around it may be empty in all programs but one."""
    return any(may_vary(each, axis) for loop in store.loops for each in loop.inputs)


def _only_bounds(guard: Value, index: Atom, store: Op) -> bool:
    """Whether a test only keeps an index below a size, which leaves several programs or iterations to pass it."""
    test = guard.as_cond()
    return all(_is_bound(each, index) for each in (~test if store.facts.decide(test) is False else test).conjuncts)


def _is_bound(cond: Cond, index: Atom) -> bool:
    if cond.kind != "lt" or leaves(cond.args[0], "data", "advance"):
        return False
    excess = cond.args[0]
    if index not in excess.atoms():
        return all(each.kind != "loop" for each in excess.atoms())
    step = excess.coefficient(index).terms
    has_size = any(factor < 0 and monomial for monomial, factor in excess.terms.items())
    return has_size and bool(step) and all(factor > 0 for factor in step.values())
