"""Look for safe fixes that do harm. It needs the compiler (see `compiler.py`), and compiles for A2 with release 3.2.0.

python -m tests.tools.harm generated --interpreter PYTHON   fix generated kernels, compile them, and run both versions
python -m tests.tools.harm corpus [FOLDER...]               fix a copy of the corpus and of these, and compile it
python -m tests.tools.harm margin                           the compiler's need of UB over tal's estimate

PYTHON has triton-ascend and torch's CPU build. The exit status is 1 if a fix did harm.
"""

import argparse
import itertools
import json
import shelve
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.tools import corpus
from tests.tools.compiler import analysed, request, started
from tests.tools.fix_kernels import generated
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.fixes.branches import with_every_branch
from triton_ascend_lint.fixes.room import MEMORIES, margin_for, most_needed
from triton_ascend_lint.queries.ub.model import model_of
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.target.platforms import CHIPS

_BATCH = 100
#: So large that every generated kernel overflows, and the compiler says how much it needs.
_OVERFLOWING = 1 << 17


class Asker:
    """Remembers the compiler's answers by the kernel's text."""

    def __init__(self, compiler, store):
        self._compiler, self._store = compiler, store

    def __call__(self, functions, attempt, chip=CHIPS["a2"]):
        key = json.dumps([self._compiler.identity, [each["text"] for each in functions], attempt, chip.name])
        if key not in self._store:
            self._store[key] = self._compiler.answer(functions, attempt, chip)
        return self._store[key]


def fix(folder, paths):
    """As a user does. Returns the paths that changed."""
    before = [each.read_bytes() for each in paths]
    flags = ["--fix", "--release", "3.2.0", "--isolated", "--no-cache", "--jobs", "1", "--statistics"]
    command = [sys.executable, "-m", "triton_ascend_lint", "check", *flags, *paths]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode < 2, ran.stderr
    return [path for path, data in zip(paths, before, strict=True) if path.read_bytes() != data]


def fixed_kernels(folder, first=0, batch=_BATCH):
    """Without end: the seed and the two files of each generated kernel that `--fix` changes."""
    for start in itertools.count(first, batch):
        old, new = (Path(folder, f"{side}{start}") for side in ("before", "after"))
        old.mkdir()
        for seed in range(start, start + batch):
            (old / f"k{seed}.py").write_text(generated(seed).source, encoding="utf-8")
        shutil.copytree(old, new)
        changed = fix(new, sorted(new.iterdir()))
        yield from sorted((int(each.stem[1:]), old / each.name, each) for each in changed)


def compiles(ask, seed, path, flag):
    kernel = generated(seed)
    return ask(*request(analysed(path), "k", kernel.signature, {"FLAG": flag, "B": kernel.block}))


def compile_outcomes(ask, seed, before, after):
    """The old version is compiled only where the new one fails."""
    for flag in (False, True)[: 1 + (before.read_text(encoding="utf-8").count("FLAG") > 1)]:
        answer = compiles(ask, seed, after, flag)
        if not answer.stage:
            yield "compiles", ""
        elif compiles(ask, seed, before, flag).stage:
            yield "never compiled", ""
        else:
            yield "worse", f"FLAG={flag}: {answer.message[:200]}"


def tally(title, results):
    """`results` has a name and its outcomes for each kernel. Returns whether any is `worse`."""
    counts, kernels, harmed = Counter(), 0, 0
    for name, outcomes in results:
        worse = [detail for outcome, detail in outcomes if outcome == "worse"]
        counts.update(outcome for outcome, _ in outcomes)
        kernels, harmed = kernels + bool(outcomes), harmed + bool(worse)
        if worse:
            print(f"{name}: {worse[0]}", flush=True)
    print(f"{title}: {harmed} of {kernels} fixed kernels harmed; {dict(sorted(counts.items()))}", flush=True)
    return bool(harmed)


def on_generated(ask, folder, options):
    kernels = list(itertools.islice(fixed_kernels(folder, options.seed), options.count))
    print(f"`--fix` changed {len(kernels)} of {kernels[-1][0] - options.seed + 1} kernels")
    harmed = False
    if options.interpreter:
        command, given = [options.interpreter, "-m", "tests.tools.fix_outputs"], json.dumps(kernels, default=str)
        lines = subprocess.check_output(command, input=given, text=True, cwd=corpus.REPOSITORY).splitlines()
        harmed = tally("outputs", map(json.loads, lines))
    return tally("compiling", ((each[1].name, list(compile_outcomes(ask, *each))) for each in kernels)) or harmed


