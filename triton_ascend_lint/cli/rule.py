"""`tal rule`."""

from __future__ import annotations

import sys

import click

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.cli.command import Command
from triton_ascend_lint.report.plain import visible


@click.command("rule", cls=Command)
@click.argument("selector", required=False, metavar="[CODE | NAME]")
def command(selector: str | None) -> int:
    """Explain one rule, or list them."""
    from triton_ascend_lint.lint import registry
    from triton_ascend_lint.report.rule_pages import listing, page

    known, language = registry.load(), terminal.languages.of(sys.stdout)
    rules = known.rules if selector is None else known.matching(selector)
    lines = page(rules[0], language).split("\n") if selector and len(rules) == 1 else listing(rules)
    terminal.write(map(visible, lines))
    for fault in known.faults:
        terminal.complain(fault)
    return 2 if known.faults else 0
