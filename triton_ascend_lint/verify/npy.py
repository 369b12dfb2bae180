"""Map `.npy` and `.npz` files.

NumPy's own reader cannot open what it wrote for float8_e5m2, and takes a file with extra bytes for a good one.
"""

from __future__ import annotations

import ast
import math
import os
import shutil
import tempfile
import zipfile
from typing import IO, Any

import numpy as np

from triton_ascend_lint.verify.arrays import Array
from triton_ascend_lint.verify.dtypes import storage
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.words import clauses, words

_MAGIC = b"\x93NUMPY"
_MAX_HEADER_BYTES = 10_000
# ml_dtypes has no type codes of its own. Its other 8-bit floats all share `V1`.
_BORROWED_CODES = {"V2": "bfloat16", "f1": "float8_e5m2"}


def mapped(
    file: IO[bytes], dtype: np.dtype[Any], shape: tuple[int, ...], offset: int = 0, fortran: bool = False
) -> Array:
    if not math.prod(shape):
        return np.empty(shape, dtype)
    flat = np.asarray(np.memmap(file, np.uint8, "r", offset, (math.prod(shape) * dtype.itemsize,)))
    if dtype.kind == "V" and not dtype.isnative:
        # Not every release of ml_dtypes honours a byte order.
        flat, dtype = flat.view(f"u{dtype.itemsize}").byteswap(), dtype.newbyteorder("=")
    return flat.view(dtype).reshape(shape, order="F" if fortran else "C")


def require_size(found: int, dtype: np.dtype[Any], shape: tuple[int, ...], advice: str = "") -> None:
    needed = math.prod(shape) * dtype.itemsize
    if found != needed:
        problem = words("it is truncated or wrongly sized") if found < needed else words("it is wrongly sized")
        problem = words(
            "{problem}: shape {shape} of {dtype} takes {needed} bytes, not {found}",
            problem=problem,
            shape=shape,
            dtype=dtype.name,
            needed=f"{needed:,}",
            found=f"{found:,}",
        )
        raise VerifyError(clauses([problem, advice]) if advice else problem)


def _header(file: IO[bytes], size: int, named: str | None) -> tuple[np.dtype[Any], tuple[int, ...], bool]:
    start = file.read(len(_MAGIC) + 2)
    if not start.startswith(_MAGIC) or len(start) < len(_MAGIC) + 2:
        raise VerifyError(words("it is truncated") if _MAGIC.startswith(start[:6]) else words("it is not a .npy file"))
    length = int.from_bytes(file.read(2 if start[-2] == 1 else 4), "little")
    try:
        header = ast.literal_eval(file.read(min(length, _MAX_HEADER_BYTES)).decode("utf-8", "replace"))
        code, shape, fortran = header["descr"], tuple(header["shape"]), bool(header["fortran_order"])
        if not all(type(each) is int and each >= 0 for each in shape):
            raise ValueError(shape)
    except (ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
        raise VerifyError(words("its header is truncated or damaged")) from None
    dtype = _dtype(code, named)
    require_size(size - file.tell(), dtype, shape)
    return dtype, shape, fortran


def _dtype(code: object, named: str | None) -> np.dtype[Any]:
    kind = code.lstrip("<>|=") if isinstance(code, str) else ""
    if kind in _BORROWED_CODES:
        return storage(_BORROWED_CODES[kind]).newbyteorder(">" if code == ">V2" else "=")
    if kind == "V1":
        if named is None or "float8" not in named:
            raise VerifyError(
                words("it holds 8-bit floats but does not say which; name them, as in `--dtype float8_e4m3fn`")
            )
        return storage(named)
    if kind == "O":
        raise VerifyError(words("it holds pickled Python objects, which are never loaded"))
    if kind not in ("b1", "f2", "f4", "f8", *(sign + width for sign in "iu" for width in "1248")):
        raise VerifyError(words("its dtype, {code}, cannot be judged", code=code))
    return np.dtype(str(code))


def read_npy(file: IO[bytes], named: str | None) -> Array:
    """`named` says which 8-bit float the file holds, if it holds one."""
    dtype, shape, fortran = _header(file, os.fstat(file.fileno()).st_size, named)
    return mapped(file, dtype, shape, file.tell(), fortran)


def read_npz_member(path: str, name: str, named: str | None) -> Array:
    """Unpacked to a temporary file, so that it takes no more memory than a `.npy`."""
    with zipfile.ZipFile(path) as archive, archive.open(name) as member, tempfile.TemporaryFile() as unpacked:
        size = archive.getinfo(name).file_size
        dtype, shape, fortran = _header(member, size, named)
        if size > shutil.disk_usage(tempfile.gettempdir()).free:
            raise VerifyError(
                words(
                    "it unpacks to {size} bytes, more than {gettempdir} has free",
                    size=f"{size:,}",
                    gettempdir=tempfile.gettempdir(),
                )
            )
        shutil.copyfileobj(member, unpacked)
        unpacked.flush()
        require_size(unpacked.tell(), dtype, shape)
        return mapped(unpacked, dtype, shape, 0, fortran)
