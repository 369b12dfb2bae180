"""Try the fixes that rules call safe, by analysing the file with them made. One that fails is then unsafe.

A fix passes when it removes its finding, adds none, lies outside helpers and leaves room in the UB, on every branch.
All of a file's fixes are tried together, since two harmless ones can do harm. Where they fail, halves are tried.
"""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from typing import Protocol

from triton_ascend_lint import budget
from triton_ascend_lint.fixes.branches import only_open, reaches_unseen_code, view_of, with_every_branch
from triton_ascend_lint.fixes.combining import Shift, compatible, edits_of
from triton_ascend_lint.fixes.room import adds_tiles, has_room
from triton_ascend_lint.fixes.splicing import apply_edits
from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.findings import Finding, Severity
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.source import Span

#: How often one file is analysed again. Fixes that are still untried then are unsafe.
_MAX_ATTEMPTS = 16
#: Stands in place of a kernel's number for code outside the kernels, such as an import, which bears on them all.
_OUTSIDE = -1


class Analyser(Protocol):
    def file(self, data: bytes, only: Collection[int] | None) -> CheckedFile | None:
        """Another text of the file, with only the kernels of these numbers. None when it cannot be read."""

    def findings(self, file: CheckedFile, codes: Collection[str] | None = None) -> list[Finding]:
        """By the built-in rules that are selected or default, or by these of them."""


class _Failure(Enum):
    NO_ROOM = auto()
    OTHER = auto()


def tried(file: CheckedFile, data: bytes, findings: list[Finding], analyser: Analyser) -> list[Finding]:
    """The findings, with each fix that fails its trial marked unsafe."""
    proposed, passed = dict[Finding, Finding](), set[Finding]()
    for each in file.kernels:
        each.ledger.refill()
    with budget.Ledger(passes_on=set()), suppress(budget.ExhaustedError):
        trial = _Trial(file, data, findings, analyser)
        proposed = trial.proposed()
        passed = set(trial.passed(list(proposed.values())))
    return [each if each in passed else as_unsafe(each) for each in (proposed.get(each, each) for each in findings)]


def as_unsafe(finding: Finding) -> Finding:
    return finding._replace(fix=finding.fix._replace(safe=False)) if finding.fix else finding


def _is_safe(finding: Finding) -> bool:
    """A doubtful finding is not shown, so its fix is never made, nor worth a trial."""
    return finding.fix is not None and finding.fix.safe and not finding.is_doubtful


def _stops_the_compile(finding: Finding) -> bool:
    """A kernel that does not compile has no room to lose."""
    return finding.is_compile_failure and finding.severity is Severity.ERROR


