"""Keep users' text as text, whatever reads our output."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from triton_ascend_lint.words import Words, with_data

# Control codes, line separators, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&#!]")


def visible(text: str) -> str:
    """One line in which nothing can move the cursor or change the colour. `Words` stay translatable."""
    if isinstance(text, Words) and not _UNPRINTABLE.search(text):
        return text
    if isinstance(text, Words) and not _UNPRINTABLE.search(escaped := with_data(text, visible)):
        return escaped
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", visible(text))


def relative(path: str, folder: str | None = None) -> str:
    """Relative to the folder, or else to the working one, when it is inside. Always with `/`."""
    prefix = os.path.join(folder or os.getcwd(), "")
    return path.removeprefix(prefix).replace(os.sep, "/")


def workspace(variable: str, paths: Iterable[str]) -> str:
    """The folder that a CI service names, spelt as the paths spell it: the working folder has its links resolved."""
    named = os.path.abspath(os.environ.get(variable) or os.curdir)
    prefix = os.path.join(named, "")
    return named if any(each.startswith(prefix) for each in paths) else os.path.realpath(named)
