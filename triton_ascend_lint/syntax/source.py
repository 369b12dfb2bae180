"""A file's text, and positions in it."""

from __future__ import annotations

import codecs
import io
import os
import re
import stat
import tokenize
from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from triton_ascend_lint.budget import MAX_FILE_BYTES, MAX_NOTEBOOK_BYTES
from triton_ascend_lint.words import Words, fault, words

if TYPE_CHECKING:
    import ast

LINE_END = re.compile(r"\r\n|\r|\n")
#: The line above each cell, in the source that is joined from a notebook or from Markdown.
CELL_MARK = "#\fcell"
MARKDOWN_SUFFIXES = (".md", ".markdown")


class Span(NamedTuple):
    """Lines and columns start at 1 and count code points. The end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int

    def contains(self, other: Span) -> bool:
        return self[:2] <= other[:2] and other[2:] <= self[2:]


class CellSpan(Span):
    """A span whose lines count from the start of a cell. It still unpacks as four numbers."""

    cell: int

    def __new__(cls, cell: int, span: Span) -> CellSpan:
        self = super().__new__(cls, *span)
        self.cell = cell
        return self

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) is True and self.cell == getattr(other, "cell", None)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.cell, *self))

    def __reduce__(self) -> tuple[type, tuple[int, Span]]:
        return CellSpan, (self.cell, Span(*self))


def cell_of(span: Span) -> int | None:
    return span.cell if isinstance(span, CellSpan) else None


def cell_field(span: Span) -> dict[str, int]:
    """What JSON adds to a place in a notebook."""
    return {"cell": span.cell} if isinstance(span, CellSpan) else {}


class UnreadableError(Exception):
    """A file cannot be decoded or parsed, or is past a limit."""

    def __init__(self, reason: Words, line: int = 1, column: int = 1) -> None:
        super().__init__(reason)
        self.reason = reason
        self.span = Span(line, column, line, column + 1)


class Source:
    """Decoded text whose line ends are all `\\n`."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def cell_marks(self) -> list[int]:
        """The line above each cell. A Python file has none."""
        lines = self.lines if is_document(self.path) else ()
        return [number for number, line in enumerate(lines, 1) if line == CELL_MARK]

    def shown_line(self, line: int) -> int:
        """A line's number as its author sees it, which in a notebook counts from the start of its cell."""
        marks_above = bisect_left(self.cell_marks, line) if is_notebook(self.path) else 0
        return line - self.cell_marks[marks_above - 1] if marks_above else line

    def column(self, line: int, utf8_offset: int) -> int:
        text = self.lines[line - 1]
        if text.isascii():
            return utf8_offset + 1
        return len(text.encode(errors="replace")[:utf8_offset].decode(errors="ignore")) + 1

    def span(self, node: ast.expr | ast.stmt | ast.arg | ast.keyword | ast.alias) -> Span:
        end_line = node.end_lineno or node.lineno
        start, end = self.column(node.lineno, node.col_offset), self.column(end_line, node.end_col_offset or 0)
        return Span(node.lineno, start, end_line, end)

    def text_at(self, span: Span) -> str:
        lines = self.lines[span.line - 1 : span.end_line] or [""]
        lines[-1] = lines[-1][: span.end_column - 1]
        lines[0] = lines[0][span.column - 1 :]
        return "\n".join(lines)


def line_starts(text: str) -> list[int]:
    return [0, *(each.end() for each in LINE_END.finditer(text))]


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def is_document(path: str) -> bool:
    """Whether a file holds its Python in cells."""
    return is_notebook(path) or is_markdown(path)


def size_limit(path: str) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_FILE_BYTES


def too_large(limit: int) -> UnreadableError:
    reason = fault("file-too-large", "the file is larger than the limit of {limit} MiB", limit=limit >> 20)
    return UnreadableError(reason)


def read_bytes(path: str, limit: int | None = None) -> bytes:
    """Read a regular file, up to one byte past the size limit. Never blocks on a pipe or a device."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, words("not a regular file"), path)
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(min(status.st_size, limit or size_limit(path)) + 1)
    finally:
        os.close(descriptor)


def encoding_of(data: bytes) -> str:
    """The encoding that Python reads `data` in. Raises `SyntaxError` for a coding line that names none."""
    # An editor's buffer is given a BOM so that its coding line, which is about the saved file, does not count.
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8"
    # Unlike Python itself, `tokenize` ends no line at a lone CR, and wants even the coding line to be valid UTF-8.
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="replace")
    return tokenize.detect_encoding(lambda: lines.readline().encode())[0]


def decode(data: bytes) -> str:
    """The text of a Python file, with its BOM and line ends as they are."""
    if len(data) > MAX_FILE_BYTES:
        raise too_large(MAX_FILE_BYTES)
    try:
        return data.decode(encoding := encoding_of(data))
    except (SyntaxError, LookupError) as error:
        name = (error.msg.rpartition(" ")[2] if isinstance(error, SyntaxError) else encoding).lower()
        reason = fault("unknown-encoding", "the coding line names an unknown encoding, `{encoding}`", encoding=name)
        raise UnreadableError(reason) from None
    except UnicodeError as error:
        reason = fault(
            "undecodable",
            "the file is not valid {encoding} (GBK and UTF-16 are the usual causes); save it as UTF-8,"
            " or name its encoding in a coding line such as `# coding: gbk`",
            encoding=encoding.upper(),
        )
        raise UnreadableError(reason, data.count(b"\n", 0, getattr(error, "start", 0)) + 1) from None


def decode_leniently(data: bytes) -> str:
    """Text to show or to search. Never fails."""
    try:
        return data.decode(encoding_of(data), errors="replace").removeprefix("\ufeff")
    except (SyntaxError, LookupError, UnicodeError):
        return data.decode(errors="replace")
