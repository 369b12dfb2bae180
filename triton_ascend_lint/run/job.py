"""One file to check."""

from __future__ import annotations

from typing import NamedTuple

from triton_ascend_lint.config.settings import Settings


class Job(NamedTuple):
    path: str
    data: bytes
    settings: Settings
    #: The folder of its project.
    root: str
