"""Walk a kernel's statements as Triton's code generator does."""

from __future__ import annotations

import ast
from collections.abc import Callable

from triton_ascend_lint.budget import HELPER_DEPTH, UNROLLED_DEPTH, UNROLLED_STEPS
from triton_ascend_lint.kernel import helper_calls, scoping, types, wrapping
from triton_ascend_lint.kernel.calls import Arguments
from triton_ascend_lint.kernel.expressions import Expressions
from triton_ascend_lint.kernel.loops import run_loop
from triton_ascend_lint.kernel.machine import Activation, Machine, Names, under
from triton_ascend_lint.kernel.ops.elementwise import promoted
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.kernel.values import literal, tuple_of, unknown_value
from triton_ascend_lint.signature import values as host
from triton_ascend_lint.signature.globals import JitFunction
from triton_ascend_lint.signature.sizes import sized
from triton_ascend_lint.symbolic.arithmetic import OPERATOR_NAMES
from triton_ascend_lint.symbolic.conditions import Cond, all_of, any_of, less, opaque
from triton_ascend_lint.symbolic.expr import atom
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import bound_names
from triton_ascend_lint.syntax.site import site_of
from triton_ascend_lint.syntax.sizes import Size
from triton_ascend_lint.target.dtypes import INT32, INTEGERS
from triton_ascend_lint.words import words

_UNSUPPORTED: dict[type, str] = {
    ast.Try: "try",
    ast.Import: "import",
    ast.ImportFrom: "import",
    ast.FunctionDef: "def",
    ast.ClassDef: "class",
    ast.Global: "global",
}


