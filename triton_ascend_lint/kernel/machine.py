"""The state of the interpreter as it walks one kernel."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager

from triton_ascend_lint import budget
from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.merge import joined
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Named, Op, Trace, Value
from triton_ascend_lint.kernel.types import TypeRef
from triton_ascend_lint.kernel.values import literal, tuple_of
from triton_ascend_lint.signature.globals import Globals, JitFunction
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax.site import site_of
from triton_ascend_lint.words import words

Names = dict[str, Value]
Node = ast.expr | ast.stmt | ast.arg


class GaveUpError(Exception):
    """The kernel cannot be analysed to its end."""


class Activation:
    """One kernel or helper that is running."""

    def __init__(self, function: JitFunction, names: Names, outer_loops: int = 0) -> None:
        self.function = function
        self.names = names
        self.returns: list[tuple[Facts, Value]] = []
        #: How many loops were already open when it was called.
        self.outer_loops = outer_loops
        #: How many branches around the current statement have a test that may be a `constexpr`.
        self.open_tests = 0
        self.first_returned: Value | None = None
        self.returns_at_run_time = False
        #: The names that are annotated as `constexpr` and hold a run-time value, at least in the releases of a word.
        self.boxed: dict[str, tuple[Value, str]] = {}


class Machine:
    def __init__(self, trace: Trace, around: Globals, facts: Facts, record_names: bool) -> None:
        self.trace = trace
        self.around = around
        self.facts = facts
        self.frame = Activation(trace.kernel, {})
        self.loops: tuple[Op, ...] = ()
        self.calls: tuple[Op, ...] = ()
        #: How many run-time branches are open, in this function and in those that called it.
        self.branches = 0
        self.record_names = record_names
        #: For each loop, the variables that turned out not to advance by the same amount in every lane.
        self.irregular: dict[ast.stmt, set[str]] = {}
        self.globals: dict[tuple[object, str], Value] = {}
        #: Why the compiler cannot read one of them.
        self.unreadable: dict[tuple[object, str], str] = {}
        #: The tuples that were assigned to one name, which not every release can do.
        self.named_tuples: set[Value] = set()
        self.steps = 0

    @contextmanager
    def unreached(self, only: str = "") -> Iterator[None]:
        """For code that is compiled and never runs. Its operations are set aside, for the type checks alone."""
        ops, returns, facts = self.trace.ops, self.frame.returns, self.facts
        count, returned, aside = len(ops), len(returns), len(self.trace.unreached)
        try:
            yield
            self.trace.unreached += ops[count:]
            for op in self.trace.unreached[aside:] if only else ():
                op.only = only
        finally:
            del ops[count:], returns[returned:]
            self.facts = facts

    def step(self) -> None:
        self.steps += 1
        if self.steps > budget.STEPS.size:
            budget.STEPS.cut()
            raise GaveUpError(words("it takes more than the limit of {limit} steps", limit=f"{budget.STEPS.size:,}"))

    def begin(self, name: str, node: Node, args: Names, label: str = "") -> Op:
        """Record an operation. `finish` or `apply` gives it its result."""
        self.step()
        trace, kinds = self.trace, OPERATIONS[name].kinds
        op = Op(name, trace, kinds, self.frame.function, node, args, self.facts, self.loops, self.calls, len(trace.ops))
        op.label = label
        trace.ops.append(op)
        return op

    @staticmethod
    def finish(op: Op, result: Value) -> Value:
        """`result` must be a new value, which now belongs to `op`."""
        op.result, result.op, result.part = result, op, 0
        for part, value in enumerate(result.items or ()):
            value.op, value.part = op, part
        return result

    def apply(self, op: Op) -> Value:
        """Do what an operation's description says."""
        described = OPERATIONS[op.name]
        assert described.result
        if described.assumes:
            self.facts = self.facts.assume(described.assumes(op))
        return self.finish(op, described.result(op))

    def record(self, name: str, node: Node, args: Names, result: Value, label: str = "") -> Value:
        return self.finish(self.begin(name, node, args, label), result)

    def suspect(self, name: str, node: Node, args: Names, label: str = "") -> None:
        """Record what the compiler may refuse. It does no work, so only the checks see it."""
        with self.unreached():
            self.record(name, node, args, literal(None), label)

    def merge(self, node: Node, test: Cond, a: Value, b: Value, name: str = "") -> Value:
        """`a` where `test` holds and `b` elsewhere."""
        if a is b:
            return a
        if a.items is not None and b.items is not None and len(a.items) == len(b.items):
            return tuple_of([self.merge(node, test, x, y, name) for x, y in zip(a.items, b.items, strict=True)])
        return self.record("merge", node, {"x": a, "y": b}, joined(test, a, b), name)

    def note_name(self, name: str, node: ast.expr | ast.arg, value: Value, is_assignment: bool) -> None:
        if self.record_names:
            function = self.frame.function
            site = site_of(function.module.source, node)
            self.trace.names.append(Named(name, site, value, self.facts, function.name, is_assignment))

    def note_guess(self, *tested: object) -> None:
        """A test of these dtypes may have been decided by a guess."""
        if self.trace.unguessed is None and any(isinstance(each, TypeRef) and each.types.is_guess for each in tested):
            self.trace.unguessed = len(self.trace.ops)


def under(value: Value, facts: Facts) -> Value:
    """A value as it is where `facts` hold: a later test of the same flag undoes the merge that it caused."""
    # One test can rule out every earlier branch of a long chain, and undoing them all would take quadratic time.
    for _ in range(budget.NEARBY):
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
