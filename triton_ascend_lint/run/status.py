"""One row for each kernel: the worst that was found in it, and what was not checked."""

from __future__ import annotations

from typing import NamedTuple

from triton_ascend_lint.lint.findings import CheckResult, Finding, Severity
from triton_ascend_lint.words import words

#: Worst first.
STATUSES = ("does-not-compile", "wrong", "slow", "partly-checked", "clean")
#: These are about tal's own work, which a row's `unchecked` tells of.
_OF_TAL, _OF_SPEED, _UNREADABLE = "TAL0", "TAL4", "TAL001"


class Row(NamedTuple):
    #: None for a file that could not be read.
    kernel: str | None
    path: str
    line: int
    status: str
    codes: list[str]
    ub_bytes: int | None
    unchecked: list[str]


def rows_of(result: CheckResult) -> list[Row]:
    findings: dict[tuple[str, str | None], list[Finding]] = {}
    rows = []
    for path, file in result.by_file.items():
        homes = {
            **dict(file.launched),
            **{name: path for each in file.summaries for name in (each.name, *each.helpers)},
        }
        for each in file.findings:
            if each.kernel or not each.code.startswith(_OF_TAL):
                findings.setdefault((homes.get(each.kernel or "", path), each.kernel), []).append(each)
            elif each.code == _UNREADABLE and not file.kernels:
                rows.append(Row(None, path, each.span.line, "partly-checked", [each.code], None, [each.message]))
    for path, file in result.by_file.items():
        for kernel in file.summaries:
            own = [each for name in (None, kernel.name, *kernel.helpers) for each in findings.get((path, name), ())]
            unchecked = [*kernel.unchecked, *dict.fromkeys(_doubt(each) for each in own if each.is_doubtful)]
            status = min(
                [*filter(None, map(_status, own)), "partly-checked" if unchecked else "clean"],
                key=STATUSES.index,
            )
            codes = dict.fromkeys(each.code for each in sorted(own, key=lambda each: (-each.severity.rank, each.code)))
            rows.append(Row(kernel.name, path, kernel.line, status, list(codes), kernel.ub_bytes, unchecked))
    return sorted(rows, key=lambda row: (STATUSES.index(row.status), row.path, row.line))


def _doubt(finding: Finding) -> str:
    return words("{code} cannot be ruled out; `tal check --extend-select {code}` shows why", code=finding.code)


def _status(finding: Finding) -> str | None:
    if finding.is_doubtful or finding.code.startswith(_OF_TAL):
        return None
    if finding.code == "TAL605" or (finding.is_compile_failure and finding.severity is not Severity.HINT):
        return "does-not-compile"
    if finding.severity is not Severity.HINT:
        return "wrong"
    return "slow" if finding.code.startswith(_OF_SPEED) else None
