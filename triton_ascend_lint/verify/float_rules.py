"""How the rules for a float output combine into its verdict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from triton_ascend_lint.verify.arrays import Array
from triton_ascend_lint.verify.diagnosis import Evidence
from triton_ascend_lint.verify.errors import chosen
from triton_ascend_lint.verify.limits import METRICS, Level, limits_for
from triton_ascend_lint.verify.metrics import Errors
from triton_ascend_lint.verify.mixed import Mismatches
from triton_ascend_lint.verify.recheck import analyze_recheck_ratios
from triton_ascend_lint.verify.report import Check, Report, Verdict, gross_errors, positions, worst
from triton_ascend_lint.verify.scan import Scan
from triton_ascend_lint.verify.small_values import small_value_check
from triton_ascend_lint.verify.standards import ratio_checks, threshold_checks
from triton_ascend_lint.words import words

Recheck = Mapping[str, Sequence[float]]
_MIXED = words("the mixed tolerance (`--standard mixed`), CANN's current standard for community operators")


def judge_floats(
    blank: Report, arrays: Sequence[Array], level: Level, lenient: bool, recheck: Recheck
) -> tuple[Report, Evidence]:
    scan = Scan(arrays, blank.dtype, lenient, by_mixed=blank.rule == "mixed")
    special = scan.special
    report = replace(
        _at_best(blank, Verdict.FAIL if special.failed else Verdict.REVIEW, *special.reasons),
        normal_count=scan.normal[0].count,
        small_count=scan.small.count,
        dropped_count=scan.dropped,
        special_values=special,
    )
    if scan.mixed:
        report = _checked(report, scan.mixed.checks())
    elif len(arrays) > 2:
        report = _without_benchmark(_with_benchmark(report, scan, level, recheck), scan)
    else:
        report = _by_threshold(report, scan)
    if not report.checks:
        report = _at_best(
            report, Verdict.REVIEW, words("no element is finite in every array, so no error could be measured")
        )
    if report.passed:
        report = _audited(report, scan, arrays, lenient)
    elif blank.rule == "threshold" and not special.failed and not all(each.passed for each in report.checks):
        report = replace(report, notes=(*report.notes, _second_opinion(_mixed(arrays, blank.dtype))))
    return report, scan.evidence


def _at_best(report: Report, verdict: Verdict, *reasons: str) -> Report:
    """With no reason, nothing changes."""
    if not reasons:
        return report
    return replace(report, verdict=worst([report.verdict, verdict]), reasons=(*report.reasons, *reasons))


def _checked(report: Report, checks: list[Check], excused: Sequence[Check] = ()) -> Report:
    failures = (each.failure for each in checks if not each.passed and each not in excused)
    return _at_best(replace(report, checks=tuple(checks)), Verdict.FAIL, *failures)


def _by_threshold(report: Report, scan: Scan) -> Report:
    normal, threshold = scan.normal[0], limits_for(report.dtype).threshold
    if not normal.count and not scan.small.count:
        return replace(report, skipped=(report.rule,))
    checks = threshold_checks(Errors().merge(normal).merge(scan.small), threshold)
    failures = [each.failure for each in checks if not each.passed]
    if failures and (not normal.count or all(each.passed for each in threshold_checks(normal, threshold))):
        advice = words("only elements near zero fail; give a benchmark, so that the small-value rule can judge them")
        return _at_best(replace(report, checks=tuple(checks)), Verdict.REVIEW, *failures, advice)
    return _checked(report, checks)


def _with_benchmark(report: Report, scan: Scan, level: Level, recheck: Recheck) -> Report:
    checks, normal = [], scan.normal[0]
    if report.rule == "ratio" and normal.count:
        checks = ratio_checks(normal, scan.normal[1], level)
    elif report.rule == "threshold" and normal.count + scan.alone.count:
        checks = threshold_checks(Errors().merge(normal).merge(scan.alone), limits_for(report.dtype).threshold)
    skipped = [report.rule] * (not checks) + ["small values"] * (not scan.small.count)
    rechecks, excused = _rechecked(checks, recheck)
    checks += [small_value_check(*scan.small_error_counts)] if scan.small.count else []
    return _checked(replace(report, skipped=tuple(skipped), rechecks=rechecks), checks, excused)


def _without_benchmark(report: Report, scan: Scan) -> Report:
    """The ordinary elements where the benchmark is NaN or inf have no ratio, so the threshold standard judges them."""
    if not scan.alone_count:
        return report
    where = words("the benchmark is NaN or inf at {positions}", positions=positions(scan.alone_count))
    report = replace(
        report, notes=(words("{where}, where the output was judged against the golden alone", where=where),)
    )
    if report.rule != "ratio":
        return report
    limits = limits_for(report.dtype)
    checks = threshold_checks(scan.alone, limits.threshold) if scan.alone.count else []
    # The threshold is not the standard that was asked for, so only a gross error is a failure.
    verdict = Verdict.FAIL if scan.alone.mare > limits.gross else Verdict.REVIEW
    report = _at_best(
        report,
        verdict,
        *(
            words("{where}, and there {failure}", where=where, failure=each.failure)
            for each in checks
            if not each.passed
        ),
    )
    if scan.alone.count > scan.normal[0].count:
        report = _at_best(
            report, Verdict.REVIEW, words("{where}, which leaves too few elements for the ratio standard", where=where)
        )
    return report


def _audited(report: Report, scan: Scan, arrays: Sequence[Array], lenient: bool) -> Report:
    """Holds back a pass that rests on a bad benchmark, and says what any other rests on."""
    reasons = scan.gross.excused(by_metrics=len(arrays) > 2 and not scan.mixed, lenient=lenient)
    if not reasons and report.rule == "ratio" and scan.gross.in_benchmark and not _mixed(arrays, report.dtype).passed:
        errors = gross_errors(scan.gross.in_benchmark)
        reasons = [
            words(
                "the benchmark has {errors}, so its ratios say little, and the output fails the mixed tolerance",
                errors=errors,
            )
        ]
    if reasons:
        return _at_best(report, Verdict.REVIEW, *reasons)
    blindness = scan.mixed.blindness if scan.mixed else None
    return replace(report, warnings=(*filter(None, [blindness]), *scan.gross.tolerated()))


def _mixed(arrays: Sequence[Array], dtype: str) -> Mismatches:
    return Scan(arrays[:2], dtype, lenient=False, by_mixed=True).mixed or Mismatches(dtype)


def _second_opinion(mixed: Mismatches) -> str:
    if not mixed.passed:
        return words("it also fails {mixed}", mixed=_MIXED)
    if mixed.blindness:
        return words(
            "it passes {mixed}, but only a far larger error could fail that on so small a golden", mixed=_MIXED
        )
    return words("it passes {mixed}", mixed=_MIXED)


def failed_ratios(checks: Sequence[Check]) -> dict[str, Check]:
    """By metric. Only these can be overturned by a recheck."""
    return {metric: each for each in checks for metric in METRICS if each.name == f"{metric}_ratio" and not each.passed}


def _rechecked(checks: list[Check], recheck: Recheck) -> tuple[dict[str, dict[str, Any]], list[Check]]:
    samples = {chosen(words("metric"), metric, METRICS): ratios for metric, ratios in recheck.items()}
    failed = failed_ratios(checks)
    results = {metric: analyze_recheck_ratios(samples[metric]) for metric in failed if metric in samples}
    all_pass = len(results) == len(failed) and all(each["recheck_pass"] for each in results.values())
    return results, [*failed.values()] if all_pass else []
