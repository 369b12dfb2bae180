"""Make edits in a file's bytes, leaving every byte outside them as it is."""

from __future__ import annotations

import re

from triton_ascend_lint.lint.findings import Edit
from triton_ascend_lint.syntax.documents import document_of, python_in, replacement
from triton_ascend_lint.syntax.source import Source, UnreadableError, decode, encoding_of, is_document

_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n|\Z)")


def apply_edits(data: bytes, edits: list[Edit]) -> bytes | None:
    """`edits` must be sorted and must not overlap. None when one lies outside the text or its encoding."""
    try:
        return _spliced(data, edits)
    except (UnicodeError, IndexError):
        return None


def _spliced(data: bytes, edits: list[Edit]) -> bytes:
    encoding, lines = encoding_of(data), _LINE.findall(data)
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line))
    line_end = re.search(rb"\r\n|\r|\n", data)

    def offset(line: int, column: int) -> int:
        text = lines[line - 1].decode(encoding)
        has_mark = line == 1 and text.startswith("\ufeff")
        return starts[line - 1] + len(text[: column - 1 + has_mark].encode(encoding))

    pieces: list[bytes] = []
    copied = 0
    for span, text in edits:
        pieces += (
            data[copied : offset(*span[:2])],
            text.encode(encoding).replace(b"\n", line_end[0] if line_end else b"\n"),
        )
        copied = offset(*span[2:])
    return b"".join([*pieces, data[copied:]])


def edited(path: str, data: bytes, edits: list[Edit]) -> bytes | None:
    """The text with the edits made, if they can be and it still parses."""
    from triton_ascend_lint.syntax.parse import parse_module

    try:
        if (changed := apply_edits(python_in(path, data)[0], edits)) is None:
            return None
        parse_module(Source(path, decode(changed)))
        return _edited_document(path, data, edits, changed) if is_document(path) else changed
    except UnreadableError:
        return None


def _edited_document(path: str, data: bytes, edits: list[Edit], wanted: bytes) -> bytes | None:
    """None unless its code then reads as `wanted`, which an edit across two cells, or inside a magic, does not."""
    document, pieces, copied = document_of(path, data), list[str](), 0
    for edit in edits:
        start, end, text = replacement(document, *edit)
        pieces += (document.text[copied:start], text)
        copied = end
    changed = "".join([*pieces, document.text[copied:]]).encode(errors="backslashreplace")
    return changed if python_in(path, changed)[0].split() == wanted.split() else None
