"""The lines that close a run, and `--statistics`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator
from typing import Any

from triton_ascend_lint.lint.findings import CheckResult, Finding, Severity
from triton_ascend_lint.report import counts
from triton_ascend_lint.report.plain import relative, visible
from triton_ascend_lint.report.style import Paint
from triton_ascend_lint.report.text import location
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.run.triage import Triaged
from triton_ascend_lint.words import column, counted, series, together, words

_FEW = 5
_MANY_FAULTS = 10


def closing(result: CheckResult, triaged: Triaged, places: Places, paint: Paint) -> Iterator[str]:
    yield from _stale(triaged)
    yield from map(visible, result.notices)
    shown = triaged.shown
    if followed := {each.path for each in shown if each.path in result.followed}:
        yield counted(
            len(followed),
            "{count} file with findings was brought in, as the given files launch or supply its kernels.",
            "{count} files with findings were brought in, as the given files launch or supply their kernels.",
        )
    files = counts.files(len(result.files))
    scope = words("{kernels} in {files}", kernels=counts.kernels(result.kernels), files=files)
    partly = sum(bool(each.unchecked) for file in result.by_file.values() for each in file.summaries)
    if partly:
        yield words("{kernels} could only be partly checked; `tal status` says why.", kernels=counts.kernels(partly))
    if shown:
        levels = Counter(each.severity for each in shown)
        found = series(paint(each, counts.at_level(levels[each], each)) for each in Severity if levels[each])
        if triaged.accepted:
            found = words("{found} ({count} more in the baseline)", found=found, count=f"{triaged.accepted:,}")
        yield words("Checked {scope}: {found}.", scope=scope, found=found)
        yield from _next_steps(shown, places, result.followed, has_baseline=bool(triaged.accepted))
    elif result.faults:
        yield words("Checked {scope}, but not everything could be checked.", scope=scope)
    elif result.kernels:
        none = paint("good", words("no findings"))
        if triaged.accepted:
            none = words("{found} ({count} in the baseline)", found=none, count=f"{triaged.accepted:,}")
        yield words("Checked {scope}: {found}.", scope=scope, found=none)
    elif result.files:
        yield words("Found no kernels in {files}.", files=files)
    else:
        yield words("Found no kernels: the paths hold no Python file that the config and .gitignore leave in.")


def _stale(triaged: Triaged) -> Iterator[str]:
    for path, entries in triaged.stale.items():
        yield counted(
            len(entries),
            "{count} stale entry in {path}; `--write-baseline {path}` prunes:",
            "{count} stale entries in {path}; `--write-baseline {path}` prunes:",
            path=visible(relative(path)),
        )
        yield from (visible(f"  {each.path}: {each.code} `{each.expression}`") for each in entries[:_MANY_FAULTS])
        if len(entries) > _MANY_FAULTS:
            yield together("  ", words("... and {count} more", count=f"{len(entries) - _MANY_FAULTS:,}"))


def _next_steps(shown: list[Finding], places: Places, followed: Container[str], has_baseline: bool) -> Iterator[str]:
    errors = [each for each in shown if each.severity is Severity.ERROR]
    if errors and len(shown) - len(errors) > _FEW:
        first = [location(each.path, places.span(each.path, each.span)) for each in errors[:_FEW]]
        yield words("Errors are at {places}", places=", ".join(first + ["..."] * (len(errors) > _FEW)))
    safety = Counter(each.fix.safe for each in shown if each.fix and each.path not in followed)
    safe, unsafe = f"{safety[True]:,}", f"{safety[False]:,}"
    if safety[True] and safety[False]:
        yield words(
            "`--fix` would mend {safe}, and {unsafe} more with `--unsafe-fixes`; `--diff` shows the edits.",
            safe=safe,
            unsafe=unsafe,
        )
    elif safety[True]:
        yield words("`--fix` would mend {safe}; `--diff` shows the edits.", safe=safe)
    elif safety[False]:
        yield words(
            "`--fix --unsafe-fixes` would mend {unsafe}; `--diff --unsafe-fixes` shows the edits.", unsafe=unsafe
        )
    worst = max(shown, key=lambda each: each.severity.rank)
    step = words(
        "Next: `tal rule {code}` explains the first {severity}.",
        code=visible(worst.code),
        severity=counts.SEVERITIES[worst.severity],
    )
    if sum(each.severity is not Severity.HINT for each in shown) > _MANY_FAULTS and not has_baseline:
        offer = words("`tal init --baseline` accepts today's findings, so that only new ones are reported.")
        step = together(step, " ", offer)
    yield step


def statistics(findings: list[Finding]) -> list[dict[str, Any]]:
    """One row for each rule and severity, the commonest first."""
    totals = Counter((each.code, each.name, each.severity) for each in findings)
    fixable = Counter((each.code, each.name, each.severity) for each in findings if each.fix)
    return [
        {"code": key[0], "name": key[1], "severity": key[2].value, "count": count, "fixable": fixable[key]}
        for key, count in sorted(totals.items(), key=lambda each: (-each[1], each[0]))
    ]


def statistics_table(findings: list[Finding], paint: Paint) -> Iterator[str]:
    for row in statistics(findings):
        name = visible(row["name"])
        label = words("{rule} ({count} fixable)", rule=name, count=row["fixable"]) if row["fixable"] else name
        severity = paint(row["severity"], column(counts.SEVERITIES[row["severity"]], 7))
        yield together(f"{row['count']:>5}  {visible(row['code'])}  ", severity, "  ", label)
