"""Say what went wrong in tal itself, or in a rule, without a traceback."""

from __future__ import annotations

import os
import traceback

from triton_ascend_lint.words import words


def described_fault(what: str, path: str, error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return words("{what} ran out of memory on {path}; try `--jobs 1`, or exclude the file", what=what, path=path)
    return words("{what} failed on {path}: {error}", what=what, path=path, error=_describe(error))


def _describe(error: BaseException) -> str:
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({os.path.basename(where.filename)}, line {where.lineno})"
