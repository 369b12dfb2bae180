"""Work expressions out for given values, which is much faster than asking `Facts` for their ranges."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import starmap
from operator import or_
from typing import NamedTuple

from triton_ascend_lint.symbolic import ranges
from triton_ascend_lint.symbolic.arithmetic import fold, fold_in_kernel
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr, Term
from triton_ascend_lint.symbolic.facts import CONFIG

_INDICES = ("lane", "pid", "loop", "advance")
_DIVISIONS = ("floordiv", "cdiv", "mod")
_COMPUTED = frozenset(
    {*ranges.RISING, *_DIVISIONS, "min", "max", "select", "tuned", "and", "or", "xor", "shl", "shr", "gcd"}
)


class NoValueError(Exception):
    """An expression needs something that was given no value."""


class Inputs(NamedTuple):
    """What an expression or a condition is worked out from."""

    #: Lanes, program ids, loop variables and what loops have added.
    indices: frozenset[Atom] = frozenset()
    #: What the kernel has loaded, or computed in a way that is not followed.
    data: frozenset[Atom] = frozenset()
    #: The other unknowns that it computes with.
    numbers: frozenset[Atom] = frozenset()
    #: Each unknown that it only tests for equality, or subject of an `in`, with a value that makes a difference.
    tests: frozenset[tuple[Hashable, Hashable]] = frozenset()

    def __or__(self, other: Inputs) -> Inputs:
        return tuple.__new__(Inputs, map(or_, self, other))


@lru_cache(maxsize=2048)
def inputs_of(term: Term | Expr) -> Inputs:
    parts = term.factors() if isinstance(term, Expr) else term.args
    found = inputs_in(each for each in parts if isinstance(each, (Term, Expr)))
    if isinstance(term, Cond):
        if term.kind == "in":
            subject, allowed, universe = term.args
            return Inputs(tests=frozenset((subject, min(each, key=repr)) for each in (allowed, universe - allowed)))
        if term.kind in ("eq", "ne"):
            for sign in (1, -1):
                if (tested := (term.args[0].varying * sign).atom) in found.numbers:
                    equal = -sign * term.args[0].offset
                    return Inputs(tests=frozenset({(tested, equal), (tested, int(not equal))}))
    elif isinstance(term, Atom):
        if term.kind in _INDICES:
            return found | Inputs(indices=frozenset({term}))
        if term.kind == "tuned":
            values = term.args[1]
            return Inputs(tests=frozenset((CONFIG, values.index(pick(values))) for pick in (min, max)))
        if term.function[0] not in _COMPUTED:
            is_data = term.kind == "data" or found.data or found.indices
            return Inputs(data=frozenset({term})) if is_data else Inputs(numbers=frozenset({term}))
    return found


def inputs_in(terms: Iterable[Term | Expr]) -> Inputs:
    found = [*map(inputs_of, terms)]
    return found[0] if len(found) == 1 else Inputs(*starmap(frozenset.union, zip(*found, strict=True)))


class Evaluation:
    """`known` has the values of atoms, and gains those that are worked out. `chosen` has one for each subject."""

    def __init__(self, known: dict[Atom, int], chosen: Mapping[Hashable, Hashable]) -> None:
        self.known, self.chosen = known, chosen

    def value(self, expr: Expr) -> int:
        if expr.constant is not None:
            return expr.constant
        total, known = 0, self.known
        for monomial, factor in expr.terms.items():
            for each in monomial:
                found = known.get(each)
                if found is None:
                    found = known[each] = self.of_atom(each)
                factor *= found
            total += factor
        return total

    def holds(self, cond: Cond) -> bool | None:
        """None when that depends on something with no value."""
        if cond.kind in ("and", "or"):
            decisive, is_open = cond.kind == "or", False
            for each in cond.args:
                if (verdict := self.holds(each)) is decisive:
                    return decisive
                is_open |= verdict is None
            return None if is_open else not decisive
        if cond.kind == "in":
            return self.chosen[cond.args[0]] in cond.args[1] if cond.args[0] in self.chosen else None
        try:
            value = self.value(cond.args[0])
        except NoValueError:
            return None
        return value < 0 if cond.kind == "lt" else (value == 0) == (cond.kind == "eq")

    def of_atom(self, each: Atom) -> int:
        name, operands = each.function
        if name not in _COMPUTED:
            raise NoValueError
        if name == "select":
            if (verdict := self.holds(each.args[0])) is None:
                raise NoValueError
            return self.value(operands[1 if verdict else 2])
        if name == "tuned":
            if not isinstance(config := self.chosen.get(CONFIG), int):
                raise NoValueError
            return int(each.args[1][config])
        a = self.value(operands[0])
        if name in ranges.RISING:
            return ranges.risen(name, a)
        if name == "gcd":
            return math.gcd(a, *map(self.value, operands[1:]))
        b = self.value(operands[1])
        if a < 0 < b and name in _DIVISIONS and any(inputs_of(each)[:2]):
            result = fold_in_kernel("floordiv", a + b - 1, b) if name == "cdiv" else fold_in_kernel(name, a, b)
        else:
            result = fold(name + "imum" if name in ("min", "max") else name, a, b)
        if result is None:
            raise NoValueError
        return int(result)