class Interpreter(Expressions):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        #: The helpers whose calls of themselves have already gone too deep.
        self._bottomless: set[JitFunction] = set()

    def run(self, body: list[ast.stmt]) -> bool:
        """Whether control can reach the end of the block."""
        m = self.m
        for index, node in enumerate(body):
            returned = len(m.frame.returns)
            if not self._statement(node):
                # Only a `return` in the block itself stops the compiler, so what follows `if FLAG: return` is compiled.
                if isinstance(node, ast.If) and len(m.frame.returns) > returned and body[index + 1 :]:
                    with m.unreached():
                        self.run(body[index + 1 :])
                return False
        return True

    def _statement(self, node: ast.stmt) -> bool:
        m = self.m
        m.step()
        if isinstance(node, ast.Assign):
            value = self._stored(self.value(node.value), node.value)
            for target in node.targets:
                self._assign(target, value)
            if value.items is not None and isinstance(node.targets[0], ast.Name):
                m.named_tuples.add(value)
            elif isinstance(value.constant, str):
                m.suspect("assigned_string", node, {})
            if len(node.targets) > 1:
                m.record("assign_chain", node, {}, literal(None))
        elif isinstance(node, ast.Expr):
            return not _fails_to_compile(self.value(node.value))
        elif isinstance(node, ast.AugAssign):
            a, b = self.value(node.target), self.value(node.value)
            value = self.operate(OPERATOR_NAMES[type(node.op)], a, b, node, (node.target, node.value))
            self._assign(node.target, self._stored(value, node.value))
        elif isinstance(node, ast.AnnAssign) and node.value:
            value = self.value(node.value)
            is_constexpr = walk.last_name(node.annotation) == "constexpr"
            if is_constexpr:
                wrapping.note_annotation(m, name := walk.last_name(node.target), value)
                if scoping.is_live(name, m.frame.names):
                    m.suspect("redefinition", node, {}, name)
            self._assign(node.target, value if is_constexpr else self._stored(value, node.value))
        elif isinstance(node, ast.If):
            return self._if(node)
        elif isinstance(node, ast.For):
            return self._for(node)
        elif isinstance(node, ast.While):
            self._while(node)
        elif isinstance(node, ast.With):
            for item in node.items:
                self.value(item.context_expr)
                if item.optional_vars:
                    self._assign(item.optional_vars, unknown_value(words("what a `with` gives")))
            return self.run(node.body)
        elif isinstance(node, ast.Assert):
            test = self.value(node.test).as_cond()
            m.facts = m.facts if test.axes else m.facts.assume(test)
        elif isinstance(node, (ast.Return, ast.Break, ast.Continue)):
            self._jump(node)
            return False
        elif type(node) in _UNSUPPORTED:
            m.suspect("unsupported", node, {}, _UNSUPPORTED[type(node)])
            for name in (name for each in walk.statements([node]) for name in bound_names(each)):
                scoping.bind(m.frame.names, name, unknown_value(words("a statement that does not compile")))
        # A `raise` stops the compile, so it marks a branch that is not meant to be taken.
        return not isinstance(node, ast.Raise)

    def _stored(self, value: Value, node: ast.expr) -> Value:
        if value.items is not None and isinstance(node, ast.Tuple) and len(node.elts) == len(value.items):
            return tuple_of([self._stored(*pair) for pair in zip(value.items, node.elts, strict=True)])
        return self.scalar(value, node)

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            size = self.m.frame.function.sizes.get(target.id)
            if (
                size
                and target.id not in self.m.frame.names
                and value.shape == ()
                and value.is_integral
                and not value.pointer
            ):
                self._hold_to(size, value, target)
            scoping.bind(self.m.frame.names, target.id, value)
            self.m.note_name(target.id, target, value, is_assignment=True)
        elif isinstance(target, (ast.Tuple, ast.List)):
            fits = value.items is not None and len(value.items) >= len(target.elts) and not _is_starred(target)
            self.use_as_tuple(value, target)
            if not fits and (value.items is not None or not value.types.reason) and not _is_starred(target):
                self._unpack_short(target, value)
                return
            reason = (value.items is None and value.types.reason) or words("a tuple of another length")
            for index, each in enumerate(target.elts):
                self._assign(each, value.items[index] if fits and value.items else unknown_value(reason))
        elif isinstance(target, ast.Starred):
            self._assign(target.value, value)
        elif isinstance(target, ast.Subscript):
            self.m.record("assign_item", target, {"input": self.value(target.value), "value": value}, literal(None))

    def _unpack_short(self, target: ast.Tuple | ast.List, value: Value) -> None:
        """Up to 3.2.2 the names that are left over stay as they were."""
        is_refused = self.m.trace.uses("unpacks_strictly")
        if is_refused:
            self.m.suspect("short_tuple", target, {"value": value})
        for index, each in enumerate(target.elts):
            if is_refused or index < len(value.parts):
                self._assign(
                    each, unknown_value(words("a tuple of another length")) if is_refused else value.parts[index]
                )

    def _hold_to(self, size: Size, value: Value, target: ast.Name) -> None:
        m = self.m
        site = site_of(m.frame.function.module.source, target)
        _, m.facts = sized(host.Int(value.as_expr()), size, m.facts, site, m.trace.contradictions)

    def _jump(self, node: ast.Return | ast.Break | ast.Continue) -> None:
        m, result = self.m, literal(None)
        if isinstance(node, ast.Return) and node.value:
            result = self._stored(self.value(node.value), node.value)
        # A `static_range` is unrolled, so to a `return` it is no loop.
        loops = m.loops[m.frame.outer_loops :]
        if any(each.label != "static_range" or not isinstance(node, ast.Return) for each in loops):
            m.record("jump", node, {}, literal(None), type(node).__name__.lower())
        if isinstance(node, ast.Return):
            m.frame.returns.append((m.facts, result))
            if not m.frame.open_tests:
                m.frame.first_returned = m.frame.first_returned or result
                scoping.keep_type(m, node, "", m.frame.first_returned, result, "return")

    def _if(self, node: ast.If) -> bool:
        m = self.m
        test, branch = self.condition(node.test)
        if test.constant is not None and branch is None:
            if self.eager_test is node.test:
                self._run_eagerly(node.orelse if test.constant else node.body)
            return self.run(node.body if test.constant else node.orelse)
        names, facts, sides, ends = m.frame.names, m.facts, [], []
        returned, returns = len(m.frame.returns), False
        m.frame.open_tests += branch is None
        m.branches += branch is not None
        for assumed, block in ((test, node.body), (~test, node.orelse)):
            m.frame.names = names.copy()
            if assumed.constant is False:
                m.facts = facts
                with m.unreached():
                    returns |= not self.run(block)
            else:
                m.facts = facts.assume(assumed)
                if self.run(block):
                    ends.append((m.frame.names, m.facts))
            sides.append(m.frame.names)
        m.frame.open_tests -= branch is None
        m.branches -= branch is not None
        if branch and (returns or len(m.frame.returns) > returned) and not m.frame.open_tests:
            m.frame.returns_at_run_time = True
        if len(ends) == 2:
            m.facts = facts
            if len(m.frame.returns) > returned:
                # What a `return` on either side has ruled out stays ruled out.
                m.facts = facts.assume(any_of(all_of(_added(end, facts)) for _, end in ends))
            m.frame.names = self._joined(node, test, ends[0], ends[1])
        else:
            m.frame.names, m.facts = (ends[0][0].copy(), ends[0][1]) if ends else ({**sides[0], **sides[1]}, facts)
        if branch or len(ends) == 2:
            scoping.leave_branches(m, node, branch, names, sides)
        return bool(ends)

    def _run_eagerly(self, block: list[ast.stmt]) -> None:
        """The side that a constant in an `and` or an `or` rules out, which releases up to 3.2.2 still compile."""
        frame = self.m.frame
        names, frame.names = frame.names, frame.names.copy()
        frame.open_tests += 1
        with self.m.unreached("eager-booleans"):
            self.run(block)
        frame.open_tests -= 1
        frame.names = names

    def _joined(self, node: ast.If, test: Cond, *ends: tuple[Names, Facts]) -> Names:
        (first, first_facts), (second, second_facts) = ends
        m, names = self.m, second.copy()
        for name in walk.assigned_names([node]):
            if name in first and names.setdefault(name, first[name]) is not first[name]:
                a, b = under(first[name], first_facts), under(second[name], second_facts)
                # A value that has ended on one side is not the variable's there.
                is_ended = [scoping.ended_by(name, each) is not None for each in (first, second)]
                names[name] = (
                    m.merge(node.test, test, a, b, name) if is_ended[0] == is_ended[1] else (a, b)[is_ended[0]]
                )
        return names

    def _for(self, node: ast.For) -> bool:
        m, loop = self.m, self._range(node.iter)
        start, stop, step = (loop.args[name].as_expr() for name in ("start", "stop", "step"))
        first, last, stride = (m.facts.value(each) for each in (start, stop, step))
        steps = range(first, last, stride) if first is not None and last is not None and stride else None
        is_static, is_empty = loop.label == "static_range", steps is not None and not steps
        if is_empty and is_static:
            return True
        outer, alive = m.loops, True
        m.loops = (*outer, loop)

        def body() -> None:
            self._assign(node.target, loop.result)
            if m.facts.bounds(step)[1] > 0 and not is_empty:
                m.facts = m.facts.assume(less(loop.result.as_expr(), stop))
            self.run(node.body)

        if is_static and steps and not steps[UNROLLED_STEPS:] and len(outer) < UNROLLED_DEPTH:
            for index in steps:
                self._assign(node.target, literal(index))
                if not (alive := self.run(node.body)):
                    break
        elif is_empty:
            names = m.frame.names
            with m.unreached():
                self._loop(node, loop, body)
            m.frame.names = names
            self._assign(node.target, loop.result)
        else:
            self._loop(node, loop, body)
        m.loops = outer
        return alive

    def _loop(self, node: ast.For | ast.While, loop: Op, body: Callable[[], None]) -> None:
        m = self.m
        before = at_end = m.frame.names

        def once() -> None:
            nonlocal at_end
            body()
            at_end = m.frame.names.copy()

        run_loop(m, node, once)
        scoping.leave_loop(m, node, loop, before, at_end)
        if node.orelse and loop.label != "static_range":
            m.suspect("unsupported", node.orelse[0], {}, "else")

    def _range(self, node: ast.expr) -> Op:
        """Record a `loop`, whose result is its variable."""
        m, kind = self.m, ""
        given: list[tuple[Value, ast.expr]] = []
        called_as = ""
        if isinstance(node, ast.Call) and isinstance(callee := self.value(node.func).denotes, host.External):
            called_as, kind, arguments = callee.name, callee.name.rpartition(".")[2], self.arguments(node)
            given = arguments.positional + [
                arguments.keywords[n] for n in ("arg1", "arg2", "step") if n in arguments.keywords
            ]
        if kind not in OPERATIONS or Trait.LOOPS not in OPERATIONS[kind].kinds or not 1 <= len(given) <= 3:
            kind, given = "unknown", [(unknown_value(words("a loop over something that is not a range"), ()), node)]
        for bound, written in given if kind == "static_range" else ():
            wrapping.note_static_bound(m, bound, written)
        names = ("stop",) if len(given) == 1 else ("start", "stop", "step")
        bounds = {"start": literal(0), "stop": literal(0), "step": literal(1)}
        bounds.update(zip(names, (value for value, _ in given), strict=False))
        op = m.begin("loop", node, bounds)
        op.api, op.label = called_as, kind
        op.written = dict(zip(names, (written for _, written in given), strict=False))
        variable = Value(types.known(INT32), constexpr=kind == "static_range")
        for bound in bounds.values():
            if bound.types.within(INTEGERS) and not bound.constexpr:
                variable.types = promoted(variable, bound)
        variable.expr = atom("loop", op.index, *(each.as_expr() for each in bounds.values()))
        m.finish(op, variable if kind != "unknown" else bounds["stop"].copy())
        return op

    def _while(self, node: ast.While) -> None:
        m, outer = self.m, self.m.loops
        loop = m.begin("loop", node.test, {}, "while")
        m.finish(loop, literal(None))
        m.loops = (*outer, loop)

        def body() -> None:
            test, _ = self.condition(node.test, "while")
            if test.constant is not False:
                m.facts = m.facts.assume(test)
                self.run(node.body)

        self._loop(node, loop, body)
        m.loops = outer

    def call_helper(self, called: host.KernelRef, arguments: Arguments, node: ast.expr) -> Value:
        m = self.m
        helper = m.around.function(called)
        names = helper_calls.bound(m, helper, arguments, node)
        op = m.begin("call", node, dict(names), helper.name)
        op.result = unknown_value(words("a helper that calls itself"))
        earlier = next((each for each in reversed(m.calls) if each.node is node), None)
        if len(m.calls) >= HELPER_DEPTH.size:
            self._bottomless.update(each.function for each in (*m.calls, op))
        is_endless = helper in self._bottomless and any(each.function is helper for each in (*m.calls, op))
        if (
            is_endless
            or len(m.calls) >= HELPER_DEPTH.size
            or (earlier and not helper_calls.is_followed_again(earlier, op))
        ):
            HELPER_DEPTH.cut()
            return op.result
        caller, calls_before, facts = m.frame, m.calls, m.facts
        m.frame, m.calls = Activation(helper, names, len(m.loops)), (*m.calls, op)
        for arg, _ in walk.parameters(helper.node.args):
            m.note_name(arg.arg, arg, names[arg.arg], is_assignment=False)
        if self.run(helper.body):
            m.frame.returns.append((m.facts, literal(None)))
        returns, returns_at_run_time = m.frame.returns, m.frame.returns_at_run_time
        m.frame, m.calls = caller, calls_before
        m.facts = returns[0][0] if len(returns) == 1 else facts
        op.result = self._returned(returns, facts, node)
        if returns_at_run_time:
            args = {"result": op.result, "is_in_branch": literal(m.branches > 0)}
            m.suspect("early_return", node, args, helper.name)
        return op.result

    def _returned(self, returns: list[tuple[Facts, Value]], entry: Facts, node: ast.expr) -> Value:
        if not returns:
            return unknown_value(words("a helper that does not compile for its arguments"))
        result = under(returns[-1][1], returns[-1][0])
        for facts, value in reversed(returns[:-1]):
            own = _added(facts, entry)
            test = all_of(own) if own else opaque("return", len(self.m.trace.ops))
            result = self.m.merge(node, test, under(value, facts), result)
        return result


class ObservedInterpreter(Interpreter):
    """Also keeps the value of every expression, for rules that visit the syntax."""

    def value(self, node: ast.expr) -> Value:
        value = super().value(node)
        if not isinstance(node, (ast.Name, ast.BinOp)):
            self.observe(node, value)
        return value

    def observe(self, node: ast.expr, value: Value) -> None:
        self.m.note_name("", node, value, is_assignment=False)


def _added(facts: Facts, before: Facts) -> list[Cond]:
    return [each for each in facts.conditions if each not in before.conditions]


def _is_starred(target: ast.Tuple | ast.List) -> bool:
    return any(isinstance(each, ast.Starred) for each in target.elts)


def _fails_to_compile(value: Value) -> bool:
    """A failing `static_assert` shows that the kernel is not meant for the dtypes or flags being tried."""
    op = value.op
    return op is not None and op.name == "static_assert" and op.facts.decide(op.operand.as_cond()) is False
