"""What is known to hold at one point of a program, and the ranges that follow from it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import Any

from triton_ascend_lint.budget import CONDITIONS
from triton_ascend_lint.symbolic import ranges
from triton_ascend_lint.symbolic.conditions import Cond, among
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.symbolic.ranges import UNBOUNDED, Range, meet, times
from triton_ascend_lint.target.platforms import MAX_CORES

#: The subject of a condition on which autotune config runs.
CONFIG = "config"
# `NO_FACTS` lives as long as an editor's server does.
_MAX_REMEMBERED = 1 << 14
_NOT_ASKED = "not asked"


class Facts:
    """Immutable: `assume` returns a new object."""

    __slots__ = ("_atom_bounds", "_atom_ranges", "_bounds", "_has_or", "_ranges", "_verdicts", "conditions", "domains")

    def __init__(self) -> None:
        self.conditions: dict[Cond, None] = {}
        self.domains: dict[Hashable, frozenset[Any]] = {}
        # What the conditions say of single atoms, and of other expressions without their constant term.
        self._atom_ranges: dict[Atom, Range] = {}
        self._ranges: dict[Expr, Range] = {}
        self._has_or = False
        # Answers that were given before.
        self._atom_bounds: dict[Atom, Range] = {}
        self._bounds: dict[Expr, Range] = {}
        self._verdicts: dict[Cond, bool | None] = {}

    def _copy(self) -> Facts:
        """The copy shares its dictionaries, so they are replaced and never changed."""
        facts = Facts()
        facts.conditions, facts.domains, facts._has_or = self.conditions, self.domains, self._has_or
        facts._atom_ranges, facts._ranges = self._atom_ranges, self._ranges
        return facts

    @property
    def is_full(self) -> bool:
        """Whether further conditions are forgotten."""
        return len(self.conditions) > CONDITIONS.size

    @property
    def is_contradictory(self) -> bool:
        """Whether later tests have ruled out each side of an `or`."""
        choices = (each.args for each in self.conditions if each.kind == "or") if self._has_or else ()
        return any(all(self.decide(side) is False for side in sides) for sides in choices)

    def assume(self, *conditions: Cond) -> Facts:
        new = [part for each in conditions for part in each.conjuncts if part not in self.conditions]
        if not new or not CONDITIONS.allows(len(self.conditions)):
            return self
        facts = self._copy()
        facts.conditions = {**self.conditions, **dict.fromkeys(new)}
        for cond in new:
            if cond.kind == "in":
                subject, allowed, universe = cond.args
                facts.domains = {**facts.domains, subject: facts.domains.get(subject, universe) & allowed}
            elif cond.kind in ("lt", "eq"):
                high = -cond.args[0].offset - (cond.kind == "lt")
                facts._restrict(cond.args[0].varying, high if cond.kind == "eq" else -math.inf, high)
            elif cond.kind == "or":
                facts._has_or = True
        return facts

    def _restrict(self, expr: Expr, low: float, high: float) -> None:
        sides = ((expr, (low, high)), (-expr, (-high, -low)))
        for side, limits in sides:
            if each := side.atom:
                self._atom_ranges = {**self._atom_ranges, each: meet(self._atom_ranges.get(each, UNBOUNDED), limits)}
                return
        met = {side: meet(self._ranges.get(side, UNBOUNDED), limits) for side, limits in sides}
        self._ranges = {**self._ranges, **met}

    def for_each_config(self, count: int) -> list[Facts]:
        every: frozenset[Hashable] = frozenset(range(count))
        return [self.assume(among(CONFIG, frozenset({each}), every)) for each in range(count)] or [self]

    def pinned(self, values: Mapping[Atom, int]) -> Facts:
        """The same facts with some atoms fixed. `examples.example` also checks that the values are possible."""
        facts = self._copy()
        facts._atom_ranges = {**self._atom_ranges, **{each: (value, value) for each, value in values.items()}}
        return facts

    def decide(self, cond: Cond) -> bool | None:
        """Whether a condition holds here; None when that is not known."""
        if not cond.args:
            return cond.kind == "and"
        verdict = self._verdicts.get(cond, _NOT_ASKED)
        if isinstance(verdict, str):
            if len(self._verdicts) > _MAX_REMEMBERED:
                self._verdicts.clear()
            verdict = self._verdicts[cond] = cond in self.conditions or self._decide(cond)
        return verdict

    def _decide(self, cond: Cond) -> bool | None:
        if cond.kind in ("and", "or"):
            decisive, is_open = cond.kind == "or", False
            for each in cond.args:
                if (verdict := self.decide(each)) is decisive:
                    return decisive
                is_open |= verdict is None
            if not is_open:
                return not decisive
            return False if not decisive and self._has_or and ~cond in self.conditions else None
        if cond.kind == "in":
            subject, allowed, universe = cond.args
            domain = self.domains.get(subject, universe)
            return True if domain <= allowed else None if domain & allowed else False
        low, high = self.bounds(cond.args[0])
        if cond.kind == "lt":
            return True if high < 0 else False if low >= 0 else None
        if low > 0 or high < 0 or low == high:
            return (low == high == 0) == (cond.kind == "eq")
        return False if self.conditions and ~cond in self.conditions else None

    def value(self, expr: Expr) -> int | None:
        """The one value that an expression can have here."""
        low, high = self.bounds(expr)
        return int(low) if low == high and math.isfinite(low) else None

    def bounds(self, expr: Expr) -> Range:
        """The least and the greatest value, both included."""
        if expr.constant is not None:
            return expr.constant, expr.constant
        found = self._bounds.get(expr)
        if found is None:
            if len(self._bounds) > _MAX_REMEMBERED:
                self._bounds.clear()
                self._atom_bounds.clear()
            found = self._bounds[expr] = self._of_sum(expr)
        return found

    def _of_sum(self, expr: Expr) -> Range:
        low: float = 0
        high: float = 0
        for monomial, factor in expr.terms.items():
            if len(monomial) == 1 and factor in (1, -1):
                least, most = self._of_atom(monomial[0])
                term = (least, most) if factor == 1 else (-most, -least)
            else:
                term = (factor, factor)
                for each in monomial:
                    term = times(term, self._of_atom(each))
            low, high = low + term[0], high + term[1]
        if self._ranges and (known := self._ranges.get(expr.varying)):
            return meet((low, high), (known[0] + expr.offset, known[1] + expr.offset))
        return low, high

    def _of_atom(self, each: Atom) -> Range:
        found = self._atom_bounds.get(each)
        if found is None:
            known = self._atom_ranges.get(each)
            if known and known[0] == known[1]:
                return known
            found = self._atom_bounds[each] = meet(self._derive(each), known) if known else self._derive(each)
        return found

    def _of_side(self, test: Cond, holds: bool, side: Expr) -> Range:
        """One side of a choice. The test is assumed only when it can say something of that side."""
        if side.constant is not None or _unknowns(test).isdisjoint(_unknowns(side)):
            return self.bounds(side)
        return self.assume(test if holds else ~test).bounds(side)

    def _derive(self, each: Atom) -> Range:
        kind, args = each.kind, each.args
        if kind in ("lane", "pid"):
            return 0, max(self.bounds(args[1])[1] - 1, 0)
        if kind in ("dim", "programs", "cores"):
            # An empty tensor launches nothing, so an extent is at least 1.
            return 1, MAX_CORES if kind == "cores" else math.inf
        if kind == "tuned":
            values = [args[1][index] for index in self.domains.get(CONFIG, range(len(args[1])))] or args[1]
            return min(values), max(values)
        if kind == "loop":
            start, stop, step = (self.bounds(arg) for arg in args[1:])
            return (stop[0] + 1, start[1]) if step[1] < 0 else (start[0], max(stop[1] - 1, start[0]))
        if kind == "select":
            verdict = self.decide(args[0])
            if verdict is not None:
                return self.bounds(args[1] if verdict else args[2])
            return ranges.hull((self._of_side(args[0], True, args[1]), self._of_side(args[0], False, args[2])))
        if kind in ("min", "max"):
            return ranges.binary(kind + "imum", self.bounds(args[0]), self.bounds(args[1]))
        name, operands = each.function
        if name in ranges.RISING:
            return ranges.rising(name, self.bounds(operands[0]))
        if name in ("floordiv", "cdiv", "mod", "and", "shl"):
            return ranges.binary(name, self.bounds(operands[0]), self.bounds(operands[1]))
        return UNBOUNDED


NO_FACTS = Facts()


@lru_cache(maxsize=2048)
def _unknowns(term: Cond | Expr) -> frozenset[Atom]:
    return frozenset(term.atoms())
