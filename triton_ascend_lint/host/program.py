"""The modules that the analysis of one file reaches, and the runs of their functions.

Each checked file gets a fresh `Program`, so that its findings never depend on what was checked before it.
"""

from __future__ import annotations

import ast
import weakref
from collections.abc import Hashable
from dataclasses import replace

from triton_ascend_lint import budget
from triton_ascend_lint.host import torch_rules
from triton_ascend_lint.host.attributes import bases_of
from triton_ascend_lint.host.frame import Frame, World
from triton_ascend_lint.host.names import Names
from triton_ascend_lint.host.objects import (
    Call,
    Class,
    Function,
    Instance,
    Kernel,
    Launcher,
    Partial,
    kernels_in,
    outside_key,
)
from triton_ascend_lint.host.slicing import WHOLE, Slice
from triton_ascend_lint.host.statements import Running
from triton_ascend_lint.host.tuning import tuning_of
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.signature.coerce import Defaulted
from triton_ascend_lint.signature.launch import Tuning
from triton_ascend_lint.signature.merge import join_all
from triton_ascend_lint.signature.sizes import Contradiction
from triton_ascend_lint.signature.values import (
    NONE,
    Bool,
    Either,
    Float,
    Handle,
    HostValue,
    Int,
    Items,
    KernelRef,
    Opaque,
    Record,
    Table,
)
from triton_ascend_lint.symbolic.conditions import Cond, nonzero
from triton_ascend_lint.symbolic.expr import symbol
from triton_ascend_lint.symbolic.facts import NO_FACTS
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import BOUND
from triton_ascend_lint.syntax.comments import commented_sizes
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.scope import Scope
from triton_ascend_lint.syntax.sizes import Sizes

DEPTH = budget.HOST_DEPTH.size


