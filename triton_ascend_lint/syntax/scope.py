"""A module, class or function as a place where names live."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterator

from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import Binding
from triton_ascend_lint.syntax.module import Mention, Module

#: A line after every other, for code that runs once its scope is complete.
AT_THE_END = 1 << 30


class Scope:
    __slots__ = ("_hash", "identity", "module", "node", "parent")

    def __init__(self, module: Module, node: walk.Definition | None = None, parent: Scope | None = None) -> None:
        self.module = module
        self.node: ast.Module | walk.Definition = node or module.tree
        self.parent = parent
        #: The same wherever the definition moves in its file.
        self.identity: tuple[Hashable, ...] = parent.identity_of(node) if parent and node else (module.path,)
        self._hash = hash(self.identity)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scope) and self.node is other.node

    def identity_of(self, node: walk.Definition) -> tuple[Hashable, ...]:
        namesakes = [each.statement for each in self.bindings[node.name]]
        return *self.identity, node.name, namesakes.index(node)

    def child(self, node: walk.Definition) -> Scope:
        return Scope(self.module, node, self)

    def descend(self, chain: tuple[ast.stmt, ...]) -> Scope:
        """The scope inside the last definition of a chain of statements."""
        scope = self
        for statement in chain:
            if isinstance(statement, walk.Definition):
                scope = scope.child(statement)
        return scope

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @property
    def top(self) -> Scope:
        return self.parent.top if self.parent else self

    @property
    def bindings(self) -> dict[str, list[Binding]]:
        return self.module.bindings(self.node)

    @property
    def parameters(self) -> list[str]:
        arguments = getattr(self.node, "args", None)
        return [arg.arg for arg, _ in walk.parameters(arguments)] if arguments else []

    def mentions(self, name: str) -> Iterator[Mention]:
        """Where the file writes a name of this scope, or an attribute of that name. A local namesake does not count."""
        for mention in self.module.mentions(name):
            if mention.use.word != name or not self._is_hidden(name, mention):
                yield mention

    def _is_hidden(self, name: str, mention: Mention) -> bool:
        for scope in self.top.descend(mention.chain[:-1]).outwards():
            if scope == self:
                return False
            if not isinstance(scope.node, ast.ClassDef) and name not in self.module.global_names:
                binders = (each.statement for each in scope.bindings.get(name, ()))
                if name in scope.parameters or any(not isinstance(each, walk.Import) for each in binders):
                    return True
        return True
