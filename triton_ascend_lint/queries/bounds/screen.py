"""Set aside, at little cost, the addresses that are plainly in bounds.

Finding sizes that meet a launch's conditions is slow. The screen ignores the conditions, and shares a few examples
between all the addresses of a trace, so what it lets through is only a suspect.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import lru_cache

from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.bounds.envelope import Envelope
from triton_ascend_lint.queries.bounds.points import Point, Search, Space
from triton_ascend_lint.queries.bounds.unknowns import Style, Unknowns, fixed, odd
from triton_ascend_lint.symbolic.concrete import Inputs, NoValueError, inputs_of
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr

#: Sizes that the code does not relate are most often one size, so the end is tried where all are equal.
_EQUAL, _ROUND = fixed(10_007), fixed(1 << 20)


class Screen:
    def __init__(self, terms: Iterable[Expr | Cond]) -> None:
        self._unknowns = Unknowns(terms, ())
        self._made: dict[Style, list[Envelope]] = {}
        # Many accesses go to the same places of different buffers.
        self._points: dict[Hashable, Point | None] = {}

    def may_pass_end(self, space: Space, size: Expr) -> bool:
        """Where no mask covers its lanes, a fault in the last tile alone is TAL307's."""
        is_masked = space.op.is_a(Trait.ACCESSES) and space.address.axes <= mask_of(space.op).axes
        return self._passes_end(space, size, _EQUAL) and (is_masked or self._passes_end(space, size, _ROUND))

    def _passes_end(self, space: Space, size: Expr, style: Style) -> bool:
        for envelope in self._envelopes(space, style, inputs_of(size)):
            with suppress(NoValueError):
                end = envelope.example.value(size)
                if (
                    envelope.reach(space, 1) >= end
                    and (point := self._extreme(space, envelope, 1))
                    and point.address >= end
                ):
                    return True
        return False

    def may_precede_start(self, space: Space) -> bool:
        for style in (odd, _EQUAL):
            envelopes = self._envelopes(space, style, Inputs())
            if envelopes and all(each.reach(space, -1) <= 0 for each in envelopes):
                return False
            if points := [point for each in envelopes if (point := self._extreme(space, each, -1))]:
                return any(each.address < 0 for each in points)
        return False

    def _envelopes(self, space: Space, style: Style, more: Inputs) -> list[Envelope]:
        if any(each.kind in ("lt", "eq", "ne") and is_loaded(each.args[0]) for each in space.guards):
            return []  # A search finds no point behind a test of data.
        if style not in self._made:
            unknowns = self._unknowns
            examples = (unknowns.example(style, case, unknowns.layouts[0]) for case in unknowns.opposite_cases)
            self._made[style] = [Envelope(each) for each in examples if each]
        return self._made[style][: 2 if space.inputs.tests or more.tests else 1]

    def _extreme(self, space: Space, envelope: Envelope, sign: int) -> Point | None:
        key = (envelope, sign, space.op.loops, space.address, *space.guards)
        if key not in self._points:
            self._points[key] = Search(space, envelope.example).extreme(sign)
        return self._points[key]


@lru_cache(maxsize=1024)
def is_loaded(term: Expr | Atom) -> bool:
    """Whether it depends on loaded data under every setting of the flags."""
    if not inputs_of(term).data:
        return False
    if isinstance(term, Expr):
        return any(map(is_loaded, term.factors()))
    if term.kind == "select":
        test, first, second = term.args
        return bool(inputs_of(test).data) or (is_loaded(first) and is_loaded(second))
    if term.kind in ("lane", "pid", "loop"):
        return term.kind == "loop" and is_loaded(term.args[1])
    return term in inputs_of(term).data or any(is_loaded(each) for each in term.args if isinstance(each, Expr))


@lru_cache(maxsize=1024)
def may_be_negative(term: Expr | Atom) -> bool:
    """Whether anything is taken away in it. Sizes, strides and indices are not negative by themselves."""
    if isinstance(term, Expr):
        return any(factor < 0 for factor in term.terms.values()) or any(map(may_be_negative, term.factors()))
    if term.kind in ("lane", "pid", "advance"):
        return term.kind == "advance"
    operands = [each for each in term.args if isinstance(each, Expr)]
    if term.kind != "select" and not inputs_of(term).indices:
        return False
    if term.kind == "min":
        return any(may_be_negative(each) for each in operands if inputs_of(each).indices)
    return (all if term.kind == "max" else any)(map(may_be_negative, operands))
