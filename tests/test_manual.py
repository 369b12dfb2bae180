"""The manual's generated parts are current, and what it promises exists."""

import re

import pytest

import triton_ascend_lint
from tests.tools.reference import GENERATED, REPOSITORY
from triton_ascend_lint import plugin, verify
from triton_ascend_lint.config.validating import KEYS
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.plugin import lowering
from triton_ascend_lint.target.release import RELEASES

PAGES = sorted([*REPOSITORY.glob("README*.md"), *REPOSITORY.glob("docs/*.md")])


def page(name):
    return (REPOSITORY / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_generated_files_are_current(path):
    assert path.read_text(encoding="utf-8") == GENERATED[path](), "run `python -m tests.tools.reference`"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("api.md", triton_ascend_lint.__all__),
        ("api.md", verify.__all__),
        *(
            ("writing-a-rule.md", each.__all__)
            for each in (plugin, plugin.dtypes, plugin.edits, plugin.loops, lowering, plugin.padding, plugin.queries)
        ),
        ("writing-a-rule.md", [name for name, each in OPERATIONS.items() if not each.is_function]),
        ("configuration.md", KEYS),
    ],
)
def test_every_public_name_is_listed(name, words):
    text = page(name) + page("verification.md")
    assert not [word for word in words if f"`{word}" not in text]


@pytest.mark.parametrize("name", ["tal_example.py", "tal_example_visitor.py"])
def test_the_example_rules_are_those_that_are_tested(name):
    assert (REPOSITORY / "examples" / "plugin" / name).read_text() in page("writing-a-rule.md")


def test_every_release_is_described():
    assert not [name for name in RELEASES if f"| {name} |" not in page("releases.md")]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    assert all((path.parent / target).exists() for target in re.findall(r"\]\(([\w./-]+)[#)]", prose))
