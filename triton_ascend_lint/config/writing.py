"""Add settings to a config file, and keep every byte that it has."""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

from triton_ascend_lint.config.reading import CONFIG_FILES, parse_toml, read_table
from triton_ascend_lint.errors import UsageError
from triton_ascend_lint.syntax.source import decode_leniently, read_bytes

Values = dict[str, str | list[str]]
_HEADER = re.compile(rb"^[ \t]*\[[ \t]*tool[ \t]*\.[ \t]*tal[ \t]*\][^\r\n]*(?:\r\n|\n)", re.MULTILINE)
_BYTE_ORDER_MARK = re.compile(rb"(?:\xef\xbb\xbf)?")


class ConfigChange(NamedTuple):
    path: str
    added: str
    content: bytes


def existing_config(folder: str) -> str | None:
    paths = (os.path.join(folder, name) for name in CONFIG_FILES)
    return next((path for path in paths if os.path.isfile(path) and read_table(path) is not None), None)


def new_config(folder: str, values: Values) -> ConfigChange:
    """At the end of `pyproject.toml` where it can take a new table, and else in `tal.toml`."""
    path = os.path.join(folder, "pyproject.toml")
    if os.path.isfile(path):
        before, added = read_bytes(path), "[tool.tal]\n" + _toml(values)
        gap = "" if not before else "\n" if before.endswith(b"\n") else "\n\n"
        content = before + _like(before, gap + added)
        if _settings_in(content, path) == values:
            return ConfigChange(path, added, content)
    added = _toml(values)
    return ConfigChange(os.path.join(folder, "tal.toml"), added, added.encode())


def with_new_keys(path: str, values: Values) -> ConfigChange:
    """The keys must not be set yet."""
    before, added = read_bytes(path), _toml(values)
    start = _HEADER.search(before) or _BYTE_ORDER_MARK.match(before)
    assert start
    content = before[: start.end()] + _like(before, added) + before[start.end() :]
    if _settings_in(content, path) != {**(read_table(path) or {}), **values}:
        raise UsageError(f"cannot add to the settings in {path}; write `{added.strip()}` there yourself")
    return ConfigChange(path, added, content)


def _toml(values: Values) -> str:
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())


def _like(before: bytes, text: str) -> bytes:
    return text.replace("\n", "\r\n" if b"\r\n" in before else "\n").encode(errors="replace")


def _settings_in(content: bytes, path: str) -> object:
    try:
        document = parse_toml(decode_leniently(content), path)
    except UsageError:
        return None
    return document.get("tool", {}).get("tal", document)
