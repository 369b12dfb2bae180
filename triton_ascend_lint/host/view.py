"""What the rest of tal may know of one file's host code. Every answer is plain data."""

from __future__ import annotations

import ast
from copy import copy
from dataclasses import replace
from typing import Any

from triton_ascend_lint import budget
from triton_ascend_lint.host.attributes import attribute_of
from triton_ascend_lint.host.callers import mentions_of, owner_of
from triton_ascend_lint.host.cuda import cuda_uses
from triton_ascend_lint.host.forms import form_of
from triton_ascend_lint.host.frame import builtin
from triton_ascend_lint.host.launches import defaults_of
from triton_ascend_lint.host.program import Program
from triton_ascend_lint.host.search import LaunchSearch, find_kernels
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.signature.globals import JitFunction
from triton_ascend_lint.signature.launch import ConfigCall, Launch, Tuning
from triton_ascend_lint.signature.sizes import Contradiction
from triton_ascend_lint.signature.values import Either, External, HostValue, KernelRef, alternatives
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import CALLED
from triton_ascend_lint.syntax.comments import commented_sizes
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.scope import Scope
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.syntax.sizes import Sizes
from triton_ascend_lint.syntax.source import is_markdown
from triton_ascend_lint.target.api import LANGUAGE


class HostView:
    """Implements `Globals`."""

    def __init__(self, project: Project, module: Module, sizes: Sizes) -> None:
        self._program = Program(project, module, sizes)
        self._search = LaunchSearch(self._program)
        self._functions: dict[KernelRef, JitFunction] = {}
        found = find_kernels(self._program)
        self._program.kernels.update({each.ref: each for each in found})
        #: The file's kernels and helpers, in source order.
        self.kernels = [self.function(each.ref) for each in found]

    def after_edit(self, module: Module) -> HostView | None:
        """For another text of the file, which keeps what has been run. None unless only kernels' bodies differ."""
        old, new = self._program.top.module.source.lines, module.source.lines
        inside = {line for each in self.kernels for line in _lines_of_body(each.node, old)}
        if len(old) != len(new) or any(old[at] != new[at] and at + 1 not in inside for at in range(len(old))):
            return None
        statements = walk.statements(module.tree.body, into_definitions=True)
        nodes = {each.lineno: each for each in statements if isinstance(each, ast.FunctionDef)}
        view = copy(self)
        view.kernels = [replace(each, module=module, node=nodes[each.node.lineno]) for each in self.kernels]
        view._functions = self._functions | {each.ref: each for each in view.kernels}
        return view

    @property
    def consulted(self) -> dict[tuple[str, ...], Any]:
        return self._program.consulted

    def function(self, kernel: KernelRef) -> JitFunction:
        if kernel not in self._functions:
            program, live = self._program, self._program.kernels[kernel]
            defaults = {name: program.plain(value) for name, value in defaults_of(program, live).items()}
            spellings = self._spellings(live.scope)
            sizes = program.sizes_in(live.scope, live.node)
            self._functions[kernel] = JitFunction(kernel, live.scope.module, live.node, defaults, spellings, sizes)
        return self._functions[kernel]

    def _spellings(self, scope: Scope) -> dict[str, str]:
        if LANGUAGE in _triton_names(self._program.lookup(scope, "tl")):
            return {LANGUAGE: "tl"}
        found: dict[str, str] = {}
        for word, bindings in (each for outer in scope.outwards() for each in outer.bindings.items()):
            statement = bindings[-1].statement
            if word == "*" and isinstance(statement, ast.ImportFrom):
                found[f"{statement.module}.*"] = ""
            elif isinstance(statement, walk.Import):
                found = {**dict.fromkeys(_triton_names(self._program.lookup(scope, word)), word), **found}
        return found

    def tuning(self, kernel: KernelRef) -> Tuning:
        return self._program.tuning(self._program.kernels[kernel])[0]

    def read(self, kernel: KernelRef, name: str) -> HostValue | None:
        live = self._program.kernels[kernel]
        found = self._program.lookup(live.scope, name, reader=live.node) or builtin(name)
        return found and self._program.plain(found)

    def attribute(self, owner: HostValue, name: str) -> HostValue:
        return self._program.plain(attribute_of(self._program, self._live(owner), name))

    def _live(self, value: HostValue) -> HostValue:
        if isinstance(value, Either):
            return Either(value.test, self._live(value.first), self._live(value.second), value.weight)
        return self._program.kernels[value] if isinstance(value, KernelRef) else self._program.handles.get(value, value)

    def launches(self, kernel: KernelRef) -> tuple[list[Launch], bool]:
        # These cuts can lose a whole launch. The others matter only to the launches that come after them.
        with budget.Ledger(
            passes_on={budget.PROJECT_FILES, budget.KERNEL_ALIASES, budget.HOST_CALLS, budget.HOST_STEPS}
        ):
            return self._search.of(self._program.kernels[kernel])

    def global_form(self, kernel: KernelRef, name: str) -> str:
        return form_of(self._program, self._program.kernels[kernel].scope, name)

    def global_names(self, kernel: KernelRef) -> frozenset[str] | None:
        scope = self._program.kernels[kernel].scope
        names = frozenset(name for each in scope.outwards() for name in (*each.bindings, *each.parameters))
        writes_globals = any(True for word in ("globals", "exec") for _ in scope.module.mentions(word))
        # Markdown shows excerpts.
        is_open = "*" in names or writes_globals or is_markdown(scope.module.path)
        return None if is_open else names | scope.module.global_names

    def is_stated(self, condition: Cond) -> bool:
        return condition in self._program.stated

    def is_called(self, kernel: KernelRef) -> bool:
        return any(each.use.role == CALLED for _, each in mentions_of(self._program, self._program.top, kernel.name))

    def launches_here(self) -> list[Launch]:
        return self._search.made_here()

    def contradictions(self) -> set[Contradiction]:
        """Of the stated sizes, in all that has been run, and in this file's functions that state some."""
        top = self._program.top
        for function in commented_sizes(top.module).keys() - {each.node for each in self.kernels}:
            self._search.callers.runs(owner_of(top, top.module.chain_at(getattr(function, "lineno", 0))))
        return self._program.contradictions

    def cuda_uses(self) -> list[Site]:
        return list(cuda_uses(self._program))

    def config_calls(self) -> list[ConfigCall]:
        top, found = self._program.top, {}
        imports = (node for each in top.module.mentions("Config") if isinstance(node := each.chain[-1], walk.Import))
        aliases = [each.asname for node in imports for each in node.names if each.name == "Config" and each.asname]
        for chain, (_, role, call) in (each for word in ("Config", *aliases) for each in top.module.mentions(word)):
            frame = self._program.frame_at(top.descend(chain[:-1]), chain[-1].lineno)
            if call and role == CALLED and "triton.Config" in _triton_names(frame.value(call.func)):
                named = {each.arg: (frame.site(each), frame.site(each.value)) for each in call.keywords if each.arg}
                first = frame.site(call.args[0]) if call.args else named["kwargs"][1] if "kwargs" in named else None
                is_guarded = any(isinstance(each, (ast.If, ast.Try)) for each in chain)
                found[call] = ConfigCall(frame.site(call), first, named, is_guarded)
        return list(found.values())

    def patched_names(self) -> frozenset[str]:
        """What the file itself adds to Triton, as in `tl.insert_slice = extension.insert_slice`."""
        found: set[str] = set()
        pending = [self._program.top]
        for scope in pending:
            for statement in walk.statements(scope.node.body):
                if isinstance(statement, walk.Definition):
                    pending.append(scope.child(statement))
                for owner, name in _attributes_set(statement):
                    # Only an imported name can be a module, which spares evaluating every `self.x = ...`.
                    root = walk.root_name(owner)
                    binders = (each.statement for outer in scope.outwards() for each in outer.bindings.get(root, ()))
                    if any(isinstance(each, walk.Import) for each in binders):
                        is_triton = _triton_names(self._program.frame_at(scope, statement.lineno).value(owner))
                        found.update([name] if is_triton else ())
        return frozenset(found)


def _lines_of_body(node: ast.FunctionDef, lines: list[str]) -> range:
    """Empty when the body shares a line with the signature."""
    first = node.body[0]
    is_apart = not lines[first.lineno - 1][: first.col_offset].strip()
    return range(first.lineno, (node.end_lineno or 0) + 1) if is_apart else range(0)


def _triton_names(value: HostValue | None) -> list[str]:
    names = (each.name for each in (alternatives(value) if value else ()) if isinstance(each, External))
    return [each for each in names if each.partition(".")[0] == "triton"]


def _attributes_set(statement: ast.stmt) -> list[tuple[ast.expr, str]]:
    call = statement.value if isinstance(statement, ast.Expr) else None
    if isinstance(call, ast.Call) and walk.last_name(call) == "setattr" and len(call.args) == 3:
        owner, name, _ = call.args
        return [(owner, str(name.value))] if isinstance(name, ast.Constant) else []
    return [(each.value, each.attr) for each in walk.targets(statement) if isinstance(each, ast.Attribute)]
