"""Find accesses that fall outside their buffer, and slices that fall outside their tile, each with a witness.

Unknown sizes may be related in ways that the code does not show. So a fault counts only when it happens in every one
of a range of examples, in which each size that could hide it is also made as small and as large as it may be.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice
from typing import NamedTuple

from triton_ascend_lint.budget import NEARBY
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.bounds import witness
from triton_ascend_lint.queries.bounds.buffers import Target, target_of
from triton_ascend_lint.queries.bounds.trials import Fault, before_start, past_end
from triton_ascend_lint.symbolic.concrete import inputs_of
from triton_ascend_lint.symbolic.conditions import TRUE, Cond, all_of, less
from triton_ascend_lint.symbolic.expr import ZERO, Expr, Term, lane
from triton_ascend_lint.syntax.site import Site


class Way(Enum):
    """How the lane that escapes comes to be touched."""

    PLAIN = "nothing keeps it out"
    DISCARDED = "a `tl.where` discards what it loads"
    MASKED = "its mask leaves it out, which helps only where the compiler keeps the mask"
    CLIPPED = "`boundary_check` leaves it out, in the releases that also check the start"


class Escape(NamedTuple):
    op: Op
    way: Way
    #: The parameter that points to the buffer; empty for a slice.
    parameter: str
    #: The element that is touched, and how many there are. A negative element is before the start.
    element: int
    size: int
    #: Phrases for the program, iteration and lane, and for the sizes at which it happens.
    place: str
    sizes: str
    #: The `tl.where`, or the allocation.
    evidence: Op | Site | None = None
    #: For a slice, the axis along which it escapes.
    axis: int = 0
    #: The part of the mask that leaves the lane out.
    guard: Cond = TRUE


@remembered
def escapes(trace: Trace) -> list[Escape]:
    found = (_of_access(op, target) for op in trace.find(Trait.ACCESSES) if (target := target_of(op)))
    slices = (each for op in trace.find(Trait.PICKS) for each in islice(_of_slice(op), 1))
    return [*filter(None, found), *slices]


def _escape(op: Op, way: Way, parameter: str, fault: Fault, evidence: Op | Site | None = None) -> Escape:
    point, size = fault
    sizes = witness.sizes_of(point.example) if point.address >= 0 or inputs_of(point.space.address).numbers else ""
    return Escape(op, way, parameter, point.address, size, witness.place_of(point), sizes, evidence)


def _of_access(access: Op, target: Target) -> Escape | None:
    mask = mask_of(access)
    if not target.is_cut and may_be_negative(target.offset):
        for way, guards, evidence in _ways_before(access, mask):
            if fault := before_start(access, target.offset, guards, is_expected=way is not Way.PLAIN):
                return _escape(access, way, target.parameter, fault, evidence)._replace(guard=~guards[-1])
    made = target.allocation
    # A buffer of one element or none is a placeholder, or is resized later.
    if made and made.size.constant not in (0, 1) and (fault := past_end(access, target.offset, mask, made.size)):
        return _escape(access, Way.PLAIN, target.parameter, fault, made.site)
    return None


def _ways_before(access: Op, mask: Cond) -> Iterator[tuple[Way, list[Cond], Op | None]]:
    pointer = access.args["pointer"].pointer
    if pointer and (block := pointer.block) and access.given("boundary_check"):
        starts = (block.offsets[axis] + lane(axis, block.shape[axis]) for axis in mask.axes)
        inside = all_of(~less(each, ZERO) for each in starts if may_be_negative(each))
        yield Way.PLAIN, [mask, inside], None
        if inside != TRUE:
            yield Way.CLIPPED, [mask, ~inside], None
        return
    for where, discarded in _discarding(access) if access.name == "load" else ():
        yield Way.DISCARDED, [mask, discarded], where
    yield Way.PLAIN, [mask], None
    for each in filter(_is_about_indices, mask.conjuncts):
        yield Way.MASKED, [~each], None


def _discarding(load: Op) -> Iterator[tuple[Op, Cond]]:
    """Each `tl.where` that has the load in an arm, and when it takes the other arm."""
    feeding = {load}
    for op in islice(load.downstream(lambda each: each.is_a(Trait.COMPUTES, "cast")), NEARBY):
        if op.name != "where":
            feeding.add(op)
        elif _is_about_indices(test := op.args["condition"].as_cond()):
            yield from ((op, when) for arm, when in (("x", ~test), ("y", test)) if op.args[arm].op in feeding)


def _is_about_indices(cond: Cond) -> bool:
    return bool(inputs_of(cond).indices)


def may_be_negative(term: Expr | Term) -> bool:
    """Whether anything is taken away in it. Sizes, strides and indices are not negative by themselves."""
    if isinstance(term, Expr):
        return any(factor < 0 for factor in term.terms.values()) or any(map(may_be_negative, term.factors()))
    parts: Iterable[object] = term.args if term.kind not in ("lane", "pid", "select") else ()
    parts = term.args[1:] if term.kind == "select" else parts
    return term.kind == "advance" or any(may_be_negative(each) for each in parts if isinstance(each, Expr))


def _of_slice(op: Op) -> Iterator[Escape]:
    starts, sizes, steps = (
        op.args[name].items if name in op.args else None for name in ("offsets", "sizes", "strides")
    )
    shape = op.operand.shape if op.args else None
    if not (shape and starts and sizes and steps and len(shape) == len(starts) == len(sizes) == len(steps)):
        return
    for axis, (extent, start, size, step) in enumerate(zip(shape, starts, sizes, steps, strict=True)):
        first = start.as_expr()
        last = first + (size.as_expr() - 1) * step.as_expr()
        if op.facts.is_full or (first == ZERO and last + 1 == extent):
            continue
        fault = past_end(op, last, TRUE, extent)
        if fault := fault or (before_start(op, first, [], is_expected=False) if may_be_negative(first) else None):
            yield _escape(op, Way.PLAIN, "", fault)._replace(axis=axis)
