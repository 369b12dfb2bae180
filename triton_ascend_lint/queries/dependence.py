"""Which programs and iterations a value differs between, and which tests decide whether an operation runs."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.signature.coerce import present
from triton_ascend_lint.signature.values import HostValue

#: An axis of the grid, a `loop`, or None for what tal does not follow, which may differ everywhere.
Source = int | Op | None
_NOTHING: frozenset[Source] = frozenset()


def may_vary(value: Value, source: Source) -> bool:
    """False only when a value is sure to be the same in every program along an axis, or in every iteration."""
    found = sources_of([value])
    return source in found or None in found


def sources_of(values: Iterable[Value]) -> frozenset[Source]:
    return _NOTHING.union(*(_sources(each.op.trace).get(each.op, _NOTHING) for each in values if each.op))


@remembered
def _sources(trace: Trace) -> dict[Op, frozenset[Source]]:
    found: dict[Op, frozenset[Source]] = {}
    tests: dict[ast.AST, frozenset[Source]] = {}
    # What a loop carries is made later in the trace, and arrives in the second pass.
    for _ in range(2 if trace.find("carry") else 1):
        trace.ledger.spend(len(trace.ops))
        for op in trace.ops:
            own = _NOTHING
            for each in op.inputs:
                if each.op in found:
                    own = own | found[each.op] if own else found[each.op]
            if op.name == "program_id":
                axis = op.option("axis")
                own |= {axis if isinstance(axis, int) else None}
            elif op.name == "loop":
                own |= {op}
            elif op.name == "carry":
                own |= found[op.loops[-1]]
            elif op.name == "branch":
                tests[op.node] = own
            elif op.name == "merge":
                own |= tests[op.node] if op.node in tests else _sources_of_test(op)
            elif op.is_a(Trait.OPAQUE, Trait.WRITES):
                own |= {None}
            found[op] = own
    return found


def _sources_of_test(merge: Op) -> frozenset[Source]:
    """`a if test else b` has no `branch`. Which program ids its test reads shows in the condition itself."""
    atoms = merge.result.gate[0].atoms() if merge.result.gate else ()
    varying = (each for each in atoms if each.kind in ("pid", "loop", "data"))
    return frozenset(each.args[0] if each.kind == "pid" else None for each in varying)


def deciding_tests(op: Op) -> list[Op]:
    """The `branch` operations that must go one way for an operation to run, early returns included."""
    earlier = ((each, each.operand.as_cond()) for each in op.trace.find("branch") if each.index < op.index)
    return [each for each, test in earlier if each.facts.decide(test) is None and op.facts.decide(test) is not None]


def bases_of(access: Op) -> frozenset[str]:
    """The parameters whose buffers an access may touch."""
    pointer = access.args["pointer"].pointer
    return pointer.bases if pointer else frozenset()


def passed_to(access: Op) -> list[HostValue]:
    """What the launch passes for each of those parameters, where it shows that."""
    arguments = access.trace.launch.arguments if access.trace.launch else {}
    return [present(arguments[name].value) for name in bases_of(access) if name in arguments]
