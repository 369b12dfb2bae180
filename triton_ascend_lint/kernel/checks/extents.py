"""Find the launch, the autotune config or the sizes under which two extents differ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.symbolic.examples import leaves
from triton_ascend_lint.symbolic.expr import Expr
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts

#: Tried for the sizes that nothing fixes: all alike, and then all different.
_EXAMPLES = ((64, 64, 64, 64), (128, 128, 128, 128), (64, 32, 16, 128), (32, 64, 128, 16))


class Clash(NamedTuple):
    #: What holds in the case that shows it.
    facts: Facts
    extents: frozenset[Expr]
    #: False when only some of the sizes that the source allows make the two differ.
    is_certain: bool


def clash(op: Op, pairs: Iterable[tuple[Expr, Expr]], stretching: str = "") -> Clash | None:
    """The first pair that can differ. `stretching` is "both" or "first", for the extents that may also be 1."""
    found = None
    for a, b in pairs:
        if a == b or (stretching and a.constant == 1) or (stretching == "both" and b.constant == 1):
            continue
        verdicts = []
        for facts, is_example in _cases(op, a, b):
            x, y = facts.value(a), facts.value(b)
            if x is not None and y is not None:
                differs = x != y and not (stretching and x == 1) and not (stretching == "both" and y == 1)
                if differs and not is_example:
                    return Clash(facts, frozenset((a, b)), True)
                verdicts.append(differs)
        if any(verdicts):
            found = found or Clash(op.facts, frozenset((a, b)), _is_shown(op, a, b, all(verdicts)))
    return found


def _is_shown(op: Op, a: Expr, b: Expr, always: bool) -> bool:
    """`B` and `2 * B` always differ, and a fixed size differs from the length of some input."""
    first, second = (leaves(each, "dim", "symbol") for each in (a, b))
    if len({*first, *second}) > 1:
        return False
    return always if first and second else (first or second)[0].kind == "dim"


def value_below(op: Op, extent: Expr, least: int) -> int | None:
    """A value that its launch or an autotune config gives an extent, and that is less than `least`."""
    if op.facts.bounds(extent)[0] >= least:
        return None
    cases = _configs(op, extent) if leaves(extent, "tuned") else [(op.facts, NO_FACTS)]
    values = (facts.value(extent) for facts, _ in cases)
    return next((each for each in values if each is not None and each < least), None)


def _configs(op: Op, *extents: Expr) -> Iterator[tuple[Facts, Facts]]:
    """What holds under each config that can reach an operation, and that config by itself."""
    count = len(op.trace.tuning.configs) if any(leaves(each, "tuned") for each in extents) else 0
    for facts, alone in zip(op.facts.for_each_config(count), NO_FACTS.for_each_config(count), strict=True):
        op.trace.ledger.spend()
        if not count or _allows(op, alone):
            yield facts, alone


def _cases(op: Op, a: Expr, b: Expr) -> Iterator[tuple[Facts, bool]]:
    free = list(dict.fromkeys([*leaves(a, "dim", "symbol"), *leaves(b, "dim", "symbol")]))
    for facts, alone in _configs(op, a, b):
        if facts.value(a) is not None and facts.value(b) is not None:
            yield facts, False
            continue
        unfixed = [each for each in free if facts.value(Expr({(each,): 1})) is None]
        for example in _EXAMPLES if 0 < len(unfixed) <= len(_EXAMPLES[0]) else ():
            values = dict(zip(unfixed, example, strict=False))
            if _allows(op, alone.pinned(values)):
                yield facts.pinned(values), True


def _allows(op: Op, case: Facts) -> bool:
    return not any(case.decide(each) is False for each in op.facts.conditions)
