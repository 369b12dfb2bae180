"""What a file uses of Triton that some release lacks."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from triton_ascend_lint.kernel.certainty import is_probed
from triton_ascend_lint.kernel.trace import ApiUse, Op, Trace
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target import api
from triton_ascend_lint.target.release import SHIPPED, Release
from triton_ascend_lint.words import words

_CASTS = (".to", f"{api.LANGUAGE}.cast", f"{api.EXTENSION}.cast")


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
            return words("`{keyword}=` in `{name}`", keyword=self.keyword, name=short(self.name))
        if self.name[0] == ".":
            return words("the tensor method `{name}`", name=self.name)
        name = short(self.name) if self.trace else self.name
        return words("a working `{name}`", name=name) if api.is_stub(self.name, self.releases[0]) else f"`{name}`"

    def advice(self, release: Release) -> str:
        """What to write instead."""
        if self.keyword == "overflow_mode" and (cast := cast_with_overflow_mode((release,))):
            return words("in release {release}, `{name}` takes it", release=release.name, name=short(cast))
        if self.keyword == "care_padding":
            return words("remove it, and give `other=` where the padding is used")
        if self.keyword:
            close = get_close_matches(self.keyword, api.keywords_of(self.name, release) or (), 1)
            close = ["axis"] if self.keyword == "dim" and not api.lacks_keyword(self.name, "axis", release) else close
            return words("write `{keyword}=`", keyword=close[0]) if close else words("remove it")
        if self.name[0] == ".":
            return words("a tensor in a kernel is not a torch tensor: use a `tl` function, or `.to(dtype)` to convert")
        if homes := api.homes(self.name, release):
            return words(
                "in release {release}, write `{name}`",
                release=release.name,
                name=short(homes[0]) if self.trace else homes[0],
            )
        if self.name.endswith(".extension"):
            return words(
                "in release {release}, the extensions are in `{module}` itself",
                release=release.name,
                module=api.LANGUAGE,
            )
        if others := [each.name for each in reversed(SHIPPED) if not api.missing_part(self.name, each)]:
            return words("use release {release}, or do without it", release=others[0])
        module, _, name = self.name.rpartition(".")
        close = get_close_matches(name, api.tables()[release.name].get(module, ()), 1, 0.7)
        if close:
            return words("did you mean `{nearest}`?", nearest=close[0])
        return words("build it from the operations that Ascend has")


def cast_with_overflow_mode(releases: tuple[Release, ...]) -> str | None:
    takers = (each for each in _CASTS if all("overflow_mode" in (api.keywords_of(each, r) or ()) for r in releases))
    return next(takers, None)


def short(name: str) -> str:
    return name.replace(f"{api.LANGUAGE}.", "tl.", 1)


def import_statements(imports: list[ApiUse]) -> list[list[ApiUse]]:
    """The imports that are sure to run, each as its module and then the names that are taken from it."""
    statements: list[list[ApiUse]] = []
    for use in (each for each in imports if not each.guarded):
        module = statements[-1][0] if statements else None
        if module and not module.bound_as and use.bound_as and use.name.rpartition(".")[0] == module.name:
            statements[-1].append(use)
        else:
            statements.append([use])
    return statements


def gaps_in(
    imports: list[ApiUse], traces: list[Trace], selected: tuple[Release, ...], patched: frozenset[str]
) -> list[Gap]:
    """A module that cannot be imported is one gap, whatever is taken from it. The file supplies `patched` itself."""
    gaps: dict[Hashable, Gap] = {}
    failed: set[tuple[str, Release]] = set()
    for module, *names in import_statements(imports):
        for use in (module, *names):
            missing = {release: part for release in selected if (part := api.missing_part(use.name, release))}
            if releases := tuple(each for each, part in missing.items() if use is module or part == use.name):
                gaps[use.site] = Gap(use.site, use.name, releases)
            failed.update((part, release) for release, part in missing.items())
    for trace in traces:
        for use in (each for each in trace.api_uses if not each.guarded and each.site.path == trace.kernel.ref.path):
            releases = tuple(release for release in selected if _is_lacking(use, release, failed))
            if releases and patched.isdisjoint(use.name.split(".")[2:]):
                gaps.setdefault(use.site, Gap(use.site, use.name, releases, trace))
        for gap in _in_other_files(trace, selected, patched):
            gaps.setdefault((gap.site, trace.kernel), gap)
        for gap in _in_calls(trace, selected):
            if gap.op and not is_probed(gap.op.facts):
                gaps.setdefault((gap.site, gap.keyword), gap)
    return list(gaps.values())


def _is_lacking(use: ApiUse, release: Release, failed_imports: set[tuple[str, Release]]) -> bool:
    part = api.missing_part(use.name, release)
    if part is None:
        return api.is_stub(use.name, release)
    # A use that spells out the missing part needs mending even after the import is mended.
    return (part, release) not in failed_imports or part.rpartition(".")[2] in use.site.text.split(".")[1:]


def _in_other_files(trace: Trace, selected: tuple[Release, ...], patched: frozenset[str]) -> Iterator[Gap]:
    """A function that another file's helper calls, which is reported at the call of that helper."""
    for use in (each for each in trace.api_uses if not each.guarded and each.site.path != trace.kernel.ref.path):
        releases = tuple(release for release in selected if _is_lacking(use, release, set()))
        if releases and patched.isdisjoint(use.name.split(".")[2:]):
            calls = (op for op in trace.ops if op.api == use.name and op.site.contains(use.site))
            yield from (Gap(use.site, use.name, releases, trace, op) for op in islice(calls, 1))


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
