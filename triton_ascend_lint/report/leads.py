"""A review shows annotations beside changed lines, and a finding that `--follow-launches` brought in is elsewhere."""

from __future__ import annotations

from triton_ascend_lint.lint.findings import CheckResult, Finding
from triton_ascend_lint.report.text import place
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.words import words


def with_lead(finding: Finding, result: CheckResult, places: Places, as_note: bool) -> list[Finding]:
    """The finding, with a second one at the launch; or with a note there, for a format that shows notes in place."""
    lead = result.lead_to(finding)
    if lead is None:
        return [finding]
    if as_note:
        return [finding._replace(notes=tuple(dict.fromkeys((*finding.notes, lead))))]
    there = place(finding.path, places.span(finding.path, finding.span))
    message = words("this leads to a finding at {place}: {problem}", place=there, problem=finding.message)
    return [finding, finding._replace(path=lead.path, span=lead.span, message=message, notes=(), fix=None)]
