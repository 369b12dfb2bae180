"""How long an axis gets in the models that people run."""

from __future__ import annotations

from collections.abc import Iterable

from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.counts import is_inner_axis
from triton_ascend_lint.queries.reach import following
from triton_ascend_lint.symbolic.expr import Atom
from triton_ascend_lint.target.guesses import EXPERTS, HEADS, HIDDEN, PER_CALL, VOCABULARY, says

_VOCABULARY, _ROW, _HIDDEN, _EXPERTS, _HEAD = 262_144, 32_768, 16_384, 1024, 256
_NORMALISED = 8192
_BY_NAME = ((VOCABULARY | PER_CALL, _VOCABULARY), (HEADS, _HEAD), (EXPERTS, _EXPERTS), (HIDDEN, _HIDDEN))


def is_ordinary(trace: Trace, size: Atom, value: int, tiles: list[tuple[int, ...]], *, is_capped: bool) -> bool:
    """`tiles` has the extents of those that overflow. What a cap allows is meant to work, but for norms and heads."""
    if is_capped:
        return value <= _NORMALISED or not (_normalises(trace) or _is_of_head(trace, size))
    # Several inner axes in one row, such as heads and their size, are not all at their longest together.
    if is_inner_axis(size) and any(len(tile) == 1 and tile[0] >= value * value > _ROW for tile in tiles):
        return False
    return value <= _limit(trace, size, tiles)


def _is_of_head(trace: Trace, size: Atom) -> bool:
    """The fourth axis of a tensor, unless it holds the scores of a softmax."""
    return size.kind == "dim" and (size.args[1] or 0) > 2 and not trace.find(Trait.EXPONENTIAL)


def _normalises(trace: Trace) -> bool:
    """A root is taken of the mean square of a model's features, and never of a vocabulary's."""
    return bool(trace.find("sqrt", "sqrt_rn", "rsqrt")) or _undoes_norm(trace)


def _undoes_norm(trace: Trace) -> bool:
    """The backward pass loads that root, scales a row by it, and corrects the row by a sum along it."""
    if trace.find("exp", "exp2", "log", "log2"):
        return False
    scales = following((op for op in trace.find("load") if op.result.shape == ()), lambda op: op.name == "cast")
    sums = following(trace.find("sum"), lambda op: op.is_a(Trait.ARITHMETIC, "div"))
    is_scaled = any(each.name == "mul" and each.result.is_tensor for op in scales for each in op.users)
    return is_scaled and any(op.is_a("add", "sub") and op.result.is_tensor for op in sums)


def _limit(trace: Trace, size: Atom, tiles: Iterable[tuple[int, ...]]) -> int:
    names = [repr(size), *_parameters_following(trace, size)]
    for table, limit in _BY_NAME:
        if any(says(each, table) for each in names):
            return limit
    axis = size.args[1] if size.kind == "dim" else 0
    if axis is None:
        return _VOCABULARY
    # The matrix unit multiplies heads.
    if trace.find("dot"):
        return _HEAD
    # An author who puts several rows in a tile, or a tensor with many axes, expects each to be short.
    if any(sum(each > 1 for each in tile) > 1 for tile in tiles) or not -2 < axis < 3:
        return _HEAD
    if _normalises(trace):
        return _NORMALISED
    return _ROW if axis in (1, -1) else _HIDDEN


def _parameters_following(trace: Trace, size: Atom) -> list[str]:
    values = ((name, op.result.expr) for name, op in trace.parameters.items() if not op.result.pointer)
    return [name for name, value in values if value is not None and value.atom == size]
