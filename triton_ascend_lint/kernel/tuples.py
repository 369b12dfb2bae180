"""Make the tuples of a kernel, and take their items."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from triton_ascend_lint.budget import TUPLE_ITEMS
from triton_ascend_lint.kernel.machine import Machine
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.values import tuple_of, unknown_value
from triton_ascend_lint.words import words


def bounded_tuple(items: list[Value]) -> Value:
    nested = [inner for item in items for inner in item.items or ()]
    if not TUPLE_ITEMS.allows(len(items)) or any(inner.items is not None for inner in nested):
        return unknown_value(words("a tuple that is too large or too deeply nested"))
    return tuple_of(items)


def item_of(m: Machine, items: tuple[Value, ...], node: ast.Subscript, evaluate: Callable[[ast.expr], Value]) -> Value:
    index = node.slice
    parts = (index.lower, index.upper, index.step) if isinstance(index, ast.Slice) else (index,)
    bounds: list[Any] = [part and evaluate(part).constant for part in parts]
    if all(part is None or isinstance(bound, int) for part, bound in zip(parts, bounds, strict=True)):
        if isinstance(index, ast.Slice) and bounds[2] != 0:
            return tuple_of(items[slice(*bounds)])
        if isinstance(bounds[0], int) and -len(items) <= bounds[0] < len(items):
            return items[bounds[0]]
    # It is recorded, since it depends on whatever any of the items does.
    any_item = unknown_value(words("an item at an index that is not constant"))
    return (
        m.record("unknown", node, {"args": tuple_of(items)}, any_item) if any(each.op for each in items) else any_item
    )
