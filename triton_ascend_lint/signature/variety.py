"""Keep the work for many calls or launches bounded, by analysing only those that differ."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from triton_ascend_lint.budget import Budget
from triton_ascend_lint.signature.coerce import narrowed
from triton_ascend_lint.signature.values import (
    Bool,
    Const,
    Either,
    Element,
    External,
    HostValue,
    Int,
    Items,
    Record,
    Tensor,
)
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.symbolic.ranges import UNBOUNDED

Item = TypeVar("Item")


def outline(value: HostValue, facts: Facts) -> Hashable:
    """What analysis can tell of a value, without its identity. None when that is nothing."""
    if isinstance(value, (Tensor, Element)):
        element = narrowed(value.element if isinstance(value, Tensor) else value, facts)
        return _DTypes((element.stated, bool(element.free))) if element.stated else None
    if isinstance(value, Int):
        bounds = facts.bounds(value.expr)
        return None if bounds in (UNBOUNDED, (1, UNBOUNDED[1])) else bounds
    if isinstance(value, Bool):
        return facts.decide(value.cond)
    if isinstance(value, Either):
        sides = {outline(each, facts) for each in (value.first, value.second) if each != Const(None)}
        return sides.pop() if len(sides) == 1 else frozenset(sides)
    if isinstance(value, Items):
        return tuple(outline(each, facts) for each in value.items)
    if isinstance(value, Record):
        return tuple(outline(each, facts) for _, each in value.fields.pairs)
    if isinstance(value, Const):
        return None if isinstance(value.value, float) else value
    return value if isinstance(value, External) and value.name.startswith("triton.") else None


class _DTypes(tuple[object, ...]):
    """A new dtype is always worth a look, however many new constants came before it."""


def varied(items: Iterable[Item], features: Callable[[Item], frozenset[Hashable]], most: Budget) -> list[Item]:
    """Past the first sixth of the budget, an item is kept only for a feature that no earlier one has."""
    kept: dict[frozenset[Hashable], Item] = {}
    seen: set[Hashable] = set()
    for item in items:
        own = features(item)
        new = own - seen
        has_new_dtype = any(isinstance(each, tuple) and isinstance(each[-1], _DTypes) for each in new)
        if own not in kept and (len(kept) < most.size // 6 or has_new_dtype or (new and most.allows(len(kept) + 1))):
            kept[own] = item
            seen |= own
    return list(kept.values())
