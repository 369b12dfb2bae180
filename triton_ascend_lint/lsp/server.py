"""The language server: keeps the open files, and decides when to check them."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import sys

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from triton_ascend_lint.config.reading import CONFIG_FILES
from triton_ascend_lint.lsp import actions, insight
from triton_ascend_lint.lsp.buffers import Buffers
from triton_ascend_lint.lsp.document import Document, path_of
from triton_ascend_lint.project.prefilter import may_matter
from triton_ascend_lint.run.runner import encoded
from triton_ascend_lint.version import VERSION

DEBOUNCE_SECONDS = 0.15
_WATCHED = ("**/*.py", "**/*.json", "**/requirements*.txt", *(f"**/{name}" for name in CONFIG_FILES))
_FIRST_LINE = lsp.Range(lsp.Position(0, 0), lsp.Position(1, 0))
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, because pygls misplaces a partial change after a form feed.
        super().__init__("tal", VERSION, lsp.TextDocumentSyncKind.Full)
        self.buffers = Buffers()
        self.was_shut_down = False
        #: The diagnostics last sent for each open Python file.
        self._sent: dict[str, list[lsp.Diagnostic] | None] = {}
        self._waiting: list[str] = []
        self._timer: asyncio.TimerHandle | None = None
        self._told: set[str] = set()

    def supports(self, capability: str) -> object:
        found: object = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def document(self, uri: str) -> Document:
        return Document(uri, self.buffers, self.workspace.position_codec)

    def edited(self, uri: str, delay: float) -> None:
        opened = self.workspace.get_text_document(uri)
        if uri.endswith(".py") or opened.language_id == "python":
            self.buffers.changed(path_of(uri), opened.source)
            self._sent[uri] = None
        self.refresh(delay)

    def closed(self, uri: str) -> None:
        self.buffers.changed(path_of(uri), None)
        if uri in self._sent:
            del self._sent[uri]
            self._push(uri, [])
        self.refresh(DEBOUNCE_SECONDS)

    def refresh(self, delay: float) -> None:
        """Check every open file soon, the edited ones first."""
        self.buffers.forget()
        self._waiting = sorted(self._sent, key=lambda uri: self._sent[uri] is not None)
        self._schedule(delay)

    def _schedule(self, delay: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(delay, self._check_next) if self._waiting else None

    def _check_next(self) -> None:
        """One file at a time, so that a keystroke never waits for all of them."""
        uri = self._waiting.pop(0)
        self._schedule(0)
        before = self._sent[uri]
        if self.was_shut_down or (now := self.diagnostics(uri)) == before:
            return
        self._push(uri, now)
        # The editor asks by itself about the file that it edits, but cannot know that another one is affected.
        if before is not None and self._pulls and self.supports("workspace.diagnostics.refresh_support"):
            self.workspace_diagnostic_refresh(None)
        if before is not None and self.supports("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)

    @property
    def _pulls(self) -> bool:
        return self.supports("text_document.diagnostic") is not None

    def _push(self, uri: str, diagnostics: list[lsp.Diagnostic]) -> None:
        if not self._pulls:
            version = self.workspace.get_text_document(uri).version
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, version))

    def diagnostics(self, uri: str) -> list[lsp.Diagnostic]:
        document = self.document(uri)
        findings, problems = self.buffers.outcome(document.path)
        found = [document.diagnostic(each) for each in findings]
        for problem in problems if may_matter(encoded(self.buffers.text(document.path))) else ():
            # A file that could not be checked must not look clean.
            found.append(lsp.Diagnostic(_FIRST_LINE, problem, lsp.DiagnosticSeverity.Warning, source="tal"))
            if problem not in self._told:
                self._told.add(problem)
                self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, f"tal: {problem}"))
        if uri in self._sent:
            self._sent[uri] = found
        return found


server = Server()


@server.feature(lsp.INITIALIZED)
def _initialized(params: lsp.InitializedParams) -> None:
    if server.supports("workspace.did_change_watched_files.dynamic_registration"):
        watched = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(each) for each in _WATCHED])
        registration = lsp.Registration("tal-files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, watched)
        server.client_register_capability(lsp.RegistrationParams([registration]))


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: lsp.DidOpenTextDocumentParams) -> None:
    server.edited(params.text_document.uri, 0)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: lsp.DidChangeTextDocumentParams) -> None:
    server.edited(params.text_document.uri, DEBOUNCE_SECONDS)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: lsp.DidSaveTextDocumentParams) -> None:
    if params.text_document.uri in server.workspace.text_documents:
        server.edited(params.text_document.uri, 0)
    else:
        server.refresh(0)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: lsp.DidCloseTextDocumentParams) -> None:
    server.closed(params.text_document.uri)


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(params: lsp.DidChangeWatchedFilesParams) -> None:
    server.refresh(DEBOUNCE_SECONDS)


@server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
def _settings_changed(params: lsp.DidChangeConfigurationParams) -> None:
    server.refresh(DEBOUNCE_SECONDS)


@server.feature(
    lsp.TEXT_DOCUMENT_DIAGNOSTIC, lsp.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False)
)
def _pulled(params: lsp.DocumentDiagnosticParams) -> lsp.RelatedFullDocumentDiagnosticReport:
    # The editor may be asking because of a change on disk that it did not pass on.
    server.buffers.forget()
    return lsp.RelatedFullDocumentDiagnosticReport(server.diagnostics(params.text_document.uri))


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([actions.QUICK_FIX, actions.FIX_ALL]))
def _code_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    return list(actions.code_actions(server.document(params.text_document.uri), params))


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(params: lsp.HoverParams) -> lsp.Hover | None:
    formats = server.supports("text_document.hover.content_format")
    in_markdown = isinstance(formats, list | tuple) and lsp.MarkupKind.Markdown in formats
    return insight.hover(server.document(params.text_document.uri), params.position, in_markdown)


@server.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
def _inlay_hints(params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    return insight.inlay_hints(server.document(params.text_document.uri), params.range)


@server.feature(lsp.SHUTDOWN)
def _shut_down(params: None) -> None:
    server.was_shut_down = True


def serve() -> int:
    """Returns the exit status that the protocol asks for."""
    # Whatever a plugin prints must not reach the editor as protocol.
    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    logging.basicConfig(level=logging.ERROR)
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    gc.enable()
    server.start_io(sys.stdin.buffer, protocol)
    return 0 if server.was_shut_down else 1
