"""The names of a module, class or enclosing function, each evaluated when it is first asked for."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

from triton_ascend_lint import budget
from triton_ascend_lint.host import library
from triton_ascend_lint.host.objects import Class, Function, Kernel, Partial
from triton_ascend_lint.host.statements import Running
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.signature.merge import join
from triton_ascend_lint.signature.values import External, HostValue, Items, ModuleRef, Opaque, Table, alternatives
from triton_ascend_lint.symbolic.conditions import Cond, all_of, nonzero
from triton_ascend_lint.symbolic.expr import atom
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import MUTATED, PASSED, Binding, bind_arguments
from triton_ascend_lint.syntax.module import Mention, Module, load_module
from triton_ascend_lint.syntax.scope import AT_THE_END, Scope
from triton_ascend_lint.syntax.source import UnreadableError
from triton_ascend_lint.target import api, guesses

Answer = TypeVar("Answer")
#: What a snippet may use without importing it.
_SNIPPET_NAMES = (*guesses.REEXPORTS, "torch")


def _seen_from_cell(top: Scope, name: str, line: int) -> int:
    """Cells define the same names again and again. A function means those of its own cell, or else the nearest."""
    first = next((each.statement.lineno for each in top.bindings.get(name, ())), 0)
    return top.module.end_of_cell(max(line, first)) or AT_THE_END


def _is_late_import(scope: Scope, name: str, found: HostValue) -> bool:
    """However a file with kernels comes by `triton` and `tl`, as through `importlib`, they are Triton's."""
    if name not in guesses.REEXPORTS or not scope.module.mentions("jit"):
        return False
    return not any(isinstance(each, (External, ModuleRef)) for each in alternatives(found))


def _is_tuned_in_try(binding: Binding, new: HostValue, old: HostValue) -> bool:
    """`try: k = triton.autotune(...)(k)` fails only on a machine with no device, where nothing is launched."""
    is_tried = all(isinstance(guard, ast.Try) and block == 0 for guard, block in binding.guards)
    return is_tried and isinstance(new, Kernel) and isinstance(old, Kernel) and new.node is old.node


