"""A picture of the errors: against magnitude, and by position, for the NPU and the benchmark."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, to_rgba
from matplotlib.figure import Figure

from triton_ascend_lint.errors import reason_of
from triton_ascend_lint.verify.arrays import Array, Floats, chunks
from triton_ascend_lint.verify.dtypes import FLOATS
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.verify.limits import MARE_FACTOR, limits_for
from triton_ascend_lint.verify.report import Report, headline
from triton_ascend_lint.words import words

_MAX_POINTS = 20_000
_MAX_CELLS = 128
_COLOURS = {"NPU": "#d55e00", "benchmark": "#0072b2"}
_NOT_FINITE = "#ff00c8"


class _Summary:
    """What is drawn of one output. Cells keep their worst error, so that one bad element among millions shows."""

    def __init__(self, output: Array, golden: Array) -> None:
        self.columns = output.shape[-1] if output.ndim else 1
        self.rows = output.size // self.columns
        self.cells = np.zeros((min(self.rows, _MAX_CELLS), min(self.columns, _MAX_CELLS)))
        points, random = [], np.random.default_rng(0)
        with np.errstate(all="ignore"):
            for start, (actual, expected) in chunks([output, golden]):
                same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
                error, magnitude = np.where(same, 0.0, np.abs(actual - expected)), np.abs(expected)
                sizes = np.where(same, 0.0, error / np.maximum(magnitude, 1.0))
                self._mark(start, np.where(np.isnan(sizes), np.inf, sizes))
                picks = random.permutation(actual.size)[: math.ceil(_MAX_POINTS * actual.size / output.size)]
                picks = np.append(picks, np.where(np.isfinite(sizes), sizes, 0).argmax())
                points.append(np.stack([magnitude[picks], error[picks]]))
        both = np.concatenate(points, axis=1)
        self.points = both[:, np.isfinite(both).all(axis=0) & (both[1] > 0)]

    def _mark(self, start: int, sizes: Floats) -> None:
        row, column = np.divmod(np.arange(start, start + sizes.size), self.columns)
        height, width = self.cells.shape
        np.maximum.at(self.cells.reshape(-1), row * height // self.rows * width + column * width // self.columns, sizes)


def save_plot(path: str, arrays: Sequence[Array], report: Report) -> None:
    """The file's suffix picks the format. The picture is in English, since matplotlib's fonts have no Chinese."""
    if not arrays[0].size:
        raise VerifyError(words("the arrays are empty, so there is nothing to plot"))
    summaries = {
        name: _Summary(each, arrays[1]) for name, each in zip(_COLOURS, [arrays[0], *arrays[2:]], strict=False)
    }
    figure = Figure(figsize=(5.2 * (1 + len(summaries)), 4.6), layout="constrained")
    figure.suptitle(headline(report))
    scatter, *maps = figure.subplots(1, 1 + len(summaries))
    _against_magnitude(scatter, summaries, report.dtype)
    sizes = np.concatenate([each.cells.reshape(-1) for each in summaries.values()])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    scale = LogNorm(sizes.min(), max(sizes.max(), 10 * sizes.min())) if sizes.size else LogNorm(1e-8, 1)
    images = [_by_position(axes, name, each, scale) for axes, (name, each) in zip(maps, summaries.items(), strict=True)]
    figure.colorbar(images[0], ax=maps, label="largest |a - g| / max(|g|, 1); white: exact")
    try:
        figure.savefig(path, dpi=110)
    except (OSError, ValueError, RuntimeError) as error:
        reason = reason_of(error) if isinstance(error, OSError) else error
        raise VerifyError(words("cannot write the plot {path}: {reason}", path=path, reason=reason)) from None


def _against_magnitude(axes: Any, summaries: dict[str, _Summary], dtype: str) -> None:
    axes.set(title="Error against magnitude", xlabel="|golden|", ylabel="|output - golden|")
    magnitudes = np.concatenate([each.points[0] for each in summaries.values()])
    if not magnitudes.size:
        axes.text(0.5, 0.5, "no finite error", ha="center", transform=axes.transAxes)
        return
    # A logarithmic axis has no place for a golden of 0.
    low = float(magnitudes[magnitudes > 0].min(initial=1.0))
    for name, summary in summaries.items():
        x, y = summary.points
        axes.loglog(np.maximum(x, low), y, ".", ms=3, alpha=0.5, color=_COLOURS[name], label=name, rasterized=True)
    if dtype in FLOATS:
        limits, ends = limits_for(dtype), np.array([low, max(float(magnitudes.max()), 2 * low)])
        axes.loglog(ends, ends * limits.threshold, "--", color="0.35", label="threshold T")
        axes.loglog(ends, ends * limits.threshold * MARE_FACTOR, "-", color="0.35", label="10 T")
        if low < limits.small_bound:
            axes.axvspan(low, limits.small_bound, color="0.92", zorder=0, label="small values")
    axes.legend(loc="lower right", markerscale=3, fontsize="small")


def _by_position(axes: Any, name: str, summary: _Summary, scale: LogNorm) -> Any:
    layout = {"aspect": "auto", "interpolation": "nearest", "extent": (0, summary.columns, summary.rows, 0)}
    is_special = np.isinf(summary.cells)
    image = axes.imshow(np.where(is_special, 0, summary.cells), norm=scale, cmap="viridis_r", **layout)
    overlay = np.zeros((*summary.cells.shape, 4))
    overlay[is_special] = to_rgba(_NOT_FINITE)
    axes.imshow(overlay, **layout)
    title = f"Where the {name}'s errors lie" + (" (pink: NaN or inf)" if is_special.any() else "")
    axes.set(title=title, xlabel="index along the last axis")
    if summary.rows > 1:
        axes.set(ylabel="the other axes, flattened")
    else:
        axes.set(yticks=[])
    return image
