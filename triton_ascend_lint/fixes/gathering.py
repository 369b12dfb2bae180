"""Show one finding for one cause, with its other places as notes and their fixes joined.

This is done last, so that each place can still be suppressed, accepted in a baseline and fixed by itself.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from triton_ascend_lint.fixes.combining import compatible, edits_of
from triton_ascend_lint.lint.findings import Finding, Fix, Related
from triton_ascend_lint.words import counted, words

_MOST_PLACES = 8
#: Rules whose finding adds nothing where another rule has one, since that shows the same fault more surely.
_SHOWN_BY = {"TAL307": "TAL309", "TAL308": "TAL309", "TAL401": "TAL402"}


def gathered(findings: Iterable[Finding]) -> list[Finding]:
    """In the order of each cause's first place. Causes that one finding shares are one."""
    groups: list[list[Finding]] = []
    homes: dict[tuple[str, str, str, str], int] = {}
    for finding in _without_weaker(list(findings)):
        keys = [(finding.path, finding.code, finding.severity.value, each) for each in finding.causes]
        first, *others = sorted({homes[each] for each in keys if each in homes}) or [len(groups)]
        if first == len(groups):
            groups.append([])
        for other in others:
            groups[first] += groups[other]
            groups[other] = []
            homes.update({key: first for key, home in homes.items() if home == other})
        groups[first].append(finding)
        homes.update(dict.fromkeys(keys, first))
    return [_as_one(sorted(each, key=lambda finding: finding.order)) for each in groups if each]


def _without_weaker(findings: list[Finding]) -> list[Finding]:
    """The stronger finding takes over the fix."""

    def place(finding: Finding, code: str) -> Hashable:
        # TAL402 names one operation for a whole line.
        return finding.path, finding.span.line if code == "TAL402" else finding.span, code

    present = {place(each, each.code) for each in findings}
    weaker = {each: at for each in findings if (at := place(each, _SHOWN_BY.get(each.code, ""))) in present}
    fixes = {at: each.fix for each, at in weaker.items()}
    kept = (each for each in findings if each not in weaker)
    return [each._replace(fix=each.fix or fixes.get(place(each, each.code))) for each in kept]


def _as_one(group: list[Finding]) -> Finding:
    first, *others = group
    if not others:
        return first
    noted = {(each.path, each.span) for each in first.notes}
    others = [each for each in others if (each.path, each.span) not in noted]
    notes = [Related(each.path, each.span, words("the same here")) for each in others[:_MOST_PLACES]]
    if (rest := len(others) - _MOST_PLACES) > 0:
        last = counted(rest, "the same here, and in {count} more place", "the same here, and in {count} more places")
        notes[-1] = notes[-1]._replace(message=last)
    return first._replace(notes=(*first.notes, *notes), fix=_joined(group))


def _joined(group: list[Finding]) -> Fix | None:
    """The safe fixes if there are any, so that an unsafe one never holds them back."""
    is_safe = any(each.fix and each.fix.safe for each in group)
    taken, _ = compatible(each for each in group if each.fix and each.fix.safe == is_safe)
    return Fix(is_safe, tuple(edits_of(taken))) if taken else None
