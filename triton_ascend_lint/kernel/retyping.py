"""Record a `retype` where a loop or a run-time branch changes the type of a variable, which the compiler rejects."""

from __future__ import annotations

import ast

from triton_ascend_lint.kernel.certainty import differing_types, run_time_origin
from triton_ascend_lint.kernel.machine import Machine, Names, under
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.values import literal
from triton_ascend_lint.syntax import walk


class Retyping:
    def __init__(self, machine: Machine) -> None:
        self._m = machine
        #: Variables made in one branch or inside a loop. The compiler forgets them afterwards, so a later block
        #: may use the name for something else.
        self._expired: set[tuple[str, Value]] = set()

    def is_live(self, name: str, names: Names) -> bool:
        return name in names and (name, names[name]) not in self._expired

    def expire(self, name: str, names: Names) -> None:
        if name in names:
            self._expired.add((name, names[name]))

    def enter_loop(self, node: ast.For | ast.While, before: Names) -> None:
        """What was forgotten before a loop is not carried round it."""
        for name in walk.assigned_names(node.body) if self._expired else ():
            if not self.is_live(name, before):
                self.expire(name, self._m.frame.names)

    def check_branches(self, node: ast.If, test: Value, name: str, before: Value, after: Value) -> None:
        if not test.constexpr and _may_differ(before, after) and run_time_origin(test):
            self._check(node, name, before, after, "branch")

    def leave_loop(self, node: ast.For | ast.While, before: Names, at_end: Names, is_static: bool) -> None:
        m = self._m
        for name in walk.assigned_names(node.body):
            if not self.is_live(name, before):
                self.expire(name, m.frame.names)
            elif not is_static and name in at_end and _may_differ(before[name], at_end[name]):
                self._check(node, name, under(before[name], m.facts), at_end[name], "loop")

    def _check(self, block: ast.stmt, name: str, before: Value, after: Value, kind: str) -> None:
        if differing_types(before, after):
            assignments = (
                statement
                for statement in walk.statements([block])
                if any(each.id == name for target in walk.targets(statement) for each in walk.target_names(target))
            )
            *_, last = block, *assignments
            args = {"before": before, "after": after, "variable": literal(name)}
            self._m.record("retype", last, args, literal(None), kind)


def _may_differ(a: Value, b: Value) -> bool:
    return not (a.constexpr or b.constexpr) and (a.types != b.types or a.shape != b.shape)
