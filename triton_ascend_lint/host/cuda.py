"""What ties the code that launches kernels to a GPU."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator

from triton_ascend_lint.host.callers import owner_of
from triton_ascend_lint.host.program import Program
from triton_ascend_lint.project.files import ancestors
from triton_ascend_lint.signature.values import External, alternatives, constant_of
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.scope import Scope
from triton_ascend_lint.syntax.site import Site, site_of
from triton_ascend_lint.target import guesses


def cuda_uses(program: Program) -> Iterator[Site]:
    """In the functions of the file that hold a launch, and in its imports."""
    top = program.top
    owners = dict.fromkeys(owner_of(top, chain) for chain in top.module.possible_launches())
    if not owners or _is_transferred(program):
        return
    for statement in top.node.body:
        if isinstance(statement, walk.Import) and _imports_for_gpu(statement):
            yield site_of(top.module.source, statement)
    for owner in owners:
        yield from (site_of(top.module.source, each) for each in _in_block(program, owner, owner.node.body))


def _is_transferred(program: Program) -> bool:
    """torch_npu's `transfer_to_npu` makes the CUDA calls mean the NPU, once the file or its packages import it."""
    tops = [program.top]
    for folder in ancestors(os.path.dirname(program.top.module.path)):
        if (top := program.top_of(os.path.join(folder, "__init__.py"))) is None:
            break
        tops.append(top)
    statements = (each for top in tops for each in walk.statements(top.node.body, into_definitions=True))
    return any("transfer_to_npu" in name.split(".") for each in statements for name in _imported(each))


def _imported(statement: ast.stmt) -> list[str]:
    if not isinstance(statement, walk.Import) or (isinstance(statement, ast.ImportFrom) and statement.level):
        return []
    return [f"{getattr(statement, 'module', None) or ''}.{each.name}".lstrip(".") for each in statement.names]


def _imports_for_gpu(statement: ast.stmt) -> bool:
    return any(f"{name}.".startswith(f"{each}.") for name in _imported(statement) for each in guesses.GPU_MODULES)


def _in_block(program: Program, owner: Scope, body: list[ast.stmt]) -> Iterator[ast.expr | ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.If) and _tests_device(statement.test):
            # To raise for anything else is to insist.
            if isinstance(statement.body[0], ast.Raise) and not statement.orelse:
                yield from _in_expression(program, owner, statement.test)
            elif isinstance(statement.body[-1], ast.Return):
                return
            continue
        if isinstance(statement, ast.Try) or (isinstance(statement, walk.Definition) and owner.parent is None):
            continue
        if owner.parent and _imports_for_gpu(statement):
            yield statement
        for part in ast.iter_child_nodes(statement):
            if isinstance(part, (ast.expr, ast.withitem)):
                yield from _in_expression(program, owner, part)
        for block in walk.blocks(statement):
            yield from _in_block(program, owner, block)


def _names_in(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        if isinstance(each, ast.expr):
            yield each.value if isinstance(each, ast.Constant) and isinstance(each.value, str) else walk.last_name(each)


def _tests_device(test: ast.expr) -> bool:
    return any(guesses.says(each, guesses.DEVICE_TESTS) for each in _names_in(test))


def _in_expression(program: Program, owner: Scope, root: ast.AST) -> Iterator[ast.expr]:
    pending = [root]
    for node in pending:
        is_choice = isinstance(node, ast.IfExp) and _tests_device(node.test)
        allows_npu = isinstance(node, (ast.BoolOp, ast.Compare)) and any(
            guesses.says(each, guesses.NPU) for each in _names_in(node)
        )
        if is_choice or allows_npu:
            continue
        if isinstance(node, ast.expr) and _is_cuda(program, owner, node):
            yield node
        else:
            pending += ast.iter_child_nodes(node)


def _is_cuda(program: Program, owner: Scope, node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return _names_cuda(node.value)
    if not isinstance(node, (ast.Name, ast.Attribute)) or not isinstance(node.ctx, ast.Load):
        return False
    if isinstance(node, ast.Attribute) and node.attr in ("is_cuda", "cuda"):
        return True
    if walk.root_name(node) not in program.top.bindings or walk.root_name(node) in owner.parameters:
        return False
    values = alternatives(program.frame_at(owner, node.lineno).value(node))
    return all(
        _names_cuda(constant_of(each)) or (isinstance(each, External) and each.name.startswith("torch.cuda."))
        for each in values
    )


def _names_cuda(value: object) -> bool:
    return isinstance(value, str) and value.partition(":")[0] == "cuda"
