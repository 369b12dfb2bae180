"""The `# tal:` comments of a file, split into their parts, and the statements that they belong to."""

from __future__ import annotations

import ast
import re
import unicodedata
from typing import NamedTuple

from triton_ascend_lint.memo import remembered
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.sizes import Size, Sizes, parse_size, with_size
from triton_ascend_lint.syntax.source import Span

_MARKER = re.compile(r"#\s*tal\s*[:：]", re.IGNORECASE)
_DIRECTIVE = re.compile(r"\s*([\w-]*)\s*(?:\[([^\]]*)\])?")


class Comment(NamedTuple):
    span: Span
    #: As it is written.
    kind: str
    #: What stands between its brackets.
    entries: list[str]


@remembered
def comments_of(module: Module) -> list[Comment]:
    found = []
    for span, comment in module.comments() if _MARKER.search(module.source.text) else ():
        markers = list(_MARKER.finditer(comment))
        for marker, end in zip(markers, [*(each.start() for each in markers[1:]), len(comment)], strict=False):
            # A Chinese keyboard types full-width commas and brackets.
            text = unicodedata.normalize("NFKC", comment[marker.end() : end]).replace("【", "[").replace("】", "]")
            match = _DIRECTIVE.match(text)
            assert match
            entries = [each.strip() for each in (match[2] or "").split(",") if each.strip()]
            own = Span(span.line, span.column + marker.start(), span.line, span.column + end)
            found.append(Comment(own, match[1], entries))
    return found


def subject_of(module: Module, line: int) -> tuple[ast.stmt | None, int]:
    """The statement that a comment is on or above, and the line of it that the comment belongs to."""
    line = module.next_code_line(line)
    chain = module.chain_at(line)
    return (chain[-1] if chain else None), line


@remembered
def commented_sizes(module: Module) -> dict[ast.AST, Sizes]:
    """For each function, the sizes that its comments state well. `Directives` reports the others."""
    found: dict[ast.AST, Sizes] = {}
    for span, kind, entries in comments_of(module):
        function, _ = subject_of(module, span.line)
        if kind.lower() == "size" and isinstance(function, ast.FunctionDef):
            for size in filter(None, map(parse_size, entries)):
                own = found.get(function, {})
                found[function] = with_size(own, Size(*size[:3], (module.path, span))) or own
    return found
