"""Work out which of a repository's kernels are meant for Ascend."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from triton_ascend_lint.project.files import python_files
from triton_ascend_lint.project.prefilter import shows_kernels
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.target.guesses import ASCEND_PATH

# Only at the margin: code that is shared with GPUs imports these under `if` or `try`.
_ASCEND_IMPORT = re.compile(
    rb"^(?:import|from)\s+(?:torch_npu|triton\.(?:language\.extra\.(?:cann|ascend)|backends\.ascend))\b", re.MULTILINE
)
_GPU_CODE = re.compile(rb"torch\.cuda\b|\bis_cuda\b|extra\.(?:cuda|hip)\b|[\"']cuda[\"':]")
_GLOB_SPECIAL = re.compile(r"[*?\[]")


class Survey(NamedTuple):
    #: Globs for the config; none when every file is to be checked.
    include: list[str]
    ascend_files: int
    other_files: int
    #: Whether anything but the absence of GPU code says that the kernels are for Ascend.
    is_certain: bool


def survey(root: str) -> Survey:
    kernels = {}
    for path in python_files(root):
        try:
            data = read_bytes(path)
        except OSError:
            continue
        if shows_kernels(path, data):
            kernels[os.path.relpath(path, root).replace(os.sep, "/")] = data
    globs = {path: glob for path, data in kernels.items() if (glob := _ascend_glob(path, data))}
    others = [data for path, data in kernels.items() if path not in globs]
    has_ascend_folder = any(each.endswith("/**") for each in globs.values())
    is_for_ascend = bool(ASCEND_PATH.search(os.path.basename(root)))
    if globs and others and (has_ascend_folder or (not is_for_ascend and any(map(_GPU_CODE.search, others)))):
        return Survey(sorted(set(globs.values())), len(globs), len(others), is_certain=True)
    return Survey([], len(kernels), 0, is_certain=bool(globs) or is_for_ascend)


def _ascend_glob(path: str, data: bytes) -> str | None:
    """A glob that also covers kernels which are added later by the same convention."""
    *folders, name = (_GLOB_SPECIAL.sub(r"[\g<0>]", part) for part in path.split("/"))
    if folder := next(filter(ASCEND_PATH.search, folders), None):
        return f"**/{folder}/**"
    if ASCEND_PATH.search(name):
        return f"**/{name}"
    return "/" + "/".join([*folders, name]) if _ASCEND_IMPORT.search(data) else None
