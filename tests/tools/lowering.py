"""Compare the model of the lowering with the IR of the real compiler.

python -m tests.tools.lowering record                 compile the patterns, and keep the answers for the tests
python -m tests.tools.lowering patterns               compare the model with those answers
python -m tests.tools.lowering corpus [LIBRARY ...]   compile the first specialisation of each Ascend kernel

A site is a statement with one of the three kinds that `tal compile` lists as `slow`. The model is given the dtypes and
constants that the compiler got. `TAL_COMPILER_PYTHON` names a Python with release 3.2.0.
"""

import argparse
import ast
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.tools import corpus
from tests.tools.compiler import analysed, started
from tests.tools.lowering_patterns import PATTERNS, source_of
from tests.tools.written_out import source_of as written_out
from tests.tools.written_out import with_shared_globals
from triton_ascend_lint.compile.planning import plans_of
from triton_ascend_lint.compile.session import Job, Session
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.lowering.accesses import Copy, accesses_of
from triton_ascend_lint.queries.lowering.demand import is_live
from triton_ascend_lint.queries.lowering.fetching import fetches_masked_lanes
from triton_ascend_lint.queries.lowering.scalars import scalar_operations
from triton_ascend_lint.target.platforms import CHIPS
from triton_ascend_lint.target.release import RELEASES

RECORDING = Path(__file__).parent.parent / "recorded" / "lowering.jsonl"
#: Delete it after a change to `compile/`.
_ANSWERS = corpus.DEFAULT_ROOT / "lowering.json"
KINDS = DROPPED, LANES, SCALAR = "dropped-mask", "lane-by-lane-access", "scalar-operation"


def modelled(path, kernel, chip):
    """Each operation that the model names, with its kind."""
    traces = next(each.traces for each in analysed(path).kernels if each.name == kernel)
    for trace in (each for each in traces if each.launch and RELEASES["3.2.0"] in each.releases):
        for access in (each for each in accesses_of(trace).values() if is_live(each.op)):
            yield from [(access.op, DROPPED)] * access.drops_mask + [(access.op, LANES)] * (access.copy is Copy.LANES)
        yield from ((each.op, SCALAR) for each in scalar_operations(trace) if each.is_slow_on(CHIPS[chip]))


def fetching_accesses(path):
    """Each access that touches masked lanes, by kernel, its place among the kernel's accesses, and release."""
    found = set()
    for trace in analysed(path).traces:
        places = sorted({(op.site.path, op.site.span) for op in trace.find(Trait.ACCESSES)})
        for op in trace.find(Trait.ACCESSES):
            place = places.index((op.site.path, op.site.span))
            found |= {(trace.kernel_name, place, each.release.name) for each in fetches_masked_lanes(op)}
    return found


def modelled_sites(functions, attempt, chip, folder):
    """At the lines of the kernel's own file; None when it cannot be written out."""
    if (shared := with_shared_globals(functions, attempt)) is None:
        return None
    path = Path(folder, "kernel.py")
    path.write_text(written_out(functions, shared, "3.2.0"), encoding="utf-8")
    starts = {each["name"]: each["line"] for each in functions if each["path"] == functions[0]["path"]}
    sites = set()
    for op, kind in modelled(path, functions[0]["name"], chip):
        own = next(each for each in (op, *reversed(op.calls)) if each.function.name in starts)
        sites.add((starts[own.function.name] + own.node.lineno - own.function.node.lineno, kind))
    return sites


def by_statement(sites, path):
    """The compiler puts a call of several lines on that of its last argument."""
    tree = ast.parse(Path(path).read_bytes())
    simple = (each for each in ast.walk(tree) if isinstance(each, ast.stmt) and not hasattr(each, "body"))
    starts = {line: each.lineno for each in simple for line in range(each.lineno, each.end_lineno + 1)}
    return {(starts.get(line, line), kind) for line, kind in sites}


def compiled(path, session, chip):
    plans = [each for each in plans_of(analysed(path), {}) if each["cases"] and not each["skipped"]]
    outcomes = session.run([Job(each, each["cases"][0], CHIPS[chip]) for each in plans], 1, lambda *_: None)
    return [each for each in outcomes if each.status == "ok"]


