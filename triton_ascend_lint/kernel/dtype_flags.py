"""Tie a `constexpr` that the launch computes from a tensor's dtype to the kernel's own view of that dtype.

After `WIDEN=x.dtype == torch.float16`, the branch `if WIDEN:` then acts as `if x_ptr.dtype.element_ty == tl.float16:`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator

from triton_ascend_lint.kernel.merge import joined
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.types import Types, is_among
from triton_ascend_lint.signature import values as host
from triton_ascend_lint.signature.merge import under
from triton_ascend_lint.symbolic.conditions import among
from triton_ascend_lint.symbolic.expr import Expr, Term
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.dtypes import ALL, BY_TL_NAME, DType


def restated(
    given: host.HostValue,
    facts: Facts,
    types_of: Callable[[Hashable], Types | None],
    convert: Callable[[host.HostValue], Value],
) -> Value | None:
    """None unless the dtype of one pointer decides `given`. `types_of` finds the pointers that a host test is about."""
    subjects = set(_subjects(_test_in(given)))
    pointer = types_of(subject := subjects.pop()) if len(subjects) == 1 else None
    if pointer is None or any(len(each) != 1 for each in pointer.by_choice):
        return None
    cases = {each: _settled(given, facts.assume(among(subject, each, ALL))) for each in pointer.by_choice}
    outcomes = [(dtypes, value) for dtypes, value in cases.items() if value]
    if len(outcomes) < len(cases) or len(set(cases.values())) == 1:
        return None
    result = convert(outcomes.pop()[1])
    for dtypes, value in outcomes:
        result = joined(is_among(pointer, dtypes), convert(value), result)
    return result


def translated(given: host.HostValue) -> tuple[frozenset[DType], frozenset[DType]] | None:
    """The stated dtypes and the free ones, where a table or a chain of tests turns a caller's dtype into Triton's.

    Such a table lists every dtype, and so states none of them.
    """
    stated: set[DType | None] = set()
    free: set[DType | None] = set()
    pending = [(given, False)]
    while pending:
        value, is_free = pending.pop()
        if isinstance(value, host.Either):
            is_free = is_free or _translates(value)
            pending += ((value.first, is_free), (value.second, is_free))
        else:
            (free if is_free else stated).add(_dtype_of(value))
    if not free or None in stated | free:
        return None
    return frozenset(filter(None, stated)), frozenset(filter(None, free)) & host.CALLERS_DTYPES


def _translates(choice: host.Either) -> bool:
    if choice.test.kind != "in":
        return False
    subject, allowed, _ = choice.test.args
    return isinstance(subject, tuple) and subject[0] == host.CALLERS and allowed == {_dtype_of(choice.first)}


def _dtype_of(value: host.HostValue) -> DType | None:
    name = value.name if isinstance(value, host.External) else ""
    return BY_TL_NAME.get(name.rpartition(".")[2]) if name.startswith("triton.") else None


def _test_in(value: host.HostValue) -> Term | Expr | None:
    if isinstance(value, host.Either):
        return value.test
    return value.cond if isinstance(value, host.Bool) else value.expr if isinstance(value, host.Int) else None


def _subjects(term: object) -> Iterator[Hashable]:
    if isinstance(term, Term) and term.kind == "in":
        yield term.args[0]
    elif isinstance(term, (Term, Expr)):
        for each in term.args if isinstance(term, Term) else term.factors():
            yield from _subjects(each)


def _settled(value: host.HostValue, facts: Facts) -> host.HostValue | None:
    value = under(value, facts)
    if isinstance(value, (host.Bool, host.Int)):
        known = facts.decide(value.cond) if isinstance(value, host.Bool) else facts.value(value.expr)
        return None if known is None else host.literal(known)
    return None if isinstance(value, host.Either) else value
