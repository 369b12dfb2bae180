"""The lines that close a run, and `--statistics`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from triton_ascend_lint.lint.findings import CheckResult, Finding, Severity
from triton_ascend_lint.report.plain import counted, relative, visible
from triton_ascend_lint.report.style import Paint
from triton_ascend_lint.report.text import location
from triton_ascend_lint.run.triage import Triaged

_FEW = 5
_MANY_FAULTS = 10


def closing(result: CheckResult, triaged: Triaged, paint: Paint) -> Iterator[str]:
    yield from _stale(triaged)
    shown = triaged.shown
    scope = f"{counted(result.kernels, 'kernel')} in {counted(len(result.files), 'file')}"
    partly = sum(bool(each.unchecked) for file in result.by_file.values() for each in file.summaries)
    if partly:
        yield f"{counted(partly, 'kernel')} could only be partly checked; `tal status` says why."
    accepted = f" ({triaged.accepted:,} more in the baseline)" if triaged.accepted else ""
    if shown:
        counts = Counter(each.severity for each in shown)
        listed = ", ".join(paint(level, counted(counts[level], level)) for level in Severity if counts[level])
        yield f"Checked {scope}: {listed}{accepted}."
        yield from _next_steps(shown, has_baseline=bool(triaged.accepted))
    elif result.faults:
        yield f"Checked {scope}, but not everything could be checked."
    elif result.kernels:
        yield f"Checked {scope}: {paint('good', 'no findings')}{accepted.replace(' more', '')}."
    elif result.files:
        yield f"Found no kernels in {counted(len(result.files), 'file')}."
    else:
        yield "Found no kernels: the paths hold no Python file that the config and .gitignore leave in."


def _stale(triaged: Triaged) -> Iterator[str]:
    for path, entries in triaged.stale.items():
        name = visible(relative(path))
        yield f"{counted(len(entries), 'stale entry', 'stale entries')} in {name}; `--write-baseline {name}` prunes:"
        yield from (visible(f"  {each.path}: {each.code} `{each.expression}`") for each in entries[:_MANY_FAULTS])
        if len(entries) > _MANY_FAULTS:
            yield f"  ... and {len(entries) - _MANY_FAULTS:,} more"


def _next_steps(shown: list[Finding], has_baseline: bool) -> Iterator[str]:
    errors = [each for each in shown if each.severity is Severity.ERROR]
    if errors and len(shown) - len(errors) > _FEW:
        places = ", ".join(location(each.path, each.span) for each in errors[:_FEW])
        yield f"Errors are at {places}{', ...' if len(errors) > _FEW else ''}"
    safety = Counter(each.fix.safe for each in shown if each.fix)
    if safety[True]:
        more = f", and {safety[False]:,} more with `--unsafe-fixes`" if safety[False] else ""
        yield f"`--fix` would mend {safety[True]:,}{more}; `--diff` shows the edits."
    elif safety[False]:
        yield f"`--fix --unsafe-fixes` would mend {safety[False]:,}; `--diff --unsafe-fixes` shows the edits."
    worst = max(shown, key=lambda each: each.severity.rank)
    step = f"Next: `tal rule {visible(worst.code)}` explains the first {worst.severity}."
    if sum(each.severity is not Severity.HINT for each in shown) > _MANY_FAULTS and not has_baseline:
        step += " `tal init --baseline` accepts today's findings, so that only new ones are reported."
    yield step


def statistics(findings: list[Finding]) -> list[dict[str, Any]]:
    """One row for each rule and severity, the commonest first."""
    counts = Counter((each.code, each.name, each.severity) for each in findings)
    fixable = Counter((each.code, each.name, each.severity) for each in findings if each.fix)
    return [
        {"code": key[0], "name": key[1], "severity": key[2].value, "count": count, "fixable": fixable[key]}
        for key, count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    ]


def statistics_table(findings: list[Finding], paint: Paint) -> Iterator[str]:
    for row in statistics(findings):
        fixable = f" ({row['fixable']} fixable)" if row["fixable"] else ""
        severity = paint(row["severity"], f"{row['severity']:<7}")
        yield f"{row['count']:>5}  {visible(row['code'])}  {severity}  {visible(row['name'])}{fixable}"
