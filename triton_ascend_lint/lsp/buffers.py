"""What tal finds in the editor's open files. Nothing here knows the protocol, and only one thread may use it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.errors import UsageError, message_in
from triton_ascend_lint.fixes.applying import fix_files, is_fixable
from triton_ascend_lint.lint import registry
from triton_ascend_lint.lint.findings import CheckResult, Finding
from triton_ascend_lint.lsp.line_map import LineMap
from triton_ascend_lint.lsp.live_file import Analysed, LiveFile
from triton_ascend_lint.project.files import is_within
from triton_ascend_lint.project.index import IndexEntries, Project
from triton_ascend_lint.project.prefilter import may_matter
from triton_ascend_lint.run import analyse, judging
from triton_ascend_lint.run.runner import Run, encoded
from triton_ascend_lint.run.triage import Triage
from triton_ascend_lint.syntax.documents import python_in
from triton_ascend_lint.syntax.source import UnreadableError, decode_leniently, is_notebook
from triton_ascend_lint.target.platforms import Target


class Editing(NamedTuple):
    """The editor at one moment."""

    #: By path, as if they were saved.
    texts: Mapping[str, str]
    #: Goes up whenever something on disk may have changed.
    epoch: int = 0
    overrides: Overrides = Overrides()


class Checked(NamedTuple):
    """One file at one moment."""

    editing: Editing
    #: The config's.
    language: str | None = None
    #: Those that are shown, placed in the editor's text.
    findings: tuple[Finding, ...] = ()
    #: Why the findings are not the whole truth: a broken config, or a rule that failed.
    problems: tuple[str, ...] = ()
    #: None for a file that is excluded, or that cannot hold a finding.
    target: Target | None = None
    analysed: Analysed | None = None
    #: What was analysed, which is not the editor's text while that is half typed.
    text: str = ""


class _EditedProject(Project):
    """A view in which only the open files differ from those of `known`, so that no folder is walked."""

    @cached_property
    def entries(self) -> IndexEntries:
        return {**self._known, **{each: self._entry(each) for each in self._overlays if is_within(each, self.root)}}


class _Disk:
    """What is read once for each epoch."""

    def __init__(self, overrides: Overrides) -> None:
        self._overrides = overrides
        self.languages: dict[str, str | None] = {}
        #: The roots of the projects whose folders were walked.
        self.walked: set[str] = set()

    @cached_property
    def configs(self) -> Configs:
        """Raises `UsageError`."""
        return Configs(self._overrides)

    @cached_property
    def triage(self) -> Triage:
        return Triage(self.configs)


def _python_in(path: str, text: str) -> str:
    try:
        return decode_leniently(python_in(path, encoded(text))[0]) if is_notebook(path) else text
    except UnreadableError:
        # The file's job says why.
        return ""


class Buffers:
    def __init__(self) -> None:
        self._editing = Editing({}, -1)
        self._disk = _Disk(Overrides())
        self._files: dict[str, LiveFile] = {}
        self._checked: dict[str, Checked] = {}
        self._projects: dict[str, Project] = {}
        self._indexes: dict[str, IndexEntries] = {}
        #: The cache of the ordinary check, which tries fixes.
        self._store: dict[str, Any] = {}

    def _follow(self, editing: Editing) -> None:
        if editing is self._editing:
            return
        for root, project in self._projects.items():
            if project.is_indexed:
                self._indexes[root] = project.entries
                self._disk.walked.add(root)
        is_disk_same = editing.epoch == self._editing.epoch and editing.texts.keys() == self._files.keys()
        if not is_disk_same:
            self._disk = _Disk(editing.overrides)
        self._files = {path: self._files.get(path) or LiveFile(path) for path in editing.texts}
        changed = {path for path, file in self._files.items() if file.edit(_python_in(path, editing.texts[path]))}
        for path, file in self._files.items():
            file.has_same_users &= is_disk_same and changed <= {path}
        self._editing, self._checked, self._projects = editing, {}, {}

    def _sources(self) -> dict[str, bytes]:
        return {path: self._source(path) for path in self._files}

    def _source(self, path: str) -> bytes:
        """In a notebook, a cell that is half typed is left out, and needs no stand-in."""
        return encoded(self._editing.texts[path] if is_notebook(path) else self._files[path].text)

    def _project(self, root: str) -> Project:
        if root not in self._projects:
            kind = _EditedProject if root in self._disk.walked else Project
            self._projects[root] = kind(root, self._sources(), self._indexes.get(root))
        return self._projects[root]

    def check(self, editing: Editing, path: str) -> Checked:
        self._follow(editing)
        if path not in self._checked:
            checked = Checked(editing)
            try:
                folder, languages = os.path.dirname(path), self._disk.languages
                if folder not in languages:
                    languages[folder] = self._disk.configs.language(folder)
                checked = checked._replace(language=languages[folder])
                checked = self._filled(checked, self._files[path])
            except UsageError as error:
                checked = checked._replace(problems=(message_in(error),) * may_matter(encoded(editing.texts[path])))
            self._checked[path] = checked
        return self._checked[path]

    def _filled(self, checked: Checked, file: LiveFile) -> Checked:
        typed, run = encoded(file.typed), Run(self._disk.configs, {file.path: self._source(file.path)})
        job = run.job(file.path)
        if not job.settings.covers(file.path) or not (job.unread or may_matter(job.data) or may_matter(typed)):
            return checked
        analysed = file.check(job, self._project(job.root))
        result = analysed.result._replace(findings=self._carried(file, analysed.result.findings))
        if file.problem or job.unread:
            rules = judging.rules_for(job.settings, file.path)
            unread = analyse.unread(job._replace(data=typed), file.problem)
            refusal = judging.graded(judging.judged(unread, rules, job.settings, judging.reports_of), rules)
            result = result._replace(findings=(*refusal.findings, *result.findings))
        whole = CheckResult({file.path: result}, registry.load().faults)
        return checked._replace(
            findings=tuple(self._shown(whole)),
            problems=tuple(whole.faults),
            target=job.settings.target,
            analysed=analysed,
            text=file.text,
        )

    def _carried(self, file: LiveFile, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        typed = LineMap(file.text, file.typed)
        return tuple(filter(None, map(typed.carried_finding, findings)))

    def _shown(self, result: CheckResult) -> list[Finding]:
        return self._disk.triage(result).shown

    def _check_whole(self, sources: dict[str, bytes], paths: list[str]) -> CheckResult:
        run = Run(self._disk.configs, {**self._sources(), **sources}, lambda _: self._store)
        return run.check(paths, force_exclude=True, jobs=1, progress=None)

    def with_tried_fixes(self, editing: Editing, path: str) -> tuple[Finding, ...]:
        """The findings of a file that was checked. A trial costs several analyses, so typing never pays for one."""
        self._follow(editing)
        return self._carried(self._files[path], self._shown(self._check_whole({}, [path])))

    def with_safe_fixes(self, editing: Editing, path: str) -> str | None:
        """The text after every safe fix; None when there is none to make."""

        def safe(findings: Iterable[Finding]) -> list[Finding]:
            return [each for each in findings if is_fixable(each, unsafe=False)]

        if not safe(self.check(editing, path).findings) or self._files[path].problem:
            return None
        texts = {path: encoded(editing.texts[path])}
        changed, _ = fix_files(texts, self._check_whole, lambda result: safe(self._shown(result)))
        return decode_leniently(changed[path].after) if changed else None

    def target(self, editing: Editing, path: str) -> tuple[Target, str]:
        """With what a user should know of how its releases were chosen. Raises `UsageError`."""
        self._follow(editing)
        configs = self._disk.configs
        return configs.for_file(path).target, configs.release_notice(os.path.dirname(path))
