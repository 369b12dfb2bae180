"""Read a host value as the kind of thing that its use requires."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from triton_ascend_lint.signature.values import (
    CALLERS,
    CALLERS_DTYPES,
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
    Shape,
    Table,
    Tensor,
    callers,
    stated,
    weight_of,
)
from triton_ascend_lint.symbolic.arithmetic import as_integer, product, select
from triton_ascend_lint.symbolic.conditions import FALSE, TRUE, Cond, nonzero, opaque, truth
from triton_ascend_lint.symbolic.expr import Expr, atom, symbol
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target.dtypes import BITS, BOOL, BY_TORCH_NAME, FP32, FP64, INT32, INT64, INTEGERS, DType

# A dtype forgets the tests that picked it past this many, since `x = a if c else x` adds one in each line.
_CHOICES = 32
# Once tests have left a caller this few dtypes, the source has named them.
_FEW_DTYPES = 6
# What a test of the kind or the width leaves names no dtype, however few they are.
_FAMILIES = {
    CALLERS_DTYPES & INTEGERS,
    CALLERS_DTYPES & INTEGERS - {BOOL},
    *(frozenset(each for each in CALLERS_DTYPES if BITS[each] == bits) for bits in (16, 32)),
}
_ORDINARY = frozenset({FP32, INT32, INT64})
_PYTHON_TYPES = {"builtins.bool": BOOL, "builtins.int": INT64, "builtins.float": FP64}


class SameDType(NamedTuple):
    """The subject of a condition that two dtypes are equal, by their own subjects."""

    subjects: frozenset[Hashable]


class Rank(NamedTuple):
    """The key of the symbol for a tensor's number of axes."""

    tensor: Hashable


class Stride(NamedTuple):
    """The key of the symbol for one stride of a tensor."""

    tensor: Hashable
    axis: int
    shape: tuple[Expr, ...] | None

    def __hash__(self) -> int:
        # Products are ordered by hash, and CPython hashes -1 and -2 alike.
        return hash((self.tensor, 2 * self.axis))


class Defaulted(NamedTuple):
    """The key of the symbol for a parameter whose default is a negative number."""

    parameter: Hashable
    default: int


def as_expr(value: HostValue) -> Expr:
    if isinstance(value, Int):
        return value.expr
    if isinstance(value, Bool):
        return as_integer(value.cond)
    if isinstance(value, Either):
        if NONE in (value.first, value.second):
            return as_expr(present(value))
        return select(value.test, as_expr(value.first), as_expr(value.second))
    if isinstance(value, Opaque):
        return symbol(value.key, value.label)
    return symbol(hash(value), value.name if isinstance(value, External) else "?")


def as_cond(value: HostValue) -> Cond:
    if isinstance(value, Bool):
        return value.cond
    if isinstance(value, Const):
        return truth(bool(value.value))
    if isinstance(value, Element) and not value.free:
        return TRUE
    if isinstance(value, Items) or (isinstance(value, Table) and value.complete):
        return truth(value.weight > 1)
    if isinstance(value, Either):
        return (value.test & as_cond(value.first)) | (~value.test & as_cond(value.second))
    return nonzero(as_expr(value))


def is_none(value: HostValue) -> Cond:
    if isinstance(value, Either):
        return (value.test & is_none(value.first)) | (~value.test & is_none(value.second))
    if isinstance(value, (Opaque, External)):
        return opaque("is None", hash(value))
    return TRUE if value == NONE else FALSE


def present(value: HostValue) -> HostValue:
    """An optional value, where it is not None."""
    while isinstance(value, Either) and NONE in (value.first, value.second):
        value = value.second if value.first == NONE else value.first
    return value


def as_tensor(value: HostValue) -> Tensor:
    value = present(value)
    if isinstance(value, Tensor):
        return value
    if isinstance(value, Either):
        first, second = as_tensor(value.first), as_tensor(value.second)
        return Tensor(either_element(value.test, first.element, second.element), hash(value), label=first.label)
    if isinstance(value, Opaque):
        return Tensor(callers(value.key), value.key, label=value.label)
    # A comparison of unknowns is read as a test, until its result is used as a tensor.
    return Tensor(stated(BOOL) if isinstance(value, Bool) else callers(hash(value)), hash(value))


def tensor_behind(value: HostValue, site: Site | None = None) -> HostValue:
    """Arithmetic on unknowns is read as integers and tests, until its result is used as a tensor."""
    if isinstance(value, Bool):
        return Tensor(stated(BOOL, site), hash(value))
    if isinstance(value, Int) and len(unknowns := value.expr.factors()) == 1 and unknowns[0].kind == "symbol":
        return as_tensor(Opaque(*unknowns[0].args))
    return value


