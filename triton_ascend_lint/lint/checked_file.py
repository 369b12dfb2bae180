"""Everything that is known of one file. Rules receive this."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import cached_property

from triton_ascend_lint.host import coerce
from triton_ascend_lint.host.launch import Launch
from triton_ascend_lint.host.scope import Scope
from triton_ascend_lint.host.search import LaunchSearch, find_kernels
from triton_ascend_lint.host.values import Kernel, Tensor
from triton_ascend_lint.kernel.analysis import Analysis
from triton_ascend_lint.kernel.api_imports import triton_imports
from triton_ascend_lint.kernel.entry import Declared
from triton_ascend_lint.kernel.trace import ApiUse, Op, Trace
from triton_ascend_lint.lint.directives import Directives, Problem
from triton_ascend_lint.lint.rule import Note
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.target.dtypes import in_order
from triton_ascend_lint.target.platforms import Target
from triton_ascend_lint.words import either, fault, words


class CheckedFile:
    def __init__(self, path: str, target: Target) -> None:
        self.path = path
        self.target = target
        #: One trace for each kernel, each launch that differs, and each group of releases that differs.
        self.traces: list[Trace] = []
        #: Why the file or one of its kernels could not be analysed.
        self.unreadable: list[Problem] = []

    def ops(self, *names: str) -> Iterator[Op]:
        """The operations with any of these names, in every trace."""
        for trace in self.traces:
            yield from trace.find(*names)

    @property
    def launches(self) -> list[Launch]:
        """The launches that are written in this file, once for each way of reaching them that differs."""
        return []

    def launches_of(self, trace: Trace) -> list[Launch]:
        """Every launch of a trace's kernel in the project, also those too alike to get a trace of their own."""
        return []

    @property
    def imports(self) -> list[ApiUse]:
        """The modules and names that the file imports from Triton."""
        return []

    def directive_problems(self) -> Iterator[tuple[Span, str, list[Note]]]:
        """What is wrong with the file's `# tal:` comments."""
        return iter(())


class AnalysedFile(CheckedFile):
    """A file that parses. `is_checked` tells whether the config covers another file."""

    def __init__(
        self,
        top: Scope,
        target: Target,
        codes: dict[str, str],
        is_checked: Callable[[str], bool],
        record_names: bool = False,
    ) -> None:
        super().__init__(top.module.path, target)
        self.module = top.module
        self.kernels = find_kernels(top)
        self.directives = Directives(top.module, [each.node for each in self.kernels], codes)
        #: The rules that have run to their end, so that their suppressions can be judged.
        self.completed: set[str] = set()
        self._top, self._is_checked = top, is_checked
        self._search = LaunchSearch(top)
        self._analysis = Analysis(self._search, target.releases, record_names)
        self.traces = self._analysis.traces(self.kernels, self._declared)
        for trace in (each for each in self.traces if each.gave_up):
            span = top.module.name_span(trace.kernel.node)
            message = fault(
                "gave-up",
                "`{kernel}` was not analysed to its end: {reason}",
                kernel=trace.kernel_name,
                reason=trace.gave_up,
            )
            self.unreadable.append(Problem(span, message))

    def _declared(self, kernel: Kernel) -> Declared:
        return {name: each.dtypes for name, each in self.directives.declarations.get(kernel.node, {}).items()}

    @cached_property
    def launches(self) -> list[Launch]:
        here = self._search.made_here()
        return [
            each
            for each in here
            if each.kernel.scope.module is self._top.module or self._is_checked(each.kernel.scope.module.path)
        ]

    def launches_of(self, trace: Trace) -> list[Launch]:
        return self._analysis.launches[trace.kernel.node]

    @cached_property
    def imports(self) -> list[ApiUse]:
        return list(triton_imports(self._top.module))

    def directive_problems(self) -> Iterator[tuple[Span, str, list[Note]]]:
        for span, message in self.directives.problems:
            yield span, message, []
        for kernel in self.directives.declarations:
            yield from self._contradictions(kernel)
        unused: dict[Span, list[str]] = {}
        for each in self.directives.suppressions if not self.unreadable else ():
            if not each.used and each.code in self.completed:
                unused.setdefault(each.span, []).append(each.code)
        for span, codes in unused.items():
            yield (
                span,
                fault("unused-suppression", "this comment suppresses no {codes} finding", codes=either(codes)),
                [],
            )

    def _contradictions(self, kernel: ast.FunctionDef) -> Iterator[tuple[Span, str, list[Note]]]:
        for name, declaration in self.directives.declarations[kernel].items():
            for launch in self._analysis.launches.get(kernel, ()):
                passed = launch.arguments.get(name)
                tensor = coerce.present(passed.value) if passed else None
                if passed and isinstance(tensor, Tensor):
                    others = coerce.narrowed(tensor.element, launch.facts).stated - declaration.dtypes
                    if others:
                        site: Site = passed.site or launch.site
                        declared, given = ("|".join(in_order(each)) for each in (declaration.dtypes, others))
                        message = fault(
                            "contradicted-declaration",
                            "`{name}` is declared as {declared}, but a launch passes {given}",
                            name=name,
                            declared=declared,
                            given=given,
                        )
                        note = Note(site, words("passes `{text}` as `{name}`", text=site.text, name=name))
                        yield declaration.span, message, [note]
