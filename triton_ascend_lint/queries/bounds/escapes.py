"""Find accesses that fall outside their buffer, and slices that fall outside their tile, each with a witness.

Unknown sizes may be related in ways that the code does not show. So a fault counts only when it happens in every one
of a range of examples, in which each size that could hide it is also made as small and as large as it may be.
"""

from __future__ import annotations

from collections.abc import Iterator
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
from triton_ascend_lint.queries.bounds.points import Point, Space
from triton_ascend_lint.queries.bounds.screen import Screen, is_loaded, may_be_negative
from triton_ascend_lint.queries.bounds.solving import Example
from triton_ascend_lint.queries.bounds.trials import Fault, before_start, past_end
from triton_ascend_lint.symbolic.concrete import inputs_of
from triton_ascend_lint.symbolic.conditions import TRUE, Cond, all_of, less
from triton_ascend_lint.symbolic.expr import ZERO, Expr, lane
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
    #: Whether it needs a partial tile that nothing but a `boundary_check` suggests.
    is_doubtful: bool = False

    @property
    def starts(self) -> list[Expr]:
        """The offsets of a block pointer that may be negative. Blocks that share one escape together."""
        pointer = self.op.args["pointer"].pointer
        return [*filter(may_be_negative, pointer.block.offsets)] if pointer and pointer.block else []


class _Suspect(NamedTuple):
    """An access, or one axis of a slice, and the side on which it may escape."""

    space: Space
    #: None for the start.
    size: Expr | None
    target: Target | None = None
    axis: int = 0


@remembered
def escapes(trace: Trace) -> list[Escape]:
    suspects = [each for op in trace.find(Trait.ACCESSES) for each in _of_access(op)]
    suspects += [each for op in trace.find(Trait.PICKS) for each in _of_slice(op)]
    if not suspects:
        return []
    screen = Screen(term for each in suspects for term in (*each.space.terms, each.size) if term is not None)
    found: dict[Op, Escape] = {}
    for each in suspects:
        space, size = each.space, each.size
        if space.op in found:
            continue
        is_suspect = screen.may_precede_start(space) if size is None else screen.may_pass_end(space, size)
        if is_suspect and (escape := _tried(each)):
            found[escape.op] = escape
    return list(found.values())


def _of_access(access: Op) -> Iterator[_Suspect]:
    if not (target := target_of(access)) or is_loaded(target.offset):
        return
    if not target.is_cut and may_be_negative(target.offset):
        yield _Suspect(Space(access, target.offset, []), None, target)
    # A buffer of one element or none is a placeholder, or is resized later.
    if (made := target.allocation) and made.size.constant not in (0, 1) and _sees_every_argument(access.trace):
        yield _Suspect(Space(access, target.offset, [mask_of(access)]), made.size, target)


@remembered
def _sees_every_argument(trace: Trace) -> bool:
    """A size that tal did not see passed is not free: it most likely comes from the same place as the buffer."""
    launch = trace.launch
    return launch is None or all(op.label in launch.arguments or op.result.constexpr for op in trace.find("param"))


def _tried(suspect: _Suspect) -> Escape | None:
    space, size, target, _ = suspect
    op = space.op
    if size is not None:
        fault = past_end(space, size, mask_of(op) if target else TRUE)
        made = target.allocation if target else None
        return fault and _escape(suspect, Way.PLAIN, fault, made.site if made else None)
    for way, guards, evidence in _ways_before(op, mask_of(op)) if target else [(Way.PLAIN, [TRUE], None)]:
        if fault := before_start(op, space.address, guards, is_expected=way is not Way.PLAIN):
            return _escape(suspect, way, fault, evidence)._replace(guard=~guards[-1])
    return None


def _escape(suspect: _Suspect, way: Way, fault: Fault, evidence: Op | Site | None) -> Escape:
    point, size, is_doubtful = fault

    def outcome(example: Example) -> tuple[int, int]:
        return Point(point.space, example, point.place, {}).address, example.value(suspect.size or ZERO)

    parameter = suspect.target.parameter if suspect.target else ""
    place, sizes = witness.place_of(point), witness.sizes_of(point.example, outcome)
    return Escape(
        suspect.space.op,
        way,
        parameter,
        point.address,
        size,
        place,
        sizes,
        evidence,
        suspect.axis,
        is_doubtful=is_doubtful,
    )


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


def _of_slice(op: Op) -> Iterator[_Suspect]:
    starts, sizes, steps = (
        op.args[name].items if name in op.args else None for name in ("offsets", "sizes", "strides")
    )
    shape = op.operand.shape if op.args else None
    if not (shape and starts and sizes and steps and len(shape) == len(starts) == len(sizes) == len(steps)):
        return
    for axis, (extent, start, size, step) in enumerate(zip(shape, starts, sizes, steps, strict=True)):
        first = start.as_expr()
        last = first + (size.as_expr() - 1) * step.as_expr()
        if op.facts.is_full or is_loaded(last) or (first == ZERO and last + 1 == extent):
            continue
        yield _Suspect(Space(op, last, []), extent, axis=axis)
        if may_be_negative(first):
            yield _Suspect(Space(op, first, []), None, axis=axis)
