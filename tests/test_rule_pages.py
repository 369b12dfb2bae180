"""Every rule has a well-formed page whose examples are true, and a fixture."""

import re

import pytest

from tests.marked import FIXTURES, check_text
from triton_ascend_lint.lint import registry

RULES = [each for each in registry.load().rules if each.check.__module__.startswith("tal_rules.")]


def example(rule, heading):
    return re.search(rf"^## {heading}\n.*?```python\n(.*?)```", rule.documentation, re.DOTALL | re.MULTILINE)[1]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_page(rule, tmp_path):
    assert rule.check.__module__ == "tal_rules." + rule.name.replace("-", "_")
    assert rule.summary.endswith(".") and "## Why it matters" in rule.documentation
    options = {"select": "ALL", **({"release": "9.9"} if rule.name == "implicit-zero-padding" else {})}
    bad = [each for each in check_text(example(rule, "Example"), tmp_path, **options) if each.code == rule.code]
    good = check_text(example(rule, "Use instead"), tmp_path, **options)
    assert bad
    assert not [each for each in good if each.code == rule.code or each.severity != "hint"]
    assert "## Fix safety" in rule.documentation or not any(each.fix for each in bad)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_has_a_fixture(rule):
    assert list((FIXTURES / "rules").glob(f"{rule.code.lower()}*.py"))
