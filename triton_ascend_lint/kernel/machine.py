"""The state of the interpreter as it walks one kernel."""

from __future__ import annotations

import ast

from triton_ascend_lint.host.scope import Scope
from triton_ascend_lint.host.values import Kernel
from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.trace import Named, Op, Trace
from triton_ascend_lint.kernel.values import TypeRef, Value
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax.limits import MAX_KERNEL_STEPS
from triton_ascend_lint.syntax.site import site_of
from triton_ascend_lint.target.platforms import Release

Names = dict[str, Value]
# One test can rule out every earlier branch of a long chain, and undoing them all would take quadratic time.
_MAX_UNDONE = 48


class GaveUpError(Exception):
    """The kernel is past a limit."""


class Activation:
    """One kernel or helper that is running."""

    def __init__(self, function: Kernel, names: Names) -> None:
        self.function = function
        self.scope: Scope = function.scope
        self.source = function.scope.module.source
        self.names = names
        self.returns: list[tuple[Facts, Value]] = []
        #: How many loops were already open when it was called.
        self.outer_loops = 0


class Machine:
    def __init__(self, trace: Trace, release: Release, facts: Facts, record_names: bool) -> None:
        self.trace = trace
        self.facts = facts
        self.frame = Activation(trace.kernel, {})
        self.loops: tuple[Op, ...] = ()
        self.calls: tuple[Op, ...] = ()
        self.record_names = record_names
        self.release = release
        #: The fields of `release` that made a difference. Releases that agree on them share the trace.
        self.features_used: set[str] = set()
        #: For each loop, the variables that turned out not to advance by the same amount in every lane.
        self.irregular: dict[ast.stmt, set[str]] = {}
        self.globals: dict[tuple[object, str], Value] = {}
        self._steps = 0

    def uses(self, feature: str) -> bool:
        self.features_used.add(feature)
        return bool(getattr(self.release, feature))

    def step(self) -> None:
        self._steps += 1
        if self._steps > MAX_KERNEL_STEPS:
            raise GaveUpError(f"it takes more than the limit of {MAX_KERNEL_STEPS:,} steps")

    def begin(self, name: str, node: ast.expr | ast.stmt | ast.arg, args: Names) -> Op:
        """Record an operation. `finish` gives it its result."""
        self.step()
        ops = self.trace.ops
        op = Op(name, self.trace, self.frame.source, node, args, self.facts, self.loops, self.calls, len(ops))
        op.function = self.frame.function
        ops.append(op)
        return op

    @staticmethod
    def finish(op: Op, result: Value) -> Value:
        """`result` must be a new value, which now belongs to `op`."""
        op.result = result
        for value in (result, *(result.items or ())):
            value.op = op
        return result

    def record(self, name: str, node: ast.expr | ast.stmt | ast.arg, args: Names, result: Value) -> Value:
        return self.finish(self.begin(name, node, args), result)

    def note_name(self, name: str, node: ast.expr | ast.arg, value: Value, is_assignment: bool) -> None:
        if self.record_names:
            site, function = site_of(self.frame.source, node), self.frame.function.node.name
            self.trace.names.append(Named(name, site, value, self.facts, function, is_assignment))


def under(value: Value, facts: Facts) -> Value:
    """A value as it is where `facts` hold: a later test of the same flag undoes the merge that it caused."""
    for _ in range(_MAX_UNDONE):
        if not value.gate or not facts.conditions or (verdict := facts.decide(value.gate[0])) is None:
            break
        value = value.gate[1] if verdict else value.gate[2]
    if facts.domains:
        reference = value.denotes if isinstance(value.denotes, TypeRef) else None
        before = reference.types if reference else value.types
        if (after := types.narrowed(before, facts)) is not before:
            value = value.copy()
            if reference:
                value.denotes = reference._replace(types=after)
            else:
                value.types = after
    return value
