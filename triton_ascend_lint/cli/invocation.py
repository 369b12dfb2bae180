"""The files and settings that the flags of `tal check` name."""

from __future__ import annotations

import os
import sys
from typing import Any, NamedTuple

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.errors import UsageError
from triton_ascend_lint.lint.findings import CheckResult
from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.run.disk_store import DiskStore
from triton_ascend_lint.run.runner import Run, Stores
from triton_ascend_lint.syntax.source import read_bytes, size_limit
from triton_ascend_lint.words import words


class Flags(NamedTuple):
    paths: tuple[str, ...]
    select: tuple[str, ...]
    extend_select: tuple[str, ...]
    ignore: tuple[str, ...]
    chip: tuple[str, ...]
    release: tuple[str, ...]
    size: tuple[str, ...]
    form: str
    min_severity: str
    fail_on: str | None
    fix: bool
    unsafe_fixes: bool
    diff: bool
    baseline: str | None
    write_baseline: str | None
    statistics: bool
    config: str | None
    isolated: bool
    force_exclude: bool
    follow_launches: bool
    stdin_filename: str | None
    jobs: int | None
    no_cache: bool


class Invocation:
    """The files and settings that the flags name."""

    def __init__(self, flags: Flags) -> None:
        self.flags = flags
        selection = (flags.select or None, flags.extend_select, flags.ignore)
        self.configs = Configs(
            Overrides(*selection, flags.chip, flags.release, flags.config, flags.isolated, flags.size)
        )
        self.paths = [each for each in flags.paths if each != "-"] or ["."]
        # Fixing checks files several times, with or without a cache on disk.
        self._memory: dict[str, Any] = {}
        #: The text of standard input, under the path that it stands for.
        self.stdin: dict[str, bytes] = {}
        if "-" in flags.paths or flags.stdin_filename:
            name = flags.stdin_filename or "-"
            if not {"-", name}.issuperset(flags.paths):
                raise UsageError(words("standard input cannot be checked together with other paths"))
            if sys.stdin is None:
                raise UsageError(words("standard input is closed"))
            self.stdin = {os.path.abspath(name): sys.stdin.buffer.read(size_limit(name) + 1)}
            self.paths = [*self.stdin]

    def read(self, path: str) -> bytes:
        return self.stdin[path] if path in self.stdin else read_bytes(path)

    def check(self, sources: dict[str, bytes] | None = None, paths: list[str] | None = None) -> CheckResult:
        """`sources` stand in for files."""
        flags = self.flags
        stores: Stores = (lambda _: self._memory) if flags.no_cache else DiskStore
        run = Run(self.configs, {**self.stdin, **(sources or {})}, stores)
        with terminal.progress_bar(words("files")) as progress:
            if flags.follow_launches and not paths:
                from triton_ascend_lint.run.following import check_following

                return check_following(run, self.paths, flags.force_exclude, flags.jobs, progress)
            return run.check(paths or self.paths, flags.force_exclude, flags.jobs, progress)


def status_of(faults: list[str], failed: bool) -> int:
    """Also tells the user of each fault."""
    for fault in dict.fromkeys(faults):
        terminal.complain(fault)
    return 2 if faults else int(failed)


def tell_of_releases(configs: Configs, result: CheckResult) -> None:
    folders = dict.fromkeys(map(os.path.dirname, result.files_with_kernels))
    terminal.tell(*map(visible, filter(None, dict.fromkeys(map(configs.release_notice, folders)))))
