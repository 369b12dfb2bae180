"""The rules' own documentation, as `tal rule` and the manual show it."""

from __future__ import annotations

from triton_ascend_lint.lint.rule import Rule
from triton_ascend_lint.report.counts import SEVERITIES
from triton_ascend_lint.translation import ENGLISH, translated
from triton_ascend_lint.words import column, together, words


def level(rule: Rule) -> str:
    return SEVERITIES[rule.severity] if rule.default else words("off")


def page(rule: Rule, language: str = ENGLISH) -> str:
    """Below the summary and the severity, a page is in English only."""
    status = words("Severity: {severity}.", severity=SEVERITIES[rule.severity])
    if not rule.default:
        status = together(status, " ", words("Off until selected: `--extend-select {code}`.", code=rule.code))
    head = together(f"# {rule.code} {rule.name}\n\n", rule.summary, "\n\n", status, "\n")
    return (translated(head, language) + rule.documentation.partition("\n")[2]).rstrip()


def listing(rules: list[Rule]) -> list[str]:
    width = max((len(each.name) for each in rules), default=0)
    return [together(f"{each.code}  {each.name:<{width}}  ", column(level(each), 9), each.summary) for each in rules]
