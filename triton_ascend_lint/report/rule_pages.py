"""The rules' own documentation, as `tal rule` and the manual show it."""

from __future__ import annotations

from triton_ascend_lint.lint.rule import Rule


def level(rule: Rule) -> str:
    return rule.severity.value if rule.default else "off"


def page(rule: Rule) -> str:
    status = f"Severity: {rule.severity}." + (
        "" if rule.default else f" Off until selected: `--extend-select {rule.code}`."
    )
    summary, _, rest = rule.documentation.partition("\n")
    return f"# {rule.code} {rule.name}\n\n{summary}\n\n{status}\n{rest}".rstrip()


def listing(rules: list[Rule]) -> list[str]:
    width = max((len(each.name) for each in rules), default=0)
    return [f"{each.code}  {each.name:<{width}}  {level(each):<7}  {each.summary}" for each in rules]
