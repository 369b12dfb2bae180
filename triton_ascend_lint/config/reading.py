"""Find and read `[tool.tal]`, `tal.toml` and `.tal.toml`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from triton_ascend_lint.budget import MAX_FILE_BYTES
from triton_ascend_lint.config.pin_search import PinSearch
from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.config.stated import dtype_from, program_at, sizes_from, sizes_in_table
from triton_ascend_lint.config.toml import parse_toml
from triton_ascend_lint.errors import UsageError, language_named, message_in, nearest, one_of, reason_of, suggesting
from triton_ascend_lint.lint.findings import Severity
from triton_ascend_lint.lint.selection import Selection
from triton_ascend_lint.project.files import ancestors, is_valid_glob
from triton_ascend_lint.project.storage import settings_text
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.target.platforms import CHIPS, Target, chip_named
from triton_ascend_lint.target.release import RELEASES, Release, release_named
from triton_ascend_lint.translation import ENGLISH, language_of
from triton_ascend_lint.words import named_releases, series, together, words

CONFIG_FILES = (".tal.toml", "tal.toml", "pyproject.toml")
FAIL_ON = ("error", "warning", "hint", "never")
KEYS = (
    *("select", "extend-select", "ignore", "include", "exclude", "per-file-ignores", "severity"),
    *("chip", "release", "fail-on", "baseline", "all-blocks-parallel", "sizes", "compiler-python", "language"),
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
    size: Words = ()
    dtype: Words = ()
    task: str = "check"


def split_words(given: Words) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else given
    return tuple(word.strip() for each in listed for word in each.replace("，", ",").split(",") if word.strip())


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


def _table_in(folder: str) -> tuple[dict[str, Any], str] | None:
    paths = filter(os.path.isfile, (os.path.join(folder, name) for name in CONFIG_FILES))
    return next(((table, path) for path in paths if (table := read_table(path)) is not None), None)


def language_at(place: str, config: str | None) -> str | None:
    """Of the given config, or else the nearest. A broken one has none, and is reported when its settings are read."""
    try:
        nearest_tables = (found[0] for each in ancestors(place) if (found := _table_in(each)))
        table = read_table(config) if config else next(nearest_tables, None)
    except UsageError:
        return None
    return language_of(str((table or {}).get("language", "")))


class Configs:
    """The settings for each folder, from the nearest config file at or above it."""

    def __init__(self, overrides: Overrides) -> None:
        self._overrides = overrides
        select = None if overrides.select is None else split_words(overrides.select)
        self._selection = Selection(select, split_words(overrides.extend_select), split_words(overrides.ignore))
        self._sizes = sizes_from(split_words(overrides.size), "--size")
        self._dtypes = tuple(map(dtype_from, split_words(overrides.dtype)))
        self.pins = PinSearch()
        self._nearest: dict[str, Settings] = {}
        self._settings: dict[str, Settings] = {}
        self._given: Settings | None = Settings() if overrides.isolated else None
        _retarget(Target(), split_words(overrides.chip), split_words(overrides.release))
        if overrides.config and not overrides.isolated:
            path = os.path.abspath(overrides.config)
            self._given = _settings(read_table(path) or {}, path)

    def for_folder(self, folder: str) -> Settings:
        if folder not in self._settings:
            settings, overrides = self._given or self._find(folder), self._overrides
            target = _retarget(settings.target, split_words(overrides.chip), split_words(overrides.release))
            if not target.release_chosen and not overrides.isolated and (pin := self.pins.nearest(folder)):
                target = target._replace(releases=pin.releases, release_chosen=True)
            self._settings[folder] = settings._replace(
                target=target,
                selections=(*settings.selections, self._selection),
                sizes=tuple({each.name: each for each in (*settings.sizes, *self._sizes)}.values()),
                task=overrides.task,
                dtypes=self._dtypes,
                forced=tuple((each.name, each.exactly) for each in self._sizes if each.exactly is not None),
            )
        return self._settings[folder]

    def for_file(self, path: str) -> Settings:
        return self.for_folder(os.path.dirname(path))

    def language(self, folder: str) -> str | None:
        """The config's. It is not among the `Settings`, since no result may depend on it."""
        return None if self._overrides.isolated else language_at(folder, self._overrides.config)

    def release_notice(self, folder: str) -> str:
        """What a user should know of how the releases for a folder were chosen; often nothing."""
        target, overrides = self.for_folder(folder).target, self._overrides
        used = named_releases(each.name for each in target.releases)
        if not target.release_chosen:
            return words(
                "No triton-ascend pin was found, so {used} were checked. `--release` or the config names yours.",
                used=used,
            )
        pin = None if overrides.isolated or split_words(overrides.release) else self.pins.nearest(folder)
        if pin is None:
            return ""
        pinned = words("{path} pins triton-ascend{pin}", path=os.path.relpath(pin.path), pin=pin.text)
        if (self._given or self._find(folder)).target.release_chosen:
            return (
                ""
                if set(target.releases) <= set(pin.releases)
                else words("{pinned}, but the config selects {used}.", pinned=pinned, used=used)
            )
        return (
            ""
            if pin.is_known
            else words("{pinned}, which this tal does not know. It used the nearest: {used}.", pinned=pinned, used=used)
        )

    def _find(self, folder: str) -> Settings:
        if folder not in self._nearest:
            found = _settings(*table) if (table := _table_in(folder)) else None
            parent = os.path.dirname(folder)
            self._nearest[folder] = found or (self._find(parent) if parent != folder else Settings())
        return self._nearest[folder]


