"""The cells of a Jupyter notebook (nbformat 4), and where each of their characters is written in its JSON."""

from __future__ import annotations

import json
import json.scanner
import re
from functools import cached_property
from typing import Any

from triton_ascend_lint.syntax.cells import Cells
from triton_ascend_lint.syntax.source import LINE_END, CellSpan, UnreadableError, line_starts
from triton_ascend_lint.words import Words, fault, words

_FORMAT = 4
#: One character of a JSON string, as it is written. An escaped surrogate pair is one.
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)


class _Written(str):
    """A string of the JSON, which remembers the offsets of its text between the quotes."""

    start: int
    end: int


class Notebook:
    """Raises `UnreadableError`."""

    def __init__(self, text: str) -> None:
        self.text = text
        #: The text of each cell. None for one that is not code.
        self.texts = [_text_of(each, number) for number, each in enumerate(_cells_in(text), 1)]
        self.cells = Cells.of(self.texts)

    @cached_property
    def _sources(self) -> list[Any]:
        """Only fixes and CI formats need offsets, which the quick decoder does not give."""

        def parse_string(text: str, start: int, strict: bool) -> tuple[str, int]:
            value, after = scan_string(text, start, strict)
            written = _Written(value)
            written.start, written.end = start, after - 1
            return written, after

        decoder: Any = json.JSONDecoder()
        scan_string, decoder.parse_string = decoder.parse_string, parse_string
        decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
        return [each.get("source") for each in decoder.raw_decode(self.text, self.text.index("{"))[0]["cells"]]

    def offset(self, number: int, line: int, column: int) -> int:
        """Where a place in a cell is in the file's text."""
        source = self._sources[number - 1]
        strings: list[_Written] = source if isinstance(source, list) else [source]
        left = line_starts("".join(strings))[line - 1] + column - 1
        for each in strings:
            if left < len(each):
                return each.start + sum(map(len, _CHARACTER.findall(self.text, each.start, each.end)[:left]))
            left -= len(each)
        return strings[-1].end if strings else 0

    def written(self, at: CellSpan, text: str) -> str:
        """New text for a place, spelled as the program that saved the notebook would."""
        source, line_end = self._sources[at.cell - 1], LINE_END.search(self.texts[at.cell - 1] or "")
        between = _escaped(line_end[0] if line_end else "\n")
        if isinstance(source, list) and len(source) > 1:
            between += self.text[source[0].end : source[1].start]
        return between.join(map(_escaped, text.split("\n")))


def notebook_of(texts: list[str | None]) -> str:
    """A notebook with just these cells, for an editor that has them unsaved."""
    cells = [{"cell_type": "raw" if each is None else "code", "source": each or ""} for each in texts]
    return json.dumps({"nbformat": _FORMAT, "cells": cells})


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _broken(cause: Words, line: int = 1, column: int = 1) -> UnreadableError:
    return UnreadableError(fault("broken-notebook", "the notebook cannot be read: {cause}", cause=cause), line, column)


def _cells_in(text: str) -> list[Any]:
    try:
        document = json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise _broken(_why_not_json(text, error), error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise _broken(words("its JSON is nested too deeply, or holds a number that is too long")) from None
    version = document.get("nbformat", _FORMAT) if isinstance(document, dict) else _FORMAT
    if version != _FORMAT:
        raise _broken(
            words("it has format {version}, not 4; `jupyter nbconvert --to notebook` converts it", version=version)
        )
    if not isinstance(document, dict) or not isinstance(document.get("cells"), list):
        raise _broken(words("it has no list of cells"))
    return list(document["cells"])


def _why_not_json(text: str, error: json.JSONDecodeError) -> Words:
    if not text.strip():
        return words("it is empty")
    if "\n<<<<<<<" in f"\n{text}":
        return words("it holds merge conflict markers")
    if text.startswith("version https://git-lfs"):
        return words("it is a Git LFS pointer; `git lfs pull` fetches the file")
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return words("its JSON ends too early, as if the file were cut off")
    return words("it is not valid JSON ({reason})", reason=error.msg.removesuffix(" at"))


def _text_of(cell: Any, number: int) -> str | None:
    if not isinstance(cell, dict) or not isinstance(cell.get("cell_type"), str):
        raise _broken(words("cell {number} has no `cell_type`", number=number))
    if cell["cell_type"] != "code":
        return None
    # The format allows one string, or a list of them to be joined with nothing between.
    strings: list[Any] = source if isinstance(source := cell.get("source"), list) else [source]
    if not all(isinstance(each, str) for each in strings):
        raise _broken(words("the `source` of cell {number} is not text", number=number))
    return "".join(strings)
