"""What a kernel expression may be."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from triton_ascend_lint.kernel.types import Types, known, unknown
from triton_ascend_lint.symbolic.arithmetic import as_integer
from triton_ascend_lint.symbolic.conditions import FALSE, TRUE, Cond, nonzero, truth
from triton_ascend_lint.symbolic.expr import Expr, data, number
from triton_ascend_lint.target import promotion
from triton_ascend_lint.target.dtypes import BOOL, INT32, INTEGERS, NUMBER

if TYPE_CHECKING:
    from triton_ascend_lint.kernel.padding import Pad
    from triton_ascend_lint.kernel.trace import Op

#: The extent of each axis; `()` for a scalar, and None when even the rank is unknown.
Shape = tuple[Expr, ...] | None
NOT_A_NUMBER = unknown("it is not a number or a tensor")
_INTEGRAL = INTEGERS | {NUMBER}
_serials = count()


class Block(NamedTuple):
    """The window of a block pointer."""

    parent_shape: tuple[Expr, ...]
    offsets: tuple[Expr, ...]
    shape: tuple[Expr, ...]


class Pointer(NamedTuple):
    #: The parameters that it may point into.
    bases: frozenset[str]
    block: Block | None = None


class TypeRef(NamedTuple):
    """A dtype used as a value, as in `x.to(y.dtype)`."""

    types: Types
    is_pointer: bool = False
    #: Whether it is the `.type` of a tensor, whose `.element_ty` is the tensor's dtype.
    is_block: bool = False


@dataclass(slots=True, eq=False)
class Value:
    #: The element type; for a pointer, the type that it points to.
    types: Types
    shape: Shape = ()
    #: The integer in each lane; for a pointer, its offset from the base. Also set for a float cast from an integer.
    expr: Expr | None = None
    #: For a mask or a test, what it means.
    cond: Cond | None = None
    padding: tuple[Pad, ...] = ()
    pointer: Pointer | None = None
    #: The operation that made it; None for a literal or a global.
    op: Op | None = None
    constexpr: bool = False
    #: The number or string in every lane, when that is known.
    constant: float | str | None = None
    #: When it is `None`.
    absent: Cond = FALSE
    #: The elements of a tuple or list.
    items: tuple[Value, ...] | None = None
    #: A dtype (`TypeRef`), a module or something to call.
    denotes: Any = None
    #: For a value merged after a branch: the test, and the value on each side.
    gate: tuple[Cond, Value, Value] | None = None
    _identity: Expr | None = None

    def copy(self) -> Value:
        return Value(
            self.types,
            self.shape,
            self.expr,
            self.cond,
            self.padding,
            self.pointer,
            self.op,
            self.constexpr,
            self.constant,
            self.absent,
            self.items,
            self.denotes,
            self.gate,
            self._identity,
        )

    @property
    def is_none(self) -> bool:
        return self.absent.constant is True

    @property
    def is_tensor(self) -> bool:
        """Whether it is known to have at least one axis."""
        return bool(self.shape)

    @property
    def is_integral(self) -> bool:
        """Whether `as_expr` gives its exact value."""
        return self.expr is not None or self.types.within(_INTEGRAL)

    @property
    def axes(self) -> tuple[int, ...]:
        """The axes, counted from the right, whose extent is not 1."""
        if self.shape is None:
            return (-1,)
        return tuple(axis for axis in range(-len(self.shape), 0) if self.shape[axis].constant != 1)

    def as_expr(self) -> Expr:
        """Its integer value, or else a symbol that stands for this value alone."""
        if self.expr is not None:
            return self.expr
        if self._identity is None:
            if self.cond is not None:
                self._identity = as_integer(self.cond)
            elif self.constant is not None:
                self._identity = data(repr(self.constant))
            else:
                self._identity = data(next(_serials), self.axes)
        return self._identity

    def as_cond(self) -> Cond:
        """Whether it is true."""
        if self.cond is not None:
            return self.cond
        if self.is_none or self.constant is not None:
            return truth(bool(self.constant))
        if self.pointer or self.denotes is not None or self.items is not None:
            return ~self.absent if self.items != () else FALSE
        return nonzero(self.as_expr())


def literal(value: object) -> Value:
    if isinstance(value, bool):
        return Value(known(BOOL), cond=truth(value), constexpr=True, constant=value)
    if isinstance(value, (int, float)) and (dtype := promotion.of_literal(value)):
        return Value(
            known(dtype), expr=number(value) if isinstance(value, int) else None, constexpr=True, constant=value
        )
    if value is None:
        return Value(NOT_A_NUMBER, constexpr=True, absent=TRUE)
    return Value(NOT_A_NUMBER, constexpr=True, constant=value if isinstance(value, str) else None)


def constexpr_integer(expr: Expr) -> Value:
    return Value(known(INT32), expr=expr, constexpr=True) if expr.constant is None else literal(expr.constant)


def constexpr_test(cond: Cond) -> Value:
    return Value(known(BOOL), cond=cond, constexpr=True, constant=cond.constant)


def denoting(thing: object) -> Value:
    return Value(NOT_A_NUMBER, constexpr=True, denotes=thing)


def tuple_of(items: tuple[Value, ...] | list[Value]) -> Value:
    return Value(NOT_A_NUMBER, constexpr=True, items=tuple(items))


def unknown_value(reason: str, shape: Shape = None) -> Value:
    return Value(unknown(reason), shape)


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


def extents_of(value: Value) -> Shape:
    """A shape that is given as an argument."""
    if value.items is None:
        return (value.as_expr(),) if value.expr is not None and value.types.only in INTEGERS else None
    if len(value.items) == 1 and value.items[0].items is not None:
        return extents_of(value.items[0])
    return tuple(each.as_expr() for each in value.items)


def types_of(value: Value | None) -> Types:
    """A dtype that is given as an argument."""
    if value is not None and isinstance(value.denotes, TypeRef):
        return value.denotes.types
    return unknown("a dtype that no launch shows")
