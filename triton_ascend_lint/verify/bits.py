"""Floats that were saved as the integers of their bits, as people do for the dtypes that NumPy lacks."""

from __future__ import annotations

from typing import Any

import numpy as np

from triton_ascend_lint.verify.arrays import INPUT, ROLES, Array, aligned, as_array, chunks
from triton_ascend_lint.verify.dtypes import FLOATS, name_of, storage

#: Read as bits, counts and indexes are far smaller than this, and so would all be near enough to each other.
_IMPLAUSIBLE = 1e-30


def decoded(values: Any, dtype: Any, role: str = INPUT) -> Array:
    """The floats that an integer array of the width of `dtype` stands for. Any other array is left as it is."""
    array = as_array(values, role)
    if dtype is None or (name := name_of(dtype)) not in FLOATS or array.dtype.kind not in "iu":
        return array
    if not hasattr(values, "dtype"):
        # Python's integers have no width, so they are values.
        return array.astype(np.float64)
    if array.itemsize != storage(name).itemsize:
        return array
    floats = array.astype(array.dtype.newbyteorder("="), copy=False).view(storage(name))
    return floats if _is_plausible(floats) else array


def _is_plausible(floats: Array) -> bool:
    has_tiny = False
    for _, (part,) in chunks([floats]):
        magnitude = np.abs(part)
        if (magnitude >= _IMPLAUSIBLE).any():
            return True
        has_tiny = has_tiny or bool((magnitude > 0).any())
    return not has_tiny


def all_decoded(*given: Any, dtype: Any, allow_empty: bool = True) -> list[Array]:
    """`aligned`, for arrays that may hold the bits of `dtype`."""
    arrays = (decoded(each, dtype, role) for each, role in zip(given, ROLES, strict=False))
    return aligned(*arrays, allow_empty=allow_empty)
