"""One verdict on one output, from all the rules of the standard."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from triton_ascend_lint.verify import exact
from triton_ascend_lint.verify.arrays import Array, aligned, optional
from triton_ascend_lint.verify.diagnosis import OPERATORS, Evidence, likely_cause
from triton_ascend_lint.verify.dtypes import INTEGERS
from triton_ascend_lint.verify.errors import VerifyError, chosen
from triton_ascend_lint.verify.limits import METRICS, Level, level_named, limits_for
from triton_ascend_lint.verify.metrics import Errors
from triton_ascend_lint.verify.recheck import analyze_recheck_ratios
from triton_ascend_lint.verify.report import Check, Report, Verdict, worst
from triton_ascend_lint.verify.scan import Scan
from triton_ascend_lint.verify.small_values import small_value_check
from triton_ascend_lint.verify.standards import output_dtype, ratio_checks, threshold_checks

KINDS = ("float", "integer", "movement", "cast", "quantise")
STANDARDS = ("ratio", "threshold")
_EXACT_RULES = {"integer": "equal", "movement": "bitwise", "cast": "bitwise", "quantise": "within-one"}
Recheck = Mapping[str, Sequence[float]]


def kind_named(kind: str | None, dtype: str) -> str:
    if kind is None:
        return "integer" if dtype in INTEGERS else "float"
    kind = chosen("kind", kind.lower().replace("quantize", "quantise") if isinstance(kind, str) else kind, KINDS)
    return "float" if kind == "quantise" and dtype not in INTEGERS else kind


def judge(
    actual: Any,
    golden: Any,
    benchmark: Any = None,
    *,
    level: str = "L1",
    dtype: Any = None,
    kind: str | None = None,
    standard: str | None = None,
    lenient: bool = False,
    operator: str = "general",
    recheck: Recheck | None = None,
) -> Report:
    """Judge one output. Raises `VerifyError` for input that cannot be judged.

    `dtype` overrides the output's own. `kind` is one of `KINDS`, and by default follows the dtype. `standard` is
    `ratio` or `threshold`, and by default the first if there is a benchmark. `lenient` is the INF and NAN mode of
    the 910A. `operator` only sharpens the likely cause. `recheck` gives the ratios of reruns for each failed metric.
    """
    chosen_level, operator = level_named(level), chosen("operator", operator, OPERATORS)
    arrays = aligned(actual, golden, *optional(benchmark))
    name = output_dtype(arrays[0], dtype)
    rule = chosen("standard", standard, STANDARDS) if standard else STANDARDS[benchmark is None]
    rule = _EXACT_RULES.get(kind_named(kind, name), rule)
    if rule == "ratio" and benchmark is None:
        raise VerifyError("the ratio standard needs a benchmark")
    blank = Report(Verdict.PASS, rule, chosen_level.name if rule == "ratio" else None, name, arrays[0].shape)
    if rule in exact.RULES:
        count, evidence = exact.count_mismatches(exact.RULES[rule], *arrays[:2])
        report = with_mismatches(blank, count, arrays[0])
    else:
        scan = Scan(arrays, name, lenient)
        report, evidence = _by_metrics(blank, scan, chosen_level, recheck or {}), scan.evidence
    return explained(report, evidence, operator) if arrays[0].size else blank


def assert_precision(actual: Any, golden: Any, benchmark: Any = None, **options: Any) -> Report:
    """`judge`, but anything other than `pass` raises an `AssertionError` whose message is the report."""
    __tracebackhide__ = True
    report = judge(actual, golden, benchmark, **options)
    if not report.passed:
        raise AssertionError(str(report))
    return report


def with_mismatches(blank: Report, count: int, actual: Array) -> Report:
    reasons = (f"{count:,} of {actual.size:,} elements differ from the golden",) if count else ()
    verdict, checks = Verdict.FAIL if count else Verdict.PASS, (Check("mismatches", count, 0, not count),)
    return replace(blank, verdict=verdict, checks=checks, reasons=reasons, normal_count=actual.size)


def explained(report: Report, evidence: Evidence, operator: str) -> Report:
    small_ones_pass = any(each.name == "small_value_ratio" and each.passed for each in report.checks)
    report = replace(report, worst_elements=evidence.worst_elements(with_small=not small_ones_pass))
    if report.verdict is not Verdict.FAIL:
        return report
    tail = evidence.tail()
    return replace(report, tail=tail, cause=likely_cause(evidence.size, operator, tail))


def _by_metrics(blank: Report, scan: Scan, level: Level, recheck: Recheck) -> Report:
    normal, threshold, special = scan.normal[0], limits_for(blank.dtype).threshold, scan.special
    verdicts = [Verdict.FAIL if special.failed else Verdict.REVIEW if special.doubtful else Verdict.PASS]
    reasons, checks, skipped = special.reasons, [], []
    rechecks: dict[str, dict[str, Any]] = {}
    if len(scan.normal) > 1:
        if normal.count:
            checks = (
                ratio_checks(normal, scan.normal[1], level)
                if blank.rule == "ratio"
                else threshold_checks(normal, threshold)
            )
        skipped += [blank.rule] * (not normal.count) + ["small values"] * (not scan.small.count)
        rechecks, excused = _rechecked(checks, recheck)
        checks += [small_value_check(*scan.small_error_counts)] if scan.small.count else []
        failed = [each for each in checks if not each.passed and each not in excused]
        verdicts += [Verdict.FAIL] * bool(failed)
        reasons += (each.failure for each in failed)
    elif normal.count or scan.small.count:
        checks = threshold_checks(Errors().merge(normal).merge(scan.small), threshold)
        reasons += (failures := [each.failure for each in checks if not each.passed])
        if failures and (not normal.count or all(each.passed for each in threshold_checks(normal, threshold))):
            verdicts.append(Verdict.REVIEW)
            reasons.append(
                "only elements near zero fail; give a benchmark, so that the small-value rule can judge them"
            )
        elif failures:
            verdicts.append(Verdict.FAIL)
    else:
        skipped.append(blank.rule)
    if not checks:
        verdicts.append(Verdict.REVIEW)
        reasons.append("no element is finite in every array, so no error could be measured")
    return replace(
        blank,
        verdict=worst(verdicts),
        checks=tuple(checks),
        reasons=tuple(reasons),
        skipped=tuple(skipped),
        normal_count=normal.count,
        small_count=scan.small.count,
        dropped_count=scan.dropped,
        special_values=special,
        rechecks=rechecks,
    )


def failed_ratios(checks: Sequence[Check]) -> dict[str, Check]:
    """By metric. Only these can be overturned by a recheck."""
    return {metric: each for each in checks for metric in METRICS if each.name == f"{metric}_ratio" and not each.passed}


def _rechecked(checks: list[Check], recheck: Recheck) -> tuple[dict[str, dict[str, Any]], list[Check]]:
    samples = {chosen("metric", metric, METRICS): ratios for metric, ratios in recheck.items()}
    failed = failed_ratios(checks)
    results = {metric: analyze_recheck_ratios(samples[metric]) for metric in failed if metric in samples}
    all_pass = len(results) == len(failed) and all(each["recheck_pass"] for each in results.values())
    return results, [*failed.values()] if all_pass else []