class Program(Names):
    """`sizes` are those that hold in the whole project."""

    def __init__(self, project: Project, module: Module, sizes: Sizes) -> None:
        super().__init__(project, module)
        self._sizes = sizes
        self.stated: set[Cond] = set()
        self.contradictions: set[Contradiction] = set()
        self.closures: list[Frame] = []
        #: What each plain reference that was handed out stands for.
        self.kernels: dict[KernelRef, Kernel] = {}
        self.handles: dict[HostValue, HostValue] = {}
        # Frames refer back weakly, so that the program and its trees are freed as soon as it is dropped.
        self._world: World = weakref.proxy(self)
        self._runs: dict[Hashable, Frame] = {}
        self.steps = self._run_count = 0
        self._running: set[ast.AST] = set()

    def frame_at(self, scope: Scope, line: int) -> Running:
        """A frame for evaluating one statement of a scope by itself."""
        frame = Running(self._world, scope, NO_FACTS, DEPTH - 1, scope.module.anchor(line), before=line)
        frame.sizes = self.sizes_in(scope, scope.node)
        return frame

    def sizes_in(self, scope: Scope, function: ast.AST) -> Sizes:
        own = commented_sizes(scope.module).get(function)
        return {**self._sizes, **own} if own else self._sizes

    def run_top_level(self, scope: Scope) -> Frame:
        def run() -> Frame:
            frame = Running(self._world, scope, NO_FACTS, DEPTH, (scope.identity, 0))
            frame.sizes = self._sizes
            for statement in scope.node.body:
                frame.anchor = scope.module.anchor(statement.lineno)
                if not frame.run([statement]):
                    break
            return frame

        return self.once(scope.node, None, run)

    def run(self, call: Call, depth: int, part: Slice = WHOLE) -> Frame | None:
        """Interpret a function, or a part of it. None if it is not run.

        A function that calls itself gives an unknown there, as a `while` loop does, unless it is handed a kernel.
        """
        function, node, values = call.function, call.function.node, tuple(call.arguments.values())
        key = (function, values, tuple(call.facts.conditions), part)
        known = self._runs.get(key)
        if known and (known.depth >= depth or budget.HOST_DEPTH not in known.cuts):
            budget.repeat(known.cuts)
            return known
        is_again = node in self._running
        if is_again and not any(map(kernels_in, values)):
            return None
        if depth < DEPTH - 2 and not budget.HOST_STEPS.allows(self.steps):
            return None
        self._run_count += depth >= 0
        if not budget.HOST_DEPTH.allows(DEPTH - depth) or not budget.HOST_CALLS.allows(self._run_count):
            return None
        frame = Running(self._world, function.scope, call.facts, depth, (hash((function, values)), node.lineno))
        frame.part = part
        self._running.add(node)
        try:
            with budget.Ledger() as ledger:
                frame.run_function(call)
        finally:
            if not is_again:
                self._running.remove(node)
        self._runs[key], frame.cuts = frame, ledger.cuts
        return frame

    def tuning(self, kernel: Kernel) -> tuple[Tuning, dict[str, HostValue]]:
        return self.once(kernel, (Tuning(opaque=True), {}), lambda: tuning_of(self._world, kernel))

    def plain(self, value: HostValue) -> HostValue:
        """A value with a plain reference in the place of whatever holds code."""
        if isinstance(value, Kernel):
            return self.kernels.setdefault(value.ref, value).ref
        if isinstance(value, (Function, Class, Instance, Partial, Launcher)):
            self.handles[handle := Handle(hash((type(value).__name__, value)), getattr(value, "name", "?"))] = value
            return handle
        if isinstance(value, Items):
            return Items(tuple(map(self.plain, value.items)), value.weight)
        if isinstance(value, Either):
            return replace(value, first=self.plain(value.first), second=self.plain(value.second))
        if isinstance(value, Record):
            return Record(self._plain_table(value.fields))
        return self._plain_table(value) if isinstance(value, Table) else value

    def _plain_table(self, table: Table) -> Table:
        return Table(tuple((self.plain(k), self.plain(v)) for k, v in table.pairs), table.complete, table.weight)

    def instance_attribute(self, body: Scope, name: str) -> HostValue | None:
        """Whatever the methods of a class assign to `self.name`."""

        def assigned() -> HostValue | None:
            classes = (body, *bases_of(self._world, body))
            values = [value for each in classes for value in self._assigned_to_self(each, name)]
            # None alone is a placeholder that other code fills in.
            return join_all(values, (body.identity, name)) if any(value != NONE for value in values) else None

        return self.once((body.node, name), None, assigned)

    def _assigned_to_self(self, body: Scope, name: str) -> list[HostValue]:
        assigning = {node for each in body.module.mentions(name) if each.use.role == BOUND for node in each.chain}
        assigning.update(node for each in body.module.mentions("register_buffer") for node in each.chain)
        values = []
        for node in body.node.body:
            if node in assigning and isinstance(node, ast.FunctionDef) and node.args.args:
                method = self.definition(body, node)
                if isinstance(method, Function) and (frame := self.run(open_call(method), DEPTH - 2)):
                    values.append(frame.names.get(f"{node.args.args[0].arg}.{name}"))
        return [value for value in values if value is not None]


def _negative_number(node: ast.expr | None) -> int:
    """Zero for anything else."""
    is_negated = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)
    number = getattr(getattr(node, "operand", None), "value", None)
    return -number if is_negated and isinstance(number, int) else 0


def open_call(function: Function) -> Call:
    """A call whose arguments stand for whatever any caller passes."""
    signature, arguments = function.node.args, {}
    for arg, default in walk.parameters(signature):
        key: Hashable = outside_key(function, arg.arg)
        annotation = walk.last_name(arg.annotation)
        if negative := _negative_number(default):
            key = Defaulted(key, negative)
        given = type(default.value).__name__ if isinstance(default, ast.Constant) else ""
        kind = "" if given == "NoneType" else annotation or (given if given != "int" else "")
        unknown = symbol(key, arg.arg)
        typed = {"int": Int(unknown), "bool": Bool(nonzero(unknown)), "float": Float(key)}
        is_device = "device" in (annotation, walk.last_name(default))
        arguments[arg.arg] = typed.get(kind) or (torch_rules.device if is_device else Opaque)(key, arg.arg)
    for rest in filter(None, (signature.vararg, signature.kwarg)):
        arguments[rest.arg] = Opaque(hash((function, rest.arg)), rest.arg)
    return Call(function, arguments, NO_FACTS)
