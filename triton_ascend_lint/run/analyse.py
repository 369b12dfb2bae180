"""Check one file: parse it, interpret it, and run the selected rules."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from triton_ascend_lint import budget
from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.fixes.combining import is_judged
from triton_ascend_lint.fixes.trial import as_unsafe, tried
from triton_ascend_lint.host.view import HostView
from triton_ascend_lint.kernel.analysis import Analysis
from triton_ascend_lint.kernel.entry import Declared
from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.lint import registry
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.collect import collect
from triton_ascend_lint.lint.directives import Directives, Problem
from triton_ascend_lint.lint.findings import FileResult, Finding, Severity
from triton_ascend_lint.lint.report import Report
from triton_ascend_lint.lint.rule import Rule
from triton_ascend_lint.padding.flow import follow_padding
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.project.prefilter import shows_kernels
from triton_ascend_lint.run import interruption
from triton_ascend_lint.run.job import Job
from triton_ascend_lint.run.summaries import summaries_of
from triton_ascend_lint.signature.globals import Globals, JitFunction
from triton_ascend_lint.symbolic.expr import forget_terms
from triton_ascend_lint.syntax.module import Module, load_module
from triton_ascend_lint.syntax.source import Span, UnreadableError
from triton_ascend_lint.words import fault, words

Consulted = dict[tuple[str, ...], Any]
#: Each rule, with the severity that the config gives it.
Rules = list[tuple[Rule, Severity | None]]
# These judge what the other rules spent and which suppressions they used, so they run after them, in this order.
_LAST_RULES = {"TAL003": 1, "TAL002": 2}


@contextmanager
def deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, budget.NESTING.size))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def rules_for(settings: Settings, path: str) -> Rules:
    """The rules to run on a file. Raises `UsageError`."""
    known, origin = registry.load(), settings.selections[0].origin if settings.selections else ""
    for _, selectors in settings.per_file_ignores:
        for selector in selectors:
            known.matching(selector, origin)
    levels = {rule.code: level for selector, level in settings.severity for rule in known.matching(selector, origin)}
    off = {rule.code for selector in settings.ignored_in(path) for rule in known.matching(selector)}
    off.update(code for code, level in levels.items() if level is None)
    return [(rule, levels.get(rule.code)) for rule in known.selected(settings.selections) if rule.code not in off]


def analyse(
    job: Job, project: Project, record: str = "", only: Collection[int] | None = None, earlier: Globals | None = None
) -> tuple[CheckedFile, Consulted]:
    """A file, and what was asked of the project for it. `record` is as for `Analysis`.

    `only` numbers some kernels. `earlier` is the host code of the file as it was before they were edited.
    """
    file = CheckedFile(job.path, job.settings.target)
    file.unreadable += map(Problem._make, job.unread)
    try:
        with deep_recursion(), budget.Ledger():
            module = load_module(job.path, job.data)
            host = earlier.after_edit(module) if only is not None and isinstance(earlier, HostView) else None
            host = host or HostView(project, module, {each.name: each for each in job.settings.sizes})
            return file, _fill(file, module, job.settings, host, record, only)
    except UnreadableError as error:
        problem = Problem(error.span, error.reason)
    except RecursionError:
        problem = Problem(Span(1, 1, 1, 2), fault("too-deep-to-analyse", "the code is nested too deeply to analyse"))
    return unread(job, problem), {}


def unread(job: Job, problem: Problem | None) -> CheckedFile:
    """With nothing in it but what could not be read."""
    file = CheckedFile(job.path, job.settings.target)
    file.unreadable += map(Problem._make, job.unread)
    file.unreadable += [problem] if problem and shows_kernels(job.path, job.data) else []
    return file


def declared_for(kernel: JitFunction, directives: Directives, settings: Settings) -> Declared:
    return {
        **{name: each.dtypes for name, each in directives.declarations.get(kernel.node, {}).items()},
        **{name: frozenset({dtype}) for name, dtype in settings.dtypes if name in kernel.parameters},
    }


def _fill(
    file: CheckedFile, module: Module, settings: Settings, host: HostView, record: str, only: Collection[int] | None
) -> Consulted:
    file.module, file.patched = module, host.patched_names()
    file.directives = directives = Directives(module, [each.node for each in host.kernels], registry.load().codes)
    declared = {
        kernel: declared_for(kernel, directives, settings)
        for number, kernel in enumerate(host.kernels)
        if only is None or number in only
    }
    for each in Analysis(host, settings.target.releases, complete_trace, record).run(declared):
        file.add(each)
    allow_more_traces(file, host, directives, settings)
    if only is None:
        add_host_code(file, host, settings, record)
    else:
        file.launches = [each for kernel in file.kernels for each in kernel.launches if each.site.path == file.path]
    return host.consulted


def complete_trace(trace: Trace) -> None:
    interruption.allow()
    follow_padding(trace)


def allow_more_traces(file: CheckedFile, around: Globals, directives: Directives, settings: Settings) -> None:
    analysis = Analysis(around, settings.target.releases, complete_trace, "names")
    file.interpret_again = lambda kernel, launch: analysis.again(
        kernel, launch, declared_for(kernel.function, directives, settings)
    )
    file.around = around


def add_host_code(file: CheckedFile, host: HostView, settings: Settings, record: str) -> None:
    file.interpret_foreign = Analysis(host, settings.target.releases, complete_trace, record).of_foreign
    file.config_calls = host.config_calls()
    launches = host.launches_here()
    file.launches = [each for each in launches if each.kernel.path == file.path or settings.covers(each.kernel.path)]
    file.contradictions, file.cuda_uses = host.contradictions(), host.cuda_uses


def check_file(job: Job, project: Project) -> FileResult:
    forget_terms()
    rules = rules_for(job.settings, job.path)
    visitors = [rule.visitor for rule, _ in rules if rule.visitor]
    try:
        file, consulted = analyse(job, project, "expressions" if visitors else "")
    except Exception as error:
        return FileResult(faults=(_fault(words("the check"), job.path, error),))
    file.visitors = visitors
    result = judged(file, rules, reports_of)
    findings = list(result.findings)
    try:
        with deep_recursion():
            result = _with_task(result, file, job.settings)
            if job.settings.task == "check" and any(each.fix and each.fix.safe for each in findings):
                findings = tried(file, job.data, findings, _Reanalyser(job, project, rules, consulted, file.around))
    except Exception as error:
        findings = list(map(as_unsafe, findings))
        result = result._replace(faults=(*result.faults, _fault(words("the check"), job.path, error)))
    result = graded(result._replace(findings=tuple(findings)), rules, job.settings)
    # Leaving this to the garbage collector takes a third of a large run's time, and twice the memory.
    for trace in file.traces:
        trace.discard()
    return result._replace(consulted=tuple(consulted.items()))


def judged(file: CheckedFile, rules: Rules, reports: Callable[[Rule, CheckedFile], list[Report]]) -> FileResult:
    """What the rules find, each with its own severity and its fix untried."""
    findings: list[Finding] = []
    faults = []
    for rule in _in_order(rules):
        try:
            with deep_recursion():
                findings += list(collect(rule, file, reports(rule, file)))
        except (Exception, SystemExit) as error:
            what = words("the rule {code} ({name})", code=rule.code, name=rule.name)
            faults.append(_fault(what, file.path, error))
    completed = () if file.unreadable else tuple(rule.code for rule, _ in rules)
    return FileResult(tuple(findings), len(file.kernels), tuple(faults), (), completed)


def graded(result: FileResult, rules: Rules, settings: Settings) -> FileResult:
    """With the severities of the config, and in order."""
    levels = {rule.code: level for rule, level in rules}
    findings = [each._replace(severity=levels[each.code] or each.severity) for each in result.findings]
    if any(each.is_doubtful for each in findings):
        asked = registry.load().asked_for(settings.selections) | {code for code, level in levels.items() if level}
        findings = [each._replace(is_doubtful=False) if each.code in asked else each for each in findings]
    return result._replace(findings=tuple(sorted(findings, key=lambda each: each.order)))


def _in_order(rules: Rules) -> list[Rule]:
    return sorted((rule for rule, _ in rules), key=lambda each: _LAST_RULES.get(each.code, 0))


class _Reanalyser:
    """Implements `Analyser`. A fix must not add what a rule would report, even one that this run leaves out."""

    def __init__(self, job: Job, project: Project, rules: Rules, consulted: Consulted, host: Globals | None) -> None:
        self._job, self._project, self._consulted, self._host = job, project, consulted, host
        selected = _in_order(rules)
        others = [each for each in registry.load().rules if each.default and each.code not in _LAST_RULES]
        self._rules = [each for each in dict.fromkeys(selected + others) if is_judged(each.code) and not each.visitor]

    def file(self, data: bytes, only: Collection[int] | None) -> CheckedFile | None:
        file, consulted = analyse(self._job._replace(data=data), self._project, only=only, earlier=self._host)
        self._consulted.update(consulted)
        return file if file.module else None

    def findings(self, file: CheckedFile, codes: Collection[str] | None = None) -> list[Finding]:
        found: list[Finding] = []
        for rule in (each for each in self._rules if codes is None or each.code in codes):
            # A rule that fails has been reported for that, or was not asked for. It must not stop every fix.
            with suppress(Exception, SystemExit):
                found += list(collect(rule, file, reports_of(rule, file)))
        return found


def _with_task(result: FileResult, file: CheckedFile, settings: Settings) -> FileResult:
    if settings.task == "compile":
        from triton_ascend_lint.compile.planning import plans_of

        return result._replace(plans=plans_of(file, dict(settings.forced)))
    launched = tuple(dict.fromkeys((each.kernel_name, each.kernel.path) for each in file.launches))
    return result._replace(summaries=summaries_of(file, settings.task == "status"), launched=launched)


def reports_of(rule: Rule, file: CheckedFile) -> list[Report]:
    """A rule that uses up its budget on one kernel keeps what it has found, and runs again on the others."""
    interruption.allow()
    found: list[Report] = []
    every = file.traces
    for kernel in file.kernels:
        kernel.ledger.refill()
    try:
        while True:
            try:
                with budget.Ledger():
                    found.extend(rule.check(file) or ())
            except budget.ExhaustedError as error:
                if all(each.ledger is not error.ledger for each in file.traces):
                    return found
                file.traces = [each for each in file.traces if each.ledger is not error.ledger]
                error.ledger.refill()
                continue
            file.completed.update([rule.code] if file.traces is every else [])
            return found
    finally:
        file.traces = every


def _fault(what: str, path: str, error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return words("{what} ran out of memory on {path}; try `--jobs 1`, or exclude the file", what=what, path=path)
    return words("{what} failed on {path}: {error}", what=what, path=path, error=_describe(error))


def _describe(error: BaseException) -> str:
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({os.path.basename(where.filename)}, line {where.lineno})"
