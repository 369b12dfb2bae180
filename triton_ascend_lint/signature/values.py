"""What an argument or a global may be."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from triton_ascend_lint.budget import HOST_ITEMS
from triton_ascend_lint.symbolic.conditions import Cond, truth
from triton_ascend_lint.symbolic.expr import MAX_BITS, Expr, number
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target import dtypes
from triton_ascend_lint.target.dtypes import DType

#: What a caller may pass. A branch that only an unsupported input takes is treated as one that cannot run.
CALLERS_DTYPES = dtypes.ALL - dtypes.WIDE_UNSIGNED - {dtypes.FP64}
#: How the subject of a dtype starts when the source states none of its options.
CALLERS = "caller's dtype"


class HostValue:
    """Never changed once made. Frozen dataclasses would enforce that, at twice the cost to define and to make."""

    def __repr__(self) -> str:
        shown = (repr(value) for name, value in vars(self).items() if name not in ("key", "identity", "weight"))
        return f"{type(self).__name__}({', '.join(shown)})"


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
    #: The host's test that picked it, with the dtype of each side. A later test of the same thing undoes the join.
    choice: Either | None = None

    @property
    def options(self) -> frozenset[DType]:
        return self.stated | self.free

    def __repr__(self) -> str:
        return "|".join([*dtypes.in_order(self.stated), *["the caller's"] * bool(self.free)])


@dataclass(unsafe_hash=True, slots=True)
class Allocation:
    """A buffer that host code makes."""

    #: In elements.
    size: Expr
    #: Whether it holds whatever was there before, as that of `torch.empty` does.
    is_blank: bool
    site: Site = field(compare=False)


@dataclass(unsafe_hash=True, repr=False)
class Tensor(HostValue):
    element: Element
    #: Tensors with one key have one shape.
    key: Hashable
    shape: tuple[Expr, ...] | None = None
    label: str = field(default="tensor", compare=False)
    #: The buffer that it is the whole of.
    allocation: Allocation | None = None
    #: Whether it is cut from another tensor, so that there may be elements before its first.
    is_cut: bool = False
    #: Whether it is only `unknown[a:b]`, which may as well be a part of a shape.
    may_be_sequence: bool = False
    #: What every element is a multiple of, after `lengths // 64 * 64`.
    multiple_of: Expr | None = None

    def __repr__(self) -> str:
        return f"Tensor({self.element!r}, {self.shape!r}, {self.label!r})"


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


@dataclass(unsafe_hash=True, repr=False)
class KernelRef(HostValue):
    """A `triton.jit` function."""

    path: str
    name: str
    #: Tells it from others of that name in its file.
    identity: Hashable

    def unknown(self, parameter: str) -> Opaque:
        """The value of a parameter that no launch shows."""
        return Opaque((self, parameter), parameter)


@dataclass(unsafe_hash=True, repr=False)
class Handle(HostValue):
    """A host function, class or object, which only `Globals` can look into."""

    key: int
    label: str = field(compare=False)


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
        return Int(number(value)) if value.bit_length() <= MAX_BITS else Opaque("huge")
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
    return Element(frozenset(), CALLERS_DTYPES, (CALLERS, key))


def weight_of(values: Iterable[HostValue]) -> int:
    return 1 + sum(getattr(each.fields if isinstance(each, Record) else each, "weight", 1) for each in values)


def sequence(values: Iterable[HostValue]) -> HostValue:
    """Containers are given up past a size, since `x = (x, x)` doubles one in each line."""
    items = tuple(values)
    weight = weight_of(items)
    return Items(items, weight) if HOST_ITEMS.allows(weight) else Opaque(("large", len(items), weight))


def table(pairs: dict[HostValue, HostValue], complete: bool = True) -> Table:
    weight = weight_of(pairs.values())
    return Table(tuple(pairs.items()), complete, weight) if HOST_ITEMS.allows(weight) else Table((), False, 1)


def named_table(values: dict[str, HostValue], complete: bool = True) -> Table:
    return table({Const(name): value for name, value in values.items()}, complete)


def alternatives(value: HostValue) -> list[HostValue]:
    if isinstance(value, Either):
        return list(dict.fromkeys(alternatives(value.first) + alternatives(value.second)))
    return [value]
