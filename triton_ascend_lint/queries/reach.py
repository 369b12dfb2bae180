"""Ask a question about the flow of data once for a whole trace, so that many candidates still cost one pass."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from triton_ascend_lint.kernel.trace import Op, Value


def leading_to(values: Iterable[Value], through: Callable[[Op], Iterable[Value]]) -> set[Op]:
    """The operations whose result gets to one of `values`. `through` gives the operands that an operation passes on."""
    found: set[Op] = set()
    pending = list(values)
    while pending:
        op = pending.pop().op
        if op and op not in found:
            op.trace.ledger.spend()
            found.add(op)
            pending += through(op)
    return found


def following(ops: Iterable[Op], through: Callable[[Op], bool]) -> set[Op]:
    """`ops`, and the operations that their results get to by way of those that `through` accepts."""
    found = set(ops)
    pending = list(found)
    while pending:
        for user in pending.pop().users:
            if user not in found and through(user):
                user.trace.ledger.spend()
                found.add(user)
                pending.append(user)
    return found