def as_element(value: HostValue, site: Site | None = None) -> Element:
    value = present(value)
    if isinstance(value, Element):
        return value if value.origin or not value.stated else replace(value, origin=site)
    if isinstance(value, Either):
        return either_element(value.test, as_element(value.first, site), as_element(value.second, site))
    if isinstance(value, External) and value.name.removeprefix("torch.") in BY_TORCH_NAME:
        return stated(BY_TORCH_NAME[value.name.removeprefix("torch.")], site)
    if isinstance(value, External) and value.name in _PYTHON_TYPES:
        return stated(_PYTHON_TYPES[value.name], site)
    return callers(("value", hash(value)))


def either_element(test: Cond, a: Element, b: Element) -> Element:
    if a == b:
        return a
    free = a.free | b.free
    # An ordinary dtype adds nothing to a caller's free choice, and would keep the kernel's tests on it from folding.
    known = (a.stated | b.stated) - (_ORDINARY & free)
    weight = weight_of(each.choice or each for each in (a, b))
    choice = (
        Either(test, a, b, weight) if (a.stated or b.stated or a.choice or b.choice) and weight <= _CHOICES else None
    )
    return Element(known, free, ("dtype" if known else CALLERS, hash((a, b))), a.origin or b.origin, choice)


def picked(element: Element, facts: Facts) -> Element:
    """The dtype of the host's branch that was taken, where `facts` show which."""
    while (choice := element.choice) and (verdict := facts.decide(choice.test)) is not None:
        side = as_element(choice.first if verdict else choice.second)
        if not side.options & element.options:
            break
        known, free = side.stated & element.options, side.free & element.options
        element = replace(side, stated=known, free=free, origin=side.origin or element.origin)
    return element


def narrowed(element: Element, facts: Facts) -> Element:
    """What is left of a dtype once the asserts and branches on it are counted."""
    domain = _domain(element.subject, facts)
    if domain is None or not domain & element.options:
        return element
    known, free = element.stated & domain, element.free & domain
    if len(free) <= _FEW_DTYPES and free not in _FAMILIES:
        known, free = known | free, frozenset()
    return replace(element, stated=known, free=free)


def _domain(subject: Hashable, facts: Facts) -> frozenset[DType] | None:
    """What tests allow a dtype to be: its own, and those on dtypes that are known to equal it."""
    links = [each.subjects for each, held in facts.domains.items() if type(each) is SameDType and False not in held]
    equal = {subject}
    while joined := [each for each in links if not equal.isdisjoint(each) and not each <= equal]:
        equal.update(*joined)
    domains = [facts.domains[each] for each in equal if each in facts.domains]
    for either in (each.args for each in facts.conditions if each.kind == "or" and len(each.args) == 2):
        for test, other in (either, either[::-1]):
            # `bias is None or bias.dtype == ...` holds for the tensor wherever there is one.
            if test.kind == "in" and test.args[0] == subject and other == _is_absent(subject):
                domains.append(test.args[1])
    return frozenset.intersection(*domains) if domains else None


def _is_absent(subject: Hashable) -> Cond | None:
    """That the unknown value whose dtype this is, is None."""
    return is_none(Opaque(subject[1])) if isinstance(subject, tuple) and len(subject) == 2 else None


def extent(tensor: Tensor, axis: int) -> Expr:
    if tensor.shape is not None and -len(tensor.shape) <= axis < len(tensor.shape):
        return tensor.shape[axis]
    return atom("dim", tensor.key, axis, f"{tensor.label}.shape[{axis}]")


def element_count(tensor: Tensor) -> Expr:
    if tensor.shape is not None:
        return product(tensor.shape)
    return atom("dim", tensor.key, None, f"{tensor.label}.numel()")


def rank(tensor: Tensor) -> Expr:
    return symbol(Rank(tensor.key), f"{tensor.label}.dim()")


def stride(tensor: Tensor, axis: int) -> Expr:
    return symbol(Stride(tensor.key, axis, tensor.shape), f"{tensor.label}.stride()")


def as_extents(value: HostValue) -> tuple[Expr, ...] | None:
    if isinstance(value, Shape):
        return value.tensor.shape
    return tuple(map(as_expr, value.items)) if isinstance(value, Items) else None


def is_number(value: HostValue | None) -> bool:
    """What is computed from unknown values, or compares them, may be a tensor."""
    if isinstance(value, Int):
        return all(each.kind not in ("symbol", "data", "apply") for each in value.expr.atoms())
    return isinstance(value, Float) or (isinstance(value, Const) and value != NONE)
