"""What a rule yields."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.lint.findings import Edit, Severity
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.syntax.source import Source, Span
from triton_ascend_lint.target.platforms import Chip
from triton_ascend_lint.target.release import Release


class Change(NamedTuple):
    source: Source
    edit: Edit
    #: For text that is put on one side of an expression, that expression.
    around: Span | None = None


class Remedy(NamedTuple):
    """A fix as a rule proposes it."""

    changes: tuple[Change, ...]
    safe: bool


def joined_edits(changes: Iterable[Change]) -> tuple[Edit, ...]:
    """In order. Insertions at one place become one, nested as the expressions that they are put around."""

    def order(change: Change) -> tuple[Span, int, int, int]:
        span, around = change.edit.span, change.around
        if around is None:
            return span, 1, 0, 0
        closes = span[:2] == around[2:]
        return (span, 0, -around.line, -around.column) if closes else (span, 2, -around.end_line, -around.end_column)

    texts: dict[Span, str] = {}
    for _, (span, text), _ in sorted(changes, key=order):
        texts[span] = texts.get(span, "") + text
    return tuple(Edit(*each) for each in texts.items())


class Note(NamedTuple):
    """Another place that explains a report, in any file."""

    at: Op | Site
    message: str

    @property
    def site(self) -> Site:
        return self.at if isinstance(self.at, Site) else self.at.site


@dataclass(frozen=True)
class Report:
    """One fault. A rule's reports with one place and one fault id become one finding, worded as the most severe."""

    at: Op | Site | Span
    #: From `fault`. Plain strings all count as one fault.
    message: str
    #: Help that is slow to work out may be a function. That is called only if the help is shown.
    help: str | Callable[[], str] = ""
    notes: Sequence[Note] = ()
    fix: Remedy | None = None
    #: Overrides the rule's own severity.
    severity: Severity | None = None
    #: The operation that the report is about, when `at` is not one. It names the kernel and the releases.
    op: Op | None = None
    #: The kernel's name, when there is no operation to take it from.
    kernel: str | None = None
    #: The chips on which it holds. An error on only some of the selected chips becomes a warning.
    chips: Iterable[Chip] | None = None
    #: The releases in which it holds. The message names them when they are not all the selected ones.
    releases: Iterable[Release] | None = None
    #: Overrides the rule's own `compile_failure`.
    compile_failure: bool | None = None
    #: Reports on one kernel that share any of these are shown as one finding, with the other places as notes.
    causes: Sequence[str] = ()
    #: Whether tal merely cannot rule it out. `tal status` lists it, and `tal check` shows it if the rule is selected.
    is_doubtful: bool = False
