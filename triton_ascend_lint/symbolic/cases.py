"""Prove a condition case by case, where sizes are picked together: by a row of a table, a branch or a config."""

from __future__ import annotations

from typing import Any

from triton_ascend_lint.budget import PROOF_CASES
from triton_ascend_lint.symbolic.arithmetic import apply, next_power_of_2, select
from triton_ascend_lint.symbolic.conditions import Cond, all_of, any_of, compare, truth
from triton_ascend_lint.symbolic.expr import ZERO, Atom, Expr, lane, number, of_atom
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.symbolic.proofs import holds


def holds_in_every_case(cond: Cond, facts: Facts) -> bool:
    """Stronger than `holds` and dearer, so it is for the moment before a report."""
    pending = [(cond, facts)]
    for _ in range(PROOF_CASES):
        cond, facts = pending.pop()
        if not holds(cond, facts):
            cases = _split(cond, facts)
            if not cases:
                return False
            pending += ((_settled(cond, each), _restated(each)) for each in cases)
        if not pending:
            return True
    return False


def _split(cond: Cond, facts: Facts) -> list[Facts]:
    """By the widest choice that is the same in all lanes; none when there is no such choice."""
    choices = [each for each in cond.atoms() if each.kind == "select" and not each.args[0].axes]
    if choices:
        test = max(choices, key=lambda each: each.size).args[0]
        return [facts.assume(test), facts.assume(~test)] if facts.decide(test) is None else [facts]
    return next((facts.for_each_config(len(each.args[1])) for each in cond.atoms() if each.kind == "tuned"), [])


def _restated(facts: Facts) -> Facts:
    """The same facts, also in the terms that `_settled` leaves."""
    return facts.assume(*(_settled(each, facts) for each in facts.conditions))


def _settled(part: Any, facts: Facts) -> Any:
    """An expression or a condition, with every choice that the facts decide made and folded."""
    if isinstance(part, Expr):
        return part.substitute(lambda each: _settled_atom(each, facts))
    if not isinstance(part, Cond) or part.kind == "in":
        return part
    if part.kind in ("and", "or"):
        return (all_of if part.kind == "and" else any_of)(_settled(each, facts) for each in part.args)
    return compare(part.kind, _settled(part.args[0], facts), ZERO)


def _settled_atom(each: Atom, facts: Facts) -> Expr | None:
    kind = each.kind
    if kind == "tuned":
        value = facts.value(of_atom(each))
        return None if value is None else number(value)
    args = [_settled(arg, facts) for arg in each.args]
    if kind == "select":
        verdict = facts.decide(each.args[0])
        return select(args[0] if verdict is None else truth(verdict), *args[1:])
    if tuple(args) == each.args:
        return None
    if kind in ("floordiv", "cdiv", "mod", "min", "max"):
        return apply(kind + "imum" * (kind in ("min", "max")), *args)
    if kind == "lane":
        return lane(*args)
    return next_power_of_2(args[0]) if kind == "pow2" else of_atom(Atom(kind, tuple(args)))
