"""Convert between tal's spans and the editor's positions.

pygls also ends a line at a form feed, which neither Python nor the protocol does, so lines are split here.
"""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate, islice, takewhile

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from triton_ascend_lint.lint.findings import Edit
from triton_ascend_lint.syntax.source import LINE_END, Span


class Positions:
    def __init__(self, text: str, codec: PositionCodec) -> None:
        self.text = text
        self._lines = LINE_END.split(text)
        self.height = len(self._lines)
        self._codec = codec
        self._has_mark = text.startswith("\ufeff")
        first_end = LINE_END.search(text)
        self._line_end = first_end[0] if first_end else "\n"

    def position(self, line: int, column: int) -> lsp.Position:
        if line > len(self._lines):
            return self.position(len(self._lines), len(self._lines[-1]) + 1)
        before = self._lines[line - 1][: column - 1 + (line == 1 and self._has_mark)]
        return lsp.Position(line - 1, self._codec.client_num_units(before))

    def after(self, changes: Iterable[lsp.TextDocumentContentChangeEvent]) -> Positions:
        now = self
        for each in changes:
            text = each.text
            if isinstance(each, lsp.TextDocumentContentChangePartial):
                text = now.text[: now._offset(each.range.start)] + text + now.text[now._offset(each.range.end) :]
            now = Positions(text, self._codec)
        return now

    def _offset(self, position: lsp.Position) -> int:
        if position.line >= self.height:
            return len(self.text)
        start = next(islice(LINE_END.finditer(self.text), position.line - 1, None)).end() if position.line else 0
        ends = accumulate(map(self._codec.client_num_units, self._lines[position.line]))
        return start + sum(1 for _ in takewhile(lambda each: each <= position.character, ends))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(*span[:2]), self.position(*span[2:]))

    def edit(self, edit: Edit) -> lsp.TextEdit:
        return lsp.TextEdit(self.range(edit.span), edit.text.replace("\n", self._line_end))

    def edits_towards(self, text: str) -> list[lsp.TextEdit]:
        """Only the lines that differ, so that the cursor and the editor's marks stay."""
        old, new = [self._lines[0].removeprefix("\ufeff"), *self._lines[1:]], LINE_END.split(text)
        edits = []
        for kind, start, stop, new_start, new_stop in SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                at_end = stop == len(old)
                written = "".join(line + "\n" for line in new[new_start:new_stop])
                if at_end and (start == stop or not written):
                    span = Span(start, len(old[start - 1]) + 1, stop + 1, 1)
                    edits.append(Edit(span, ("\n" + written)[:-1]))
                else:
                    edits.append(Edit(Span(start + 1, 1, stop + 1, 1), written[:-1] if at_end else written))
        return list(map(self.edit, edits))


def touches(a: lsp.Range, b: lsp.Range) -> bool:
    return a.start <= b.end and b.start <= a.end
