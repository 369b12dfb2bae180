"""Apply fixes to a file's bytes, leaving every byte outside the edits as it is."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from triton_ascend_lint.lint.findings import CheckResult, Edit, Finding
from triton_ascend_lint.project.storage import write_atomically
from triton_ascend_lint.syntax.source import Source, UnreadableError, decode, encoding_of, read_bytes

_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_MAX_ROUNDS = 10


class Fixed(NamedTuple):
    before: bytes
    after: bytes
    #: How many findings were fixed.
    findings: int


def is_fixable(finding: Finding, unsafe: bool) -> bool:
    return finding.fix is not None and (finding.fix.safe or unsafe)


def compatible_edits(findings: Iterable[Finding]) -> tuple[list[Edit], int]:
    """The edits of as many fixes as do not touch each other, and how many fixes that is. The rest wait a round."""
    taken: set[Edit] = set()
    by_line: dict[int, list[Edit]] = {}
    count = 0
    for finding in findings:
        new = [edit for edit in (finding.fix.edits if finding.fix else ()) if edit not in taken]
        lines = [(edit, line) for edit in new for line in range(edit.span.line, edit.span.end_line + 1)]
        if not any(_touch(edit, other) for edit, line in lines for other in by_line.get(line, ())):
            taken.update(new)
            count += 1
            for edit, line in lines:
                by_line.setdefault(line, []).append(edit)
    return sorted(taken), count


def save(path: str, fixed: Fixed) -> str | None:
    """Write a fixed file. Returns why that was not done."""
    try:
        if read_bytes(path) != fixed.before:
            return f"{path} was left alone: it changed while it was being checked"
        write_atomically(path, fixed.after)
    except OSError as error:
        return f"{path} was left alone: {error.strerror}"
    return None


def _touch(a: Edit, b: Edit) -> bool:
    return a.span[:2] <= b.span[2:] and b.span[:2] <= a.span[2:]


def apply_edits(data: bytes, edits: list[Edit]) -> bytes:
    """`edits` must be sorted and must not overlap."""
    encoding, lines = encoding_of(data), _LINE.findall(data)
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line))
    line_end = re.search(rb"\r\n|\r|\n", data)

    def offset(line: int, column: int) -> int:
        text = lines[line - 1].decode(encoding)
        has_mark = line == 1 and text.startswith("\ufeff")
        return starts[line - 1] + len(text[: column - 1 + has_mark].encode(encoding))

    pieces: list[bytes] = []
    copied = 0
    for span, text in edits:
        pieces += (
            data[copied : offset(*span[:2])],
            text.encode(encoding).replace(b"\n", line_end[0] if line_end else b"\n"),
        )
        copied = offset(*span[2:])
    return b"".join([*pieces, data[copied:]])


def _parses(path: str, data: bytes) -> bool:
    from triton_ascend_lint.syntax.parse import parse_module

    try:
        parse_module(Source(path, decode(data)))
    except UnreadableError:
        return False
    return True


def fix_files(
    originals: dict[str, bytes],
    recheck: Callable[[dict[str, bytes], list[str]], CheckResult],
    wanted: Callable[[CheckResult], list[Finding]],
) -> tuple[dict[str, Fixed], list[str]]:
    """Fix in memory until nothing is left to fix. Returns the files that changed, and a message for each failure.

    `recheck` checks some paths with the given contents, and `wanted` picks the findings to fix.
    """
    current, counts, faults = dict(originals), dict.fromkeys(originals, 0), []
    active = sorted(originals)
    for remaining in reversed(range(_MAX_ROUNDS)):
        by_path: dict[str, list[Finding]] = {}
        for finding in wanted(recheck(current, active)) if active else ():
            by_path.setdefault(finding.path, []).append(finding)
        active = []
        for path, findings in by_path.items():
            edits, count = compatible_edits(findings)
            try:
                changed = apply_edits(current[path], edits)
            except (UnicodeError, IndexError):
                changed = None
            if changed is None or not remaining or not _parses(path, changed):
                problem = "would not parse" if remaining else "do not settle"
                faults.append(f"{path} was left alone: the fixes of {findings[0].code} {problem}")
                current[path] = originals[path]
            else:
                current[path], counts[path] = changed, counts[path] + count
                active.append(path)
    changed_paths = (path for path in originals if current[path] != originals[path])
    return {path: Fixed(originals[path], current[path], counts[path]) for path in changed_paths}, faults
