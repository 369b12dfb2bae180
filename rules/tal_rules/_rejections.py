"""Report what the checks of the operations refuse, for TAL210, TAL211, TAL601 and TAL603."""

from __future__ import annotations

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Op, Remedy, Report, Severity, dtype_notes, edits, words
from triton_ascend_lint.plugin.queries import Ground, Rejection, rejected_on, shape_origin, type_text


def reports_on(file: CheckedFile, ground: Ground) -> Iterator[Report]:
    for op, why, releases, repeats in (each for trace in file.traces for each in rejected_on(trace, ground)):
        yield Report(
            op,
            why.message,
            why.help,
            notes=[
                *dict.fromkeys(_notes(op, why)),
                *(Note(each, words("and again here")) for each in repeats if each.site != op.site),
            ],
            fix=_fix(op, why),
            severity=None if why.is_certain else Severity.WARNING,
            releases=releases,
            # What only some releases refuse is a habit of the author's, which one change of spelling mends.
            causes=[why.help] if why.only else [],
        )


def _notes(op: Op, why: Rejection) -> Iterator[Note]:
    for value in (each for each in why.operands if each.op):
        traced = dtype_notes(value) if why.ground is Ground.TYPE and not value.constexpr else []
        origin = shape_origin(value) if why.ground is Ground.SHAPE else value.op
        yield from traced
        if origin and not traced and origin.site != op.site:
            yield Note(origin, words("{type} from here on", type=type_text(value, op.facts)))
    yield from (Note(*each) for each in why.notes)
    if (why.ground is Ground.SHAPE or why.rests_on_launch) and op.trace.launch:
        yield Note(op.trace.launch.site, words("for this launch"))


def _fix(op: Op, why: Rejection) -> Remedy | None:
    """Never safe: the change that compiles need not be the one that was meant."""
    mend = why.mend
    site = mend and (op.site_of(mend.argument) if mend.argument else op.site)
    if mend is None or site is None:
        return None
    if mend.constant:
        wrapper = edits.spell(op, "constexpr")
        return edits.remedy(edits.wrap(mend.constant, f"{wrapper}(", ")") if wrapper else None, safe=False)
    if mend.name:
        return edits.remedy(edits.replace(site, mend.name), safe=False)
    # The left side of `x += y` is also where the result goes.
    if op.site.form == "AugAssign" and mend.argument == "x":
        return None
    if mend.dtype:
        return edits.remedy(edits.cast(op, mend.dtype, site), safe=False)
    before, after = ("", "") if site.takes_suffix else ("(", ")")
    return edits.remedy(edits.wrap(site, before, after + mend.suffix), safe=False)
