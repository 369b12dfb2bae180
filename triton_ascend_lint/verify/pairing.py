"""Match outputs with their goldens and benchmarks, in files and in folders, and judge them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from triton_ascend_lint.verify.arrays import ROLES, Array
from triton_ascend_lint.verify.batch import CaseResult
from triton_ascend_lint.verify.errors import VerifyError, unknown
from triton_ascend_lint.verify.files import SUFFIXES, Layout, Tensors, open_tensors, suffix_of
from triton_ascend_lint.verify.report import Verdict, worst
from triton_ascend_lint.verify.verdict import judge


def _lacking(found: Sequence[object]) -> str:
    return " or ".join(role for role, each in zip(ROLES, found, strict=False) if each is None)


@dataclass(frozen=True)
class FileJudge:
    """`paths` always lists the output, the golden, and perhaps the benchmark."""

    layouts: Sequence[Layout]
    #: The one tensor to take from files that hold several.
    key: str | None
    options: dict[str, Any]

    def _open(self, paths: Sequence[str]) -> list[Tensors]:
        opened: dict[int, Tensors] = {}
        shape = None
        # A raw file with no shape takes that of a partner which has one.
        for role in sorted(range(len(paths)), key=lambda role: suffix_of(paths[role]) == ".bin"):
            layout, is_raw = self.layouts[role], suffix_of(paths[role]) == ".bin"
            tensors = open_tensors(paths[role], layout if layout.shape is not None else layout._replace(shape=shape))
            if self.key is not None and "" not in tensors:
                if self.key not in tensors:
                    raise unknown(f"tensor in {paths[role]}:", self.key, tensors)
                tensors = {self.key: tensors[self.key]}
            if not is_raw and len(tensors) == 1 and any(suffix_of(each) == ".bin" for each in paths):
                shape = next(iter(tensors.values()))().shape
            opened[role] = tensors
        return [opened[role] for role in range(len(paths))]

    def outputs(self, paths: Sequence[str]) -> Iterator[tuple[str, list[Array | None]]]:
        """Each tensor's name and its arrays. One is None where a file lacks that name."""
        opened = self._open(paths)
        if all(len(each) == 1 for each in opened):
            yield next(iter(opened[0])), [read() for each in opened for read in each.values()]
            return
        if any("" in each for each in opened):
            several = next(each for each in opened if len(each) > 1)
            raise VerifyError(f"one file holds several tensors ({', '.join(several)}); pick one with `--key`")
        for name in dict.fromkeys(name for each in opened for name in each):
            yield name, [each[name]() if name in each else None for each in opened]

    def case(self, name: str, paths: Sequence[str]) -> CaseResult:
        """Raises `VerifyError`."""
        reports, problems = {}, []
        for output, arrays in self.outputs(paths):
            if lacking := _lacking(arrays):
                problems.append(f"the tensor `{output}` has no partner: there is no {lacking} of that name")
                continue
            try:
                reports[output] = judge(*arrays, **self.options)
            except VerifyError as error:
                raise VerifyError(f"{paths[0]}{f'[{output}]' * bool(output)}: {error}") from None
        verdict = worst([*(each.verdict for each in reports.values()), *[Verdict.REVIEW] * len(problems)])
        return CaseResult(name, verdict, reports, tuple(problems))

    def folders(
        self, matched: dict[str, list[str | None]], progress: Callable[[int, int], None]
    ) -> tuple[list[CaseResult], list[str]]:
        """The cases, and the errors of those that could not be judged."""
        cases, errors = [], []
        for name, paths in matched.items():
            present = [each for each in paths if each]
            try:
                if lacking := _lacking(paths):
                    cases.append(CaseResult(name, Verdict.REVIEW, {}, (f"{present[0]} has no partner: no {lacking}",)))
                else:
                    cases.append(self.case(name, present))
            except VerifyError as error:
                errors.append(str(error))
                cases.append(CaseResult(name, Verdict.REVIEW, {}, (str(error),)))
            progress(len(cases), len(matched))
        return cases, errors


def match_folders(folders: Sequence[str]) -> dict[str, list[str | None]]:
    """From each name, without its suffix, to its file in each folder."""
    listings = [_listing(each) for each in folders]
    return {
        name: [each.get(name) for each in listings] for name in sorted({name for each in listings for name in each})
    }


def _listing(folder: str) -> dict[str, str]:
    def refuse(error: OSError) -> None:
        raise VerifyError(f"cannot read {error.filename}: {error.strerror}")

    found: dict[str, str] = {}
    for parent, children, names in os.walk(folder, onerror=refuse):
        children[:] = sorted(each for each in children if not each.startswith("."))
        for path in (os.path.join(parent, each) for each in sorted(names) if not each.startswith(".")):
            name = os.path.splitext(os.path.relpath(path, folder))[0].replace(os.sep, "/")
            if suffix_of(path) in SUFFIXES and found.setdefault(name, path) != path:
                raise VerifyError(f"{found[name]} and {path} are the same case; keep one of them")
    if not found:
        raise VerifyError(f"the folder {folder} holds no {', '.join(SUFFIXES)} file")
    return found
