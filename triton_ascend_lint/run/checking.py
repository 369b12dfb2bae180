"""Check one file from scratch: analyse it, judge it, and try its fixes."""

from __future__ import annotations

from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.fixes.trial import as_unsafe, tried
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.findings import FileResult
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.run.analyse import analyse, deep_recursion
from triton_ascend_lint.run.faults import described_fault
from triton_ascend_lint.run.job import Job
from triton_ascend_lint.run.judging import graded, judged, reports_of, rules_for
from triton_ascend_lint.run.reanalysis import Reanalyser
from triton_ascend_lint.run.summaries import summaries_of
from triton_ascend_lint.symbolic.expr import forget_terms
from triton_ascend_lint.words import words


def check_file(job: Job, project: Project) -> FileResult:
    forget_terms()
    rules = rules_for(job.settings, job.path)
    visitors = [rule.visitor for rule, _ in rules if rule.visitor]
    try:
        file, consulted = analyse(job, project, "expressions" if visitors else "")
    except Exception as error:
        return FileResult(faults=(described_fault(words("the check"), job.path, error),))
    file.visitors = visitors
    result = judged(file, rules, job.settings, reports_of)
    findings = list(result.findings)
    try:
        with deep_recursion():
            result = _with_task(result, file, job.settings)
            if job.settings.task == "check" and any(each.fix and each.fix.safe for each in findings):
                findings = tried(file, job.data, findings, Reanalyser(job, project, rules, consulted, file.around))
    except Exception as error:
        findings = list(map(as_unsafe, findings))
        result = result._replace(faults=(*result.faults, described_fault(words("the check"), job.path, error)))
    result = graded(result._replace(findings=tuple(findings)), rules)
    # Leaving this to the garbage collector takes a third of a large run's time, and twice the memory.
    for trace in file.traces:
        trace.discard()
    return result._replace(consulted=tuple(consulted.items()))


def _with_task(result: FileResult, file: CheckedFile, settings: Settings) -> FileResult:
    if settings.task == "compile":
        from triton_ascend_lint.compile.planning import plans_of

        return result._replace(plans=plans_of(file, dict(settings.forced)))
    launched = tuple(dict.fromkeys((each.kernel_name, each.kernel.path) for each in file.launches))
    return result._replace(summaries=summaries_of(file, settings.task == "status"), launched=launched)
