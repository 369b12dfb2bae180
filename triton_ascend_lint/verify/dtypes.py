"""The names of dtypes, and how each is held in memory."""

from __future__ import annotations

from typing import Any

import ml_dtypes
import numpy as np

from triton_ascend_lint.verify.errors import unknown
from triton_ascend_lint.words import words

FLOATS = (
    *("float16", "bfloat16", "float32", "float64", "hifloat32"),
    *("float8_e4m3", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz", "float8_e5m2", "float8_e5m2fnuz"),
)
INTEGERS = ("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
_ALIASES = {
    "fp16": "float16",
    "f16": "float16",
    "half": "float16",
    "bf16": "bfloat16",
    "fp32": "float32",
    "f32": "float32",
    "float": "float32",
    "fp64": "float64",
    "f64": "float64",
    "double": "float64",
    "hf32": "hifloat32",
    "long": "int64",
    "int1": "bool",
    **dict.fromkeys(("e4m3", "e4m3fn", "fp8_e4m3", "fp8_e4m3fn", "fp8e4m3", "fp8e4nv", "f8_e4m3"), "float8_e4m3fn"),
    **dict.fromkeys(("e5m2", "fp8_e5m2", "fp8e5m2", "fp8e5", "f8_e5m2"), "float8_e5m2"),
    **{name[0] + name.partition("int")[2]: name for name in INTEGERS[1:]},
}
# Ascend's e4m3 has no infinity, unlike the type that ml_dtypes gives the bare name.
_HELD_AS = {"hifloat32": "float32", "float8_e4m3": "float8_e4m3fn"}
_HIFLOAT32_STEP = 2.0**-11
_finfo: Any = ml_dtypes.finfo


def name_of(dtype: Any) -> str:
    """Takes a name in any case, a NumPy dtype or scalar class, or a torch dtype."""
    written = np.dtype(dtype).name if isinstance(dtype, np.dtype | type) else str(dtype)
    word = written.strip().lower().rpartition(".")[2]
    name = _ALIASES.get(word, word)
    if name not in FLOATS and name not in INTEGERS:
        raise unknown(words("dtype"), written, FLOATS + INTEGERS)
    return name


def storage(name: str) -> np.dtype[Any]:
    held = _HELD_AS.get(name, name)
    return np.dtype(getattr(ml_dtypes, held, held))


def value_range(name: str) -> tuple[float, float]:
    if name == "bool":
        return 0, 1
    if name in INTEGERS:
        return np.iinfo(name).min, np.iinfo(name).max
    largest = float(_finfo(storage(name)).max)
    return -largest, largest


def resolution(name: str) -> tuple[float, float]:
    """The step between values at 1.0, and the least value that keeps that relative step."""
    limits = _finfo(storage(name))
    return _HIFLOAT32_STEP if name == "hifloat32" else float(limits.eps), float(limits.smallest_normal)


def overflow_bound(name: str) -> float:
    """The least magnitude that rounds to infinity. It is infinite for a dtype that has no infinity."""
    if name == "float64" or not np.isinf(np.array(np.inf, np.float32).astype(storage(name)).astype(np.float32)):
        return np.inf
    limits = _finfo(storage(name))
    return (2 - float(limits.eps) / 2) * 2.0 ** (int(limits.maxexp) - 1)
