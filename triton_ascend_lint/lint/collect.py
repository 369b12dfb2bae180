"""Turn the reports of one rule into findings: place them, merge them, and grade them by chip and release."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.findings import Finding, Fix, Related, Severity
from triton_ascend_lint.lint.identity import identity_of
from triton_ascend_lint.lint.renaming import MAX_EXPRESSION
from triton_ascend_lint.lint.report import Note, Report, joined_edits
from triton_ascend_lint.lint.rule import Rule
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.target.platforms import Chip, Target
from triton_ascend_lint.target.release import Release
from triton_ascend_lint.words import Words, all_of, id_of, named_releases, series, words


@dataclass
class _Placed:
    finding: Finding
    chips: set[Chip]
    releases: set[Release]
    help: str | Callable[[], str]


def collect(rule: Rule, file: CheckedFile, reports: Iterable[Report], is_asked_for: bool = False) -> Iterator[Finding]:
    """A rule that the user has asked for has no doubtful findings: all are shown."""
    by_fault: dict[tuple[Span, str, str], list[_Placed]] = {}
    for report in reports:
        if placed := _place(rule, file, report):
            # A bare span is a comment or a whole file, which can have one fault twice, as with two unknown names.
            detail = placed.finding.expression if isinstance(report.at, Span) else ""
            by_fault.setdefault((placed.finding.span, id_of(report.message), detail), []).append(placed)
    for group in by_fault.values():
        levels = [[each for each in group if each.finding.severity is level] for level in Severity]
        best = max((_merged(each, file.target) for each in levels if each), key=lambda each: each.finding.severity.rank)
        is_doubtful = best.finding.is_doubtful and not is_asked_for
        yield best.finding._replace(is_doubtful=is_doubtful, help=_worded(best.help, is_shown=not is_doubtful))


def _worded(help: str | Callable[[], str], is_shown: bool) -> str:
    if isinstance(help, str):
        return help
    with budget.Ledger(), suppress(budget.ExhaustedError):
        return help() if is_shown else ""
    return ""


def _place(rule: Rule, file: CheckedFile, report: Report) -> _Placed | None:
    op = report.at if isinstance(report.at, Op) else report.op
    chips = set(file.target.chips).intersection(file.target.chips if report.chips is None else report.chips)
    releases = set(op.trace.releases if op else file.target.releases)
    releases.intersection_update(releases if report.releases is None else report.releases)
    severity, notes = Severity(report.severity or rule.severity), list(report.notes)
    site = report.at.site if isinstance(report.at, Op) else report.at
    calls = [call for call in (op.calls if op else ()) if call.source.path == file.path]
    if isinstance(site, Site) and site.source.path != file.path:
        # A fault inside another file's helper is reported at the call. Advice on that helper belongs to its own file.
        if not calls or severity is Severity.HINT:
            return None
        notes.insert(0, Note(site, words("inside `{name}`", name=calls[-1].label)))
        site = calls.pop().site
    elif calls:
        notes.append(Note(calls[-1], words("`{name}` is called here", name=calls[-1].label)))
    span = site.span if isinstance(site, Site) else site
    lines = [span.line, *(call.node.lineno for call in calls)]
    if not chips or not releases or (file.directives and file.directives.suppresses(rule.code, lines)):
        return None
    fix = None
    if report.fix and report.fix.changes and all(each.source.path == file.path for each in report.fix.changes):
        fix = Fix(report.fix.safe, joined_edits(report.fix.changes))
    kernel = calls[-1].label if calls else op.trace.kernel_name if op else report.kernel
    related = tuple(dict.fromkeys(map(_related, notes)))
    finding = Finding(file.path, span, rule.code, rule.name, severity, report.message, "", kernel, related, fix)
    is_loud = rule.compile_failure if report.compile_failure is None else report.compile_failure
    expression = _canonical(site, file) if isinstance(site, Site) else identity_of(rule.code, report.message)
    names = file.module.local_names_at(span.line) if file.module else ""
    finding = finding._replace(expression=expression, is_compile_failure=is_loud, local_names=names)
    scope = "" if rule.once_per == "file" else kernel or ""
    causes = report.causes or ([id_of(report.message)] if rule.once_per else [])
    finding = finding._replace(causes=tuple(f"{scope}:{each}" for each in causes), is_doubtful=report.is_doubtful)
    return _Placed(finding, chips, releases, report.help)


def _related(note: Note) -> Related:
    return Related(note.site.source.path, note.site.span, note.message)


def _canonical(site: Site, file: CheckedFile) -> str:
    node = file.module.node_at(site) if file.module else None
    try:
        text = ast.unparse(node) if node else site.text
    except (RecursionError, ValueError):
        text = " ".join(site.text.split())
    return text.partition("\n")[0][:MAX_EXPRESSION]


def _merged(group: list[_Placed], target: Target) -> _Placed:
    first = min(group, key=lambda each: each.finding.is_doubtful)
    finding = first.finding
    if finding.fix and any(each.finding.fix != finding.fix for each in group):
        # The launches disagree about the remedy, so it is not known to be right for all of them.
        finding = finding._replace(fix=finding.fix._replace(safe=False))
    chips = [chip.name for chip in target.chips if any(chip in each.chips for each in group)]
    releases = [release.name for release in target.releases if any(release in each.releases for each in group)]
    severity, limits = finding.severity, []
    if len(chips) < len(target.chips):
        severity = min(severity, Severity.WARNING, key=lambda each: each.rank)
        limits.append(words("on {chips}", chips=all_of(chips)))
    if len(releases) < len(target.releases):
        # Whoever runs into a failure is told of it, and may not use that release. A wrong result tells nobody.
        severity = Severity.HINT if all(each.finding.is_compile_failure for each in group) else severity
        limits.append(words("in {releases}", releases=named_releases(releases)))
    if limits:
        limited = words("{problem} ({limits})", problem=finding.message, limits=series(limits))
        message = finding.message.within(limited) if isinstance(finding.message, Words) else limited
        finding = finding._replace(severity=severity, message=message)
    return replace(first, finding=finding)
