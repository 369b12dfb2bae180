"""One verdict on one output, from all the rules of the standard."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from triton_ascend_lint.verify import exact
from triton_ascend_lint.verify.arrays import Array, optional
from triton_ascend_lint.verify.bits import all_decoded
from triton_ascend_lint.verify.causes import OPERATORS, likely_cause
from triton_ascend_lint.verify.diagnosis import Evidence
from triton_ascend_lint.verify.dtypes import INTEGERS
from triton_ascend_lint.verify.errors import VerifyError, chosen
from triton_ascend_lint.verify.float_rules import Recheck, judge_floats
from triton_ascend_lint.verify.limits import level_named, standard_named
from triton_ascend_lint.verify.report import Check, Report, Verdict
from triton_ascend_lint.verify.standards import output_dtype
from triton_ascend_lint.words import words

KINDS = ("float", "integer", "movement", "cast", "quantise")
_EXACT_RULES = {"integer": "equal", "movement": "bitwise", "cast": "bitwise", "quantise": "within-one"}


def kind_named(kind: str | None, dtype: str) -> str:
    if kind is None:
        return "integer" if dtype in INTEGERS else "float"
    kind = chosen(words("kind"), kind.lower().replace("quantize", "quantise") if isinstance(kind, str) else kind, KINDS)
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

    `dtype` overrides the output's own, and integer arrays of its width hold its bits. `kind` is one of `KINDS`, and
    by default follows the dtype. `standard` is `ratio`, `threshold` or `mixed`, and by default the first if there is
    a benchmark, else the second. `lenient` is the INF and NAN mode of the 910A. `operator` only sharpens the likely
    cause. `recheck` gives the ratios of reruns for each failed metric.
    """
    chosen_level, operator = level_named(level), chosen(words("operator"), operator, OPERATORS)
    arrays = all_decoded(actual, golden, *optional(benchmark), dtype=dtype)
    name = output_dtype(arrays[0], dtype)
    rule = standard_named(standard) or ("threshold" if benchmark is None else "ratio")
    rule = _EXACT_RULES.get(kind_named(kind, name), rule)
    if rule == "ratio" and benchmark is None:
        raise VerifyError(words("the ratio standard needs a benchmark"))
    blank = Report(Verdict.PASS, rule, chosen_level.name if rule == "ratio" else None, name, arrays[0].shape)
    if rule in exact.RULES:
        count, evidence = exact.count_mismatches(exact.RULES[rule], *arrays[:2])
        report = with_mismatches(blank, count, arrays[0])
    else:
        report, evidence = judge_floats(blank, arrays, chosen_level, lenient, recheck or {})
    return explained(report, evidence, operator)


def assert_precision(actual: Any, golden: Any, benchmark: Any = None, **options: Any) -> Report:
    """`judge`, but anything other than `pass` raises an `AssertionError` whose message is the report."""
    __tracebackhide__ = True
    report = judge(actual, golden, benchmark, **options)
    if not report.passed:
        raise AssertionError(str(report))
    return report


def with_mismatches(blank: Report, count: int, actual: Array) -> Report:
    reasons = (
        (words("{count} of {size} elements differ from the golden", count=f"{count:,}", size=f"{actual.size:,}"),)
        if count
        else ()
    )
    verdict, checks = Verdict.FAIL if count else Verdict.PASS, (Check("mismatches", count, 0, not count),)
    return replace(blank, verdict=verdict, checks=checks, reasons=reasons, normal_count=actual.size)


def explained(report: Report, evidence: Evidence, operator: str) -> Report:
    if not evidence.arrays[0].size:
        reasons = (words("the arrays are empty, so nothing was compared"),)
        return Report(Verdict.REVIEW, report.rule, report.level, report.dtype, report.shape, reasons=reasons)
    small_ones_pass = any(each.name == "small_value_ratio" and each.passed for each in report.checks)
    report = replace(report, worst_elements=evidence.worst_elements(with_small=not small_ones_pass))
    if report.verdict is not Verdict.FAIL:
        return report
    tail, cause = likely_cause(evidence, report.dtype, operator)
    return replace(report, tail=tail, cause=cause)


def as_expected(report: Report) -> Report:
    """For a case that is meant to leave nothing to measure: an empty one, or one that is all NaN or inf."""
    is_vacuous = report.verdict is Verdict.REVIEW and report.special_values.passed == math.prod(report.shape)
    return replace(report, verdict=Verdict.PASS, reasons=()) if is_vacuous else report
