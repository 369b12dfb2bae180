"""Host code that searches for a block size among the divisors of a length.

Which one it finds is not followed. It is written `gcd(length, unknown)`, so it is known to divide wherever it goes.
"""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from triton_ascend_lint.memo import remembered
from triton_ascend_lint.signature.coerce import as_expr, present
from triton_ascend_lint.signature.values import NONE, HostValue, Int, Opaque
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Expr, atom, symbol
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.symbolic.proofs import divides
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module


class Divisors(NamedTuple):
    """The key of a sequence whose items all divide some lengths."""

    lengths: tuple[Expr, ...]
    key: Hashable


def divisor_of(lengths: Iterable[Expr], key: Hashable, label: str) -> Int:
    return Int(atom("apply", "gcd", *lengths, symbol(key, label)))


def picked_from(sequence: HostValue, key: Hashable) -> Int | None:
    """Any item of a sequence of divisors; None for another value."""
    if isinstance(sequence, Opaque) and isinstance(sequence.key, Divisors):
        return divisor_of(sequence.key.lengths, key, sequence.label)
    return None


def divided_by(item: HostValue, test: Cond) -> tuple[Expr, ...]:
    """The lengths that an item divides, when it passes a test."""
    remainders = (each.args[0].atom for each in test.conjuncts if each.kind == "eq")
    return tuple(each.args[0] for each in remainders if each and each.kind == "mod" and each.args[1] == as_expr(item))


@remembered
def tested_lengths(_: Module, loop: ast.For | ast.While) -> list[ast.expr]:
    """What the `if` statements of a loop take remainders of, and the loop does not change."""
    tests = (each.test for each in walk.statements(loop.body) if isinstance(each, ast.If))
    found = [
        node.left for test in tests for node in walk.nodes(test) if type(node) is ast.BinOp and type(node.op) is ast.Mod
    ]
    changed = set(walk.assigned_names([loop])) if found else set()
    return [each for each in found if changed.isdisjoint(map(walk.last_name, walk.nodes(each)))]  # type: ignore[arg-type]


def still_divided(lengths: Iterable[Expr], value: HostValue | None, facts: Facts) -> list[Expr]:
    """Those of the lengths that a variable divides. One that has no value yet rules none out."""
    if value is None or value == NONE:
        return list(lengths)
    is_number = isinstance(present(value), (Int, Opaque))
    return [each for each in lengths if is_number and divides(as_expr(value), each, facts)]
