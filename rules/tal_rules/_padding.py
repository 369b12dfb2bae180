"""Words and fixes that the padding rules share."""

from collections.abc import Iterable, Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Op, Release, words
from triton_ascend_lint.plugin.padding import Role, Use, skips_padding, undefined_uses

UNDEFINED_LANES = words("lanes that `care_padding=False` leaves undefined")


def undefined_loads(file: CheckedFile, skipping: bool) -> Iterator[tuple[Op, list[Use]]]:
    """The loads whose undefined lanes are used: those with `care_padding=False`, or else the others."""
    for trace in file.traces:
        yield from (each for each in undefined_uses(trace).items() if skips_padding(each[0]) == skipping)


def with_care_padding(file: CheckedFile) -> list[Release]:
    """In the other releases the keyword does not compile, which TAL602 reports."""
    return [each for each in file.target.releases if each.care_padding]


def called(op: Op) -> str:
    return f"`tl.{op.name}`"


def use_notes(uses: Iterable[Use]) -> list[Note]:
    return list({use.op.site: Note(use.op, _what_it_does(use)) for use in uses}.values())[:3]


def _what_it_does(use: Use) -> str:
    return {
        Role.COMBINED: words("this {op} combines them with the live lanes", op=called(use.op)),
        Role.STORED: words("this {op} writes them", op=called(use.op)),
        Role.ADDRESS: words("this {op} is steered by them", op=called(use.op)),
    }[use.role]