class _Trial:
    def __init__(self, file: CheckedFile, data: bytes, findings: list[Finding], analyser: Analyser) -> None:
        self._file, self._data, self._findings, self._analyser = file, data, findings, analyser
        self._lines = [
            (walk.first_line(each.function.node), each.function.node.end_lineno or 0) for each in file.kernels
        ]
        self._is_helper, self._has_room = cache(self._may_be_called), cache(self._has_room_now)
        self._candidates = [each for each in findings if _is_safe(each) and not self._is_hopeless(each)]
        places = [self._places(each) for each in self._candidates]
        #: Whether the kernels are judged all together, as they must be when a fix is not within one of them.
        self._is_whole = any(len(each) > 1 or _OUTSIDE in each for each in places)
        numbers = sorted(range(len(file.kernels)) if self._is_whole else set().union(*places))
        self._before = {each: with_every_branch(file.kernels[each], file) for each in numbers}
        self._by_code: dict[str, list[Finding]] = {}
        self._attempts = 0

    def _kernel_at(self, span: Span) -> int:
        return next((n for n, (first, last) in enumerate(self._lines) if first <= span.line <= last), _OUTSIDE)

    def _part_at(self, span: Span) -> int:
        return _OUTSIDE if self._is_whole else self._kernel_at(span)

    def _places(self, finding: Finding) -> set[int]:
        return set(map(self._kernel_at, [finding.span, *(each.span for each in edits_of([finding]))]))

    def _may_be_called(self, number: int) -> bool:
        """A helper may have callers in other files, with other dtypes and sizes."""
        kernel, around = self._file.kernels[number], self._file.around
        return kernel.is_helper or bool(around and around.is_called(kernel.function.ref))

    def _has_room_now(self, number: int) -> bool:
        return has_room(self._file.kernels[number], self._file.target.chips)

    def _is_hopeless(self, finding: Finding) -> bool:
        """What is known with no analysis. A cast makes a tile, so most of those in a full kernel end here."""
        edited = {self._kernel_at(each.span) for each in edits_of([finding])} - {_OUTSIDE}
        casts = any(".to(" in each.text for each in edits_of([finding])) and not _stops_the_compile(finding)
        return (casts and not all(map(self._has_room, edited))) or any(map(self._is_helper, edited))

    def proposed(self) -> dict[Finding, Finding]:
        """Each candidate, with the fix that its rule gives when it sees every branch."""
        opened = [only_open(each) for each in self._before.values() if any(trace.names for trace in each.traces)]
        codes = {each.code for each in self._candidates} if opened else ()
        still = Shift([])
        fixes = {still.before(each): each.fix for each in self._analyser.findings(view_of(self._file, opened), codes)}
        return {each: each._replace(fix=fixes.get(still.before(each), each.fix)) for each in self._candidates}

    def passed(self, proposed: list[Finding]) -> list[Finding]:
        fitting = (each for each in proposed if self._is_whole or len(self._places(each)) == 1)
        waiting = [each for each in fitting if _is_safe(each) and not self._is_hopeless(each)]
        waiting.sort(key=lambda each: (-each.severity.rank, each.code))
        passed: list[Finding] = []
        while waiting:
            batch, waiting = compatible(waiting)
            self._sift(batch, passed)
        return passed

    def _sift(self, batch: list[Finding], passed: list[Finding]) -> None:
        """Adds to `passed` those of a batch that do no harm beside it."""
        if not batch or self._attempts >= _MAX_ATTEMPTS:
            return
        parts: dict[int, list[Finding]] = {}
        for each in batch:
            parts.setdefault(self._part_at(each.span), []).append(each)
        beside = (each for each in passed if self._part_at(each.span) in parts)
        failures = self._attempt(compatible([*batch, *beside])[0], set(parts))
        first, second = list[Finding](), list[Finding]()
        for part, fixes in parts.items():
            if part not in failures:
                passed += fixes
                continue
            cut = next((n for n, each in enumerate(fixes) if each.code != fixes[0].code), len(fixes))
            # Where a kernel has no room, the fixes of one rule all want some.
            if cut == len(fixes) and (self._is_whole or failures[part] is not _Failure.NO_ROOM):
                cut //= 2
            if 0 < cut < len(fixes):
                first += fixes[:cut]
                second += fixes[cut:]
        self._sift(first, passed)
        self._sift(second, passed)

    def _attempt(self, fixes: list[Finding], parts: set[int]) -> dict[int, _Failure]:
        """The parts in which the fixes fail."""
        self._attempts += 1
        edits, numbers = edits_of(fixes), sorted(self._before if self._is_whole else parts)
        data = apply_edits(self._data, edits)
        file = None if data is None else self._analyser.file(data, None if self._is_whole else numbers)
        if file is None or len(file.kernels) != len(numbers):
            return self._each_alone(fixes, parts)
        failures, sound = {}, []
        for number, kernel in zip(numbers, file.kernels, strict=True):
            after, own = with_every_branch(kernel, file), [each for each in fixes if number in self._places(each)]
            if own and (failure := self._harm(self._before[number], after, own)):
                failures[_OUTSIDE if self._is_whole else number] = failure
            else:
                sound.append(after)
        if left := parts - failures.keys():
            shift, found = Shift(edits), self._analyser.findings(view_of(file, sound))
            found = [each for each in found if self._part_at(shift.back(each.span)) in left]
            added = shift.added(self._findings, found)
            added = shift.added(self._found_before({each.code for each in added}), added)
            kept = shift.kept(fixes, self._findings, found)
            faulty = [*(shift.back(each.span) for each in added), *(each.span for each in kept)]
            failures |= dict.fromkeys(map(self._part_at, faulty), _Failure.OTHER)
        return failures

    def _each_alone(self, fixes: list[Finding], parts: set[int]) -> dict[int, _Failure]:
        """The text cannot be read, and nothing says which part is to blame."""
        failures: dict[int, _Failure] = {}
        for part in sorted(parts):
            own = [each for each in fixes if self._part_at(each.span) == part]
            can_try = len(parts) > 1 and self._attempts < _MAX_ATTEMPTS
            failures |= self._attempt(own, {part}) if can_try else {part: _Failure.OTHER}
        return failures

    def _found_before(self, codes: set[str]) -> list[Finding]:
        """On every branch, and whether or not those rules are selected."""
        for code in codes - self._by_code.keys():
            self._by_code[code] = self._analyser.findings(view_of(self._file, self._before.values()), [code])
        return [each for code in codes for each in self._by_code[code]]

    def _harm(self, before: Kernel, after: Kernel, fixes: list[Finding]) -> _Failure | None:
        """That which no rule would report."""
        edited = [each.span for each in edits_of(fixes)]
        if any(each.gave_up for each in after.traces) or reaches_unseen_code(before, after, edited):
            return _Failure.OTHER
        needs_room = not any(map(_stops_the_compile, fixes)) and adds_tiles(before, after)
        return _Failure.NO_ROOM if needs_room and not has_room(after, self._file.target.chips) else None