def plans_in(paths):
    run = Run(Configs(Overrides(select=("TAL001",), release="3.2.0", isolated=True, task="compile")), {})
    result = run.check([str(each) for each in paths], False, 1, None)
    return [plan for path in result.files for plan in result.by_file[path].plans]


def compiler_input(plan):
    """A fix of an import changes no kernel's text, only what its names stand for."""
    names = [attempt["globals"] for case in plan["cases"] for attempt in case["attempts"]]
    return [each["text"] for each in plan["functions"]], names


def plan_outcomes(ask, before, after):
    """For each launch and config, by the first of tal's guesses that compiles in either version."""
    for old, new in zip(before["cases"], after["cases"], strict=True):
        outcome = "never compiled", ""
        for was, now in zip(old["attempts"], new["attempts"], strict=False):
            answer = ask(after["functions"], {**now, "signature": was["signature"], "constants": was["constants"]})
            if not answer.stage or not ask(before["functions"], was).stage:
                outcome = ("worse", f"{was['constants']}: {answer.message[:200]}") if answer.stage else ("compiles", "")
                break
        yield outcome


def on_corpus(ask, folder, options):
    corpus.download()
    old, new = Path(folder, "before"), Path(folder, "after")
    shutil.copytree(corpus.DEFAULT_ROOT, old)
    files = corpus.ascend_files(old)
    for number, each in enumerate(options.folders):
        files += sorted(Path(shutil.copytree(each, old / f"more{number}")).rglob("*.py"))
    shutil.copytree(old, new)
    changed = fix(new, [new / each.relative_to(old) for each in files])
    print(f"`--fix` changed {len(changed)} of {len(files)} files", flush=True)
    pairs = zip(plans_in(old / each.relative_to(new) for each in changed), plans_in(changed), strict=True)
    differing = ((a, b) for a, b in pairs if compiler_input(a) != compiler_input(b))
    return tally("compiling", ((f"{b['path']}: {b['kernel']}", list(plan_outcomes(ask, a, b))) for a, b in differing))


def on_margin(ask, folder, options):
    ratios = {}
    for seed, _, after in itertools.islice(fixed_kernels(folder, options.seed), options.count):
        source, kernel = after.read_text(encoding="utf-8"), generated(seed)
        after.write_text(source.replace(f", {kernel.block})\n", f", {_OVERFLOWING})\n"), encoding="utf-8")
        file = analysed(after)
        traces = with_every_branch(file.kernels[-1], file).traces
        models = [model_of(each, memory) for each in traces for memory in MEMORIES]
        estimate, margin = max(most_needed(each, CHIPS[options.chip]) for each in models), max(map(margin_for, traces))
        for flag in (False, True)[: 1 + (source.count("FLAG") > 1)] if "tl.dot" not in source else ():
            answer = ask(*request(file, "k", kernel.signature, {"FLAG": flag, "B": _OVERFLOWING}, options.chip))
            if answer.ub_bytes and answer.stage:
                ratios.setdefault(margin, []).append((round(answer.ub_bytes / estimate, 2), seed))
    for margin, found in sorted(ratios.items()):
        median = statistics.median(each for each, _ in found)
        print(f"margin {margin}: {len(found)} compiles, median {median}; the largest, with seeds: {sorted(found)[-5:]}")
    return any(max(found)[0] > margin for margin, found in ratios.items())


def main():
    tasks = {"generated": on_generated, "corpus": on_corpus, "margin": on_margin}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--interpreter", metavar="PYTHON")
    parser.add_argument("--count", type=int, default=1000, help="of fixed kernels")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--answers", metavar="FILE", help="keeps the compiler's answers for the next run")
    parser.add_argument("--keep", metavar="FOLDER", help="a new folder for the kernels, to read afterwards")
    parser.add_argument("--chip", choices=CHIPS, default="a2", help="for `margin`")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for one compile")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, started(options.timeout) as compiler:
        folder = Path(options.keep or Path(scratch, "kernels")).resolve()
        folder.mkdir()
        with shelve.open(options.answers or str(Path(scratch, "answers"))) as store:
            return tasks[options.task](Asker(compiler, store), folder, options)


if __name__ == "__main__":
    sys.exit(main())
