"""Describe padding in words, for messages and for the editor's hover."""

from __future__ import annotations

from triton_ascend_lint.kernel.trace import Fill, Held, Pad, Value
from triton_ascend_lint.words import all_of, joined, words

_MAX_QUOTED = 48


def describe_fill(fill: Fill) -> str:
    """What lanes hold, to follow "hold"."""
    if isinstance(fill, Held):
        return words("undefined values") if fill is Held.UNDEFINED else words("a value computed from the padding")
    return "NaN" if fill != fill else f"{fill + 0:g}" if fill else "0"


def describe_mask(pad: Pad) -> str:
    """The mask that made some padding, as its load writes it."""
    if pad.load is None:
        return words("a `tl.where`")
    site = pad.load.site_of("mask")
    if site is None or pad.load.given("mask") is None:
        return words("the boundary check on line {line}", line=pad.load.source.shown_line(pad.load.node.lineno))
    text = " ".join(site.text.split())
    return (
        f"`{text}`"
        if len(text) <= _MAX_QUOTED
        else words("the mask on line {line}", line=site.source.shown_line(site.line))
    )


def describe_padding(value: Value) -> str:
    """One line: which mask, along which axes, and what its lanes hold. Empty when the value has no padding."""
    axes_of: dict[tuple[str, str], set[int]] = {}
    for pad in value.padding:
        fill, is_unsure = describe_fill(pad.fill), pad.screened or pad.when.args
        held = words("may hold {fill}", fill=fill) if is_unsure else words("hold {fill}", fill=fill)
        axes_of.setdefault((describe_mask(pad), held), set()).update(pad.mask.axes)
    rank = len(value.shape or ())
    parts = (
        words("lanes outside {mask} {held}", mask=_along(mask, axes, rank), held=held)
        for (mask, held), axes in axes_of.items()
    )
    return joined(words("; "), sorted(parts))


def _along(mask: str, axes: set[int], rank: int) -> str:
    if not axes or not rank:
        return mask
    numbers = all_of(str(axis + rank) for axis in sorted(axes))
    if len(axes) > 1:
        return words("{mask} along axes {numbers}", mask=mask, numbers=numbers)
    return words("{mask} along axis {number}", mask=mask, number=numbers)
