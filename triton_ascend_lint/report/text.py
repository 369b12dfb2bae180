"""The `full` and `concise` formats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.lint.findings import Finding, Severity
from triton_ascend_lint.report.counts import SEVERITIES
from triton_ascend_lint.report.plain import relative, visible
from triton_ascend_lint.report.style import Paint
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.syntax.source import Span, cell_of
from triton_ascend_lint.words import counted, together, width_of, words

#: More hints than this would push errors off the screen, so only a sample of each rule is listed beside errors.
_MAX_HINTS_BESIDE_FAULTS = 20
_HINT_SAMPLE = 3
_MAX_LINE = 160


def location(path: str, span: Span) -> str:
    return f"{place(path, span)}:{span.column}"


def place(path: str, span: Span) -> str:
    """A cell is written as Ruff writes it, in any language, so that editors and scripts can find it."""
    shown, cell = visible(relative(path)), cell_of(span)
    line = f"cell {cell}:{span.line}" if cell else span.line
    # A CI runner reads a line that starts with `::` as a command.
    return f"{'./' * shown.lstrip().startswith('::')}{shown}:{line}"


def _title(finding: Finding, paint: Paint) -> str:
    return paint(finding.severity, together(SEVERITIES[finding.severity], f"[{visible(finding.code)}]"))


def one_line(finding: Finding, paint: Paint) -> str:
    return together(f"{location(finding.path, finding.span)}: ", _title(finding, paint), ": ", visible(finding.message))


def concise(findings: list[Finding], paint: Paint) -> Iterator[str]:
    return (one_line(each, paint) for each in findings)


def full(findings: list[Finding], places: Places, paint: Paint) -> Iterator[str]:
    """Errors, then warnings, then hints at one line each."""
    hints = [each for each in findings if each.severity is Severity.HINT]
    for finding in sorted(findings, key=lambda each: -each.severity.rank)[: len(findings) - len(hints)]:
        yield from _excerpt(finding, places.lines(finding.path, finding.cell), paint)
        yield ""
    is_sampled = _MAX_HINTS_BESIDE_FAULTS < len(hints) < len(findings)
    seen: Counter[str] = Counter()
    for finding in hints:
        seen[finding.code] += 1
        if not is_sampled or seen[finding.code] <= _HINT_SAMPLE:
            yield one_line(finding, paint)
    for code, count in sorted(seen.items()) if is_sampled else ():
        if count > _HINT_SAMPLE:
            yield counted(
                count - _HINT_SAMPLE,
                "... and {count} more {code} hint; `--select {code}` lists them all",
                "... and {count} more {code} hints; `--select {code}` lists them all",
                code=visible(code),
            )


class _Mark(NamedTuple):
    span: Span
    role: str
    character: str
    label: str


def _excerpt(finding: Finding, lines: list[str], paint: Paint) -> Iterator[str]:
    beside = (each for each in finding.notes if (each.path, cell_of(each.span)) == (finding.path, finding.cell))
    near = [note for note in beside if note.span.line <= len(lines)]
    marks = [_Mark(note.span, "frame", "-", note.message) for note in near]
    if finding.span.line <= len(lines):
        marks.insert(0, _Mark(finding.span, finding.severity, "^", ""))
    margin = " " * max(2, len(str(max((mark.span.line for mark in marks), default=0))))
    gutter = f"{margin} {paint('frame', '|')}"
    yield together(_title(finding, paint), ": ", paint("strong", visible(finding.message)))
    yield f"{margin}{paint('frame', '-->')} {location(finding.path, finding.span)}"
    yield gutter
    last = None
    for mark in sorted(marks, key=lambda each: each.span.line):
        before, marked, after = _split(lines[mark.span.line - 1], mark.span)
        if (row := (mark.span.line, before + marked + after)) != last:
            yield f"{paint('frame', f'{row[0]:>{len(margin)}} |')} {row[1]}".rstrip()
            last = row
        underline = together(mark.character * max(width_of(marked), 1), " " * bool(mark.label), visible(mark.label))
        yield together(f"{gutter} {' ' * width_of(before)}", paint(mark.role, underline))
    far = (each for each in finding.notes if each not in near)
    footers: list[tuple[str, str]] = [
        (words("note"), together(f"{place(each.path, each.span)} ", each.message)) for each in far
    ]
    footers += [(words("help"), finding.help)] * bool(finding.help)
    if finding.fix:
        flags = "--fix" if finding.fix.safe else "--fix --unsafe-fixes"
        footers.append((words("fix"), words("`{flags}` applies it", flags=flags)))
    for kind, text in footers:
        yield together(f"{margin} ", paint("frame", "="), " ", paint("strong", kind), ": ", visible(text))


def _split(line: str, span: Span) -> tuple[str, str, str]:
    """The text before, in and after a span, on its first line. A very long line is cut down to the span."""
    end = span.end_column - 1 if span.end_line == span.line else len(line.rstrip())
    before, marked, after = line[: span.column - 1], line[span.column - 1 : end], line[end:]
    if len(line) > _MAX_LINE:
        context = _MAX_LINE // 4
        before = before if len(before) <= context else "..." + before[-context:]
        marked, after = (marked, after) if len(marked) <= 2 * context else (marked[: 2 * context], "...")
        after = after if len(after) <= context else after[:context] + "..."
    before, marked, after = (visible(each.replace("\t", "    ")) for each in (before, marked, after))
    return before, marked, after
