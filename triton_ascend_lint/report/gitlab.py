"""A GitLab Code Quality report."""

from __future__ import annotations

from typing import Any

from triton_ascend_lint.lint.findings import Finding, Severity
from triton_ascend_lint.report.fingerprints import with_fingerprints
from triton_ascend_lint.report.plain import relative, workspace
from triton_ascend_lint.words import together

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.HINT: "info"}


def code_quality(findings: list[Finding]) -> list[dict[str, Any]]:
    root = workspace("CI_PROJECT_DIR", (each.path for each in findings))
    return [
        {
            "description": together(f"{finding.code}: ", finding.message),
            "check_name": finding.code,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": relative(finding.path, root),
                "lines": {"begin": finding.span.line, "end": finding.span.end_line},
            },
        }
        for finding, fingerprint in with_fingerprints(findings, root)
    ]
