"""The editor's open files, and what tal finds in them. Nothing here knows the protocol."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.errors import UsageError
from triton_ascend_lint.fixes.applying import fix_files, is_fixable
from triton_ascend_lint.lint.findings import CheckResult, Finding
from triton_ascend_lint.run.inspection import Inspection, inspect
from triton_ascend_lint.run.runner import Run, encoded
from triton_ascend_lint.run.triage import Triage
from triton_ascend_lint.syntax.source import decode_leniently, read_bytes


class Outcome(NamedTuple):
    findings: list[Finding]
    #: Why the findings are not the whole truth: a broken config, or a rule that failed.
    problems: list[str]


class Buffers:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        # The cache knows which files an edit affects, so checking the others again costs little.
        self._store: dict[str, Any] = {}
        self._configs = Configs(Overrides())
        self._outcomes: dict[str, Outcome] = {}
        self._inspections: dict[str, Inspection | None] = {}

    def changed(self, path: str, text: str | None) -> None:
        """With no text, the file on disk counts."""
        if text is None:
            self.texts.pop(path, None)
        else:
            self.texts[path] = text
        self.forget()

    def forget(self) -> None:
        self._configs = Configs(Overrides())
        self._outcomes.clear()
        self._inspections.clear()

    def text(self, path: str) -> str:
        try:
            return self.texts[path] if path in self.texts else decode_leniently(read_bytes(path))
        except OSError:
            return ""

    def _run(self, sources: dict[str, bytes] | None = None) -> Run:
        return Run(self._configs, {**self.texts, **(sources or {})}, lambda _: self._store)

    def _check(self, sources: dict[str, bytes], paths: list[str]) -> CheckResult:
        return self._run(sources).check(paths, force_exclude=True, jobs=1, progress=None)

    def _shown(self, result: CheckResult) -> list[Finding]:
        return Triage(self._configs)(result).shown

    def outcome(self, path: str) -> Outcome:
        if path not in self._outcomes:
            try:
                result = self._check({}, [path])
                self._outcomes[path] = Outcome(self._shown(result), result.faults)
            except UsageError as error:
                self._outcomes[path] = Outcome([], [str(error)])
        return self._outcomes[path]

    def inspection(self, path: str) -> Inspection | None:
        if path not in self._inspections:
            try:
                run = self._run()
                self._inspections[path] = inspect(run, path) if run.files([path], force_exclude=True) else None
            except (UsageError, OSError):
                self._inspections[path] = None
        return self._inspections[path]

    def with_safe_fixes(self, path: str) -> str | None:
        """The text after every safe fix; None when there is none to make."""

        def safe(findings: Iterable[Finding]) -> list[Finding]:
            return [each for each in findings if is_fixable(each, unsafe=False)]

        if not safe(self.outcome(path).findings):
            return None
        changed, _ = fix_files({path: encoded(self.text(path))}, self._check, lambda result: safe(self._shown(result)))
        return decode_leniently(changed[path].after) if changed else None
