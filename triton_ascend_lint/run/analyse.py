"""Parse and interpret one file, into what the rules are given."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from triton_ascend_lint import budget
from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.host.view import HostView
from triton_ascend_lint.kernel.analysis import Analysis
from triton_ascend_lint.kernel.entry import Declared
from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.lint import registry
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.directives import Directives, Problem
from triton_ascend_lint.padding.flow import follow_padding
from triton_ascend_lint.project.index import Project
from triton_ascend_lint.project.prefilter import shows_kernels
from triton_ascend_lint.run import interruption
from triton_ascend_lint.run.job import Job
from triton_ascend_lint.signature.globals import Globals, JitFunction
from triton_ascend_lint.syntax.module import Module, load_module
from triton_ascend_lint.syntax.source import Span, UnreadableError
from triton_ascend_lint.words import fault

Consulted = dict[tuple[str, ...], Any]


@contextmanager
def deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, budget.NESTING.size))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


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
