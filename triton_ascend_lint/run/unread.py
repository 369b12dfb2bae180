"""Kernels that a file holds where tal does not read them. A file that was named must not look clean for that."""

from __future__ import annotations

import re

from triton_ascend_lint.project.prefilter import shows_kernels
from triton_ascend_lint.syntax.documents import Unread, python_in
from triton_ascend_lint.syntax.source import Span, UnreadableError, decode_leniently, is_document, is_markdown
from triton_ascend_lint.words import Words, fault, words

_DECORATOR = b"@triton.jit"
_NOTEBOOK = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat)"')


def python_and_unread(path: str, data: bytes, is_named: bool) -> tuple[bytes, Unread]:
    """A file that was only found, and shows no kernel, is left to other tools however broken it is."""
    try:
        python, unread = python_in(path, data)
    except UnreadableError as error:
        return b"", ((error.span, error.reason),) * (is_named or shows_kernels(path, data))
    if not is_named or unread or _DECORATOR not in data:
        return python, unread
    if is_document(path) and not shows_kernels(path, python):
        line = data.count(b"\n", 0, data.index(_DECORATOR)) + 1 if is_markdown(path) else 1
        reason = fault(
            "kernel-outside-code", "its `@triton.jit` is in no cell or fenced block of Python, but in prose or a diff"
        )
        return python, ((Span(line, 1, line, 2), reason),)
    if not is_document(path) and _NOTEBOOK.match(data):
        # Its JSON would parse as one Python expression.
        reason = fault(
            "unnamed-notebook", "this is a notebook, so its name must end in `.ipynb` (see `--stdin-filename`)"
        )
        return b"", ((Span(1, 1, 1, 2), reason),)
    return python, ()


def notice_of_strings(name: str, python: bytes) -> Words | None:
    """A string may be a generator's template or an example, so this is no finding."""
    from triton_ascend_lint.syntax.parse import STRING_OR_COMMENT

    pieces = re.findall(STRING_OR_COMMENT, decode_leniently(python), re.DOTALL) if _DECORATOR in python else ()
    if any(each[0] != "#" and _DECORATOR.decode() in each and "def " in each for each in pieces):
        return words("{path} has a kernel inside a string, which is not checked; pipe it to `tal check -`.", path=name)
    return None
