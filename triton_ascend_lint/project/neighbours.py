"""The files whose findings may depend on some changed ones. It goes by names alone, so it finds too many.

A file bears on those that use its names, as with a helper or a constant, and on theirs in turn. Each of these also
bears on the files whose names it uses, as with a launch, or the call of a wrapper that launches.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from triton_ascend_lint.project.index import Project
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import READ
from triton_ascend_lint.syntax.module import Module, load_module
from triton_ascend_lint.syntax.source import Span, UnreadableError


class Link(NamedTuple):
    """The statement of a changed file that leads to another file, and the name by which it does."""

    path: str
    span: Span
    name: str


class _Target(NamedTuple):
    """What a name means: a module, or something that the file at `path` defines."""

    path: str
    is_module: bool


def neighbours(project: Project, changed: Iterable[str]) -> dict[str, Link]:
    return _Search(project).around(dict.fromkeys(changed).keys())


class _Search:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._names: dict[str, tuple[dict[str, Link], dict[str, Link]]] = {}

    def around(self, changed: Collection[str]) -> dict[str, Link]:
        found: dict[str, Link] = {}
        pending = [*changed]
        for path in pending:
            for name, link in self._names_in(path)[path not in changed].items():
                users = (each.partition(" ")[2] for each in self._project.users(path, name))
                new = [each for each in dict.fromkeys(users) if each not in found and each not in changed]
                found.update(dict.fromkeys(new, found.get(path, link)))
                pending += new
        for path in pending:
            for home, link in self._used_by(path):
                if home not in found and home not in changed:
                    found[home] = found.get(path, link)
                    pending.append(home)
        return found

    def _module(self, path: str) -> Module | None:
        try:
            return load_module(path, self._project.read(path))
        except (OSError, UnreadableError):
            return None

    def _names_in(self, path: str) -> tuple[dict[str, Link], dict[str, Link]]:
        """All that a file binds, and the part of it that is not imported."""
        if path not in self._names:
            every, own = self._names[path] = {}, {}
            if module := self._module(path):
                for name, bindings in module.bindings(module.tree).items():
                    every[name] = _link(module, bindings[-1].statement, name)
                    if not isinstance(bindings[-1].statement, walk.Import):
                        own[name] = every[name]
        return self._names[path]

    def _used_by(self, path: str) -> Iterator[tuple[str, Link]]:
        uses = _first_uses(module) if (module := self._module(path)) else {}
        for word, link in uses.items():
            for target in self._defining(path, word, set()):
                homes = self._members(target.path, uses, {target.path}) if target.is_module else [target.path]
                yield from ((home, link) for home in homes)

    def _members(self, module: str, uses: Iterable[str], seen: set[str]) -> Iterator[str]:
        """The files that define whichever of a file's attributes a module has."""
        for word in (each[1:] for each in uses if each[0] == "."):
            for target in self._member(module, word, set()):
                if not target.is_module:
                    yield target.path
                elif target.path not in seen:
                    seen.add(target.path)
                    yield from self._members(target.path, uses, seen)

    def _member(self, module: str, name: str, seen: set[tuple[str, str]]) -> Iterator[_Target]:
        inside = module if module.endswith(".py") else os.path.join(module, "__init__.py")
        if name in self._names_in(inside)[1]:
            yield _Target(inside, is_module=False)
        yield from self._defining(inside, name, seen)
        if os.path.basename(inside) == "__init__.py" and (submodule := self._project.resolve(inside, "." + name)):
            yield _Target(submodule, is_module=True)

    def _defining(self, path: str, word: str, seen: set[tuple[str, str]]) -> Iterator[_Target]:
        """What a file imports under a word."""
        if (path, word) in seen or word[0] == ".":
            return
        seen.add((path, word))
        for name, package, alias in self._project.imports_of(path):
            if package == "-" and word in (alias, alias.partition(".")[0]):
                if module := self._project.resolve(path, name if word == alias else word):
                    yield _Target(module, is_module=True)
            elif package != "-" and alias in (word, "*") and (module := self._project.resolve(path, package)):
                yield from self._member(module, word if name == "*" else name, seen)


def _link(module: Module, node: ast.stmt | ast.expr, name: str) -> Link:
    line, column, *_ = module.source.span(node)
    return Link(module.path, Span(line, column, line, len(module.source.lines[line - 1]) + 1), name)


def _first_uses(module: Module) -> dict[str, Link]:
    """A table of every function in a package calls none of them, unless its file also calls what it looks up."""
    found: dict[str, Link] = {}
    looks_up = any(True for _ in module.possible_launches())
    for outermost in module.tree.body:
        is_table = not looks_up and isinstance(getattr(outermost, "value", None), (ast.Dict, ast.List, ast.Tuple))
        for statement in walk.statements([outermost], into_definitions=True):
            for use in module.uses(statement):
                if use.word not in found and not (is_table and use.role == READ):
                    found[use.word] = _link(module, statement, use.word)
    return found
