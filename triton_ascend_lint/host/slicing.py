"""The statements of a function that decide what it returns, or what it asserts.

Most of a wrapper works out grids and block sizes. Its caller needs none of that to know what comes back.
"""

from __future__ import annotations

import ast

from triton_ascend_lint.memo import remembered
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import bound_names
from triton_ascend_lint.syntax.module import Module


@remembered
def irrelevant_to_caller(module: Module, function: ast.FunctionDef) -> frozenset[ast.stmt]:
    parameters = {arg.arg for arg, _ in walk.parameters(function.args)}
    needed: set[str] = set()
    kept: set[ast.stmt] = set()

    def keep(statement: ast.stmt) -> None:
        if statement not in kept:
            kept.add(statement)
            whole = isinstance(statement, walk.Definition)
            for each in walk.statements([statement], into_definitions=True) if whole else [statement]:
                needed.update(use.word for use in module.uses(each) if not isinstance(each, ast.Raise))

    backwards = list(walk.statements(function.body))[::-1]
    # A loop or an inner function can read what is made further down, which takes another pass to find.
    for _ in range(6):
        before = len(kept)
        for statement in (each for each in backwards if each not in kept):
            if isinstance(statement, walk.Definition) or not (blocks := walk.blocks(statement)):
                if _matters(statement, needed, parameters):
                    keep(statement)
            elif any(each in kept for block in blocks for each in block) or needed.intersection(bound_names(statement)):
                keep(statement)
        if len(kept) == before:
            return frozenset(backwards) - kept
    return frozenset()


def _matters(statement: ast.stmt, needed: set[str], parameters: set[str]) -> bool:
    if isinstance(statement, (ast.Return, ast.Raise, ast.Assert, ast.Break, ast.Continue)):
        return True
    if isinstance(statement, ast.Expr):
        call = statement.value
        if not isinstance(call, ast.Call) or isinstance(call.func, ast.Subscript):
            return False
        # A call may change its object or an argument, and a function of the parameters may assert something of them.
        checks = all(
            walk.root_name(each) in parameters or isinstance(each, (ast.Compare, ast.Constant)) for each in call.args
        )
        given = [each for each in (*call.args, *(each.value for each in call.keywords)) if isinstance(each, ast.Name)]
        owners = [call.func] if isinstance(call.func, ast.Attribute) else []
        return any(walk.root_name(each) in needed for each in (*owners, *given)) or (checks and bool(call.args))
    return not needed.isdisjoint([*bound_names(statement), *map(walk.root_name, walk.targets(statement))])
