"""The cache and worker processes never change a result."""

import random
from pathlib import Path

import pytest

from tests.command import CLEAN, LAUNCH, SUM, WRONG, codes
from triton_ascend_lint import check
from triton_ascend_lint.run import checking, workers

WIDE = LAUNCH.replace("half", "float")
CHOICES = {
    "pkg/k.py": [
        SUM,
        CLEAN,
        SUM + WIDE,
        SUM.replace("tl.sum(x, 0)", "tl.sum(h.prepare(x), 0)") + "from . import h\n",
        "def (",
    ],
    "pkg/h.py": [
        None,
        *(
            f"import triton, triton.language as tl\n@triton.jit\ndef prepare(x): return x.to(tl.{each})\n"
            for each in ("float16", "float32")
        ),
    ],
    "pkg/api.py": [
        None,
        "from .k import total" + LAUNCH,
        "from . import total" + WIDE,
        "from .k import total" + LAUNCH.replace(".half()", ""),
    ],
    "pkg/new/user.py": [
        None,
        "from pkg.api import run\ndef go(a, b): run(a.float(), b)\n",
        "import pkg.k" + LAUNCH.replace("total", "pkg.k.total"),
    ],
    "pkg/__init__.py": [None, "", "from .k import total\n"],
    "tal.toml": [None, "", 'ignore = ["TAL102"]', 'severity = {TAL101 = "hint"}'],
    "requirements.txt": [None, "triton-ascend==3.2.0", "triton-ascend==3.5.0"],
}


@pytest.mark.parametrize("seed", range(4))
def test_random_edits(project, seed):
    chance, outcomes = random.Random(seed), set()
    project("pkg/k.py", SUM)
    for _ in range(60):
        name = chance.choice(sorted(CHOICES))
        if (text := chance.choice(CHOICES[name])) is None:
            Path(name).unlink(missing_ok=True)
        else:
            project(name, text)
        target = chance.choice([".", "pkg/k.py"])
        fresh = check(target).findings
        assert check(target, cache=True).findings == fresh
        assert [each for each in check(".") if each.path.endswith("k.py")] == check("pkg/k.py").findings
        outcomes.add(tuple(each.code for each in fresh))
    assert len(outcomes) > 2


def test_a_warm_run_analyses_nothing_and_stays_out_of_git(project, monkeypatch):
    project("k.py", WRONG)
    assert codes("--no-cache") == ["TAL101"] and not Path(".tal_cache").exists()
    codes()
    monkeypatch.delattr(checking, "check_file")
    assert codes() == ["TAL101"] and Path(".tal_cache/.gitignore").read_text() == "*\n"


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"TAL101", b"TAL103")]
)
def test_a_damaged_cache(project, damage):
    project("k.py", WRONG)
    codes()
    for path in Path(".tal_cache").glob("*.json"):
        path.write_bytes(damage(path.read_bytes()))
    assert codes() == ["TAL101"]


def test_a_cache_that_cannot_be_written(project):
    project("k.py", WRONG)
    project(".tal_cache", "a file in the way")
    assert codes() == codes() == ["TAL101"]


def test_workers_agree_with_one_process(project, monkeypatch):
    monkeypatch.setattr(workers, "_BYTES_WORTH_A_WORKER", 1)
    for number in range(6):
        project(f"k{number}.py", [SUM, WRONG][number % 2])
    assert check(".", jobs=2).findings == check(".", jobs=1).findings != []
