"""Take whatever holds numbers, and walk it in float64 chunks."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from triton_ascend_lint.verify import dtypes
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.words import words

Array = NDArray[Any]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
#: Small enough that a chunk and its temporaries stay in the processor's cache.
CHUNK_ELEMENTS = 1 << 15
_SAMPLE_ELEMENTS = 1 << 16
ROLES = (words("output"), words("golden"), words("benchmark"))
INPUT = words("input")


def as_array(values: Any, role: str = INPUT) -> Array:
    """A NumPy array, a torch tensor on any device, or a nested list. Nothing is copied that need not be."""
    if hasattr(values, "detach"):
        return _from_torch(values.detach().cpu())
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise VerifyError(words("the {role} is not an array of numbers: {error}", role=role, error=error)) from None
    if array.dtype.name not in dtypes.FLOATS + dtypes.INTEGERS:
        raise VerifyError(
            words("the {role} has the dtype {dtype}, which cannot be judged", role=role, dtype=array.dtype)
        )
    return array


def _from_torch(tensor: Any) -> Array:
    name = dtypes.name_of(tensor.dtype)
    if "float8" not in name and name != "bfloat16":
        return np.asarray(tensor.numpy())
    # torch cannot hand these to NumPy, but it can hand over their bits. Whoever made the tensor has imported it.
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(tensor, torch.Tensor):
        return np.asarray(tensor.float().numpy()).astype(dtypes.storage(name))
    bits = tensor.view(torch.int16 if name == "bfloat16" else torch.uint8)
    return np.asarray(bits.numpy()).view(dtypes.storage(name))


def to_torch(array: Array, device: str) -> Any:
    try:
        import torch
    except ImportError:
        raise VerifyError(words("`device` needs torch, which is not installed")) from None
    bits = array.copy().view(f"i{array.itemsize}")
    return torch.from_numpy(bits).view(getattr(torch, array.dtype.name)).to(device)


def aligned(*given: Any, allow_empty: bool = True) -> list[Array]:
    """The output, the golden and perhaps the benchmark, which must have one shape."""
    arrays = [as_array(each, role) for each, role in zip(given, ROLES, strict=False)]
    for array, role in zip(arrays[1:], ROLES[1:], strict=False):
        if array.shape != arrays[0].shape:
            raise VerifyError(
                words(
                    "the shapes differ: the output is {shape} and the {role} is {other}",
                    shape=arrays[0].shape,
                    role=role,
                    other=array.shape,
                )
            )
    if not arrays[0].size and not allow_empty:
        raise VerifyError(
            words("the arrays are empty (shape {shape}), so there is nothing to measure", shape=arrays[0].shape)
        )
    return arrays


def optional(benchmark: Any) -> list[Any]:
    return [] if benchmark is None else [benchmark]


def sampled(arrays: Sequence[Array]) -> list[Floats]:
    """The same seeded choice of elements from each array; all of a small one."""
    size = arrays[0].size
    if size <= _SAMPLE_ELEMENTS:
        parts = [each.reshape(-1) for each in arrays]
    else:
        picks = np.sort(np.random.default_rng(0).integers(size, size=_SAMPLE_ELEMENTS))
        parts = [each[np.unravel_index(picks, each.shape)] for each in arrays]
    with np.errstate(invalid="ignore"):
        return [each.astype(np.float64) for each in parts]


def raw_chunks(arrays: Sequence[Array]) -> Iterator[tuple[int, list[Array]]]:
    """The same stretch of each array in C order, with the flat index that it starts at."""
    flats: list[Any] = [each.reshape(-1) if each.flags.c_contiguous else each.flat for each in arrays]
    for start in range(0, arrays[0].size, CHUNK_ELEMENTS):
        yield start, [each[start : start + CHUNK_ELEMENTS] for each in flats]


def chunks(arrays: Sequence[Array]) -> Iterator[tuple[int, list[Floats]]]:
    """The chunks are copies, which the caller may change."""
    for start, parts in raw_chunks(arrays):
        with np.errstate(invalid="ignore"):
            converted = [each.astype(np.float64) for each in parts]
        yield start, converted
