"""The modules that the analysis of one file reaches, and the calls between them.

Each checked file gets a fresh `Program`, so that its findings never depend on what was checked before it.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Hashable
from typing import Any

from triton_ascend_lint.host import library
from triton_ascend_lint.host.frame import Frame
from triton_ascend_lint.host.launch import Tuning, tuning_of
from triton_ascend_lint.host.merge import join_all
from triton_ascend_lint.host.scope import AT_THE_END, Scope
from triton_ascend_lint.host.slicing import irrelevant_to_caller
from triton_ascend_lint.host.values import (
    NONE,
    Bool,
    Class,
    External,
    Float,
    Function,
    HostValue,
    Int,
    Kernel,
    ModuleRef,
    Opaque,
    Partial,
    alternatives,
)
from triton_ascend_lint.host.variety import outline
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.symbolic.conditions import nonzero
from triton_ascend_lint.symbolic.expr import symbol
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module, load_module
from triton_ascend_lint.syntax.source import UnreadableError
from triton_ascend_lint.target import api

#: How many calls deep a return value is followed.
CALL_DEPTH = 4
_MAX_CALLS = 20_000


class Program:
    def __init__(self, project: Project) -> None:
        self._project = project
        #: Everything that was asked of the project, with the answer. A cached result holds while these do.
        self.consulted: dict[tuple[str, ...], Any] = {}
        self._scopes: dict[str, Scope | None] = {}
        self._runs: dict[Hashable, Frame] = {}
        self._run_count = 0
        #: For each function, the kinds of arguments for which it showed nothing, and how deep it was followed.
        self._blanks: dict[Function, dict[tuple[object, ...], int]] = {}
        self._irrelevant: dict[ast.FunctionDef, frozenset[ast.stmt]] = {}
        self._tunings: dict[Kernel, Tuning] = {}
        self._attributes: dict[Hashable, HostValue | None] = {}

    def release(self) -> None:
        """Cut the cycles, so that the syntax trees are freed at once. Nothing of it can be used afterwards."""
        scopes = [each for each in self._scopes.values() if each]
        for scope in scopes:
            scopes += scope.children.values()
        for each in (*scopes, *self._runs.values(), self):
            vars(each).clear()

    def _ask(self, *question: str) -> Any:
        if question not in self.consulted:
            self.consulted[question] = self._project.answer(*question)
        return self.consulted[question]

    def add(self, module: Module) -> Scope:
        scope = self._scopes[module.path] = Scope(self, module, module.tree, None)
        return scope

    def scope(self, path: str) -> Scope | None:
        """The top level of a file; None when it cannot be read or parsed."""
        if path not in self._scopes:
            self._scopes[path] = None
            self._ask("digest_of", path)
            try:
                self.add(load_module(path, self._project.read(path)))
            except (OSError, UnreadableError):
                return None
        return self._scopes[path]

    def users(self, path: str, name: str) -> list[tuple[Scope, str]]:
        """The other files that can reach a module's `name`, each with its own word for it."""
        stem, suffix = os.path.splitext(os.path.basename(path))
        if suffix != ".py" or not stem.isidentifier():
            return []  # No statement can import it, so the project need not be indexed.
        found = (each.split(" ", 1) for each in self._ask("users", path, name))
        return [(scope, word) for word, user in found if (scope := self.scope(user))]

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self._project.root)

    def _module(self, importer: str, dotted: str, guarded: bool) -> HostValue:
        path = self._ask("resolve", importer, dotted)
        return ModuleRef(path) if path else library.external(dotted, guarded)

    def imported_module(self, module: Module, statement: ast.ImportFrom, guarded: bool = False) -> HostValue:
        return self._module(module.path, "." * statement.level + (statement.module or ""), guarded)

    def imported(self, module: Module, statement: ast.Import | ast.ImportFrom, name: str, guarded: bool) -> HostValue:
        """What an import statement binds to `name`."""
        alias = next(each for each in statement.names if (each.asname or each.name.partition(".")[0]) == name)
        if isinstance(statement, ast.Import):
            dotted = alias.name if alias.asname else name
            # A guard around `import triton` says nothing of which release it is.
            return self._module(module.path, dotted, guarded and dotted not in ("triton", api.LANGUAGE))
        package = self.imported_module(module, statement)
        if isinstance(package, External):
            dotted = f"{package.name}.{alias.name}"
            return library.external(dotted, guarded and dotted != api.LANGUAGE)
        if isinstance(package, ModuleRef) and package.path == module.path:
            return self._submodule(package, alias.name)
        return self.member(package, alias.name) if isinstance(package, ModuleRef) else Opaque(alias.name, name)

    def star_import(self, module: External, name: str) -> HostValue | None:
        known = any(name in modules.get(module.name, ()) for modules in api.tables().values())
        return library.external(f"{module.name}.{name}") if known or name in ("triton", "tl", "jit") else None

    def member(self, module: ModuleRef, name: str) -> HostValue:
        scope = self.scope(module.path) if module.path.endswith(".py") else None
        found = scope.own(name) if scope else None
        if found is None or (isinstance(found, Opaque) and name in ("triton", "tl")):
            return self._submodule(module, name)
        return found

    def _submodule(self, package: ModuleRef, name: str) -> HostValue:
        inside = package.path if package.path.endswith(".py") else os.path.join(package.path, "__init__.py")
        path = self._ask("resolve", inside, "." + name) if os.path.basename(inside) == "__init__.py" else None
        if path is None and name in ("triton", "tl"):
            return library.external(name)
        return ModuleRef(path) if path else Opaque((package.path, name), name)

    def frame_at(self, scope: Scope, line: int = AT_THE_END) -> Frame:
        """A frame for evaluating one statement of a scope by itself."""
        return Frame(scope, {}, NO_FACTS, CALL_DEPTH - 1, hash(scope.module.path), before=line)

    def run_top_level(self, scope: Scope) -> Frame:
        if scope not in self._runs:
            assert isinstance(scope.node, ast.Module)
            self._runs[scope] = frame = Frame(scope, {}, NO_FACTS, CALL_DEPTH, hash(scope.module.path))
            frame.run(scope.node.body)
        return self._runs[scope]

    def run(
        self, function: Function, arguments: dict[str, HostValue], facts: Facts, depth: int, only_result: bool = False
    ) -> Frame | None:
        """Interpret a function, or with `only_result` as much of it as its caller can see.

        None when the budget for this file is spent.
        """
        node, module, values = function.node, function.scope.module, tuple(arguments.values())
        key = (function, values, tuple(facts.conditions), only_result)
        known = self._runs.get(key)
        if known and (known.depth >= depth or not known.was_cut_short):
            return known
        self._run_count = count = self._run_count + 1
        if self._run_count > _MAX_CALLS:
            return None
        frame = Frame(function.scope, dict(arguments), facts, depth, hash((module.path, node.lineno, values)), function)
        if only_result and isinstance(node, ast.FunctionDef):
            if node not in self._irrelevant:
                self._irrelevant[node] = irrelevant_to_caller(module, node)
            frame.skipped = self._irrelevant[node]
        frame.run_function(node)
        self._runs[key] = frame
        if only_result and self._run_count > count and _shows_nothing(frame, values):
            self._blanks.setdefault(function, {})[_outlines(arguments)] = depth if frame.was_cut_short else CALL_DEPTH
        return frame

    def blank_result(self, function: Function, arguments: dict[str, HostValue], depth: int) -> HostValue | None:
        """An unknown, if a function that calls others has already shown nothing for arguments like these."""
        if function in self._blanks and self._blanks[function].get(_outlines(arguments), -1) >= depth:
            return Opaque(hash((function, *arguments.values())), f"{function.name}(...)")
        return None

    def tuning(self, kernel: Kernel) -> Tuning:
        if kernel not in self._tunings:
            self._tunings[kernel] = tuning_of(kernel)
        return self._tunings[kernel]

    def open_arguments(self, function: Function) -> dict[str, HostValue]:
        """Arguments that stand for whatever any caller passes."""
        signature, place = function.node.args, (function.scope.module.path, function.node.lineno)
        arguments: dict[str, HostValue] = {}
        for arg, default in walk.parameters(signature):
            key, annotation = hash((place, arg.arg)), walk.last_name(arg.annotation)
            given = type(default.value).__name__ if isinstance(default, ast.Constant) else ""
            kind = "" if given == "NoneType" else annotation or (given if given != "int" else "")
            unknown = symbol(key, arg.arg)
            typed = {"int": Int(unknown), "bool": Bool(nonzero(unknown)), "float": Float(key)}
            arguments[arg.arg] = typed.get(kind) or Opaque(key, arg.arg)
        for rest in filter(None, (signature.vararg, signature.kwarg)):
            arguments[rest.arg] = Opaque(hash((place, rest.arg)), rest.arg)
        return arguments

    def class_member(self, body: Scope, name: str, depth: int = CALL_DEPTH) -> HostValue | None:
        """A name in a class or its bases."""
        found = body.own(name)
        for base in self._bases(body) if found is None and depth else ():
            found = found or self.class_member(base, name, depth - 1)
        return found

    def _bases(self, body: Scope) -> list[Scope]:
        assert isinstance(body.node, ast.ClassDef) and body.parent
        bases = map(self.frame_at(body.parent, body.node.lineno).value, body.node.bases)
        return [each.body for each in bases if isinstance(each, Class)]

    def instance_attribute(self, body: Scope, name: str) -> HostValue | None:
        """Whatever the methods of a class assign to `self.name`."""
        if (body, name) not in self._attributes:
            self._attributes[body, name] = None
            values = [value for each in (body, *self._bases(body)) for value in self._assigned_to_self(each, name)]
            # None alone is a placeholder that other code fills in.
            if any(value != NONE for value in values):
                self._attributes[body, name] = join_all(values, (body.module.path, name))
        return self._attributes[body, name]

    def _assigned_to_self(self, body: Scope, name: str) -> list[HostValue]:
        values = []
        for node in body.node.body:
            if isinstance(node, ast.FunctionDef) and node.args.args and _assigns_attribute(node, name):
                method = body.definition(node)
                if isinstance(method, Function):
                    frame = self.run(method, self.open_arguments(method), NO_FACTS, CALL_DEPTH - 2)
                    values.append(frame.names.get(f"{node.args.args[0].arg}.{name}") if frame else None)
        return [value for value in values if value is not None]

    @staticmethod
    def bound(member: HostValue, receiver: HostValue) -> HostValue:
        """A class's member as `receiver.member` gives it."""
        if not isinstance(member, Function) or not isinstance(member.node, ast.FunctionDef):
            return member
        decorators = {walk.last_name(each) for each in member.node.decorator_list}
        if decorators & {"property", "cached_property"}:
            return Opaque(hash((receiver, member.name)), member.name)
        unbound = "staticmethod" in decorators or (isinstance(receiver, Class) and "classmethod" not in decorators)
        return member if unbound else Partial(member, (receiver,))


def _outlines(arguments: dict[str, HostValue]) -> tuple[object, ...]:
    return tuple((type(each), outline(each, NO_FACTS)) for each in arguments.values())


def _shows_nothing(frame: Frame, arguments: tuple[HostValue, ...]) -> bool:
    """Whether a run asserted nothing, and returned a new unknown or None."""
    given = {each.key for each in arguments if isinstance(each, Opaque)}
    results = [each for each in alternatives(frame.result) if each != NONE]
    is_new = all(isinstance(each, Opaque) and each.key not in given for each in results)
    return bool(results) and is_new and not frame.facts.conditions


def _assigns_attribute(method: ast.FunctionDef, name: str) -> bool:
    for statement in walk.statements(method.body):
        for target in walk.targets(statement):
            parts = target.elts if isinstance(target, ast.Tuple) else [target]
            if any(isinstance(part, ast.Attribute) and part.attr == name for part in parts):
                return True
    return False
