"""Find launches whose own arithmetic divides by zero for an empty tensor."""

from __future__ import annotations

import ast
from typing import NamedTuple

from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.signature.values import Int
from triton_ascend_lint.symbolic.examples import leaves, spelled
from triton_ascend_lint.symbolic.facts import NO_FACTS
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import Site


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
            is_capped = divisor.atom is not None and divisor.atom.kind == "min"
            for count in counts if is_capped and not launch.incidental else ():
                if NO_FACTS.pinned({count: 0}).value(divisor) == 0 and not _tests_for_empty(launch, module):
                    return ZeroShare(site or launch.site, spelled([count]))
    return None


def _tests_for_empty(launch: Launch, module: Module) -> bool:
    """Analysis takes every extent to be at least 1, so only the syntax still shows such a test."""
    for statement in walk.statements(module.tree.body, into_definitions=True):
        is_before = launch.function.line <= statement.lineno <= launch.site.line
        if is_before and isinstance(statement, (ast.If, ast.Assert)) and _may_mean_empty(statement.test):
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
