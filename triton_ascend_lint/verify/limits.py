"""The figures of the standard."""

from __future__ import annotations

from typing import Any, NamedTuple

from triton_ascend_lint.verify.dtypes import name_of
from triton_ascend_lint.verify.errors import VerifyError, chosen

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


LEVELS = {
    "L0": Level("L0", (10.0, 2.0, 2.0), 5_000, 200, 50),
    "L1": Level("L1", (5.0, 1.5, 1.5), 10_000, 700, 50),
    "L2": Level("L2", (2.0, 1.2, 1.2), 30_000, 700, 1_000),
}
_BY_FAMILY = {
    "float16": Limits(2**-10, 2**-11, 2**-16),
    "bfloat16": Limits(2**-7, 2**-8, 2**-16),
    "float32": Limits(2**-13, 2**-14, 2**-30),
    "float64": Limits(2**-13, 2**-14, 2**-30),
    "hifloat32": Limits(2**-11, 2**-12, 2**-28),
    "float8_e4m3": Limits(2**-3, 2**-4, 2**-6),
    "float8_e5m2": Limits(2**-2, 2**-3, 2**-5),
}


def level_named(name: str) -> Level:
    return LEVELS[chosen("level", name, LEVELS)]


def limits_for(dtype: Any) -> Limits:
    name = name_of(dtype)
    for family, limits in _BY_FAMILY.items():
        if name.startswith(family):
            return limits
    raise VerifyError(f"the standard has no error limits for the dtype {name}; it has them for {', '.join(_BY_FAMILY)}")
