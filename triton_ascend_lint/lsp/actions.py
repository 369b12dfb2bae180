"""Code actions: a finding's fix, a comment that suppresses it, and every safe fix at once."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types as lsp

from triton_ascend_lint.lint.directives import suppression_edit
from triton_ascend_lint.lint.findings import Edit, Finding
from triton_ascend_lint.lsp.buffers import Buffers, Checked
from triton_ascend_lint.lsp.diagnostics import SOURCE, Diagnostics
from triton_ascend_lint.lsp.fix_titles import title_of
from triton_ascend_lint.lsp.line_map import LineMap
from triton_ascend_lint.lsp.positions import touches
from triton_ascend_lint.syntax.source import Source
from triton_ascend_lint.translation import translated
from triton_ascend_lint.words import words

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.tal"
#: On saving, an editor asks for `FIX_ALL` in every cell, and for this only once.
FIX_NOTEBOOK = f"notebook.{FIX_ALL}"


def code_actions(
    buffers: Buffers, checked: Checked, shown: Diagnostics, params: lsp.CodeActionParams
) -> list[lsp.CodeAction]:
    found = []
    document, context = shown.document, params.context
    pointed_at = [params.range, *(each.range for each in context.diagnostics if each.source == SOURCE)]

    def is_wanted(kind: str) -> bool:
        only = [getattr(each, "value", each) for each in context.only or ()]
        return not only or any(f"{kind}.".startswith(f"{each}.") for each in only)

    def is_pointed_at(finding: Finding) -> bool:
        place = document.location(finding.span)
        return place.uri == params.text_document.uri and any(touches(place.range, each) for each in pointed_at)

    findings = list(filter(is_pointed_at, checked.findings)) if is_wanted(QUICK_FIX) else []
    if any(each.fix and each.fix.safe for each in findings):
        findings = list(filter(is_pointed_at, buffers.with_tried_fixes(checked.editing, document.path)))
    for finding in findings:
        for title, edits, is_preferred in _choices(finding, checked, Source(document.path, document.text)):
            title = str(translated(title, shown.language))
            found.append(
                lsp.CodeAction(title, QUICK_FIX, [shown.of(finding)], is_preferred, edit=document.changes(edits))
            )
    # An editor asks by itself whenever the cursor moves, and fixing a whole file is too slow for that.
    is_asked_for = bool(context.only) or context.trigger_kind != lsp.CodeActionTriggerKind.Automatic
    kind = FIX_NOTEBOOK if document.cells else FIX_ALL
    if is_wanted(kind) and is_asked_for and (fixed := buffers.with_safe_fixes(checked.editing, document.path)):
        title = str(translated(words("tal: apply all safe fixes"), shown.language))
        found.append(lsp.CodeAction(title, kind, edit=document.changes_towards(fixed)))
    return found


def _choices(finding: Finding, checked: Checked, source: Source) -> Iterator[tuple[str, tuple[Edit, ...], bool]]:
    if finding.fix:
        yield title_of(finding, source), finding.fix.edits, finding.fix.safe
    version, typed = checked.analysed and checked.analysed.version, LineMap(checked.text, source.text)
    if version and (line := typed.back(finding.span.line)) and version.chain_at(version.spaced(line)):
        span, comment = version.as_written(suppression_edit(version, version.spaced(line), finding.code))
        if place := typed.carried(span):
            yield (
                words("Suppress {code} with `# tal: ignore[{code}]`", code=finding.code),
                (Edit(place, comment),),
                False,
            )
