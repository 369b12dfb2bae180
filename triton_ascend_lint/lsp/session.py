"""One editor's session: its open files, its options, and the diagnostics that it has been sent."""

from __future__ import annotations

import asyncio
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from triton_ascend_lint.config.reading import Overrides
from triton_ascend_lint.lsp.buffers import Checked
from triton_ascend_lint.lsp.checks import Checks
from triton_ascend_lint.lsp.diagnostics import Diagnostics
from triton_ascend_lint.lsp.document import Document, Part
from triton_ascend_lint.lsp.insight import Insight
from triton_ascend_lint.lsp.open_files import OpenFiles
from triton_ascend_lint.translation import ENGLISH, language_of, translated
from triton_ascend_lint.version import VERSION

DEBOUNCE_SECONDS = 0.15
_NOTEBOOKS = lsp.NotebookDocumentSyncOptions([lsp.NotebookDocumentFilterWithNotebook("jupyter-notebook")])


class Session(LanguageServer):
    #: Set by `begin`.
    files: OpenFiles

    def __init__(self) -> None:
        super().__init__("tal", VERSION, notebook_document_sync=_NOTEBOOKS)
        self.checks = Checks()
        self.was_shut_down = False
        #: By the editor's setting, or else by `--language`.
        self.chosen_language: str | None = None
        self._client_language, self._link = ENGLISH, ""
        #: The diagnostics last worked out for each part, with the text that they were for.
        self._sent: dict[str, tuple[Part, list[lsp.Diagnostic]]] = {}
        self._round: asyncio.Task[None] | None = None
        self._told: set[str] = set()

    def begin(self, params: lsp.InitializeParams) -> None:
        options = params.initialization_options if isinstance(params.initialization_options, dict) else {}
        self.files = OpenFiles(self.workspace.position_codec)
        # pygls would first apply each change to its own copy, and clamp the change's range to its own lines.
        self.workspace.update_text_document = lambda *_: None  # type: ignore[method-assign]
        self.checks.configure(Overrides(chip=_listed(options.get("chip")), release=_listed(options.get("release"))))
        self.chosen_language = language_of(str(options.get("language"))) or self.chosen_language
        self._client_language = language_of(params.locale or "") or ENGLISH
        self._link = str(options.get("ruleLink") or "")

    def supports(self, capability: str) -> object:
        found: object = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    @property
    def watches_files(self) -> bool:
        return bool(self.supports("workspace.did_change_watched_files.dynamic_registration"))

    def language(self, checked: Checked | None) -> str:
        return self.chosen_language or (checked and checked.language) or self._client_language

    def edited(self) -> None:
        """With no word of changes on disk, there may have been some."""
        self.refresh(DEBOUNCE_SECONDS, on_disk=not self.watches_files)

    def refresh(self, delay: float, on_disk: bool = True) -> None:
        """Check every open file soon."""
        documents = self.files.documents
        self.checks.changed({path: each.content for path, each in documents.items()}, on_disk=on_disk, delay=delay)
        for uri in self._sent.keys() - {part.uri for each in documents.values() for part in each.parts.values()}:
            del self._sent[uri]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        if self._round:
            self._round.cancel()
        self._round = asyncio.ensure_future(self._check_all())

    def stop(self) -> None:
        self.checks.changed({}, on_disk=False, delay=0)

    async def _check_all(self) -> None:
        for path in reversed(list(self.files.documents)):
            before = self.checks.latest.get(path)
            if checked := await self.checks.fresh(path, after_typing=True):
                self._publish(self.files.documents[path], checked)
                # The editor asks by itself about the text that it edits, but cannot know what else is affected.
                is_affected = before and before.analysed is not checked.analysed
                is_elsewhere = before and (before.text == checked.text or self.files.documents[path].cells)
                if is_affected and is_elsewhere and self.supports("workspace.inlay_hint.refresh_support"):
                    self.workspace_inlay_hint_refresh(None)

    @property
    def _pulls(self) -> bool:
        return self.supports("text_document.diagnostic") is not None

    def _publish(self, document: Document, checked: Checked) -> None:
        found = self.diagnostics(document, checked).by_uri(checked)
        for part in document.parts.values():
            earlier, sent = self._sent.get(part.uri, (None, None))
            is_same_text = earlier is not None and earlier.positions is part.positions
            self._sent[part.uri] = part, found[part.uri]
            if is_same_text and sent == found[part.uri]:
                continue
            # Not every client that pulls does so for cells.
            if document.cells or not self._pulls:
                self.text_document_publish_diagnostics(
                    lsp.PublishDiagnosticsParams(part.uri, found[part.uri], part.version)
                )
            elif is_same_text and self.supports("workspace.diagnostics.refresh_support"):
                self.workspace_diagnostic_refresh(None)
        for problem in (each for each in checked.problems if each not in self._told):
            self._told.add(problem)
            message = f"tal: {translated(problem, self.language(checked))}"
            self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, message))

    def diagnostics(self, document: Document, checked: Checked) -> Diagnostics:
        return Diagnostics(document, self.files.at, self.language(checked), self._link)

    async def fresh(self, uri: str, *, after_typing: bool) -> Checked | None:
        found = self.files.find(uri)
        return await self.checks.fresh(found[0].path, after_typing=after_typing) if found else None

    def insight(self, uri: str) -> Insight | None:
        """From the latest check, however old."""
        found = self.files.find(uri)
        checked = found and self.checks.latest.get(found[0].path)
        if found and checked and checked.analysed and checked.analysed.version:
            return Insight(checked, *found, self.language(checked))
        return None


def _listed(option: Any) -> tuple[str, ...]:
    return tuple(map(str, option if isinstance(option, list) else [option] if option else []))
