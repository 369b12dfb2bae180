"""Operators on host values."""

from __future__ import annotations

from triton_ascend_lint.host import torch_rules
from triton_ascend_lint.host.divisors import picked_from
from triton_ascend_lint.signature.coerce import (
    SameDType,
    as_cond,
    as_element,
    as_expr,
    as_tensor,
    extent,
    is_none,
    present,
)
from triton_ascend_lint.signature.merge import join, join_all
from triton_ascend_lint.signature.values import (
    NONE,
    Bool,
    Const,
    Either,
    Element,
    External,
    Float,
    HostValue,
    Int,
    Items,
    Opaque,
    Record,
    Shape,
    Table,
    Tensor,
    constant_of,
    literal,
    sequence,
    table,
)
from triton_ascend_lint.symbolic import arithmetic
from triton_ascend_lint.symbolic.conditions import Cond, among, any_of, compare, equal, opaque, truth
from triton_ascend_lint.symbolic.expr import Expr, number
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target import dtypes

_MAX_REPEATS = 64
# As with fp64 itself, a branch that only such an input takes is treated as one that cannot run.
_PAIRS_OF_FP64 = ("torch.complex128", "torch.cdouble")


def binary(operation: str, a: HostValue, b: HostValue, site: Site) -> HostValue:
    a, b = present(a), present(b)
    kinds = {type(a), type(b)}
    if Tensor in kinds:
        return torch_rules.arithmetic(operation, a, b, site)
    if kinds == {Bool} and operation in ("and", "or"):
        return Bool(as_cond(a) & as_cond(b) if operation == "and" else as_cond(a) | as_cond(b))
    if kinds & {Items, Table, Shape}:
        return _on_containers(operation, a, b)
    x, y = constant_of(a), constant_of(b)
    if isinstance(x, (int, float)) and isinstance(y, (int, float)):
        folded = arithmetic.fold(operation, x, y)
        return Opaque(hash((operation, a, b))) if folded is None else literal(folded)
    if operation == "and" and kinds <= {Int, Opaque} and isinstance(y, int) and (cut := _cut_bits(as_expr(a), y)):
        return cut
    if operation == "pow" and x == 2 and isinstance(a, Int) and isinstance(b, Int) and _is_bit_count(b.expr):
        return Int(arithmetic.apply("shl", number(1), b.expr))
    if kinds <= {Int, Bool, Opaque, Either} and operation not in ("div", "pow", "matmul"):
        return Int(arithmetic.apply(operation, as_expr(a), as_expr(b)))
    # A power of integers is one too, unless the exponent is negative.
    if kinds <= {Int, Float, Const} and not isinstance(x, str) and (operation, kinds) != ("pow", {Int}):
        if operation == "div" and kinds == {Int}:
            return Float((as_expr(a), as_expr(b)))
        return Float(hash((operation, a, b)))
    return Opaque(hash((operation, a, b)))


def _is_bit_count(exponent: Expr) -> bool:
    return exponent.atom is not None and exponent.atom.function[0] == "bit_length"


def _cut_bits(value: Expr, mask: int) -> Int | None:
    """`n & 63` is a remainder, and `n & ~63` rounds down."""
    if mask > 0 and (mask + 1).bit_count() == 1:
        return Int(arithmetic.apply("mod", value, number(mask + 1)))
    return (
        Int(arithmetic.apply("floordiv", value, number(-mask)) * -mask) if mask < 0 and mask.bit_count() == 1 else None
    )


def _on_containers(operation: str, a: HostValue, b: HostValue) -> HostValue:
    if operation == "add" and isinstance(a, Items) and isinstance(b, Items):
        return sequence(a.items + b.items)
    if operation == "mul" and isinstance(a, Items) and constant_of(b) in range(_MAX_REPEATS):
        return sequence(a.items * int(constant_of(b)))
    if operation == "or" and isinstance(a, Table) and isinstance(b, Table):
        return table({**(dict(a.pairs) if b.complete else {}), **dict(b.pairs)}, a.complete and b.complete)
    return Opaque(hash((operation, a, b)))


def comparison(operation: str, a: HostValue, b: HostValue, site: Site) -> HostValue:
    if operation in ("in", "not_in"):
        found = _contains(b, a)
        return Bool(found if operation == "in" else ~found)
    tensors = isinstance(present(a), Tensor) or isinstance(present(b), Tensor)
    if tensors and operation not in ("is", "is_not") and NONE not in (a, b):
        return torch_rules.arithmetic(operation, a, b, site)
    if operation in ("is", "eq", "is_not", "ne"):
        same = _same(a, b)
        return Bool(same if operation in ("is", "eq") else ~same)
    x, y = constant_of(a), constant_of(b)
    if x is not None and y is not None and (folded := arithmetic.fold(operation, x, y)) is not None:
        return literal(folded)
    if {type(a), type(b)} <= {Int, Bool, Opaque, Either}:
        return Bool(compare(operation, as_expr(a), as_expr(b)))
    return Bool(opaque(operation, hash((a, b))))


