"""Analyse and judge a file again, for the trial of its fixes."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from triton_ascend_lint.fixes.combining import is_judged
from triton_ascend_lint.lint import registry
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.collect import collect
from triton_ascend_lint.lint.findings import Finding
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.run.analyse import Consulted, analyse
from triton_ascend_lint.run.job import Job
from triton_ascend_lint.run.judging import LAST_RULES, Rules, in_order, reports_of
from triton_ascend_lint.signature.globals import Globals


class Reanalyser:
    """Implements `Analyser`. A fix must not add what a rule would report, even one that this run leaves out."""

    def __init__(self, job: Job, project: Project, rules: Rules, consulted: Consulted, host: Globals | None) -> None:
        self._job, self._project, self._consulted, self._host = job, project, consulted, host
        selected = in_order(rules)
        others = [each for each in registry.load().rules if each.default and each.code not in LAST_RULES]
        self._rules = [each for each in dict.fromkeys(selected + others) if is_judged(each.code) and not each.visitor]

    def file(self, data: bytes, only: Collection[int] | None) -> CheckedFile | None:
        file, consulted = analyse(self._job._replace(data=data), self._project, only=only, earlier=self._host)
        self._consulted.update(consulted)
        return file if file.module else None

    def findings(self, file: CheckedFile, codes: Collection[str] | None = None) -> list[Finding]:
        found: list[Finding] = []
        for rule in (each for each in self._rules if codes is None or each.code in codes):
            # A rule that fails has been reported for that, or was not asked for. It must not stop every fix.
            with suppress(Exception, SystemExit):
                found += list(collect(rule, file, reports_of(rule, file)))
        return found