class Names:
    """The half of `Program` that finds what a name is bound to."""

    def __init__(self, project: Project, module: Module) -> None:
        self.project = project
        #: Everything that was asked of the project, with the answer. A cached result holds while these do.
        self.consulted: dict[tuple[str, ...], Any] = {}
        self.top = Scope(module)
        self._tops: dict[str, Scope | None] = {module.path: self.top}
        self._answers: dict[Hashable, tuple[Any, set[budget.Budget]]] = {}

    def frame_at(self, scope: Scope, line: int) -> Running:
        raise NotImplementedError

    def once(self, key: Hashable, meanwhile: Any, work: Callable[[], Answer]) -> Answer:
        """Work an answer out once. Code that needs it to work it out, as in an import cycle, gets `meanwhile`."""
        if key not in self._answers:
            self._answers[key] = meanwhile, set()
            with budget.Ledger() as ledger:
                self._answers[key] = work(), ledger.cuts
        answer: Answer
        answer, cuts = self._answers[key]
        if cuts:
            budget.repeat(cuts)
        return answer

    def ask(self, *question: str) -> Any:
        if question not in self.consulted:
            self.consulted[question] = self.project.answer(*question)
        return self.consulted[question]

    def top_of(self, path: str) -> Scope | None:
        """The top level of a file; None when it cannot be read or parsed."""
        if path not in self._tops:
            self._tops[path] = None
            self.ask("digest_of", path)
            try:
                self._tops[path] = Scope(load_module(path, self.project.read(path)))
            except (OSError, UnreadableError):
                return None
        return self._tops[path]

    def lookup(
        self, scope: Scope, name: str, before: int = AT_THE_END, reader: ast.AST | None = None
    ) -> HostValue | None:
        """A name as code in a scope sees it: a statement of that very scope on the line `before`, or a function."""
        for each in scope.outwards():
            visible = not isinstance(each.node, ast.ClassDef) or (each is scope and before != AT_THE_END)
            line = before if each is scope else AT_THE_END
            if line == AT_THE_END and each.module.source.cell_marks and not each.parent:
                line = _seen_from_cell(each, name, getattr(reader or scope.node, "lineno", AT_THE_END))
            if visible and (found := self.own(each, name, line)) is not None:
                return library.external(name) if _is_late_import(scope, name, found) else found
        return library.external(name) if name in _SNIPPET_NAMES and scope.module.is_snippet else None

    def own(self, scope: Scope, name: str, before: int = AT_THE_END) -> HostValue | None:
        bindings = scope.bindings.get(name, [])
        if before != AT_THE_END:
            bindings = [each for each in bindings if each.statement.lineno < before]
        unknown = Opaque((scope.identity, name), name)
        key = (scope.node, name, len(bindings))
        return self.once(key, unknown, lambda: self._resolve(scope, name, bindings, unknown))

    def _resolve(self, scope: Scope, name: str, bindings: list[Binding], unknown: Opaque) -> HostValue | None:
        if name in (scope.parameters if scope.parent else scope.module.global_names):
            return unknown
        last_certain = max((index for index, each in enumerate(bindings) if not each.guards), default=0)
        value = None
        for binding in bindings[last_certain:]:
            test = self._condition(scope, binding)
            if test.constant is not False:
                bound = self._value(scope, binding, name) or unknown
                value = bound if value is None or _is_tuned_in_try(binding, bound, value) else join(test, bound, value)
        if isinstance(value, (Items, Table)) and any(self._changes(scope, each, name) for each in scope.mentions(name)):
            return unknown
        return self._through_stars(scope, name) if value is None else value

    def _changes(self, scope: Scope, mention: Mention, name: str) -> bool:
        """Whether a container is changed there, or handed to a function that changes it."""
        _, role, call = mention.use
        if role != PASSED or call is None:
            return role == MUTATED
        callee = self.frame_at(scope.top.descend(mention.chain[:-1]), call.lineno).value(call.func)
        if not isinstance(callee, Function) or isinstance(callee.node, ast.Lambda):
            return False
        given = bind_arguments(callee.node.args, call.args, {each.arg or "": each.value for each in call.keywords})
        mutated = callee.scope.module.words(callee.node, MUTATED)
        return any(walk.last_name(each) == name for parameter, each in given.items() if parameter in mutated)

    def _condition(self, scope: Scope, binding: Binding) -> Cond:
        tests = []
        for guard, block in binding.guards:
            frame = self.frame_at(scope, guard.lineno)
            if isinstance(guard, ast.If):
                test = frame.condition(guard.test)
                tests.append(test if block == 0 else ~test)
            else:
                tests.append(nonzero(atom("probe", (frame.key(guard), block))))
        return all_of(tests)

    def _value(self, scope: Scope, binding: Binding, name: str) -> HostValue | None:
        statement, guards = binding
        if isinstance(statement, walk.Definition):
            return self.definition(scope, statement)
        if isinstance(statement, walk.Import):
            return self.imported(scope.module, statement, name, guarded=bool(guards))
        in_loop = any(isinstance(guard, (ast.For, ast.While)) for guard, _ in guards)
        if in_loop or not isinstance(statement, (ast.Assign, ast.AnnAssign)):
            return None

        def assigned() -> dict[str, HostValue]:
            frame = self.frame_at(scope, statement.lineno)
            frame.run([statement])
            return frame.names

        value = self.once(statement, {}, assigned).get(name)
        return replace(value, guarded=True) if isinstance(value, External) and guards else value

    def _through_stars(self, scope: Scope, name: str) -> HostValue | None:
        for statement, _ in reversed(scope.bindings.get("*", ())):
            assert isinstance(statement, ast.ImportFrom)
            module = self.package_of(scope.module, statement)
            if isinstance(module, ModuleRef) and (top := self.top_of(module.path)) and (found := self.own(top, name)):
                return found
            if isinstance(module, External):
                known = any(name in modules.get(module.name, ()) for modules in api.tables().values())
                if known or name in (*guesses.REEXPORTS, "jit"):
                    return library.external(f"{module.name}.{name}")
        return None

    def definition(self, scope: Scope, node: walk.Definition) -> HostValue:
        """The function, kernel or class that a `def` or `class` in a scope makes."""

        def made() -> HostValue:
            if isinstance(node, ast.ClassDef):
                return Class(scope.child(node))
            if isinstance(node, ast.AsyncFunctionDef):
                return Opaque(scope.identity_of(node), node.name)
            # `jit` is nearly always the innermost, and finding it there spares a parse of the others' modules.
            if jit := next((each for each in reversed(node.decorator_list) if self._is_jit(scope, each)), None):
                return Kernel(scope, node, tuple(each for each in node.decorator_list if each is not jit))
            return Function(scope, node, scope.identity_of(node))

        return self.once(node, Opaque(node.name, node.name), made)

    def _is_jit(self, scope: Scope, decorator: ast.expr) -> bool:
        callee = decorator.func if isinstance(decorator, ast.Call) else decorator
        if isinstance(callee, ast.Attribute) and (walk.last_name(callee.value), callee.attr) == ("triton", "jit"):
            return True  # Even a project's own module of that name stands in for Triton.
        values = alternatives(self.frame_at(scope, decorator.lineno).value(callee))
        targets = (each.callee if isinstance(each, Partial) else each for each in values)
        return any(isinstance(each, External) and each.name == library.JIT for each in targets)

    def _module(self, importer: str, dotted: str, guarded: bool) -> HostValue:
        path = self.ask("resolve", importer, dotted)
        return ModuleRef(path) if path else library.external(dotted, guarded)

    def package_of(self, module: Module, statement: ast.ImportFrom) -> HostValue:
        return self._module(module.path, "." * statement.level + (statement.module or ""), guarded=False)

    def imported(self, module: Module, statement: walk.Import, name: str, guarded: bool) -> HostValue:
        """What an import statement binds to `name`."""
        alias = next(each for each in statement.names if (each.asname or each.name.partition(".")[0]) == name)
        if isinstance(statement, ast.Import):
            dotted = alias.name if alias.asname else name
            # A guard around `import triton` says nothing of which release it is.
            return self._module(module.path, dotted, guarded and dotted not in ("triton", api.LANGUAGE))
        package = self.package_of(module, statement)
        if isinstance(package, External):
            dotted = f"{package.name}.{alias.name}"
            return library.external(dotted, guarded and dotted != api.LANGUAGE)
        if isinstance(package, ModuleRef) and package.path == module.path:
            return self._submodule(package, alias.name)
        return self.member(package, alias.name) if isinstance(package, ModuleRef) else Opaque(alias.name, name)

    def member(self, module: ModuleRef, name: str) -> HostValue:
        scope = self.top_of(module.path) if module.path.endswith(".py") else None
        found = self.own(scope, name) if scope else None
        if found is None or (isinstance(found, Opaque) and name in guesses.REEXPORTS):
            return self._submodule(module, name)
        return found

    def _submodule(self, package: ModuleRef, name: str) -> HostValue:
        inside = package.path if package.path.endswith(".py") else os.path.join(package.path, "__init__.py")
        path = self.ask("resolve", inside, "." + name) if os.path.basename(inside) == "__init__.py" else None
        if path is None and name in guesses.REEXPORTS:
            return library.external(name)
        return ModuleRef(path) if path else Opaque((package.path, name), name)
