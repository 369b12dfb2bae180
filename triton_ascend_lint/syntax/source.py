"""A file's text, and positions in it."""

from __future__ import annotations

import codecs
import os
import re
import stat
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from triton_ascend_lint.syntax.limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    import ast

_CODING_LINE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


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

    def __init__(self, reason: str, line: int = 1, column: int = 1) -> None:
        super().__init__(reason)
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
            raise OSError(0, "not a regular file", path)
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(min(status.st_size, limit) + 1)
    finally:
        os.close(descriptor)


def encoding_of(data: bytes) -> str:
    """The encoding that Python reads `data` in."""
    declared = None if data.startswith(codecs.BOM_UTF8) else _CODING_LINE.match(data)
    if not declared:
        return "utf-8"
    # Editors append the line-end style, as in `utf-8-unix`.
    return re.sub(r"-(unix|dos|mac|sig)$", "", declared[1].decode("ascii").lower())


def decode(data: bytes) -> str:
    """The text of a Python file, with its BOM and line ends as they are."""
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    if data.startswith(_UTF16_MARKS):
        raise UnreadableError("the file is UTF-16, which Python cannot read; save it as UTF-8")
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except LookupError:
        raise UnreadableError(f"the coding line names an unknown encoding, `{encoding}`") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UnreadableError(f"the file is not valid {encoding.upper()}{_gbk_advice(data)}", line) from None


def _gbk_advice(data: bytes) -> str:
    try:
        data.decode("gbk")
    except UnicodeError:
        return "; save it as UTF-8, or name its encoding in a coding line"
    return "; it looks like GBK, so add `# coding: gbk` as its first line or save it as UTF-8"


def decode_leniently(data: bytes) -> str:
    """Text for display or for settings files, which people also save as UTF-16 or GBK. Never fails."""
    for encoding in ("utf-16",) if data.startswith(_UTF16_MARKS) else (encoding_of(data), "gb18030"):
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError):
            continue
    return data.decode(errors="replace")
