"""Print findings in the format that was asked for."""

from __future__ import annotations

import sys
from typing import Any, TextIO

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.lint.findings import CheckResult, Finding
from triton_ascend_lint.report import summary, text
from triton_ascend_lint.report.github import workflow_commands
from triton_ascend_lint.report.gitlab import code_quality
from triton_ascend_lint.report.leads import with_lead
from triton_ascend_lint.report.plain import relative
from triton_ascend_lint.run.places import Places

_FOR_CI = ("sarif", "github", "gitlab")
FORMATS = ("full", "concise", "json", *_FOR_CI)


def print_findings(
    findings: list[Finding], result: CheckResult, form: str, statistics: bool, places: Places, stream: TextIO
) -> None:
    if form not in _FOR_CI:
        findings = list(map(places.for_reader, findings))
    paint = terminal.paint_for(stream)
    if form == "json":
        terminal.write_json(summary.statistics(findings) if statistics else [*map(_json, findings)], stream)
    elif form in ("full", "concise") and statistics:
        terminal.write(summary.statistics_table(findings, paint), stream)
    elif form == "full":
        terminal.write(text.full(findings, places, paint), stream)
    elif form == "concise":
        terminal.write(text.concise(findings, paint), stream)
    else:
        annotated = (each for finding in findings for each in with_lead(finding, result, places, form == "sarif"))
        _for_ci(list(map(places.in_file, annotated)), result.faults, form, stream)
        if statistics:
            terminal.tell(*summary.statistics_table(findings, terminal.paint_for(sys.stderr)))


def _json(finding: Finding) -> dict[str, Any]:
    notes = tuple(each._replace(path=relative(each.path)) for each in finding.notes)
    return finding._replace(path=relative(finding.path), notes=notes).to_json()


def _for_ci(findings: list[Finding], faults: list[str], form: str, stream: TextIO) -> None:
    language = terminal.languages.of(stream)
    if form == "github":
        terminal.write(workflow_commands(findings, language), stream)
    elif form == "gitlab":
        terminal.write_json(code_quality(findings), stream)
    else:
        # It describes every rule, and loading those is slow.
        from triton_ascend_lint.report.sarif import log

        terminal.write_json(log(findings, faults, language), stream)
