"""Everything that is known of one file. Rules receive this."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.kernel.trace import ApiUse, Op, Trace
from triton_ascend_lint.lint.directive_checks import Noted, contradicted_dtypes, contradicted_sizes, unused_suppressions
from triton_ascend_lint.lint.directives import Directives, Problem
from triton_ascend_lint.queries.api_gaps import Gap, gaps_in
from triton_ascend_lint.queries.api_imports import triton_imports
from triton_ascend_lint.signature.globals import Globals
from triton_ascend_lint.signature.launch import ConfigCall, Launch
from triton_ascend_lint.signature.sizes import Contradiction
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target.platforms import Target
from triton_ascend_lint.words import fault


class CheckedFile:
    """Until it is filled, a file that could not be read."""

    def __init__(self, path: str, target: Target) -> None:
        self.path = path
        self.target = target
        self.module: Module | None = None
        self.directives: Directives | None = None
        #: Its kernels and helpers, in source order.
        self.kernels: list[Kernel] = []
        #: One trace for each kernel, each launch that differs, and each group of releases that differs.
        self.traces: list[Trace] = []
        #: The launches that are written in this file, once for each way of reaching them that differs.
        self.launches: list[Launch] = []
        self.config_calls: list[ConfigCall] = []
        self.around: Globals | None = None
        self.contradictions: set[Contradiction] = set()
        #: Gives the places that tie its launches to a GPU.
        self.cuda_uses: Callable[[], list[Site]] = list
        #: Gives the traces of a launch whose kernel is in another file.
        self.interpret_foreign: Callable[[Launch], list[Trace]] = lambda _: []
        #: Gives new traces of one of its kernels, with the value of every name, for a launch that may be made up.
        self.interpret_again: Callable[[Kernel, Launch | None], list[Trace]] = lambda _, __: []
        #: Why the file or one of its kernels could not be analysed.
        self.unreadable: list[Problem] = []
        #: The classes of the selected rules that visit syntax.
        self.visitors: list[type] = []
        #: The rules that have run to their end, so that their suppressions can be judged.
        self.completed: set[str] = set()
        #: What the file itself adds to Triton's modules.
        self.patched: frozenset[str] = frozenset()

    def add(self, kernel: Kernel) -> None:
        self.kernels.append(kernel)
        self.traces += kernel.traces
        for reason in dict.fromkeys(each.gave_up for each in kernel.traces if each.gave_up):
            message = fault(
                "gave-up", "`{kernel}` was not analysed to its end: {reason}", kernel=kernel.name, reason=reason
            )
            self.unreadable.append(Problem(kernel.site.span, message))

    def ops(self, *kinds: str) -> Iterator[Op]:
        """The operations with any of these names or traits, in every trace."""
        for trace in self.traces:
            yield from trace.find(*kinds)

    def traces_of(self, launch: Launch, *, foreign: bool = False) -> list[Trace]:
        """Those of the kernel that it starts. One from another file is interpreted only if `foreign` asks for that."""
        if launch.kernel.path != self.path:
            return self.interpret_foreign(launch) if foreign else []
        return [each for each in self.traces if each.kernel.ref == launch.kernel]

    @cached_property
    def imports(self) -> list[ApiUse]:
        """The modules and names that the file imports from Triton."""
        return list(triton_imports(self.module)) if self.module else []

    @cached_property
    def gaps(self) -> list[Gap]:
        """What it uses of Triton that some selected release lacks."""
        return gaps_in(self.imports, self.traces, self.target.releases, self.patched)

    def directive_problems(self) -> Iterator[Noted]:
        """What is wrong with the file's `# tal:` comments, and with the sizes that are stated for it."""
        if self.directives is None:
            return
        yield from ((span, message, []) for span, message in self.directives.problems)
        for kernel in self.kernels:
            yield from contradicted_dtypes(kernel, self.directives)
        contradictions = self.contradictions.union(*(each.contradictions for each in self.traces))
        yield from contradicted_sizes(contradictions, self.path)
        if not self.unreadable:
            yield from unused_suppressions(self.directives, self.completed)
