"""Inferred values in words, for `tal inspect` and the editor."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.padding.words import describe_padding
from triton_ascend_lint.queries.ub import model as ub
from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.report.style import Paint
from triton_ascend_lint.run.inspection import Inferred, Inspection
from triton_ascend_lint.syntax.source import Span, cell_field, cell_of
from triton_ascend_lint.target.platforms import Target
from triton_ascend_lint.words import series, together, words


def short_dtype(name: Inferred) -> str:
    if name.callers and not name.why_unknown:
        return f"{'*' * name.dtypes[0].startswith('*')}dtype({', '.join(name.callers)})"
    return "|".join(name.dtypes)


def dtype_words(name: Inferred) -> str:
    if name.why_unknown:
        return words("unknown: {reason}", reason=name.why_unknown) if name.is_data else words("not a tensor")
    listed = " | ".join(name.dtypes)
    return (
        words("{dtypes}, as the caller picks for {names}", dtypes=listed, names=series(name.callers))
        if name.callers
        else listed
    )


def shape_words(name: Inferred) -> str:
    shape, value = name.shape, name.visits[0].value
    if shape is None or value.shape is None or len(value.shape) != len(shape):
        return "[...]" if name.is_data else ""
    parameters = value.op.trace.parameters.items() if value.op else ()
    names = {op.result.expr: word for word, op in parameters if op.result.constexpr}
    extents = (
        names.get(symbol, "?") if each is None else str(each) for each, symbol in zip(shape, value.shape, strict=True)
    )
    return f"[{', '.join(extents)}]" if shape else words("scalar")


def padding_words(name: Inferred) -> str:
    return next(filter(None, (describe_padding(each.value) for each in name.visits)), "")


def buffer_words(traces: list[Trace], target: Target) -> list[str]:
    """The Unified Buffer estimate of a kernel's hungriest launch, on each chip."""
    releases = target.releases
    return [
        ub.describe(max(traces, key=lambda trace: ub.estimate(trace, chip, releases).bytes or 0), chip, releases)
        for chip in target.chips
    ]


def as_json(inspection: Inspection, placed: Callable[[Span], Span]) -> list[dict[str, Any]]:
    return [
        {
            "kernel": each.kernel,
            "name": each.name,
            **cell_field(placed(each.span)),
            "line": placed(each.span).line,
            "dtypes": each.dtypes,
            "shape": each.shape,
            "callers": each.callers,
        }
        for each in inspection.names
        if each.is_assignment
    ]


def as_text(inspection: Inspection, placed: Callable[[Span], Span], paint: Paint) -> Iterator[str]:
    starts = sorted(inspection.kernels)
    for kernel, group in groupby(inspection.names, lambda each: each.kernel):
        places = list(group)
        title, cell = paint("strong", visible(kernel)), cell_of(placed(places[0].span))
        yield words("{kernel}, in cell {cell}", kernel=title, cell=cell) if cell else title
        start = max((each for each in starts if each < places[0].span), default=None)
        if start and inspection.kernels[start][0].kernel_name == kernel:
            yield from (
                together("  ", visible(each)) for each in buffer_words(inspection.kernels[start], inspection.target)
            )
        assigned = [each for each in places if each.is_assignment]
        width = max((len(each.name) for each in assigned), default=0)
        for each in assigned:
            facts = (
                together("  ", fact) for fact in (dtype_words(each), shape_words(each), padding_words(each)) if fact
            )
            yield visible(together(f"  {placed(each.span).line:>4}  {each.name:<{width}}", *facts))
