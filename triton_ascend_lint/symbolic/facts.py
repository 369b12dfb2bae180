"""What is known to hold at one point of a program, and the ranges that follow from it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from typing import Any

from triton_ascend_lint.symbolic.conditions import Cond, among
from triton_ascend_lint.symbolic.expr import Atom, Expr, of_atom
from triton_ascend_lint.target.platforms import MAX_CORES

Range = tuple[float, float]
UNBOUNDED: Range = (-math.inf, math.inf)
#: The subject of a condition on which autotune config runs.
CONFIG = "config"
# Forgetting is always sound, and keeps thousands of early returns linear.
_MAX_CONDITIONS = 96
_HUGE = 1 << 256


class Facts:
    """Immutable: `assume` returns a new object."""

    __slots__ = ("_bounds", "_ranges", "conditions", "domains")

    def __init__(self) -> None:
        self.conditions: dict[Cond, None] = {}
        self.domains: dict[Hashable, frozenset[Any]] = {}
        self._ranges: dict[Expr, Range] = {}
        self._bounds: dict[Atom, Range] = {}

    @property
    def is_full(self) -> bool:
        """Whether further conditions are forgotten."""
        return len(self.conditions) > _MAX_CONDITIONS

    def assume(self, *conditions: Cond) -> Facts:
        new = [part for each in conditions for part in each.conjuncts if part not in self.conditions]
        if not new or self.is_full:
            return self
        facts = Facts()
        facts.conditions = {**self.conditions, **dict.fromkeys(new)}
        facts.domains, facts._ranges = self.domains.copy(), self._ranges.copy()
        for cond in new:
            if cond.kind == "in":
                subject, allowed, universe = cond.args
                facts.domains[subject] = facts.domains.get(subject, universe) & allowed
            elif cond.kind in ("lt", "eq"):
                expr = cond.args[0]
                rest, high = expr - expr.offset, -expr.offset - (cond.kind == "lt")
                low = high if cond.kind == "eq" else -math.inf
                facts._ranges[rest] = _meet(facts._ranges.get(rest, UNBOUNDED), (low, high))
                facts._ranges[-rest] = _meet(facts._ranges.get(-rest, UNBOUNDED), (-high, -low))
        return facts

    def for_each_config(self, count: int) -> list[Facts]:
        every: frozenset[Hashable] = frozenset(range(count))
        return [self.assume(among(CONFIG, frozenset({each}), every)) for each in range(count)] or [self]

    def pinned(self, values: Mapping[Atom, int]) -> Facts:
        """The same facts with some atoms fixed. `examples.example` also checks that the values are possible."""
        facts = Facts()
        facts.conditions, facts.domains = self.conditions, self.domains
        facts._ranges = {**self._ranges, **{of_atom(each): (value, value) for each, value in values.items()}}
        return facts

    def decide(self, cond: Cond) -> bool | None:
        """Whether a condition holds here; None when that is not known."""
        if cond in self.conditions:
            return True
        if cond.kind in ("and", "or"):
            verdicts = {self.decide(each) for each in cond.args}
            decisive = cond.kind == "or"
            if decisive in verdicts:
                return decisive
            if None not in verdicts:
                return not decisive
            return False if not decisive and self.conditions and ~cond in self.conditions else None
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
        low: float = 0
        high: float = 0
        for monomial, factor in expr.terms.items():
            term: Range = (factor, factor)
            for each in monomial:
                term = _times(term, self._of_atom(each))
            low, high = low + term[0], high + term[1]
        if self._ranges and (known := self._ranges.get(expr - expr.offset if expr.offset else expr)):
            return _meet((low, high), (known[0] + expr.offset, known[1] + expr.offset))
        return low, high

    def _of_atom(self, each: Atom) -> Range:
        found = self._bounds.get(each)
        if found is None:
            found = self._derive(each)
            if self._ranges:
                found = _meet(found, self._ranges.get(Expr({(each,): 1}), UNBOUNDED))
            self._bounds[each] = found
        return found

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
            a, b = self.assume(args[0]).bounds(args[1]), self.assume(~args[0]).bounds(args[2])
            return min(a[0], b[0]), max(a[1], b[1])
        if kind == "pow2":
            low, high = self.bounds(args[0])
            return _next_power_of_2(low), _next_power_of_2(high)
        if kind in ("min", "max", "floordiv", "cdiv", "mod"):
            return _combine(kind, self.bounds(args[0]), self.bounds(args[1]))
        if kind == "apply" and args[0] == "and":
            return _masked(self.bounds(args[1]), self.bounds(args[2]))
        return UNBOUNDED


NO_FACTS = Facts()


def _meet(a: Range, b: Range) -> Range:
    low, high = max(a[0], b[0]), min(a[1], b[1])
    return (low, high) if low <= high else b


def _times(a: Range, b: Range) -> Range:
    corners = [x * y if x and y else 0 for x in a for y in b]
    low, high = min(corners), max(corners)
    return -math.inf if low < -_HUGE else min(low, _HUGE), math.inf if high > _HUGE else max(high, -_HUGE)


def _next_power_of_2(value: float) -> float:
    return value if value == math.inf else 1 << int(max(value, 1) - 1).bit_length()


def _masked(a: Range, b: Range) -> Range:
    limits = [high for low, high in (a, b) if low >= 0]
    return (0, min(limits)) if limits else UNBOUNDED


def _quotient(a: float, b: float, up: bool) -> float:
    if math.isinf(a):
        return a
    if math.isinf(b):
        return int(a > 0) if up else -int(a < 0)
    return -(-a // b) if up else a // b


def _combine(kind: str, a: Range, b: Range) -> Range:
    if kind in ("min", "max"):
        pick = min if kind == "min" else max
        return pick(a[0], b[0]), pick(a[1], b[1])
    if b[1] < 1:
        return UNBOUNDED
    # Divisors in kernels are sizes, so one that may be positive is taken to be.
    b = (max(b[0], 1), b[1])
    if kind == "mod":
        if a[0] == a[1] and b[0] == b[1]:
            return a[0] % b[0], a[0] % b[0]
        return (0, min(a[1], b[1] - 1)) if a[0] >= 0 else (1 - b[1], b[1] - 1)
    corners = [_quotient(x, y, kind == "cdiv") for x in a for y in b]
    return min(corners), max(corners)
