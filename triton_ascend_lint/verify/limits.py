"""The figures of the standard."""

from __future__ import annotations

from typing import Any, NamedTuple

from triton_ascend_lint.verify.dtypes import name_of
from triton_ascend_lint.verify.errors import VerifyError, chosen
from triton_ascend_lint.words import series, words

STANDARDS = ("ratio", "threshold", "mixed")
METRICS = ("mare", "mere", "rmse")
#: MARE may be this many times the threshold.
MARE_FACTOR = 10
SMALL_VALUE_RATIO = 2.0
MIN_OUTPUT_ELEMENTS = 1_000_000


class Level(NamedTuple):
    name: str
    #: The highest ratio of each metric, in the order of `METRICS`.
    ratios: tuple[float, float, float]
    cases: int
    cases_per_dtype: int
    runs_per_case: int


class Limits(NamedTuple):
    threshold: float
    small_bound: float
    small_error: float
    #: The figures of the mixed tolerance.
    rtol: float
    atol: float
    cap: float

    @property
    def gross(self) -> float:
        """A relative error that rounding does not explain. This is tal's figure: the guide's band for a wrong mask."""
        return max(0.1, 2 * self.threshold)


LEVELS = {
    "L0": Level("L0", (10.0, 2.0, 2.0), 5_000, 200, 50),
    "L1": Level("L1", (5.0, 1.5, 1.5), 10_000, 700, 50),
    "L2": Level("L2", (2.0, 1.2, 1.2), 30_000, 700, 1_000),
}
_BY_FAMILY = {
    "float16": Limits(2**-10, 2**-11, 2**-16, 2**-9, 2**-9, 0.1),
    "bfloat16": Limits(2**-7, 2**-8, 2**-16, 2**-6, 2**-6, 1.0),
    "float32": Limits(2**-13, 2**-14, 2**-30, 2**-10, 2**-16, 0.01),
    "float64": Limits(2**-13, 2**-14, 2**-30, 2**-10, 2**-16, 0.01),
    "hifloat32": Limits(2**-11, 2**-12, 2**-28, 2**-9, 2**-10, 0.1),
    "float8_e4m3": Limits(2**-3, 2**-4, 2**-6, 2**-2, 2**-4, 1.0),
    "float8_e5m2": Limits(2**-2, 2**-3, 2**-5, 2**-1, 2**-3, 0.1),
}


def level_named(name: str) -> Level:
    return LEVELS[chosen(words("level"), name, LEVELS)]


def standard_named(name: str | None) -> str | None:
    return None if name is None else chosen(words("standard"), name, STANDARDS)


def limits_for(dtype: Any) -> Limits:
    name = name_of(dtype)
    for family, limits in _BY_FAMILY.items():
        if name.startswith(family):
            return limits
    raise VerifyError(
        words(
            "the standard has no error limits for the dtype {name}; it has them for {by_family}",
            name=name,
            by_family=series(_BY_FAMILY),
        )
    )
