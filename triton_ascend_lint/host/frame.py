"""Run the statements of one host function, forwards and once."""

from __future__ import annotations

import ast
import builtins
from typing import TYPE_CHECKING

from triton_ascend_lint.host import calls, expressions, operators
from triton_ascend_lint.host.coerce import as_cond, as_expr, present
from triton_ascend_lint.host.merge import join, join_all, under
from triton_ascend_lint.host.scope import AT_THE_END, Scope, bound_names
from triton_ascend_lint.host.values import (
    NONE,
    External,
    Function,
    HostValue,
    Int,
    Items,
    Kernel,
    Opaque,
    Shape,
    Table,
    Tensor,
    literal,
    table,
)
from triton_ascend_lint.symbolic.arithmetic import OPERATOR_NAMES
from triton_ascend_lint.symbolic.conditions import Cond, all_of, opaque, truth
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.site import Site, site_of

if TYPE_CHECKING:
    from triton_ascend_lint.host.launch import Launch

Names = dict[str, HostValue]
_NO_STATEMENTS: frozenset[ast.stmt] = frozenset()
_MAX_CHECKED_ITEMS = 16
_MAX_UNROLLED = 256


def _only_checks(statement: ast.stmt) -> bool:
    """A loop of such statements holds for each of its items afterwards."""
    raises = isinstance(statement, ast.If) and not statement.orelse and isinstance(statement.body[0], ast.Raise)
    return raises or isinstance(statement, ast.Assert)


