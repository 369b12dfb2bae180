"""Plant one slip at a time in kernels that compile, ask the compiler's front end, and compare tal's answer.

python -m tests.tools.mutate --release 3.2.0 --seed 1 --count 1000    in the tuning half of the corpus
python -m tests.tools.mutate --release 3.6 --held-out ...             in the other half
python -m tests.tools.mutate --release 3.6 --in-place ...             without the dtypes and sizes written out
python -m tests.tools.mutate --release 3.6 --record                   in our own kernels, for the tests
python -m tests.tools.mutate --release 3.6 --probes                   the one-line probes, for the tests too

`TAL_COMPILER_PYTHON` names the Python of that release's compiler. Answers are kept in `.corpus`.
"""

import argparse
import ast
import hashlib
import json
import random
import re
import shelve
from collections import Counter
from pathlib import Path

from tests.marked import FIXTURES
from tests.tools import corpus
from tests.tools.compiler import PYTHON
from tests.tools.probes import PROBES, subject_of
from tests.tools.slips import Slip, random_slip
from tests.tools.written_out import Subject, source_of, with_shared_globals
from triton_ascend_lint import check
from triton_ascend_lint.compile.compiler import Compiler
from triton_ascend_lint.compile.planning import plans_of
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.project.prefilter import shows_kernels
from triton_ascend_lint.run.analyse import analyse
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.target.platforms import CHIPS

OWN_KERNELS = FIXTURES / "mutation" / "kernels.py"
RECORDED = FIXTURES.parent / "tests" / "recorded" / "mutants"
#: The rules that can say that the front end refuses a kernel.
REFUSALS = "TAL0,TAL2,TAL601,TAL602,TAL603,TAL604"
_NO_ANSWER = "time ran out"
_FRONT_END = ("TAL210", "TAL211", "TAL601", "TAL603")


def subjects_of(paths):
    run = Run(Configs(Overrides(isolated=True)), {})
    for job in (run.job(str(path)) for path in paths if shows_kernels(str(path), path.read_bytes())):
        for plan in plans_of(analyse(job, run.project(job.root))[0], {}):
            attempt = plan["cases"] and with_shared_globals(plan["functions"], plan["cases"][0]["attempts"][0])
            if attempt and not plan["skipped"]:
                yield Subject(job.path, plan["functions"], attempt)


def refusals_of(subject, release):
    """tal's errors that say that it does not compile."""
    text = source_of(subject.functions, subject.attempt, release)
    path = str(Path(FIXTURES.anchor, "mutant", "kernel.py"))
    return [each for each in _failures(path, {path: text}, release) if each.severity == "error"]


def _failures(path, sources, release):
    result = check(path, sources=sources, select=REFUSALS, release=release, chip="a2", isolated=True)
    assert not result.faults, result.faults
    return [each for each in result.findings if each.is_compile_failure]


class Judge:
    """The compiler, with a memory."""

    def __init__(self, compiler, memory):
        self._compiler, self._memory = compiler, memory
        self.has_back_end = compiler.identity.has_back_end

    def refusal(self, subject, front_end_only=True):
        """The message; empty when it compiles."""
        key = hashlib.sha256(json.dumps([subject[1:], front_end_only]).encode()).hexdigest()
        if key not in self._memory:
            answer = self._compiler.answer(subject.functions, subject.attempt, CHIPS["a2"], front_end_only)
            self._memory[key] = _NO_ANSWER if answer.timed_out else answer.stage and f"{answer.stage}: {answer.message}"
        return self._memory[key]


def mutants(subjects, judge, chance):
    """Without end: a subject that compiles, which of its functions has the slip, and the slip."""
    while True:
        subject = chance.choice(subjects)
        # Half of the slips go into the kernel itself, since its helpers can be many.
        index = chance.choice([0, chance.randrange(len(subject.functions))])
        text = subject.functions[index]["text"]
        slip = random_slip(text, chance)
        if not slip or not _differs(text, slip.planted(text)) or judge.refusal(subject):
            continue
        if judge.refusal(subject.with_slip(index, slip)) != _NO_ANSWER:
            yield subject, index, slip


def _differs(text, changed):
    try:
        return ast.dump(ast.parse(changed)) != ast.dump(ast.parse(text))
    except SyntaxError:
        return False


def compare(drawn, judge, release):
    counts, flagged, unsound = Counter(), {}, {}
    for subject, index, slip in drawn:
        place = (subject.path, subject.functions[0]["name"])
        if place not in unsound:
            flagged[place] = refusals_of(subject, release)
            unsound[place] = _is_false_alarm(subject, flagged[place], judge, "unchanged")
        mutant, function = subject.with_slip(index, slip), subject.functions[index]
        line = function["line"] + slip.line(function["text"]) - 1
        label = f"{function['path']}:{line} {slip.kind} `{slip.text[:70]}`"
        if flagged[place]:
            counts["left out, as tal has an error without the slip"] += 1
        elif message := judge.refusal(mutant):
            found = refusals_of(mutant, release)
            counts.update({"rejected": 1, "caught": bool(found), "caught more than once": len(found) > 1})
            if not found:
                print("missed", label, "|", re.sub(r"\s+", " ", message)[:200], flush=True)
            elif len(found) > 1:
                print("cascade", label, "|", *(f"{each.span.line}:{each.message.id}" for each in found), flush=True)
        else:
            is_false = _is_false_alarm(mutant, refusals_of(mutant, release), judge, label)
            counts.update({"accepted": 1, "false alarms": is_false})
    counts.update({"kernels": len(unsound), "kernels with a false alarm unchanged": sum(unsound.values())})
    print(*(f"{count:>6}  {what}" for what, count in counts.items()), sep="\n")


