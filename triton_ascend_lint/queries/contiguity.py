"""Find tensors that any caller may pass, and that a kernel walks as if they were contiguous."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.dependence import bases_of
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.signature.values import Int, Opaque
from triton_ascend_lint.symbolic.examples import leaves
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target.guesses import LAYOUT_TESTS, REGISTERING, says


class FlatWalk(NamedTuple):
    #: The wrapper's parameter, and where the launch passes it on.
    name: str
    site: Site
    access: Op


def flat_walks(launch: Launch, traces: list[Trace], module: Module) -> Iterator[FlatWalk]:
    """The evidence is that the kernel gets a tensor's `numel()`, and nothing of its layout."""
    numbers = (each.value.expr for each in launch.arguments.values() if isinstance(each.value, Int))
    counted = {size.args[0] for each in numbers for size in leaves(each, "dim") if size.args[1] is None}
    for parameter, passed in launch.passed if counted and not launch.incidental else ():
        tensor = passed.value
        if not (passed.is_from_outside and passed.site and isinstance(tensor, Opaque) and tensor.key in counted):
            continue
        accesses = (op for trace in traces for op in trace.find(Trait.ACCESSES) if parameter in bases_of(op))
        access = next((op for op in accesses if op.args["pointer"].is_tensor), None)
        wrapper = module.node_at(launch.function) if access else None
        if access and isinstance(wrapper, ast.FunctionDef) and _takes_any_layout(wrapper, tensor.label):
            yield FlatWalk(tensor.label, passed.site, access)


def _takes_any_layout(wrapper: ast.FunctionDef, tensor: str) -> bool:
    """A decorator may make its arguments contiguous, and so may the callers of a private function or a method."""
    decorators = [walk.last_name(each) for each in wrapper.decorator_list]
    if not all(each.startswith(REGISTERING) for each in decorators):
        return False
    if not decorators and (wrapper.name.startswith("_") or wrapper.col_offset):
        return False
    if "contiguous" in (ast.get_docstring(wrapper) or "").lower():
        return False
    return not any(_may_test_layout(each, tensor) for each in ast.walk(wrapper))


def _may_test_layout(node: ast.AST, tensor: str) -> bool:
    """It is asked for its strides, or handed to a function that may be there to check it."""
    if isinstance(node, ast.Attribute):
        return node.attr != "contiguous" and says(node.attr, LAYOUT_TESTS)
    tested = node.value if isinstance(node, ast.Expr) else getattr(node, "test", None)
    calls = (each for each in ast.walk(tested) if isinstance(each, ast.Call)) if tested else ()
    checks = (each for each in calls if isinstance(each.func, ast.Name) and each.func.id not in ("isinstance", "len"))
    return any(walk.last_name(each) == tensor for call in checks for each in call.args)
