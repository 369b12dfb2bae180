"""What a host expression may be."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from triton_ascend_lint.symbolic.conditions import Cond, truth
from triton_ascend_lint.symbolic.expr import Expr, number
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target import dtypes
from triton_ascend_lint.target.dtypes import DType

if TYPE_CHECKING:
    from triton_ascend_lint.host.frame import Frame
    from triton_ascend_lint.host.scope import Scope

#: What a caller may pass. A branch that only an unsupported input takes is treated as one that cannot run.
CALLERS_DTYPES = dtypes.ALL - dtypes.WIDE_UNSIGNED - {dtypes.FP64}
_MAX_WEIGHT = 2048


class HostValue:
    """Never changed once made. Frozen dataclasses would enforce that, at twice the cost to define and to make."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


@dataclass(unsafe_hash=True, repr=False)
class Opaque(HostValue):
    """Something that tal cannot follow. It is still the same thing wherever `key` is."""

    key: Hashable
    label: str = field(default="?", compare=False)


@dataclass(unsafe_hash=True, repr=False)
class Const(HostValue):
    """None, a string or a float."""

    value: Any


@dataclass(unsafe_hash=True, repr=False)
class Int(HostValue):
    expr: Expr


@dataclass(unsafe_hash=True, repr=False)
class Bool(HostValue):
    cond: Cond


@dataclass(unsafe_hash=True, repr=False)
class Float(HostValue):
    """A float of unknown value."""

    key: Hashable


@dataclass(unsafe_hash=True, repr=False)
class Element(HostValue):
    """A torch dtype: one that the source states, or one that a caller is free to pick."""

    stated: frozenset[DType]
    free: frozenset[DType] = frozenset()
    #: What conditions on this dtype are about.
    subject: Hashable = None
    origin: Site | None = field(default=None, compare=False)

    @property
    def options(self) -> frozenset[DType]:
        return self.stated | self.free


@dataclass(unsafe_hash=True, repr=False)
class Tensor(HostValue):
    element: Element
    #: Tensors with one key have one shape.
    key: Hashable
    shape: tuple[Expr, ...] | None = None
    label: str = field(default="tensor", compare=False)


@dataclass(unsafe_hash=True, repr=False)
class Shape(HostValue):
    """The shape of a tensor whose rank is not known."""

    tensor: Tensor


@dataclass(unsafe_hash=True, repr=False)
class Items(HostValue):
    """A tuple, list or set."""

    items: tuple[HostValue, ...]
    weight: int = field(compare=False)


@dataclass(unsafe_hash=True, repr=False)
class Table(HostValue):
    """A dict, or the attributes of an object. Unless `complete`, it may hold more."""

    pairs: tuple[tuple[HostValue, HostValue], ...]
    complete: bool
    weight: int = field(compare=False)

    def get(self, key: HostValue) -> HostValue | None:
        return next((value for each, value in self.pairs if each == key), None)

    def by_name(self) -> dict[str, HostValue]:
        return {key.value: value for key, value in self.pairs if isinstance(key, Const) and isinstance(key.value, str)}


@dataclass(unsafe_hash=True, repr=False)
class Record(HostValue):
    """An object with known attributes, such as autograd's `ctx` or a `triton.Config`."""

    fields: Table


@dataclass(unsafe_hash=True, repr=False)
class External(HostValue):
    """A dotted name outside the project. It is `guarded` when reached under `try`, `if` or `getattr`."""

    name: str
    guarded: bool = False


@dataclass(unsafe_hash=True, repr=False)
class ModuleRef(HostValue):
    path: str


@dataclass(eq=False, repr=False)
class Function(HostValue):
    scope: Scope
    node: ast.FunctionDef | ast.Lambda
    closure: Frame | None = None

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")


@dataclass(eq=False, repr=False)
class Kernel(HostValue):
    """A `triton.jit` function."""

    scope: Scope
    node: ast.FunctionDef
    #: The decorators around it, outermost first. They are evaluated only when a launch needs them.
    wrappers: tuple[ast.expr | HostValue, ...] = ()


@dataclass(unsafe_hash=True, repr=False)
class Class(HostValue):
    #: The scope of its body.
    body: Scope


@dataclass(unsafe_hash=True, repr=False)
class Instance(HostValue):
    body: Scope


@dataclass(unsafe_hash=True, repr=False)
class Partial(HostValue):
    """A callable with some arguments already given: a bound method, `functools.partial`, a decorator factory."""

    callee: HostValue
    args: tuple[HostValue, ...]
    keywords: tuple[tuple[str, HostValue], ...] = ()


@dataclass(unsafe_hash=True, repr=False)
class Launcher(HostValue):
    """`kernel[grid]`."""

    kernel: Kernel
    grid: HostValue
    grid_site: Site = field(compare=False)


@dataclass(unsafe_hash=True, repr=False)
class Either(HostValue):
    """`first` where `test` holds and `second` elsewhere, when the two are of different kinds."""

    test: Cond
    first: HostValue
    second: HostValue
    weight: int = field(compare=False)


NONE = Const(None)


def literal(value: object) -> HostValue:
    if isinstance(value, bool):
        return Bool(truth(value))
    if isinstance(value, int):
        return Int(number(value)) if value.bit_length() <= 256 else Opaque("huge")
    return Const(value)


def constant_of(value: HostValue | None) -> Any:
    """The Python value of a constant, else None."""
    if isinstance(value, Int):
        return value.expr.constant
    if isinstance(value, Bool):
        return value.cond.constant
    return value.value if isinstance(value, Const) else None


def stated(dtype: DType, origin: Site | None = None) -> Element:
    return Element(frozenset({dtype}), origin=origin)


def callers(key: Hashable) -> Element:
    return Element(frozenset(), CALLERS_DTYPES, ("dtype", key))


def weight_of(values: Iterable[HostValue]) -> int:
    return 1 + sum(getattr(each.fields if isinstance(each, Record) else each, "weight", 1) for each in values)


def sequence(values: Iterable[HostValue]) -> HostValue:
    """Containers are given up past a size, since `x = (x, x)` doubles one in each line."""
    items = tuple(values)
    weight = weight_of(items)
    return Items(items, weight) if weight <= _MAX_WEIGHT else Opaque(("large", len(items), weight))


def table(pairs: dict[HostValue, HostValue], complete: bool = True) -> Table:
    weight = weight_of(pairs.values())
    return Table(tuple(pairs.items()), complete, weight) if weight <= _MAX_WEIGHT else Table((), False, 1)


def named_table(values: dict[str, HostValue], complete: bool = True) -> Table:
    return table({Const(name): value for name, value in values.items()}, complete)


def alternatives(value: HostValue) -> list[HostValue]:
    if isinstance(value, Either):
        return list(dict.fromkeys(alternatives(value.first) + alternatives(value.second)))
    return [value]


def kernels_in(value: HostValue) -> list[Kernel]:
    """The kernels that a value is or holds."""
    if isinstance(value, (Kernel, Launcher)):
        return [value if isinstance(value, Kernel) else value.kernel]
    parts: Iterable[HostValue] = ()
    if isinstance(value, Either):
        parts = (value.first, value.second)
    elif isinstance(value, Items):
        parts = value.items
    elif isinstance(value, Table):
        parts = (item for _, item in value.pairs)
    elif isinstance(value, Partial):
        parts = (value.callee, *value.args)
    return [kernel for part in parts for kernel in kernels_in(part)]
