"""Pieces of Python, joined into the one source that analysis reads, and the way back to each piece.

A *cell* is a code cell of a notebook or a Python block of a Markdown file. Findings, edits and the cache count lines
in the joined source. A comment above each cell marks it there, so the marks move with any edit.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from triton_ascend_lint.syntax.magics import UNSEEN_CODE, foreign_magic, without_magics
from triton_ascend_lint.syntax.parse import parse_module
from triton_ascend_lint.syntax.source import CELL_MARK, LINE_END, CellSpan, Source, Span, UnreadableError
from triton_ascend_lint.words import Words, fault

KERNEL_START = re.compile(r"^[ \t]*@[ \t]*(?:triton[ \t]*\.[ \t]*)?jit\b", re.MULTILINE)


class Cell(NamedTuple):
    #: From 1. In a notebook, cells of every kind count.
    number: int
    #: The line of the joined source that it starts on. The one above is its mark.
    line: int
    #: As they are written, with their magics.
    lines: list[str]
    #: For each line, how many characters at its start are not in the joined source: `> `, or a common indentation.
    margins: list[int]

    @property
    def last_line(self) -> int:
        return self.line + len(self.lines) - 1


class Cells:
    def __init__(self, cells: Iterable[Cell]) -> None:
        self.cells = [_dedented(each) for each in cells]
        #: Why cells that seem to hold a kernel were left out. Other broken cells are not tal's business.
        self.unread: list[tuple[Span, Words]] = []
        joined: list[str] = []
        for cell in self.cells:
            joined += [""] * (cell.line - 2 - len(joined))
            joined += [CELL_MARK, *self._python_of(cell).split("\n")]
        #: The joined source. It always parses.
        self.text = "\n".join([*joined, ""])

    @classmethod
    def of(cls, texts: Iterable[str | None]) -> Cells:
        """From the text of each cell of a notebook. None stands for a cell that is not code."""
        cells: list[Cell] = []
        for number, text in enumerate(texts, 1):
            if text is not None:
                lines = LINE_END.split(text)
                cells.append(Cell(number, cells[-1].last_line + 2 if cells else 2, lines, [0] * len(lines)))
        return cls(cells)

    def _python_of(self, cell: Cell) -> str:
        text = "\n".join(line[margin:] for line, margin in zip(cell.lines, cell.margins, strict=True))
        try:
            if magic := foreign_magic(text):
                raise UnreadableError(fault("foreign-cell", "a `{magic}` cell is not read as Python", magic=magic))
            python = without_magics(text).replace(CELL_MARK, "#")
            parse_module(Source("", python))
        except UnreadableError as error:
            if KERNEL_START.search(text):
                line = cell.line + error.span.line - 1
                self.unread.append((error.span._replace(line=line, end_line=line), error.reason))
            # One line that is not Python is a command, such as `pip install`, and defines nothing.
            return UNSEEN_CODE * ("\n" in text.strip() and not magic) + "\n" * text.count("\n")
        return python

    def cell_at(self, line: int) -> Cell:
        """The cell that holds a line of the joined source, or else the one before it."""
        return self.cells[max(bisect_right(self.cells, line, key=lambda each: each.line) - 1, 0)]

    def holds(self, line: int) -> bool:
        return bool(self.cells) and (cell := self.cell_at(line)).line <= line <= cell.last_line

    def in_cell(self, span: Span) -> CellSpan:
        """From the joined source to the cell that the span starts in. What lies outside that cell is cut off."""
        cell = self.cell_at(span.line)
        return CellSpan(cell.number, Span(*_within(cell, *span[:2]), *_within(cell, *span[2:])))

    def edit_in_cell(self, span: Span, text: str) -> tuple[CellSpan, str]:
        """An edit of the joined source, as an edit of one cell."""
        cell = self.cell_at(span.line)
        if span.line > cell.last_line:
            text = "\n" + text.removesuffix("\n")
        margin = next((line[:size] for line, size in zip(cell.lines, cell.margins, strict=True) if line[size:]), "")
        return self.in_cell(span), text.replace("\n", "\n" + margin)


def _within(cell: Cell, line: int, column: int) -> tuple[int, int]:
    if line > cell.last_line:
        return len(cell.lines), len(cell.lines[-1]) + 1
    index, column = (0, 1) if line < cell.line else (line - cell.line, column)
    return index + 1, column + cell.margins[index]


def _dedented(cell: Cell) -> Cell:
    """IPython runs a cell that is indented as a whole."""
    texts = [line[margin:] for line, margin in zip(cell.lines, cell.margins, strict=True)]
    common = min((len(each) - len(each.lstrip(" \t")) for each in texts if each.strip()), default=0)
    margins = [margin + min(common, len(text)) for text, margin in zip(texts, cell.margins, strict=True)]
    return cell._replace(margins=margins)
