"""Find the cases of a batch: the files of each folder, matched by their path without the suffix."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from triton_ascend_lint.errors import cannot_read
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.verify.files import SUFFIXES, suffix_of
from triton_ascend_lint.words import series, words

#: macOS puts such a file, with no tensor in it, beside each one that it copies.
_APPLE_DOUBLE = "._"


def match_folders(folders: Sequence[str]) -> tuple[dict[str, list[str | None]], list[str]]:
    """From each name to its file in each folder; and the files that tal has no reader for."""
    strays: list[str] = []
    listings = [_listing(each, strays) for each in folders]
    names = sorted({name for each in listings for name in each})
    return {name: [each.get(name) for each in listings] for name in names}, strays


def _listing(folder: str, strays: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    unread = []
    for path in _files(folder, frozenset()):
        parts = os.path.relpath(path, folder).split(os.sep)
        name = os.path.splitext("/".join(parts))[0]
        if suffix_of(path) in SUFFIXES and not parts[-1].startswith(_APPLE_DOUBLE):
            if found.setdefault(name, path) != path:
                raise VerifyError(
                    words("{one} and {other} are the same case; keep one of them", one=found[name], other=path)
                )
        elif not any(each.startswith(".") for each in parts):
            unread.append(path)
    if not found:
        problem = words("the folder {folder} holds no {suffixes} file", folder=folder, suffixes=series(SUFFIXES))
        raise VerifyError(
            words("{problem}, only others such as {path}", problem=problem, path=unread[0]) if unread else problem
        )
    strays += unread
    return found


def _files(folder: str, inside: frozenset[str]) -> Iterator[str]:
    """Links are followed. One that leads back to a folder on the way here holds nothing new."""
    if (real := os.path.realpath(folder)) in inside:
        return
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        raise VerifyError(cannot_read(folder, error)) from None
    for path in (os.path.join(folder, each) for each in names):
        yield from _files(path, inside | {real}) if os.path.isdir(path) else [path]
