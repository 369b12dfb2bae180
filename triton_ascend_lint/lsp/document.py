"""One open file at one moment: the text that tal checks, and the editor's texts that it is made of."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls import uris

from triton_ascend_lint.lint.findings import Edit
from triton_ascend_lint.lsp.positions import Positions
from triton_ascend_lint.syntax.cells import Cells
from triton_ascend_lint.syntax.notebook import Notebook, notebook_of
from triton_ascend_lint.syntax.source import Span, is_notebook


def path_of(uri: str) -> str:
    """A buffer that was never saved counts as a file in the working folder."""
    return os.path.abspath(uris.to_fs_path(uri) or uri.replace("/", "_"))


def notebook_path_of(uri: str) -> str:
    """A notebook is known by its suffix, which an unsaved one may lack."""
    return path if is_notebook(path := path_of(uri)) else f"{path}.ipynb"


class Part(NamedTuple):
    """A whole file, or one cell of a notebook."""

    uri: str
    positions: Positions
    version: int | None = None
    #: How many lines of the checked text come before it.
    above: int = 0


class Document(NamedTuple):
    path: str
    #: The Python that is checked.
    text: str
    #: The file as if it were saved.
    content: str
    #: By the number of their cell. There is at least one.
    parts: Mapping[int, Part]
    #: Only a notebook has them.
    cells: Cells | None = None

    def part_named(self, uri: str) -> Part | None:
        return next((each for each in self.parts.values() if each.uri == uri), None)

    def _in_part(self, span: Span, text: str = "") -> tuple[Part, Edit]:
        if not self.cells:
            return self.parts[1], Edit(span, text)
        place, text = self.cells.edit_in_cell(span, text)
        return self.parts[place.cell], Edit(place, text)

    def location(self, span: Span) -> lsp.Location:
        part, edit = self._in_part(span)
        return lsp.Location(part.uri, part.positions.range(edit.span))

    def changes(self, edits: tuple[Edit, ...]) -> lsp.WorkspaceEdit:
        by_uri: dict[str, list[lsp.TextEdit]] = {}
        for part, edit in (self._in_part(*each) for each in edits):
            by_uri.setdefault(part.uri, []).append(part.positions.edit(edit))
        return lsp.WorkspaceEdit(by_uri)

    def changes_towards(self, content: str) -> lsp.WorkspaceEdit:
        texts = Notebook(content).texts if self.cells else [content]
        by_uri = {part.uri: part.positions.edits_towards(texts[at - 1] or "") for at, part in self.parts.items()}
        return lsp.WorkspaceEdit({uri: edits for uri, edits in by_uri.items() if edits})


def plain_document(part: Part) -> Document:
    return Document(path_of(part.uri), part.positions.text, part.positions.text, {1: part})


def notebook_document(uri: str, parts: Sequence[Part | None]) -> Document:
    """None stands for a cell that is not Python."""
    texts = [each and each.positions.text for each in parts]
    cells = Cells.of(texts)
    placed = {
        cell.number: part._replace(above=cell.line - 1)
        for cell, part in zip(cells.cells, filter(None, parts), strict=True)
    }
    return Document(notebook_path_of(uri), cells.text, notebook_of(texts), placed, cells)
