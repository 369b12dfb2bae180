"""Follow int32 index arithmetic, to find products that can wrap."""

from __future__ import annotations

from functools import cached_property

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.values import Value
from triton_ascend_lint.symbolic.expr import Expr
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.dtypes import INT32, NUMBER, integer_range
from triton_ascend_lint.target.platforms import MAX_GRID_PROGRAMS

_LARGEST = integer_range(INT32)[1]
_NARROW = frozenset({INT32, NUMBER})
_PASSING_ON = frozenset({"add", "sub", "mul", "expand_dims", "broadcast_to", "merge", "multiple_of", "max_contiguous"})
_MAX_PRODUCTS = 8
# Scaling by less than this, as in picking one of a pair, leaves an offset about as large as it was.
_ROW_LENGTH = 16


class Offsets:
    def __init__(self, trace: Trace, any_grid: bool) -> None:
        self._trace, self._any_grid = trace, any_grid
        self._products: dict[Op, tuple[Op, ...]] = {}

    def wrapping_products(self, value: Value) -> tuple[Op, ...]:
        """The first multiplications that can wrap, on the int32 arithmetic that ends in a value."""
        if not value.op or not _is_int32(value.op):
            return ()
        known = self._products
        for op in sorted({value.op, *value.op.upstream(lambda op: _is_int32(op) and op not in known)}, key=_index):
            if op not in known and _is_int32(op):
                earlier = [product for each in op.inputs if each.op for product in known.get(each.op, ())]
                own = [op] if op.name == "mul" and not earlier and self._can_wrap(op) else []
                known[op] = tuple(dict.fromkeys(earlier + own))[:_MAX_PRODUCTS]
        return known[value.op]

    def scaled_into_address(self, start: Op) -> Op | None:
        """An int32 multiplication that scales the result of `start` on its way into an address."""
        return self._scalings.get(start)

    @cached_property
    def _scalings(self) -> dict[Op, Op]:
        addressing: set[Op] = set()
        scalings: dict[Op, Op] = {}
        for op in reversed(self._trace.ops):
            if op.name == "addptr" or (op in addressing and _is_int32(op)):
                for value, other in zip(op.inputs, reversed(op.inputs), strict=True):
                    if value.op:
                        addressing.add(value.op)
                        scales = op.name == "mul" and self._magnitude(other, op.facts) >= _ROW_LENGTH
                        if product := op if scales else scalings.get(op):
                            scalings[value.op] = product
        return scalings

    def _can_wrap(self, product: Op) -> bool:
        x, y = product.inputs
        if product.result.constexpr or _undoes_division(x, y) or _undoes_division(y, x):
            return False
        return self._magnitude(x, product.facts) * self._magnitude(y, product.facts) > _LARGEST

    def _magnitude(self, value: Value, facts: Facts) -> float:
        expr = value.as_expr()
        if not self._any_grid:
            ids = (each for each in expr.factors() if each.kind in ("pid", "programs"))
            large = [each for each in ids if facts.bounds(Expr({(each,): 1}))[1] > MAX_GRID_PROGRAMS]
            facts = facts.pinned(dict.fromkeys(large, MAX_GRID_PROGRAMS)) if large else facts
        low, high = facts.bounds(expr)
        return min(max(-low, high), _LARGEST)


def _index(op: Op) -> int:
    return op.index


def _is_int32(op: Op) -> bool:
    return op.name in _PASSING_ON and not op.result.pointer and op.result.types.within(_NARROW)


def _undoes_division(index: Value, size: Value) -> bool:
    """`i * B`, where `i` is or counts up to `n // B`, is no larger than `n`."""
    each = index.expr and index.expr.atom
    if each and each.kind == "loop":
        each = each.args[2].atom
    made_here = each is not None and each.kind in ("floordiv", "cdiv")
    return bool(each and made_here and each.args[1] == size.expr)
