"""The settings that apply to a file, once flags and config are combined."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from triton_ascend_lint.lint.findings import Severity
from triton_ascend_lint.lint.selection import Selection
from triton_ascend_lint.project.files import glob_matcher, is_within
from triton_ascend_lint.syntax.sizes import Size
from triton_ascend_lint.syntax.source import is_markdown
from triton_ascend_lint.target.platforms import Target


class Settings(NamedTuple):
    #: The folder of the config file, which globs are relative to; None without one.
    root: str | None = None
    selections: tuple[Selection, ...] = ()
    target: Target = Target()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    #: Rule selectors with their new severity; None turns a rule off.
    severity: tuple[tuple[str, Severity | None], ...] = ()
    fail_on: str = "warning"
    baseline: str | None = None
    sizes: tuple[Size, ...] = ()
    #: Only `tal compile` may start it.
    compiler_python: str | None = None
    #: The command that the files are analysed for: `check`, `status` or `compile`.
    task: str = "check"
    #: From `tal compile`'s flags: the dtypes of parameters, and the constants that outrank what a launch passes.
    dtypes: tuple[tuple[str, str], ...] = ()
    forced: tuple[tuple[str, int], ...] = ()

    def covers(self, path: str) -> bool:
        return (not self.include or self._matches(self.include, path)) and not self._matches(self.exclude, path)

    def finds(self, path: str) -> bool:
        """Whether a file is checked when its folder is. Markdown is only if a glob of `include` asks for that kind."""
        is_wanted = not is_markdown(path) or self._matches(tuple(filter(is_markdown, self.include)), path)
        return is_wanted and self.covers(path)

    def ignored_in(self, path: str) -> tuple[str, ...]:
        return tuple(
            each for glob, selectors in self.per_file_ignores if self._matches((glob,), path) for each in selectors
        )

    def _matches(self, globs: tuple[str, ...], path: str) -> bool:
        if not globs or self.root is None:
            return False
        relative = path[len(self.root) :] if is_within(path, self.root) else os.path.splitdrive(path)[1]
        return bool(_matcher(globs)(relative.lstrip(os.sep)))


@lru_cache(maxsize=256)
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool | None]:
    return glob_matcher(globs)
