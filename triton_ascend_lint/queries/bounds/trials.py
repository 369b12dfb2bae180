"""Try an address in many examples, and call it a fault only when it is out of bounds in all of them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.bounds.layouts import Layout
from triton_ascend_lint.queries.bounds.points import Point, Search, Space
from triton_ascend_lint.queries.bounds.solving import Case, Example
from triton_ascend_lint.queries.bounds.tails import checks_boundary
from triton_ascend_lint.queries.bounds.unknowns import Style, Unknowns, but, few, fixed, huge, odd, small, tiny
from triton_ascend_lint.symbolic.concrete import NoValueError, inputs_of
from triton_ascend_lint.symbolic.conditions import TRUE, Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.symbolic.facts import CONFIG


class Fault(NamedTuple):
    point: Point
    #: The number of elements in that example; 0 when it is not known.
    size: int
    #: Whether it needs a partial tile, and only a `boundary_check`, which is habit, suggests that there is one.
    is_doubtful: bool = False


#: The fault in an example. Else False when the access is in bounds there, and None when that example says nothing.
Judge = Callable[[Example], Fault | bool | None]


class _Trial:
    def __init__(self, trace: Trace, unknowns: Unknowns, case: Case, judge: Judge) -> None:
        self._trace, self._unknowns, self._case, self._judge = trace, unknowns, case, judge

    def _verdict(self, style: Style, layout: Layout) -> Fault | bool | None:
        barren, key = _barren(self._trace), (*self._unknowns.conditions, frozenset(self._case.items()))
        example = None if key in barren else self._unknowns.example(style, self._case, layout)
        if not example and style is odd:
            barren.add(key)
        return self._judge(example) if example else None

    def fails(self, style: Style) -> Fault | None:
        if len(_barren(self._trace)) >= budget.BARREN_SEARCHES:
            return None
        verdict = self._verdict(style, self._unknowns.layouts[0])
        return verdict if isinstance(verdict, Fault) else None

    def always_fails(self, styles: Callable[[Layout], Iterable[Style]]) -> bool:
        layouts = self._unknowns.layouts
        if any(self._verdict(style, layout) is False for layout in layouts for style in styles(layout)):
            return False
        variants = self._unknowns.variants(self._case)
        trials = (_Trial(self._trace, self._unknowns, each, self._judge) for each in variants or ())
        return variants is not None and all(each._verdict(odd, layouts[0]) is not False for each in trials)

    def plainest(self, fault: Fault) -> Fault:
        return self.fails(few) or self.fails(small) or fault


@remembered
def _barren(_: Trace) -> set[Hashable]:
    """The conditions and cases for which no sizes were found. That is slow to learn, and accesses share them."""
    return set()


def _extremes(style: Style, space: Space, sizes: list[Atom], loose: Iterable[Atom]) -> Iterator[Style]:
    """A style, and then each size in turn as large as can be, and each loose one as small."""
    yield style
    yield from (but(style, [each], huge) for each in sizes)
    free = [each for each in sizes if each in loose]
    # A number that scales an index is a stride or a tile. Any other may be an offset of zero.
    scales = {each for monomial in space.address.terms if has_index(monomial) for each in monomial}
    offsets = [each for each in free if each.kind == "symbol" and each not in scales]
    yield from (but(style, [each], tiny) for each in free)
    yield from (but(style, [each], fixed(0)) for each in offsets)
    if len(free) > 1:
        yield but(style, free, tiny)
        yield but(but(style, free, tiny), offsets, fixed(0))


def has_index(monomial: Iterable[Atom]) -> bool:
    return any(inputs_of(each).indices for each in monomial)


def cases_of(unknowns: Unknowns, trace: Trace) -> list[Case]:
    """A hook that prunes configs may drop the very one that fails."""
    return [each for each in unknowns.cases if CONFIG not in each or not trace.tuning.pruned]


def bounds_on_indices(space: Space) -> list[Cond]:
    """The guards that only stop an index from growing. Whatever their data, they let the first indices through."""
    limits = (each for each in space.guards if each.kind == "lt")
    return [each for each in limits if {f > 0 for m, f in each.args[0].terms.items() if has_index(m)} == {True}]


def before_start(op: Op, address: Expr, guards: list[Cond], *, is_expected: bool) -> Fault | None:
    """`is_expected` says that the last guard is the kernel's own test for this case, which shows that it occurs."""
    space = Space(op, address, guards)
    unknowns = Unknowns(space.terms, space.conditions)
    granted = (
        [each for each in space.guards if each not in guards[-1].conjuncts] if is_expected else bounds_on_indices(space)
    )

    def judge(example: Example) -> Fault | bool | None:
        point = Search(space, example, granted).extreme(-1)
        return None if point is None else point.address < 0 and Fault(point, 0)

    def styles(layout: Layout) -> Iterator[Style]:
        sizes = unknowns.sizes(layout)
        for style in [odd] if is_expected else [odd, *unknowns.round_styles]:
            yield from _extremes(style, space, sizes, () if is_expected else sizes)

    for case in cases_of(unknowns, op.trace):
        trial = _Trial(op.trace, unknowns, case, judge)
        if (fault := trial.fails(odd)) and trial.always_fails(styles):
            needs_tail = checks_boundary(op) and is_expected and not trial.fails(unknowns.round_styles[0])
            own = unknowns.sizes_in(guards[-1], unknowns.layouts[0])
            is_doubtful = needs_tail and own.isdisjoint(tailed_sizes(op.trace, unknowns, needs_mask=True))
            return trial.plainest(fault)._replace(is_doubtful=is_doubtful)
    return None


