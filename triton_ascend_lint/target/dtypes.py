"""Element types, by the names that Triton prints."""

from __future__ import annotations

DType = str

BOOL, INT8, INT16, INT32, INT64 = "int1", "int8", "int16", "int32", "int64"
UINT8, UINT16, UINT32, UINT64 = "uint8", "uint16", "uint32", "uint64"
FP16, BF16, FP32, FP64 = "fp16", "bf16", "fp32", "fp64"
#: A scalar argument that nothing shows to be an int32 or an fp32.
NUMBER = "number"

FP8 = frozenset({"fp8e4nv", "fp8e4b8", "fp8e4b15", "fp8e5", "fp8e5b16"})
HALVES = frozenset({FP16, BF16})
FLOATS = FP8 | HALVES | {FP32, FP64}
SIGNED = frozenset({INT8, INT16, INT32, INT64})
WIDE_UNSIGNED = frozenset({UINT16, UINT32, UINT64})
UNSIGNED = WIDE_UNSIGNED | {BOOL, UINT8}
INTEGERS = SIGNED | UNSIGNED
ALL = FLOATS | INTEGERS
#: What no Ascend chip supports.
UNSUPPORTED = WIDE_UNSIGNED | {FP64}

BITS = {
    **dict.fromkeys(FP8, 8),
    FP16: 16,
    BF16: 16,
    FP32: 32,
    FP64: 64,
    NUMBER: 32,
    **{name: int(name.partition("int")[2]) for name in INTEGERS},
}

#: fp32 holds every integer up to this one.
EXACT_IN_FP32 = 2**24

#: The attribute of `tl` that names each dtype.
TL_NAME = {name: name.replace("fp", "float").replace("bf", "bfloat") for name in ALL}
BY_TL_NAME = {spelling: name for name, spelling in TL_NAME.items()}

BY_TORCH_NAME = {
    **{TL_NAME[name]: name for name in ALL - FP8 - {BOOL}},
    "half": FP16,
    "float": FP32,
    "double": FP64,
    "bool": BOOL,
    "short": INT16,
    "int": INT32,
    "long": INT64,
    "float8_e4m3fn": "fp8e4nv",
    "float8_e4m3fnuz": "fp8e4b8",
    "float8_e5m2": "fp8e5",
    "float8_e5m2fnuz": "fp8e5b16",
}

#: Every spelling that a user may write in a `# tal: dtype[...]` comment.
BY_ANY_NAME = {**BY_TORCH_NAME, **BY_TL_NAME, **{name: name for name in ALL}}


def integer_range(dtype: DType) -> tuple[int, int]:
    bits = BITS[dtype]
    return (0, 2**bits - 1) if dtype in UNSIGNED else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def in_signature(dtype: DType) -> str:
    """As the compiler's signatures spell it, such as `i32`."""
    return dtype.replace("uint", "u").replace("int", "i")


def in_order(dtypes: frozenset[DType] | set[DType]) -> list[DType]:
    """Narrowest first, for stable messages."""
    return sorted(dtypes, key=lambda name: (name in FLOATS, BITS[name], name == BF16, name))
