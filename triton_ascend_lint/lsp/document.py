"""One open file, as the protocol's requests see it."""

from __future__ import annotations

import os
from functools import cached_property

from lsprotocol import types as lsp
from pygls import uris
from pygls.workspace import PositionCodec

from triton_ascend_lint.lint.findings import Finding, Related, Severity
from triton_ascend_lint.lsp.buffers import Buffers
from triton_ascend_lint.lsp.positions import Positions

_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning,
    Severity.HINT: lsp.DiagnosticSeverity.Hint,
}


def path_of(uri: str) -> str:
    """A buffer that was never saved counts as a file in the working folder."""
    return os.path.abspath(uris.to_fs_path(uri) or uri.replace("/", "_"))


class Document:
    def __init__(self, uri: str, buffers: Buffers, codec: PositionCodec) -> None:
        self.uri, self.path = uri, path_of(uri)
        self.buffers = buffers
        self._codec = codec
        self._positions: dict[str, Positions] = {}

    def _positions_in(self, path: str) -> Positions:
        if path not in self._positions:
            self._positions[path] = Positions(self.buffers.text(path), self._codec)
        return self._positions[path]

    @cached_property
    def positions(self) -> Positions:
        return self._positions_in(self.path)

    def diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        return lsp.Diagnostic(
            range=self.positions.range(finding.span),
            message=finding.message + (f"\nhelp: {finding.help}" if finding.help else ""),
            severity=_SEVERITIES[finding.severity],
            code=finding.code,
            source="tal",
            related_information=[self._related(each) for each in finding.notes] or None,
        )

    def _related(self, note: Related) -> lsp.DiagnosticRelatedInformation:
        uri = self.uri if note.path == self.path else uris.from_fs_path(note.path) or self.uri
        place = lsp.Location(uri, self._positions_in(note.path).range(note.span))
        return lsp.DiagnosticRelatedInformation(place, note.message)
