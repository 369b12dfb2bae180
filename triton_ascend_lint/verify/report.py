"""What a verdict consists of, and how it reads."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any


class Verdict(str, Enum):
    PASS = "pass"
    REVIEW = "review"
    FAIL = "fail"

    def __str__(self) -> str:
        return self.value


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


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
        first, *rest = self.name.split("_")
        return " ".join([first.upper() if first in ("mare", "mere", "rmse") else first, *rest])

    @property
    def failure(self) -> str:
        return f"{self.label} {self.value:.4g} is {'not below' if self.is_strict else 'above'} {self.limit:.4g}"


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
        counts = {
            "NaN or inf does not match the golden": self.failed,
            "the golden and the benchmark disagree about NaN or inf": self.doubtful,
        }
        return [f"{text} at {counted(count, 'position')}" for text, count in counts.items() if count]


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
    "ratio": "the ratio standard",
    "threshold": "the threshold standard (MERE < T and MARE < 10 T)",
    "mixed": "the mixed tolerance (99% within atol + rtol |g|, and none past the cap)",
    "bitwise": "the rule for data movement and casts (equal bit for bit)",
    "equal": "the rule for integer arithmetic (equal in value)",
    "within-one": "the rule for quantisation (off by at most 1)",
}


def rule_words(report: Report) -> str:
    return _RULES.get(report.rule, report.rule) + (f" at {report.level}" if report.level else "")


def report_lines(report: Report) -> Iterator[str]:
    yield f"{report.verdict.upper()} by {rule_words(report)}: {report.dtype}, shape {report.shape}"
    yield from (f"  - {each}" for each in report.reasons)
    yield from (f"  warning: {each}" for each in report.warnings)
    yield from (f"  note: {each}" for each in report.notes)
    if not math.prod(report.shape):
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
