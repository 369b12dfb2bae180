"""What a run keeps of each kernel, beside its findings."""

from __future__ import annotations

from contextlib import suppress

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.findings import KernelSummary
from triton_ascend_lint.queries.ub.model import greatest_need
from triton_ascend_lint.queries.unchecked import PAST_BUDGET, unchecked


def summaries_of(file: CheckedFile, measures: bool) -> tuple[KernelSummary, ...]:
    """A helper has none: it counts as a part of the kernels that call it."""
    return tuple(_summary(file, each, measures) for each in file.kernels if each.traces and not each.is_helper)


def _summary(file: CheckedFile, kernel: Kernel, measures: bool) -> KernelSummary:
    helpers = dict.fromkeys(op.label for trace in kernel.traces for op in trace.ops if op.name == "call")
    need, gaps = None, None
    kernel.ledger.refill()
    with budget.Ledger(), suppress(budget.ExhaustedError):
        gaps = unchecked(kernel)
        chip, releases = file.target.chips[0], file.target.releases
        needs = [greatest_need(each, chip, releases) for each in kernel.traces] if measures else [None]
        need = None if None in needs else max(each or 0 for each in needs)
    return KernelSummary(kernel.name, kernel.site.line, list(helpers), [PAST_BUDGET] if gaps is None else gaps, need)
