"""The statements of a function that decide what it returns, or what it asserts.

Most of a wrapper works out grids and block sizes. Its caller needs none of that to know what comes back.
"""

from __future__ import annotations

import ast
import re

from triton_ascend_lint.host.scope import bound_names
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module

# Attributes and keywords are left out, as they often share a name with a variable.
_VARIABLE = re.compile(r"(?<![.\w])[^\W\d]\w*\b(?!=[^=])")
_MAX_PASSES = 6


def irrelevant_to_caller(module: Module, function: ast.FunctionDef) -> frozenset[ast.stmt]:
    """Variables are read off the text, which may keep a statement too many but never drops one."""
    parameters = {arg.arg for arg, _ in walk.parameters(function.args)}
    needed: set[str] = set()
    kept: set[ast.stmt] = set()

    def keep(statement: ast.stmt, read: ast.stmt | ast.expr | None) -> None:
        if statement not in kept:
            kept.add(statement)
            needed.update(_VARIABLE.findall(module.code_of(read)) if read else ())

    def visit(body: list[ast.stmt]) -> None:
        for statement in reversed(body):
            if isinstance(statement, walk.Definition) or not (blocks := walk.blocks(statement)):
                if _matters(statement, needed, parameters):
                    keep(statement, getattr(statement, "test", None if isinstance(statement, ast.Raise) else statement))
                continue
            for block in reversed(blocks):
                visit(block)
            if any(each in kept for block in blocks for each in block) or needed.intersection(bound_names(statement)):
                keep(statement, getattr(statement, "test", getattr(statement, "iter", None)))

    # A loop or an inner function can read what is made further down, which takes another pass to find.
    for _ in range(_MAX_PASSES):
        before = len(kept)
        visit(function.body)
        if len(kept) == before:
            return frozenset(walk.statements(function.body)) - kept
    return frozenset()


def _matters(statement: ast.stmt, needed: set[str], parameters: set[str]) -> bool:
    if isinstance(statement, (ast.Return, ast.Raise, ast.Assert, ast.Break, ast.Continue)):
        return True
    if isinstance(statement, ast.Expr):
        call = statement.value
        if not isinstance(call, ast.Call) or isinstance(call.func, ast.Subscript):
            return False
        # A method may change its object, and a function of the parameters may assert something of them.
        checks = all(_root(each) in parameters or isinstance(each, (ast.Compare, ast.Constant)) for each in call.args)
        return (isinstance(call.func, ast.Attribute) and _root(call.func) in needed) or (checks and bool(call.args))
    return not needed.isdisjoint([*bound_names(statement), *map(_root, walk.targets(statement))])


def _root(node: ast.expr) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
