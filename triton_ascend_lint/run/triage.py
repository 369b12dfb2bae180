"""Decide which findings a user sees, and whether they fail the run."""

from __future__ import annotations

import os
from typing import NamedTuple

from triton_ascend_lint.config.reading import Configs
from triton_ascend_lint.lint.baseline import Baseline, Entry
from triton_ascend_lint.lint.findings import CheckResult, Finding, Severity


class Triaged(NamedTuple):
    #: One for each place.
    shown: list[Finding]
    #: How many findings a baseline excuses.
    accepted: int
    #: For each baseline's path, the entries that no longer apply.
    stale: dict[str, list[Entry]]


class Triage:
    """Each argument overrides the config of every file."""

    def __init__(
        self, configs: Configs, baseline: str | None = None, least: Severity = Severity.HINT, fail_on: str | None = None
    ) -> None:
        self._configs, self._least, self._fail_on = configs, least, fail_on
        self._given = Baseline(baseline) if baseline else None
        self._baselines: dict[str, Baseline] = {}

    def _baseline_of(self, folder: str) -> Baseline | None:
        path = self._configs.for_folder(folder).baseline
        if self._given or not path:
            return self._given
        if path not in self._baselines:
            self._baselines[path] = Baseline(path)
        return self._baselines[path]

    def __call__(self, result: CheckResult) -> Triaged:
        by_folder = {folder: self._baseline_of(folder) for folder in dict.fromkeys(map(os.path.dirname, result.files))}
        groups: dict[Baseline | None, list[Finding]] = {baseline: [] for baseline in by_folder.values()}
        for finding in result.findings:
            groups[by_folder[os.path.dirname(finding.path)]].append(finding)
        new, stale = groups.pop(None, []), {}
        for baseline, findings in groups.items():
            assert baseline
            comparison = baseline.compare(findings, result)
            new += comparison.new
            if gone := sorted(each for each in comparison.unmatched if baseline.is_judged(each, result)):
                stale[baseline.path] = gone
        shown = [each for each in new if each.severity.rank >= self._least.rank and not each.is_doubtful]
        return Triaged(sorted(shown, key=lambda each: each.path), len(result.findings) - len(new), stale)

    def fails(self, finding: Finding) -> bool:
        level = self._fail_on or self._configs.for_file(finding.path).fail_on
        return level != "never" and finding.severity.rank >= Severity(level).rank
