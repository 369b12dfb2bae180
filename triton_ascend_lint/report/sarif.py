"""A SARIF 2.1.0 log."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from triton_ascend_lint.lint import registry
from triton_ascend_lint.lint.findings import Finding, Fix, Severity
from triton_ascend_lint.lint.rule import Rule
from triton_ascend_lint.report.fingerprints import with_fingerprints
from triton_ascend_lint.report.plain import relative
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.translation import translated
from triton_ascend_lint.version import VERSION
from triton_ascend_lint.words import together, words

Json = dict[str, Any]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "note"}
_ROOT = "%SRCROOT%"


def log(findings: list[Finding], faults: list[str], language: str) -> Json:
    rules = registry.load().rules
    indexes = {rule.code: index for index, rule in enumerate(rules)}
    notifications = [{"level": "error", "message": _message(each)} for each in translated(faults, language)]
    run = {
        "tool": {"driver": {"name": "tal", "version": VERSION, "rules": [_rule(each) for each in rules]}},
        "invocations": [{"executionSuccessful": not faults, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, indexes[finding.code], fingerprint, language)
            for finding, fingerprint in with_fingerprints(findings, os.getcwd())
        ],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _message(text: str) -> Json:
    """SARIF reads `{0}` as a placeholder and `kernel[grid](x)` as a link, even in plain text."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.documentation, "markdown": rule.documentation},
        "defaultConfiguration": {"enabled": rule.default, "level": _LEVELS[rule.severity]},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str, language: str) -> Json:
    message = together(finding.message, "\n", words("help"), ": ", finding.help) if finding.help else finding.message
    result = {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(translated(message, language)),
        "locations": [_location(finding.path, finding.span)],
        "relatedLocations": [
            {"id": number, **_location(note.path, note.span), "message": _message(note.message)}
            for number, note in enumerate(translated(finding.notes, language), 1)
        ],
        "partialFingerprints": {"tal/v1": fingerprint},
    }
    return {**result, "fixes": [_fix(finding.path, finding.fix)]} if finding.fix else result


def _fix(path: str, fix: Fix) -> Json:
    edits = [{"deletedRegion": _region(each.span), "insertedContent": {"text": each.text}} for each in fix.edits]
    return {
        "description": {"text": words("A safe fix") if fix.safe else words("An unsafe fix: review it")},
        "artifactChanges": [{"artifactLocation": _artifact(path), "replacements": edits}],
    }


def _location(path: str, span: Span) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": _region(span)}}


def _artifact(path: str) -> Json:
    inside = relative(path)
    if os.path.isabs(inside):
        return {"uri": Path(path).as_uri()}
    return {"uri": quote(os.fsencode(inside)), "uriBaseId": _ROOT}


def _region(span: Span) -> Json:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), span, strict=True))
