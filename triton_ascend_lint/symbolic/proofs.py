"""Proofs that relate symbols to each other, which ranges alone cannot: `pid * B + lane < n` when B divides n."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from triton_ascend_lint import budget
from triton_ascend_lint.symbolic.arithmetic import apply
from triton_ascend_lint.symbolic.conditions import Cond, less
from triton_ascend_lint.symbolic.expr import ONE, ZERO, Atom, Expr, number, of_atom
from triton_ascend_lint.symbolic.facts import Facts

# Inner indices are replaced first, because their bounds may mention outer ones.
_INDICES = ("lane", "loop", "pid")
_ORDER = (*_INDICES, "select", "mod", "min", "max", "cdiv", "floordiv", "pow2")


def holds(cond: Cond, facts: Facts) -> bool:
    """Whether a condition is true in every lane, program and iteration."""
    verdict = facts.decide(cond)
    if verdict is not None:
        return verdict
    if cond.kind in ("and", "or"):
        return (all if cond.kind == "and" else any)(holds(each, facts) for each in cond.args)
    if cond.kind != "lt":
        return False
    # A tensor has at least one lane, whatever else is known of its extent.
    extents = (each.args[1] for each in cond.args[0].factors() if each.kind == "lane")
    facts = facts.assume(*(less(ZERO, each) for each in extents if facts.bounds(each)[0] < 1))
    return at_most(cond.args[0], -1, facts) or _in_every_case(cond.args[0], facts)


def _in_every_case(expr: Expr, facts: Facts) -> bool:
    """Whether `expr < 0` follows from each value that an assertion such as `n in (16, 32)` allows."""
    for known in (each for each in facts.conditions if each.kind == "or"):
        cases = [each.args[0] for each in known.args if each.kind == "eq"]
        if cases and len(cases) == len(known.args) and not set(expr.factors()).isdisjoint(cases[0].factors()):
            return all(at_most(expr, -1, facts.assume(each)) for each in known.args)
    return False


def at_most(expr: Expr, limit: int, facts: Facts) -> bool:
    pending, seen = [expr], {expr}
    for candidate in islice(pending, budget.PROOF_ATTEMPTS):
        budget.spend(10)
        if facts.bounds(candidate)[1] <= limit or (candidate.offset <= limit and _takes_away_sizes(candidate)):
            return True
        found = [each for each in _no_smaller(candidate, facts) if each not in seen]
        seen.update(found)
        pending += found
    return False


def _takes_away_sizes(expr: Expr) -> bool:
    """An integer argument that bounds an index is a size, which is not negative."""
    terms = expr.varying.terms.items()
    return all(factor < 0 and all(each.kind == "symbol" for each in monomial) for monomial, factor in terms)


def divides(divisor: Expr, expr: Expr, facts: Facts) -> bool:
    """Whether `expr` is a multiple of `divisor`."""
    if facts.value(apply("mod", expr, divisor)) == 0:
        return True
    if (made := divisor.atom) and made.kind == "select":
        sides = ((made.args[0], made.args[1]), (~made.args[0], made.args[2]))
        if all(divides(side, expr, facts.assume(test)) for test, side in sides):
            return True
    elif made and made.kind == "tuned":
        if all(divides(number(each), expr, facts) for each in set(made.args[1])):
            return True
    elif made and made.kind == "apply" and made.args[0] == "gcd" and expr in made.args[1:]:
        return True
    for each in expr.factors():
        # `n % b` leaves the remainder that `n` does, so `n - n % b` and `n + -n % b` are multiples of `b`.
        if each.kind == "mod" and (times := expr.terms.get((each,))) and divides(divisor, each.args[1], facts):
            return divides(divisor, expr + (each.args[0] - of_atom(each)) * times, facts)
    for monomial, factor in expr.terms.items():
        exact = Expr({monomial: factor}).divided_by(divisor) is not None
        if not exact and not any(_divides_atom(divisor, each, facts) for each in monomial):
            return False
    return True


def _divides_atom(divisor: Expr, each: Atom, facts: Facts) -> bool:
    expr = of_atom(each)
    if facts.value(apply("mod", expr, divisor)) == 0:
        return True
    if each.kind == "loop":
        return divides(divisor, each.args[1], facts) and divides(divisor, each.args[3], facts)
    if each.kind in ("min", "max", "select") and all(divides(divisor, arg, facts) for arg in each.args[-2:]):
        return True
    if is_power_of_2(expr) and is_power_of_2(divisor) and at_most(divisor - expr, 0, facts):
        return True
    zeros = [cond.args[0] for cond in facts.conditions if cond.kind == "eq"]
    # `n == n // b * b`
    if any((zero + expr * sign).divided_by(divisor) is not None for zero in zeros for sign in (1, -1)):
        return True
    known = (zero.atom for zero in zeros)
    moduli = [mod.args[1] for mod in known if mod and mod.kind == "mod" and mod.args[0] == expr]
    return any(facts.value(apply("mod", modulus, divisor)) == 0 for modulus in moduli)


def is_power_of_2(expr: Expr) -> bool:
    if expr.constant is not None:
        return expr.constant > 0 and expr.constant.bit_count() == 1
    each = expr.atom
    if each is None:
        return False
    if each.kind == "apply" and each.args[0] == "shl":
        return is_power_of_2(each.args[1])
    if each.kind == "tuned":
        return all(value > 0 and value.bit_count() == 1 for value in each.args[1])
    return each.kind == "pow2" or (each.kind in ("min", "max", "select") and all(map(is_power_of_2, each.args[-2:])))


def _no_smaller(expr: Expr, facts: Facts) -> Iterator[Expr]:
    """Expressions at least as large as `expr`, each with one atom replaced by a bound on it."""
    for each in sorted((each for each in expr.factors() if each.kind in _ORDER), key=_rank):
        weight = expr.coefficient(each)
        rest = expr - weight * of_atom(each)
        if each in rest.factors():
            continue
        # An unknown stride or block size is not negative.
        rising = all(factor > 0 for factor in weight.terms.values())
        if not rising and not all(factor < 0 for factor in weight.terms.values()):
            continue
        if each.kind in ("cdiv", "floordiv"):
            times = weight.divided_by(each.args[1])
            found = [] if times is None else [rest + times * _rounded_bound(each, rising, facts)]
        elif each.kind == "mod" and not rising:
            found = [rest]
        else:
            found = [rest + weight * bound for bound in (_upper if rising else _lower)(each, facts)]
        if found:
            yield from found
            if each.kind in _INDICES:
                return


def _rounded_bound(quotient: Atom, from_above: bool, facts: Facts) -> Expr:
    """A bound on a quotient times its divisor, which is its dividend rounded up or down."""
    total: Expr = quotient.args[0]
    divisor: Expr = quotient.args[1]
    if from_above == (quotient.kind == "floordiv") or divides(divisor, total, facts):
        return total
    return total + divisor - 1 if from_above else total - divisor + 1


def _rank(each: Atom) -> tuple[int, int]:
    return _ORDER.index(each.kind), -each.size


def _upper(each: Atom, facts: Facts) -> list[Expr]:
    kind, args = each.kind, each.args
    if kind == "mod":
        # The remainder of a multiple of 16 by a multiple of 16 is one too.
        grain = number(math.gcd(*args[0].terms.values()))
        return [args[1] - (grain if divides(grain, args[1], facts) else ONE)]
    if kind in ("lane", "pid"):
        return [args[1] - 1]
    if kind == "loop":
        _, start, stop, step = args
        if facts.bounds(step)[1] < 0:
            return [start]
        return [stop - step if divides(step, stop - start, facts) else stop - 1]
    if kind == "pow2":
        return [args[0]] if is_power_of_2(args[0]) else []
    return list(args) if kind == "min" else _decided(each, facts)


def _lower(each: Atom, facts: Facts) -> list[Expr]:
    if each.kind == "loop" and facts.bounds(each.args[3])[1] > 0:
        return [each.args[1]]
    return list(each.args) if each.kind in ("max", "pow2") else _decided(each, facts)


def _decided(each: Atom, facts: Facts) -> list[Expr]:
    verdict = facts.decide(each.args[0]) if each.kind == "select" else None
    return [] if verdict is None else [each.args[1 if verdict else 2]]
