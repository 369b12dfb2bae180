"""One open file, whose check after an edit does again only what the edit can change."""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import NamedTuple, cast

from triton_ascend_lint import budget
from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.host.view import HostView
from triton_ascend_lint.lint import registry
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.directives import Directives, Problem
from triton_ascend_lint.lint.findings import FileResult
from triton_ascend_lint.lsp.kept_kernel import KeptKernel
from triton_ascend_lint.lsp.kept_reports import KeptReports, is_built_in
from triton_ascend_lint.lsp.layout import Version
from triton_ascend_lint.lsp.line_map import LineMap
from triton_ascend_lint.lsp.surroundings import Asker, Surroundings
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.run import analyse, checking, judging
from triton_ascend_lint.run.job import Job
from triton_ascend_lint.run.runner import encoded
from triton_ascend_lint.signature.values import KernelRef
from triton_ascend_lint.syntax.source import Source, UnreadableError, decode


class Analysed(NamedTuple):
    """Its fixes are untried: one that it calls safe may not be."""

    result: FileResult
    #: Held by whoever works on traces that another thread can reach, since queries keep their answers on them.
    lock: threading.Lock
    version: Version | None = None
    kernels: tuple[KeptKernel, ...] = ()


class LiveFile:
    def __init__(self, path: str) -> None:
        self.path = path
        #: What is analysed: the editor's text, or while that is half typed, the nearest to it that parses.
        self.text = ""
        #: Why the editor's text cannot be read.
        self.problem: Problem | None = None
        #: False once another file may have begun to use this one.
        self.has_same_users = False
        self._lock = threading.Lock()
        #: The Python in the editor.
        self.typed = ""
        self._analysed: Analysed | None = None
        self._version: Version | None = None
        self._settings: Settings | None = None
        self._surroundings: Surroundings | None = None
        self._kernels: dict[KernelRef, KeptKernel] = {}

    def edit(self, text: str) -> bool:
        """Returns whether that changes what is analysed."""
        before = self.text
        if text != self.typed or not text:
            self._take(text)
        return self.text != before

    def _take(self, text: str) -> None:
        self.typed, self.problem = text, None
        try:
            self._read(text)
        except UnreadableError as error:
            self.problem = Problem(error.span, error.reason)
            if self._version is None:
                self.text = text
            elif (mended := LineMap(self.text, text).mended()) is not None:
                with suppress(UnreadableError):
                    self._read(mended)

    def _read(self, text: str) -> None:
        # A plugin may put a line's number into a plain string.
        has_room = all(map(is_built_in, registry.load().rules))
        with analyse.deep_recursion():
            self._version = Version(Source(self.path, decode(encoded(text))), self._version, has_room)
        self.text = text

    def check(self, job: Job, project: Project) -> Analysed:
        """Of `text`. Raises `UsageError`, and `Interrupted`, after which it goes on from where it was."""
        version, rules = self._version, judging.rules_for(job.settings, self.path)
        if version is None:
            return Analysed(FileResult(), self._lock)
        if job.settings != self._settings:
            self._settings, self._kernels, self._surroundings = job.settings, {}, None
        try:
            with analyse.deep_recursion(), budget.Ledger():
                kept = self._surroundings
                if not kept or not kept.follow(version) or not kept.move_to(project, self.has_same_users):
                    self._surroundings = None
                elif self._analysed and self._analysed.version is version:
                    self.has_same_users = True
                    return self._analysed
                self._analysed, self.has_same_users = None, True
                while self._analysed is None:
                    surroundings = self._surroundings = self._surroundings or Surroundings(
                        project, version, job.settings
                    )
                    result = self._result(version, surroundings, job.settings, rules)
                    if surroundings.is_outdated:
                        self._surroundings = None
                    else:
                        kernels = tuple(self._kernels.values())
                        self._analysed = Analysed(version.as_written(result), self._lock, version, kernels)
                return self._analysed
        except Exception:
            # The ordinary check says what is wrong.
            self._kernels, self._surroundings = {}, None
            return Analysed(checking.check_file(job._replace(unread=()), project), self._lock)

    def _result(
        self, version: Version, surroundings: Surroundings, settings: Settings, rules: judging.Rules
    ) -> FileResult:
        file, host = CheckedFile(self.path, settings.target), cast(HostView, Asker(surroundings))
        functions = surroundings.functions
        file.module, file.patched = version, host.patched_names()
        file.directives = Directives(version, [each.node for each in functions.values()], registry.load().codes)
        file.visitors = [rule.visitor for rule, _ in rules if rule.visitor]
        record = "expressions" if file.visitors else "names"

        kernels = {}
        for ref in functions:
            kept = self._kernels.get(ref)
            kernels[ref] = (
                kept if kept and kept.move_to(surroundings) else KeptKernel(ref, surroundings, settings, record)
            )
        called = {ref for each in kernels.values() for ref in each.callees}
        for ref, function in functions.items():
            role = ref in called, analyse.declared_for(function, file.directives, settings)
            while not kernels[ref].take_role(*role):
                kernels[ref] = KeptKernel(ref, surroundings, settings, record)
            self._kernels[ref] = kernels[ref]
            file.add(kernels[ref].kernel)
        self._kernels = kernels

        analyse.allow_more_traces(file, host, file.directives, settings)
        analyse.add_host_code(file, host, settings, record)
        result = judging.judged(file, rules, settings, KeptReports(file, list(kernels.values()), settings, self._lock))
        for each in kernels.values():
            each.settle()
        return judging.graded(result, rules)
