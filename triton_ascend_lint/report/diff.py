"""Fixes as a unified diff of the file's own bytes, which `git apply` takes."""

from __future__ import annotations

import difflib
import io
import os

from triton_ascend_lint.report.plain import relative, visible

_NO_LAST_NEWLINE = b"\n\\ No newline at end of file\n"


def unified_diff(path: str, before: bytes, after: bytes) -> bytes:
    name = relative(path).lstrip("/")
    old, new = (_header(f"{side}/{name}") for side in "ab")
    sides = (io.BytesIO(each).readlines() for each in (before, after))
    lines = difflib.diff_bytes(difflib.unified_diff, next(sides), next(sides), old, new)
    return b"".join(line if line.endswith(b"\n") else line + _NO_LAST_NEWLINE for line in lines)


def _header(name: str) -> bytes:
    """Quoted as git quotes it. A tab ends a name that holds spaces."""
    raw = os.fsencode(name)
    if visible(name) == name and '"' not in name and "\\" not in name:
        return raw + b"\t" * (" " in name)
    return b'"%s"' % b"".join(
        b"%c" % each if 32 <= each < 127 and each not in b'"\\' else b"\\%03o" % each for each in raw
    )