def _retarget(target: Target, chips: tuple[str, ...], releases: tuple[str, ...]) -> Target:
    if chips:
        named = set(map(chip_named, chips))
        target = target._replace(chips=tuple(each for each in CHIPS.values() if each in named), chip_chosen=True)
    if releases:
        chosen = set(map(_release, releases))
        target = target._replace(releases=tuple(r for r in RELEASES.values() if r in chosen), release_chosen=True)
    return target


def _release(word: str) -> Release:
    if release := release_named(word.lower()):
        return release
    raise UsageError(
        words(
            "unknown release `{word}`; the choices are {releases} and head, which is the newest",
            word=word,
            releases=series(RELEASES),
        )
    )


def _settings(table: dict[str, Any], path: str) -> Settings:
    try:
        return _read_settings(table, os.path.dirname(path), f"{path}: ")
    except UsageError as error:
        raise UsageError(together(f"{path}: ", message_in(error))) from None


def _read_settings(table: dict[str, Any], root: str, origin: str) -> Settings:
    for key in table:
        if key not in KEYS:
            listed_keys = words("the keys are {names}", names=series(KEYS))
            raise UsageError(suggesting(words("unknown key `{key}`", key=key), nearest(key, KEYS), listed_keys))
    language_named(_typed(table, "language", ENGLISH, words("a string")))

    def listed(key: str) -> tuple[str, ...]:
        return split_words(_strings(table.get(key, []), key))

    def globs(key: str) -> tuple[str, ...]:
        return tuple(map(_glob, _strings(table.get(key, []), key)))

    selection = Selection(
        listed("select") if "select" in table else None, listed("extend-select"), listed("ignore"), origin
    )
    target = Target(all_blocks_parallel=_typed(table, "all-blocks-parallel", False, words("true or false")))
    ignores = _typed(table, "per-file-ignores", dict[str, Any](), words("a table of globs"))
    severities = _typed(table, "severity", dict[str, Any](), words("a table of rules"))
    baseline = _typed(table, "baseline", "", words("a path"))
    return Settings(
        root,
        (selection,),
        _retarget(target, listed("chip"), listed("release")),
        globs("include"),
        globs("exclude"),
        tuple((_glob(glob), split_words(_strings(rules, glob))) for glob, rules in ignores.items()),
        tuple((rule, _severity(_typed(severities, rule, "", words("a string")))) for rule in severities),
        one_of(_typed(table, "fail-on", "warning", words("a string")), FAIL_ON, words("`fail-on` level")),
        os.path.normpath(os.path.join(root, baseline.replace("\\", "/"))) if baseline else None,
        sizes_in_table(_typed(table, "sizes", dict[str, Any](), words("a table of names"))),
        program_at(root, _typed(table, "compiler-python", "", words("a path"))),
    )


def _typed(table: dict[str, Any], key: str, default: Any, expected: Words) -> Any:
    value = table.get(key, default)
    if not isinstance(value, type(default)):
        raise UsageError(words("`{key}` must be {expected}", key=key, expected=expected))
    return value


def _strings(value: object, key: str) -> list[str]:
    """`chip = 950` and `release = 3.5` are TOML numbers."""
    items = value if isinstance(value, list) else [value]
    if not all(type(each) is str or (type(each) in (int, float) and key in ("chip", "release")) for each in items):
        raise UsageError(words("`{key}` must be a string or a list of strings", key=key))
    return [str(each) for each in items]


def _glob(written: str) -> str:
    glob = written.strip().replace("\\", "/")
    glob = glob[1:] if glob.startswith("./") else glob
    if not is_valid_glob(glob):
        raise UsageError(words("`{written}` is not a valid glob", written=written))
    return "**" if glob in (".", "/") else glob


def _severity(word: str) -> Severity | None:
    level = one_of(word, [*(each.value for each in Severity), "off"], words("severity"))
    return None if level == "off" else Severity(level)
