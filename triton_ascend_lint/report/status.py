"""`tal status` as a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from triton_ascend_lint.report import counts
from triton_ascend_lint.report.plain import relative, visible
from triton_ascend_lint.report.style import Paint
from triton_ascend_lint.report.text import place
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.run.status import STATUSES, Row
from triton_ascend_lint.syntax.source import cell_field
from triton_ascend_lint.translation import translated
from triton_ascend_lint.words import in_kib, padded, series, together, width_of, words

_ROLES = dict(zip(STATUSES, ("error", "warning", "hint", "strong", "good"), strict=True))
_NAMES = dict(
    zip(
        STATUSES,
        (words("does-not-compile"), words("wrong"), words("slow"), words("partly-checked"), words("clean")),
        strict=True,
    )
)


def table(rows: list[Row], places: Places, paint: Paint, language: str) -> Iterator[str]:
    cells: list[tuple[str, ...]] = [
        (words("STATUS"), words("KERNEL"), words("UB AT LEAST"), words("CODES"), words("PLACE"))
    ]
    for row in rows:
        need = words("unknown") if row.ub_bytes is None else in_kib(row.ub_bytes)
        cells.append(
            (
                _NAMES[row.status],
                visible(row.kernel or "-"),
                need,
                visible(" ".join(row.codes)) or "-",
                place(row.path, places.line(row.path, row.line)),
            )
        )
    cells = translated(cells, language)
    widths = [max(map(width_of, each)) for each in zip(*cells, strict=True)]
    for texts, own in zip(cells, [None, *rows], strict=True):
        first, *rest = map(padded, texts, widths)
        yield together(paint(_ROLES[own.status] if own else "strong", first), "  ", "  ".join(rest).rstrip())
        for each in own.unchecked if own else ():
            yield together("    ", words("not checked: {what}", what=visible(each)))


def as_json(row: Row, places: Places) -> dict[str, Any]:
    span = places.line(row.path, row.line)
    return {**row._replace(path=relative(row.path), line=span.line)._asdict(), **cell_field(span)}


def totals(rows: list[Row]) -> str:
    tally = Counter(each.status for each in rows)
    listed = (
        words("{count} {status}", count=f"{tally[each]:,}", status=_NAMES[each]) for each in STATUSES if tally[each]
    )
    return words("{kernels}: {statuses}.", kernels=counts.kernels(len(rows)), statuses=series(listed))
