"""Cheap walks over a tree. Most go over statements, and never descend into expressions."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from functools import cache

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
_COMMONEST = frozenset({ast.Assign, ast.Expr, ast.Return, ast.AugAssign})


def blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """The blocks directly inside a compound statement."""
    if not hasattr(statement, "body"):
        return [case.body for case in statement.cases] if isinstance(statement, ast.Match) else []
    if isinstance(statement, (ast.If, ast.For)):
        return [statement.body, statement.orelse]
    handlers = [handler.body for handler in getattr(statement, "handlers", ())]
    return [statement.body, *handlers, getattr(statement, "orelse", []), getattr(statement, "finalbody", [])]


def statements(body: Sequence[ast.stmt], *, into_definitions: bool = False) -> Iterator[ast.stmt]:
    """Every statement of a block, in source order."""
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        yield statement
        if type(statement) not in _COMMONEST and (into_definitions or not isinstance(statement, Definition)):
            for block in reversed(blocks(statement)):
                pending += reversed(block)


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, but several times faster, and without operators and contexts."""
    found: list[ast.AST] = []
    for name in _fields_of(node._fields):
        value = getattr(node, name, None)
        if type(value) is list:
            found += [each for each in value if isinstance(each, ast.AST)]
        elif isinstance(value, ast.AST):
            found.append(value)
    return found


@cache
def _fields_of(fields: tuple[str, ...]) -> list[str]:
    return [each for each in fields if each not in ("ctx", "op", "ops", "id", "attr", "kind", "type_comment")]


def nodes(root: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, by way of `children`."""
    found = [root]
    for node in found:
        if type(node) is not ast.Name and type(node) is not ast.Constant:
            found += children(node)
    return found


def target_names(target: ast.expr) -> list[ast.Name]:
    if isinstance(target, ast.Name):
        return [target]
    if isinstance(target, ast.Starred):
        return target_names(target.value)
    if isinstance(target, (ast.Tuple, ast.List)):
        return [name for item in target.elts for name in target_names(item)]
    return []


def targets(statement: ast.stmt) -> list[ast.expr]:
    """What a statement assigns to."""
    if isinstance(statement, ast.Assign):
        return statement.targets
    if isinstance(statement, (ast.AugAssign, ast.For)) or (isinstance(statement, ast.AnnAssign) and statement.value):
        return [statement.target]
    if isinstance(statement, ast.With):
        return [item.optional_vars for item in statement.items if item.optional_vars]
    return []


def assigned_names(body: Sequence[ast.stmt]) -> list[str]:
    found = (name.id for each in statements(body) for target in targets(each) for name in target_names(target))
    return list(dict.fromkeys(found))


def parameters(arguments: ast.arguments) -> list[tuple[ast.arg, ast.expr | None]]:
    """Named parameters in order, each with its default."""
    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    return [*zip(positional, defaults, strict=True), *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]


def last_name(node: ast.expr | None) -> str:
    """`c` for `a.b.c`, `c(...)` and the like; empty for anything else."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def root_name(node: ast.expr) -> str:
    """`a` for `a.b[c].d`; empty when it does not start with a name."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def matched_around_star(target: ast.expr, value: ast.expr | None) -> list[tuple[ast.expr, ast.expr]]:
    """`a, b, c = *x, y` as `(a, b) = x` and `c = y`; empty for any other assignment."""
    if not isinstance(target, ast.Tuple) or not isinstance(value, ast.Tuple):
        return []
    names, items = target.elts, value.elts
    stars = [(at, each.value) for at, each in enumerate(items) if isinstance(each, ast.Starred)]
    if len(stars) != 1 or len(names) < len(items) or any(isinstance(each, ast.Starred) for each in names):
        return []
    ((start, spread),), count = stars, len(names) - len(items) + 1
    middle = ast.copy_location(ast.Tuple(names[start : start + count], ast.Store()), target)
    grouped = [*names[:start], middle, *names[start + count :]]
    return list(zip(grouped, [*items[:start], spread, *items[start + 1 :]], strict=True))


def is_constexpr(parameter: ast.arg) -> bool:
    annotation = parameter.annotation
    name = annotation.value if isinstance(annotation, ast.Constant) else last_name(annotation)
    return isinstance(name, str) and name.endswith("constexpr")


def first_line(statement: ast.stmt) -> int:
    """The line that a statement starts on, its decorators included."""
    decorators = getattr(statement, "decorator_list", None)
    return decorators[0].lineno if decorators else statement.lineno
