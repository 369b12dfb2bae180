"""Turn a config's table into settings, or say what is wrong with it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.config.stated import program_at, sizes_in_table
from triton_ascend_lint.errors import UsageError, language_named, message_in, nearest, one_of, suggesting
from triton_ascend_lint.lint.findings import Severity
from triton_ascend_lint.lint.selection import Selection
from triton_ascend_lint.project.files import is_valid_glob
from triton_ascend_lint.target.platforms import CHIPS, Target, chip_named
from triton_ascend_lint.target.release import RELEASES, Release, release_named
from triton_ascend_lint.translation import ENGLISH
from triton_ascend_lint.words import series, together, words

FAIL_ON = ("error", "warning", "hint", "never")
KEYS = (
    *("select", "extend-select", "ignore", "include", "exclude", "per-file-ignores", "severity"),
    *("chip", "release", "fail-on", "baseline", "all-blocks-parallel", "sizes", "compiler-python", "language"),
)
Words = str | Iterable[str]


def split_words(given: Words) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else given
    return tuple(word.strip() for each in listed for word in each.replace("，", ",").split(",") if word.strip())


def retargeted(target: Target, chips: tuple[str, ...], releases: tuple[str, ...]) -> Target:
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


def settings_from(table: dict[str, Any], path: str) -> Settings:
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
        retargeted(target, listed("chip"), listed("release")),
        globs("include"),
        globs("exclude"),
        tuple((_glob(glob), split_words(_strings(rules, glob))) for glob, rules in ignores.items()),
        tuple((rule, _severity(_typed(severities, rule, "", words("a string")))) for rule in severities),
        one_of(_typed(table, "fail-on", "warning", words("a string")), FAIL_ON, words("`fail-on` level")),
        os.path.normpath(os.path.join(root, baseline.replace("\\", "/"))) if baseline else None,
        sizes_in_table(_typed(table, "sizes", dict[str, Any](), words("a table of names"))),
        program_at(root, _typed(table, "compiler-python", "", words("a path"))),
    )


def _typed(table: dict[str, Any], key: str, default: Any, expected: str) -> Any:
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
