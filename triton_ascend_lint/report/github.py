"""GitHub Actions workflow commands, which annotate a pull request."""

from __future__ import annotations

from collections.abc import Iterator

from triton_ascend_lint.lint.findings import Finding, Severity
from triton_ascend_lint.report.plain import relative, visible, workspace
from triton_ascend_lint.translation import translated
from triton_ascend_lint.words import together, words

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "notice"}


def _data(text: str) -> str:
    return visible(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def workflow_commands(findings: list[Finding], language: str) -> Iterator[str]:
    root = workspace("GITHUB_WORKSPACE", (each.path for each in findings))
    for finding in findings:
        span = finding.span
        properties: dict[str, object] = {"file": relative(finding.path, root), "line": span.line}
        # GitHub takes columns only for an annotation on one line.
        if span.line == span.end_line:
            properties.update(col=span.column, endLine=span.end_line, endColumn=span.end_column)
        else:
            properties.update(endLine=span.end_line)
        properties["title"] = f"{finding.code} ({finding.name})"
        lines = [finding.message]
        lines += (
            together(words("note"), f": {relative(each.path, root)}:{each.span.line} ", each.message)
            for each in finding.notes
        )
        lines += [together(words("help"), ": ", finding.help)] * bool(finding.help)
        listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
        yield f"::{_COMMANDS[finding.severity]} {listed}::{'%0A'.join(map(_data, translated(lines, language)))}"
