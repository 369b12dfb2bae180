"""The texts that the editor has open."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types as lsp
from pygls import uris
from pygls.workspace import PositionCodec

from triton_ascend_lint.lsp.document import Document, Part, path_of, plain_document
from triton_ascend_lint.lsp.positions import Positions
from triton_ascend_lint.syntax.source import decode_leniently, read_bytes


class OpenFiles:
    """pygls keeps them too, but misplaces a partial change after a form feed."""

    def __init__(self, codec: PositionCodec) -> None:
        self._codec = codec
        #: By path, in the order in which they were last edited.
        self.documents: dict[str, Document] = {}

    def open(self, item: lsp.TextDocumentItem) -> None:
        if item.uri.endswith(".py") or item.language_id == "python":
            self._put(plain_document(item.uri, Positions(item.text, self._codec), item.version))

    def change(
        self, which: lsp.VersionedTextDocumentIdentifier, changes: Sequence[lsp.TextDocumentContentChangeEvent]
    ) -> None:
        if found := self.find(which.uri):
            self._put(plain_document(which.uri, found[1].positions.after(changes), which.version))

    def close(self, uri: str) -> None:
        self.documents.pop(path_of(uri), None)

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
        return plain_document(uris.from_fs_path(path) or "", Positions(text, self._codec))
