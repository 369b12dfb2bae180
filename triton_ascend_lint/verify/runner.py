"""Run an operator over cases: build each golden, judge, and recheck what fails."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from triton_ascend_lint.verify.arrays import Array, as_array, to_torch
from triton_ascend_lint.verify.batch import BatchReport, CaseResult
from triton_ascend_lint.verify.cases import Case
from triton_ascend_lint.verify.dtypes import FLOATS
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.verify.float_rules import failed_ratios
from triton_ascend_lint.verify.limits import level_named, standard_named
from triton_ascend_lint.verify.recheck import BENCHMARK_FLOOR
from triton_ascend_lint.verify.report import Report, Verdict, worst
from triton_ascend_lint.verify.verdict import as_expected, judge, kind_named

Function = Callable[..., Any]


def run_cases(
    operator: Function,
    reference: Function,
    benchmark: Function | None = None,
    *,
    cases: Iterable[Case],
    level: str = "L1",
    kind: str | None = None,
    standard: str | None = None,
    device: str | None = None,
    runs: int | None = None,
    recheck_runs: int = 1_000,
    invalid_arguments: Iterable[Sequence[Any]] = (),
    progress: Callable[[int, int], None] | None = None,
) -> BatchReport:
    """Each function gets a case's inputs and attributes, and returns an array or a tuple of them.

    The reference gets the float inputs in float64. With a `device`, inputs are torch tensors: on that device for
    the operator, and on the CPU for the others. The operator runs `runs` times, by default as often as the level
    asks, and must give the same bits each time; `runs=1` suits one that is not deterministic. It must raise for
    each of the `invalid_arguments`. `standard` is as for `judge`; by default, the one that the cases were made for.
    """
    chosen, listed = level_named(level), list(cases)
    if not listed:
        raise VerifyError("there are no cases to run")
    kind_named(kind, listed[0].dtype)
    standard = standard_named(standard) or next((each.standard for each in listed if each.standard), None)
    if standard == "ratio" and benchmark is None:
        raise VerifyError("the ratio standard needs a benchmark")
    runs = chosen.runs_per_case if runs is None else runs
    bench = _Bench(operator, reference, benchmark, chosen.name, kind, standard, device, runs, recheck_runs)
    results = []
    for case in listed:
        results.append(bench.result(case))
        if progress:
            progress(len(results), len(listed))
    results += (_rejection(operator, number, each) for number, each in enumerate(invalid_arguments, 1))
    return BatchReport(chosen.name, tuple(results))


def _rejection(operator: Function, number: int, arguments: Sequence[Any]) -> CaseResult:
    name = f"invalid arguments {number}"
    try:
        operator(*arguments)
    except Exception:
        return CaseResult(name, Verdict.PASS, {}, counts_towards_level=False)
    return CaseResult(name, Verdict.FAIL, {}, ("the operator accepted them",), counts_towards_level=False)


class _Raised(Exception):
    def __init__(self, role: str, error: Exception) -> None:
        super().__init__(f"the {role} raised {type(error).__name__}: {error}")
        self.verdict = Verdict.FAIL if role == "operator" else Verdict.REVIEW


@dataclass(frozen=True)
class _Bench:
    operator: Function
    reference: Function
    benchmark: Function | None
    level: str
    kind: str | None
    standard: str | None
    device: str | None
    runs: int
    recheck_runs: int

    def result(self, case: Case) -> CaseResult:
        counts = not (case.is_edge or case.is_repeat)
        try:
            outputs = self._outputs(case)
            reports = [self._judge(case, index, arrays) for index, arrays in enumerate(outputs)]
            problems = (
                () if self._repeats(case, [each[0] for each in outputs]) else ("its runs give different results",)
            )
        except (_Raised, VerifyError) as error:
            return CaseResult(str(case), getattr(error, "verdict", Verdict.FAIL), {}, (str(error),), counts)
        verdict = worst([*(each.verdict for each in reports), *[Verdict.FAIL] * len(problems)])
        by_name = {str(index): each for index, each in enumerate(reports)}
        return CaseResult(str(case), verdict, by_name, problems, counts)

    def _call(self, role: str, case: Case, inputs: list[Array]) -> list[Array]:
        """Each call gets copies, since an operator may work in place."""
        widened = role == "reference"
        copies = (each.astype(np.float64 if widened and each.dtype.name in FLOATS else each.dtype) for each in inputs)
        device = self.device and (self.device if role == "operator" else "cpu")
        arguments = [to_torch(each, device) if device else each for each in copies]
        try:
            with np.errstate(all="ignore"):
                returned = getattr(self, role)(*arguments, **case.attributes)
        except Exception as error:
            raise _Raised(role, error) from error
        return [
            as_array(each, role).copy() for each in (returned if isinstance(returned, tuple | list) else [returned])
        ]

    def _outputs(self, case: Case, rerun: int = 0) -> list[tuple[Array, ...]]:
        """For each output: the operator's, the golden, and perhaps the benchmark's."""
        inputs, roles = case.inputs(rerun), ["reference", "operator", *["benchmark"] * bool(self.benchmark)]
        golden, actual, *others = (self._call(role, case, inputs) for role in roles)
        if any(len(each) != len(golden) for each in (actual, *others)):
            raise VerifyError("the operator and its references return different numbers of outputs")
        return list(zip(actual, golden, *others, strict=True))

    def _repeats(self, case: Case, first: list[Array]) -> bool:
        inputs, bits = case.inputs(), [each.tobytes() for each in first]
        again = (self._call("operator", case, inputs) for _ in range(self.runs - 1))
        return all([each.tobytes() for each in outputs] == bits for outputs in again)

    def _judge(self, case: Case, index: int, arrays: tuple[Array, ...]) -> Report:
        actual, golden, *others = arrays
        if kind_named(self.kind, actual.dtype.name) == "cast":
            with np.errstate(all="ignore"):
                golden = golden.astype(actual.dtype)
        # HiFloat32 is held as float32, so only the case knows.
        options: dict[str, Any] = {"level": self.level, "kind": self.kind, "standard": self.standard}
        options["dtype"] = case.dtype if case.dtype == "hifloat32" and actual.dtype == np.float32 else None
        report = judge(actual, golden, *others, **options)
        if case.is_edge or not all(map(math.prod, case.input_shapes)):
            report = as_expected(report)
        failed = failed_ratios(report.checks)
        if not failed or len(report.reasons) > len(failed) or case.real_inputs or not self.recheck_runs:
            return report
        samples: dict[str, list[float]] = {metric: [] for metric in failed}
        for rerun in range(1, self.recheck_runs + 1):
            again = judge(*self._outputs(case, rerun)[index], **options)
            for metric, ratios in samples.items():
                ratios += _rerun_ratios(again, metric)
        return judge(actual, golden, *others, **options, recheck=samples)


def _rerun_ratios(report: Report, metric: str) -> list[float]:
    """None when the rerun drew no ordinary element."""
    if report.special_values.failed:
        return [math.inf]
    sides = ((each.npu or 0.0, each.benchmark or 0.0) for each in report.checks if each.name == f"{metric}_ratio")
    return [npu / max(benchmark, BENCHMARK_FLOOR) if math.isfinite(npu) else math.inf for npu, benchmark in sides]
