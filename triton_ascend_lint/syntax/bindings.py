"""What code does with names: which it binds, changes in place, lets escape, calls or only reads."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from triton_ascend_lint.syntax import walk
from triton_ascend_lint.target.guesses import MUTATORS

Given = TypeVar("Given")

READ, BOUND, MUTATED, PASSED, CALLED = "read", "bound", "mutated", "passed", "called"


class Binding(NamedTuple):
    statement: ast.stmt
    #: The compound statements around it, each with the index of the block that it is in.
    guards: tuple[tuple[ast.stmt, int], ...]


class Use(NamedTuple):
    #: A variable, or an attribute with its dot.
    word: str
    role: str
    #: The call that it is the callee or an argument of.
    call: ast.Call | None


def bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, walk.Definition):
        return [statement.name]
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return [each.asname or each.name.partition(".")[0] for each in statement.names]
    return [name.id for target in walk.targets(statement) for name in walk.target_names(target)]


def bindings_in(body: list[ast.stmt], guards: tuple[tuple[ast.stmt, int], ...] = ()) -> Iterator[tuple[str, Binding]]:
    for statement in body:
        for name in bound_names(statement):
            yield name, Binding(statement, guards)
        if not isinstance(statement, walk.Definition):
            for index, block in enumerate(walk.blocks(statement)):
                yield from bindings_in(block, (*guards, (statement, index)))


def uses_in(statement: ast.stmt) -> list[Use]:
    """Each name and attribute in a statement, leaving out the statements inside it."""
    found: list[Use] = []
    targets = statement.targets if isinstance(statement, ast.Delete) else walk.targets(statement)
    stored = MUTATED if isinstance(statement, ast.AugAssign) else BOUND
    pending: list[tuple[ast.AST, str, ast.Call | None]] = [(each, stored, None) for each in targets]
    pending.append((statement, READ, None))
    while pending:
        node, role, call = pending.pop()
        if isinstance(node, ast.Name):
            found.append(Use(node.id, role, call))
        elif isinstance(node, ast.Attribute):
            found.append(Use("." + node.attr, role, call))
            pending.append((node.value, _role_of_owner(role, node.attr), call))
        elif isinstance(node, ast.Call):
            pending.append((node.func, CALLED, node))
            pending += [(each, PASSED, node) for each in node.args]
            pending += [(each.value, PASSED if each.arg else READ, node) for each in node.keywords]
        elif isinstance(node, ast.Subscript):
            pending += ((node.value, _role_of_owner(role, ""), None), (node.slice, READ, None))
        elif not isinstance(node, ast.Constant):
            inner = role if role == BOUND else READ
            parts = walk.children(node)
            pending += [(each, inner, None) for each in parts if not isinstance(each, ast.stmt) and each not in targets]
    return found


def _role_of_owner(role: str, attribute: str) -> str:
    if role in (BOUND, MUTATED) or (role == CALLED and attribute in MUTATORS):
        return MUTATED
    # `Function.apply(...)` is how autograd calls a class.
    return CALLED if role == CALLED and attribute == "apply" else READ


def bind_arguments(
    signature: ast.arguments, positional: Sequence[Given], keywords: Mapping[str, Given]
) -> dict[str, Given]:
    """Bind as Python does, for host calls, launches and helpers alike. A keyword that names no parameter is kept."""
    names: Iterable[str] = (each.arg for each in (*signature.posonlyargs, *signature.args))
    return {**dict(zip(names, positional, strict=False)), **keywords}
