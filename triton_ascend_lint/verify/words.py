"""A report as text."""

from __future__ import annotations

import math
from collections.abc import Iterator

from triton_ascend_lint.verify.report import Check, Element, Report

_RULES = {
    "ratio": "the ratio standard",
    "threshold": "the threshold standard (MERE < T and MARE < 10 T)",
    "bitwise": "the rule for data movement and casts (equal bit for bit)",
    "equal": "the rule for integer arithmetic (equal in value)",
    "within-one": "the rule for quantisation (off by at most 1)",
}


def rule_words(report: Report) -> str:
    return _RULES.get(report.rule, report.rule) + (f" at {report.level}" if report.level else "")


def report_lines(report: Report) -> Iterator[str]:
    yield f"{report.verdict.upper()} by {rule_words(report)}: {report.dtype}, shape {report.shape}"
    yield from (f"  - {each}" for each in report.reasons)
    if not math.prod(report.shape):
        yield "  The arrays are empty."
        return
    yield ""
    yield from map(_check_line, report.checks)
    yield from (f"  {each:<18} skipped: it has no elements to judge" for each in report.skipped)
    for metric, result in report.rechecks.items():
        outcome = result.get("interpretation") or result["error"]
        yield f"  {metric.upper()} recheck of {result['sample_size']:,} runs: {outcome}"
    if report.small_count or report.dropped_count:
        counts = f"{report.normal_count:,} ordinary, {report.small_count:,} small"
        yield f"  elements: {counts}, {report.dropped_count:,} dropped as NaN or inf"
    if (special := report.special_values).total:
        yield (
            f"  NaN and inf: {special.passed:,} pass, {special.failed:,} fail, "
            f"{special.doubtful:,} need checking, {special.skipped:,} skipped"
        )
    if report.worst_elements:
        yield from ("", "  worst elements:", *map(_element_line, report.worst_elements))
    if report.cause:
        yield ""
    if tail := report.tail:
        yield (
            f"  The errors gather in the tail of axis {tail.axis}: indexes {tail.start:,} to {tail.extent - 1:,} "
            f"hold {tail.share:.0%} of them, as a bad mask leaves them."
        )
    if cause := report.cause:
        yield f"  likely cause (largest error {cause.size:.2g}): {cause.explanation}"
        if cause.rules:
            yield f"  `tal check --select {','.join(cause.rules)}` looks for it"


def _check_line(check: Check) -> str:
    limit = f"{'<' if check.is_strict else '<='} {check.limit:.4g}"
    sides = "" if check.npu is None else f"  (NPU {check.npu:.4g}, benchmark {check.benchmark:.4g})"
    return f"  {check.label:<18} {check.value:<11.4g} limit {limit:<12} {'ok' if check.passed else 'FAIL'}{sides}"


def _element_line(element: Element) -> str:
    values = {"actual": element.actual, "golden": element.golden, "benchmark": element.benchmark}
    shown = (
        f"{name} {value if isinstance(value, int) else format(value, '.8g'):<14}"
        for name, value in values.items()
        if value is not None
    )
    return f"    {list(element.index)!s:<14} {' '.join(shown)}".rstrip()
