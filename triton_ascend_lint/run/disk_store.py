"""The cache's files: checksummed JSON in `.tal_cache`.

Anything unreadable, or written by other code, is a miss. A failed write is ignored.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any

from triton_ascend_lint.project.index import digest
from triton_ascend_lint.project.storage import write_atomically
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.version import VERSION

FOLDER = ".tal_cache"
_MAX_BYTES = 256 << 20


@cache
def installed_code() -> str:
    """A digest of tal, Python, libcst and every rule plugin.

    `importlib.metadata` takes longer to import than a warm run takes, so the metadata folders are read directly.
    """
    parts = [VERSION, sys.version, *_stamps(os.path.dirname(os.path.dirname(__file__)))]
    for folder in sys.path:
        with suppress(OSError):
            for name in sorted(os.listdir(folder or ".")):
                if name.endswith((".dist-info", ".egg-info")):
                    parts += _plugin_stamps(os.path.join(folder, name))
    return digest(repr(parts).encode(errors="replace"))


def _plugin_stamps(metadata: str) -> list[str]:
    try:
        with open(os.path.join(metadata, "entry_points.txt"), encoding="utf-8", errors="replace") as file:
            entries = file.read().partition("[tal.rules]")[2].partition("\n[")[0]
    except OSError:
        entries = ""
    if not entries:
        return [metadata] if os.path.basename(metadata).startswith("libcst") else []
    from importlib.util import find_spec

    stamps = [metadata, entries]
    for line in filter(str.strip, entries.splitlines()):
        with suppress(ImportError, ValueError):
            spec = find_spec(line.partition("=")[2].strip().replace(":", ".").partition(".")[0])
            for location in (spec.submodule_search_locations or [spec.origin or ""]) if spec else ():
                stamps += _stamps(location)
    return stamps


def _stamps(path: str) -> list[str]:
    """An editable install changes without a new version."""
    files = [
        os.path.join(folder, name)
        for folder, _, names in os.walk(path)
        if "__pycache__" not in folder
        for name in names
    ]
    statuses = ((each, os.stat(each)) for each in sorted(files) or [path] if os.path.isfile(each))
    return [f"{each} {status.st_mtime_ns} {status.st_size}" for each, status in statuses]


class DiskStore:
    def __init__(self, config_folder: str | None) -> None:
        # Without a config every folder can be a project of its own, and one cache serves them all.
        self._folder = os.environ.get("TAL_CACHE_DIR") or os.path.join(config_folder or os.getcwd(), FOLDER)

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, digest(os.fsencode(name)) + ".json")

    @staticmethod
    def _checksum(name: str, payload: bytes) -> bytes:
        return digest(os.fsencode(installed_code() + name) + payload).encode()

    def get(self, name: str, /) -> Any:
        with suppress(OSError, ValueError, RecursionError):
            checksum, _, payload = read_bytes(self._path(name), _MAX_BYTES).partition(b"\n")
            if checksum == self._checksum(name, payload):
                return json.loads(payload)
        return None

    def __setitem__(self, name: str, content: Any, /) -> None:
        path, payload = self._path(name), json.dumps(content).encode()
        ignore_file = os.path.join(self._folder, ".gitignore")
        with suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            # The checked repository could ship links here that lead anywhere.
            if not os.path.islink(path) and (not os.path.islink(self._folder) or "TAL_CACHE_DIR" in os.environ):
                if not os.path.lexists(ignore_file):
                    write_atomically(ignore_file, b"*\n", durable=False)
                write_atomically(path, self._checksum(name, payload) + b"\n" + payload, durable=False)
