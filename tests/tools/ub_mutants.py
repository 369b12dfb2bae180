"""Plant one slip of size or layout at a time, ask the compiler, and compare TAL501 and TAL506 with its answers.

python -m tests.tools.ub_mutants tuning|held-out|own      real kernels, split by file; or our own
python -m tests.tools.ub_mutants --record      our own kernels, which `tests/test_ub_mutants.py` replays

One block size of a kernel is doubled until it overflows. That size, and 2 and 4 times it, are the slips of size. The
slips of layout go into the last size that fits. Each size that a finding advises is compiled too.
It needs the compiler (see `compiler.py`).
"""

from __future__ import annotations

import argparse
import hashlib
import json
import random
import re
import tempfile
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tests.tools import ub_slips, ub_subjects
from tests.tools.compiler import PYTHON
from tests.tools.ub_subjects import Subject, source_of
from triton_ascend_lint import check
from triton_ascend_lint.compile.compiler import Compiler
from triton_ascend_lint.target.platforms import CHIPS, MAX_TENSOR_LANES

RECORDING = Path(__file__).parent.parent / "recorded" / "ub_mutants.json"
RECORDED_KERNELS = 36
QUIET, FOUND = "what compiles and gets no error", "what overflows and gets an error"
BOUND = "errors that claim no more of the UB than the compiler asks for"
ADVISED, COMPILES = "errors that advise sizes", "advised sizes that compile"
_SECONDS = 10
_LAYOUTS = (ub_slips.strided, ub_slips.transposed, ub_slips.short)


class Said(NamedTuple):
    #: "ok"; the buffer that overflows, as the compiler names it; or "other".
    outcome: str
    #: What it asks of that buffer; for "ok", the UB in use.
    bytes: int

    @property
    def overflows(self) -> bool:
        return self.outcome not in ("ok", "other")


class Mutant(NamedTuple):
    kind: str
    subject: Subject
    said: Said


class Verdict(NamedTuple):
    #: The bytes that each error names, by code.
    errors: dict[str, int]
    #: The sizes that the errors advise.
    advice: dict[str, int]


class Oracle:
    """The compiler, with its answers kept in a folder."""

    def __init__(self, compiler: Compiler, chip: str, cache: Path) -> None:
        self._compiler, self.chip, self._cache = compiler, chip, cache
        self.heard: dict[str, Said] = {}
        cache.mkdir(parents=True, exist_ok=True)

    def ask(self, subject: Subject) -> Said:
        key = json.dumps([self._compiler.identity.version, self.chip, subject.functions, subject.attempt])
        path = self._cache / hashlib.sha256(key.encode()).hexdigest()[:24]
        if not path.exists():
            answer = self._compiler.answer(subject.functions, subject.attempt, CHIPS[self.chip])
            overflow = re.match(r"(\w+) overflow: it needs (\d+)", answer.message)
            said = (overflow[1], int(overflow[2])) if overflow else ("other" if answer.stage else "ok", answer.ub_bytes)
            path.write_text(json.dumps([said[0], said[1] or 0]), encoding="utf-8")
        self.heard[_digest(subject)] = Said(*json.loads(path.read_text(encoding="utf-8")))
        return self.heard[_digest(subject)]


class Recorded(Oracle):
    def __init__(self) -> None:
        self.chip, self.heard = "a2", json.loads(RECORDING.read_text(encoding="utf-8"))

    def ask(self, subject: Subject) -> Said:
        assert _digest(subject) in self.heard, "run `python -m tests.tools.ub_mutants --record`"
        return Said(*self.heard[_digest(subject)])


def _digest(subject: Subject) -> str:
    return hashlib.sha256(source_of(subject).encode()).hexdigest()[:12]


def mutants_of(guesses: list[Subject], oracle: Oracle, seed: int) -> Iterator[Mutant]:
    base = next((each for each in guesses[:2] if oracle.ask(each).outcome == "ok"), None)
    if base is None:
        return
    rng = random.Random(f"{seed} {base.name}")
    block = rng.choice(base.blocks)
    fitting, size, said = base, base.size(block), oracle.ask(base)
    while said.outcome == "ok" and size < MAX_TENSOR_LANES // 2:
        fitting = base.resized(**{block: size})
        # Steps that are sure to fit cost time and tell nothing.
        leap = 4 if 0 < said.bytes < CHIPS[oracle.chip].ub_bytes // 8 else 2
        said = oracle.ask(base.resized(**{block: size * leap}))
        if leap > 2 and said.outcome != "ok":
            leap, said = 2, oracle.ask(base.resized(**{block: size * 2}))
        size *= leap
    yield Mutant("largest that fits", fitting, oracle.ask(fitting))
    if not said.overflows:
        return
    for factor in (1, 2, 4):
        grown = base.resized(**{block: size * factor})
        yield Mutant(f"block x{2 * factor}", grown, oracle.ask(grown))
    for slip in _LAYOUTS:
        if changed := slip(fitting, rng):
            yield Mutant(slip.__name__, changed, oracle.ask(changed))


