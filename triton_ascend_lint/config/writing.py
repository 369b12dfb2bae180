"""Add settings to a config file, and keep every byte that it has."""

from __future__ import annotations

import codecs
import contextlib
import os
from typing import NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from triton_ascend_lint.config.finding import CONFIG_FILES, read_table
from triton_ascend_lint.config.toml import parse_toml
from triton_ascend_lint.errors import UsageError
from triton_ascend_lint.project.storage import settings_text
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.words import words

Values = dict[str, str | list[str]]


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
        before, added = read_bytes(path), tomlkit.dumps({"tool": {"tal": values}})
        gap = "" if not before else "\n" if before.endswith(b"\n") else "\n\n"
        content = before + _like(before, gap + added)
        if _settings_in(content, path) == values:
            return ConfigChange(path, added, content)
    added = tomlkit.dumps(values)
    return ConfigChange(os.path.join(folder, "tal.toml"), added, added.encode())


def with_new_keys(path: str, values: Values) -> ConfigChange:
    """The keys must not be set yet."""
    before, added = read_bytes(path), tomlkit.dumps(values)
    body = before.removeprefix(codecs.BOM_UTF8)
    content = before
    with contextlib.suppress(TOMLKitError):
        # Bytes that are not UTF-8, as in a GBK comment, come back as they were.
        document = tomlkit.parse(body.decode(errors="surrogateescape"))
        document.get("tool", {}).get("tal", document).update(values)
        content = before.removesuffix(body) + _like(before, document.as_string())
    kept = iter(content)
    if _settings_in(content, path) != {**(read_table(path) or {}), **values} or not all(
        each in kept for each in before
    ):
        raise UsageError(
            words(
                "cannot add to the settings in {path}; write `{strip}` there yourself", path=path, strip=added.strip()
            )
        )
    return ConfigChange(path, added, content)


def _like(before: bytes, text: str) -> bytes:
    """tomlkit ends the lines that it adds with LF, whatever the file uses."""
    if before.count(b"\r\n") == before.count(b"\n") > 0:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    return text.encode(errors="surrogateescape")


def _settings_in(content: bytes, path: str) -> object:
    try:
        document = parse_toml(settings_text(content), path)
    except UsageError:
        return None
    return document.get("tool", {}).get("tal", document)
