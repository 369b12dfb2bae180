"""A piece of a file, as plain data."""

from __future__ import annotations

import ast
from typing import NamedTuple

from triton_ascend_lint.syntax.source import Source, Span

Placed = ast.expr | ast.keyword | ast.arg | ast.alias | ast.stmt


class Site(NamedTuple):
    """Where something is written. It holds no syntax node, so it keeps no tree alive."""

    source: Source
    line: int
    #: `start` and `end` count UTF-8 bytes, as `ast` does. `span` counts code points.
    start: int
    end_line: int
    end: int
    #: The class of the node, such as `Call`.
    form: str

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def span(self) -> Span:
        column = self.source.column
        return Span(self.line, column(self.line, self.start), self.end_line, column(self.end_line, self.end))

    @property
    def text(self) -> str:
        return self.source.text_at(self.span)

    @property
    def is_expression(self) -> bool:
        return issubclass(getattr(ast, self.form), ast.expr)

    @property
    def takes_suffix(self) -> bool:
        """Whether `.to(...)` or an index can follow it with no parentheses."""
        return self.form in ("Call", "Name", "Attribute", "Subscript")

    def contains(self, other: Site) -> bool:
        return self.path == other.path and self[1:3] <= other[1:3] and other[3:5] <= self[3:5]

    def __repr__(self) -> str:
        return f"{self.path}:{self.line}:{self.span.column}"


def site_of(source: Source, node: Placed) -> Site:
    fields = source, node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0, type(node).__name__
    # One is made for most expressions, and a named tuple's own constructor takes twice as long.
    return tuple.__new__(Site, fields)
