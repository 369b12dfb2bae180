"""The dtype of a value: known, one of several, the caller's, or unknown with a reason.

A pointer whose dtype the caller picks is followed for three choices at once: fp16, bf16 and fp32. Every value
holds its dtypes under each choice, so one pass over a kernel answers for all three.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from triton_ascend_lint.symbolic.conditions import Cond, among, opaque, truth
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target import dtypes
from triton_ascend_lint.target.dtypes import BF16, FP16, FP32, INT32, INT64, NUMBER, DType
from triton_ascend_lint.words import words

FLOAT_CHOICES = (FP16, BF16, FP32)
INTEGER_CHOICES = (INT32, INT64, INT32)
_EVERY_CHOICE = frozenset(range(3))
_NOTHING: frozenset[str] = frozenset()


class Types(NamedTuple):
    #: The dtypes under each choice. A choice that cannot reach the value has none.
    by_choice: tuple[frozenset[DType], ...]
    #: The pointer parameters that make the choices differ.
    varies_with: frozenset[str] = _NOTHING
    #: Those of them whose dtype nothing in the source states.
    callers: frozenset[str] = _NOTHING
    #: Why the dtype is unknown; empty when it is not.
    reason: str = ""

    @property
    def possible(self) -> frozenset[DType]:
        """Every dtype that the value can have. Empty when unknown."""
        first, second, third = self.by_choice
        return first if first is second is third else first | second | third

    @property
    def stated(self) -> frozenset[DType]:
        """The dtypes that the kernel, a launch or a declaration gives it, whatever a caller picks."""
        first, second, third = self.by_choice
        return first & second & third if self.callers else self.possible

    @property
    def only(self) -> DType | None:
        """The dtype, when there is exactly one and no caller has a say."""
        possible = self.possible
        return min(possible) if len(possible) == 1 and not self.callers else None

    @property
    def is_guess(self) -> bool:
        """Whether it is unknown, the caller's, or that of a scalar which may be an integer or a float."""
        return bool(self.reason or self.callers or NUMBER in self.possible)

    @property
    def may_be_integer(self) -> bool:
        """Whether it is an integer, or a scalar argument that nothing shows to be a float."""
        return self.within(dtypes.INTEGERS | {NUMBER})

    def within(self, allowed: frozenset[DType] | set[DType]) -> bool:
        """Whether the dtype is known and can only be one of these."""
        return not self.reason and self.possible <= allowed

    def cases(self, other: Types) -> list[tuple[frozenset[DType], frozenset[DType]]]:
        """The dtypes of two values under each choice that a caller or a launch has."""
        return list(zip(self.by_choice, other.by_choice, strict=True))

    def pairs(self, other: Types) -> Iterator[tuple[DType, DType]]:
        """The dtypes that two values can have together."""
        for mine, theirs in self.cases(other):
            yield from ((a, b) for a in sorted(mine) for b in sorted(theirs))

    def names(self) -> list[DType]:
        possible = self.possible
        return dtypes.in_order(possible - {NUMBER} | {INT32, FP32} if NUMBER in possible else possible)

    def __str__(self) -> str:
        if self.reason:
            return f"unknown ({self.reason})"
        listed = " | ".join(self.names())
        return f"the dtype of {', '.join(sorted(self.callers))} ({listed})" if self.callers else listed


class TypeRef(NamedTuple):
    """A dtype used as a value, as in `x.to(y.dtype)`."""

    types: Types
    is_pointer: bool = False
    #: Whether it is the `.type` of a tensor, whose `.element_ty` is the tensor's dtype.
    is_block: bool = False


class TypeOfValue(TypeRef):
    """A dtype that is read from a value, as in `x.dtype`, and so is not a choice of its own."""

    __slots__ = ()


@cache
def known(dtype: DType) -> Types:
    return Types((frozenset({dtype}),) * 3)


def unknown(reason: str) -> Types:
    return Types((_NOTHING,) * 3, reason=reason)


