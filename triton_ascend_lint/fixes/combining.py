"""Put the edits of several fixes together, and tell which findings they remove and add."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from triton_ascend_lint.lint.findings import Edit, Finding
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.words import id_of

Position = tuple[int, int]


def compatible(findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
    """As many fixes as can be made at once, and those that must wait for their turn."""
    by_line: dict[int, set[Edit]] = {}
    taken, waiting = list[Finding](), list[Finding]()
    for finding in findings:
        lines = [(edit, line) for edit in edits_of([finding]) for line in range(edit.span.line, edit.span.end_line + 1)]
        shared = {edit for edit, line in lines if edit in by_line.get(line, ())}
        # Two fixes may want the same cast, but each needs a bracket of its own.
        if sum(each.text.count("(") - each.text.count(")") for each in shared) or any(
            _touch(edit, other) for edit, line in lines if edit not in shared for other in by_line.get(line, ())
        ):
            waiting.append(finding)
            continue
        taken.append(finding)
        for edit, line in lines:
            by_line.setdefault(line, set()).add(edit)
    return taken, waiting


def edits_of(findings: Iterable[Finding]) -> list[Edit]:
    return sorted({edit for each in findings if each.fix for edit in each.fix.edits})


def _touch(a: Edit, b: Edit) -> bool:
    return a.span[:2] <= b.span[2:] and b.span[:2] <= a.span[2:]


def is_judged(code: str) -> bool:
    """A plugin's findings count against no fix: its API never asked that they go, or stay as few."""
    return code.startswith("TAL")


class Fault(NamedTuple):
    """What a finding is, whatever its words."""

    code: str
    id: str
    span: Span


class Shift:
    """How sorted edits move the text. Every place inside an edit counts as one, before it and after it."""

    def __init__(self, edits: list[Edit]) -> None:
        self._old = [each.span for each in edits]
        self._new: list[Span] = []
        for index, (span, text) in enumerate(edits):
            line, column = _carried(span[:2], self._old[index - 1], self._new[-1]) if index else span[:2]
            *whole, last = text.split("\n")
            self._new.append(Span(line, column, line + len(whole), len(last) + (1 if whole else column)))

    def before(self, finding: Finding) -> Fault:
        """Of a finding in the text as it was."""
        return Fault(finding.code, id_of(finding.message), self._as_written(finding.span, self._old))

    def after(self, finding: Finding) -> Fault:
        """Of a finding in the edited text, placed where it would have been before."""
        return Fault(finding.code, id_of(finding.message), self.back(finding.span))

    def back(self, span: Span) -> Span:
        return self._as_written(span, self._new)

    def _as_written(self, span: Span, edited: list[Span]) -> Span:
        return Span(*self._position(span[:2], edited), *self._position(span[2:], edited))

    def _position(self, position: Position, edited: list[Span]) -> Position:
        index = bisect_right(edited, position, key=lambda each: each[:2]) - 1
        if index < 0:
            return position
        if position <= edited[index][2:]:
            return self._old[index][:2]
        return _carried(position, edited[index], self._old[index])

    def added(self, before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
        """Those that are new, or more severe."""
        ranks: dict[Fault, int] = {}
        for each in before:
            ranks[self.before(each)] = max(each.severity.rank, ranks.get(self.before(each), 0))
        return [each for each in after if is_judged(each.code) and each.severity.rank > ranks.get(self.after(each), -1)]

    def kept(self, fixed: list[Finding], before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
        """Those of `fixed` that are still there."""
        others = Counter(map(self.before, before)) - Counter(map(self.before, fixed))
        left = Counter(map(self.after, after)) - others
        return [each for each in fixed if self.before(each) in left]


def _carried(position: Position, source: Span, target: Span) -> Position:
    """Where a position past the end of `source` lies when that ends where `target` does."""
    line, column = position
    if line == source.end_line:
        return target.end_line, column - source.end_column + target.end_column
    return line - source.end_line + target.end_line, column
