"""Say what a fix does from its edits, so that it is true of any rule's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from triton_ascend_lint.lint.findings import Edit, Finding
from triton_ascend_lint.lsp.line_map import common_start
from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.syntax.source import Source, Span
from triton_ascend_lint.words import clauses, counted, words

_MAX_QUOTED, _MAX_CONTEXT, _MAX_STEPS = 48, 24, 2


def title_of(finding: Finding, source: Source) -> str:
    assert finding.fix
    counts = Counter(_step(each, source) for each in _joined(finding.fix.edits, source))
    steps = [
        step if count == 1 else words("{step} in {count} places", step=step, count=count)
        for step, count in counts.items()
    ]
    if rest := sum(list(counts.values())[_MAX_STEPS:]):
        steps[_MAX_STEPS:] = [counted(rest, "make {count} more change", "make {count} more changes")]
    if finding.fix.safe:
        return words("Fix {code}: {steps}", code=finding.code, steps=clauses(steps))
    return words("Fix {code} (unsafe): {steps}", code=finding.code, steps=clauses(steps))


def _joined(edits: tuple[Edit, ...], source: Source) -> Iterator[Edit]:
    """An edit that opens a bracket means nothing without the one that closes it."""
    held = None
    for each in sorted(edits):
        if held:
            between = source.text_at(Span(*held.span[2:], *each.span[:2]))
            each = Edit(Span(*held.span[:2], *each.span[2:]), held.text + between + each.text)
        held = each if _depth(each.text) > _depth(source.text_at(each.span)) else None
        if not held:
            yield each
    if held:
        yield held


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _step(edit: Edit, source: Source) -> str:
    old, new = (" ".join(each.split()) for each in (source.text_at(edit.span), edit.text))
    if not new:
        return words("remove `{old}`", old=_quoted(old.strip(", ")))
    if old:
        # Where they must be cut short, what they share at the start is the least telling.
        shared = max(common_start(old, new) - _MAX_CONTEXT // 2, 0) * (max(len(old), len(new)) > _MAX_QUOTED)
        old, new = (_quoted("…" * bool(shared) + each[shared:]) for each in (old, new))
        return words("replace `{old}` with `{new}`", old=old, new=new)
    before = source.text_at(Span(edit.span.line, 1, *edit.span[:2])).strip()
    if not before or edit.text.startswith(",") or "\n" in edit.text:
        return words("add `{new}`", new=_quoted(new.lstrip(", ")))
    return words("add `{new}` after `{before}`", new=_quoted(new), before=visible(_tail(before)))


def _tail(text: str) -> str:
    return text if len(text) <= _MAX_CONTEXT else "…" + text[-_MAX_CONTEXT:].split(" ", 1)[-1]


def _quoted(text: str) -> str:
    half = _MAX_QUOTED // 2
    return visible(text if len(text) <= _MAX_QUOTED else f"{text[:half]}…{text[-half:]}")
