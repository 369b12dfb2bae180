"""Time tal against its references, as whole processes, interleaved, and print the medians of the ratios.

python -m tests.tools.benchmark [--rounds N] [--only PART,...]

flake8, torchfix and fixit take part when they are on the PATH, and the compiler when `TAL_COMPILER_PYTHON` is set.
Linux only.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.tools import corpus, generated
from tests.tools.typist import Typist

TAL = [str(Path(sys.executable).with_name("tal"))]
COLD = [*TAL, "check", "--no-cache", "--jobs", "1"]
LIGER = Path("liger_kernel/ops/backends/_ascend")
FIRST_RELEASE = "5cb0aa1"
_PARSE = """import gc, sys
gc.disable()
import libcst
for each in sys.argv[1:]:
    libcst.parse_module(open(each, 'rb').read())
"""
_WHOLE_ARRAYS = """import numpy as np
a, g, b = (np.load(name + '.npy', mmap_mode='r').astype(np.float64) for name in 'agb')
for x in (a, b):
    r = np.abs(x - g) / (np.abs(g) + 1e-7)
    print(r.max(), r.mean(), np.sqrt(np.mean((x - g) ** 2)))
"""
_MAKE_ARRAYS = """import numpy as np
g = np.random.default_rng(0).standard_normal(100_000_000, np.float32)
for name, factor in (('g', 1), ('a', 1.0004), ('b', 0.9996)):
    np.save(name, (g * factor).astype(np.float16))
"""
# A child's peak memory starts at its parent's, so the process that is measured gets a small parent.
_MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, status)
"""
# The compiler's own time is what tal spends waiting for it.
_COMPILE = """import atexit, sys, time
from triton_ascend_lint.cli.main import main
from triton_ascend_lint.compile.compiler import _Worker
waits, hear = [], _Worker.hear
def timed(*arguments):
    start = time.perf_counter()
    try:
        return hear(*arguments)
    finally:
        waits.append(time.perf_counter() - start)
_Worker.hear = timed
atexit.register(lambda: open('waited', 'w').write(str(sum(waits))))
main()
"""


class Cost(NamedTuple):
    seconds: float
    #: Of the largest process.
    megabytes: float


def run(*command):
    seconds, megabytes, status = subprocess.check_output([sys.executable, "-S", "-c", _MEASURE, *command]).split()
    assert int(status) in (0, 1) or command[0] not in TAL, command
    return Cost(float(seconds), float(megabytes))


def parse(*paths):
    return run(sys.executable, "-c", _PARSE, *paths)


def compare(title, target, ours, reference, rounds, memory=None, places=2):
    """`memory` turns the two costs into words."""
    pairs = [(ours(), reference()) for _ in range(rounds)]
    ratio = statistics.median(mine.seconds / theirs.seconds for mine, theirs in pairs)
    mine, theirs = (Cost(*map(statistics.median, zip(*side, strict=True))) for side in zip(*pairs, strict=True))
    extra = f"; {memory(mine, theirs)}" if memory else ""
    times = f"{mine.seconds:.{places}f} s / {theirs.seconds:.{places}f} s"
    print(f"| {title} | {target} | {ratio:.2f} ({times}){extra} |", flush=True)


def cold(rounds):
    kernels = [each for each in LIGER.rglob("*.py") if b"triton.jit" in each.read_bytes()]
    compare("Liger, no cache / libcst's parse", "2", lambda: run(*COLD, LIGER), lambda: parse(*kernels), rounds)
    for name, target, flags in (("flake8", "1", ["-j1"]), ("torchfix", "0.1", ["-j1"]), ("fixit", "0.1", ["lint"])):
        if shutil.which(name):
            # One core, like tal.
            command = ["taskset", "-c", "0", name, *flags, LIGER]
            compare(
                f"Liger, no cache / {name}",
                target,
                lambda: run(*COLD, LIGER),
                lambda c=command: run(*c),
                min(rounds, 3),
            )


def warm(rounds):
    run(*TAL, "check", LIGER)
    click = [sys.executable, "-c", "import click"]
    compare("Liger, warm / `import click`", "3", lambda: run(*TAL, "check", LIGER), lambda: run(*click), rounds * 3)


