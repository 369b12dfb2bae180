"""Code actions: a finding's fix, a comment that suppresses it, and every safe fix at once."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types as lsp

from triton_ascend_lint.lint.directives import suppression_edit
from triton_ascend_lint.lint.findings import Finding
from triton_ascend_lint.lsp.document import Document
from triton_ascend_lint.lsp.positions import touches
from triton_ascend_lint.run.runner import encoded
from triton_ascend_lint.syntax.module import load_module
from triton_ascend_lint.syntax.source import UnreadableError

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.tal"


def code_actions(document: Document, params: lsp.CodeActionParams) -> Iterator[lsp.CodeAction]:
    def is_wanted(kind: str) -> bool:
        only = [getattr(each, "value", each) for each in params.context.only or ()]
        return not only or any(f"{kind}.".startswith(f"{each}.") for each in only)

    if is_wanted(QUICK_FIX):
        pointed_at = [params.range, *(each.range for each in params.context.diagnostics if each.source == "tal")]
        for finding in document.buffers.outcome(document.path).findings:
            if any(touches(document.positions.range(finding.span), each) for each in pointed_at):
                yield from _for_finding(document, finding)
    if is_wanted(FIX_ALL) and (fixed := document.buffers.with_safe_fixes(document.path)) is not None:
        edit = lsp.WorkspaceEdit({document.uri: document.positions.edits_towards(fixed)})
        yield lsp.CodeAction("tal: apply all safe fixes", FIX_ALL, edit=edit)


def _for_finding(document: Document, finding: Finding) -> Iterator[lsp.CodeAction]:
    choices = []
    if finding.fix:
        title = f"Fix {finding.code}{'' if finding.fix.safe else ' (unsafe)'}: {finding.help}"
        choices.append((title, finding.fix.edits, finding.fix.safe))
    try:
        module = load_module(document.path, encoded(document.buffers.text(document.path)))
    except UnreadableError:
        return
    if module.chain_at(finding.span.line):
        comment = suppression_edit(module, finding.span.line, finding.code)
        choices.append((f"Suppress {finding.code} with `# tal: ignore[{finding.code}]`", (comment,), False))
    for title, edits, is_preferred in choices:
        edit = lsp.WorkspaceEdit({document.uri: [document.positions.edit(each) for each in edits]})
        yield lsp.CodeAction(title, QUICK_FIX, [document.diagnostic(finding)], is_preferred, edit=edit)
