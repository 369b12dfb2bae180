"""Read tensors from files, without running anything that a file holds."""

from __future__ import annotations

import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from triton_ascend_lint.errors import cannot_read, message_in
from triton_ascend_lint.verify import npy
from triton_ascend_lint.verify.arrays import Array, as_array
from triton_ascend_lint.verify.bits import decoded
from triton_ascend_lint.verify.dtypes import name_of, storage
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.words import series, words

#: From each tensor's name to a function that reads it. The only tensor of a file may have no name.
Tensors = dict[str, Callable[[], Array]]
_MAX_NESTING = 4


class Layout(NamedTuple):
    """What a file may not say of itself."""

    dtype: str | None = None
    shape: tuple[int, ...] | None = None
    #: The flag that gives the dtype, for messages.
    flag: str = "--dtype"


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise VerifyError(cannot_read(path, error)) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise VerifyError(
            words("cannot read {path}: it is truncated or damaged ({error})", path=path, error=error)
        ) from None
    except ValueError as error:
        raise VerifyError(words("cannot read {path}: {reason}", path=path, reason=message_in(error))) from None


def _npy(path: str, layout: Layout) -> Tensors:
    with open(path, "rb") as file:
        array = npy.read_npy(file, layout.dtype)
    return {"": lambda: array}


def _npz(path: str, layout: Layout) -> Tensors:
    with zipfile.ZipFile(path) as archive:
        members = [each.filename for each in archive.infolist() if not each.filename.endswith("/")]
    return _by_name(
        (each.removesuffix(".npy"), partial(npy.read_npz_member, path, each, layout.dtype)) for each in members
    )


def _by_name(readers: Iterable[tuple[str, Callable[[], Array]]]) -> Tensors:
    tensors: Tensors = {}
    for name, reader in readers:
        if tensors.setdefault(name, reader) is not reader:
            raise VerifyError(words("it holds two tensors named `{name}`", name=name))
    return tensors


def _raw(path: str, layout: Layout) -> Tensors:
    if layout.dtype is None:
        raise VerifyError(words("a raw file does not say what it holds; give `{flag}` and `--shape`", flag=layout.flag))
    dtype, size = storage(layout.dtype), os.path.getsize(path)
    shape = (size // dtype.itemsize,) if layout.shape is None else layout.shape
    npy.require_size(size, dtype, shape, words("check `{flag}` and `--shape`", flag=layout.flag))
    return {"": partial(_map, path, dtype, shape, 0)}


def _map(path: str, dtype: Any, shape: tuple[int, ...], offset: int) -> Array:
    with open(path, "rb") as file:
        return npy.mapped(file, dtype, shape, offset)


def _safetensors(path: str, layout: Layout) -> Tensors:
    """The library validates the file. It would copy each tensor, and cannot give NumPy fp8, so they are mapped here."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as opened:
            names = list(opened.keys())
    except SafetensorError as error:
        raise VerifyError(words("it is truncated or damaged ({error})", error=error)) from None
    with open(path, "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()

    def read(entry: dict[str, Any]) -> Array:
        return _map(path, storage(name_of(entry["dtype"])), tuple(entry["shape"]), start + entry["data_offsets"][0])

    return {name: partial(read, header[name]) for name in names}


def _torch(path: str, layout: Layout) -> Tensors:
    try:
        import torch
    except ImportError:
        raise VerifyError(
            words("a .pt file needs torch; install it, or save the tensor as .npy or .safetensors")
        ) from None
    try:
        loaded = torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except Exception as error:
        refused = words("it holds more than tensors, or is damaged, so torch's weights_only loader does not open it")
        damaged = words("it is truncated or damaged, so torch's weights_only loader does not open it")
        raise VerifyError(refused if type(error).__name__ == "UnpicklingError" else damaged) from None
    return _by_name((name, partial(_tensor, each)) for name, each in _items_in(loaded, "", _MAX_NESTING))


def _items_in(thing: Any, name: str, depth: int) -> Iterator[tuple[str, Any]]:
    """A list of plain numbers is one item."""
    is_list = isinstance(thing, list | tuple) and not all(isinstance(each, int | float) for each in thing)
    if depth and (is_list or isinstance(thing, Mapping)):
        for key, item in enumerate(thing) if is_list else thing.items():
            yield from _items_in(item, f"{name}.{key}" if name else str(key), depth - 1)
    elif thing is not None:
        yield name, thing


def _tensor(thing: Any) -> Array:
    if not hasattr(thing, "detach"):
        raise VerifyError(words("it is of type {kind}, and not a tensor", kind=type(thing).__name__))
    return as_array(thing)


_READERS = {".npy": _npy, ".npz": _npz, ".safetensors": _safetensors, ".bin": _raw, ".pt": _torch, ".pth": _torch}
SUFFIXES = tuple(_READERS)


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def open_tensors(path: str, layout: Layout) -> Tensors:
    """Raises `VerifyError`, as does each function that it returns."""

    def read(name: str, reader: Callable[[], Array]) -> Array:
        with _naming(words("`{name}` in {path}", name=name, path=path) if name else path):
            return decoded(reader(), layout.dtype)

    with _naming(path):
        if not os.path.getsize(path) and os.path.isfile(path):
            raise VerifyError(words("it is empty"))
        if not os.path.isfile(path):
            raise VerifyError(words("it is not a regular file"))
        if suffix_of(path) not in _READERS:
            raise VerifyError(words("its name does not end in {suffixes}", suffixes=series(SUFFIXES)))
        tensors = _READERS[suffix_of(path)](path, layout)
        if not tensors:
            raise VerifyError(words("it holds no tensors"))
    return {name: partial(read, name, reader) for name, reader in tensors.items()}
