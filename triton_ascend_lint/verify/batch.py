"""The verdict on many cases."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from triton_ascend_lint.verify.coverage import Coverage, coverage_of
from triton_ascend_lint.verify.limits import level_named
from triton_ascend_lint.verify.report import VERDICTS, Report, Verdict, report_lines, worst
from triton_ascend_lint.words import clauses, counted, series, together, words

_FULL_REPORTS = 5
_WARNINGS = 20


@dataclass(frozen=True)
class CaseResult:
    name: str
    verdict: Verdict
    #: One for each output that could be judged, by name.
    reports: dict[str, Report]
    #: What went wrong outside the reports: an exception, a missing partner, runs that differ.
    problems: tuple[str, ...] = ()
    counts_towards_level: bool = True

    def _titled(self) -> Iterator[tuple[str, Report]]:
        for output, report in self.reports.items():
            yield f"{self.name}[{output}]" if len(self.reports) > 1 else self.name, report

    def lines(self, in_full: bool) -> Iterator[str]:
        yield from (together(self.name, ": ", VERDICTS[self.verdict], ": ", each) for each in self.problems)
        for title, report in self._titled():
            if not report.passed and in_full:
                first, *rest = report_lines(report)
                yield from (together(title, ": ", first), *rest, "")
            elif not report.passed:
                yield together(title, ": ", VERDICTS[report.verdict], ": ", clauses(report.reasons))

    def warnings(self) -> Iterator[str]:
        """Those of the outputs that pass, which `lines` leaves out."""
        for title, report in self._titled():
            yield from (
                together(title, ": ", words("warning"), ": ", each) for each in report.warnings if report.passed
            )


@dataclass(frozen=True)
class BatchReport:
    level: str
    cases: tuple[CaseResult, ...]

    @property
    def verdict(self) -> Verdict:
        """A batch passes only if every case does."""
        return worst(each.verdict for each in self.cases)

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASS

    @property
    def coverage(self) -> Coverage:
        counting = ([*each.reports.values()] for each in self.cases if each.counts_towards_level and each.reports)
        sizes = ((reports[0].dtype, sum(math.prod(each.shape) for each in reports)) for reports in counting)
        return coverage_of(level_named(self.level), sizes)

    def __bool__(self) -> bool:
        return self.passed

    def lines(self) -> Iterator[str]:
        troubled = [each for each in self.cases if each.verdict is not Verdict.PASS]
        for number, case in enumerate(troubled):
            yield from case.lines(in_full=number < _FULL_REPORTS)
        warnings = [line for each in self.cases for line in each.warnings()]
        yield from warnings[:_WARNINGS]
        if len(warnings) > _WARNINGS:
            yield counted(
                len(warnings) - _WARNINGS,
                "... and {count} more warning, which the JSON report lists",
                "... and {count} more warnings, which the JSON report lists",
            )
        counts = Counter(each.verdict for each in self.cases)
        rules = sorted({report.rule for each in self.cases for report in each.reports.values()})
        yield words(
            "{verdict}: {cases} ({passed} pass, {review} review, {failed} fail); rule: {rules}",
            verdict=VERDICTS[self.verdict],
            cases=counted(len(self.cases), "{count} case", "{count} cases"),
            passed=f"{counts[Verdict.PASS]:,}",
            review=f"{counts[Verdict.REVIEW]:,}",
            failed=f"{counts[Verdict.FAIL]:,}",
            rules=series(rules) or words("none"),
        )
        yield self.coverage.summary

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def to_json(self) -> dict[str, Any]:
        counts, coverage = Counter(each.verdict for each in self.cases), self.coverage
        return {
            "verdict": self.verdict.value,
            "level": self.level,
            "total_cases": len(self.cases),
            **{f"{each}_count": counts[each] for each in Verdict},
            "meets_case_count": coverage.is_enough,
            "shortfalls": list(coverage.shortfalls),
            "cases": [
                {
                    "name": case.name,
                    "verdict": case.verdict.value,
                    "problems": list(case.problems),
                    "outputs": {name: report.to_json() for name, report in case.reports.items()},
                }
                for case in self.cases
            ],
        }
