"""Write the generated parts of the manual: `python -m tests.tools.reference`. A test fails when they are stale."""

import html
import os
import re
from pathlib import Path

from triton_ascend_lint import check
from triton_ascend_lint.lint import registry
from triton_ascend_lint.report import text
from triton_ascend_lint.report.rule_pages import level, page
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.syntax.source import read_bytes

REPOSITORY = Path(__file__).parent.parent.parent
EXAMPLE = "examples/rms_norm.py"
_FILLS = {"error": "#ff7b72", "warning": "#e3b341", "hint": "#56d4dd", "frame": "#79c0ff", "strong": "#ffffff"}


def rule_reference():
    rules = [each for each in registry.load().rules if each.check.__module__.startswith("tal_rules.")]
    rows = [
        f"| [{r.code}](#{r.code.lower()}-{r.name}) | {r.name} | {level(r)} | {r.summary.replace('|', '&#124;')} |"
        for r in rules
    ]
    pages = [re.sub(r"^(?=##? (?:TAL|[A-Z][\w ]*$))", "#", page(each), flags=re.MULTILINE) for each in rules]
    head = (
        "# Rules\n\n<!-- Generated from rules/tal_rules by `python -m tests.tools.reference`. -->\n\n"
        "`tal rule CODE` prints the same pages. The examples leave out the imports of `torch`, `triton` and `tl`.\n"
        "[Configuration](configuration.md#severity) explains the severities.\n\n"
        "| Code | Name | Severity | Reports |\n|---|---|---|---|\n"
    )
    return head + "\n".join(rows) + "\n\n" + "\n\n".join(pages) + "\n"


def screenshot():
    """What a terminal shows for the README's example."""
    before = os.getcwd()
    os.chdir(REPOSITORY)
    try:
        shown = [
            f"$ tal check {EXAMPLE}",
            *text.full(check(EXAMPLE).findings, Places(read_bytes), lambda role, words: f"\0{role}\1{words}\2"),
        ]
    finally:
        os.chdir(before)
    width = max(len(re.sub("\0\\w+\1|\2", "", each)) for each in shown)
    spans = (
        re.sub("\0(\\w+)\1", lambda m: f'<tspan fill="{_FILLS[m[1]]}">', html.escape(each)).replace("\2", "</tspan>")
        for each in shown
    )
    rows = "".join(
        f'<text x="16" y="{28 + 19 * n}" xml:space="preserve">{each}</text>\n' for n, each in enumerate(spans) if each
    )
    size = f'width="{int(width * 8.5) + 32}" height="{19 * len(shown) + 12}"'
    style = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14" fill="#c9d1d9"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>\n<rect {size} rx="8" fill="#0d1117"/>\n{rows}</svg>\n'
    )


GENERATED = {REPOSITORY / "docs" / "rules.md": rule_reference, REPOSITORY / "docs" / "output.svg": screenshot}

if __name__ == "__main__":
    for path, make in GENERATED.items():
        path.write_text(make(), encoding="utf-8")
