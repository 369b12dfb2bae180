"""Whether a batch is large enough for its level."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from triton_ascend_lint.verify.limits import MIN_OUTPUT_ELEMENTS, Level


@dataclass(frozen=True)
class Coverage:
    level: str
    cases: int
    #: What the level asks for and the batch lacks.
    shortfalls: tuple[str, ...]

    @property
    def is_enough(self) -> bool:
        return not self.shortfalls

    def __str__(self) -> str:
        if self.is_enough:
            return f"The case count reaches {self.level}."
        return f"The case count does not reach {self.level}, which needs {'; '.join(self.shortfalls)}."


def coverage_of(level: Level, cases: Iterable[tuple[str, int]]) -> Coverage:
    """Each case is its dtype and the number of its output elements."""
    listed = list(cases)
    by_dtype = Counter(dtype for dtype, _ in listed)
    needs = [
        ("cases", len(listed), level.cases),
        *((f"cases of {dtype}", count, level.cases_per_dtype) for dtype, count in sorted(by_dtype.items())),
        ("output elements", sum(size for _, size in listed), MIN_OUTPUT_ELEMENTS),
    ]
    shortfalls = tuple(f"{least:,} {what}, not {count:,}" for what, count, least in needs if count < least)
    return Coverage(level.name, len(listed), shortfalls)
