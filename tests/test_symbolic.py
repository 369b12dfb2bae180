"""Hold `symbolic/` to brute force: random terms are built twice, as an `Expr` or a `Cond` and as a Python function.

The cases respect what the package assumes: symbols are sizes and so not negative, divisors and extents are positive,
and an index is inside its range.
"""

import itertools
import math
import operator
import random

import pytest

from triton_ascend_lint.symbolic.arithmetic import apply, next_power_of_2, select
from triton_ascend_lint.symbolic.axes import move_cond, move_expr
from triton_ascend_lint.symbolic.conditions import among, compare
from triton_ascend_lint.symbolic.expr import Expr, atom, lane, number, symbol
from triton_ascend_lint.symbolic.facts import NO_FACTS
from triton_ascend_lint.symbolic.proofs import at_most, divides, holds

N, S, B = symbol("n", "n"), symbol("s", "s"), atom("dim", "x", 0, "B")
BLOCKS = apply("cdiv", N, B)
ROW, COLUMN, PID = lane(-2, number(2)), lane(-1, B), atom("pid", 0, BLOCKS)
LOOP = atom("loop", "i", number(0), N, B)
#: `s` may be 0. `n` is not, or no program would run.
POINTS = [
    {N.atom: n, S.atom: s, B.atom: b, PID.atom: pid, LOOP.atom: i, -2: row, -1: column, "dtype": dtype}
    for n, s, b, row, dtype in itertools.product((1, 2, 3, 4, 6), (0, 1, 4), (1, 2, 3), (0, 1), "abc")
    for pid, i, column in itertools.product(range(-(-n // b)), range(0, n, b), range(b))
]
DTYPES = frozenset("abc")
OPERATIONS = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "floordiv", "mod")},
    "cdiv": lambda a, b: -(-a // b),
    "minimum": min,
    "maximum": max,
    "and": operator.and_,
    "shl": operator.lshift,
    "shr": operator.rshift,
}
seeded = pytest.mark.parametrize("seed", range(4))


def power_of_2(value):
    return next(1 << bits for bits in itertools.count() if 1 << bits >= value)


def value(term, at):
    """What a normal form means, read from its structure alone."""
    if isinstance(term, Expr):
        return sum(factor * math.prod(value(each, at) for each in atoms) for atoms, factor in term.terms.items())
    kind, args = term.kind, term.args
    if kind in ("symbol", "dim", "pid", "loop"):
        return at[term]
    if kind in ("lane", "in"):
        return at[args[0]] if kind == "lane" else at[args[0]] in args[1]
    if kind == "apply":
        return OPERATIONS[args[0]](*(value(each, at) for each in args[1:]))
    parts = [value(each, at) for each in args]
    if kind in ("and", "or"):
        return all(parts) if kind == "and" else any(parts)
    if kind in ("lt", "eq", "ne"):
        return getattr(operator, kind)(parts[0], 0)
    if kind == "select":
        return parts[1] if parts[0] else parts[2]
    return {**OPERATIONS, "min": min, "max": max, "pow2": power_of_2}[kind](*parts)


def leaf(expr):
    return expr, lambda at: value(expr, at)


def divisor(rng):
    return leaf(rng.choice([B, B, N, B * 2, number(2), number(3), number(4)]))


def integer(rng, depth=2):
    if depth == 0 or rng.random() < 0.15:
        return leaf(rng.choice([N, N, S, B, ROW, COLUMN, PID, LOOP, PID * B + COLUMN, number(rng.randint(-3, 5))]))
    name, (a, f) = rng.choice([*OPERATIONS, "add", "sub", "mul", "select", "pow2"]), integer(rng, depth - 1)
    if name == "pow2":
        return next_power_of_2(a), lambda at: power_of_2(f(at))
    if name in ("shl", "shr"):
        b, g = leaf(number(rng.randrange(3)))
    else:
        b, g = divisor(rng) if name in ("floordiv", "cdiv", "mod") else integer(rng, depth - 1)
    if name == "select":
        test, t = condition(rng, 0, depth - 1)
        return select(test, a, b), lambda at: f(at) if t(at) else g(at)
    return apply(name, a, b), lambda at: OPERATIONS[name](f(at), g(at))


def condition(rng, depth=1, inner=1):
    if depth and rng.random() < 0.6:
        (a, f), (b, g) = condition(rng, depth - 1, inner), condition(rng, depth - 1, inner)
        return (a & b, lambda at: f(at) and g(at)) if rng.random() < 0.5 else (a | b, lambda at: f(at) or g(at))
    if rng.random() < 0.15:
        allowed = frozenset(rng.sample("abc", rng.randrange(4)))
        return among("dtype", allowed, DTYPES), lambda at: at["dtype"] in allowed
    name = rng.choice(["lt", "le", "gt", "ge", "eq", "ne"])
    (a, f), (b, g) = integer(rng, inner), integer(rng, rng.randint(0, inner))
    return compare(name, a, b), lambda at: getattr(operator, name)(f(at), g(at))


def situations(seed, count):
    """Facts that can hold, each with points at which they do."""
    rng = random.Random(seed)
    for _ in range(count):
        assumed = [condition(rng) for _ in range(rng.randrange(3))]
        if rng.random() < 0.4:
            assumed.append(leaf(compare("eq", apply("mod", N, divisor(rng)[0]), number(0))))
        if points := [at for at in rng.sample(POINTS, 60) if all(f(at) for _, f in assumed)]:
            yield rng, NO_FACTS.assume(*(each for each, _ in assumed)), points


@seeded
def test_an_expression_means_what_it_was_built_from(seed):
    rng = random.Random(seed)
    for _ in range(200):
        expr, f = integer(rng, 3)
        if all(each.kind != "data" for each in expr.atoms()):  # A very large one is replaced by an unknown.
            assert all(value(expr, at) == f(at) for at in rng.sample(POINTS, 12)), expr


@seeded
def test_equal_polynomials_have_one_form(seed):
    rng = random.Random(seed)
    for _ in range(200):
        a, b, c = (integer(rng, 1)[0] for _ in range(3))
        for left, right in [(a + b, b + a), (a * b * c, c * (b * a)), (a * (b - c), a * b - c * a), (a - b + b, a)]:
            assert left == right and hash(left) == hash(right)
        quotient = (a * b).divided_by(c)
        assert quotient is None or quotient * c == a * b


@seeded
def test_a_condition_and_its_inverse(seed):
    rng = random.Random(seed)
    for _ in range(150):
        cond, f = condition(rng, 2)
        assert all(value(cond, at) == f(at) != value(~cond, at) for at in rng.sample(POINTS, 12)), cond


@seeded
def test_implies(seed):
    rng, shown = random.Random(seed), 0
    for _ in range(40):
        a, b, expr = condition(rng)[0], condition(rng)[0], integer(rng, 1)[0]
        pool = [a, b, ~a, a & b, a | b, *(compare(rng.choice(["lt", "ge"]), expr, number(each)) for each in (1, 2, 3))]
        points = rng.sample(POINTS, 20)
        true_at = {cond: {index for index, at in enumerate(points) if value(cond, at)} for cond in pool}
        for first, second in itertools.permutations(true_at, 2):
            if first.implies(second):
                shown += 1
                assert true_at[first] <= true_at[second], (first, second)
    assert shown > 100


@seeded
def test_bounds_hold_every_value(seed):
    for rng, facts, points in situations(seed, 60):
        for expr, f in (integer(rng) for _ in range(8)):
            low, high = facts.bounds(expr)
            assert all(low <= f(at) <= high for at in points), (expr, list(facts.conditions))


@seeded
def test_what_is_decided_or_proved_is_so(seed):
    verdicts = set()
    for rng, facts, points in situations(seed, 60):
        for cond, f in [*(condition(rng) for _ in range(6)), *(leaf(~each) for each in facts.conditions)]:
            verdict, is_proved = facts.decide(cond), holds(cond, facts)
            verdicts.add((verdict, is_proved))
            if verdict is not None or is_proved:
                expected = is_proved if verdict is None else verdict
                assert {f(at) for at in points} == {expected}, (cond, list(facts.conditions))
    assert verdicts == {(True, True), (False, False), (None, True), (None, False)}


@seeded
def test_at_most_never_proves_a_limit_that_is_passed(seed):
    for rng, facts, points in situations(seed, 60):
        for _ in range(6):
            expr = integer(rng)[0] - integer(rng, 1)[0]
            greatest = max(value(expr, at) for at in points)
            assert not at_most(expr, greatest - 1, facts), (expr, greatest, list(facts.conditions))


@seeded
def test_what_divides_leaves_no_remainder(seed):
    shown = 0
    for rng, facts, points in situations(seed, 60):
        for (expr, f), (by, g) in ((integer(rng), divisor(rng)) for _ in range(10)):
            if divides(by, expr, facts):
                shown += 1
                assert all(f(at) % g(at) == 0 for at in points), (by, expr, list(facts.conditions))
    assert shown > 10


def test_a_tile_is_inside_a_size_only_if_its_block_divides_that():
    whole = NO_FACTS.assume(compare("eq", apply("mod", N, B), number(0)))
    for start in (PID * B, LOOP):
        inside = compare("lt", start + COLUMN, N)
        assert holds(inside, whole) and not holds(inside, NO_FACTS)


@seeded
@pytest.mark.parametrize("moves", [{-1: -2, -2: -1}, {-2: -3}, {-1: lane(-3, B) * 2 + ROW}], ids=str)
def test_moved_axes_read_the_lanes_that_they_moved_to(seed, moves):
    rng = random.Random(seed)
    for _ in range(60):
        (expr, f), (cond, t) = integer(rng), condition(rng)
        moved_expr, moved_cond = move_expr(expr, moves), move_cond(cond, moves)
        for point in rng.sample(POINTS, 8):
            new = {**point, -3: rng.randrange(3)}
            old = {**new, **{axis: value(to, new) if isinstance(to, Expr) else new[to] for axis, to in moves.items()}}
            assert (value(moved_expr, new), value(moved_cond, new)) == (f(old), t(old)), (expr, cond)
