"""The settings of each folder: the flags, over its config, over its pin."""

from __future__ import annotations

import os
from typing import NamedTuple

from triton_ascend_lint.config.finding import language_at, read_table, table_in
from triton_ascend_lint.config.pin_search import PinSearch
from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.config.stated import dtype_from, sizes_from
from triton_ascend_lint.config.validating import Words, retargeted, settings_from, split_words
from triton_ascend_lint.lint.selection import Selection
from triton_ascend_lint.target.platforms import Target
from triton_ascend_lint.words import named_releases, words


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
        retargeted(Target(), split_words(overrides.chip), split_words(overrides.release))
        if overrides.config and not overrides.isolated:
            path = os.path.abspath(overrides.config)
            self._given = settings_from(read_table(path) or {}, path)

    def for_folder(self, folder: str) -> Settings:
        if folder not in self._settings:
            settings, overrides = self._given or self._find(folder), self._overrides
            target = retargeted(settings.target, split_words(overrides.chip), split_words(overrides.release))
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
            found = settings_from(*table) if (table := table_in(folder)) else None
            parent = os.path.dirname(folder)
            self._nearest[folder] = found or (self._find(parent) if parent != folder else Settings())
        return self._nearest[folder]
