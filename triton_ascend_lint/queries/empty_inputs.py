"""Find launches that fail for an empty tensor: by dividing by zero, or by starting no program."""

from __future__ import annotations

import ast
from typing import NamedTuple

from triton_ascend_lint.queries.counts import counted_by, is_named_per_call
from triton_ascend_lint.signature.coerce import as_expr
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.signature.values import Int
from triton_ascend_lint.symbolic.examples import leaves, spelled
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.symbolic.facts import NO_FACTS
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import Site

# Stands for the number of cores, and for any other size.
_ORDINARY = 40


class ZeroShare(NamedTuple):
    #: The argument or the grid that the quotient goes to.
    site: Site
    #: The name of the size that makes the divisor 0.
    size: str


def zero_share(launch: Launch, module: Module) -> ZeroShare | None:
    """A count that is divided by `min(cores, count)`, in a function that does not test for an empty input."""
    numbers = [(each.value.expr, each.site) for each in launch.arguments.values() if isinstance(each.value, Int)]
    for expr, site in (*numbers, *((axis, launch.grid_site) for axis in launch.grid or ())):
        for quotient in leaves(expr, "cdiv", "floordiv", "mod"):
            divisor = quotient.args[1]
            counts = [each for each in leaves(divisor, "dim") if each.args[1] in (0, None)]
            for count in counts if _is_capped(divisor) and not launch.incidental else ():
                if _vanishes(divisor, count) and not _tests_for_empty(launch, module) and not _is_tested(count, launch):
                    return ZeroShare(site or launch.site, spelled([count]))
    return None


def empty_grid(launch: Launch, module: Module) -> str | None:
    """The parameter that gets a count of tokens or requests, for whose 0 the grid `min(cores, count)` is empty."""
    capped = [axis for axis in launch.grid or () if _is_capped(axis)]
    if not capped or launch.incidental:
        return None
    for name in (each for each in launch.parameters if is_named_per_call(each) and counted_by(launch, each)):
        count = as_expr(launch.arguments[name].value).atom
        if count and any(_vanishes(axis, count) for axis in capped):
            is_tested = _tests_for_empty(launch, module) or _is_tested(count, launch)
            return None if is_tested else name
    return None


def _is_capped(programs: Expr) -> bool:
    """`min(a, b)`, also when it is written as `a if a < b else b`."""
    each = programs.atom
    if each and each.kind == "select" and each.args[0].kind == "lt":
        test, first, second = each.args
        return bool(test.args[0].varying == (first - second).varying)
    return each is not None and each.kind == "min"


def _vanishes(programs: Expr, count: Atom) -> bool:
    others = dict.fromkeys(leaves(programs, "symbol", "dim", "cores"), _ORDINARY)
    return NO_FACTS.pinned({**others, count: 0}).value(programs) == 0


def _is_tested(count: Atom, launch: Launch) -> bool:
    """Whether a test on the way to the launch, such as `count >= cores`, fails for 0."""
    empty = NO_FACTS.pinned({count: 0})
    tests = (each for each in launch.conditions if each.kind == "lt" and count in each.args[0].atoms())
    return any(empty.decide(each) is not True for each in tests)


def _tests_for_empty(launch: Launch, module: Module) -> bool:
    """Analysis takes every extent to be at least 1, so only the syntax still shows such a test."""
    for statement in walk.statements(module.tree.body, into_definitions=True):
        is_before = launch.function.line <= statement.lineno <= launch.site.line
        if is_before and isinstance(statement, (ast.If, ast.Assert)) and _may_mean_empty(statement.test):
            is_around = launch.site.line <= (statement.end_lineno or 0)
            exits = (isinstance(each, (ast.Return, ast.Raise, ast.Continue)) for each in walk.statements([statement]))
            if isinstance(statement, ast.Assert) or is_around or any(exits):
                return True
    return False


def _may_mean_empty(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp):
        return any(map(_may_mean_empty, test.values))
    if isinstance(test, ast.UnaryOp):
        return _may_mean_empty(test.operand)
    if isinstance(test, ast.Compare):
        sides = [test.left, *test.comparators]
        is_small = any(isinstance(each, ast.Constant) and each.value in (0, 1) for each in sides)
        is_of_rank = any(walk.last_name(each) in ("ndim", "dim", "stride") for each in sides)
        return is_small and not is_of_rank and not any(isinstance(each, ast.BinOp) for each in sides)
    return isinstance(test, ast.Name) or walk.last_name(test) in ("numel", "len", "all")
