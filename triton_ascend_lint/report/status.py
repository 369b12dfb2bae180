"""`tal status` as a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from triton_ascend_lint.report.plain import counted, visible
from triton_ascend_lint.report.style import Paint
from triton_ascend_lint.report.text import place
from triton_ascend_lint.run.status import STATUSES, Row
from triton_ascend_lint.words import in_kib

_ROLES = dict(zip(STATUSES, ("error", "warning", "hint", "strong", "good"), strict=True))


def table(rows: list[Row], paint: Paint) -> Iterator[str]:
    cells = [("STATUS", "KERNEL", "UB AT LEAST", "CODES", "PLACE")]
    for row in rows:
        need = "unknown" if row.ub_bytes is None else in_kib(row.ub_bytes)
        cells.append(
            (
                row.status,
                visible(row.kernel or "-"),
                need,
                visible(" ".join(row.codes)) or "-",
                place(row.path, row.line),
            )
        )
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for (first, *rest), unchecked in zip(cells, [[], *(each.unchecked for each in rows)], strict=True):
        padded = (each.ljust(width) for each, width in zip(rest, widths[1:], strict=True))
        yield "  ".join([paint(_ROLES.get(first, "strong"), first.ljust(widths[0])), *padded]).rstrip()
        yield from (f"    not checked: {visible(each)}" for each in unchecked)


def totals(rows: list[Row]) -> str:
    counts = Counter(each.status for each in rows)
    return (
        f"{counted(len(rows), 'kernel')}: {', '.join(f'{counts[each]:,} {each}' for each in STATUSES if counts[each])}."
    )