class Frame:
    def __init__(
        self,
        scope: Scope,
        names: Names,
        facts: Facts,
        depth: int,
        seed: int,
        function: Function | None = None,
        before: int = AT_THE_END,
    ) -> None:
        self.scope: Scope = scope
        #: Local variables. An attribute that was assigned is held as `owner.attribute`.
        self.names = names
        self.facts = facts
        self.depth = depth
        self.result: HostValue = NONE
        self.launches: list[Launch] = []
        self.calls: list[calls.Call] = []
        #: Kernels handed to code that tal cannot follow.
        self.escaped: list[Kernel] = []
        #: Whether the statement now running is under `if __name__ == "__main__"`.
        self.in_script = False
        #: Statements that are not run, because nothing that is asked of this frame depends on them.
        self.skipped: frozenset[ast.stmt] = _NO_STATEMENTS
        #: Whether some call lay too deep to follow.
        self.was_cut_short = False
        self._iterations_left = _MAX_UNROLLED
        self._seed = seed
        self._function = function
        self._before = before
        self._exits: list[tuple[Facts, HostValue, Names]] = []

    def key(self, node: ast.expr | ast.stmt) -> int:
        return hash((self._seed, node.lineno, node.col_offset, node.end_lineno, node.end_col_offset))

    def site(self, node: ast.expr | ast.keyword) -> Site:
        return site_of(self.scope.module.source, node)

    def unknown(self, node: ast.expr) -> Opaque:
        return Opaque(self.key(node), walk.last_name(node) or "?")

    def value(self, node: ast.expr) -> HostValue:
        evaluate = expressions.EVALUATORS.get(type(node))
        return evaluate(self, node) if evaluate else self.unknown(node)

    def attribute(self, value: HostValue, name: str) -> HostValue:
        return expressions.attribute_of(self, value, name)

    def call_with(self, callee: HostValue, argument: HostValue, node: ast.Call) -> HostValue:
        return calls.call_with(self, callee, argument, node)

    def condition(self, node: ast.expr) -> Cond:
        test = as_cond(self.value(node))
        verdict = self.facts.decide(test)
        return test if verdict is None else truth(verdict)

    def read(self, name: str) -> HostValue:
        frame: Frame | None = self
        while frame:
            if name in frame.names:
                return under(frame.names[name], self.facts)
            frame = frame._function.closure if frame._function else None
        found = self.scope.lookup(name, self._before)
        if found is None:
            return External(f"builtins.{name}") if hasattr(builtins, name) and name[0] != "_" else Opaque(name, name)
        return found

    def run_function(self, node: ast.FunctionDef | ast.Lambda) -> None:
        """Afterwards `result`, `names` and `facts` are what holds whichever way it returned."""
        if isinstance(node, ast.Lambda):
            self.result = self.value(node.body)
            return
        entry = self.facts
        if self.run(node.body):
            self._exits.append((self.facts, NONE, self.names))
        if not self._exits:
            self.result, self.facts = Opaque(self.key(node)), entry
            return
        last, self.result, self.names = self._exits.pop()
        shared = [cond for cond in last.conditions if all(cond in facts.conditions for facts, _, _ in self._exits)]
        self.facts = entry.assume(*shared)
        for facts, result, names in reversed(self._exits):
            own = [cond for cond in facts.conditions if cond not in self.facts.conditions]
            test = all_of(own) if own else opaque("exit", self._seed)
            self.result = join(test, result, self.result)
            for name in (name for name in names if "." in name):
                self.names[name] = join(test, names[name], self.names.get(name, names[name]))

    def run(self, body: list[ast.stmt]) -> bool:
        """Whether control can reach the end of the block."""
        return all(self._statement(each) for each in body if each not in self.skipped)

    def _statement(self, node: ast.stmt) -> bool:
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            value = self.value(node.value) if node.value else NONE
            for target in walk.targets(node):
                self.assign(target, value)
        elif isinstance(node, ast.Expr):
            self.value(node.value)
        elif isinstance(node, ast.AugAssign):
            old, operand = self.value(node.target), self.value(node.value)
            new = operators.binary(OPERATOR_NAMES[type(node.op)], old, operand, self.site(node.value))
            in_place = isinstance(old, Tensor) or (isinstance(old, Opaque) and isinstance(operand, Tensor))
            self.assign(node.target, old if in_place else new)
        elif isinstance(node, ast.If):
            return self._if(node)
        elif isinstance(node, ast.Return):
            result = self.value(node.value) if node.value else NONE
            self._exits.append((self.facts, under(result, self.facts), self.names))
            return False
        elif isinstance(node, ast.Assert):
            test = self.condition(node.test)
            self.facts = self.facts.assume(test)
            return test.constant is not False
        elif isinstance(node, (ast.For, ast.While)):
            self._loop(node)
        elif isinstance(node, ast.With):
            self._forget(bound_names(node), node)
            return self.run(node.body)
        elif isinstance(node, (walk.Definition, ast.Import, ast.ImportFrom)):
            self._define(node)
        elif blocks := walk.blocks(node):
            return self._any_of(node, blocks)
        return not isinstance(node, (ast.Raise, ast.Break, ast.Continue))

    def _define(self, node: walk.Definition | ast.Import | ast.ImportFrom) -> None:
        if self._function is None or isinstance(self._function.node, ast.Lambda):
            # At the top level the scope resolves these on demand; a name defined twice needs the one in force.
            if isinstance(node, walk.Definition):
                self.names[node.name] = self.scope.definition(node)
            return
        inner = self._function.scope.child(self._function.node)
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for name in bound_names(node):
                self.names[name] = self.scope.program.imported(self.scope.module, node, name, guarded=True)
        else:
            made = inner.definition(node)
            self.names[node.name] = Function(inner, made.node, self) if isinstance(made, Function) else made

    def assign(self, target: ast.expr, value: HostValue) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = Opaque(value.key, target.id) if isinstance(value, Opaque) else value
        elif isinstance(target, (ast.Tuple, ast.List)):
            self._unpack(target.elts, present(value))
        elif isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
            self.names[f"{target.value.id}.{target.attr}"] = value
        elif isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
            container = self.names.get(target.value.id)
            if isinstance(container, Table):
                pairs = {**dict(container.pairs), self.value(target.slice): value}
                self.names[target.value.id] = table(pairs, container.complete)
            elif isinstance(container, Items):
                self.names[target.value.id] = self.unknown(target)

    def _unpack(self, targets: list[ast.expr], value: HostValue) -> None:
        after_star = False
        for index, target in enumerate(targets):
            if isinstance(target, ast.Starred):
                after_star = True
                self.assign(target.value, self.unknown(target))
            elif isinstance(value, Tensor):
                self.assign(target, Tensor(value.element, self.key(target), label=value.label))
            else:
                self.assign(target, operators.item_of(value, literal(index - len(targets) * after_star)))

    def _if(self, node: ast.If) -> bool:
        test = self.condition(node.test)
        if test.constant is not None:
            return self.run(node.body if test.constant else node.orelse)
        was_in_script = self.in_script
        self.in_script |= isinstance(node.test, ast.Compare) and walk.last_name(node.test.left) == "__name__"
        try:
            return self._branch(test, node.body, node.orelse)
        finally:
            self.in_script = was_in_script

    def _branch(self, test: Cond, body: list[ast.stmt], orelse: list[ast.stmt]) -> bool:
        names, facts = self.names, self.facts
        ends = []
        for assumed, block in ((test, body), (~test, orelse)):
            self.names, self.facts = dict(names), facts.assume(assumed)
            if self.run(block):
                ends.append((self.names, self.facts))
        if len(ends) < 2:
            self.names, self.facts = ends[0] if ends else (names, facts)
            return bool(ends)
        (first, first_facts), (second, second_facts) = ends
        # `if bias is not None: assert bias.dtype == ...` still says something afterwards.
        learnt = [each for each in first_facts.conditions if each.kind == "in"] if first_facts.domains else []
        kept = (~test | each for each in learnt if test.kind in ("eq", "ne") and each not in facts.conditions)
        self.names, self.facts = {**first, **second}, facts.assume(*kept)
        for name, value in first.items():
            if (other := second.get(name, value)) is not value:
                self.names[name] = join(test, under(value, first_facts), under(other, second_facts))
        return True

    def _any_of(self, node: ast.stmt, blocks: list[list[ast.stmt]]) -> bool:
        """`try` and `match`: any block may be the one that runs."""
        if isinstance(node, ast.Try):
            blocks = [node.body + node.orelse, *(handler.body for handler in node.handlers)]
        else:
            blocks = [*blocks, []]
        alive = self._branch(opaque("block", self.key(node)), blocks[0], blocks[-1]) if len(blocks) > 1 else None
        if alive is None:
            alive = self.run(blocks[0])
        for index, block in enumerate(blocks[1:-1]):
            alive |= self._branch(opaque("block", self.key(node), index), block, [])
        return self.run(getattr(node, "finalbody", [])) and alive

    def _forget(self, names: list[str], node: ast.stmt) -> None:
        for name in names:
            unknown, old = Opaque(hash((self.key(node), name)), name), self.names.get(name)
            self.names[name] = Int(as_expr(unknown)) if isinstance(old, Int) else unknown

    def _unrolled(self, node: ast.For) -> bool:
        """Run a loop once for each item. That pays only where it builds autotune configs."""
        source, facts = self.value(node.iter), self.facts
        if not isinstance(source, Items) or len(source.items) > self._iterations_left:
            return False
        self._iterations_left -= len(source.items)
        for item in source.items:
            self.assign(node.target, item)
            self.run(node.body)
            self.facts = facts
        return True

    def _loop(self, node: ast.For | ast.While) -> None:
        """Numbers and containers that the body changes are unknown in it and after it. Tensors are joined."""
        code = self.scope.module.code_of(node)
        if isinstance(node, ast.For) and "Config(" in code and "break" not in code and self._unrolled(node):
            return
        changed = [name for name in walk.assigned_names(node.body) if name in self.names]
        changed += [
            name
            for name, value in self.names.items()
            if isinstance(value, (Items, Table)) and (f"{name}.append" in code or f"{name}.update" in code)
        ]
        varying = [name for name in changed if not isinstance(self.names[name], Tensor)]
        self._forget(varying, node)
        forgotten = {name: self.names[name] for name in varying}
        if isinstance(node, ast.For):
            source = self.value(node.iter)
            items = source.items if isinstance(source, Items) else ()
            for item in items[:_MAX_CHECKED_ITEMS] if all(map(_only_checks, node.body)) else ():
                self.assign(node.target, item)
                self.run(node.body)
            element = (
                operators.item_of(source, self.unknown(node.iter)) if isinstance(source, (Shape, Tensor)) else None
            )
            self.assign(node.target, element or join_all(items, self.key(node)))
        self._branch(opaque("loop", self.key(node)), node.body, [ast.Pass()])
        self.names.update(forgotten)
        if isinstance(node, ast.While) and not any(isinstance(each, ast.Break) for each in walk.statements(node.body)):
            self.facts = self.facts.assume(~self.condition(node.test))
