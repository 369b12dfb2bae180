"""A file's text, and positions in it."""

from __future__ import annotations

import codecs
import io
import os
import stat
import tokenize
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from triton_ascend_lint.budget import MAX_FILE_BYTES
from triton_ascend_lint.words import Words, fault, words

if TYPE_CHECKING:
    import ast


class Span(NamedTuple):
    """Lines and columns start at 1 and count code points. The end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int

    def contains(self, other: Span) -> bool:
        return self[:2] <= other[:2] and other[2:] <= self[2:]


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


def read_bytes(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a regular file, up to one byte past the size limit. Never blocks on a pipe or a device."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, words("not a regular file"), path)
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(min(status.st_size, limit) + 1)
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
        limit = MAX_FILE_BYTES >> 20
        raise UnreadableError(fault("file-too-large", "the file is larger than the limit of {limit} MiB", limit=limit))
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