def _is_false_alarm(subject, found, judge, label):
    # Stock Triton takes dtypes and names that Ascend lacks, so it can contradict only the checks of the front end.
    found = [each for each in found if judge.has_back_end or each.code in _FRONT_END]
    if found and not judge.refusal(subject, front_end_only=False):
        print("false", label, subject.path, subject.functions[0]["name"], "|", found[0].message, flush=True)
        return True
    return False


def compare_in_place(drawn, judge, release):
    """The slip goes into the library's own file, so tal knows only what that library's launches show."""
    counts = Counter()
    for subject, index, slip in drawn:
        if not judge.refusal(subject.with_slip(index, slip)):
            continue
        function = subject.functions[index]
        lines = Path(function["path"]).read_text(encoding="utf-8").split("\n")
        # The lifted `def` has a header of its own, on as many lines as the real one.
        kept = ast.parse(function["text"]).body[0].body[0].lineno - 1
        start, end = function["line"] - 1 + kept, function["line"] + function["text"].count("\n")
        lines[start:end] = slip.planted(function["text"]).split("\n")[kept:]
        before, after = (
            Counter(each.severity.value for each in _failures(subject.path, sources, release))
            for sources in ({}, {function["path"]: "\n".join(lines)})
        )
        counts.update(
            ["rejected", next((each for each in ("error", "warning") if after[each] > before[each]), "missed")]
        )
    print(*(f"{count:>6}  {what}" for what, count in counts.items()), sep="\n")


def record(drawn, judge, release):
    rows = {
        (subject.functions[0]["name"], index, *slip): judge.refusal(subject.with_slip(index, slip), False).partition(
            ":"
        )[0]
        for subject, index, slip in drawn
    }
    RECORDED.mkdir(exist_ok=True)
    text = ",\n".join(json.dumps([*key, stage]) for key, stage in sorted(rows.items()))
    (RECORDED / f"{release}.json").write_text(f"[\n{text}\n]\n", encoding="utf-8")


def probe(judge, release):
    stages = {}
    for text in PROBES:
        message, found = judge.refusal(subject_of(text), False), refusals_of(subject_of(text), release)
        stages[text] = message.partition(":")[0]
        if bool(message) != bool(found) or len(found) > 1:
            print(text, "|", re.sub(r"\s+", " ", message)[:130] or "compiles", "|", *(each.message for each in found))
    RECORDED.mkdir(exist_ok=True)
    (RECORDED / f"probes-{release}.json").write_text(json.dumps(stages, indent=0) + "\n", encoding="utf-8")


def recorded(release):
    """Each mutant of our own kernels, with the stage that refused it."""
    subjects = {each.functions[0]["name"]: each for each in subjects_of([OWN_KERNELS])}
    for name, index, *slip, stage in json.loads((RECORDED / f"{release}.json").read_text(encoding="utf-8")):
        yield subjects[name].with_slip(index, Slip(*slip)), (name, *slip), stage


def is_held_out(path):
    """Vendors copy one another's files, so the halves of the corpus go by a file's name alone."""
    return hashlib.sha256(Path(path).name.encode()).digest()[0] % 2 == 1


def _corpus_half(held_out):
    kept = corpus.DEFAULT_ROOT / "subjects.json"
    if not kept.exists():
        corpus.download()
        kept.write_text(json.dumps(list(subjects_of(corpus.all_files(corpus.DEFAULT_ROOT)))), encoding="utf-8")
    subjects = (Subject(*each) for each in json.loads(kept.read_text(encoding="utf-8")))
    return [each for each in subjects if is_held_out(each.path) == held_out]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--release", required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--in-place", action="store_true")
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--probes", action="store_true")
    options = parser.parse_args()
    corpus.DEFAULT_ROOT.mkdir(exist_ok=True)
    with (
        Compiler(PYTHON, seconds=30) as compiler,
        shelve.open(str(corpus.DEFAULT_ROOT / f"answers-{options.release}{'-probes' * options.probes}")) as memory,
    ):
        judge = Judge(compiler, memory)
        if options.probes:
            return probe(judge, options.release)
        subjects = list(subjects_of([OWN_KERNELS])) if options.record else _corpus_half(options.held_out)
        endless = mutants(subjects, judge, random.Random(options.seed))
        (record if options.record else compare_in_place if options.in_place else compare)(
            (next(endless) for _ in range(options.count)), judge, options.release
        )


if __name__ == "__main__":
    main()
