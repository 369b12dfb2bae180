"""Whether a wrapper returns a buffer that only one launch fills."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from triton_ascend_lint.host.buffers import VIEWS
from triton_ascend_lint.host.frame import Frame
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.signature.coerce import present
from triton_ascend_lint.signature.launch import Passed
from triton_ascend_lint.signature.values import Tensor
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import site_of

_MEASURES = frozenset({"shape", "size", "stride", "numel", "dim", "ndim", "dtype", "device", "element_size"})
_READERS = VIEWS | {"sum", "mean", "float", "type_as"}


def is_result(frame: Frame, passed: Passed, launch: ast.Call) -> bool:
    tensor, module = present(passed.value), frame.scope.module
    if not (isinstance(tensor, Tensor) and tensor.allocation and tensor.allocation.is_blank):
        return False
    function = frame.function and frame.function.node
    if not function or not passed.site or not site_of(module.source, function).contains(tensor.allocation.site):
        return False
    for given in (*launch.args, *(each.value for each in launch.keywords)):
        if frame.site(given) == passed.site and (name := _viewed_name(given)):
            return _is_only_returned(module, function, name, tensor.allocation.site.line)
    return False


def _viewed_name(node: ast.expr) -> ast.Name | None:
    """`x` in `x.view(-1)` and the like."""
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in VIEWS:
        node = node.func.value
    return node if isinstance(node, ast.Name) else None


@remembered
def _is_only_returned(module: Module, function: ast.AST, given: ast.Name, made_on: int) -> bool:
    """Whether a variable is made on that line, and its every other use measures it, keeps it or returns it."""
    parents = _parents(module, function)
    is_made_here = is_returned = False
    apart = {given, *_other_branches(given, parents)}
    for name in (each for each in parents if isinstance(each, ast.Name) and each.id == given.id and each not in apart):
        user = _user(name, parents)
        if isinstance(name.ctx, ast.Store):
            is_made_here |= isinstance(user, ast.stmt) and user.lineno <= made_on <= (user.end_lineno or 0)
        elif isinstance(user, ast.Return):
            is_returned = True
        elif not _leaves_alone(user, name.id):
            return False
    return is_made_here and is_returned


def _other_branches(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> Iterator[ast.AST]:
    """All that cannot run when a node does."""
    while parent := parents.get(node):
        if isinstance(parent, ast.If) and node is not parent.test:
            yield from (
                each for top in (parent.orelse if node in parent.body else parent.body) for each in walk.nodes(top)
            )
        node = parent


@remembered
def _parents(module: Module, function: ast.AST) -> dict[ast.AST, ast.AST]:
    return {child: node for node in walk.nodes(function) for child in walk.children(node)}


def _user(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> ast.AST:
    """What takes a value, past the views, sums and tuples that hand all of it on."""
    user = parents[node]
    if isinstance(user, ast.Attribute) and user.attr in _READERS and isinstance(parents[user], ast.Call):
        return _user(parents[user], parents)
    return _user(user, parents) if isinstance(user, (ast.Tuple, ast.IfExp)) else user


def _leaves_alone(user: ast.AST, name: str) -> bool:
    if isinstance(user, ast.Assign):
        return [getattr(each, "id", "") for each in user.targets] == [name]
    if isinstance(user, ast.Call):
        return walk.last_name(user).endswith(("_like", "save_for_backward"))
    return isinstance(user, ast.Compare) or (isinstance(user, ast.Attribute) and user.attr in _MEASURES)
