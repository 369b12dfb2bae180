"""Find and read `[tool.tal]`, `tal.toml` and `.tal.toml`."""

from __future__ import annotations

import os
from typing import Any

from triton_ascend_lint.budget import MAX_FILE_BYTES
from triton_ascend_lint.config.toml import parse_toml
from triton_ascend_lint.errors import UsageError, reason_of
from triton_ascend_lint.project.files import ancestors
from triton_ascend_lint.project.storage import settings_text
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.translation import language_of
from triton_ascend_lint.words import words

CONFIG_FILES = (".tal.toml", "tal.toml", "pyproject.toml")


def read_table(path: str) -> dict[str, Any] | None:
    """tal's settings in a file; None for a `pyproject.toml` that has none."""
    try:
        data = read_bytes(path)
    except OSError as error:
        raise UsageError(words("cannot read the config {path}: {reason}", path=path, reason=reason_of(error))) from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(words("{path}: larger than the limit of {limit} MiB", path=path, limit=MAX_FILE_BYTES >> 20))
    text, is_pyproject = settings_text(data), os.path.basename(path) == "pyproject.toml"
    # Another tool's broken file is not tal's to report.
    if is_pyproject and "tool.tal" not in text.replace(" ", "").replace('"', "") and "[tool]" not in text:
        return None
    document = parse_toml(text, path)
    tools = document.get("tool")
    table = tools.get("tal") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise UsageError(words("{path}: `tool.tal` must be a table", path=path))
    return table if table is not None or is_pyproject else document


def table_in(folder: str) -> tuple[dict[str, Any], str] | None:
    paths = filter(os.path.isfile, (os.path.join(folder, name) for name in CONFIG_FILES))
    return next(((table, path) for path in paths if (table := read_table(path)) is not None), None)


def language_at(place: str, config: str | None) -> str | None:
    """Of the given config, or else the nearest. A broken one has none, and is reported when its settings are read."""
    try:
        nearest_tables = (found[0] for each in ancestors(place) if (found := table_in(each)))
        table = read_table(config) if config else next(nearest_tables, None)
    except UsageError:
        return None
    return language_of(str((table or {}).get("language", "")))
