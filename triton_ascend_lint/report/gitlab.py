"""A GitLab Code Quality report."""

from __future__ import annotations

import os
from typing import Any

from triton_ascend_lint.lint.findings import Finding, Severity
from triton_ascend_lint.report.fingerprints import with_fingerprints
from triton_ascend_lint.report.plain import relative
from triton_ascend_lint.words import together

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.HINT: "info"}


def code_quality(findings: list[Finding]) -> list[dict[str, Any]]:
    root = os.environ.get("CI_PROJECT_DIR") or os.getcwd()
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
