"""Compile GPU kernels of the corpus as `tal compile` does, and see whether `tal check` reports each failure.

python -m tests.tools.failures --files 200 [--held-out]

Only the first specialisation of a kernel is compiled. `TAL_COMPILER_PYTHON` names a Python with release 3.2.0.
"""

import argparse
import random
import re
import shelve
from collections import Counter

from tests.tools import corpus
from tests.tools.compiler import PYTHON, analysed
from tests.tools.mutate import is_held_out
from triton_ascend_lint import check
from triton_ascend_lint.compile.compiler import Compiler
from triton_ascend_lint.compile.planning import plans_of
from triton_ascend_lint.compile.session import Job, Session
from triton_ascend_lint.target.platforms import CHIPS

_MEMORY = ("TAL501", "TAL506")


def failures_in(path, session):
    """How many kernels got an answer in time, and the outcome of each that failed."""
    plans = [each for each in plans_of(analysed(path), {}) if each["cases"] and not each["skipped"]]
    outcomes = session.run([Job(each, each["cases"][0], CHIPS["a2"]) for each in plans], 1, lambda *_: None)
    answered = [each for each in outcomes if not each.answer.timed_out]
    return len(answered), [each for each in answered if each.answer.stage]


def is_for(finding, outcome):
    """A front-end error must be reported on its line. The later stages name none that can be relied on."""
    answer, functions = outcome.answer, outcome.job.plan["functions"]
    lines = {(finding.path, each) for each in range(finding.span.line, finding.span.end_line + 1)}
    lines |= {(each.path, each.span.line) for each in finding.notes}
    spans = [(each["path"], range(each["line"], each["line"] + each["text"].count("\n") + 1)) for each in functions]
    is_inside = any(path == place and line in span for path, line in lines for place, span in spans)
    if answer.is_too_large or finding.code in _MEMORY:
        return answer.is_too_large and finding.code in _MEMORY and is_inside
    if not finding.is_compile_failure:
        return False
    # The compiler meets fp64 only where it is converted again.
    if finding.code == "TAL201" and "fp64" in answer.message:
        return is_inside
    if finding.code == "TAL602" and re.search("this release has no|has no attribute", answer.message):
        return is_inside or finding.kernel is None
    return not lines.isdisjoint(answer.places) if answer.stage == "frontend" and answer.places else is_inside


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--skip", type=int, default=0, help="files that an earlier run has shown")
    parser.add_argument("--held-out", action="store_true")
    options = parser.parse_args()
    corpus.download()
    paths = sorted({*corpus.all_files(corpus.DEFAULT_ROOT)} - {*corpus.ascend_files(corpus.DEFAULT_ROOT)})
    paths = [each for each in paths if is_held_out(each) == options.held_out and b"triton.jit" in each.read_bytes()]
    random.Random(0).shuffle(paths)
    counts, memory = Counter(), corpus.DEFAULT_ROOT / f"failures-{options.held_out}"
    with Compiler(PYTHON, seconds=8) as compiler, shelve.open(str(memory)) as known:
        for path in paths[options.skip : options.skip + options.files]:
            if str(path) not in known:
                known[str(path)] = failures_in(path, Session(compiler, {}, fit=False))
            kernels, failed = known[str(path)]
            found = check(path, release="3.2.0", chip="a2", isolated=True).findings if failed else []
            counts["kernels"] += kernels
            for outcome in failed:
                kind = "overflow" if outcome.answer.is_too_large else outcome.answer.stage
                is_caught = any(is_for(each, outcome) for each in found if each.severity != "hint")
                counts.update({kind: 1, f"{kind} caught": is_caught, "failed": 1, "failed caught": is_caught})
                if not is_caught:
                    place = (outcome.answer.places or [(path, outcome.job.plan["line"])])[0]
                    message = re.sub(r"\s+", " ", outcome.answer.message)[:170]
                    guessed = len(outcome.attempt["guessed"])
                    print(kind, f"{place[0]}:{place[1]}", outcome.job.plan["kernel"], guessed, "|", message, flush=True)
    print(*(f"{count:>6}  {what}" for what, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main()
