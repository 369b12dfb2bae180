"""Find loops that deal jobs out to the programs of a grid, and try whether each job is then done once."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.symbolic.examples import example, leaves
from triton_ascend_lint.symbolic.expr import ONE, ZERO, Atom, Expr, of_atom
from triton_ascend_lint.symbolic.facts import Facts

_UNKNOWNS = ("dim", "symbol", "data")
# The example: many jobs, a plausible number of cores, and a block size.
_JOBS, _CORES, _BLOCK = 1 << 20, 40, 16


class WrongStride(NamedTuple):
    loop: Op
    #: The grid axis whose program id the loop starts at.
    axis: int
    #: Whether the start is more than that id alone.
    is_scaled: bool
    #: Whether the step is too long; else it is too short.
    skips: bool


class _Range(NamedTuple):
    loop: Op
    start: Expr
    stop: Expr
    step: Expr
    #: The value that the step is computed in or from.
    stepped: Value


class _Uses:
    """What else a kernel does with its place in the grid."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    @cached_property
    def addressing(self) -> set[Atom]:
        """The atoms that addresses are made of. A program with data of its own may loop over something else."""
        found: set[Atom] = set()
        carried = (op.result for op in self._trace.find("carry") if op.loops[-1].label == "while")
        counters = [set(each.expr.factors()) for each in carried if each.expr and not each.pointer]
        for op in self._trace.find(Trait.ACCESSES):
            address = op.args["pointer"]
            offsets = address.pointer.block.offsets if address.pointer and address.pointer.block else ()
            atoms = {each for expr in (address.expr or ZERO, *offsets) for each in expr.factors()}
            # The counter of a `while` loop holds its start, where that of a `for` loop is one atom.
            found |= atoms.difference(*(counter for counter in counters if counter <= atoms))
        return found

    def fills_gaps(self, step_sources: set[Op], counts: list[Expr]) -> bool:
        """Whether other code also moves by the number of programs, as a body that does several jobs at once does."""
        return any(op not in step_sources for count in counts for op in self._moving_by.get(count, ()))

    @cached_property
    def _moving_by(self) -> dict[Expr | None, list[Op]]:
        found: dict[Expr | None, list[Op]] = {}
        for op in self._trace.find("mul", "add", "addptr", "loop"):
            for value in op.inputs:
                if value.op:
                    found.setdefault(value.expr, []).append(op)
        return found


def wrong_strides(trace: Trace) -> Iterator[WrongStride]:
    uses = _Uses(trace)
    for each in _ranges(trace) if trace.find("program_id") else ():
        ids = [atom for atom in each.start.factors() if atom.kind == "pid"]
        if ids and not leaves(each.stop, "pid", "loop", "advance") and not leaves(each.step, "pid"):
            yield from _judged(each, ids, uses)


def _ranges(trace: Trace) -> Iterator[_Range]:
    for loop in trace.find("loop"):
        if loop.label not in ("while", "unknown"):
            start, stop, step = (loop.args[name].as_expr() for name in ("start", "stop", "step"))
            yield _Range(loop, start, stop, step, loop.args["step"])
    tests = {op.loops[-1]: op.operand.cond for op in trace.find("branch") if op.loops and op.node is op.loops[-1].node}
    for carry in trace.find("carry"):
        test, head, update = tests.get(carry.loops[-1]), carry.result.expr, carry.args.get("update")
        if test and test.kind == "lt" and head and update and update.expr:
            yield _Range(
                carry.loops[-1], carry.args["initial"].as_expr(), head - test.args[0], update.expr - head, update
            )


def _judged(each: _Range, ids: list[Atom], uses: _Uses) -> Iterator[WrongStride]:
    trace = each.loop.trace
    scales = [each.start.coefficient(pid) for pid in ids]
    counts = [pid.args[1] for pid in ids]
    unit = min(scales, key=lambda scale: (scale.size, scale.offset))
    # What the first steps of all the programs cover together.
    covered = sum((scale * (count - 1) for scale, count in zip(scales, counts, strict=True)), unit)
    if covered == each.step or all(count == ONE for count in counts):
        return
    made = each.stepped.op
    sources = {made, *made.upstream(lambda op: op.name not in ("load", "carry"))} if made else set()
    knows_grid = any(op.name == "num_programs" for op in sources)
    if not knows_grid and not _is_comparable(each, covered, unit):
        return
    given = {atom for expr in (each.stop, *counts, *scales) for atom in leaves(expr, "data")}
    if not given.issuperset(leaves(each.step, "data") + leaves(covered, "data")):
        return
    facts = _example(each, covered, sum(scales, ZERO))
    if facts and knows_grid:
        # The step follows the grid, so any grid will do as an example, also where the launch's is unclear.
        for exprs, value in ((scales, _BLOCK), (counts, _CORES), ([each.stop], _JOBS)):
            facts = _settled(facts, exprs, value)
    stop, step, first = (facts.value(expr) if facts else None for expr in (each.stop, each.step, covered))
    if stop is None or step is None or first is None or step <= 0 or step == first or stop <= min(step, first):
        return
    if step > first and step % first == 0 and uses.fills_gaps(sources, counts):
        return
    if not knows_grid and not uses.addressing.isdisjoint(ids) and (first >= stop or not trace.launch):
        return
    yield WrongStride(each.loop, ids[0].args[0], len(ids) > 1 or unit != ONE, step > first)


def _is_comparable(each: _Range, covered: Expr, unit: Expr) -> bool:
    """Whether the step and the grid are in the same terms. Two unrelated unknowns may well be equal."""
    if each.step == unit:
        return True
    known = set(leaves(each.stop, *_UNKNOWNS)) | set(leaves(unit, *_UNKNOWNS))
    ours, theirs = (set(leaves(expr, "symbol", "data", "programs", "cores")) - known for expr in (each.step, covered))
    return ours == theirs and set(leaves(each.step, "dim")) <= known | set(leaves(covered, "dim"))


def _settled(facts: Facts, exprs: list[Expr], value: int) -> Facts:
    """Fix what is still open in some expressions, as near to `value` as its range allows."""
    ranges = {atom: facts.bounds(of_atom(atom)) for expr in exprs for atom in expr.factors()}
    return facts.pinned({atom: int(max(low, min(value, high))) for atom, (low, high) in ranges.items()})


def _example(each: _Range, covered: Expr, scales: Expr) -> Facts | None:
    unknowns = [atom for expr in (covered, each.step) for atom in leaves(expr, *_UNKNOWNS, "cores")]
    values = {atom: _JOBS if atom.kind == "dim" else _CORES for atom in unknowns}
    values.update({atom: _CORES + atom.args[0] for expr in (covered, each.step) for atom in leaves(expr, "programs")})
    values.update(dict.fromkeys(leaves(each.stop, *_UNKNOWNS), _JOBS))
    divisors = [atom.args[1] for atom in leaves(each.stop, "cdiv", "floordiv")]
    values.update({atom: _BLOCK for expr in (scales, *divisors) for atom in expr.factors() if atom.kind in _UNKNOWNS})
    configs = each.loop.trace.tuning.configs
    return example(each.loop.facts.for_each_config(len(configs))[0], values)
