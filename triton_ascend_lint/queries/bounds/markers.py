"""Find loaded ids that the kernel tests against a marker for "none", and that become an address outside that test."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.bounds.buffers import Target, target_of
from triton_ascend_lint.queries.bounds.points import Point, Search, Space
from triton_ascend_lint.queries.bounds.trials import bounds_on_indices
from triton_ascend_lint.queries.bounds.unknowns import Unknowns, but, fixed, small
from triton_ascend_lint.signature.coerce import Defaulted, as_tensor, present
from triton_ascend_lint.signature.values import Opaque, Tensor
from triton_ascend_lint.symbolic.concrete import inputs_of
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr, of_atom
from triton_ascend_lint.target import guesses
from triton_ascend_lint.target.dtypes import FLOATS


class MarkerTest(NamedTuple):
    op: Op
    load: Op
    #: The marker's value, which is -1 where only its name or its sign is known.
    marker: int
    #: The parameter that holds the marker, if one does, and the unknown that stands for it.
    name: str = ""
    unknown: Atom | None = None


class MarkedAddress(NamedTuple):
    access: Op
    #: The parameter that points to the buffer, and the element of it that the marker leads to.
    parameter: str
    element: int
    #: The load of the id.
    load: Op
    #: It is in another kernel when this one has no test.
    test: MarkerTest


def marked_addresses(traces: Sequence[Trace]) -> Iterator[MarkedAddress]:
    """One for each load of an id."""
    tested = {trace: _tests(trace) for trace in traces}
    by_tensor = {tensor: test for tests in tested.values() for test in tests if (tensor := _tensor_of(test.load))}
    for trace, tests in tested.items():
        suspects = {_source(test.load): (test.load, test) for test in reversed(tests)}
        own = (each for other, found in tested.items() if other.kernel is trace.kernel for each in found)
        has_test = {_tensor_of(test.load) for test in own}
        for load in _loaded_ids(trace).values() if by_tensor.keys() - has_test else ():
            test = by_tensor.get(tensor := _tensor_of(load))
            if test and tensor not in has_test:
                suspects.setdefault(_source(load), (load, test))
        for load, test in suspects.values():
            found = (_use_of(load, test, access, target) for access, target in _indirect_accesses(trace))
            yield from [each for each in found if each][:1]


def _tensor_of(load: Op) -> Hashable:
    launch, pointer = load.trace.launch, load.operand.pointer
    passed = launch.arguments.get(min(pointer.bases)) if launch and pointer and len(pointer.bases) == 1 else None
    tensor = passed and present(passed.value)
    if not isinstance(tensor, (Tensor, Opaque)):
        return None
    # `empty_like` gives another tensor the same key.
    made = as_tensor(tensor).allocation
    return as_tensor(tensor).key, made and made.site


def _source(load: Op) -> Hashable:
    """Loads of one address give one id."""
    address = load.operand
    return (address.pointer, address.expr) if address.pointer and address.expr is not None else load


@remembered
def _loaded_ids(trace: Trace) -> dict[Hashable, Op]:
    """By the key of the unknown that stands for each, which is the same along whichever axis it is laid."""
    loads = (each for each in trace.find("load") if not each.result.types.within(FLOATS))
    return {each.args[0]: load for load in loads if (each := load.result.as_expr().atom) and each.kind == "data"}


@remembered
def _indirect_accesses(trace: Trace) -> list[tuple[Op, Target]]:
    targets = ((op, target_of(op)) for op in trace.find(Trait.ACCESSES))
    return [(op, each) for op, each in targets if each and not each.is_cut and inputs_of(each.offset).data]


def _tests(trace: Trace) -> list[MarkerTest]:
    compared = (op for op in trace.find(Trait.COMPARES) if op.result.cond and op.result.cond.kind in ("eq", "ne", "lt"))
    found = (_as_test(op, op.result.as_cond()) for op in compared)
    return [each for each in found if each and not _is_about_padding(each) and not _is_asserted(each.op)]


def _as_test(op: Op, cond: Cond) -> MarkerTest | None:
    difference: Expr = cond.args[0]
    ids = [each for each in difference.factors() if each.kind == "data"]
    if len(ids) != 1 or not (load := _loaded_ids(op.trace).get(ids[0].args[0])):
        return None
    sign = difference.coefficient(ids[0]).constant
    if sign not in (1, -1):
        return None
    if cond.kind == "lt":
        return MarkerTest(op, load, -1) if (cond if sign == 1 else ~cond).args[0] == of_atom(ids[0]) else None
    marker = of_atom(ids[0]) - difference * sign
    name = next((each.op.label for each in op.inputs if each.op and each.op.name == "param"), "")
    if (value := op.facts.value(marker)) is not None:
        return MarkerTest(op, load, value, name) if value < 0 else None
    unknown = marker.atom
    if not unknown or unknown.kind != "symbol" or op.facts.bounds(marker)[0] > 0:
        return None
    if guesses.says(name, guesses.ORDINARY_IDS):
        return None
    if isinstance(key := unknown.args[0], Defaulted):
        return MarkerTest(op, load, key.default, name, unknown)
    return MarkerTest(op, load, -1, name, unknown) if guesses.says(name, guesses.MARKERS) else None


def _is_about_padding(test: MarkerTest) -> bool:
    """The load itself puts the marker into the lanes that its mask leaves out."""
    other = test.load.given("other")
    fill = other.as_expr() if other and test.load.given("mask") else None
    return fill is not None and ((fill.constant or 0) < 0 or (test.unknown is not None and fill.atom == test.unknown))


def _is_asserted(test: Op) -> bool:
    """Nothing uses the test of an `assert` statement."""
    users = [each for each in test.downstream(lambda op: op.is_a(Trait.LOGIC)) if not each.is_a(Trait.LOGIC)]
    return not users or any(each.is_a("device_assert", "assume") for each in users)


def _use_of(load: Op, test: MarkerTest, access: Op, target: Target) -> MarkedAddress | None:
    def is_id(each: Atom) -> bool:
        origin = _loaded_ids(load.trace).get(each.args[0]) if each.kind == "data" else None
        return origin is not None and _source(origin) == _source(load)

    steering = inputs_of(target.offset).data
    if not any(map(is_id, steering)):
        return None
    space = Space(access, target.offset, [mask_of(access)])
    # Any other test may be what keeps the markers away, unless the id is tested under it too.
    met = test.op if test.op.trace is load.trace else load
    if any(access.facts.decide(each) is False for each in met.facts.conditions if not inputs_of(each).data):
        return None
    around = [*met.facts.conditions, *load.facts.conditions, *mask_of(load).conjuncts]
    granted = {*around, *(each for each in bounds_on_indices(space) if each.axes)}
    others = [each for each in space.guards if each not in granted]
    if any(not all(map(is_id, inputs_of(each).data)) or _picks_programs(each) for each in others):
        return None
    loaded = {each: test.marker if is_id(each) else 0 for each in space.inputs.data if is_id(each) or each in steering}
    unknowns = Unknowns(space.terms, [*space.conditions, *Space(met, target.offset, []).conditions])
    style = but(small, filter(None, [test.unknown]), fixed(test.marker))
    for case in unknowns.cases:
        if case.get(test.unknown, test.marker) != test.marker:
            continue
        if example := unknowns.example(style, case, unknowns.layouts[0]):
            if test.unknown:
                example.known[test.unknown] = test.marker
            point = Search(space, example, granted, loaded).extreme(-1)
            if point and point.address < 0 <= Point(space, example, point.place, dict.fromkeys(loaded, 0)).address:
                return MarkedAddress(access, target.parameter, point.address, load, test)
    return None


def _picks_programs(guard: Cond) -> bool:
    inputs = inputs_of(guard)
    return bool(inputs.indices) and not inputs.data and not guard.axes
