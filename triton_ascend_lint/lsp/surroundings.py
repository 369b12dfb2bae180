"""The analysis of a file's host code, kept for as long as edits stay inside the bodies of kernels."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple, cast

from triton_ascend_lint import budget
from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.host.view import HostView
from triton_ascend_lint.lsp.layout import Version
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.signature.globals import JitFunction
from triton_ascend_lint.signature.values import KernelRef
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.comments import comments_of
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import Site, site_of

#: The name of a method of `HostView`, and its arguments.
Question = tuple[str, tuple[Hashable, ...]]
#: What the host's analysis looks for in any code, and not by `Module.mentions`.
_SEARCHED = re.compile(r"\]\s*\(|\b(?:setattr|environ|putenv)\b")
_BINDING_OUTWARDS = (ast.Global, ast.Nonlocal, ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


class Answer(NamedTuple):
    value: Any
    cuts: frozenset[budget.Budget]
    #: Where a global is bound, which a fix may edit.
    sites: list[Site]


class _LatestProject:
    """Host code is analysed on demand, so a late question must go to the files as they are by then."""

    def __init__(self, project: Project) -> None:
        self.latest = project

    def __getattr__(self, name: str) -> Any:
        return getattr(self.latest, name)


class Surroundings:
    def __init__(self, project: Project, version: Version, settings: Settings) -> None:
        self._first = self._version = version
        self._project = _LatestProject(project)
        self._host = HostView(cast(Project, self._project), version, {each.name: each for each in settings.sizes})
        #: The file's kernels and helpers as they are now, in source order.
        self.functions = {each.ref: each for each in self._host.kernels}
        self._answers: dict[Question, Answer] = {}
        #: The words that the bodies now use in other ways than the host's analysis sees.
        self._changed_words: set[str] = set()

    def move_to(self, project: Project, has_same_users: bool) -> bool:
        """Whether a later view of the project gives the same answers. Only the search for users looks at every file."""
        self._project.latest = project
        return all(
            (has_same_users and question[0] == "users") or project.answer(*question) == answer
            for question, answer in self._host.consulted.items()
        )

    @property
    def is_outdated(self) -> bool:
        """Host code is analysed on demand, so any question may make this true."""
        return not self._changed_words.isdisjoint(self._first.looked_up)

    def follow(self, version: Version) -> bool:
        """Take the kernels' bodies from a later version. False when more than those differs."""
        old, functions = self._version, {}
        for ref, function in self.functions.items():
            node = next((each for each in version.chain_at(function.node.lineno) if _is_twin(each, function)), None)
            if not isinstance(node, ast.FunctionDef):
                return False
            functions[ref] = function if node is function.node else replace(function, module=version, node=node)
        if _size_comments(old) != _size_comments(version) or _cells(old) != _cells(version):
            return False
        if _outside(old, version, self.functions) != _outside(version, old, functions):
            return False
        for before, after in zip(self.functions.values(), functions.values(), strict=True):
            if before is not after and text_of(before) != text_of(after):
                if not _keeps_to_itself(before) or not _keeps_to_itself(after) or _returns(before) != _returns(after):
                    return False
                self._changed_words.update(word.lstrip(".") for word, _ in _uses(before) ^ _uses(after))
        self._version, self.functions = version, functions
        return not self.is_outdated

    def answer(self, question: Question) -> Answer:
        name, arguments = question
        if name == "function" and isinstance(arguments[0], KernelRef) and arguments[0] in self.functions:
            return Answer(self.functions[arguments[0]], frozenset(), [])
        if question not in self._answers:
            with budget.Ledger(passes_on=set()) as ledger:
                value = getattr(self._host, name)(*arguments)
            sites = self._bound_at(*arguments) if name == "read" else []
            self._answers[question] = Answer(value, frozenset(ledger.cuts), sites)
        return self._answers[question]

    def _bound_at(self, kernel: Any, name: Any) -> list[Site]:
        module = self._host.function(kernel).module
        statements = (each.statement for each in module.bindings(module.tree).get(name, ()))
        return [site_of(module.source, each) for each in statements if not isinstance(each, walk.Definition)]


class Asker:
    """Stands in for a `HostView`, and keeps each answer that it passes on."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        self.answers: dict[Question, Answer] = {}

    def __getattr__(self, name: str) -> Any:
        def ask(*arguments: Hashable) -> Any:
            if (question := (name, arguments)) not in self.answers:
                self.answers[question] = self.surroundings.answer(question)
            budget.repeat(self.answers[question].cuts)
            return self.answers[question].value

        return ask


def text_of(function: JitFunction) -> list[str]:
    return function.module.source.lines[walk.first_line(function.node) - 1 : function.node.end_lineno]


def body_lines(function: JitFunction) -> range:
    """Empty where the body shares a line with the signature, or where no decorator keeps the host from running it."""
    node, lines = function.node, function.module.source.lines
    first = walk.first_line(node.body[0])
    if not node.decorator_list or lines[node.body[0].lineno - 1].encode()[: node.body[0].col_offset].strip():
        return range(0)
    while lines[first - 2].lstrip()[:1] in ("", "#"):
        first -= 1
    return range(first, (node.end_lineno or 0) + 1)


def _is_twin(statement: ast.stmt, function: JitFunction) -> bool:
    return statement.lineno == function.node.lineno and getattr(statement, "name", "") == function.name


def _size_comments(module: Module) -> list[object]:
    return [each for each in comments_of(module) if each.kind.lower() == "size"]


def _cells(module: Module) -> list[int]:
    """Which cell of a notebook each statement is in."""
    return [bisect_left(module.source.cell_marks, each.lineno) for each in module.tree.body]


def _outside(module: Module, other: Module, functions: dict[KernelRef, JitFunction]) -> list[tuple[int, str]]:
    """The lines outside kernels' bodies, of the top-level statements that two versions do not share."""
    shared, lines = set(other.tree.body), module.source.lines
    bodies = {line for each in functions.values() for line in body_lines(each)}
    extents = (
        range(walk.first_line(each), (each.end_lineno or 0) + 1) for each in module.tree.body if each not in shared
    )
    return [(line, lines[line - 1]) for each in extents for line in each if line not in bodies]


def _keeps_to_itself(function: JitFunction) -> bool:
    lines = function.module.source.lines
    return not _SEARCHED.search("\n".join(lines[each - 1] for each in body_lines(function))) and not any(
        isinstance(each, _BINDING_OUTWARDS) or any(isinstance(target, ast.Attribute) for target in walk.targets(each))
        for each in walk.statements(function.node.body)
    )


def _returns(function: JitFunction) -> bool:
    return any(isinstance(each, ast.Return) and each.value for each in walk.statements(function.node.body))


def _uses(function: JitFunction) -> set[tuple[str, str]]:
    return {use[:2] for each in walk.statements(function.node.body) for use in function.module.uses(each)}