def of_pointer(name: str, stated: frozenset[DType], free: frozenset[DType], choices: tuple[DType, ...]) -> Types:
    """The element type of a pointer parameter: the stated dtypes, and those that a caller is free to pick."""
    if picks := [each for each in choices if each in free]:
        by_choice = tuple(stated | {each if each in free else picks[-1]} for each in choices)
        return _made(by_choice, frozenset({name}), frozenset({name}))
    if not stated:
        return unknown(words("the launch leaves its dtype open"))
    # Each stated dtype gets a choice of its own where it can, so that a test on it folds.
    rest = dtypes.in_order(stated - set(FLOAT_CHOICES))
    firsts = [
        each if each in stated else rest.pop(0) if rest else dtypes.in_order(stated)[-1] for each in FLOAT_CHOICES
    ]
    return _made(tuple(frozenset({each, *rest}) for each in firsts), frozenset({name}), _NOTHING)


def _made(by_choice: tuple[frozenset[DType], ...], varies_with: frozenset[str], callers: frozenset[str]) -> Types:
    if by_choice[0] == by_choice[1] == by_choice[2]:
        return (
            Types((by_choice[0],) * 3)
            if by_choice[0]
            else unknown(words("the operation does not compile for its operands"))
        )
    return Types(by_choice, varies_with, callers)


@lru_cache(maxsize=4096)
def mapped(types: Types, convert: Callable[..., DType], *options: Any) -> Types:
    """Apply `convert(*options, dtype)` to each dtype."""
    if types.reason:
        return types
    by_choice = tuple(frozenset(convert(*options, each) for each in choice) for choice in types.by_choice)
    return _made(by_choice, types.varies_with, types.callers)


@lru_cache(maxsize=4096)
def combined(a: Types, b: Types, convert: Callable[..., DType | None], *options: Any) -> Types:
    """Apply `convert(*options, x, y)` to each pair of dtypes."""
    if a.reason or b.reason:
        return a if a.reason else b
    by_choice = tuple(
        frozenset(filter(None, (convert(*options, x, y) for x in mine for y in theirs)))
        for mine, theirs in zip(a.by_choice, b.by_choice, strict=True)
    )
    return _made(by_choice, a.varies_with | b.varies_with, a.callers | b.callers)


def either(a: Types, b: Types) -> Types:
    if a == b or a.reason or b.reason:
        return a if a.reason else b
    by_choice = tuple(mine | theirs for mine, theirs in zip(a.by_choice, b.by_choice, strict=True))
    return _made(by_choice, a.varies_with | b.varies_with, a.callers | b.callers)


def branched(test: Cond, a: Types, b: Types) -> Types:
    """`a` where `test` holds and `b` elsewhere. A test of the caller's dtype keeps the choices apart."""
    if a == b or a.reason or b.reason or test.kind != "in" or not isinstance(test.args[0], _Choice):
        return either(a, b)
    subject, chosen, _ = test.args
    if any(each.varies_with - subject.varies_with for each in (a, b)):
        return either(a, b)
    by_choice = tuple((a if index in chosen else b).by_choice[index] for index in range(3))
    return _made(by_choice, subject.varies_with, subject.callers)


class _Choice(NamedTuple):
    """The subject of a condition on which choice holds."""

    varies_with: frozenset[str]
    callers: frozenset[str]


def is_among(types: Types, allowed: frozenset[DType]) -> Cond:
    possible = types.possible
    if types.reason or NUMBER in possible:
        return opaque("dtype", types, allowed)
    if possible <= allowed or not possible & allowed:
        return truth(possible <= allowed)
    if all(each <= allowed or not each & allowed for each in types.by_choice):
        chosen = frozenset(index for index, each in enumerate(types.by_choice) if each & allowed)
        return among(_Choice(types.varies_with, types.callers), chosen, _EVERY_CHOICE)
    return among(types, allowed, possible)


def narrowed(types: Types, facts: Facts) -> Types:
    """What is left of a dtype in a branch that has tested it."""
    stages, pending = [types], dict(facts.domains)
    # The test of an `elif`, or the right of an `or`, is about what the tests before it have left.
    while subject := next((each for each in pending if each in stages or _is_choice_of(each, types)), None):
        domain, before = pending.pop(subject), stages[-1].by_choice
        if isinstance(subject, _Choice):
            by_choice = tuple(each if index in domain else _NOTHING for index, each in enumerate(before))
        else:
            by_choice = tuple(each & domain for each in before)
        if by_choice != before:
            stages.append(_made(by_choice, types.varies_with, types.callers))
    return stages[-1]


def _is_choice_of(subject: object, types: Types) -> bool:
    return isinstance(subject, _Choice) and not subject.varies_with.isdisjoint(types.varies_with)
