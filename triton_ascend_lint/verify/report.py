"""What a verdict consists of. Plain data; `words` turns it into text."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any


class Verdict(str, Enum):
    PASS = "pass"
    REVIEW = "review"
    FAIL = "fail"

    def __str__(self) -> str:
        return self.value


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
        counted = {
            "NaN or inf does not match the golden": self.failed,
            "the golden and the benchmark disagree about NaN or inf": self.doubtful,
        }
        return [f"{text} at {count:,} position{'s' * (count > 1)}" for text, count in counted.items() if count]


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
    #: `ratio`, `threshold`, `bitwise`, `equal` or `within-one`.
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

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASS

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        from triton_ascend_lint.verify.words import report_lines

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
