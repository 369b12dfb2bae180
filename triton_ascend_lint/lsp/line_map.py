"""Compare two texts line by line."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from triton_ascend_lint.lint.findings import Finding
from triton_ascend_lint.syntax.source import Source, Span

#: Matching takes quadratic time, so a longer stretch counts as one change.
_MAX_MATCHED_LINES = 3000
_MAX_PARTS_TRIED = 8
_DEFINITION = re.compile(r"(?:def|class) ")


class Hunk(NamedTuple):
    """Lines that were replaced, numbered from 1."""

    old: range
    new: range


class LineMap:
    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = (Source("", each).lines if old != new else [] for each in (old, new))
        self.hunks = _hunks(self._old, self._new)

    def forward(self, line: int) -> int | None:
        """Where an old line is now. None when it was changed."""
        return _moved(line, self.hunks)

    def back(self, line: int) -> int | None:
        return _moved(line, [Hunk(new, old) for old, new in self.hunks])

    def carried(self, span: Span) -> Span | None:
        line, end_line = self.forward(span.line), self.forward(span.end_line)
        return span._replace(line=line, end_line=end_line) if line and end_line else None

    def carried_finding(self, finding: Finding) -> Finding | None:
        """None when its own lines were changed. It loses each note, and a fix, whose lines were."""
        if not self.hunks:
            return finding
        notes = []
        for each in finding.notes:
            if span := self.carried(each.span) if each.path == finding.path else each.span:
                notes.append(each._replace(span=span))
        proposed = finding.fix.edits if finding.fix else ()
        edits = tuple(each._replace(span=span) for each in proposed if (span := self.carried(each.span)))
        fix = finding.fix._replace(edits=edits) if finding.fix and len(edits) == len(proposed) else None
        span = self.carried(finding.span)
        return span and finding._replace(span=span, notes=tuple(notes), fix=fix)

    def mended(self) -> str | None:
        """The old text with the changes to each top-level definition that leave it parsable, if there are any."""

        def definitions_above(hunk: Hunk) -> int:
            return sum(bool(_DEFINITION.match(each)) for each in self._old[: hunk.old.start])

        parts = [list(each) for _, each in groupby(self.hunks, definitions_above)]
        taken: list[Hunk] = []
        for part in parts if 1 < len(parts) <= _MAX_PARTS_TRIED else ():
            taken += part if _parses(self._with([*taken, *part])) else []
        return self._with(taken) if taken else None

    def _with(self, hunks: list[Hunk]) -> str:
        lines = list(self._old)
        for old, new in reversed(hunks):
            lines[old.start - 1 : old.stop - 1] = self._new[new.start - 1 : new.stop - 1]
        return "\n".join(lines)


def common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines are the same at the top, and how many of the rest at the bottom."""
    top = common_start(old, new)
    return top, common_start(old[top:][::-1], new[top:][::-1])


def _hunks(old: list[str], new: list[str]) -> list[Hunk]:
    top, bottom = common_ends(old, new)
    before, after = old[top : len(old) - bottom], new[top : len(new) - bottom]
    if max(len(before), len(after)) > _MAX_MATCHED_LINES:
        return [Hunk(range(top + 1, top + 1 + len(before)), range(top + 1, top + 1 + len(after)))]
    return [
        Hunk(range(top + 1 + start, top + 1 + stop), range(top + 1 + new_start, top + 1 + new_stop))
        for kind, start, stop, new_start, new_stop in SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    ]


def common_start(a: Sequence[str], b: Sequence[str]) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _moved(line: int, hunks: list[Hunk]) -> int | None:
    last = next((each for each in reversed(hunks) if each.old.start <= line), None)
    return line if last is None else None if line in last.old else line - last.old.stop + last.new.stop


def _parses(text: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
