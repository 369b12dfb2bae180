"""Run a rule on only the kernels that are new, where that gives what a run on the whole file would.

A rule may relate any two kernels, so it runs on the whole file unless it is listed here. A listed one relates them only
through a helper or a name, and so runs on the whole file too when names repeat or a report touches a helper.
"""

from __future__ import annotations

import threading
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import NoReturn

from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.report import Report
from triton_ascend_lint.lint.rule import Rule
from triton_ascend_lint.lsp.kept_kernel import KeptKernel
from triton_ascend_lint.run.analyse import allow_more_traces
from triton_ascend_lint.run.judging import reports_of
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.site import Site

#: The tests hold each of these to its claim, on every fixture. Leaving a rule out only costs time.
PER_KERNEL = frozenset(
    f"TAL{number}"
    for number in (
        *(*range(101, 114), *range(201, 212), *range(301, 310), 311, 312, 313),
        *(401, 402, 404, 405, 501, 504, 505, 506, 601, 603, 604, 607),
    )
)


class _NeedsWholeFileError(Exception):
    pass


class _OneKernel(CheckedFile):
    """It has only the members that cannot change while the kernel is kept."""

    def __init__(self, file: CheckedFile, kept: KeptKernel, settings: Settings) -> None:
        self.path, self.target, self.completed = file.path, file.target, set()
        self.kernels, self.traces = [kept.kernel], kept.kernel.traces
        assert file.directives
        allow_more_traces(self, kept.around, file.directives, settings)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else _NeedsWholeFileError


class KeptReports:
    """For one version of a file."""

    def __init__(self, file: CheckedFile, kernels: list[KeptKernel], settings: Settings, lock: threading.Lock) -> None:
        self._lock = lock
        names = {each.kernel.name for each in kernels}
        self._views = {each: _OneKernel(file, each, settings) for each in kernels if len(names) == len(kernels)}
        self._called = {ref for each in kernels for ref in each.callees}

    def __call__(self, rule: Rule, file: CheckedFile) -> list[Report]:
        if self._views and rule.code in PER_KERNEL and is_built_in(rule):
            with suppress(_NeedsWholeFileError):
                parts = [self._of_one(rule, each) for each in self._views]
                file.completed.update([rule.code] * all(has_ended for _, has_ended in parts))
                return [each for reports, _ in parts for each in reports]
        with self._lock:
            return reports_of(rule, file)

    def _of_one(self, rule: Rule, kept: KeptKernel) -> tuple[list[Report], bool]:
        if rule.code not in kept.reports:
            view = self._views[kept]
            with self._lock if kept.is_settled else nullcontext():
                kept.reports[rule.code] = list(map(_lasting, reports_of(rule, view))), rule.code in view.completed
        reports, _ = kept.reports[rule.code]
        if any(kept.kernel.function.ref in self._called or not _is_within(each, kept.kernel) for each in reports):
            raise _NeedsWholeFileError
        return kept.reports[rule.code]


def is_built_in(rule: Rule) -> bool:
    return rule.check.__module__.startswith("tal_rules.")


def _lasting(report: Report) -> Report:
    """A generator could be read only once."""
    chips, releases = report.chips, report.releases
    return replace(report, chips=chips and tuple(chips), releases=releases and tuple(releases))


def _is_within(report: Report, kernel: Kernel) -> bool:
    site, node = report.at.site if isinstance(report.at, Op) else report.at, kernel.function.node
    if not isinstance(site, Site) or site.path != kernel.function.ref.path or (report.op and report.op.calls):
        return False
    lines = [site.line, *(each.edit.span.line for each in (report.fix.changes if report.fix else ()))]
    return all(walk.first_line(node) <= each <= (node.end_lineno or 0) for each in lines)
