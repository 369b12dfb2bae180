"""Everything that is known of one file. Rules receive this."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.kernel.trace import ApiUse, Op, Trace
from triton_ascend_lint.lint.directives import Directives, Problem
from triton_ascend_lint.lint.report import Note
from triton_ascend_lint.queries.api_gaps import Gap, gaps_in
from triton_ascend_lint.queries.api_imports import triton_imports
from triton_ascend_lint.signature import coerce
from triton_ascend_lint.signature.globals import Globals
from triton_ascend_lint.signature.launch import ConfigCall, Launch
from triton_ascend_lint.signature.sizes import Contradiction
from triton_ascend_lint.signature.values import Tensor
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.syntax.sizes import describe_range
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.target.dtypes import in_order
from triton_ascend_lint.target.platforms import Target
from triton_ascend_lint.words import either, fault, words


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

    def _contradicted_sizes(self) -> Iterator[tuple[Span, str, list[Note]]]:
        """A comment's is reported at the comment, and any other where the code contradicts it."""
        found = self.contradictions.union(*(each.contradictions for each in self.traces))
        for size, site, bounds in sorted(found, key=lambda each: (each.site.path, each.site.span, each.found)):
            path, span = size.comment or (site.path, site.span)
            if path == self.path:
                message = fault(
                    "contradicted-size",
                    "`{size}` is stated, but the code shows `{found}`",
                    size=str(size),
                    found=size.name + describe_range(*bounds),
                )
                yield (
                    span,
                    message,
                    [Note(site, words("`{name}` gets its value here", name=size.name))] * bool(size.comment),
                )

    def directive_problems(self) -> Iterator[tuple[Span, str, list[Note]]]:
        """What is wrong with the file's `# tal:` comments."""
        if self.directives is None:
            return
        for span, message in self.directives.problems:
            yield span, message, []
        for kernel in self.kernels:
            yield from _contradictions(kernel, self.directives)
        yield from self._contradicted_sizes()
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


def _contradictions(kernel: Kernel, directives: Directives) -> Iterator[tuple[Span, str, list[Note]]]:
    for name, declaration in directives.declarations.get(kernel.function.node, {}).items():
        for launch in (each for each in kernel.launches if name in each.arguments):
            tensor, site = coerce.present(launch.arguments[name].value), launch.arguments[name].site or launch.site
            stated = coerce.narrowed(tensor.element, launch.facts).stated if isinstance(tensor, Tensor) else frozenset()
            if others := stated - declaration.dtypes:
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
