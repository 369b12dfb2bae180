"""Colours for a terminal."""

from __future__ import annotations

from collections.abc import Callable

from triton_ascend_lint.words import together

#: Takes a role, such as a severity, and the text to show in it.
Paint = Callable[[str, str], str]
_CODES = {"error": "1;31", "warning": "1;33", "hint": "1;36", "frame": "1;34", "strong": "1", "good": "1;32"}


def coloured(role: str, text: str) -> str:
    return together(f"\x1b[{_CODES[role]}m", text, "\x1b[0m")


def uncoloured(role: str, text: str) -> str:
    return text
