"""What a file imports from Triton."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from triton_ascend_lint.kernel.trace import ApiUse
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import Site, site_of

_FROM = re.compile(r"from[ \t]+")


def triton_imports(module: Module) -> Iterator[ApiUse]:
    """`from a import b` gives `a` and then `a.b`.

    An import inside any `try`, `if` or function counts as guarded, since it may never run.
    """
    unguarded = set(module.tree.body)
    for statement in walk.statements(module.tree.body, into_definitions=True):
        if isinstance(statement, (ast.Import, ast.ImportFrom)) and not getattr(statement, "level", 0):
            package, guarded = getattr(statement, "module", None) or "", statement not in unguarded
            if package.startswith("triton."):
                yield ApiUse(package, _package_site(site_of(module.source, statement), package), guarded)
            for alias in statement.names:
                name = f"{package}.{alias.name}".lstrip(".")
                if name.startswith("triton.") and alias.name != "*":
                    yield ApiUse(name, site_of(module.source, alias), guarded, alias.asname or alias.name)


def _package_site(statement: Site, package: str) -> Site:
    """The tree has no node for the `a` of `from a import b`, so one is made."""
    keyword = _FROM.match(statement.text)
    if keyword is None or not statement.text.startswith(package, keyword.end()):
        return statement
    start = statement.start + keyword.end()
    return Site(statement.source, statement.line, start, statement.line, start + len(package.encode()), "Name")
