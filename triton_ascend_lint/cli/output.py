"""Print findings in the format that was asked for."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import Any, TextIO

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.lint.findings import Finding
from triton_ascend_lint.report import summary, text
from triton_ascend_lint.report.github import workflow_commands
from triton_ascend_lint.report.gitlab import code_quality
from triton_ascend_lint.report.plain import relative
from triton_ascend_lint.syntax.source import Source, decode_leniently, read_bytes

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab")


def print_findings(
    findings: list[Finding], faults: list[str], form: str, statistics: bool, unsaved: dict[str, bytes], stream: TextIO
) -> None:
    @lru_cache(maxsize=8)
    def lines_of(path: str) -> list[str]:
        try:
            return Source(path, decode_leniently(unsaved[path] if path in unsaved else read_bytes(path))).lines
        except OSError:
            return []

    paint = terminal.paint_for(stream)
    if form == "json":
        terminal.write_json(summary.statistics(findings) if statistics else [*map(_json, findings)], stream)
    elif form in ("full", "concise") and statistics:
        terminal.write(summary.statistics_table(findings, paint), stream)
    elif form == "full":
        terminal.write(text.full(findings, lines_of, paint), stream)
    elif form == "concise":
        terminal.write(text.concise(findings, paint), stream)
    else:
        _for_ci(findings, faults, form, stream)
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
