"""Where the compiler touches lanes that a mask leaves out, and where it loops over lanes, by release and chip."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.queries.lowering.accesses import Access, Copy, Spill, accesses_of, is_masked
from triton_ascend_lint.queries.lowering.demand import is_live
from triton_ascend_lint.queries.lowering.folding import is_static
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.target.platforms import CHIPS, Chip
from triton_ascend_lint.target.release import Release


class Fetch(NamedTuple):
    """What one release does with the mask of an access."""

    release: Release
    chips: tuple[Chip, ...]
    #: The conditions of the mask that limit nothing, each with the operation to blame.
    ignored: dict[Cond, Op]
    #: Those that still do.
    kept: tuple[Cond, ...]
    #: Whether the address is to blame, as it is for a gather, so that no other spelling of the mask helps.
    is_gather: bool


def fetches_masked_lanes(op: Op) -> list[Fetch]:
    """For each release of its trace in which a load, store or atomic touches lanes that its mask leaves out."""
    access = accesses_of(op.trace).get(op) if is_masked(op) else None
    if access is None or not access.drops_mask or not is_live(op):
        return []
    return [fetch for release in op.trace.releases if (fetch := _fetch(access, release))]


def lane_loops(trace: Trace) -> Iterator[tuple[Access, Release, tuple[Chip, ...]]]:
    """Each access that runs lane by lane, with each release that is known to run it so, and on which chips."""
    for access in (each for each in accesses_of(trace).values() if each.copy is Copy.LANES and is_live(each.op)):
        may_be_mended = _may_be_regrouped(access) or access.spill is Spill.CARRIED
        for release in (each for each in trace.releases if not (each.regroups_addresses and may_be_mended)):
            yield access, release, _without_threads(access, release)


def _fetch(access: Access, release: Release) -> Fetch | None:
    op, terms = access.op, access.mask.terms if access.mask else ()
    if release.regroups_addresses and _may_be_regrouped(access):
        return None
    is_gather = access.is_loop or access.copy is Copy.SINGLE
    own = {part: each.cause for each in terms for part in each.value.as_cond().conjuncts}
    blamed = next(iter([*access.uneven.values(), *filter(None, own.values()), op]))
    kept = []
    if release.keeps_bounds and op.is_a("load", "store") and access.copy is not Copy.SINGLE:
        # The copy of a row is whole. Only the loop around it is cut short.
        is_cut = access.copy is not Copy.ROWS
        kept = [part for part, cause in own.items() if not cause and (is_cut or part.axes <= access.uneven.keys())]
    else:
        own = {**dict.fromkeys(mask_of(op).conjuncts), **own}
    ignored = {part: cause or blamed for part, cause in own.items() if part not in kept}
    chips = _without_threads(access, release)
    return Fetch(release, chips, ignored, tuple(kept), is_gather) if ignored and chips else None


def _without_threads(access: Access, release: Release) -> tuple[Chip, ...]:
    """Run thread by thread, an access keeps its mask and needs no loop."""
    launch = access.op.trace.launch
    mode, is_forced, is_only = (
        launch and launch.constant(each) for each in ("compile_mode", "force_simt_template", "force_simt_only")
    )
    by_default = mode is None and release.gathers_in_simt
    is_threaded = (by_default or is_forced or mode == "unstructured_in_simt") and (
        access.op.is_a("load", "store") or access.is_loop
    )
    return tuple(chip for chip in CHIPS.values() if not (chip.simt and (is_threaded or is_only or mode == "simt_only")))


def _may_be_regrouped(access: Access) -> bool:
    """A lane's position is divided by a constant. A remainder is followed only from a constant start."""

    def is_by_constant(op: Op) -> bool:
        if op.name not in ("floordiv", "mod") or not is_static(op.inputs[1]):
            return False
        return op.name == "floordiv" or all(each.kind == "lane" for each in op.operand.as_expr().factors())

    return bool(access.uneven) and all(map(is_by_constant, access.uneven.values()))
