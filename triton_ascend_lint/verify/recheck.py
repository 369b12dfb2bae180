"""Tell bad luck from a systematic loss, by a bootstrap interval for the median of many error ratios."""

from __future__ import annotations

from typing import Any

import numpy as np

from triton_ascend_lint.verify.arrays import Floats, as_array
from triton_ascend_lint.verify.errors import VerifyError, chosen
from triton_ascend_lint.words import words

MIN_SAMPLES = 200
RESAMPLES = 2_000
#: The least benchmark error that a rerun's ratio is divided by.
BENCHMARK_FLOOR = 1e-10
_DRAWS_AT_ONCE = 1 << 20


def _samples(data: Any, confidence_level: float) -> Floats:
    samples = as_array(data, "list of samples").astype(np.float64).reshape(-1)
    if not (samples >= 0).all():
        raise VerifyError("the samples are ratios of errors, so none may be NaN or negative")
    if not 0 < confidence_level < 1:
        raise VerifyError(f"the confidence level must lie between 0 and 1, not {confidence_level}")
    return samples


def _too_few(samples: Floats) -> dict[str, Any]:
    return {"error": f"a recheck needs {MIN_SAMPLES} samples, but has {samples.size}", "sample_size": samples.size}


def _interval(samples: Floats, confidence_level: float, seed: int) -> dict[str, Any]:
    random, rows = np.random.default_rng(seed), max(1, _DRAWS_AT_ONCE // samples.size)
    batches = (min(rows, RESAMPLES - done) for done in range(0, RESAMPLES, rows))
    medians = np.sort(np.concatenate([np.median(random.choice(samples, (n, samples.size)), axis=1) for n in batches]))
    rank = max(1, round(RESAMPLES * (1 - confidence_level) / 2))
    bounds = {"ci_lower": float(medians[rank - 1]), "ci_upper": float(medians[-rank])}
    return {**bounds, "confidence_level": confidence_level, "sample_size": samples.size}


def _interpretation(interval: dict[str, Any], bound: float) -> str:
    span = f"the median ratio lies between {interval['ci_lower']:.4g} and {interval['ci_upper']:.4g}"
    if interval["ci_lower"] > bound:
        return f"{span}, wholly above {bound:g}: the loss is systematic"
    return f"{span}, which is not wholly above {bound:g}: no systematic loss is shown"


def calculate_confidence_interval(
    data: Any, confidence_level: float = 0.95, method: str = "bootstrap", *, seed: int = 0
) -> dict[str, Any]:
    method, samples = chosen(words("method"), method, ["bootstrap"]), _samples(data, confidence_level)
    if samples.size < MIN_SAMPLES:
        return {"is_valid": False, **_too_few(samples)}
    interval = _interval(samples, confidence_level, seed)
    return {
        "is_valid": True,
        "method": method,
        **interval,
        "median": float(np.median(samples)),
        "n_bootstrap": RESAMPLES,
    }


def check_systematic_error(
    ratio_data: Any, threshold: float = 1.0, confidence_level: float = 0.95, *, seed: int = 0
) -> dict[str, Any]:
    samples = _samples(ratio_data, confidence_level)
    if samples.size < MIN_SAMPLES:
        return {"is_pass": False, **_too_few(samples)}
    interval = _interval(samples, confidence_level, seed)
    return {
        "is_pass": bool(interval["ci_lower"] <= threshold),
        **interval,
        "median": float(np.median(samples)),
        "threshold": threshold,
        "interpretation": _interpretation(interval, threshold),
    }


def analyze_recheck_ratios(ratio_samples: Any, confidence_level: float = 0.95, *, seed: int = 0) -> dict[str, Any]:
    """Fails when the whole interval lies above 1. That is tighter than any level, so recheck only failed cases."""
    samples = _samples(ratio_samples, confidence_level)
    if samples.size < MIN_SAMPLES:
        return {"recheck_pass": False, "need_more_samples": True, **_too_few(samples)}
    interval = _interval(samples, confidence_level, seed)
    with np.errstate(all="ignore"):
        mean, deviation = float(samples.mean()), float(samples.std())
    return {
        "recheck_pass": interval["ci_lower"] <= 1.0,
        **interval,
        "median_ratio": float(np.median(samples)),
        "mean_ratio": mean,
        "std_ratio": deviation,
        "interpretation": _interpretation(interval, 1.0),
        "need_more_samples": False,
    }
