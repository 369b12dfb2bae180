"""The guide's quick checks. They are development aids, and certify no level."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from triton_ascend_lint.verify.arrays import Array, Floats, Mask, aligned, to_torch
from triton_ascend_lint.verify.axes import Axes, Shape, Shapes, related_shapes
from triton_ascend_lint.verify.bits import all_decoded
from triton_ascend_lint.verify.dtypes import name_of, storage
from triton_ascend_lint.verify.errors import VerifyError, chosen
from triton_ascend_lint.verify.exact import count_mismatches
from triton_ascend_lint.verify.report import Report, Verdict
from triton_ascend_lint.verify.standards import output_dtype
from triton_ascend_lint.verify.verdict import as_expected, explained, with_mismatches
from triton_ascend_lint.words import words


class Tolerance(NamedTuple):
    rtol: float
    atol: float


class ToleranceWarning(UserWarning):
    """A preset is tighter than the dtype resolves, or than the standard asks."""


TOLERANCES = {
    "float32": Tolerance(1e-5, 1e-5),
    "half": Tolerance(1e-3, 1e-3),
    "matmul": Tolerance(2**-6, 2**-6),
    "softmax": Tolerance(1e-5, 1e-7),
    "int8": Tolerance(0.0, 0.0),
}
#: The odd ones exercise tail masks.
SWEEP_SIZES = (127, 128, 255, 256, 1023, 1024, 4096)
_HALVES = ("float16", "bfloat16")


def _warn_if_too_tight(preset: str, dtype: str) -> None:
    if preset == "half" and dtype == "bfloat16":
        doubt = (
            "one bfloat16 step at 1.0 is 2**-7, so this preset rejects a rounding difference that the standard allows"
        )
    elif preset == "softmax" and dtype in _HALVES:
        doubt = f"the softmax preset is finer than {dtype} resolves"
    elif preset == "int8" and dtype == "int8":
        doubt = "the int8 preset allows no difference, while the standard allows 1 for quantisation"
    else:
        return
    warnings.warn(doubt, ToleranceWarning, stacklevel=3)


def _within(arrays: list[Array], allowed: Callable[[Floats], Floats], blank: Report, operator: str) -> Report:
    def differ(actual: Array, golden: Array) -> Mask:
        a, g = actual.astype(np.float64), golden.astype(np.float64)
        return ~np.where(np.isfinite(g), np.abs(a - g) <= allowed(np.abs(g)), a == g)

    count, evidence = count_mismatches(differ, *arrays)
    return explained(with_mismatches(blank, count, arrays[0]), evidence, operator)


def quick_check(actual: Any, golden: Any, preset: str | None = None, *, dtype: Any = None) -> Report:
    """Every element must have `|a - g| <= atol + rtol * |g|`. The default follows the dtype: integers are exact."""
    arrays = all_decoded(actual, golden, dtype=dtype)
    name = output_dtype(arrays[0], dtype)
    default = "half" if name in _HALVES else "int8" if arrays[0].dtype.kind in "biu" else "float32"
    preset = chosen(words("preset"), preset or default, TOLERANCES)
    _warn_if_too_tight(preset, name)
    rtol, atol = TOLERANCES[preset]
    blank = Report(Verdict.PASS, f"the {preset} preset (rtol {rtol:g}, atol {atol:g})", None, name, arrays[0].shape)
    return _within(arrays, lambda magnitude: atol + rtol * magnitude, blank, preset)


def check_segmented_matmul(actual: Any, golden: Any) -> Report:
    """An absolute limit of 2**-6 where `|g| < 1`, and a relative one elsewhere."""
    arrays, limit = aligned(actual, golden), TOLERANCES["matmul"].rtol
    blank = Report(Verdict.PASS, "the segmented matmul check", None, arrays[0].dtype.name, arrays[0].shape)
    return _within(arrays, lambda magnitude: limit * np.maximum(magnitude, 1.0), blank, "matmul")


def size_sweep(
    wrapper: Callable[..., Any],
    reference: Callable[..., Any],
    *,
    dtype: Any = "float16",
    sizes: Iterable[int] = SWEEP_SIZES,
    inputs: int = 1,
    device: str | None = None,
    seed: int = 0,
    shapes: Shapes | None = None,
    axes: Axes | None = None,
) -> dict[int, Report]:
    """Run both on 1-D standard-normal inputs of each size: NumPy arrays, or torch tensors on `device`.

    With `shapes` and `axes`, as for `generate_cases`, each axis that may take a size takes it in turn, while the
    others stay small. The report of a size is then the worst of those.
    """
    name, random, related = name_of(dtype), np.random.default_rng(seed), related_shapes(shapes, axes)

    def run(each_shape: Iterable[Shape]) -> Report:
        values = [np.asarray(random.standard_normal(shape)).astype(storage(name)) for shape in each_shape]
        outputs = (
            each(*(to_torch(value, device) if device else value.copy() for value in values))
            for each in (wrapper, reference)
        )
        report = quick_check(next(outputs), next(outputs), "half" if name in _HALVES else "float32")
        return report if all(each.size for each in values) else as_expected(report)

    reports = {}
    for size in sizes:
        if runs := [run(each) for each in (related.swept(size) if related else [((size,),) * inputs])]:
            reports[size] = max(runs, key=lambda each: list(Verdict).index(each.verdict))
    if not reports:
        raise VerifyError("the sweep has no sizes" + " that any axis may take" * bool(related))
    return reports
