"""Find accesses that have no mask on an index which the kernel itself shows can run past its end."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from triton_ascend_lint.budget import LOOK_BACK, NEARBY
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.bounds.index_bounds import Bound, IndexBounds, indices_of, is_moving, kinds_in
from triton_ascend_lint.queries.bounds.lane_origins import LaneOrigins
from triton_ascend_lint.queries.bounds.points import position
from triton_ascend_lint.queries.bounds.tails import (
    facts_of_tile,
    is_counted_apart,
    is_fast_side,
    picks_prefix,
    spans_other_tiles,
)
from triton_ascend_lint.queries.counts import ROW_GRAIN, is_inner_axis
from triton_ascend_lint.queries.dependence import passed_to
from triton_ascend_lint.queries.layout import twin_path
from triton_ascend_lint.signature.coerce import as_tensor, element_count
from triton_ascend_lint.signature.coerce import extent as extent_of
from triton_ascend_lint.signature.values import Int, Tensor
from triton_ascend_lint.symbolic.cases import holds_in_every_case
from triton_ascend_lint.symbolic.conditions import Cond, less
from triton_ascend_lint.symbolic.expr import ONE, ZERO, Atom, Expr, of_atom
from triton_ascend_lint.symbolic.proofs import divides, holds
from triton_ascend_lint.target.guesses import LENGTHS, PER_CALL, VOCABULARY, says


class Overrun(NamedTuple):
    access: Op
    #: The access or comparison that bounds the same index, or the loop whose last step is partial.
    #: It is the access itself when that checks the wrong axis.
    evidence: Op
    #: The mask that is missing.
    bound: Cond
    #: Whether the sizes may be chosen to divide, in a way that no launch shows.
    may_divide: bool = False
    #: Whether nothing shows a partial tile, and tal merely cannot rule one out.
    is_doubtful: bool = False


class _Reach(NamedTuple):
    """One way that the address of an access varies from lane to lane."""

    pivot: Atom
    address: Expr


def overruns(trace: Trace) -> Iterator[Overrun]:
    bare = [(op, reaches) for op in trace.find(Trait.ACCESSES) if (reaches := _unmasked_reaches(op))]
    # A fast path of one line has no room for evidence of its own.
    bare = [(op, reaches) for op, reaches in bare if len(twin_path(op) or ()) != 1]
    if not bare:
        return
    bounds, origins = IndexBounds(trace, (each.pivot for _, reaches in bare for each in reaches)), LaneOrigins(trace)
    # A hook that prunes autotune configs often keeps just those that divide the sizes.
    is_pruned = trace.tuning.pruned
    for access, every_reach in bare:
        reaches = [each for each in every_reach if not _is_padded_to_tile(access, each)]
        found = [each for reach in reaches if (each := _unbounded(access, reach, bounds, origins))]
        if _are_doubts(found) and twin_path(access) is None:
            found += [each for reach in reaches if (each := _partial_step(access, reach, bounds))]
            found += _scattered_padding(access, reaches) if reaches and _are_doubts(found) else ()
        found += _wrong_axis(access, reaches) if _are_doubts(found) else ()
        if found:
            first = min(found, key=_weakness)
            yield first._replace(may_divide=first.may_divide or is_pruned)


def _are_doubts(found: list[Overrun]) -> bool:
    return all(each.is_doubtful for each in found)


def _weakness(overrun: Overrun) -> tuple[bool, bool, int, list[int]]:
    return overrun.is_doubtful, overrun.may_divide, overrun.evidence.index, sorted(overrun.bound.axes)


def _is_padded_to_tile(access: Op, reach: _Reach) -> bool:
    """Whether the launch makes the buffer with rows that hold a whole number of tiles."""
    launch, pointer = access.trace.launch, access.args["pointer"].pointer
    if not launch or not pointer or reach.pivot.kind != "lane" or reach.address.coefficient(reach.pivot) != ONE:
        return False
    rows = [each.shape[-1] for each in passed_to(access) if isinstance(each, Tensor) and each.shape]
    extent = reach.pivot.args[1]
    is_sized_by_tile = all(each.constant is None or each == extent for each in rows)
    whole = is_sized_by_tile and all(divides(extent, each, access.facts) for each in rows)
    return not pointer.block and len(rows) == len(pointer.bases) > 0 and whole


def _unmasked_reaches(access: Op) -> list[_Reach]:
    mask, written = access.args.get("mask"), access.site_of("mask")
    # A mask that a flag turns off is off because the sizes divide.
    if mask is not None and mask.absent.constant is not False and not (written and written.text == "None"):
        return []
    guard = mask_of(access)
    indices = [each for each in indices_of(access) if each.axes - guard.axes and guard.constant is not False]
    return [reach for each in indices for reach in _reaches(each) if reach.pivot.axes.isdisjoint(guard.axes)]


def _reaches(address: Expr, branches: int = LOOK_BACK // 2) -> Iterator[_Reach]:
    varying = [each for each in address.factors() if each.axes]
    choice = next((each for each in varying if each.kind == "select" and not each.args[0].axes), None)
    if choice is None:
        for each in varying:
            yield _Reach(each, address)
            # A quotient grows with its dividend, while a remainder or a clamp does not.
            if each.kind == "floordiv":
                yield from _reaches(each.args[0], branches)
    elif branches:
        # After a branch, only what neither side clamps counts.
        first, second = (
            list(_reaches(address.substitute({choice: side}.get), branches - 1)) for side in choice.args[1:]
        )
        yield from (each for each in first if any(each.pivot == other.pivot for other in second))


def _rest(reach: _Reach, index: Expr) -> tuple[Expr, Expr] | None:
    """When the address is `index * stride + rest`, those two."""
    stride = reach.address.coefficient(reach.pivot).divided_by(index.coefficient(reach.pivot))
    if stride is None or not stride.terms:
        return None
    part, terms = index * stride, reach.address.terms
    return (stride, reach.address - part) if all(terms.get(m) == f for m, f in part.terms.items()) else None


def _unbounded(access: Op, reach: _Reach, bounds: IndexBounds, origins: LaneOrigins) -> Overrun | None:
    path, doubt = twin_path(access), None
    for bound in bounds.on(reach.pivot):
        # What is masked outside a fast path says nothing about the sizes inside it.
        witnesses = bound.witnesses
        if path is not None:
            witnesses = [each for each in witnesses[:NEARBY] if each.calls == access.calls and each.node.lineno in path]
        limit, missing = bound.position - bound.excess, less(bound.excess, ZERO)
        if not witnesses or bounds.is_tile_size(limit.varying) or not _applies(bound, access, reach):
            continue
        if holds_in_every_case(missing, facts_of_tile(access, reach.pivot)):
            continue
        mine = origins.along(access.args["pointer"], min(reach.pivot.axes))
        for witness in witnesses[:NEARBY]:
            mask = witness.given("mask") or witness.args["pointer"] if witness.is_a(Trait.ACCESSES) else witness.result
            theirs = origins.along(mask, bound.axis) if len(bound.excess.axes) == 1 else mine
            if witness is access or (mine and theirs and mine.isdisjoint(theirs)):
                continue
            if _is_optional(witness, access) or _is_made_from(mask, limit, access) or picks_prefix(witness, bound):
                continue
            if not is_counted_apart(bound, witness):
                return Overrun(access, witness, missing)
            doubt = doubt or Overrun(access, witness, missing, is_doubtful=True)
    return doubt


def _applies(bound: Bound, access: Op, reach: _Reach) -> bool:
    parts = _rest(reach, bound.position)
    if parts is None or reach.pivot.kind != "lane":
        return parts is not None
    # Another term that moves by whole tiles makes it another index, or shows a buffer that is padded to the tile.
    stride, rest = parts
    if rest == stride * (reach.pivot.args[1] + bound.excess - bound.position):
        return False  # It starts at the number of padded lanes, so it slides over a table that is longer than a tile.
    sizes = set((bound.position - bound.excess).factors())
    others = (Expr({m: f}).divided_by(stride) for m, f in rest.terms.items() if is_moving(m) and sizes.isdisjoint(m))
    return not any(each is not None and divides(reach.pivot.args[1], each, access.facts) for each in others)


def _is_optional(witness: Op, access: Op) -> bool:
    """Whether a mask belongs to another branch or to a slow path, where the sizes may well be different."""
    own = [each for each in witness.facts.conditions if each not in access.facts.conditions]
    own = [each for each in own if "loop" not in kinds_in(each)]
    if any(access.facts.decide(each) is False for each in own):
        return True
    return bool(own) and witness.is_a(Trait.ACCESSES) and twin_path(witness) is not None


def _is_made_from(mask: Value, limit: Expr, access: Op) -> bool:
    """Whether the limit is computed from what the access loads."""
    if not mask.op or access.index > mask.op.index or "data" not in kinds_in(limit):
        return False
    return access in islice(mask.op.upstream(lambda op: op.index > access.index), NEARBY)


def _partial_step(access: Op, reach: _Reach, bounds: IndexBounds) -> Overrun | None:
    for loop in reversed(access.loops if reach.pivot.kind == "lane" else ()):
        if loop.label == "while" and (found := _partial_while_step(access, reach, loop, bounds)):
            return found
        variable = loop.result.expr.atom if loop.result.expr is not None else None
        if variable is None or variable.kind != "loop":
            continue
        extent, (_, start, stop, step) = reach.pivot.args[1], variable.args
        if step.constant == -1:
            start, stop = stop + 1, start + 1
        tiles = stop.atom
        if tiles and tiles.kind == "cdiv" and tiles.args[1] == extent:
            # Rows that are as long as the rounded-up size have room for the last tile.
            if tiles in reach.address.factors():
                continue
            scale, stop = extent, tiles.args[0]
        elif step == extent or (step.constant is None and step.divided_by(extent) is not None):
            # `range(0, n - B + 1, B)` has already left room for its last tile.
            if stop.constant is None and _leaves_room(stop, extent):
                continue
            scale = ONE
        else:
            continue
        index = of_atom(variable) * scale + of_atom(reach.pivot)
        if _rest(reach, index) or _advances_by(reach, step * scale, loop):
            facts = facts_of_tile(access, reach.pivot)
            if holds_in_every_case(less(index, stop), facts) or _has_whole_segments(access, stop, extent):
                return None
            length = stop if divides(extent, start * scale, access.facts) else stop - start * scale
            may_divide = bounds.is_tile_size(length) or _may_divide(loop, length, extent)
            is_doubtful = spans_other_tiles(length, extent, loop.trace) or is_fast_side(access, reach.pivot)
            return Overrun(access, loop, less(index, stop), may_divide, is_doubtful)
    return None


def _has_whole_segments(access: Op, length: Expr, tile: Expr) -> bool:
    """Whether the host has rounded a loaded length to the tile, or asserts that the buffer holds whole tiles."""
    launch, loaded = access.trace.launch, length.atom
    if launch is None or loaded is None or loaded.kind != "data":
        return False

    tables = [each for op in access.trace.find("load") if op.result.as_expr() == length for each in passed_to(op)]
    # Arithmetic on a tensor that is not known to be one is read as that of its elements.
    sizes = [each.expr for each in tables if isinstance(each, Int)]
    sizes += (each.multiple_of for each in tables if isinstance(each, Tensor) and each.multiple_of)
    buffers = map(as_tensor, passed_to(access))
    sizes += (size for each in buffers for size in (element_count(each), extent_of(each, 0)) if size.atom)
    return any(divides(tile, size, access.facts) for size in sizes)


def _partial_while_step(access: Op, reach: _Reach, loop: Op, bounds: IndexBounds) -> Overrun | None:
    """`while start < n` or `while left > 0`, with a counter that moves by a tile."""
    extent, own = reach.pivot.args[1], [op for op in loop.trace.find("branch", "carry") if op.loops[-1:] == (loop,)]
    test = next((op.operand.cond for op in own if op.name == "branch" and op.node is loop.node), None)
    for carry in (op for op in own if op.name == "carry" and test and test.kind == "lt" and not op.result.pointer):
        head, first, update = carry.result.expr, carry.args["initial"].expr, carry.args.get("update")
        if test is None or head is None or first is None or update is None or update.expr is None:
            continue
        counter, excess = (head - first).atom, test.args[0]
        step = (update.expr - head) * excess.coefficient(counter) if counter else ZERO
        if counter is None or not step.terms or step.divided_by(extent) is None:
            continue
        length = excess.coefficient(counter) * of_atom(counter) - excess
        missing = less(excess + of_atom(reach.pivot), ZERO)
        if not _advances_by(reach, step, loop) or (length.constant is None and _leaves_room(length, extent)):
            continue
        if not divides(extent, length, access.facts) and not holds_in_every_case(missing, access.facts):
            is_chosen = "dim" not in kinds_in(length) and all(each.constexpr for each in _limits(loop, own, carry))
            return Overrun(
                access, loop, missing, is_chosen or bounds.is_tile_size(length) or _is_rounded(length, extent)
            )
    return None


def _limits(loop: Op, own: list[Op], counter: Op) -> list[Value]:
    """What the test of a `while` compares its counter with."""
    tests = (op.operand.op for op in own if op.name == "branch" and op.node is loop.node)
    return [
        each for test in tests if test for each in test.inputs if each.op is not counter and each.constant != 0
    ] or [counter.operand]


def _wrong_axis(access: Op, reaches: list[_Reach]) -> Iterator[Overrun]:
    """A block pointer is checked along an axis that its block spans whole, and not along the one that it moves on."""
    pointer, checked = access.args["pointer"], access.given("boundary_check")
    block = pointer.pointer.block if pointer.pointer and checked else None
    if block is None or checked is None or not reaches:
        return
    axes = [each.constant for each in checked.parts]
    indices, facts = indices_of(access), access.facts
    inside = [less(index, size) for index, size in zip(indices, block.parent_shape, strict=True)]
    if None in axes or not all(holds(each, facts) for axis, each in enumerate(inside) if axis in axes):
        return
    for axis, missing in enumerate(inside):
        is_whole = divides(block.shape[axis], block.parent_shape[axis], facts)
        moves = any(map(is_moving, block.offsets[axis].terms))
        if axis not in axes and moves and not is_whole and not holds(missing, facts):
            yield Overrun(access, access, missing)


def _leaves_room(stop: Expr, extent: Expr) -> bool:
    if extent.constant is not None:
        return stop.offset <= 1 - extent.constant
    return all(stop.terms.get(monomial) == -factor for monomial, factor in extent.terms.items())


def _advances_by(reach: _Reach, lanes: Expr, loop: Op) -> bool:
    """Whether a pointer or offset that is carried round a loop moves that many lanes in each iteration."""
    for each in (each for each in reach.address.factors() if each.kind == "advance" and len(each.args[0]) == 3):
        index, _, axis = each.args[0]
        carry = loop.trace.ops[index]
        if carry.loops[-1:] == (loop,) and (update := carry.args.get("update")):
            before, after = (position(value, axis) for value in (carry.result, update))
            if before is not None and after is not None:
                moved = (after - before) * reach.address.coefficient(each)
                return moved == lanes * reach.address.coefficient(reach.pivot)
    return False


def _is_rounded(length: Expr, extent: Expr) -> bool:
    """Whether it was rounded to the step or searched for together with it, in a way that is not followed."""
    is_searched = all(any(each.args[:1] == ("gcd",) for each in side.atoms()) for side in (length, extent))
    return is_searched or any(
        each.kind in ("cdiv", "floordiv", "mod") and each.args[1] == extent for each in length.atoms()
    )


def _may_divide(loop: Op, length: Expr, extent: Expr) -> bool:
    if _is_rounded(length, extent):
        return True
    kinds = kinds_in(length)
    if not kinds or "dim" in kinds:
        return "data" not in kinds and loop.facts.bounds(extent)[1] <= ROW_GRAIN and _is_model_width(loop, length)
    is_product = "data" not in kinds and any(len(monomial) > 1 for monomial in length.terms)
    return is_product or all(each.constexpr for each in loop.args.values())


def _is_model_width(loop: Op, length: Expr) -> bool:
    """An inner axis is as wide as a model makes it, where a first axis, a count or a vocabulary is any length."""
    sizes = [each for each in length.atoms() if each.kind == "dim"]
    names = [name for name, op in loop.trace.parameters.items() if op.result.expr == length and not op.result.pointer]
    is_free = any(says(each, PER_CALL | LENGTHS | VOCABULARY) for each in (*names, *map(repr, sizes)))
    if not sizes or is_free or not all(map(is_inner_axis, sizes)):
        return False
    # A kernel that tests lanes against it anywhere expects a partial tile.
    tests = (op.result.cond for op in loop.trace.find(Trait.ORDERS) if op.result.is_tensor)
    return not any(set(sizes) <= set(each.atoms()) for each in tests if each)


def _scattered_padding(access: Op, reaches: list[_Reach]) -> Iterator[Overrun]:
    """A write whose address is loaded under a mask sends every padded lane to one place."""
    address = access.args["pointer"].op
    if access.name != "store" or address is None or any(each.pivot.kind != "data" for each in reaches):
        return
    for load in islice(address.upstream(lambda op: op.is_a(Trait.ARITHMETIC, "addptr", "cast")), NEARBY):
        if load.name == "load" and any(load.result.as_expr().atom == each.pivot for each in reaches):
            pads = (pad for pad in load.result.padding if pad.fill == 0 and pad.mask.kind == "lt")
            yield from (Overrun(access, load, pad.mask) for pad in pads if not holds(pad.mask, load.facts))
