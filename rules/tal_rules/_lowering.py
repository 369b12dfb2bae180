"""What the rules on the compiler's lowering share."""

from collections.abc import Iterable

from triton_ascend_lint.plugin import CheckedFile, Chip, Note, Op, words

#: A loop of no more trips than this costs about what a copy does.
FEW_LANES = 16
_MOST_NOTES = 4


def without_vector_integers(file: CheckedFile) -> list[Chip]:
    """A2 and A3, whose back end is not that of 910_95."""
    return [chip for chip in file.target.chips if not chip.wide_integers]


def in_own_file(op: Op) -> Op:
    """For an operation in another file's helper, the call that leads to it."""
    chain = (*op.calls, op)
    return next(each for each in reversed(chain) if each.site.path == chain[0].site.path)


def other_places(first: Op, others: Iterable[Op], message: str) -> list[Note]:
    """One for each further line, up to a few."""
    lines = {op.site.line: op for op in map(in_own_file, others)}
    lines.pop(in_own_file(first).site.line, None)
    notes = [Note(op, message) for op in lines.values()]
    if len(notes) > _MOST_NOTES:
        rest = words("{message}, and on {count} more lines", message=message, count=len(notes) - _MOST_NOTES + 1)
        notes[_MOST_NOTES - 1 :] = [Note(notes[_MOST_NOTES - 1].at, rest)]
    return notes


def trips(lanes: float) -> str:
    return words("a trip for each lane") if lanes == float("inf") else words("{count} trips", count=f"{int(lanes):,}")