def _same(a: HostValue, b: HostValue) -> Cond:
    if NONE in (a, b):
        return is_none(a if b == NONE else b)
    if a == b:
        return truth(True)
    if isinstance(a, Either):
        return (a.test & _same(a.first, b)) | (~a.test & _same(a.second, b))
    if any(isinstance(each, External) and each.name in _PAIRS_OF_FP64 for each in (a, b)):
        return truth(False)
    if isinstance(a, Element) or isinstance(b, Element):
        return _same_element(as_element(a), as_element(b))
    if (x := constant_of(a)) is not None and (y := constant_of(b)) is not None:
        return truth(x == y)
    if {type(a), type(b)} <= {Int, Bool, Opaque}:
        return equal(as_expr(a), as_expr(b))
    return opaque("eq", hash(frozenset((a, b))))


def _same_element(a: Element, b: Element) -> Cond:
    for one, other in ((a, b), (b, a)):
        if len(one.options) == 1:
            return has_dtype(other, one.options)
    if not a.options & b.options:
        return truth(False)
    return among(SameDType(frozenset((a.subject, b.subject))), frozenset({True}), frozenset({True, False}))


def has_dtype(element: Element, allowed: frozenset[dtypes.DType]) -> Cond:
    if element.options <= allowed or not element.options & allowed:
        return truth(element.options <= allowed)
    return among(element.subject, allowed, dtypes.ALL)


def _contains(container: HostValue, item: HostValue) -> Cond:
    if isinstance(container, Either):
        first, second = _contains(container.first, item), _contains(container.second, item)
        return (container.test & first) | (~container.test & second)
    if isinstance(text := constant_of(container), str) and isinstance(part := constant_of(item), str):
        return truth(part in text)
    if isinstance(container, Items):
        return any_of(_same(item, each) for each in container.items)
    if isinstance(container, Table) and container.complete:
        return any_of(_same(item, key) for key, _ in container.pairs)
    return opaque("in", hash((container, item)))


def item_of(container: HostValue, index: HostValue) -> HostValue:
    """`container[index]`, for what is not a kernel."""
    position, key = constant_of(index), hash((container, index))
    if isinstance(container, Either):
        return join(container.test, item_of(container.first, index), item_of(container.second, index))
    if divisor := picked_from(container, key):
        return divisor
    if isinstance(container, (Tensor, Bool)):
        return Tensor(as_tensor(container).element, key, label=as_tensor(container).label, is_cut=True)
    if isinstance(container, Record) and container.fields.complete and isinstance(position, int):
        return item_of(sequence(value for _, value in container.fields.pairs), index)
    if isinstance(container, Shape):
        axis = position if isinstance(position, int) else None
        return Int(as_expr(Opaque(key)) if axis is None else extent(container.tensor, axis))
    if isinstance(container, Items):
        if isinstance(position, int) and -len(container.items) <= position < len(container.items):
            return container.items[position]
        return join_all(container.items, key)
    if isinstance(container, Table):
        if (found := container.get(index)) is not None:
            return found
        if container.complete and (isinstance(index, Element) or _is_keyed_by_dtype(container, index)):
            return _by_dtype(container, as_element(index)) or Opaque(key)
        if container.complete and isinstance(index, Either):
            # A key that is missing raises, so it gives no value.
            known = [each for each in (index.first, index.second) if constant_of(each) is None or container.get(each)]
            if sides := [item_of(container, each) for each in known]:
                return join(index.test, sides[0], sides[-1])
        if container.complete and position is None:
            return join_all([value for _, value in container.pairs], key)
    return Opaque(key, f"{getattr(container, 'label', '?')}[{'...' if position is None else position}]")


def _is_keyed_by_dtype(choices: Table, index: HostValue) -> bool:
    return isinstance(index, Opaque) and all(isinstance(each, Element) for each, _ in choices.pairs)


def _by_dtype(choices: Table, dtype: Element) -> HostValue | None:
    result = None
    for each, value in choices.pairs:
        if (test := _same(dtype, each)).constant is not False:
            result = value if result is None else join(test, value, result)
    return result