def hook(rounds):
    kernels = [
        each
        for each in corpus.ascend_files(Path())
        if each.parts[0] == "flag_gems" and b"triton.jit" in each.read_bytes()
    ]
    kernels.sort(key=lambda each: each.stat().st_size)
    run(*TAL, "check", *kernels)
    for size, path in (("median", kernels[len(kernels) // 2]), ("largest", kernels[-1])):

        def changed(path=path):
            path.write_bytes(path.read_bytes() + b"# changed\n")
            return run(*TAL, "check", "--force-exclude", path)

        compare(
            f"The {size} Ascend file of FlagGems, changed / its parse",
            "2",
            changed,
            lambda p=path: parse(p),
            rounds * 2,
        )


def editor(rounds):
    path = min(LIGER.rglob("*.py"), key=lambda each: abs(each.read_bytes().count(b"\n") - 1000))
    typist = Typist(path)
    name = f"{path.name} ({typist.lines:,} lines)"

    def measure(title, target, ours, clock, count):
        compare(title, target, lambda: Cost(ours(), 0), lambda: Cost(typist.parse(clock), 0), count, places=3)

    measure(f"An edit to a kernel of {name} / its parse, in CPU time", "1", typist.edit, time.process_time, 50)
    early = typist.megabytes()
    for _ in range(950):
        typist.edit(is_hurried=True)
    late = typist.megabytes()
    print(f"| Memory after 1,000 edits / after 50 | 1.3 | {late / early:.2f} ({late:.0f} MB / {early:.0f} MB) |")
    measure("A hover while an edit is analysed / that parse", "1", typist.hover, time.perf_counter, rounds * 10)
    measure(
        "An edit to its host code / its parse, in CPU time", "none", typist.edit_host, time.process_time, rounds * 4
    )
    typist.client.quit()


def jobs(rounds):
    one, two = ([*COLD[:-1], count, *corpus.WHEELS] for count in "12")

    def peak(mine, theirs):
        return f"largest process {max(mine.megabytes, theirs.megabytes):.0f} MB"

    compare(
        "The whole corpus, one job / two",
        "at least 1.6; 500 MB",
        lambda: run(*one),
        lambda: run(*two),
        1,
        peak,
    )


def release(rounds):
    """One round, since it takes minutes, and in CPU time, since the machine's load changes meanwhile."""

    def check_all(revision):
        with corpus.environment_at(revision) as env:
            before = os.times()
            command = [sys.executable, "-m", "triton_ascend_lint", *COLD[1:], *corpus.WHEELS]
            assert subprocess.run(command, env=env, capture_output=True).returncode in (0, 1)
            after = os.times()
        return Cost(after.children_user + after.children_system - before.children_user - before.children_system, 0)

    title = f"The whole corpus, no cache / the first release (commit {FIRST_RELEASE}), in CPU time"
    compare(title, "0.5", lambda: check_all(None), lambda: check_all(FIRST_RELEASE), 1, places=0)


def scaling(rounds):
    shapes = {
        "files": lambda scale: generated.many_files(30 * scale),
        "kernel length": lambda scale: {"k.py": generated.long_kernel(500 * scale)},
        "launches": lambda scale: {"k.py": generated.many_launches(200 * scale)},
    }

    def growth(mine, theirs):
        return f"memory {mine.megabytes / theirs.megabytes:.1f}"

    for name, make in shapes.items():
        large, small = (Path(tempfile.mkdtemp(dir=".")) for _ in "ab")
        for folder, scale in ((large, 10), (small, 1)):
            for file, text in make(scale).items():
                (folder / file).write_text(text)
        compare(
            f"Ten times the {name}",
            "12",
            lambda p=large: run(*COLD, p),
            lambda p=small: run(*COLD, p),
            min(rounds, 3),
            growth,
        )


def verify(rounds):
    run(sys.executable, "-c", _MAKE_ARRAYS)
    mapped = sum(os.path.getsize(f"{name}.npy") for name in "agb") / 2**20
    compare(
        "`tal verify` of 3 x 100 million fp16 / whole-array NumPy",
        "1; 300 MB",
        lambda: run(*TAL, "verify", "a.npy", "g.npy", "--benchmark", "b.npy"),
        lambda: run(sys.executable, "-c", _WHOLE_ARRAYS),
        min(rounds, 3),
        lambda mine, _: f"{mine.megabytes - mapped:.0f} MB beyond the mapping",
    )


def compiler(rounds):
    """One round, since it takes minutes, and both sides of the first ratio come from one process."""
    if not (python := os.environ.get("TAL_COMPILER_PYTHON")):
        return
    shutil.rmtree(".tal_cache", ignore_errors=True)
    arguments = ["compile", "--jobs", "1", "--timeout", "30", "--python", python, LIGER]
    first = run(sys.executable, "-c", _COMPILE, *arguments)
    waited = Cost(float(Path("waited").read_text()), 0)
    compare("`tal compile` of Liger / the compiler's share of it", "1.3", lambda: first, lambda: waited, 1)
    compare("The same again / the first run", "0.1", lambda: run(*TAL, *arguments), lambda: first, 1)


PARTS = {each.__name__: each for each in (cold, warm, hook, editor, jobs, release, scaling, verify, compiler)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default=",".join(PARTS), help=", ".join(PARTS))
    options = parser.parse_args()
    corpus.download()
    # An installed tal has its bytecode, so an editable one must get it too.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    run(*COLD, corpus.REPOSITORY / "examples")
    with tempfile.TemporaryDirectory() as folder:
        for package in corpus.WHEELS:
            shutil.copytree(corpus.DEFAULT_ROOT / package, Path(folder, package))
        os.chdir(folder)
        print("| Work / reference | Target | Measured |\n|---|---|---|")
        for name in options.only.split(","):
            PARTS[name](options.rounds)


if __name__ == "__main__":
    main()
