"""Follow int32 index arithmetic, to find products that can wrap."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from triton_ascend_lint.budget import NEARBY, PRODUCTS
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.reach import leading_to
from triton_ascend_lint.symbolic.examples import leaves
from triton_ascend_lint.symbolic.expr import Expr, of_atom
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.dtypes import INT32, INT64, NUMBER, integer_range

_LARGEST = integer_range(INT32)[1]
_NARROW = frozenset({INT32, NUMBER})
_INDICES = _NARROW | {INT64}
# Scaling by less than this, as in picking one of a pair, leaves an offset about as large as it was.
_ROW_LENGTH = 16
# A tile of unknown length is taken to be one that fits in the UB.
_LONGEST_TILE = 1 << 15


class Wrap(NamedTuple):
    cast: Op
    #: The int32 multiplications that can wrap: before a cast to int64, or after one from it.
    products: list[Op]

    def fits_with(self, programs: int) -> bool:
        """Whether each product only starts a program's tile, and so fits in a grid of no more programs."""
        pairs = [(op, a, b) for op in self.products for a, b in (op.inputs, op.inputs[::-1])]
        return {op for op, a, b in pairs if _tile_start(op, a, b) * programs <= _LARGEST} == set(self.products)


def wrapping_offsets(trace: Trace) -> Iterator[Wrap]:
    offsets = _Offsets(trace)
    for cast in trace.find("cast"):
        after = cast.result.types.only
        if after == INT64 and (products := offsets.widened_late(cast)):
            yield Wrap(cast, products)
        elif after == INT32 and _may_cut_loaded_offset(cast) and (product := offsets.scalings.get(cast)):
            yield Wrap(cast, [product])


def _may_cut_loaded_offset(cast: Op) -> bool:
    return _may_be_loaded_int64(cast.operand) and not _follows_test_of_range(cast)


def _follows_test_of_range(cast: Op) -> bool:
    """Whether it runs only where some size is shown to stay within the range of int32."""
    bounds = (each.args[0] for each in cast.facts.conditions if each.kind == "lt")
    return any(_LARGEST // 2 <= -each.offset <= _LARGEST + 2 for each in bounds)


def _tile_start(product: Op, index: Value, tile: Value) -> float:
    """The length of the tile, where a program id is multiplied by one; otherwise infinity."""
    program = index.as_expr().atom
    tiles = (op.args["end"].expr for op in product.trace.find("arange"))
    if program is None or program.kind != "pid" or not tile.constexpr or tile.expr not in tiles:
        return math.inf
    return product.facts.value(tile.as_expr()) or _LONGEST_TILE


def _may_be_loaded_int64(value: Value) -> bool:
    """Also on one side of a branch."""
    sources = leading_to([value], lambda op: op.inputs if op.name == "merge" else ())
    return any(op.name == "load" and INT64 in op.result.types.possible for op in sources)


class _Offsets:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._products: dict[Op, tuple[Op, ...]] = {}

    def widened_late(self, cast: Op) -> list[Op]:
        """The products that can wrap before a cast to int64."""
        products = self._wrapping_products(cast.operand)
        # In `(block * B + lane).to(tl.int64) * stride` the cast is in time: it widens a position along one axis.
        in_time = products and self._is_scaled(cast)
        if in_time and _numbers_programs(cast.operand.as_expr()):
            return []
        return [each for each in products if not (in_time and any(value.constexpr for value in each.inputs))]

    @staticmethod
    def _is_scaled(cast: Op) -> bool:
        nearby = islice(cast.downstream(_makes_offsets), NEARBY)
        return any(op.name == "mul" for op in nearby)

    def _wrapping_products(self, value: Value) -> tuple[Op, ...]:
        """The first multiplications that can wrap, on the int32 arithmetic that ends in a value."""
        if not value.op or not _is_int32(value.op):
            return ()
        known = self._products
        for op in sorted({value.op, *value.op.upstream(lambda op: _is_int32(op) and op not in known)}, key=_index):
            if op not in known and _is_int32(op):
                earlier = [product for each in op.inputs if each.op for product in known.get(each.op, ())]
                own = [op] if op.name == "mul" and not earlier and _can_wrap(op) else []
                known[op] = PRODUCTS.first(tuple(dict.fromkeys(earlier + own)))
        return known[value.op]

    @cached_property
    def scalings(self) -> dict[Op, Op]:
        """For each operation, an int32 multiplication that scales its result on its way into an address."""
        addressing: set[Op] = set()
        scalings: dict[Op, Op] = {}
        for op in reversed(self._trace.ops):
            if op.name == "addptr" or (op in addressing and _is_int32(op)):
                for value, other in zip(op.inputs, reversed(op.inputs), strict=True):
                    if value.op:
                        addressing.add(value.op)
                        scales = op.name == "mul" and _magnitude(other, op.facts) >= _ROW_LENGTH
                        # The last scaling makes the largest value.
                        if product := scalings.get(op) or (op if scales else None):
                            scalings[value.op] = product
        return scalings


def _numbers_programs(index: Expr) -> bool:
    """Whether it is like `chunk * heads + head`, where each program has one head: a count of jobs, not of elements."""
    places = (each for each in index.factors() if each.kind in ("pid", "mod") and not each.axes)
    return any((index - of_atom(each)).divided_by(each.args[1]) is not None for each in places)


def _is_in_capped_grid(index: Value, tile: Value) -> bool:
    """Whether it is the start of a program's first tile, where a number that no tensor decides caps the programs."""
    program = index.as_expr().atom
    count = program.args[1].atom if program and program.kind == "pid" else None
    caps = count.args if count and count.kind == "min" else ()
    return tile.constexpr and any(all(each.kind in ("symbol", "cores") for each in cap.atoms()) for cap in caps)


def _can_wrap(product: Op) -> bool:
    x, y = product.inputs
    is_small = any(_undoes_division(a, b) or _is_in_capped_grid(a, b) for a, b in ((x, y), (y, x)))
    if product.result.constexpr or is_small:
        return False
    return _magnitude(x, product.facts) * _magnitude(y, product.facts) > _LARGEST


def _magnitude(value: Value, facts: Facts) -> float:
    low, high = facts.bounds(value.as_expr())
    return min(max(-low, high), _LARGEST)


def _index(op: Op) -> int:
    return op.index


def _makes_offsets(op: Op) -> bool:
    return op.is_a(Trait.ARITHMETIC, Trait.VIEWS, "broadcast_to", "merge")


def _is_int32(op: Op) -> bool:
    """Whether it makes an offset in int32, at least for one setting of the `constexpr` flags."""
    if op.name == "merge":
        return _is_narrow(op.result)
    return _makes_offsets(op) and all(_is_narrow(each) for each in (op.result, *op.inputs) if each.items is None)


def _is_narrow(value: Value) -> bool:
    types = value.types
    return not value.pointer and (types.within(_NARROW) or (types.within(_INDICES) and bool(types.stated & _NARROW)))


def _undoes_division(index: Value, size: Value) -> bool:
    """`i * B` is about `n` at most, where `i` is or counts up to `n // B`, or `B` is one program's share of `n`."""
    each = index.as_expr().atom
    if each and each.kind == "pid":
        shares = leaves(size.as_expr(), "cdiv", "floordiv")
        return any(share.args[1] == each.args[1] for share in shares)
    if each and each.kind == "loop":
        each = each.args[2].atom
    return each is not None and each.kind in ("floordiv", "cdiv") and each.args[1] == size.expr
