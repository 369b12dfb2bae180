"""Join the values of two host branches."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from triton_ascend_lint.budget import HOST_ALTERNATIVES
from triton_ascend_lint.signature.coerce import (
    as_cond,
    as_element,
    as_expr,
    as_tensor,
    either_element,
    is_none,
    narrowed,
    picked,
)
from triton_ascend_lint.signature.values import (
    NONE,
    Bool,
    Either,
    Element,
    HostValue,
    Int,
    Items,
    Opaque,
    Table,
    Tensor,
    sequence,
    table,
    weight_of,
)
from triton_ascend_lint.symbolic.arithmetic import select
from triton_ascend_lint.symbolic.conditions import Cond, opaque
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts


def under(value: HostValue, facts: Facts) -> HostValue:
    """A value as it is where `facts` hold."""
    while isinstance(value, Either) and (verdict := facts.decide(value.test)) is not None:
        value = value.first if verdict else value.second
    if isinstance(value, Element):
        return picked(narrowed(value, facts) if facts.domains else value, facts)
    if isinstance(value, Tensor) or (facts.domains and isinstance(value, Opaque)):
        tensor = as_tensor(value)
        element = picked(narrowed(tensor.element, facts) if facts.domains else tensor.element, facts)
        return value if element is tensor.element else replace(tensor, element=element)
    return value


def join(test: Cond, a: HostValue, b: HostValue) -> HostValue:
    """`a` where `test` holds, and `b` elsewhere."""
    if a is b or a == b or test.constant is not None:
        return b if test.constant is False else a
    kinds = {type(a), type(b)} - {Opaque}
    if kinds == {Int}:
        return Int(select(test, as_expr(a), as_expr(b)))
    if kinds == {Bool}:
        return Bool((test & as_cond(a)) | (~test & as_cond(b)))
    if kinds == {Element}:
        return either_element(test, as_element(a), as_element(b))
    if kinds == {Tensor}:
        a, b = _on_its_side(a, test), _on_its_side(b, ~test)
        if NONE not in (a, b):
            return _join_tensors(test, as_tensor(a), as_tensor(b))
    if isinstance(a, Items) and isinstance(b, Items) and len(a.items) == len(b.items):
        return sequence(join(test, x, y) for x, y in zip(a.items, b.items, strict=True))
    if isinstance(a, Table) and isinstance(b, Table):
        first, second = dict(a.pairs), dict(b.pairs)
        shared = {key: join(test, value, second[key]) for key, value in first.items() if key in second}
        return table(shared, a.complete and b.complete and first.keys() == second.keys())
    weight = weight_of((a, b))
    if not kinds or not HOST_ALTERNATIVES.allows(weight):
        return Opaque(hash((test, a, b)), getattr(a, "label", "?"))
    return Either(test, a, b, weight)


def join_all(values: Sequence[HostValue], key: Hashable) -> HostValue:
    """Any one of several values, with nothing to say which."""
    distinct = list(dict.fromkeys(values))
    if len(distinct) <= 1:
        return distinct[0] if distinct else Opaque(key)
    half = len(distinct) // 2
    return join(opaque("one of", key), join_all(distinct[:half], (key, 0)), join_all(distinct[half:], (key, 1)))


def _on_its_side(value: HostValue, test: Cond) -> HostValue:
    """An optional tensor, in the branch that left it as it was."""
    if not isinstance(value, Opaque):
        return value
    if test == is_none(value):
        return NONE
    tensor = as_tensor(value)
    return replace(tensor, element=narrowed(tensor.element, NO_FACTS.assume(test))) if test.kind == "or" else tensor


def _join_tensors(test: Cond, a: Tensor, b: Tensor) -> Tensor:
    element = either_element(test, a.element, b.element)
    if a.element.subject is not None and a.element.subject == b.element.subject:
        # Two narrowed views of one dtype.
        free = a.element.free | b.element.free
        element = Element(frozenset() if free else element.stated, element.options if free else free, a.element.subject)
    if (a.key, a.shape) == (b.key, b.shape):
        allocation = a.allocation if a.allocation == b.allocation else None
        return replace(a, element=element, allocation=allocation, is_cut=a.is_cut or b.is_cut)
    shape = None
    if a.shape is not None and b.shape is not None and len(a.shape) == len(b.shape):
        shape = tuple(select(test, x, y) for x, y in zip(a.shape, b.shape, strict=True))
    return Tensor(element, hash((a.key, b.key)), shape, a.label, is_cut=a.is_cut or b.is_cut)
