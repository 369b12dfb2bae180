"""Parse TOML, and say what is wrong with a broken file."""

from __future__ import annotations

import re
import sys
from typing import Any

from triton_ascend_lint.errors import UsageError, suggesting
from triton_ascend_lint.syntax.source import LINE_END
from triton_ascend_lint.words import Words, words


def parse_toml(text: str, path: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        problem = words("{path}: not valid TOML: {reason}", path=path, reason=error)
        raise UsageError(suggesting(problem, "", _toml_advice(text, str(error)))) from None


def _toml_advice(text: str, error: str) -> Words | None:
    place = re.search(r"line (\d+), column (\d+)", error)
    line = "".join(LINE_END.split(text)[int(place[1]) - 1 :][:1]) if place else ""
    if place and not (character := line[int(place[2]) - 1 :][:1]).isascii():
        return words(
            "`{character}` ({code}) only looks like the ASCII character that belongs there",
            character=character,
            code=f"U+{ord(character):04X}",
        )
    return words("in a glob write `/`, or use single quotes") if "\\" in error or "hex" in error else None
