"""How a global is written, which decides whether a kernel may read it."""

from __future__ import annotations

import ast

from triton_ascend_lint import budget
from triton_ascend_lint.host.names import Names
from triton_ascend_lint.signature.values import ModuleRef
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.scope import Scope

_NUMBERS = ("plain", "annotated")
_ALLOWING = "TRITON_ALLOW_NON_CONSTEXPR_GLOBALS"


def form_of(names: Names, scope: Scope, name: str) -> str:
    """See `Globals.global_form`."""
    form = _form(names, scope, name)
    if form != "wrapped" and names.once((scope.top.node, _ALLOWING), False, lambda: _allows_any(scope.module.tree)):
        return "wrapped"
    return form


def _allows_any(tree: ast.Module) -> bool:
    return any(isinstance(each, ast.Constant) and each.value == _ALLOWING for each in walk.nodes(tree))


def _form(names: Names, scope: Scope, name: str, depth: int = 0) -> str:
    owner = next((each for each in scope.outwards() if name in each.bindings or name in each.parameters), None)
    if owner is None or name in owner.parameters or depth > budget.NEARBY:
        return "wrapped"
    if not owner.parent and name in owner.module.global_names and _starts_as_none(owner, name):
        return "wrapped"

    def of_all() -> str:
        forms = {_of_statement(names, owner, each.statement, name, depth + 1) for each in owner.bindings[name]}
        return forms.pop() if len(forms) == 1 else "wrapped"

    return names.once((owner.node, name, "form"), "wrapped", of_all)


def _starts_as_none(scope: Scope, name: str) -> bool:
    """Then it only holds the place of what a function puts there, such as a helper that is imported late."""
    values = (getattr(each.statement, "value", None) for each in scope.bindings[name])
    return all(isinstance(each, ast.Constant) and each.value is None for each in values)


def _of_statement(names: Names, scope: Scope, statement: ast.stmt, name: str, depth: int) -> str:
    if isinstance(statement, ast.FunctionDef):
        return "wrapped" if statement.decorator_list else "function"
    if isinstance(statement, ast.ImportFrom):
        package = names.package_of(scope.module, statement)
        top = names.top_of(package.path) if isinstance(package, ModuleRef) and package.path.endswith(".py") else None
        original = next(each.name for each in statement.names if (each.asname or each.name) == name)
        form = _form(names, top, original, depth) if top else "wrapped"
        # The compiler looks for the annotation in the kernel's own module.
        return "plain" if form == "annotated" else form
    if not isinstance(statement, (ast.Assign, ast.AnnAssign)) or statement.value is None:
        return "wrapped"
    if not _is_plain(names, scope, statement.value, depth):
        return "wrapped"
    return "annotated" if walk.last_name(getattr(statement, "annotation", None)) == "constexpr" else "plain"


def _is_plain(names: Names, scope: Scope, value: ast.expr, depth: int) -> bool:
    """Literals, and what `math`, `int` and `float` make of them and of other plain globals."""
    read = {each.id for each in walk.nodes(value) if isinstance(each, ast.Name)} - {"math", "int", "float"}
    return all(_form(names, scope, each, depth) in _NUMBERS for each in sorted(read))
