"""One file to check."""

from __future__ import annotations

from typing import NamedTuple

from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.syntax.documents import Unread


class Job(NamedTuple):
    path: str
    #: Python. For a notebook or a Markdown file, the source that is joined from its cells.
    data: bytes
    settings: Settings
    #: The folder of its project.
    root: str
    #: Why the file, or some of its kernels, are missing from `data`.
    unread: Unread = ()
