"""One open file at one moment: the text that tal checks, and the editor's texts that it is made of."""

from __future__ import annotations

import os
from bisect import bisect_right
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls import uris

from triton_ascend_lint.lint.findings import Edit
from triton_ascend_lint.lsp.positions import Positions
from triton_ascend_lint.syntax.source import Span


def path_of(uri: str) -> str:
    """A buffer that was never saved counts as a file in the working folder."""
    return os.path.abspath(uris.to_fs_path(uri) or uri.replace("/", "_"))


class Part(NamedTuple):
    """A whole file, or one cell of a notebook."""

    uri: str
    positions: Positions
    version: int | None = None
    #: How many lines of the checked text come before it.
    above: int = 0

    def own(self, span: Span) -> Span:
        return span._replace(line=span.line - self.above, end_line=span.end_line - self.above)


class Document(NamedTuple):
    path: str
    text: str
    #: There is at least one.
    parts: tuple[Part, ...]
    is_notebook: bool = False

    def part_at(self, line: int) -> Part:
        return self.parts[max(bisect_right(self.parts, line - 1, key=lambda each: each.above) - 1, 0)]

    def part_named(self, uri: str) -> Part | None:
        return next((each for each in self.parts if each.uri == uri), None)

    def location(self, span: Span) -> lsp.Location:
        part = self.part_at(span.line)
        return lsp.Location(part.uri, part.positions.range(part.own(span)))

    def changes(self, edits: tuple[Edit, ...]) -> lsp.WorkspaceEdit:
        by_uri: dict[str, list[lsp.TextEdit]] = {}
        for span, text in edits:
            part = self.part_at(span.line)
            by_uri.setdefault(part.uri, []).append(part.positions.edit(Edit(part.own(span), text)))
        return lsp.WorkspaceEdit(by_uri)


def plain_document(uri: str, positions: Positions, version: int | None = None) -> Document:
    return Document(path_of(uri), positions.text, (Part(uri, positions, version),))
