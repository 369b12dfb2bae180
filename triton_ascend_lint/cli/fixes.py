"""`tal check --fix` and `--diff`."""

from __future__ import annotations

import shutil
import sys

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.cli.invocation import Invocation, status_of
from triton_ascend_lint.errors import cannot_read
from triton_ascend_lint.fixes.applying import Fixed, fix_files, is_fixable, save
from triton_ascend_lint.fixes.gathering import gathered
from triton_ascend_lint.lint.findings import CheckResult
from triton_ascend_lint.report import counts
from triton_ascend_lint.report.diff import unified_diff
from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.run.triage import Triage
from triton_ascend_lint.syntax.source import encoding_of
from triton_ascend_lint.words import together, words


def _in_memory(invocation: Invocation, triage: Triage, result: CheckResult) -> tuple[dict[str, Fixed], list[str]]:
    """Findings that a baseline accepts, or that are hidden, are not fixed. Nor are files that were only brought in."""
    unsafe, originals, faults = invocation.flags.unsafe_fixes, {}, []
    shown = dict.fromkeys(triage(result).shown)
    for path in dict.fromkeys(
        each.path for each in shown if is_fixable(each, unsafe) and each.path not in result.followed
    ):
        try:
            originals[path] = invocation.read(path)
        except OSError as error:
            faults.append(cannot_read(path, error))
    changed, failures = fix_files(
        originals,
        invocation.check,
        lambda found: [each for each in triage(found).shown if is_fixable(each, unsafe)],
        shown.__contains__,
    )
    return changed, faults + failures


def _amount(changed: dict[str, Fixed]) -> str:
    findings = counts.findings(sum(each.findings for each in changed.values()))
    return words("{findings} in {files}", findings=findings, files=counts.files(len(changed)))


def apply_fixes(invocation: Invocation, triage: Triage, result: CheckResult) -> CheckResult:
    """Returns what is left to report."""
    changed, faults = _in_memory(invocation, triage, result)
    if invocation.stdin:
        invocation.stdin.update({path: each.after for path, each in changed.items()})
        sys.stdout.buffer.writelines(invocation.stdin.values())
        # Input past the size limit was not read, and must not be lost.
        shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)
    else:
        failures = {path: failure for path, each in changed.items() if (failure := save(path, each))}
        changed = {path: each for path, each in changed.items() if path not in failures}
        faults += failures.values()
    if changed:
        terminal.tell(words("Fixed {amount}.", amount=_amount(changed)))
        result = invocation.check()
    result.faults += faults
    return result


def print_diff(invocation: Invocation, triage: Triage, result: CheckResult) -> int:
    changed, faults = _in_memory(invocation, triage, result)
    for path, fixed in changed.items():
        diff = unified_diff(path, fixed.before, fixed.after)
        if sys.stdout.isatty():
            text = diff.decode(encoding_of(fixed.before), errors="replace")
            lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
            terminal.write(visible(each.expandtabs(4)) for each in lines)
        else:
            sys.stdout.buffer.write(diff)
    sys.stdout.flush()
    shown = triage(result).shown
    status = status_of(result.faults + faults, bool(changed) or any(map(triage.fails, shown)))
    after = invocation.check({path: each.after for path, each in changed.items()}) if changed else result
    left = len(gathered(triage(after).shown))
    done = words("Would fix {amount}.", amount=_amount(changed)) if changed else words("Nothing to fix.")
    rest = words("{findings} would be left; run without `--diff` to see them.", findings=counts.findings(left))
    terminal.tell(together(done, " ", rest) if left else done)
    return status
