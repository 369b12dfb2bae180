"""The texts that the editor has open."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types as lsp
from pygls import uris
from pygls.workspace import PositionCodec

from triton_ascend_lint.lsp.document import Document, Part, notebook_document, notebook_path_of, path_of, plain_document
from triton_ascend_lint.lsp.positions import Positions
from triton_ascend_lint.syntax.source import decode_leniently, read_bytes


class OpenFiles:
    """Kept here, since pygls misplaces a partial change after a form feed."""

    def __init__(self, codec: PositionCodec) -> None:
        self._codec = codec
        #: By path, in the order in which they were last edited.
        self.documents: dict[str, Document] = {}
        #: The Python cells of every notebook, by their address.
        self._cells: dict[str, Part] = {}

    def open(self, item: lsp.TextDocumentItem) -> None:
        if item.uri.endswith(".py") or item.language_id == "python":
            self._put(plain_document(self._opened(item)))

    def change(
        self, which: lsp.VersionedTextDocumentIdentifier, changes: Sequence[lsp.TextDocumentContentChangeEvent]
    ) -> None:
        if found := self.find(which.uri):
            self._put(plain_document(Part(which.uri, found[1].positions.after(changes), which.version)))

    def close(self, uri: str) -> None:
        self.documents.pop(path_of(uri), None)

    def open_notebook(self, notebook: lsp.NotebookDocument, items: Sequence[lsp.TextDocumentItem]) -> None:
        self._add_cells(items)
        self._join(notebook)

    def change_notebook(self, notebook: lsp.NotebookDocument, change: lsp.NotebookDocumentCellChanges) -> None:
        """`notebook` already lists its cells as they are after the change."""
        structure = change.structure
        self.close_notebook(notebook.uri, (structure and structure.did_close) or ())
        self._add_cells((structure and structure.did_open) or ())
        for each in change.text_content or ():
            if part := self._cells.get(each.document.uri):
                self._cells[part.uri] = Part(part.uri, part.positions.after(each.changes), each.document.version)
        self._join(notebook)

    def close_notebook(self, uri: str, cells: Sequence[lsp.TextDocumentIdentifier]) -> None:
        self.documents.pop(notebook_path_of(uri), None)
        for each in cells:
            self._cells.pop(each.uri, None)

    def _add_cells(self, items: Sequence[lsp.TextDocumentItem]) -> None:
        self._cells.update((each.uri, self._opened(each)) for each in items if each.language_id == "python")

    def _join(self, notebook: lsp.NotebookDocument) -> None:
        code = (each.document if each.kind == lsp.NotebookCellKind.Code else "" for each in notebook.cells)
        if any(parts := list(map(self._cells.get, code))):
            self._put(notebook_document(notebook.uri, parts))

    def _opened(self, item: lsp.TextDocumentItem) -> Part:
        return Part(item.uri, Positions(item.text, self._codec), item.version)

    def _put(self, document: Document) -> None:
        self.documents.pop(document.path, None)
        self.documents[document.path] = document

    def find(self, uri: str) -> tuple[Document, Part] | None:
        return next(((each, part) for each in self.documents.values() if (part := each.part_named(uri))), None)

    def at(self, path: str) -> Document:
        """One that is not open is read from disk."""
        if document := self.documents.get(path):
            return document
        try:
            text = decode_leniently(read_bytes(path))
        except OSError:
            text = ""
        return plain_document(Part(uris.from_fs_path(path) or "", Positions(text, self._codec)))
