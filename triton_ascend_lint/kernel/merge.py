"""Join the values of two branches."""

from __future__ import annotations

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.geometry import Block, Pointer, Shape
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.types import TypeRef
from triton_ascend_lint.symbolic.arithmetic import select
from triton_ascend_lint.symbolic.conditions import Cond, all_of
from triton_ascend_lint.symbolic.expr import ZERO, Expr
from triton_ascend_lint.words import words


def joined(test: Cond, a: Value, b: Value) -> Value:
    """`a` where `test` holds and `b` elsewhere."""
    if a.is_none or b.is_none:
        result = (b if a.is_none else a).copy()
        result.constant = result.cond = None
        result.items = result.items and tuple(each.copy() for each in result.items)
    else:
        result = Value(types.branched(test, a.types, b.types), common_shape(test, a.shape, b.shape))
        result.constexpr = a.constexpr and b.constexpr
        result.constant = a.constant if a.constant == b.constant else None
        result.denotes = _denoted(test, a, b)
        if a.pointer and b.pointer:
            block = _either_block(test, a.pointer.block, b.pointer.block)
            result.pointer = Pointer(a.pointer.bases | b.pointer.bases, block)
        elif a.pointer or b.pointer:
            result.types = types.unknown(words("a pointer in one branch only"))
        if a.cond is not None and b.cond is not None:
            result.cond = _either_cond(test, a.cond, b.cond)
        elif a.expr is not None and b.expr is not None:
            result.expr = _either_expr(test, a.expr, b.expr)
    result.absent = a.absent if a.absent == b.absent else (test & a.absent) | (~test & b.absent)
    result.gate = (test, a, b)
    return result


def _either_block(test: Cond, a: Block | None, b: Block | None) -> Block | None:
    if a is None or b is None or len(a.shape) != len(b.shape):
        return None
    return Block(*(common_shape(test, x, y) or () for x, y in zip(a, b, strict=True)))


def _either_expr(test: Cond, a: Expr, b: Expr) -> Expr:
    """The lanes that both sides share stay visible outside the choice."""
    return a + select(test, ZERO, b - a) if a.axes else select(test, a, b)


def _either_cond(test: Cond, a: Cond, b: Cond) -> Cond:
    """What both masks require stays a conjunct, so that it still covers the padding that it caused."""
    shared = [each for each in a.conjuncts if each in b.conjuncts]
    rest_a, rest_b = (all_of(each for each in side.conjuncts if each not in shared) for side in (a, b))
    return all_of([*shared, rest_a if rest_a == rest_b else (test & rest_a) | (~test & rest_b)])


def common_shape(test: Cond, a: Shape, b: Shape) -> Shape:
    if a == b or a is None or b is None or len(a) != len(b):
        return a if a == b else None
    return tuple(select(test, x, y) for x, y in zip(a, b, strict=True))


def _denoted(test: Cond, a: Value, b: Value) -> object:
    if isinstance(a.denotes, TypeRef) and isinstance(b.denotes, TypeRef):
        return a.denotes._replace(types=types.branched(test, a.denotes.types, b.denotes.types))
    return a.denotes if a.denotes == b.denotes else None
