"""The language server: what each message of the protocol does."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import sys
import threading
from contextlib import suppress
from functools import partial
from typing import Any

from lsprotocol import types as lsp

from triton_ascend_lint.config.finding import CONFIG_FILES
from triton_ascend_lint.errors import UsageError, message_in
from triton_ascend_lint.lint import registry
from triton_ascend_lint.lsp import actions
from triton_ascend_lint.lsp.buffers import Buffers
from triton_ascend_lint.lsp.checks import OutdatedError
from triton_ascend_lint.lsp.session import DEBOUNCE_SECONDS, Session
from triton_ascend_lint.report.rule_pages import page
from triton_ascend_lint.run.analyse import deep_recursion
from triton_ascend_lint.translation import translated

_WATCHED = ("**/*.py", "**/*.ipynb", "**/*.json", "**/requirements*.txt", *(f"**/{name}" for name in CONFIG_FILES))
#: What an edit replaces is old by then, so the older generations are collected far more often than is usual.
_COLLECTION_THRESHOLDS = (50_000, 2, 2)
#: A request changes threads several times, and each time waits this long for the analysis to let go.
_SWITCH_SECONDS = 0.0005
#: As the main thread has. On macOS others get too little for deeply nested code.
_STACK_BYTES = 16 * 1024 * 1024

server = Session()


@server.feature(lsp.INITIALIZE)
def _initialize(params: lsp.InitializeParams) -> None:
    server.begin(params)


@server.feature(lsp.INITIALIZED)
def _initialized(params: lsp.InitializedParams) -> None:
    if server.watches_files:
        watched = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(each) for each in _WATCHED])
        registration = lsp.Registration("tal-files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, watched)
        server.client_register_capability(lsp.RegistrationParams([registration]))


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: lsp.DidOpenTextDocumentParams) -> None:
    server.files.open(params.text_document)
    server.refresh(0)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: lsp.DidChangeTextDocumentParams) -> None:
    server.files.change(params.text_document, params.content_changes)
    server.edited()


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: lsp.DidSaveTextDocumentParams) -> None:
    server.refresh(0)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: lsp.DidCloseTextDocumentParams) -> None:
    server.files.close(params.text_document.uri)
    server.refresh(DEBOUNCE_SECONDS)


@server.feature(lsp.NOTEBOOK_DOCUMENT_DID_OPEN)
def _notebook_opened(params: lsp.DidOpenNotebookDocumentParams) -> None:
    server.files.open_notebook(params.notebook_document, params.cell_text_documents)
    server.refresh(0)


@server.feature(lsp.NOTEBOOK_DOCUMENT_DID_CHANGE)
def _notebook_changed(params: lsp.DidChangeNotebookDocumentParams) -> None:
    notebook = server.workspace.get_notebook_document(notebook_uri=params.notebook_document.uri)
    # Running a cell changes only its data.
    if notebook and (cells := params.change.cells) and (cells.structure or cells.text_content):
        server.files.change_notebook(notebook, cells)
        server.edited()


@server.feature(lsp.NOTEBOOK_DOCUMENT_DID_CLOSE)
def _notebook_closed(params: lsp.DidCloseNotebookDocumentParams) -> None:
    server.files.close_notebook(params.notebook_document.uri, params.cell_text_documents)
    server.refresh(DEBOUNCE_SECONDS)


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(params: lsp.DidChangeWatchedFilesParams) -> None:
    server.refresh(DEBOUNCE_SECONDS)


@server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
def _settings_changed(params: lsp.DidChangeConfigurationParams) -> None:
    server.refresh(DEBOUNCE_SECONDS)


@server.feature(
    lsp.TEXT_DOCUMENT_DIAGNOSTIC, lsp.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False)
)
async def _pulled(params: lsp.DocumentDiagnosticParams) -> lsp.RelatedFullDocumentDiagnosticReport:
    uri = params.text_document.uri
    if not server.watches_files:
        # The editor may be asking because of a change on disk that it did not pass on.
        server.edited()
    checked, found = await server.fresh(uri, after_typing=True), server.files.find(uri)
    if not checked or not found or found[0].cells:
        return lsp.RelatedFullDocumentDiagnosticReport([])
    return lsp.RelatedFullDocumentDiagnosticReport(server.diagnostics(found[0], checked).by_uri(checked)[uri])


@server.feature(
    lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([actions.QUICK_FIX, actions.FIX_ALL, actions.FIX_NOTEBOOK])
)
async def _code_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri, is_automatic = params.text_document.uri, params.context.trigger_kind == lsp.CodeActionTriggerKind.Automatic
    asked_of = server.files.find(uri)
    # A change elsewhere, such as the one on disk that saving makes, must not lose the answer.
    while (checked := await server.fresh(uri, after_typing=is_automatic)) and server.files.find(uri) == asked_of:
        assert asked_of
        shown = server.diagnostics(asked_of[0], checked)
        with suppress(OutdatedError):
            work = partial(actions.code_actions, checked=checked, shown=shown, params=params)
            return await server.checks.run(checked.editing, work)
    return []


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
async def _hover(params: lsp.HoverParams) -> lsp.Hover | None:
    uri, formats = params.text_document.uri, server.supports("text_document.hover.content_format")
    in_markdown = isinstance(formats, list | tuple) and lsp.MarkupKind.Markdown in formats
    if not (insight := server.insight(uri)) or not insight.knows(params.position):
        await server.fresh(uri, after_typing=False)
        insight = server.insight(uri)
    return await asyncio.to_thread(insight.hover, params.position, in_markdown) if insight else None


@server.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
async def _inlay_hints(params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    await server.fresh(params.text_document.uri, after_typing=True)
    insight = server.insight(params.text_document.uri)
    return await asyncio.to_thread(insight.inlay_hints, params.range) if insight else []


@server.feature("tal/kernel")
async def _kernel(params: Any) -> dict[str, object] | None:
    await server.fresh(params.uri, after_typing=False)
    insight = server.insight(params.uri)
    kernel = insight and insight.kernel_at(lsp.Position(params.line, 0))
    return {"name": kernel.name, "isHelper": kernel.is_helper} if kernel else None


@server.feature("tal/target")
async def _target(params: Any) -> dict[str, object] | None:
    while (checked := await server.fresh(params.uri, after_typing=True)) and (found := server.files.find(params.uri)):
        try:
            work = partial(Buffers.target, editing=checked.editing, path=found[0].path)
            target, notice = await server.checks.run(checked.editing, work)
        except OutdatedError:
            continue
        except UsageError as error:
            return {"problem": translated(message_in(error), server.language(checked))}
        chips, releases = ([each.name for each in group] for group in (target.chips, target.releases))
        return {"chips": chips, "releases": releases, "notice": translated(notice, server.language(checked))}
    return None


@server.feature("tal/rulePage")
def _rule_page(params: Any) -> str | None:
    language = server.language(next(iter(server.checks.latest.values()), None))
    return next((page(each, language) for each in registry.load().rules if each.code == params.code), None)


@server.feature(lsp.SHUTDOWN)
def _shut_down(params: None) -> None:
    server.was_shut_down = True
    server.stop()


def serve(language: str | None) -> int:
    """`language` is the flag's. Returns the exit status that the protocol asks for."""
    server.chosen_language = language
    # Whatever a plugin prints must not reach the editor as protocol.
    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    logging.basicConfig(level=logging.ERROR)
    registry.load()
    gc.freeze()
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    gc.enable()
    sys.setswitchinterval(_SWITCH_SECONDS)
    threading.stack_size(_STACK_BYTES)
    # The limit is shared by all threads, so none may put a lower one back.
    with deep_recursion():
        server.start_io(sys.stdin.buffer, protocol)
    server.stop()
    return 0 if server.was_shut_down else 1
