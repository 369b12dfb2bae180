"""Match the tensors of an output file with their goldens and benchmarks, and judge them."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from triton_ascend_lint.errors import message_in
from triton_ascend_lint.verify.arrays import ROLES, Array
from triton_ascend_lint.verify.batch import CaseResult
from triton_ascend_lint.verify.errors import VerifyError, unknown
from triton_ascend_lint.verify.files import SUFFIXES, Layout, Tensors, open_tensors, suffix_of
from triton_ascend_lint.verify.report import Report, Verdict, worst
from triton_ascend_lint.verify.verdict import judge
from triton_ascend_lint.words import all_of, either, series, together, words

#: What a tensor is called when whoever saved it gave it no name.
_NAMELESS = re.compile(r"(arr_0|0)?")


def _lacking(found: Sequence[object]) -> str:
    return either(role for role, each in zip(ROLES, found, strict=False) if each is None)


class Pair(NamedTuple):
    name: str
    #: None where a file lacks that name.
    readers: list[Callable[[], Array] | None]
    #: Why these may not belong together.
    doubt: str | None = None

    def arrays(self) -> list[Array]:
        return [read() for read in self.readers if read]


@dataclass(frozen=True)
class FileJudge:
    """`paths` always lists the output, the golden, and perhaps the benchmark."""

    layouts: Sequence[Layout]
    #: The one tensor to take from each file that names its tensors. The first stands in for those not given.
    keys: Sequence[str]
    options: dict[str, Any]
    #: What could not be read or judged, while the rest was.
    errors: list[str] = field(default_factory=list)

    def _key(self, role: int) -> str | None:
        return self.keys[role if role < len(self.keys) else 0] if self.keys else None

    def require_distinct(self, paths: Sequence[str]) -> None:
        for (first, one), (second, other) in itertools.combinations(enumerate(paths), 2):
            differ = self._key(first) != self._key(second) and suffix_of(one) not in (".npy", ".bin")
            if not differ and os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other):
                kind = words("folder") if os.path.isdir(one) else words("file")
                raise VerifyError(
                    words(
                        "the {one} and the {other} are the same {kind}: {paths}",
                        one=ROLES[first],
                        other=ROLES[second],
                        kind=kind,
                        paths=all_of(dict.fromkeys([one, other])),
                    )
                )

    def _open(self, paths: Sequence[str]) -> list[Tensors]:
        opened: dict[int, Tensors] = {}
        shape = None
        # A raw file with no shape takes that of a partner which has one.
        for role in sorted(range(len(paths)), key=lambda role: suffix_of(paths[role]) == ".bin"):
            layout, is_raw, key = self.layouts[role], suffix_of(paths[role]) == ".bin", self._key(role)
            tensors = open_tensors(paths[role], layout if layout.shape is not None else layout._replace(shape=shape))
            if key is not None and list(tensors) != [""]:
                if key not in tensors:
                    raise unknown(words("tensor in {path}:", path=paths[role]), key, tensors)
                tensors = {key: tensors[key]}
            if not is_raw and len(tensors) == 1 and any(suffix_of(each) == ".bin" for each in paths):
                shape = next(iter(tensors.values()))().shape
            opened[role] = tensors
        return [opened[role] for role in range(len(paths))]

    def pairs(self, paths: Sequence[str]) -> Iterator[Pair]:
        opened = self._open(paths)
        if all(len(each) == 1 for each in opened):
            names = [name for each in opened for name in each]
            yield Pair(names[0], [read for each in opened for read in each.values()], self._doubt(names))
            return
        if any(list(each) == [""] for each in opened):
            several = next(each for each in opened if len(each) > 1)
            raise VerifyError(
                words("one file holds several entries ({several}); pick a tensor with `--key`", several=series(several))
            )
        for name in dict.fromkeys(name for each in opened for name in each):
            yield Pair(name, [each.get(name) for each in opened])

    def _doubt(self, names: list[str]) -> str | None:
        named = {role: name for role, name in zip(ROLES, names, strict=False) if not _NAMELESS.fullmatch(name)}
        if self.keys or len(set(named.values())) < 2:
            return None
        listed = series(words("the {role} is `{name}`", role=role, name=name) for role, name in named.items())
        return words(
            "the tensors' names differ ({listed}); if they belong together, give `--key` once for each file",
            listed=listed,
        )

    def case(self, name: str, paths: Sequence[str]) -> CaseResult:
        """Raises `VerifyError`, unless the files hold other tensors to judge."""
        self.require_distinct(paths)
        reports: dict[str, Report] = {}
        pairs, problems = list(self.pairs(paths)), list[str]()
        for pair in pairs:
            try:
                arrays = pair.arrays()
                if lacking := _lacking(pair.readers):
                    problems.append(
                        words(
                            "the tensor `{name}` has no partner: there is no {lacking} of that name",
                            name=pair.name,
                            lacking=lacking,
                        )
                    )
                else:
                    reports[pair.name] = self._judge(arrays, f"{paths[0]}{f'[{pair.name}]' * bool(pair.name)}")
            except VerifyError as error:
                if len(pairs) == 1:
                    raise
                self.errors.append(message_in(error))
                problems.append(message_in(error))
            problems += filter(None, [pair.doubt])
        verdict = worst([*(each.verdict for each in reports.values()), *[Verdict.REVIEW] * len(problems)])
        return CaseResult(name, verdict, reports, tuple(problems))

    def _judge(self, arrays: list[Array], title: str) -> Report:
        try:
            return judge(*arrays, **self.options)
        except VerifyError as error:
            raise VerifyError(together(f"{title}: ", message_in(error))) from None

    def folders(
        self, matched: dict[str, list[str | None]], strays: Sequence[str], progress: Callable[[int, int], None]
    ) -> list[CaseResult]:
        """`strays` are the files that tal has no reader for."""
        cases = []
        for name, paths in matched.items():
            present = [each for each in paths if each]
            try:
                if lacking := _lacking(paths):
                    cases.append(
                        CaseResult(
                            name,
                            Verdict.REVIEW,
                            {},
                            (words("{path} has no partner: no {lacking}", path=present[0], lacking=lacking),),
                        )
                    )
                else:
                    cases.append(self.case(name, present))
            except VerifyError as error:
                self.errors.append(message_in(error))
                cases.append(CaseResult(name, Verdict.REVIEW, {}, (message_in(error),)))
            progress(len(cases), len(matched))
        problem = words("it was not judged, as its name does not end in {suffixes}", suffixes=series(SUFFIXES))
        return cases + [CaseResult(each, Verdict.REVIEW, {}, (problem,)) for each in strays]
