"""What a file imports from Triton, and whether a use of an API is guarded."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from triton_ascend_lint.kernel.trace import ApiUse
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import Site, site_of
from triton_ascend_lint.syntax.source import Source

_FROM = re.compile(r"from[ \t]+")
_PATCH = re.compile(r"""\b(?:tl|language|math|extra|libdevice)\.(\w+)[ \t]*=(?!=)|\bsetattr\([\w. ]+,\s*["'](\w+)""")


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


def is_patched(use: ApiUse) -> bool:
    """Whether the file itself supplies the name, as in `tl.insert_slice = extension.insert_slice`."""
    return not _patched_names(use.site.source).isdisjoint(use.name.split(".")[2:])


@lru_cache(maxsize=8)
def _patched_names(source: Source) -> frozenset[str]:
    return frozenset(assigned or quoted for assigned, quoted in _PATCH.findall(source.text))


def is_probed(facts: Facts) -> bool:
    """Whether code runs only after a test for an API, such as `hasattr` or a flag that a `try` sets."""
    return any(map(_is_probe, facts.conditions))


@lru_cache(maxsize=1024)
def _is_probe(condition: Cond) -> bool:
    return any(each.kind == "probe" for each in condition.atoms())
