"""Run the statements of one host function, forwards and once."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from triton_ascend_lint.budget import HOST_ITEMS
from triton_ascend_lint.host import divisors, expressions, operators, slicing
from triton_ascend_lint.host.frame import AS_PASSED, Frame, Names
from triton_ascend_lint.host.objects import Call, Function
from triton_ascend_lint.signature.coerce import as_expr, present, rank
from triton_ascend_lint.signature.merge import join, join_all, under
from triton_ascend_lint.signature.values import (
    NONE,
    External,
    HostValue,
    Int,
    Items,
    Opaque,
    Record,
    Shape,
    Table,
    Tensor,
    literal,
    table,
)
from triton_ascend_lint.symbolic.arithmetic import OPERATOR_NAMES
from triton_ascend_lint.symbolic.conditions import Cond, all_of, equal, opaque
from triton_ascend_lint.symbolic.expr import Expr, number
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import MUTATED, bound_names


def _as_if(subject: ast.expr, cases: list[ast.match_case]) -> list[ast.stmt] | None:
    """A `match` on plain values, as the `if` and `elif` that it means. None for any other."""
    chain: list[ast.stmt] = []
    for case in reversed(cases):
        pattern = case.pattern
        options = pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern]
        values = [each.value for each in options if isinstance(each, ast.MatchValue)]
        if case.guard is None and isinstance(pattern, ast.MatchAs) and not (pattern.name or pattern.pattern):
            chain = case.body
        elif case.guard is None and len(values) == len(options):
            test = ast.Compare(subject, [ast.In()], [ast.copy_location(ast.Tuple(values, ast.Load()), pattern)])
            chain = [ast.copy_location(ast.If(ast.copy_location(test, pattern), case.body, chain), pattern)]
        else:
            return None
    return chain


class Running(Frame):
    _iterations = 0
    #: What holds at each `break` and `continue` of the innermost loop.
    _jumps: Sequence[tuple[Names, Facts]] = ()
    _exits: Sequence[tuple[Facts, HostValue, Names]] = ()

    def value(self, node: ast.expr) -> HostValue:
        evaluate = expressions.EVALUATORS.get(type(node))
        return evaluate(self, node) if evaluate else self.unknown(node)

    def run_function(self, call: Call) -> None:
        """Afterwards `result`, `names` and `facts` are what holds whichever way it returned."""
        self.function, node = call.function, call.function.node
        containers = {name + AS_PASSED: each for name, each in call.arguments.items() if type(each) in (Items, Table)}
        self.names = {**call.arguments, **containers}
        self.sizes = self.world.sizes_in(self.scope, node)
        for arg in (arg for arg, _ in walk.parameters(node.args) if arg.arg in self.sizes) if self.sizes else ():
            self.names[arg.arg] = self.sized(self.sizes[arg.arg], self.names[arg.arg], self.site(arg))
        if isinstance(node, ast.Lambda):
            self.result = self.value(node.body)
            return
        entry = self.facts
        if self.run(node.body):
            self._exits = [*self._exits, (self.facts, NONE, self.names)]
        if not self._exits:
            self.result, self.facts = Opaque(self.key(node)), entry
            return
        *earlier, (last, self.result, self.names) = self._exits
        shared = [cond for cond in last.conditions if all(cond in facts.conditions for facts, _, _ in earlier)]
        self.facts = entry.assume(*shared)
        for facts, result, names in reversed(earlier):
            own = [cond for cond in facts.conditions if cond not in self.facts.conditions]
            test = all_of(own) if own else opaque("exit", self.anchor[0])
            self.result = join(test, result, self.result)
            for name in (name for name in names if "." in name):
                self.names[name] = join(test, names[name], self.names.get(name, names[name]))

    def run(self, body: list[ast.stmt]) -> bool:
        """Whether control can reach the end of the block."""
        skipped = self.part.skipped
        return all(type(each) is not ast.Return if each in skipped else self._statement(each) for each in body)

    def _statement(self, node: ast.stmt) -> bool:
        self.world.steps += 1
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            self._assignment(walk.targets(node), node.value)
        elif isinstance(node, ast.Expr):
            self.value(node.value)
            return not self._never_returns(node.value)
        elif isinstance(node, ast.AugAssign):
            old, operand = self.value(node.target), self.value(node.value)
            new = operators.binary(OPERATOR_NAMES[type(node.op)], old, operand, self.site(node.value))
            in_place = isinstance(old, Tensor) or (isinstance(old, Opaque) and isinstance(operand, Tensor))
            self.assign(node.target, old if in_place else new)
        elif isinstance(node, ast.If):
            return self._if(node)
        elif isinstance(node, ast.Match) and (chain := _as_if(node.subject, node.cases)):
            return self.run(chain)
        elif isinstance(node, ast.Return):
            result = self.value(node.value) if node.value else NONE
            self._exits = [*self._exits, (self.facts, under(result, self.facts), self.names)]
            return False
        elif isinstance(node, ast.Assert):
            test = self.condition(node.test)
            self.facts = self.facts.assume(test)
            return test.constant is not False
        elif isinstance(node, (ast.For, ast.While)):
            self._loop(node)
        elif isinstance(node, (ast.Break, ast.Continue)):
            self._jumps = [*self._jumps, (self.names, self.facts)]
        elif isinstance(node, ast.With):
            self._forget(bound_names(node), node)
            return self.run(node.body)
        elif isinstance(node, (walk.Definition, ast.Import, ast.ImportFrom)):
            self._define(node)
        elif isinstance(node, ast.Delete):
            self._forget_contents([walk.root_name(each) for each in node.targets if type(each) is not ast.Name], node)
        elif blocks := walk.blocks(node):
            return self._any_of(node, blocks)
        return not isinstance(node, (ast.Raise, ast.Break, ast.Continue))

    def _never_returns(self, node: ast.expr) -> bool:
        if not isinstance(node, ast.Call) or walk.last_name(node) not in ("exit", "skip"):
            return False
        callee = self.value(node.func)
        return isinstance(callee, External) and callee.name in ("sys.exit", "builtins.exit", "pytest.skip")

    def _define(self, node: walk.Definition | ast.Import | ast.ImportFrom) -> None:
        if self.function is None or isinstance(self.function.node, ast.Lambda):
            # At the top level the scope resolves these on demand; a name defined twice needs the one in force.
            if isinstance(node, walk.Definition):
                self.names[node.name] = self.world.definition(self.scope, node)
        elif isinstance(node, walk.Import):
            for name in bound_names(node):
                self.names[name] = self.world.imported(self.scope.module, node, name, guarded=True)
        else:
            inner = self.scope.child(self.function.node)
            made = self.world.definition(inner, node)
            self.names[node.name] = self.closure(inner, made.node) if isinstance(made, Function) else made

    def _assignment(self, targets: Sequence[ast.expr], written: ast.expr | None) -> None:
        if len(targets) == 1 and (pairs := walk.matched_around_star(targets[0], written)):
            for target, value in [(target, self.value(each)) for target, each in pairs]:
                self.assign(target, value)
            return
        value = self.value(written) if written else NONE
        for target in targets:
            self.assign(target, value, has_name=isinstance(written, (ast.Name, ast.Attribute)))

    def assign(self, target: ast.expr, value: HostValue, has_name: bool = False) -> None:
        """An unknown takes the target's name unless it has one, since as a number it would then be another."""
        if isinstance(target, ast.Name):
            value = Opaque(value.key, target.id) if isinstance(value, Opaque) and not has_name else value
            if target.id in self.sizes and self.names.get(target.id, NONE) == NONE:
                value = self.sized(self.sizes[target.id], value, self.site(target))
            self.names[target.id] = value
        elif isinstance(target, (ast.Tuple, ast.List)):
            self._unpack(target.elts, present(value))
        elif isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
            self.names[f"{target.value.id}.{target.attr}"] = value
        elif isinstance(target, ast.Subscript):
            container = self.names.get(ast.unparse(target.value)) if type(target.value) is not ast.Subscript else None
            if isinstance(container, Table):
                pairs = {**dict(container.pairs), self.value(target.slice): value}
                self.change(container, table(pairs, container.complete))
            else:
                self._forget_contents([walk.root_name(target)], target)

    def _unpack(self, targets: list[ast.expr], value: HostValue) -> None:
        after_star = False
        if isinstance(value, Shape) and not any(isinstance(each, ast.Starred) for each in targets):
            self.facts = self.facts.assume(equal(rank(value.tensor), number(len(targets))))
        for index, target in enumerate(targets):
            if isinstance(target, ast.Starred):
                after_star = True
                self.assign(target.value, self.unknown(target))
            elif isinstance(value, Tensor):
                row = Tensor(value.element, self.key(target), label=value.label, is_cut=True)
                self.assign(target, self.unknown(target) if value.may_be_sequence else row)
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
        # Names that share a container on both sides still share it afterwards.
        joined: dict[tuple[int, int], HostValue] = {}
        for name, value in first.items():
            if (other := second.get(name, value)) is not value:
                if (pair := (id(value), id(other))) not in joined:
                    joined[pair] = join(test, under(value, first_facts), under(other, second_facts))
                self.names[name] = joined[pair]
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

    def _forget_contents(self, names: list[str], node: ast.stmt | ast.expr) -> None:
        for name in names:
            if isinstance(old := self.names.get(name), (Items, Table, Record, Shape)):
                self.change(old, Opaque(hash((self.key(node), name)), name))

    def _forget_items(self, name: str, loop: ast.stmt) -> bool:
        """Keep the rest of a dict that a loop changes only by `name[key] = ...`. False for any other container."""
        old, inside = self.names[name], list(walk.statements([loop], into_definitions=True))
        items = [each for node in inside if type(node) is ast.Assign for each in node.targets]
        keys = [each.slice for each in items if type(each) is ast.Subscript and walk.last_name(each.value) == name]
        changes = sum(use[:2] == (name, MUTATED) for each in inside for use in self.scope.module.uses(each))
        if not isinstance(old, Table) or len(keys) != changes:
            return False
        written = {self.value(each) for each in keys}
        pairs = {key: Opaque(hash((self.key(loop), key))) if key in written else value for key, value in old.pairs}
        self.change(old, table(pairs, old.complete and written <= pairs.keys()))
        return True

    def _unrolled(self, node: ast.For) -> bool:
        """Run a loop once for each item. That pays only where it builds autotune configs."""
        source, facts = self.value(node.iter), self.facts
        if not isinstance(source, Items) or not HOST_ITEMS.allows(self._iterations + len(source.items)):
            return False
        self._iterations += len(source.items)
        for turn, item in enumerate(source.items):
            self.assign(node.target, item)
            with self.iteration(turn):
                self.run(node.body)
            self.facts = facts
        return True

    def _suppose_divisors(self, loop: ast.For | ast.While, before: Names) -> dict[str, list[Expr]]:
        """For each variable of a loop, the tested lengths that it divides at the start, and so may go on dividing."""
        lengths = dict.fromkeys(as_expr(self.value(each)) for each in divisors.tested_lengths(self.scope.module, loop))
        names = walk.assigned_names([loop]) if lengths else ()
        searched = {name: divisors.still_divided(lengths, before.get(name), self.facts) for name in names}
        for name, divided in searched.items():
            if divided and isinstance(before.get(name), Int):
                self.names[name] = divisors.divisor_of(divided, hash((self.key(loop), name)), name)
        return searched

    def _divisors_found(
        self, loop: ast.stmt, searched: dict[str, list[Expr]], ends: list[tuple[Names, Facts]], before: Names
    ) -> Names:
        """The variables that divide those lengths however an iteration ends."""
        found: Names = {}
        for name, divided in searched.items():
            for names, facts in ends:
                divided = divisors.still_divided(divided, names.get(name), facts)
            if divided and any(names.get(name, NONE) != NONE for names, _ in ends):
                key = hash((self.key(loop), name))
                divisor = divisors.divisor_of(divided, key, name)
                found[name] = join(opaque("found", key), divisor, NONE) if before.get(name) == NONE else divisor
        return found

    def _loop(self, node: ast.For | ast.While) -> None:
        """Numbers and containers that the body changes are unknown in it and after it. Tensors are joined."""
        module = self.scope.module
        breaks = any(isinstance(each, ast.Break) for each in walk.statements(node.body))
        if isinstance(node, ast.For) and not breaks and slicing.builds_configs(module, node) and self._unrolled(node):
            return
        before = dict(self.names)
        containers = [name for name, value in before.items() if isinstance(value, (Items, Table, Shape))]
        changing = [name for name in containers if name in module.words(node, MUTATED)]
        self._forget_contents([name for name in changing if not self._forget_items(name, node)], node)
        changed = [name for name in walk.assigned_names(node.body) if name in before]
        self._forget([name for name in changed if not isinstance(before[name], Tensor)], node)
        forgotten = {name: value for name, value in self.names.items() if value is not before[name]}
        searched = self._suppose_divisors(node, before)
        if isinstance(node, ast.For):
            source = self.value(node.iter)
            items = source.items if isinstance(source, Items) else ()
            for item in items if slicing.only_checks(node) else ():
                self.assign(node.target, item)
                self.run(node.body)
            element = (
                operators.item_of(source, self.unknown(node.iter)) if isinstance(source, (Shape, Tensor)) else None
            )
            element = element or divisors.picked_from(source, self.key(node))
            self.assign(node.target, element or join_all(items, self.key(node)))
        outer, self._jumps = self._jumps, ()
        self._branch(opaque("loop", self.key(node)), node.body, [ast.Pass()])
        ends, self._jumps = [(self.names, self.facts), *self._jumps], outer
        if isinstance(node, ast.For) and isinstance(node.target, ast.Name) and breaks:
            # Without a `break` the variable keeps the last item, unless an `else` deals with that.
            last = items[-1] if items and not node.orelse else NONE
            ends[0] = ({**self.names, node.target.id: last}, self.facts)
        self.names.update({**forgotten, **self._divisors_found(node, searched, ends, before)})
        if node.orelse:
            self._branch(opaque("exhausted", self.key(node)), node.orelse, [])
        if isinstance(node, ast.While) and not breaks:
            self.facts = self.facts.assume(~self.condition(node.test))
