"""Hover and inlay hints: what tal infers of the names in a kernel."""

from __future__ import annotations

from lsprotocol import types as lsp

from triton_ascend_lint.lsp.document import Document
from triton_ascend_lint.lsp.positions import touches
from triton_ascend_lint.report import inference
from triton_ascend_lint.report.plain import markdown_text, visible
from triton_ascend_lint.run.inspection import Inferred
from triton_ascend_lint.syntax.source import Span


def hover(document: Document, position: lsp.Position, in_markdown: bool) -> lsp.Hover | None:
    inspection = document.buffers.inspection(document.path)
    if inspection is None:
        return None

    def is_under_cursor(span: Span) -> bool:
        return span.line == position.line + 1 and touches(document.positions.range(span), lsp.Range(position, position))

    if name := next((each for each in inspection.names if is_under_cursor(each.span)), None):
        span, title, details = name.span, name.name, _details(name)
    elif kernel := next(filter(is_under_cursor, inspection.kernels), None):
        traces = inspection.kernels[kernel]
        span, title, details = kernel, traces[0].kernel_name, inference.buffer_words(traces, inspection.target)
    else:
        return None
    if in_markdown:
        # A name is an identifier, so it cannot end its code span.
        lines = [f"`{title}`", "", *(f"- {markdown_text(each)}" for each in details)]
    else:
        lines = [title, *map(visible, details)]
    kind = lsp.MarkupKind.Markdown if in_markdown else lsp.MarkupKind.PlainText
    return lsp.Hover(lsp.MarkupContent(kind, "\n".join(lines)), document.positions.range(span))


def _details(name: Inferred) -> list[str]:
    facts = {
        "dtype": inference.dtype_words(name),
        "shape": inference.shape_words(name),
        "padding": inference.padding_words(name),
    }
    return [*(f"{label}: {words}" for label, words in facts.items() if words), *inference.origin_words(name)]


def inlay_hints(document: Document, shown: lsp.Range) -> list[lsp.InlayHint]:
    inspection = document.buffers.inspection(document.path)
    hints = []
    for name in inspection.names if inspection else ():
        if shown.start.line <= name.span.line - 1 <= shown.end.line and name.is_assignment and name.dtypes:
            end = document.positions.position(*name.span[2:])
            hints.append(lsp.InlayHint(end, f": {inference.short_dtype(name)}", lsp.InlayHintKind.Type))
    return hints
