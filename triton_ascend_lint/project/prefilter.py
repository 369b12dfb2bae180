"""Tell by a text search that a file cannot get a finding, so that most files are never parsed."""

from __future__ import annotations

import re

from triton_ascend_lint.budget import MAX_FILE_BYTES

# `tl.` finds the kernels under an imported alias of `triton.jit`.
_LAUNCH_OR_DIRECTIVE = re.compile(rb"\]\s*\(|tl\.|#\s*[tT][aA][lL]\s*[:\xef\xa3]")
_JIT = re.compile(rb"triton\s*\.\s*jit\b|@\s*jit\b|from\s+triton\s+import\s[^\n]*\bjit\b")


def may_matter(data: bytes) -> bool:
    if len(data) > MAX_FILE_BYTES or b"\0" in data:
        return True
    return b"jit" in data or b"JIT" in data or b"triton.language" in data or bool(_LAUNCH_OR_DIRECTIVE.search(data))


def shows_kernels(path: str, data: bytes) -> bool:
    """Whether a file that cannot be parsed seems to hold kernels. Other broken files are not tal's business."""
    if len(data) > MAX_FILE_BYTES:
        return b"triton" in data or _rest_mentions_triton(path)
    # Without its NUL bytes, UTF-16 reads as ASCII.
    data = data.replace(b"\0", b"")
    return b"triton" in data and bool(_JIT.search(data))


def _rest_mentions_triton(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return any(b"triton" in chunk for chunk in iter(lambda: file.read(MAX_FILE_BYTES), b""))
    except OSError:
        return False
