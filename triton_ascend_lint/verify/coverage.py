"""Whether a batch is large enough for its level."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from triton_ascend_lint.verify.limits import MIN_OUTPUT_ELEMENTS, Level
from triton_ascend_lint.words import clauses, words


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
        return str(self.summary)

    @property
    def summary(self) -> str:
        if self.is_enough:
            return words("The case count reaches {level}.", level=self.level)
        return words(
            "The case count does not reach {level}, which needs {shortfalls}.",
            level=self.level,
            shortfalls=clauses(self.shortfalls),
        )


def coverage_of(level: Level, cases: Iterable[tuple[str, int]]) -> Coverage:
    """Each case is its dtype and the number of its output elements."""
    listed = list(cases)
    by_dtype = Counter(dtype for dtype, _ in listed)
    needs = [
        (words("cases"), len(listed), level.cases),
        *(
            (words("cases of {dtype}", dtype=dtype), count, level.cases_per_dtype)
            for dtype, count in sorted(by_dtype.items())
        ),
        (words("output elements"), sum(size for _, size in listed), MIN_OUTPUT_ELEMENTS),
    ]
    shortfalls = tuple(
        words("{least} {what}, not {count}", least=f"{least:,}", what=what, count=f"{count:,}")
        for what, count, least in needs
        if count < least
    )
    return Coverage(level.name, len(listed), shortfalls)
