"""The input values of a test case."""

from __future__ import annotations

import math

import numpy as np

from triton_ascend_lint.verify.arrays import Array, Floats
from triton_ascend_lint.verify.dtypes import INTEGERS, storage, value_range
from triton_ascend_lint.verify.errors import VerifyError, unknown
from triton_ascend_lint.words import words

_STRICTER = ("uniform",) * 3 + ("tiny",) + ("normal",) * 4 + ("outliers",) * 2
#: The distributions of every ten cases.
SHARES = {"L0": ("uniform", "normal") * 5, "L1": _STRICTER, "L2": _STRICTER}
#: The mixed tolerance has inputs of its own, at every level.
MIXED_SHARES = ("uniform", "narrow-normal") * 5
FILLS = {"nan": (math.nan,), "inf": (math.inf,), "-inf": (-math.inf,), "mixed-inf": (math.inf, -math.inf)}
_OUTLIER_FACTOR = 1_000
_ELEMENTS_PER_OUTLIER = 1_000


def draw(
    random: np.random.Generator, distribution: str, shape: tuple[int, ...], dtype: str, valid: tuple[float, float]
) -> Array:
    size = math.prod(shape)
    if distribution in FILLS:
        return np.resize(np.array(FILLS[distribution], np.float32), size).astype(storage(dtype)).reshape(shape)
    least, most = value_range(dtype)
    low, high = max(valid[0], least), min(valid[1], most)
    held = (_held_inside(low, most, dtype), _held_inside(high, least, dtype)) if low <= high else (low, high)
    if not held[0] <= held[1]:
        raise VerifyError(f"the valid range {valid} holds no {dtype} value")
    base = str(random.choice(("uniform", "normal"))) if distribution == "outliers" else distribution
    values = _plain(random, base, size)
    # Clipping would pile values up on the bounds, so those outside are drawn again from just inside.
    outside, width = np.flatnonzero((values < low) | (values > high)), min(high - low, 10.0)
    inwards = random.uniform(0, width, outside.size)
    values[outside] = np.where(values[outside] < low, low + inwards, high - inwards)
    if distribution == "outliers" and size:
        picks = random.choice(size, max(1, size // _ELEMENTS_PER_OUTLIER), replace=False)
        values[picks] = np.clip(values[picks] * _OUTLIER_FACTOR, low, high)
    values = np.clip(values, *held)
    return (np.rint(values) if dtype in INTEGERS else values).astype(storage(dtype)).reshape(shape)


def _held_inside(bound: float, towards: float, dtype: str) -> float:
    """The first value of the dtype from a bound on. One that lies between the two could be rounded past the bound."""
    if dtype in INTEGERS:
        return float(math.ceil(bound) if bound < towards else math.floor(bound))
    nearest, end = np.array([bound, towards], np.float64).astype(storage(dtype))
    is_outside = float(nearest) < bound if bound < towards else float(nearest) > bound
    return float(np.nextafter(nearest, end) if is_outside else nearest)


def _plain(random: np.random.Generator, distribution: str, size: int) -> Floats:
    if distribution == "normal":
        return random.normal(random.uniform(-100, 100), random.uniform(1, 25), size)
    if distribution == "narrow-normal":
        return random.normal(random.uniform(-5, 5), random.uniform(0.1, 2), size)
    if distribution not in ("uniform", "tiny"):
        raise unknown(words("distribution"), distribution, [*dict.fromkeys(_STRICTER + MIXED_SHARES), *FILLS])
    bound = 5.0 if distribution == "uniform" else 0.001
    return random.uniform(-bound, bound, size)
