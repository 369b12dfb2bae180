"""Conditions in a normal form: `i < n` is `n > i`, and `a & b` implies `a`. Masks and branch tests share it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from triton_ascend_lint.budget import PARTS
from triton_ascend_lint.symbolic.expr import Expr, Term, atom, data


class Cond(Term):
    """Its kind, with its `args`:

    - `lt`, `eq`, `ne` (expr,): the expression compared with zero
    - `and`, `or` (*conditions); with no operands these are true and false
    - `in` (subject, allowed, universe): one of a few alternatives, such as a dtype, is among the allowed
    """

    __slots__ = ("_inverse",)
    _inverse: Cond

    def __reduce__(self) -> tuple[Any, ...]:
        # Which side of an equation is the positive one goes by hash too.
        return (_against_zero, (self.kind, *self.args)) if self.kind in ("eq", "ne") else super().__reduce__()

    def __invert__(self) -> Cond:
        try:
            return self._inverse
        except AttributeError:
            self._inverse = self._inverted()
            return self._inverse

    def _inverted(self) -> Cond:
        if self.kind == "lt":
            return Cond("lt", (-self.args[0] - 1,))
        if self.kind in ("eq", "ne"):
            return Cond("ne" if self.kind == "eq" else "eq", self.args)
        if self.kind == "in":
            subject, allowed, universe = self.args
            return among(subject, universe - allowed, universe)
        return _junction("or" if self.kind == "and" else "and", [~each for each in self.args])

    def __and__(self, other: Cond) -> Cond:  # type: ignore[override]
        return _junction("and", (self, other))

    def __or__(self, other: Cond) -> Cond:  # type: ignore[override]
        return _junction("or", (self, other))

    @property
    def constant(self) -> bool | None:
        return None if self.args else self.kind == "and"

    @property
    def conjuncts(self) -> tuple[Cond, ...]:
        return self.args if self.kind == "and" else (self,)

    def implies(self, other: Cond) -> bool:
        """Whether the form alone shows it. `Facts.decide` also knows ranges."""
        if self == other or self.constant is False:
            return True
        if other.kind == "and":
            return all(self.implies(each) for each in other.args)
        if self.kind == "or":
            return all(each.implies(other) for each in self.args)
        if self.kind == "and" and any(each.implies(other) for each in self.args):
            return True
        if other.kind == "or":
            return any(self.implies(each) for each in other.args)
        if self.kind == other.kind == "lt" and self.axes == other.axes:
            gap = (other.args[0] - self.args[0]).constant
            return gap is not None and gap <= 0
        return False


TRUE, FALSE = Cond("and", ()), Cond("or", ())


def truth(value: bool) -> Cond:
    return TRUE if value else FALSE


def all_of(conditions: Iterable[Cond]) -> Cond:
    return _junction("and", conditions)


def any_of(conditions: Iterable[Cond]) -> Cond:
    return _junction("or", conditions)


def _junction(kind: str, conditions: Iterable[Cond]) -> Cond:
    parts: dict[Hashable, Cond] = {}
    for condition in conditions:
        operands: tuple[Cond, ...] = condition.args if condition.kind == kind else (condition,)
        for part in operands:
            key: Hashable = part
            if part.kind == "in":
                key, allowed, universe = part.args
                if key in parts and parts[key].kind == "in":
                    before = parts[key].args[1]
                    part = among(key, allowed & before if kind == "and" else allowed | before, universe)
            if not part.args:
                return part
            if part.kind in ("eq", "ne") and ~part in parts:
                return truth(kind == "or")
            parts[key] = part
    if len(parts) == 1:
        return next(iter(parts.values()))
    joined = Cond(kind, tuple(sorted(parts.values(), key=hash)))
    if joined.size > PARTS.condition and not _is_plain_mask(joined):
        return nonzero(data(hash(joined), tuple(sorted(joined.axes))))
    return joined


def _is_plain_mask(cond: Cond) -> bool:
    flat = len(cond.args) <= PARTS.bounds and all(each.kind not in ("and", "or") for each in cond.args)
    return flat and bool(cond.axes) and cond.size <= PARTS.mask


def among(subject: Hashable, allowed: frozenset[Hashable], universe: frozenset[Hashable]) -> Cond:
    allowed &= universe
    return TRUE if allowed == universe else Cond("in", (subject, allowed, universe)) if allowed else FALSE


def less(a: Expr, b: Expr) -> Cond:
    return _against_zero("lt", a - b)


def equal(a: Expr, b: Expr) -> Cond:
    return _against_zero("eq", a - b)


def nonzero(expr: Expr) -> Cond:
    return _against_zero("ne", expr)


def compare(operation: str, a: Expr, b: Expr) -> Cond:
    """`operation` is one of lt, le, gt, ge, eq and ne."""
    if operation in ("eq", "ne"):
        return _against_zero(operation, a - b)
    low, high = (a, b) if operation in ("lt", "le") else (b, a)
    return less(low, high + 1 if operation in ("le", "ge") else high)


def opaque(*key: Hashable) -> Cond:
    """A condition about which nothing is known, but that it is the same wherever `key` is."""
    return nonzero(atom("apply", *key))


def _against_zero(kind: str, expr: Expr) -> Cond:
    value = expr.constant
    if value is not None:
        return truth(value < 0 if kind == "lt" else (value == 0) == (kind == "eq"))
    if len(expr.terms) <= 2 and len(factors := expr.factors()) == 1 and factors[0].kind == "select":
        test, a, b = factors[0].args
        if a.constant is not None and b.constant is not None:
            if_a = _against_zero(kind, expr.substitute(lambda _: a))
            if_b = _against_zero(kind, expr.substitute(lambda _: b))
            return if_a if if_a == if_b else test if if_a.constant else ~test
        if test.kind == "in" and a.constant is not None:
            # A chain of choices by dtype, such as `x.element_size()`, compares as a test of that dtype.
            if_a, if_b = (_against_zero(kind, expr.substitute({factors[0]: side}.get)) for side in (a, b))
            if if_b.kind == "in" or if_b.constant is not None:
                return any_of([test, if_b]) if if_a.constant else all_of([~test, if_b])
    if kind != "lt" and expr.terms[min(filter(None, expr.terms), key=hash)] < 0:
        expr = -expr
    return Cond(kind, (expr,))
