"""Find and read `[tool.tal]`, `tal.toml` and `.tal.toml`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

from triton_ascend_lint.budget import MAX_FILE_BYTES
from triton_ascend_lint.config.pins import pinned_release
from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.errors import UsageError, did_you_mean, one_of
from triton_ascend_lint.lint.findings import Severity
from triton_ascend_lint.lint.selection import Selection
from triton_ascend_lint.project.files import is_valid_glob
from triton_ascend_lint.project.storage import settings_text
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.target.platforms import CHIP_SPELLINGS, CHIPS, RELEASE_SPELLINGS, RELEASES, Target

CONFIG_FILES = (".tal.toml", "tal.toml", "pyproject.toml")
FAIL_ON = ("error", "warning", "hint", "never")
KEYS = (
    *("select", "extend-select", "ignore", "include", "exclude", "per-file-ignores", "severity"),
    *("chip", "release", "fail-on", "baseline", "all-blocks-parallel"),
)
Words = str | Iterable[str]


class Overrides(NamedTuple):
    """What the command line, or a caller of `check`, sets over any config file."""

    select: Words | None = None
    extend_select: Words = ()
    ignore: Words = ()
    chip: Words = ()
    release: Words = ()
    config: str | None = None
    isolated: bool = False


def words(given: Words) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else given
    return tuple(word.strip() for each in listed for word in each.replace("，", ",").split(",") if word.strip())


def parse_toml(text: str, path: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}{_toml_advice(text, str(error))}") from None


def _toml_advice(text: str, error: str) -> str:
    place = re.search(r"line (\d+), column (\d+)", error)
    line = "".join(re.split(r"\r\n|\r|\n", text)[int(place[1]) - 1 :][:1]) if place else ""
    if place and not (character := line[int(place[2]) - 1 :][:1]).isascii():
        return f"; `{character}` (U+{ord(character):04X}) only looks like the ASCII character that belongs there"
    return "; in a glob write `/`, or use single quotes" if "\\" in error or "hex" in error else ""


def read_table(path: str) -> dict[str, Any] | None:
    """tal's settings in a file; None for a `pyproject.toml` that has none."""
    try:
        data = read_bytes(path)
    except OSError as error:
        raise UsageError(f"cannot read the config {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    text, is_pyproject = settings_text(data), os.path.basename(path) == "pyproject.toml"
    # Another tool's broken file is not tal's to report.
    if is_pyproject and "tool.tal" not in text.replace(" ", "").replace('"', "") and "[tool]" not in text:
        return None
    document = parse_toml(text, path)
    tools = document.get("tool")
    table = tools.get("tal") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise UsageError(f"{path}: `tool.tal` must be a table")
    return table if table is not None or is_pyproject else document


class Configs:
    """The settings for each folder, from the nearest config file at or above it."""

    def __init__(self, overrides: Overrides) -> None:
        self._overrides = overrides
        select = None if overrides.select is None else words(overrides.select)
        self._selection = Selection(select, words(overrides.extend_select), words(overrides.ignore))
        self._nearest: dict[str, Settings] = {}
        self._settings: dict[str, Settings] = {}
        self._given: Settings | None = Settings() if overrides.isolated else None
        _retarget(Target(), words(overrides.chip), words(overrides.release))
        if overrides.config and not overrides.isolated:
            path = os.path.abspath(overrides.config)
            self._given = _settings(read_table(path) or {}, path)

    def for_folder(self, folder: str) -> Settings:
        if folder not in self._settings:
            settings, overrides = self._given or self._find(folder), self._overrides
            target = _retarget(settings.target, words(overrides.chip), words(overrides.release))
            if not target.release_chosen and not overrides.isolated and (pinned := pinned_release(folder)):
                target = _retarget(target, (), (pinned,))
            self._settings[folder] = settings._replace(
                target=target, selections=(*settings.selections, self._selection)
            )
        return self._settings[folder]

    def for_file(self, path: str) -> Settings:
        return self.for_folder(os.path.dirname(path))

    def _find(self, folder: str) -> Settings:
        if folder not in self._nearest:
            paths = (os.path.join(folder, name) for name in CONFIG_FILES)
            tables = ((read_table(path), path) for path in paths if os.path.isfile(path))
            found = next((_settings(table, path) for table, path in tables if table is not None), None)
            parent = os.path.dirname(folder)
            self._nearest[folder] = found or (self._find(parent) if parent != folder else Settings())
        return self._nearest[folder]


def _retarget(target: Target, chips: tuple[str, ...], releases: tuple[str, ...]) -> Target:
    if chips:
        names = {CHIP_SPELLINGS[one_of(each, CHIP_SPELLINGS, "chip")] for each in chips}
        target = target._replace(chips=tuple(chip for chip in CHIPS.values() if chip.name in names))
    if releases:
        names = {RELEASE_SPELLINGS[one_of(each, RELEASE_SPELLINGS, "release")] for each in releases}
        target = target._replace(releases=tuple(r for r in RELEASES.values() if r.name in names), release_chosen=True)
    return target


def _settings(table: dict[str, Any], path: str) -> Settings:
    try:
        return _read_settings(table, os.path.dirname(path), f"{path}: ")
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _read_settings(table: dict[str, Any], root: str, origin: str) -> Settings:
    for key in table:
        if key not in KEYS:
            raise UsageError(f"unknown key `{key}`{did_you_mean(key, KEYS) or '; the keys are ' + ', '.join(KEYS)}")

    def listed(key: str) -> tuple[str, ...]:
        return words(_strings(table.get(key, []), key))

    def globs(key: str) -> tuple[str, ...]:
        return tuple(map(_glob, _strings(table.get(key, []), key)))

    selection = Selection(
        listed("select") if "select" in table else None, listed("extend-select"), listed("ignore"), origin
    )
    target = Target(all_blocks_parallel=_typed(table, "all-blocks-parallel", False, "true or false"))
    ignores = _typed(table, "per-file-ignores", dict[str, Any](), "a table of globs")
    severities = _typed(table, "severity", dict[str, Any](), "a table of rules")
    baseline = _typed(table, "baseline", "", "a path")
    return Settings(
        root,
        (selection,),
        _retarget(target, listed("chip"), listed("release")),
        globs("include"),
        globs("exclude"),
        tuple((_glob(glob), words(_strings(rules, glob))) for glob, rules in ignores.items()),
        tuple((rule, _severity(_typed(severities, rule, "", "a string"))) for rule in severities),
        one_of(_typed(table, "fail-on", "warning", "a string"), FAIL_ON, "`fail-on` level"),
        os.path.normpath(os.path.join(root, baseline.replace("\\", "/"))) if baseline else None,
    )


def _typed(table: dict[str, Any], key: str, default: Any, expected: str) -> Any:
    value = table.get(key, default)
    if not isinstance(value, type(default)):
        raise UsageError(f"`{key}` must be {expected}")
    return value


def _strings(value: object, key: str) -> list[str]:
    """`chip = 950` and `release = 3.5` are TOML numbers."""
    items = value if isinstance(value, list) else [value]
    if not all(type(each) is str or (type(each) in (int, float) and key in ("chip", "release")) for each in items):
        raise UsageError(f"`{key}` must be a string or a list of strings")
    return ["910_95" if each == 91095 else str(each) for each in items]


def _glob(written: str) -> str:
    glob = written.strip().replace("\\", "/")
    glob = glob[1:] if glob.startswith("./") else glob
    if not is_valid_glob(glob):
        raise UsageError(f"`{written}` is not a valid glob")
    return "**" if glob in (".", "/") else glob


def _severity(word: str) -> Severity | None:
    level = one_of(word, [*(each.value for each in Severity), "off"], "severity")
    return None if level == "off" else Severity(level)
