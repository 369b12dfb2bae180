"""What a verdict consists of, and how it reads."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from triton_ascend_lint.verify.limits import METRICS
from triton_ascend_lint.words import Words, column, counted, together, words


class Verdict(str, Enum):
    PASS = "pass"
    REVIEW = "review"
    FAIL = "fail"

    def __str__(self) -> str:
        return self.value


VERDICTS = {Verdict.PASS: words("PASS"), Verdict.REVIEW: words("REVIEW"), Verdict.FAIL: words("FAIL")}
_LABELS = {
    "small_value_ratio": words("small value ratio"),
    "unmatched_share": words("unmatched share"),
    "errors_past_cap": words("errors past cap"),
    "mismatches": words("mismatches"),
    "ratio": words("ratio"),
    "threshold": words("threshold"),
    "small values": words("small values"),
}


def positions(count: int) -> Words:
    return counted(count, "{count} position", "{count} positions")


def gross_errors(count: int) -> Words:
    return counted(count, "{count} gross error", "{count} gross errors")


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """With nothing judged, nothing has passed."""
    return max(verdicts, key=list(Verdict).index, default=Verdict.REVIEW)


@dataclass(frozen=True)
class Check:
    """One metric against its limit."""

    name: str
    value: float
    limit: float
    passed: bool
    #: Whether the value must stay below the limit, rather than at or below it.
    is_strict: bool = False
    #: For a ratio, its two sides.
    npu: float | None = None
    benchmark: float | None = None

    @property
    def label(self) -> str:
        metric, _, rest = self.name.partition("_")
        if metric not in METRICS:
            return _LABELS.get(self.name, self.name.replace("_", " "))
        return words("{metric} ratio", metric=metric.upper()) if rest else metric.upper()

    @property
    def failure(self) -> str:
        value, limit = f"{self.value:.4g}", f"{self.limit:.4g}"
        if self.is_strict:
            return words("{metric} {value} is not below {limit}", metric=self.label, value=value, limit=limit)
        return words("{metric} {value} is above {limit}", metric=self.label, value=value, limit=limit)


@dataclass(frozen=True)
class SpecialValues:
    """Counts of the positions where the output or the golden is NaN or inf."""

    passed: int = 0
    failed: int = 0
    doubtful: int = 0
    skipped: int = 0

    def __add__(self, other: SpecialValues) -> SpecialValues:
        return SpecialValues(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.doubtful + self.skipped

    @property
    def reasons(self) -> list[str]:
        failed = words("NaN or inf does not match the golden at {positions}", positions=positions(self.failed))
        doubtful = words(
            "the golden and the benchmark disagree about NaN or inf at {positions}", positions=positions(self.doubtful)
        )
        return [each for each, count in ((failed, self.failed), (doubtful, self.doubtful)) if count]


@dataclass(frozen=True)
class Element:
    index: tuple[int, ...]
    actual: float
    golden: float
    benchmark: float | None = None


@dataclass(frozen=True)
class Tail:
    """The end of one axis, from `start` on, which holds `share` of the error."""

    axis: int
    start: int
    extent: int
    share: float


@dataclass(frozen=True)
class Cause:
    #: The largest `|a - g| / max(|g|, 1)`.
    size: float
    explanation: str
    #: The rules of `tal check` that look for it.
    rules: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    #: `ratio`, `threshold`, `mixed`, `bitwise`, `equal` or `within-one`.
    rule: str
    level: str | None
    dtype: str
    shape: tuple[int, ...]
    checks: tuple[Check, ...] = ()
    #: Why the verdict is not `pass`.
    reasons: tuple[str, ...] = ()
    #: The checks that had no element to judge.
    skipped: tuple[str, ...] = ()
    normal_count: int = 0
    small_count: int = 0
    #: Positions left out of the metrics because some array is not finite there.
    dropped_count: int = 0
    special_values: SpecialValues = SpecialValues()
    worst_elements: tuple[Element, ...] = ()
    tail: Tail | None = None
    cause: Cause | None = None
    #: For each rechecked metric, the result of `analyze_recheck_ratios`.
    rechecks: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict)
    #: Why a pass may mean less than it seems to.
    warnings: tuple[str, ...] = ()
    #: What else the reader should know, such as the verdict of another standard.
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASS

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join(report_lines(self))

    def to_json(self) -> dict[str, Any]:
        """JSON has no NaN or infinity, so those are the strings `nan`, `inf` and `-inf`."""
        return {name: _plain(value) for name, value in dataclasses.asdict(self).items()}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, Enum) or (isinstance(value, float) and not math.isfinite(value)) else value


_RULES = {
    "ratio": words("the ratio standard"),
    "threshold": words("the threshold standard (MERE < T and MARE < 10 T)"),
    "mixed": words("the mixed tolerance (99% within atol + rtol |g|, and none past the cap)"),
    "bitwise": words("the rule for data movement and casts (equal bit for bit)"),
    "equal": words("the rule for integer arithmetic (equal in value)"),
    "within-one": words("the rule for quantisation (off by at most 1)"),
}


def headline(report: Report) -> str:
    rule = _RULES.get(report.rule, report.rule)
    return words(
        "{verdict} by {rule}: {dtype}, shape {shape}",
        verdict=VERDICTS[report.verdict],
        rule=words("{rule} at {level}", rule=rule, level=report.level) if report.level else rule,
        dtype=report.dtype,
        shape=report.shape,
    )


def report_lines(report: Report) -> Iterator[str]:
    yield headline(report)
    yield from (each and together("  ", each) for each in _details(report))


def _details(report: Report) -> Iterator[str]:
    yield from (together("- ", each) for each in report.reasons)
    yield from (together(words("warning"), ": ", each) for each in report.warnings)
    yield from (together(words("note"), ": ", each) for each in report.notes)
    if not math.prod(report.shape):
        return
    yield ""
    yield from map(_check_line, report.checks)
    for each in report.skipped:
        yield together(column(_LABELS.get(each, each), 18), " ", words("skipped: it has no elements to judge"))
    for metric, result in report.rechecks.items():
        outcome, runs = result.get("interpretation") or result["error"], f"{result['sample_size']:,}"
        yield words("{metric} recheck of {runs} runs: {outcome}", metric=metric.upper(), runs=runs, outcome=outcome)
    if report.small_count or report.dropped_count:
        yield words(
            "elements: {ordinary} ordinary, {small} small, {dropped} dropped as NaN or inf",
            ordinary=f"{report.normal_count:,}",
            small=f"{report.small_count:,}",
            dropped=f"{report.dropped_count:,}",
        )
    if (special := report.special_values).total:
        yield words(
            "NaN and inf: {passed} pass, {failed} fail, {doubtful} need checking, {skipped} skipped",
            passed=f"{special.passed:,}",
            failed=f"{special.failed:,}",
            doubtful=f"{special.doubtful:,}",
            skipped=f"{special.skipped:,}",
        )
    if report.worst_elements:
        yield from ("", words("worst elements:"), *map(_element_line, report.worst_elements))
    if report.cause:
        yield ""
    if tail := report.tail:
        yield words(
            "The errors gather in the tail of axis {axis}: indexes {start} to {extent} hold {share} of them, as"
            " a bad mask leaves them.",
            axis=tail.axis,
            start=f"{tail.start:,}",
            extent=f"{tail.extent - 1:,}",
            share=f"{tail.share:.0%}",
        )
    if cause := report.cause:
        yield words(
            "likely cause (largest error {size}): {explanation}",
            size=f"{cause.size:.2g}",
            explanation=cause.explanation,
        )
        if cause.rules:
            yield words("`tal check --select {rules}` looks for it", rules=",".join(cause.rules))


def _check_line(check: Check) -> str:
    limit = words("limit {limit}", limit=f"{'<' if check.is_strict else '<='} {check.limit:.4g}")
    outcome = words("ok") if check.passed else VERDICTS[Verdict.FAIL]
    line = together(column(check.label, 18), f" {check.value:<11.4g} ", column(limit, 18), " ", outcome)
    if check.npu is None:
        return line
    return together(
        line,
        "  ",
        words("(NPU {npu}, benchmark {benchmark})", npu=f"{check.npu:.4g}", benchmark=f"{check.benchmark:.4g}"),
    )


def _element_line(element: Element) -> str:
    values = {words("actual"): element.actual, words("golden"): element.golden, words("benchmark"): element.benchmark}
    shown = [
        (name, str(each) if isinstance(each, int) else f"{each:.8g}")
        for name, each in values.items()
        if each is not None
    ]
    cells = (together(" ", name, " ", value if name is shown[-1][0] else value.ljust(14)) for name, value in shown)
    return together(f"  {list(element.index)!s:<14}", *cells)
