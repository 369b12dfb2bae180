"""The part of a function that has to be run to answer one question.

Most of a wrapper works out grids and block sizes, and its caller needs none of that to know what comes back. In turn,
nothing that the caller does afterwards bears on what it passes.
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from triton_ascend_lint.memo import remembered
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import CALLED, bound_names
from triton_ascend_lint.syntax.module import Mention, Module
from triton_ascend_lint.target.guesses import MUTATORS

_Loop = ast.For | ast.While
_Check = ast.Raise | ast.Assert | ast.Break | ast.Continue


class Slice(NamedTuple):
    #: A `return` among them still ends its block.
    skipped: frozenset[ast.stmt] = frozenset()
    #: A call that is recorded, and not entered.
    last_call: ast.Call | None = None


WHOLE = Slice()


def only_checks(loop: ast.For | ast.While) -> bool:
    """What such a loop tests holds for each of its items afterwards."""
    return all(
        isinstance(each, ast.Assert)
        or (isinstance(each, ast.If) and not each.orelse and isinstance(each.body[0], ast.Raise))
        for each in loop.body
    )


def builds_configs(module: Module, loop: ast.stmt) -> bool:
    return "Config" in module.source.text and not module.words(loop, CALLED).isdisjoint(("Config", ".Config"))


@remembered
def for_calls(_: Module, function: ast.FunctionDef, mentions: tuple[Mention, ...]) -> Slice:
    """What decides the arguments of the calls that these mentions make, and what holds there."""
    around = {statement for each in mentions for statement in each.chain}
    is_deferred = any(isinstance(each, walk.Definition) and _start(each) > _start(function) for each in around)
    if is_deferred or any(each.use.role != CALLED or _has_lambda(each.chain[-1]) for each in mentions):
        return WHOLE
    last = max(mentions, key=lambda each: _start(each.chain[-1]))
    # Only a loop comes back to an earlier statement.
    end = next((each for each in last.chain if isinstance(each, _Loop)), last.chain[-1])
    skipped: set[ast.stmt] = set()
    for statement in walk.statements(function.body):
        is_later = _start(statement) >= (end.end_lineno or 0, end.end_col_offset or 0)
        if is_later or (isinstance(statement, ast.Return) and statement not in around):
            skipped.add(statement)
        elif isinstance(statement, ast.If):
            for block in (statement.body, statement.orelse):
                if block and isinstance(block[-1], (ast.Return, ast.Raise)) and around.isdisjoint(block):
                    skipped.update(block[:-1])
    is_alone = end is last.chain[-1] and sum(each.chain[-1] is end for each in mentions) == 1
    return Slice(frozenset(skipped), last.use.call if is_alone else None)


def _start(statement: ast.stmt) -> tuple[int, int]:
    return statement.lineno, statement.col_offset


def _has_lambda(statement: ast.stmt) -> bool:
    return any(isinstance(each, ast.Lambda) for each in walk.nodes(statement))


@remembered
def for_result(module: Module, function: ast.FunctionDef) -> Slice:
    """What decides the result, and what the function asserts."""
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
    loops = _forgetful_loops(module, backwards)
    # A loop or an inner function can read what is made further down, which takes another pass to find.
    for _ in range(6):
        before = len(kept)
        for statement in (each for each in backwards if each not in kept):
            if isinstance(statement, walk.Definition) or not (blocks := walk.blocks(statement)):
                loop = loops.get(statement)
                if loop and isinstance(statement, _Check):
                    # What it shows is forgotten when the loop ends.
                    if any(each in kept for each in loop.body):
                        keep(statement)
                elif _matters(statement, needed, parameters):
                    keep(loop if loop and _only_fills(statement, loop) else statement)
            elif any(each in kept for block in blocks for each in block) or needed.intersection(bound_names(statement)):
                keep(statement)
        if len(kept) == before:
            return Slice(frozenset(backwards) - kept)
    return WHOLE


def _forgetful_loops(module: Module, backwards: list[ast.stmt]) -> dict[ast.stmt, ast.For | ast.While]:
    """The outermost loop around each statement, if that loop is run once and not for each item."""
    found: dict[ast.stmt, ast.For | ast.While] = {}
    for loop in reversed(backwards):
        if isinstance(loop, _Loop) and loop not in found and not only_checks(loop) and not builds_configs(module, loop):
            found.update(dict.fromkeys(walk.statements(loop.body), loop))
    return found


def _only_fills(statement: ast.stmt, loop: ast.For | ast.While) -> bool:
    """As `sizes.append(...)` does. The loop makes that list unknown, whatever is put in."""
    method = statement.value.func if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call) else None
    if not isinstance(method, ast.Attribute) or not isinstance(method.value, ast.Name):
        return False
    return method.attr in MUTATORS and method.value.id not in walk.assigned_names([loop])


def _matters(statement: ast.stmt, needed: set[str], parameters: set[str]) -> bool:
    if isinstance(statement, ast.Return | _Check):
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