def record(session, folder):
    """Only the patterns that are new or changed are compiled."""
    known, lines = {each["pattern"]: each["slow"] for each in recorded()}, []
    for name, pattern in PATTERNS.items():
        slow = known[pattern] if pattern in known else dict(_slow_by_chip(pattern, session, folder))
        lines.append(json.dumps({"name": name, "pattern": pattern, "slow": slow}) + "\n")
    RECORDING.write_text("".join(lines), encoding="utf-8")


def _slow_by_chip(pattern, session, folder):
    path = Path(folder, "kernel.py")
    path.write_text(source_of(pattern), encoding="utf-8")
    for chip in ("a2", "910_95"):
        for outcome in (each for each in compiled(path, session, chip) if each.job.plan["kernel"] == "kernel"):
            yield chip, [each[1:] for each in outcome.answer.slow]


def recorded():
    return [json.loads(each) for each in RECORDING.read_text(encoding="utf-8").splitlines()]


def sites_of(answer, folder):
    """For each chip that a recorded pattern compiled for: the sites in its IR, and those that the model names."""
    path = Path(folder, "kernel.py")
    path.write_text(source_of(answer["pattern"]), encoding="utf-8")
    for chip, slow in answer["slow"].items():
        named = {((*op.calls, op)[0].node.lineno, kind) for op, kind in modelled(path, "kernel", chip)}
        yield chip, set(map(tuple, slow)), named


def print_patterns(folder):
    by_chip = defaultdict(Counter)
    for chip, real, named in (each for answer in recorded() for each in sites_of(answer, folder)):
        by_chip[chip]["kernels"] += 1
        tally(by_chip[chip], real, named)
    for chip, counts in by_chip.items():
        print_figures(chip, counts)


def tally(counts, real, named):
    for what, sites in (("real", real), ("named", named), ("both", real & named)):
        counts.update((kind, what) for _, own in sites for kind in (own, "all"))


def print_figures(title, counts):
    print(f"{title}: {counts['kernels']} kernels")
    for kind in (*KINDS, "all"):
        both, named, real = (counts[kind, each] for each in ("both", "named", "real"))
        print(f"  {kind:<20} right {both}/{named} ({both / (named or 1):.1%}), finds {both}/{real}", end=" ")
        print(f"({both / (real or 1):.1%})", flush=True)


def measure(library, session, folder, chip, show):
    counts, root = Counter(), corpus.DEFAULT_ROOT
    for path in (each for each in corpus.ascend_files(root) if each.is_relative_to(root / library)):
        for outcome in compiled(path, session, chip) if b"jit" in path.read_bytes() else ():
            real = {(each.line, each.kind) for each in outcome.answer.slow}
            if (named := modelled_sites(outcome.job.plan["functions"], outcome.attempt, chip, folder)) is not None:
                counts["kernels"] += 1
                real, named = by_statement(real, path), by_statement(named, path)
                tally(counts, real, named)
                for line, kind in sorted(real ^ named) if show else ():
                    print("missed" if (line, kind) in real else "wrong ", kind, f"{path}:{line}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["record", "patterns", "corpus"])
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=", ".join(corpus.WHEELS))
    parser.add_argument("--chip", default="a2", choices=CHIPS)
    parser.add_argument("--show", action="store_true", help="list the sites on which the two differ")
    options = parser.parse_args()
    if options.what == "patterns":
        with tempfile.TemporaryDirectory() as folder:
            return print_patterns(folder)
    with started(seconds=15) as compiler, tempfile.TemporaryDirectory() as folder:
        if options.what == "record":
            return record(Session(compiler, {}, fit=False), folder)
        corpus.download()
        known, total = json.loads(_ANSWERS.read_bytes()) if _ANSWERS.exists() else {}, Counter()
        for library in options.libraries or corpus.WHEELS:
            total += (
                counts := measure(library, Session(compiler, known, fit=False), folder, options.chip, options.show)
            )
            _ANSWERS.write_text(json.dumps(known), encoding="utf-8")
            print_figures(library, counts)
    return print_figures("in all", total)


if __name__ == "__main__":
    main()