def past_end(space: Space, size: Expr, mask: Cond = TRUE) -> Fault | None:
    op, address = space.op, space.address
    unknowns = Unknowns([*space.terms, size], space.conditions)
    if unknowns.is_free(size):
        return None

    def judge(example: Example) -> Fault | bool:
        point = Search(space, example).extreme(1)
        try:
            end = example.value(size)
        except NoValueError:
            return False
        return point is not None and point.address >= end and Fault(point, end)

    def around(styles: list[Style], kept: Iterable[Atom] = ()) -> Callable[[Layout], Iterator[Style]]:
        def varied(layout: Layout) -> Iterator[Style]:
            sizes = [each for each in unknowns.sizes(layout) if each not in kept]
            loose = set(sizes) - unknowns.sizes_in(size, layout)
            return (each for style in styles for each in _extremes(style, space, sizes, loose))

        return varied

    trials = [_Trial(op.trace, unknowns, case, judge) for case in cases_of(unknowns, op.trace)]
    for trial in trials:
        if not (fault := trial.fails(odd)):
            continue
        if trial.fails(unknowns.round_styles[0]) and trial.always_fails(around([*unknowns.round_styles, odd])):
            return trial.plainest(fault)
        # A fault in the last tile alone. A lane with no mask is TAL307's, and a flag may say that there is no tail.
        if address.axes <= mask.axes and all(each.fails(odd) for each in trials):
            own = unknowns.sizes_in(size, unknowns.layouts[0])
            masked = tailed_sizes(op.trace, unknowns, needs_mask=True)
            for tailed in sorted(
                own & tailed_sizes(op.trace, unknowns), key=lambda each: (each not in masked, repr(each))
            ):
                style = but(unknowns.round_styles[0], [tailed], odd)
                if trial.fails(style) and trial.always_fails(around([style], own)):
                    return trial.plainest(fault)._replace(is_doubtful=tailed not in masked)
    return None


def tailed_sizes(trace: Trace, unknowns: Unknowns, *, needs_mask: bool = False) -> frozenset[Atom]:
    """Those that a mask stops the lanes at, which shows that a tile need not divide them.

    With `needs_mask` only a written `mask=` counts, and no `boundary_check`.
    """
    limits = (limit for limit, is_written in _lane_limits(trace).items() if is_written or not needs_mask)
    return frozenset(size for limit in limits for size in unknowns.sizes_in(limit, unknowns.layouts[0]))


@remembered
def _lane_limits(trace: Trace) -> dict[Expr, bool]:
    """What masks compare their lanes with, and whether any that does is a `mask=`."""
    found: dict[Expr, bool] = {}
    for access in trace.find(Trait.ACCESSES):
        for bound in (each for each in mask_of(access).conjuncts if each.kind == "lt" and each.axes):
            limit = Expr({m: -f for m, f in bound.args[0].terms.items() if not has_index(m)})
            found[limit] = found.get(limit, False) or not checks_boundary(access)
    return found
