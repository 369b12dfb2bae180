"""Find the files in which a project may pin triton-ascend."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from triton_ascend_lint.project.files import ancestors
from triton_ascend_lint.project.storage import settings_text
from triton_ascend_lint.syntax.source import read_bytes

if TYPE_CHECKING:
    from triton_ascend_lint.config.pins import Pin

_FILE = re.compile(r"pyproject\.toml|setup\.(?:cfg|py)|.*(?:requirements|constraints).*\.(?:txt|in)")
_MENTION = re.compile(r"triton[-_.]+ascend", re.IGNORECASE)


class PinSearch:
    def __init__(self) -> None:
        self._own: dict[str, Pin | None] = {}

    def nearest(self, folder: str) -> Pin | None:
        """From the nearest folder that has one, up to the repository's top."""
        for each in ancestors(folder):
            if each not in self._own:
                self._own[each] = _pin_of(each)
            if self._own[each] or os.path.exists(os.path.join(each, ".git")):
                return self._own[each]
        return None


def _pin_of(folder: str) -> Pin | None:
    names, files = _list(folder), {}
    listed = [os.path.join("requirements", each) for each in _list(os.path.join(folder, "requirements"))]
    for path in (os.path.join(folder, each) for each in (*filter(_FILE.fullmatch, names), *listed)):
        with suppress(OSError):
            if _MENTION.search(text := settings_text(read_bytes(path))):
                files[path] = text
    if not files:
        return None
    # packaging takes a quarter as long to import as a cached run takes.
    from triton_ascend_lint.config.pins import pin_in

    return pin_in(files)


def _list(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
