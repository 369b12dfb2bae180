"""The standard streams: their encoding, language, colour, and a progress bar."""

from __future__ import annotations

import io
import json
import locale
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.report.style import Paint, coloured, uncoloured
from triton_ascend_lint.translation import ENGLISH, language_of, translated
from triton_ascend_lint.words import padded, together, width_of, words

_QUIET_SECONDS = 1.0
_BAR_WIDTH = 24


class Languages:
    """The language of each stream: the flag's, else the config's, else on a terminal the locale's."""

    def __init__(self) -> None:
        self.asked: str | None = None
        #: Called only when there is something to say.
        self.configured: Callable[[], str | None] = lambda: None

    def of(self, stream: TextIO) -> str:
        return self.asked or self.configured() or (_of_locale() if stream.isatty() else ENGLISH)


languages = Languages()


def _of_locale() -> str:
    """As gettext reads it: `LANGUAGE` lists preferences, and counts unless the locale is C."""
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), locale.getlocale()[0] or "C")
    preferred = [] if name.partition(".")[0] in ("C", "POSIX") else os.environ.get("LANGUAGE", "").split(":")
    return next(filter(None, map(language_of, [*preferred, name])), ENGLISH)


def prepare_streams() -> None:
    """A character that an ASCII or GBK terminal lacks is escaped, and a closed stream swallows its text."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def paint_for(stream: TextIO) -> Paint:
    return coloured if _is_terminal(stream) and not os.environ.get("NO_COLOR") else uncoloured


def write(lines: Iterable[str], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    language = languages.of(stream)
    stream.writelines(translated(line, language) + "\n" for line in lines)
    stream.flush()


def write_json(document: object, stream: TextIO | None = None) -> None:
    """Escaped to ASCII, so that it is valid in any encoding."""
    write([json.dumps(translated(document, languages.of(stream or sys.stdout)), indent=2)], stream)


def tell(*lines: str) -> None:
    write(lines, sys.stderr)


def complain(message: str) -> None:
    tell(together(paint_for(sys.stderr)("error", words("error")), ": ", visible(message)))


@contextmanager
def progress_bar(noun: str, quiet_seconds: float = _QUIET_SECONDS) -> Iterator[Callable[[int, int], None]]:
    """Drawn on a terminal only, once the work has taken a while, and wiped at the end."""
    start, drawn, noun = time.monotonic(), 0, translated(noun, languages.of(sys.stderr))

    def draw(done: int, total: int) -> None:
        nonlocal drawn
        if time.monotonic() - start >= quiet_seconds and _is_terminal(sys.stderr):
            bar = f"[{'#' * (_BAR_WIDTH * done // total):<{_BAR_WIDTH}}] {done}/{total} {noun}"
            sys.stderr.write(f"\r{padded(bar, drawn)}")
            sys.stderr.flush()
            drawn = max(drawn, width_of(bar))

    try:
        yield draw
    finally:
        if drawn:
            sys.stderr.write(f"\r{' ' * drawn}\r")
