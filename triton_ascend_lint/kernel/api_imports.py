"""What a file imports from Triton."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from triton_ascend_lint.host.values import Site
from triton_ascend_lint.kernel.trace import ApiUse
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module


def triton_imports(module: Module) -> Iterator[ApiUse]:
    """An import inside any `try`, `if` or function counts as guarded, since it may never run."""
    unguarded = set(module.tree.body)
    for statement in walk.statements(module.tree.body, into_definitions=True):
        if isinstance(statement, ast.Import | ast.ImportFrom) and not getattr(statement, "level", 0):
            for alias in statement.names:
                package = f"{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
                name = (package + alias.name).removesuffix(".*")
                if name.startswith("triton."):
                    yield ApiUse(name, Site(module.source, alias), statement not in unguarded)