def first_errors(guesses: list[Subject], oracle: Oracle, seed: int) -> Iterator[Mutant]:
    """Where a false error is likeliest: the least size that gets one, with a slip of layout or without."""
    rng = random.Random(f"{seed} {guesses[0].name}")
    slip, block = rng.choice((None, None, *_LAYOUTS)), rng.choice(guesses[0].blocks)
    subject = (slip and slip(guesses[0], rng)) or guesses[0]

    def is_error(size: int) -> bool:
        return bool(verdict_on(source_of(subject.resized(**{block: size})), oracle.chip).errors)

    sizes = sorted(factor << power for power in range(3, 17) for factor in (2, 3))
    if (at := bisect_left(sizes, True, key=is_error)) < len(sizes):
        grown = subject.resized(**{block: sizes[at]})
        yield Mutant("first error", grown, oracle.ask(grown))


def verdict_on(source: str, chip: str) -> Verdict:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.py")
        path.write_text(source, encoding="utf-8")
        result = check(path, select="TAL501,TAL506", chip=chip, release="3.2.0", isolated=True)
    assert not result.faults, result.faults
    verdict = Verdict({}, {})
    for each in (each for each in result.findings if each.severity == "error"):
        verdict.errors[each.code] = int(re.search(r"at least (\d+) bytes", each.message)[1])
        for name, size in re.findall(r"`(\w+)` (\d+)", each.help.partition(";")[0]):
            verdict.advice[name] = min(int(size), verdict.advice.get(name, int(size)))
    return verdict


def compare(mutants: list[Mutant], oracle: Oracle) -> dict[str, list[tuple[bool, Mutant]]]:
    """For each question, its answer for every mutant that it is asked of."""
    answers = defaultdict[str, list[tuple[bool, Mutant]]](list)
    for mutant in (each for each in mutants if each.said.outcome != "other"):
        kind, subject, said = mutant
        errors, advice = verdict_on(source_of(subject), oracle.chip)
        if not said.overflows:
            answers[QUIET].append((not errors, mutant))
            continue
        for question in (FOUND, f"  slip: {kind}", f"  buffer: {said.outcome}"):
            answers[question].append((bool(errors), mutant))
        if claimed := said.outcome == "ub" and errors.get("TAL501"):
            answers[BOUND].append((claimed <= said.bytes, mutant))
        if errors:
            answers[ADVISED].append((bool(advice), mutant))
        if advice:
            answers[COMPILES].append((oracle.ask(subject.resized(**advice)).outcome == "ok", mutant))
    return answers


def print_figures(mutants: list[Mutant], oracle: Oracle, shows_misses: bool) -> None:
    kernels, others = {each.subject.name for each in mutants}, sum(each.said.outcome == "other" for each in mutants)
    print(f"{oracle.chip}: {len(mutants)} mutants of {len(kernels)} kernels; {others} fail in another way or time out")
    for question, answers in sorted(compare(mutants, oracle).items(), key=lambda e: (e[0].startswith(" "), e[0])):
        missed = [mutant for holds, mutant in answers if not holds]
        print(f"{question}: {len(answers) - len(missed)} of {len(answers)} ({1 - len(missed) / len(answers):.1%})")
        for kind, subject, said in missed if shows_misses and not question.startswith(" ") else ():
            print(f"    {subject.name}, {kind}: {said.outcome} {said.bytes}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("share", nargs="?", choices=("tuning", "held-out", "own"), default="own")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, help="how many kernels")
    parser.add_argument("--gpu", action="store_true", help="take the libraries' kernels for other hardware")
    parser.add_argument("--first-errors", action="store_true", help="compile only the least size that gets an error")
    parser.add_argument("--chip", choices=CHIPS, default="a2")
    parser.add_argument("--cache", type=Path, help="a folder for the compiler's answers")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--record", action="store_true")
    options = parser.parse_args()
    if options.record:
        options.share, options.seed, options.count, options.chip = "own", 0, RECORDED_KERNELS, "a2"
    if options.share == "own":
        kernels = ub_subjects.own(options.seed, options.count or RECORDED_KERNELS)
    else:
        kernels = ub_subjects.real(options.share, options.seed, options.gpu)
    with tempfile.TemporaryDirectory() as folder, Compiler(PYTHON, _SECONDS) as compiler:
        oracle = Oracle(compiler, options.chip, options.cache or Path(folder))
        plant = first_errors if options.first_errors else mutants_of
        mutants = [each for guesses in islice(kernels, options.count) for each in plant(guesses, oracle, options.seed)]
        print_figures(mutants, oracle, options.misses)
    if options.record:
        lines = (f'"{key}": {json.dumps(said)}' for key, said in oracle.heard.items())
        RECORDING.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
