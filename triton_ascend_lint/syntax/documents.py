"""Files that hold Python and are not Python: notebooks and Markdown."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from triton_ascend_lint.budget import MAX_FILE_BYTES
from triton_ascend_lint.syntax.source import Span, UnreadableError, is_document, is_notebook, size_limit, too_large
from triton_ascend_lint.words import Words, fault

if TYPE_CHECKING:
    from triton_ascend_lint.syntax.markdown import Markdown
    from triton_ascend_lint.syntax.notebook import Notebook

    Document = Markdown | Notebook

Unread = tuple[tuple[Span, Words], ...]


@lru_cache(maxsize=4)
def document_of(path: str, data: bytes) -> Document:
    """Raises `UnreadableError`."""
    from triton_ascend_lint.syntax.markdown import Markdown
    from triton_ascend_lint.syntax.notebook import Notebook

    if len(data) > size_limit(path):
        raise too_large(size_limit(path))
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        reason = fault(
            "not-utf-8", "the file is not valid UTF-8 (GBK and UTF-16 are the usual causes); save it as UTF-8"
        )
        raise UnreadableError(reason, data.count(b"\n", 0, error.start) + 1) from None
    return Notebook(text) if is_notebook(path) else Markdown(text)


def python_in(path: str, data: bytes) -> tuple[bytes, Unread]:
    """The source that analysis reads for any file, and why kernels are missing from it. Raises `UnreadableError`."""
    if not is_document(path):
        return data, ()
    cells = document_of(path, data).cells
    # The BOM keeps a coding line in the first cell from counting.
    python = ("\ufeff" + cells.text).encode(errors="replace")
    if len(python) > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES >> 20
        raise UnreadableError(fault("code-too-large", "its code is larger than the limit of {limit} MiB", limit=limit))
    return python, tuple(cells.unread)


def replacement(document: Document, span: Span, text: str) -> tuple[int, int, str]:
    """An edit of the joined source, as offsets in the document's own text and what to write between them."""
    at, text = document.cells.edit_in_cell(span, text)
    return document.offset(at.cell, *at[:2]), document.offset(at.cell, *at[2:]), document.written(at, text)
