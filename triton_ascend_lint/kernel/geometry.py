"""Shapes, and what a pointer points into."""

from __future__ import annotations

from typing import NamedTuple

from triton_ascend_lint.symbolic.expr import Expr

#: The extent of each axis; `()` for a scalar.
Extents = tuple[Expr, ...]
#: None when even the rank is unknown.
Shape = Extents | None


class Block(NamedTuple):
    """The window of a block pointer."""

    parent_shape: tuple[Expr, ...]
    offsets: tuple[Expr, ...]
    shape: tuple[Expr, ...]
    #: Empty when they are not known.
    strides: tuple[Expr, ...] = ()


class Pointer(NamedTuple):
    #: The parameters that it may point into.
    bases: frozenset[str]
    block: Block | None = None


def broadcast(a: Shape, b: Shape) -> Shape:
    if a is None or b is None:
        return None
    if not a or not b or a == b:
        return a or b
    if len(a) < len(b):
        a, b = b, a
    lead = len(a) - len(b)
    shared = zip(a[lead:], b, strict=True)
    return (*a[:lead], *(y if x.constant == 1 or (y.constant or 1) > 1 else x for x, y in shared))
