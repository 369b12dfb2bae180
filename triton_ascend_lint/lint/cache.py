"""Keep results and the project index between runs, as checksummed JSON in `.tal_cache`.

A result is reused while the file, the settings, the installed code, and every answer that analysis got from the
project are the same. Anything unreadable is a miss, and a failed write is ignored.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any

from triton_ascend_lint.host.project import IndexEntries, Project, digest
from triton_ascend_lint.lint.findings import FileResult, Finding
from triton_ascend_lint.lint.settings import Settings
from triton_ascend_lint.lint.storage import write_atomically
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


class Cache:
    def __init__(self, root: str) -> None:
        shared = os.environ.get("TAL_CACHE_DIR")
        self._top = shared or os.path.join(root, FOLDER)
        self._root = root
        self._index: IndexEntries = self._read("index") or {}

    def index(self) -> IndexEntries:
        return self._index

    def save_index(self, project: Project) -> None:
        if project.is_indexed and project.entries != self._index:
            self._write("index", project.entries)

    def get(self, path: str, data: bytes, settings: Settings, project: Project) -> FileResult | None:
        stored = self._read(path)
        if not stored or stored["key"] != self._key(data, settings):
            return None
        unchanged = stored["project"] is not None and stored["project"] == project.fingerprint
        for question, answer in stored["consulted"]:
            if not (unchanged and question[0] == "users") and project.answer(*question) != answer:
                return None
        return FileResult(tuple(map(Finding.from_fields, stored["findings"])), stored["kernels"])

    def put(self, path: str, data: bytes, settings: Settings, project: Project, result: FileResult) -> None:
        if not result.faults:
            searched = any(question[0] == "users" for question, _ in result.consulted)
            fingerprint = project.fingerprint if searched else None
            self._write(path, {"key": self._key(data, settings), "project": fingerprint, **result._asdict()})

    @staticmethod
    def _key(data: bytes, settings: Settings) -> str:
        return digest(data) + digest(repr(settings).encode(errors="replace"))

    def _path(self, name: str) -> str:
        return os.path.join(self._top, digest(os.fsencode(f"{self._root}\n{name}")) + ".json")

    def _checksum(self, name: str, payload: bytes) -> bytes:
        return digest(os.fsencode(installed_code() + name) + payload).encode()

    def _read(self, name: str) -> Any:
        path = self._path(name)
        with suppress(OSError, ValueError):
            if os.path.isfile(path):
                with open(path, "rb") as file:
                    checksum, _, payload = file.read(_MAX_BYTES).partition(b"\n")
                if checksum == self._checksum(name, payload):
                    return json.loads(payload)
        return None

    def _write(self, name: str, content: object) -> None:
        path, payload = self._path(name), json.dumps(content).encode()
        ignore_file = os.path.join(self._top, ".gitignore")
        with suppress(OSError):
            os.makedirs(self._top, exist_ok=True)
            # The checked repository could ship links here that lead anywhere.
            if not os.path.islink(path) and (not os.path.islink(self._top) or "TAL_CACHE_DIR" in os.environ):
                if not os.path.lexists(ignore_file):
                    write_atomically(ignore_file, b"*\n", durable=False)
                write_atomically(path, self._checksum(name, payload) + b"\n" + payload, durable=False)
