"""Whether ordinary inputs take an access out of its tensor once a guard is lost, or tal merely cannot rule that out."""

from __future__ import annotations

from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.counts import ROW_GRAIN
from triton_ascend_lint.queries.lowering.accesses import Access, accesses_of
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.symbolic.proofs import divides, holds


def is_evident(access: Access, guard: Cond) -> bool:
    """A write undoes its neighbours' lanes wherever they are. A load does harm only outside its tensor."""
    excess: Expr = guard.args[0]
    op, index = access.op, moving(excess)
    if op.name != "load":
        return True
    if any(each.kind == "apply" for each in index.factors()) or _is_even_on_one_side(access):
        return False
    if _looks_up_pages(op, excess):
        return False
    if _keys(index) and not _keys(index).isdisjoint(_loaded_keys(op.trace)):
        return _expects_bad_ids(op, guard)
    if any(each.kind == "data" for each in index.factors()):
        return _last_taps(op.trace).get(excess.varying, excess.offset) <= excess.offset
    if bounds_row(access, guard):
        return _leaves_tail(op, index)
    return not _ends_section(op, guard) and not _ends_within_share(excess)


def bounds_row(access: Access, guard: Cond) -> bool:
    """Whether it limits the lanes within each row of a gather. Past it they read the next row."""
    return bool(access.uneven and guard.axes) and min(guard.axes) > max(access.uneven)


def wraps_other_axis(access: Access, guard: Cond) -> bool:
    """Whether the access is uneven only where an axis that the guard does not limit is wrapped."""
    is_wrapped = all(each.name == "mod" and _is_plain(each.operand.as_expr()) for each in access.uneven.values())
    return bool(access.uneven) and is_wrapped and guard.axes.isdisjoint(access.uneven) and not _has_quotient(access.op)


def _is_plain(index: Expr) -> bool:
    return unevenness(index) == 0


def _has_quotient(access: Op) -> bool:
    return any(each.kind == "floordiv" and each.axes for each in access.operand.as_expr().factors())


def moving(index: Expr) -> Expr:
    """The terms that differ from lane to lane, or else from one program or step to the next."""
    lanes = {term: factor for term, factor in index.terms.items() if any(each.axes for each in term)}
    steps = {term: f for term, f in index.terms.items() if any(each.kind in ("pid", "loop") for each in term)}
    return Expr(lanes or steps)


def flag_choices(address: Expr) -> list[Atom]:
    """Where a flag chooses between two tiles of indices."""
    return [each for each in address.factors() if each.kind == "select" and each.axes and not each.args[0].axes]


def unevenness(index: Expr) -> int:
    return sum(each.kind != "lane" for each in index.factors() if each.axes)


def _is_even_on_one_side(access: Access) -> bool:
    """Whether only a fallback, such as that for a strided input, is a gather, and no launch is shown to take it."""
    is_mask_read = not (access.mask and access.mask.causes)
    choices = flag_choices(access.op.operand.as_expr()) if access.uneven and is_mask_read else []
    return any(sorted(map(bool, map(unevenness, each.args[1:]))) == [False, True] for each in choices)


def _looks_up_pages(load: Op, excess: Expr) -> bool:
    """`table[i // page]`. A tile may lie within a page, and a table has room for more than one sequence's length."""
    index = moving(excess)
    uses = [each for each in load.operand.as_expr().factors() if each.axes & index.axes]
    lane = index.atom
    if len(uses) != 1 or uses[0].kind != "floordiv" or lane is None or lane.kind != "lane":
        return False
    page, start = uses[0].args[1], uses[0].args[0] - index
    walks_sequence = bool(start.terms) and any(each.kind == "data" for each in (excess - start).atoms())
    return walks_sequence or all(divides(lane.args[1], each, load.facts) for each in (page, start))


@remembered
def _loaded_keys(trace: Trace) -> set[object]:
    loaded = (load.result.as_expr().atom for load in trace.find("load"))
    return {each.args[0] for each in loaded if each and each.kind == "data"}


@remembered
def _keys_masking_writes(trace: Trace) -> set[tuple[frozenset[object], bool]]:
    """The ids that are tested to keep a write out, each with whether its address is made of them too."""
    tests = ((op, _keys(each)) for op in trace.find(Trait.WRITES) for each in mask_of(op).conjuncts)
    return {(ids, not ids.isdisjoint(_keys(op.operand.as_expr()))) for op, ids in tests}


def _expects_bad_ids(load: Op, guard: Cond) -> bool:
    """A check of an id's range is mere caution, unless it tests for a marker alone or also keeps results out."""
    ids = _keys(guard)
    tests = [each for each in mask_of(load).conjuncts if _keys(each) == ids]
    is_marker = all(each.kind == "ne" or (each.kind == "lt" and not _is_upper_bound(each)) for each in tests)
    writes = _keys_masking_writes(load.trace)
    # A plain lookup that skips its result has no use for a bad id, where ids that place results are often padded.
    is_lookup = len(load.operand.as_expr().axes) == 1 and moving(guard.args[0]).atom in load.operand.as_expr().factors()
    return is_marker or (ids, True) in writes or ((ids, False) in writes and not is_lookup)


def _keys(term: Cond | Expr) -> frozenset[object]:
    """The tiles of data that it reads, along whichever axis they are laid."""
    return frozenset(each.args[0] for each in term.atoms() if each.kind == "data" and each.axes)


def _is_upper_bound(test: Cond) -> bool:
    return all(factor > 0 for factor in moving(test.args[0]).terms.values())


@remembered
def _last_taps(trace: Trace) -> dict[Expr, int]:
    """Of the taps of a window that starts at a computed index, it is the last that is sure to pass the bound."""
    tests = (test for each in accesses_of(trace).values() if each.drops_mask for test in mask_of(each.op).conjuncts)
    excesses = sorted((each.args[0] for each in tests if each.kind == "lt"), key=lambda each: each.offset)
    return {each.varying: each.offset for each in excesses}


def _leaves_tail(at: Op, index: Expr) -> bool:
    """Whether the tile is known to be of a length that does not divide an ordinary row."""
    extents = (at.facts.value(each.args[1]) for each in index.factors() if each.kind == "lane")
    return any(each and ROW_GRAIN % each for each in extents)


def _ends_section(load: Op, guard: Cond) -> bool:
    """Whether the tile stays in one place, and the mask also leaves out lanes before the bound."""
    lane = moving(guard.args[0]).atom
    if lane is None or any(each.kind in ("pid", "loop", "advance") for each in guard.atoms()):
        return False
    others = (each for each in mask_of(load).conjuncts if each.axes == guard.axes and not _keys(each))
    picking = (each for each in others if each.kind != "lt" or not _is_upper_bound(each))
    return any(lane in each.atoms() and not holds(each, load.facts) for each in picking)


def _ends_within_share(excess: Expr) -> bool:
    """Whether the limit is a fixed number past the start of each program's one tile, and so no end of a tensor."""
    limit = Expr({term: -factor for term, factor in excess.varying.terms.items() if factor < 0})
    tiles = {each.args[1] for each in excess.atoms() if each.kind == "lane"}
    if len(tiles) != 1 or excess.offset >= 0 or any(each.kind in ("loop", "advance") for each in excess.atoms()):
        return False
    is_start = len(limit.terms) == 1 and any(each.kind == "pid" for each in limit.factors())
    return is_start and limit.divided_by(tiles.pop()) is not None
