"""The names of a module, class or enclosing function, each evaluated when it is first asked for."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from triton_ascend_lint.host.library import JIT
from triton_ascend_lint.host.merge import join
from triton_ascend_lint.host.values import (
    Class,
    External,
    Function,
    HostValue,
    Items,
    Kernel,
    ModuleRef,
    Opaque,
    Partial,
    Table,
    alternatives,
)
from triton_ascend_lint.symbolic.conditions import Cond, all_of, nonzero
from triton_ascend_lint.symbolic.expr import atom
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module

if TYPE_CHECKING:
    from triton_ascend_lint.host.program import Program

AT_THE_END = 1 << 30
_GLOBAL = re.compile(r"\bglobal[ \t]+([\w, \t]+)")
_MAX_BINDINGS = 8


class Binding(NamedTuple):
    statement: ast.stmt
    #: The compound statements around it, each with the index of the block that it is in.
    guards: tuple[tuple[ast.stmt, int], ...]


def bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, walk.Definition):
        return [statement.name]
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return [each.asname or each.name.partition(".")[0] for each in statement.names]
    return [name.id for target in walk.targets(statement) for name in walk.target_names(target)]


def _bindings(body: list[ast.stmt], guards: tuple[tuple[ast.stmt, int], ...]) -> Iterator[tuple[str, Binding]]:
    for statement in body:
        for name in bound_names(statement):
            yield name, Binding(statement, guards)
        if not isinstance(statement, walk.Definition):
            for index, block in enumerate(walk.blocks(statement)):
                yield from _bindings(block, (*guards, (statement, index)))


class Scope:
    def __init__(self, program: Program, module: Module, node: ast.Module | walk.Definition, parent: Scope | None):
        self.program = program
        self.module = module
        self.node = node
        self.parent = parent
        self.children: dict[walk.Definition, Scope] = {}
        self._definitions: dict[ast.stmt, HostValue] = {}
        self._assigned: dict[ast.stmt, dict[str, HostValue]] = {}
        self._final: dict[str, HostValue | None] = {}

    def child(self, node: walk.Definition) -> Scope:
        if node not in self.children:
            self.children[node] = Scope(self.program, self.module, node, self)
        return self.children[node]

    def descend(self, chain: tuple[ast.stmt, ...]) -> Scope:
        """The scope inside the last definition of a chain of statements."""
        scope = self
        for statement in chain:
            if isinstance(statement, walk.Definition):
                scope = scope.child(statement)
        return scope

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        found: dict[str, list[Binding]] = {}
        for name, binding in _bindings(self.node.body, ()):
            found.setdefault(name, []).append(binding)
        return found

    @cached_property
    def _unknowable(self) -> set[str]:
        """Parameters, and names that a function rebinds with `global`."""
        if isinstance(self.node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            return {arg.arg for arg, _ in walk.parameters(self.node.args)}
        if self.parent or "global " not in self.module.source.text:
            return set()
        return {name.strip() for names in _GLOBAL.findall(self.module.code) for name in names.split(",")}

    def lookup(self, name: str, before: int = AT_THE_END) -> HostValue | None:
        """A name as code here sees it. `before` is the line of a statement in this very scope."""
        scope: Scope | None = self
        while scope:
            visible = not isinstance(scope.node, ast.ClassDef) or (scope is self and before != AT_THE_END)
            if visible and (found := scope.own(name, before if scope is self else AT_THE_END)) is not None:
                return found
            scope = scope.parent
        return None

    def own(self, name: str, before: int = AT_THE_END) -> HostValue | None:
        bindings = [each for each in self.bindings.get(name, ()) if each.statement.lineno < before]
        if len(bindings) < len(self.bindings.get(name, ())):
            return self._resolve(name, bindings)
        if name not in self._final:
            self._final[name] = Opaque((self.module.path, name), name)  # What an import cycle sees.
            self._final[name] = self._resolve(name, bindings)
        return self._final[name]

    def _resolve(self, name: str, bindings: list[Binding]) -> HostValue | None:
        unknown = Opaque((self.module.path, name), name)
        if name in self._unknowable:
            return unknown
        last_certain = max((index for index, each in enumerate(bindings) if not each.guards), default=0)
        if len(bindings) - last_certain > _MAX_BINDINGS:
            return unknown
        value = None
        for binding in bindings[last_certain:]:
            test = self._condition(binding)
            if test.constant is not False:
                bound = self._value(binding, name) or unknown
                value = bound if value is None else join(test, bound, value)
        if isinstance(value, (Items, Table)) and self._is_mutated(name):
            return unknown
        return self._through_stars(name) if value is None else value

    def _is_mutated(self, name: str) -> bool:
        change = r"(?:\.(?:append|extend|update|add|pop|insert|setdefault|remove)\(|\[[^\n]*\]\s*=[^=])"
        return re.search(re.escape(name) + change, self.module.source.text) is not None

    def _condition(self, binding: Binding) -> Cond:
        tests = []
        for guard, block in binding.guards:
            if isinstance(guard, ast.If):
                test = self.program.frame_at(self, guard.lineno).condition(guard.test)
                tests.append(test if block == 0 else ~test)
            else:
                tests.append(nonzero(atom("probe", (self.module.path, guard.lineno, block))))
        return all_of(tests)

    def _value(self, binding: Binding, name: str) -> HostValue | None:
        statement = binding.statement
        if isinstance(statement, walk.Definition):
            return self.definition(statement)
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            return self.program.imported(self.module, statement, name, guarded=bool(binding.guards))
        if not isinstance(statement, (ast.Assign, ast.AnnAssign)) or any(
            isinstance(guard, (ast.For, ast.While)) for guard, _ in binding.guards
        ):
            return None
        if statement not in self._assigned:
            self._assigned[statement] = {}
            frame = self.program.frame_at(self, statement.lineno)
            frame.run([statement])
            self._assigned[statement] = frame.names
        value = self._assigned[statement].get(name)
        return replace(value, guarded=True) if isinstance(value, External) and binding.guards else value

    def _through_stars(self, name: str) -> HostValue | None:
        found = []
        for binding in self.bindings.get("*", ()):
            assert isinstance(binding.statement, ast.ImportFrom)
            module = self.program.imported_module(self.module, binding.statement)
            if isinstance(module, ModuleRef) and (scope := self.program.scope(module.path)):
                found.append(scope.own(name))
            elif isinstance(module, External):
                found.append(self.program.star_import(module, name))
        values = [each for each in found if each is not None]
        return values[-1] if values else None

    def definition(self, node: walk.Definition) -> HostValue:
        """The function, kernel or class that a `def` or `class` in this scope makes."""
        if node not in self._definitions:
            self._definitions[node] = Opaque((self.module.path, node.lineno), node.name)
            if isinstance(node, ast.ClassDef):
                self._definitions[node] = Class(self.child(node))
            elif isinstance(node, ast.FunctionDef):
                others = tuple(each for each in node.decorator_list if not self._is_jit(each))
                is_kernel = len(others) < len(node.decorator_list)
                self._definitions[node] = Kernel(self, node, others) if is_kernel else Function(self, node)
        return self._definitions[node]

    def _is_jit(self, decorator: ast.expr) -> bool:
        callee = decorator.func if isinstance(decorator, ast.Call) else decorator
        if "jit" not in walk.last_name(callee).lower() and not self._may_alias_jit(callee):
            return False
        frame = self.program.frame_at(self, decorator.lineno)
        for value in alternatives(frame.value(callee)):
            target = value.callee if isinstance(value, Partial) else value
            if isinstance(target, External) and target.name == JIT:
                return True
        return False

    def _may_alias_jit(self, callee: ast.expr) -> bool:
        """Resolving every decorator would parse a neighbour for each, so a renamed one must show `jit` here."""
        scope: Scope | None = self
        while scope and isinstance(callee, ast.Name):
            for statement, _ in scope.bindings.get(callee.id, ()):
                if not isinstance(statement, walk.Definition):
                    return "jit" in self.module.code_of(statement).lower()
            scope = scope.parent
        return False
