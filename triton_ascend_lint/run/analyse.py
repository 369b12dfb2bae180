"""Check one file: parse it, interpret it, and run the selected rules."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.host.program import Program
from triton_ascend_lint.lint import registry
from triton_ascend_lint.lint.checked_file import AnalysedFile, CheckedFile
from triton_ascend_lint.lint.collect import collect
from triton_ascend_lint.lint.directives import Problem
from triton_ascend_lint.lint.findings import FileResult, Finding, Severity
from triton_ascend_lint.lint.rule import Rule
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.project.prefilter import shows_kernels
from triton_ascend_lint.syntax.module import load_module
from triton_ascend_lint.syntax.source import Span, UnreadableError
from triton_ascend_lint.words import fault

# It judges the suppressions that the other rules used, so it runs after them.
_DIRECTIVE_RULE = "TAL002"
# Room for the deepest code that Python parses, and still well inside the C stack.
_RECURSION_LIMIT = 3000


@contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def rules_for(settings: Settings, path: str) -> list[tuple[Rule, Severity | None]]:
    """The rules to run on a file, each with the severity that the config gives it. Raises `UsageError`."""
    known, origin = registry.load(), settings.selections[0].origin if settings.selections else ""
    for _, selectors in settings.per_file_ignores:
        for selector in selectors:
            known.matching(selector, origin)
    levels = {rule.code: level for selector, level in settings.severity for rule in known.matching(selector, origin)}
    off = {rule.code for selector in settings.ignored_in(path) for rule in known.matching(selector)}
    off.update(code for code, level in levels.items() if level is None)
    return [(rule, levels.get(rule.code)) for rule in known.selected(settings.selections) if rule.code not in off]


def analyse(path: str, data: bytes, settings: Settings, program: Program, record_names: bool = False) -> CheckedFile:
    try:
        with _deep_recursion():
            top = program.add(load_module(path, data))
            return AnalysedFile(top, settings.target, registry.load().codes, settings.covers, record_names)
    except UnreadableError as error:
        problem = Problem(error.span, error.reason)
    except RecursionError:
        problem = Problem(Span(1, 1, 1, 2), fault("too-deep-to-analyse", "the code is nested too deeply to analyse"))
    file = CheckedFile(path, settings.target)
    if shows_kernels(path, data):
        file.unreadable.append(problem)
    return file


def check_file(path: str, data: bytes, settings: Settings, project: Project) -> FileResult:
    rules, program = rules_for(settings, path), Program(project)
    try:
        file = analyse(path, data, settings, program)
    except Exception as error:
        return FileResult(faults=(f"a fault in tal stopped the check of {path}: {_describe(error)}",))
    findings: list[Finding] = []
    faults = []
    for rule, level in sorted(rules, key=lambda each: each[0].code == _DIRECTIVE_RULE):
        try:
            with _deep_recursion():
                found = list(collect(rule, file, rule.check(file) or ()))
        except (Exception, SystemExit) as error:
            faults.append(f"the rule {rule.code} ({rule.name}) failed on {path}: {_describe(error)}")
            continue
        findings += (each._replace(severity=level or each.severity) for each in found)
        if isinstance(file, AnalysedFile):
            file.completed.add(rule.code)
    findings.sort(key=lambda each: each.order)
    kernels = len(file.kernels) if isinstance(file, AnalysedFile) else 0
    completed = () if file.unreadable else tuple(rule.code for rule, _ in rules)
    result = FileResult(tuple(findings), kernels, tuple(faults), tuple(program.consulted.items()), completed)
    # Leaving this to the garbage collector takes a third of a large run's time, and twice the memory.
    for trace in file.traces:
        trace.release()
    program.release()
    return result


def _describe(error: BaseException) -> str:
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({os.path.basename(where.filename)}, line {where.lineno})"
