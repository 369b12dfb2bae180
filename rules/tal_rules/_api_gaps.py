"""What a file uses that some selected release lacks, for TAL602."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.api_imports import is_probed
from triton_ascend_lint.plugin import CheckedFile, Op, Site, Trace
from triton_ascend_lint.target import api
from triton_ascend_lint.target.platforms import Release


class Gap(NamedTuple):
    site: Site
    #: A dotted name, or `.name` for a method.
    name: str
    #: The selected releases that lack it.
    releases: tuple[Release, ...]
    #: None for an import.
    trace: Trace | None = None
    #: The call, when it is a keyword or a method that is missing.
    op: Op | None = None
    keyword: str = ""

    @property
    def what(self) -> str:
        if self.keyword:
            return f"`{self.keyword}=` in `{short(self.name)}`"
        if self.op:
            return f"the tensor method `{self.name}`"
        is_stub = api.is_stub(self.name, self.releases[0])
        return f"{'a working ' * is_stub}`{short(self.name) if self.trace else self.name}`"


def short(name: str) -> str:
    return name.replace(f"{api.LANGUAGE}.", "tl.", 1)


def gaps_in(file: CheckedFile) -> list[Gap]:
    """A module that cannot be imported is one gap, whatever is then taken from it."""
    selected = file.target.releases
    gaps: dict[Hashable, Gap] = {}
    failed: set[tuple[str, Release]] = set()
    package = ""
    for use in (each for each in file.imports if not each.guarded):
        missing = {release: part for release in selected if (part := api.missing_part(use.name, release))}
        is_member = use.name.rpartition(".")[0] == package and not use.site.text.startswith("triton.")
        if releases := tuple(r for r, part in missing.items() if not is_member or part == use.name):
            gaps[use.site.node] = Gap(use.site, use.name, releases)
        failed.update((part, release) for release, part in missing.items())
        package = package if is_member else use.name
    for trace in file.traces:
        for use in (each for each in trace.api_uses if not each.guarded and each.site.source.path == file.path):
            if releases := tuple(release for release in selected if _is_lacking(use.name, release, failed)):
                gaps.setdefault(use.site.node, Gap(use.site, use.name, releases, trace))
        for gap in _in_calls(trace, selected):
            if gap.op and not is_probed(gap.op.facts):
                gaps.setdefault((gap.site.node, gap.keyword), gap)
    return list(gaps.values())


def _is_lacking(name: str, release: Release, failed_imports: set[tuple[str, Release]]) -> bool:
    part = api.missing_part(name, release)
    return (part, release) not in failed_imports if part else api.is_stub(name, release)


def _in_calls(trace: Trace, selected: tuple[Release, ...]) -> Iterator[Gap]:
    for op in trace.ops:
        if not op.api:
            continue
        if op.name == "unknown" and op.api[0] == "." and op.operand.is_tensor and not api.is_method(op.label):
            yield Gap(op.site, op.api, selected, trace, op)
        for keyword in op.keywords:
            releases = tuple(release for release in selected if api.lacks_keyword(op.api, keyword, release))
            if releases and (op.name, keyword) != ("sum", "dtype"):
                yield Gap(op.site, op.api, releases, trace, op, keyword)
