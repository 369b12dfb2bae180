"""From places in a joined source to those that people and other programs can find. Python files need no mapping."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from triton_ascend_lint.lint.findings import Edit, Finding
from triton_ascend_lint.syntax.documents import document_of, replacement
from triton_ascend_lint.syntax.source import (
    Source,
    Span,
    UnreadableError,
    cell_of,
    decode_leniently,
    is_document,
    is_notebook,
    line_starts,
)
from triton_ascend_lint.words import words

if TYPE_CHECKING:
    from triton_ascend_lint.syntax.documents import Document

_line_starts = lru_cache(maxsize=1)(line_starts)


class Places:
    """`read` gives a file's own bytes."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read = read
        self._document, self.lines = lru_cache(maxsize=8)(self._load), lru_cache(maxsize=8)(self._lines)

    def _load(self, path: str) -> Document | None:
        try:
            return document_of(path, self._read(path)) if is_document(path) else None
        except (OSError, UnreadableError):
            return None

    def _lines(self, path: str, cell: int | None) -> list[str]:
        """The lines that a span from `for_reader` counts in."""
        if cell and (document := self._document(path)):
            return next(each.lines for each in document.cells.cells if each.number == cell)
        try:
            return Source(path, decode_leniently(self._read(path))).lines
        except OSError:
            return []

    def _holding(self, path: str, span: Span) -> Document | None:
        """A span outside every cell is about the file itself, and needs no mapping."""
        document = self._document(path)
        return document if document and document.cells.holds(span.line) else None

    def span(self, path: str, span: Span) -> Span:
        """In a notebook, a `CellSpan`. Elsewhere, the file's own lines and columns."""
        document = self._holding(path, span)
        return document.cells.in_cell(span) if document and is_notebook(path) else self._span_in_file(path, span)

    def line(self, path: str, line: int) -> Span:
        return self.span(path, Span(line, 1, line, 1))

    def _span_in_file(self, path: str, span: Span) -> Span:
        return self._edit_in_file(path, Edit(span, "")).span if self._holding(path, span) else span

    def _edit_in_file(self, path: str, edit: Edit) -> Edit:
        if (document := self._document(path)) is None:
            return edit
        start, end, text = replacement(document, *edit)
        return Edit(Span(*_position(document.text, start), *_position(document.text, end)), text)

    def _edit(self, path: str, edit: Edit) -> Edit:
        document = self._document(path) if is_notebook(path) else None
        return Edit(*document.cells.edit_in_cell(*edit)) if document else self._edit_in_file(path, edit)

    def for_reader(self, finding: Finding) -> Finding:
        return _moved(finding, self.span, self._edit)

    def in_file(self, finding: Finding) -> Finding:
        """For CI services, which show a notebook as its JSON. The words then name the cell."""
        notes = tuple(each._replace(message=self._with_cell(*each)) for each in finding.notes)
        named = finding._replace(message=self._with_cell(finding.path, finding.span, finding.message), notes=notes)
        return _moved(named, self._span_in_file, self._edit_in_file)

    def _with_cell(self, path: str, span: Span, message: str) -> str:
        if cell := cell_of(span := self.span(path, span)):
            return words("cell {cell}, line {line}: {message}", cell=cell, line=span.line, message=message)
        return message


def _moved(finding: Finding, span: Callable[[str, Span], Span], edit: Callable[[str, Edit], Edit]) -> Finding:
    notes = tuple(each._replace(span=span(each.path, each.span)) for each in finding.notes)
    fix = finding.fix and finding.fix._replace(edits=tuple(edit(finding.path, each) for each in finding.fix.edits))
    return finding._replace(span=span(finding.path, finding.span), notes=notes, fix=fix)


def _position(text: str, offset: int) -> tuple[int, int]:
    starts = _line_starts(text)
    line = bisect_right(starts, offset)
    return line, offset - starts[line - 1] + 1
