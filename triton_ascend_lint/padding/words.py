"""Describe padding in words, for messages and for the editor's hover."""

from __future__ import annotations

from triton_ascend_lint.kernel.fills import Fill, Held
from triton_ascend_lint.kernel.padding import Pad
from triton_ascend_lint.kernel.values import Value

_MAX_QUOTED = 48


def describe_fill(fill: Fill) -> str:
    """What lanes hold, to follow "hold"."""
    if isinstance(fill, Held):
        return "undefined values" if fill is Held.UNDEFINED else "a value computed from the padding"
    return "NaN" if fill != fill else f"{fill + 0:g}" if fill else "0"


def describe_mask(pad: Pad) -> str:
    """The mask that made some padding, as its load writes it."""
    if pad.load is None:
        return "a `tl.where`"
    site = pad.load.site_of("mask")
    if site is None or pad.load.given("mask") is None:
        return f"the boundary check on line {pad.load.node.lineno}"
    text = " ".join(site.text.split())
    return f"`{text}`" if len(text) <= _MAX_QUOTED else f"the mask on line {site.line}"


def describe_padding(value: Value) -> str:
    """One line: which mask, along which axes, and what its lanes hold. Empty when the value has no padding."""
    axes_of: dict[tuple[str, str], set[int]] = {}
    for pad in value.padding:
        held = f"{'may hold' if pad.screened or pad.when.args else 'hold'} {describe_fill(pad.fill)}"
        axes_of.setdefault((describe_mask(pad), held), set()).update(pad.mask.axes)
    rank = len(value.shape or ())
    parts = (f"lanes outside {mask}{_along(axes, rank)} {held}" for (mask, held), axes in axes_of.items())
    return "; ".join(sorted(parts))


def _along(axes: set[int], rank: int) -> str:
    numbers = " and ".join(str(axis + rank) for axis in sorted(axes))
    return f" along {'axes' if len(axes) > 1 else 'axis'} {numbers}" if axes and rank else ""
