"""Try values for unknown sizes. An example proves that something can happen, which an upper bound does not."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache

from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts
from triton_ascend_lint.words import all_of, series, words


def example(facts: Facts, values: Mapping[Atom, int], guards: Iterable[Cond] = ()) -> Facts | None:
    """`facts` with the atoms at these values; None when the facts, or further guards, rule that out."""
    return None if _is_ruled_out((*facts.conditions, *guards), tuple(values.items())) else facts.pinned(values)


@lru_cache(maxsize=256)
def _is_ruled_out(conditions: tuple[Cond, ...], values: tuple[tuple[Atom, int], ...]) -> bool:
    alone = NO_FACTS.pinned(dict(values))
    return any(cond.kind != "in" and alone.decide(cond) is False for cond in conditions)


def leaves(expr: Expr, *kinds: str) -> list[Atom]:
    """The atoms of these kinds at any depth, each once, in an order that is the same in every run."""
    return list(_leaves(expr, kinds))


@lru_cache(maxsize=1024)
def _leaves(expr: Expr, kinds: tuple[str, ...]) -> list[Atom]:
    return sorted({each for each in expr.atoms() if each.kind in kinds}, key=repr)


def spelled(atoms: Iterable[Atom]) -> str:
    """Their names, as a phrase."""
    *others, last = dict.fromkeys(words("a size") if repr(each) == "?" else f"`{each!r}`" for each in atoms)
    return all_of([series(others), last]) if others else last
