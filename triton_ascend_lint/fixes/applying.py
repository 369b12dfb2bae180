"""Fix a set of files, and write them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from triton_ascend_lint.errors import reason_of
from triton_ascend_lint.fixes.rounds import Rounds
from triton_ascend_lint.lint.findings import CheckResult, Finding
from triton_ascend_lint.project.storage import write_atomically
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.words import words


class Fixed(NamedTuple):
    before: bytes
    after: bytes
    #: How many findings were fixed.
    findings: int


def is_fixable(finding: Finding, unsafe: bool) -> bool:
    return finding.fix is not None and (finding.fix.safe or unsafe)


def save(path: str, fixed: Fixed) -> str | None:
    """Write a fixed file. Returns why that was not done."""
    try:
        if read_bytes(path) != fixed.before:
            return words("{path} was left alone: it changed while it was being checked", path=path)
        write_atomically(path, fixed.after)
    except OSError as error:
        return words("{path} was left alone: {reason}", path=path, reason=reason_of(error))
    return None


def fix_files(
    originals: dict[str, bytes],
    recheck: Callable[[dict[str, bytes], list[str]], CheckResult],
    wanted: Callable[[CheckResult], list[Finding]],
    is_shown: Callable[[Finding], bool] = lambda _: True,
) -> tuple[dict[str, Fixed], list[str]]:
    """Fix in memory until nothing is left to fix. Returns the files that changed, and a message for each failure.

    `recheck` checks some paths with the given contents, `wanted` picks the findings to fix, and `is_shown` those
    that count as fixed when they are gone. The files go in step, so that one check serves a round of them all.
    """
    files = {path: Rounds(path, data, is_shown) for path, data in originals.items()}
    running = {path: each.run() for path, each in files.items()}
    asked = {path: next(each) for path, each in running.items()}
    while asked:
        result = recheck({**{path: each.text for path, each in files.items()}, **asked}, sorted(asked))
        found = {path: (list[Finding](), list[Finding]()) for path in asked}
        for index, findings in enumerate((result.findings, wanted(result))):
            for each in findings:
                found[each.path][index].append(each)
        asked = {}
        for path, answer in found.items():
            with suppress(StopIteration):
                asked[path] = running[path].send(answer)
    changed = {path: each for path, each in files.items() if each.text != originals[path]}
    fixed = {path: Fixed(originals[path], each.text, each.mended) for path, each in changed.items()}
    return fixed, [fault for each in files.values() for fault in each.faults]
