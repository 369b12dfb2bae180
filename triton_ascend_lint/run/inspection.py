"""What tal infers of each name in a file's kernels, merged over their launches and releases."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import NamedTuple

from triton_ascend_lint.kernel.geometry import Shape
from triton_ascend_lint.kernel.trace import Named, Trace
from triton_ascend_lint.kernel.values import NOT_A_NUMBER
from triton_ascend_lint.lint.directives import Problem
from triton_ascend_lint.run.analyse import analyse
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.target.dtypes import DType, in_order
from triton_ascend_lint.target.platforms import Target


class Inferred(NamedTuple):
    """One place where a kernel writes a name."""

    span: Span
    #: Its value each time that analysis came by.
    visits: list[Named]

    @property
    def name(self) -> str:
        return self.visits[0].name

    @property
    def kernel(self) -> str:
        return self.visits[0].function

    @property
    def is_assignment(self) -> bool:
        return any(each.is_assignment for each in self.visits)

    @property
    def _present(self) -> list[Named]:
        """An optional pointer is None at some launches, which says nothing of its dtype."""
        return [each for each in self.visits if not each.value.is_none] or self.visits

    @property
    def why_unknown(self) -> str:
        return next(filter(None, (each.value.types.reason for each in self._present)), "")

    @property
    def is_data(self) -> bool:
        """False for a dtype, a tuple, a string and the like."""
        return self.why_unknown != NOT_A_NUMBER.reason

    @property
    def dtypes(self) -> list[DType]:
        """Empty when unknown. A pointer's are written as in a signature: `*fp16`."""
        if self.why_unknown:
            return []
        star = "*" * any(each.value.pointer is not None for each in self._present)
        return [
            star + dtype for dtype in in_order({name for each in self._present for name in each.value.types.names()})
        ]

    @property
    def callers(self) -> list[str]:
        """The pointer parameters whose dtype a caller picks, and which decide this one."""
        return sorted({name for each in self.visits for name in each.value.types.callers})

    @property
    def shape(self) -> list[int | None] | None:
        shapes = [_extents(each.value.shape, each.facts) for each in self._present]
        known = [each for each in shapes if each is not None]
        if len(known) < len(shapes) or len(set(map(len, known))) > 1 or not self.is_data:
            return None
        return [axis[0] if len(set(axis)) == 1 else None for axis in zip(*known, strict=True)]


def _extents(shape: Shape, facts: Facts) -> list[int | None] | None:
    return None if shape is None else [facts.value(each) for each in shape]


class Inspection(NamedTuple):
    #: In source order.
    names: list[Inferred]
    #: The traces of each kernel, by the span of its name.
    kernels: dict[Span, list[Trace]]
    target: Target
    unreadable: list[Problem]


def inspect(run: Run, path: str) -> Inspection:
    """Raises `OSError` and `UsageError`."""
    job = run.job(path)
    file, _ = analyse(job, run.project(job.root), "names")
    kernels: dict[Span, list[Trace]] = {}
    for trace in file.traces:
        kernels.setdefault(trace.kernel.module.name_site(trace.kernel.node).span, []).append(trace)
    return Inspection(names_in(file.traces, path, range(sys.maxsize)), kernels, file.target, file.unreadable)


def names_in(traces: Iterable[Trace], path: str, lines: range) -> list[Inferred]:
    """The names on some lines of a file, in source order."""
    visits: dict[Span, list[Named]] = {}
    for named in (each for trace in traces for each in trace.names if each.site.line in lines):
        if named.name and named.site.source.path == path:
            line, column, *_ = named.site.span
            visits.setdefault(Span(line, column, line, column + len(named.name)), []).append(named)
    return [Inferred(*each) for each in sorted(visits.items())]
