"""Run the selected rules on a file that has been analysed."""

from __future__ import annotations

from collections.abc import Callable

from triton_ascend_lint import budget
from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.lint import registry
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.collect import collect
from triton_ascend_lint.lint.findings import FileResult, Finding, Severity
from triton_ascend_lint.lint.report import Report
from triton_ascend_lint.lint.rule import Rule
from triton_ascend_lint.run import interruption
from triton_ascend_lint.run.analyse import deep_recursion
from triton_ascend_lint.run.faults import described_fault
from triton_ascend_lint.words import words

#: Each rule, with the severity that the config gives it.
Rules = list[tuple[Rule, Severity | None]]
# These judge what the other rules spent and which suppressions they used, so they run after them, in this order.
LAST_RULES = {"TAL003": 1, "TAL002": 2}


def rules_for(settings: Settings, path: str) -> Rules:
    """The rules to run on a file. Raises `UsageError`."""
    known, origin = registry.load(), settings.selections[0].origin if settings.selections else ""
    for _, selectors in settings.per_file_ignores:
        for selector in selectors:
            known.matching(selector, origin)
    levels = {rule.code: level for selector, level in settings.severity for rule in known.matching(selector, origin)}
    off = {rule.code for selector in settings.ignored_in(path) for rule in known.matching(selector)}
    off.update(code for code, level in levels.items() if level is None)
    return [(rule, levels.get(rule.code)) for rule in known.selected(settings.selections) if rule.code not in off]


def in_order(rules: Rules) -> list[Rule]:
    return sorted((rule for rule, _ in rules), key=lambda each: LAST_RULES.get(each.code, 0))


def judged(
    file: CheckedFile, rules: Rules, settings: Settings, reports: Callable[[Rule, CheckedFile], list[Report]]
) -> FileResult:
    """What the rules find, each with its own severity and its fix untried."""
    findings: list[Finding] = []
    faults = []
    asked = registry.load().asked_for(settings.selections) | {rule.code for rule, level in rules if level}
    for rule in in_order(rules):
        try:
            with deep_recursion():
                findings += list(collect(rule, file, reports(rule, file), rule.code in asked))
        except (Exception, SystemExit) as error:
            what = words("the rule {code} ({name})", code=rule.code, name=rule.name)
            faults.append(described_fault(what, file.path, error))
    completed = () if file.unreadable else tuple(rule.code for rule, _ in rules)
    return FileResult(tuple(findings), len(file.kernels), tuple(faults), (), completed)


def graded(result: FileResult, rules: Rules) -> FileResult:
    """With the severities of the config, and in order."""
    levels = {rule.code: level for rule, level in rules}
    findings = [each._replace(severity=levels[each.code] or each.severity) for each in result.findings]
    return result._replace(findings=tuple(sorted(findings, key=lambda each: each.order)))


def reports_of(rule: Rule, file: CheckedFile) -> list[Report]:
    """A rule that uses up its budget on one kernel keeps what it has found, and runs again on the others."""
    interruption.allow()
    found: list[Report] = []
    every = file.traces
    for kernel in file.kernels:
        kernel.ledger.refill()
    try:
        while True:
            try:
                with budget.Ledger():
                    found.extend(rule.check(file) or ())
            except budget.ExhaustedError as error:
                if all(each.ledger is not error.ledger for each in file.traces):
                    return found
                file.traces = [each for each in file.traces if each.ledger is not error.ledger]
                error.ledger.refill()
                continue
            file.completed.update([rule.code] if file.traces is every else [])
            return found
    finally:
        file.traces = every
