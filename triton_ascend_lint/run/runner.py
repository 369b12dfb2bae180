"""`check`: from paths to findings. The command line, the hook and the editor are all fronts over it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.config.validating import Words
from triton_ascend_lint.errors import UsageError, cannot_read, nearest, suggesting
from triton_ascend_lint.fixes.gathering import gathered
from triton_ascend_lint.lint.findings import CheckResult, FileResult
from triton_ascend_lint.memo import Store
from triton_ascend_lint.project.files import is_within, python_files
from triton_ascend_lint.project.index import Project, default_root, widened
from triton_ascend_lint.project.prefilter import may_matter
from triton_ascend_lint.run.cache import Cache
from triton_ascend_lint.run.disk_store import DiskStore
from triton_ascend_lint.run.job import Job
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.run.unread import notice_of_strings, python_and_unread
from triton_ascend_lint.run.workers import Checker, in_workers, worker_count
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.words import words

PathLike = str | os.PathLike[str]
Progress = Callable[[int, int], None]
#: Gives the cache's store, from the folder of the config file if there is one.
Stores = Callable[[str | None], Store]


def check(
    paths: PathLike | Iterable[PathLike] = ".",
    *,
    sources: Mapping[str, str | bytes] | None = None,
    select: Words | None = None,
    extend_select: Words = (),
    ignore: Words = (),
    chip: Words = (),
    release: Words = (),
    size: Words = (),
    config: PathLike | None = None,
    isolated: bool = False,
    force_exclude: bool = False,
    jobs: int | None = 1,
    cache: bool = False,
    progress: Progress | None = None,
) -> CheckResult:
    """Check files and folders. The options are those of `tal check`.

    `sources` gives the text of files that are unsaved or do not exist. `jobs=None` picks a number of processes.
    `progress` is called with the files done and their total. Raises `UsageError` for a bad path, option or config.
    """
    config_path = os.fspath(config) if config else None
    overrides = Overrides(select, extend_select, ignore, chip, release, config_path, isolated, size)
    run = Run(Configs(overrides), sources or {}, DiskStore if cache else None)
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    result = run.check([os.fspath(each) for each in given], force_exclude, jobs, progress)
    shown = gathered(each for each in result.findings if not each.is_doubtful)
    result.findings = list(map(Places(run.read).for_reader, shown))
    return result


def encoded(text: str | bytes) -> bytes:
    """A BOM makes text read as UTF-8 whatever its coding line says."""
    return text if isinstance(text, bytes) else ("\ufeff" + text.removeprefix("\ufeff")).encode(errors="replace")


class Run:
    def __init__(self, configs: Configs, sources: Mapping[str, str | bytes], stores: Stores | None = None) -> None:
        self.configs = configs
        self._overlays = {os.path.abspath(path): encoded(text) for path, text in sources.items()}
        self._stores = stores
        self._faults: list[str] = []
        self._notices: list[str] = []
        #: The files that the user asked for one by one. Those that a hook or an editor hands over do not count.
        self._named: dict[str, str] = {}
        self._roots: dict[str, str] = {}
        self._widened = lru_cache(maxsize=None)(widened)
        self._projects: dict[str, Project] = {}
        self._caches: dict[str, Cache] = {}

    def check(
        self,
        paths: list[str],
        force_exclude: bool,
        jobs: int | None,
        progress: Progress | None,
        also: Sequence[str] = (),
    ) -> CheckResult:
        """`also` are more files, which nobody named."""
        results: dict[str, FileResult] = {}
        pending, reused = [], False
        for path in [*self.files(paths, force_exclude), *also]:
            try:
                job = self.job(path)
            except OSError as error:
                self._faults.append(cannot_read(path, error))
                continue
            results[path] = FileResult()
            if path in self._named and (notice := notice_of_strings(self._named[path], job.data)):
                self._notices.append(notice)
            if job.unread or may_matter(job.data):
                project, cache = self.project(job.root), self._caches.get(job.root)
                if cache and (cached := cache.get(job, project)):
                    results[path], reused = cached, True
                else:
                    pending.append(job)
        if pending or not reused:
            self._validate(pending, paths)
        for done, (job, result) in enumerate(self._run(pending, jobs), 1):
            result = result._replace(sources=tuple(each[1] for each, _ in result.consulted if each[0] == "digest_of"))
            results[job.path] = result._replace(consulted=())
            if cache := self._caches.get(job.root):
                cache.put(job, self._projects[job.root], result)
            if progress:
                progress(done, len(pending))
        for root, each in self._caches.items():
            each.save_index(self._projects[root])
        return CheckResult(results, list(dict.fromkeys(self._faults)), self._notices)

    def files(self, paths: list[str], force_exclude: bool) -> list[str]:
        found: dict[str, None] = {}
        for given in paths:
            path = os.path.abspath(given)
            if os.path.isdir(path):
                inside = python_files(path, lambda e: self._faults.append(cannot_read(e.filename, e)), markdown=True)
                # An editor's lock file is a dangling link, and a pipe may be called anything.
                regular = (each for each in inside if os.path.isfile(each))
                found.update((each, None) for each in regular if self.configs.for_file(each).finds(each))
            elif path not in self._overlays and not os.path.lexists(path):
                raise UsageError(suggesting(words("no such file or folder: {path}", path=given), _nearest_path(given)))
            elif not force_exclude or self.configs.for_file(path).covers(path):
                found[path] = None
                self._named.update({} if force_exclude else {path: given})
        return sorted(found)

    def job(self, path: str) -> Job:
        """Raises `OSError`."""
        python, unread = python_and_unread(path, self.read(path), path in self._named)
        return Job(path, python, self.configs.for_file(path), self.root_of(path), unread)

    def root_of(self, path: str) -> str:
        if (folder := os.path.dirname(path)) not in self._roots:
            root = self.configs.for_folder(folder).root
            self._roots[folder] = root if root and is_within(path, root) else self._widened(default_root(path))
        return self._roots[folder]

    def read(self, path: str) -> bytes:
        return self._overlays[path] if path in self._overlays else read_bytes(path)

    def project(self, root: str) -> Project:
        if root not in self._projects:
            known = None
            if self._stores:
                self._caches[root] = Cache(root, self._stores(self.configs.for_folder(root).root))
                known = self._caches[root].index
            self._projects[root] = Project(root, self._overlays, known)
        return self._projects[root]

    def _validate(self, pending: list[Job], paths: list[str]) -> None:
        """Loading the rules is slow, and a run that is wholly cached has already had its selectors checked."""
        from triton_ascend_lint.lint import registry
        from triton_ascend_lint.run.judging import rules_for

        places = [os.path.abspath(each) for each in paths or ["."]]
        named = [
            self.configs.for_folder(each) if os.path.isdir(each) else self.configs.for_file(each) for each in places
        ]
        for settings in dict.fromkeys([*named, *(job.settings for job in pending)]):
            rules_for(settings, places[0])
        if faults := registry.load().faults:
            self._faults += faults
            self._caches.clear()

    def _run(self, pending: list[Job], jobs: int | None) -> Iterator[tuple[Job, FileResult]]:
        if (count := worker_count(pending, jobs)) > 1:
            return in_workers(pending, count, self._overlays, self._projects)
        return zip(pending, map(Checker(self.project), pending), strict=True)


def _nearest_path(given: str) -> str:
    folder, name = os.path.split(given.rstrip("/" + os.sep))
    try:
        siblings = os.listdir(folder or ".")
    except (OSError, ValueError):
        return ""
    return os.path.join(folder, near) if (near := nearest(name, siblings)) else ""
