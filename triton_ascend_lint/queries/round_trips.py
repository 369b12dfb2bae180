"""Find values that pass through a 16-bit buffer on their way to more arithmetic, and are rounded there."""

from __future__ import annotations

from collections.abc import Iterator

from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.control import can_both_run, runs_at_most_once
from triton_ascend_lint.queries.dependence import bases_of, deciding_tests, may_vary
from triton_ascend_lint.queries.reach import leading_to
from triton_ascend_lint.signature.coerce import as_tensor
from triton_ascend_lint.target.dtypes import FP32, HALVES


def sums_in_memory(trace: Trace) -> Iterator[Op]:
    """Atomic adds, and stores of a sum with what was at their address, that add many terms to one 16-bit element."""
    for op in trace.find("atomic_add", "store"):
        address = op.args["pointer"]
        if not address.pointer or not address.types.possible & HALVES or _may_be_stand_in(op):
            continue
        if op.name == "atomic_add":
            if not _is_own_element(op):
                yield op
        elif _repeats_in_place(op) and any(_is_same_place(load, op) for load in _terms(op)):
            yield op


def read_backs(trace: Trace) -> Iterator[tuple[Op, Op]]:
    """Pairs of a store that may round fp32 to 16 bits, and a later load whose value is corrected and stored again."""
    stores = [op for op in trace.find("store") if _may_round(op) and "value" in op.args]
    for second in stores if len(stores) > 1 else ():
        for load in (each for each in _terms(second) if _is_same_place(each, second)):
            earlier = (op for op in stores if op.index < load.index and bases_of(op) == bases_of(load))
            first = next((op for op in earlier if _holds_fp32(op.args["value"]) and can_both_run(op, load)), None)
            if first and not _repeats_in_place(second):
                yield first, load


def _may_be_stand_in(access: Op) -> bool:
    """The host passes its own fp32 buffer or a caller's tensor, and a flag may keep the access from the second."""
    launch = access.trace.launch
    passed = (launch.arguments[name].value for name in bases_of(access) if name in launch.arguments) if launch else ()
    elements = (as_tensor(each).element for each in passed)
    is_either = any(each.free and each.origin and not each.stated & HALVES for each in elements)
    return is_either and any(each.operand.constexpr for each in deciding_tests(access))


def _may_round(store: Op) -> bool:
    types = store.args["pointer"].types
    return bool(types.possible & HALVES) and FP32 not in types.stated


def _holds_fp32(value: Value) -> bool:
    source = value.op.operand if value.op and value.op.name == "cast" else value
    return source.types.only == FP32 and source.constant is None and not (source.op and source.op.name == "cast")


def _terms(store: Op) -> list[Op]:
    """The loads that are terms of the sum that a store writes."""
    passing = (Trait.VIEWS, "cast", "add", "sub")
    found = leading_to(filter(None, [store.given("value")]), lambda op: op.inputs if op.is_a(*passing) else ())
    loads = [op for op in found if op.name == "load"] if any(op.is_a("add", "sub") for op in found) else []
    return sorted(loads, key=lambda op: op.index)


def _is_same_place(load: Op, store: Op) -> bool:
    a, b = load.args["pointer"], store.args["pointer"]
    return a.expr is not None and (a.pointer, a.expr, load.loops) == (b.pointer, b.expr, store.loops)


def _repeats_in_place(access: Op) -> bool:
    loops = (each for each in access.loops if each.label in ("range", "parallel", "while"))
    return any(not may_vary(access.args["pointer"], each) and not runs_at_most_once(each) for each in loops)


def _is_own_element(atomic: Op) -> bool:
    """Whether each program and iteration adds to elements of its own, which no loaded index picks."""
    address = atomic.args["pointer"]
    if _repeats_in_place(atomic) or address.expr is None:
        return False
    atoms = address.expr.atoms()
    ids = (op.result.as_expr().atom for op in atomic.trace.find("program_id"))
    shared = (each for each in ids if each and each.kind == "pid" and atomic.facts.bounds(each.args[1])[1] > 1)
    return all(each.kind != "data" for each in atoms) and all(each in atoms for each in shared)
