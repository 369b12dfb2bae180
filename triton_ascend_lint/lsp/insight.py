"""Hover and inlay hints: what tal infers of the names in a kernel, from the analysis that made the findings."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types as lsp

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.lint.notes import dtype_notes
from triton_ascend_lint.lsp.buffers import Checked
from triton_ascend_lint.lsp.document import Document, Part
from triton_ascend_lint.lsp.line_map import LineMap
from triton_ascend_lint.lsp.positions import touches
from triton_ascend_lint.report import inference
from triton_ascend_lint.report.plain import markdown_text, relative, visible
from triton_ascend_lint.run.inspection import Inferred, names_in
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.translation import translated
from triton_ascend_lint.words import together, words

_MAX_ORIGINS = 5


class Insight:
    """A check, seen from one part of a document that may have been edited since. Any thread may use it."""

    def __init__(self, checked: Checked, document: Document, part: Part, language: str) -> None:
        assert checked.analysed and checked.analysed.version and checked.target
        self._version, self._target = checked.analysed.version, checked.target
        self._lock = checked.analysed.lock
        self._kernels = [each.kernel for each in checked.analysed.kernels]
        self._traces = [trace for each in self._kernels for trace in each.traces]
        self._document, self._part, self._language = document, part, language
        self._since = LineMap(checked.text, document.text)

    def _analysed_line(self, position: lsp.Position) -> int | None:
        """None when it has been edited."""
        line = self._since.back(self._part.above + position.line + 1)
        return line and self._version.spaced(line)

    def _range(self, analysed: Span) -> lsp.Range | None:
        span = self._since.carried(self._version.as_written(analysed))
        place = span and self._document.location(span)
        return place.range if place and place.uri == self._part.uri else None

    def knows(self, position: lsp.Position) -> bool:
        return self._analysed_line(position) is not None

    def hover(self, position: lsp.Position, in_markdown: bool) -> lsp.Hover | None:
        with self._lock, budget.Ledger():
            found = next(self._under(position), None)
        if found is None:
            return None
        place, title, details = found
        details = translated(self._version.as_written(details), self._language)
        if in_markdown:
            # A name is an identifier, so it cannot end its code span.
            lines = [f"`{title}`", "", *(f"- {markdown_text(each)}" for each in details)]
        else:
            lines = [title, *map(visible, details)]
        kind = lsp.MarkupKind.Markdown if in_markdown else lsp.MarkupKind.PlainText
        return lsp.Hover(lsp.MarkupContent(kind, "\n".join(lines)), place)

    def _under(self, position: lsp.Position) -> Iterator[tuple[lsp.Range, str, list[str]]]:
        line, cursor = self._analysed_line(position) or 0, lsp.Range(position, position)
        for kernel in self._kernels:
            kernel.ledger.refill()
        for name in names_in(self._traces, self._document.path, range(line, line + 1)):
            if (place := self._range(name.span)) and touches(place, cursor):
                yield place, name.name, self._details(name)
        for kernel in (each for each in self._kernels if each.traces):
            if (place := self._range(kernel.site.span)) and touches(place, cursor):
                yield place, kernel.name, inference.buffer_words(kernel.traces, self._target)

    def _details(self, name: Inferred) -> list[str]:
        dtype, shape, padding = inference.dtype_words(name), inference.shape_words(name), inference.padding_words(name)
        notes = (note for each in name.visits if not name.why_unknown for note in dtype_notes(each.value))
        origins = dict.fromkeys(together(self._named(each.site), " ", each.message) for each in notes)
        return [
            words("dtype: {dtype}", dtype=dtype),
            *[words("shape: {shape}", shape=shape)] * bool(shape),
            *[words("padding: {padding}", padding=padding)] * bool(padding),
            *list(origins)[:_MAX_ORIGINS],
        ]

    def _named(self, site: Site) -> str:
        if site.path != self._document.path:
            return f"{relative(site.path)}:{site.source.shown_line(site.line)}"
        line = self._since.forward(self._version.real(site.line)) or self._version.real(site.line)
        if cells := self._document.cells:
            cell = cells.cell_at(line)
            return words("cell {cell}, line {line}:", cell=cell.number, line=line - cell.line + 1)
        return f"{relative(site.path)}:{line}"

    def inlay_hints(self, shown: lsp.Range) -> list[lsp.InlayHint]:
        asked = (
            lsp.Position(each, 0)
            for each in range(shown.start.line, min(shown.end.line + 1, self._part.positions.height))
        )
        lines = list(filter(None, map(self._analysed_line, asked)))
        with self._lock, budget.Ledger():
            names = names_in(self._traces, self._document.path, range(lines[0], lines[-1] + 1)) if lines else []
            return [
                lsp.InlayHint(place.end, f": {_label(each)}", lsp.InlayHintKind.Type)
                for each in names
                if each.is_assignment and each.dtypes and (place := self._range(each.span))
            ]

    def kernel_at(self, position: lsp.Position) -> Kernel | None:
        line = self._analysed_line(position) or 0
        nodes = ((each, each.function.node) for each in reversed(self._kernels))
        return next((each for each, node in nodes if walk.first_line(node) <= line <= (node.end_lineno or 0)), None)


def _label(name: Inferred) -> str:
    dtype = inference.short_dtype(name)
    if not name.shape:
        return dtype
    return (f"({dtype})" if "|" in dtype else dtype) + inference.shape_words(name)
