"""Findings as the protocol's diagnostics."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from urllib.parse import quote

from lsprotocol import types as lsp

from triton_ascend_lint.fixes.gathering import gathered
from triton_ascend_lint.lint.findings import Finding, Related, Severity
from triton_ascend_lint.lsp.buffers import Checked
from triton_ascend_lint.lsp.document import Document
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.syntax.source import is_notebook, read_bytes
from triton_ascend_lint.translation import translated
from triton_ascend_lint.words import together, words

SOURCE = "tal"
_FIRST_LINE = lsp.Range(lsp.Position(0, 0), lsp.Position(1, 0))
_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning,
    Severity.HINT: lsp.DiagnosticSeverity.Hint,
}


class Diagnostics:
    """Of one document. `link` is the address of a rule's page, with `{code}` in it."""

    def __init__(self, document: Document, document_at: Callable[[str], Document], language: str, link: str) -> None:
        self.document, self.language = document, language
        self._document_at, self._link = cache(document_at), link

    def by_uri(self, checked: Checked) -> dict[str, list[lsp.Diagnostic]]:
        parts = list(self.document.parts.values())
        found: dict[str, list[lsp.Diagnostic]] = {each.uri: [] for each in parts}
        for each in gathered(checked.findings):
            found[self.document.location(each.span).uri].append(self.of(each))
        # A file that could not be checked must not look clean.
        for problem in translated(checked.problems, self.language):
            found[parts[0].uri].append(
                lsp.Diagnostic(_FIRST_LINE, problem, lsp.DiagnosticSeverity.Warning, source=SOURCE)
            )
        return found

    def of(self, finding: Finding) -> lsp.Diagnostic:
        message = (
            together(finding.message, "\n", words("help: {help}", help=finding.help))
            if finding.help
            else finding.message
        )
        link = self._link.replace("{code}", quote(finding.code, safe=""))
        return lsp.Diagnostic(
            range=self.document.location(finding.span).range,
            message=str(translated(message, self.language)),
            severity=_SEVERITIES[finding.severity],
            code=finding.code,
            code_description=lsp.CodeDescription(link) if link else None,
            source=SOURCE,
            related_information=[self._related(finding, each) for each in finding.notes] or None,
        )

    def _related(self, finding: Finding, note: Related) -> lsp.DiagnosticRelatedInformation:
        document = self._document_at(note.path)
        if is_notebook(note.path) and not document.cells:
            # Only an open notebook has addresses for its cells.
            (note,) = Places(read_bytes).in_file(finding._replace(path="", notes=(note,), fix=None)).notes
        return lsp.DiagnosticRelatedInformation(
            document.location(note.span), str(translated(note.message, self.language))
        )
