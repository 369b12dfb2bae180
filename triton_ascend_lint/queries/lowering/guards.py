"""The dropped masks that mattered: they kept an access inside its data, or off the lanes of another program."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.queries.dependence import passed_to
from triton_ascend_lint.queries.lowering.accesses import Copy, accesses_of
from triton_ascend_lint.queries.lowering.evidence import (
    bounds_row,
    flag_choices,
    is_evident,
    moving,
    unevenness,
    wraps_other_axis,
)
from triton_ascend_lint.queries.lowering.fetching import Fetch, fetches_masked_lanes
from triton_ascend_lint.signature.values import Tensor
from triton_ascend_lint.symbolic.arithmetic import product
from triton_ascend_lint.symbolic.conditions import Cond, less
from triton_ascend_lint.symbolic.expr import Atom, Expr, number, of_atom
from triton_ascend_lint.symbolic.proofs import holds
from triton_ascend_lint.target.dtypes import FLOATS


class Harm(Enum):
    PAST_THE_END = auto()
    BEFORE_THE_START = auto()
    #: Programs store to different lanes of one block, and each writes all of it back.
    SHARED_BLOCK = auto()


class LostGuard(NamedTuple):
    access: Op
    fetch: Fetch
    harm: Harm
    #: What the compiler could not read.
    cause: Op
    #: Whether it bounds the lanes within a row of a gather, each of which is copied whole.
    is_within_row: bool = False
    #: Whether nothing shows that ordinary inputs take its lanes out of the tensor.
    is_doubtful: bool = False
    #: Whether it is lost only because another axis is wrapped with `%`.
    is_beside_wrap: bool = False


def lost_guards(trace: Trace) -> Iterator[LostGuard]:
    """One for each access and release."""
    for access in (each for each in accesses_of(trace).values() if each.drops_mask and _has_address(each.op)):
        op = access.op
        harms: dict[Cond, Harm | None] = {}
        for fetch in fetches_masked_lanes(op):
            harms |= {each: _harm(op, each) for each in fetch.ignored if each not in harms}
            guards = [(harm, each) for each in fetch.ignored if (harm := harms[each]) and not _is_covered(each, fetch)]
            if guards:
                evident = [each for each in guards if is_evident(access, each[1])]
                by_rows = access.copy is Copy.ROWS
                lost = (
                    LostGuard(
                        op,
                        fetch,
                        harm,
                        fetch.ignored[guard],
                        by_rows and bounds_row(access, guard),
                        not evident,
                        wraps_other_axis(access, guard),
                    )
                    for harm, guard in evident or guards
                )
                # The conditions of a mask come in an order that differs between processes.
                yield min(lost, key=lambda each: (each.harm.value, each.cause.index, each.is_within_row))
            elif op.name == "store" and not fetch.release.locks_masked_stores and _is_shared(op, fetch):
                yield LostGuard(op, fetch, Harm.SHARED_BLOCK, min(fetch.ignored.values(), key=lambda each: each.index))


def _has_address(access: Op) -> bool:
    """One with an offset in floats does not compile."""
    made = access.operand.op
    is_refused = made is not None and made.name == "addptr" and made.inputs[1].types.within(FLOATS)
    return access.operand.expr is not None and not is_refused


def _harm(access: Op, guard: Cond) -> Harm | None:
    """A condition guards an access when it limits an index that the address is made of."""
    if guard.kind not in ("lt", "ne") or _is_whole_group(excess := guard.args[0]):
        return None
    for address in _positions(_on_uneven_side(access.operand.as_expr())):
        stride = _stride(address, moving(excess))
        if stride is None:
            continue
        is_rising = next(iter(stride.terms.values())) > 0
        if guard.kind == "ne":
            # An id that is tested against a negative marker.
            is_marker = excess.varying == moving(excess) and (excess.offset > 0) == is_rising and excess.offset
            harm = Harm.BEFORE_THE_START if is_marker and _is_loaded(excess) else None
        elif is_rising:
            harm = None if _fits_allocation(access) else Harm.PAST_THE_END
        else:
            # `index >= start` leaves out lanes that are there. Only a whole index below zero is not.
            index = (excess + 1) * stride
            harm = Harm.BEFORE_THE_START if _has_terms(address, index) and address.offset <= index.offset else None
        return None if harm is None or holds(guard, access.facts) else harm
    return None


def _is_whole_group(index: Expr) -> bool:
    """`group * n + i % n`: the lanes wrap round inside one group, so a bound on it is one on the scalar `group`."""
    wrapped = moving(index).atom
    if wrapped is None or wrapped.kind != "mod":
        return False
    groups = moving(index - of_atom(wrapped))
    return bool(groups.terms) and groups.divided_by(wrapped.args[1]) is not None


def _on_uneven_side(address: Expr) -> Expr:
    """Where a flag chooses between an even index and another, it is the other that costs the mask."""
    for choice in flag_choices(address):
        address = max((address.substitute({choice: side}.get) for side in choice.args[1:]), key=unevenness)
    return address


def _positions(address: Expr) -> Iterator[Expr]:
    """The address, and what it takes quotients of. A remainder or a clamp stays in range by itself."""
    yield address
    for each in address.factors():
        if each.kind == "floordiv" and each.axes:
            yield from _positions(each.args[0])


def _stride(address: Expr, index: Expr) -> Expr | None:
    """What the address multiplies an index by, when all its terms have one sign."""
    for pivot in index.factors():
        stride = address.coefficient(pivot).divided_by(index.coefficient(pivot))
        if stride is None or stride.axes or len({each > 0 for each in stride.terms.values()}) != 1:
            continue
        if _has_terms(address, index * stride):
            return stride
    return None


def _has_terms(address: Expr, part: Expr) -> bool:
    return all(address.terms.get(term) == factor for term, factor in part.varying.terms.items())


def _is_loaded(index: Expr) -> bool:
    return all(each.kind == "data" for each in index.factors())


def _is_covered(guard: Cond, fetch: Fetch) -> bool:
    """Whether a bound that is kept limits the same index from the same side, as `i < n` does for `2 * i < m`."""
    index = moving(guard.args[0])
    multiples = {index, *(index.divided_by(number(abs(each))) for each in index.terms.values())}
    return any(each.kind == "lt" and moving(each.args[0]) in multiples for each in fetch.kept)


def _fits_allocation(access: Op) -> bool:
    """Whether the launch shows that the whole tile lies in the tensor, and that no other program writes there."""
    launch, address = access.trace.launch, access.operand
    if not launch or not address.pointer or (access.name == "store" and not _is_own(access)):
        return False
    sizes = [product(each.shape) for each in passed_to(access) if isinstance(each, Tensor) and each.shape]
    is_known = len(sizes) == len(address.pointer.bases) > 0
    return is_known and all(holds(less(address.as_expr(), each), access.facts) for each in sizes)


def _is_own(store: Op) -> bool:
    """Whether each program's tile ends before that of the next begins."""
    address = store.operand.as_expr()
    steps = [address.coefficient(each) for each in address.factors() if each.kind == "pid" and _differs(each, store)]
    return all(holds(less(moving(address), each), store.facts) for each in steps)


def _differs(program: Atom, at: Op) -> bool:
    return at.facts.value(of_atom(program)) is None


def _is_shared(store: Op, fetch: Fetch) -> bool:
    """Whether several programs store to one block. With no launch, a mask that names the program shows that."""
    atoms = store.operand.as_expr().atoms()
    if any(each.kind in ("data", "advance") for each in atoms):
        return False
    named = {each.args[0] for each in atoms if each.kind == "pid"}
    named |= {each.args[0] for known in store.facts.conditions for each in _programs(known) if known.kind == "eq"}
    named |= {each.args[0] for known in fetch.kept for each in _programs(known)}
    axes = {each.args[0] for guard in fetch.ignored for each in _programs(guard) if _differs(each, store)}
    if (launch := store.trace.launch) and launch.grid:
        axes |= {axis for axis, count in enumerate(launch.grid) if store.facts.bounds(count)[0] > 1}
    return bool(axes - named)


def _programs(test: Cond) -> list[Atom]:
    return [each for each in test.atoms() if each.kind == "pid"]
