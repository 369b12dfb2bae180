"""`--follow-launches`, and the projects in which launches are sought."""

from pathlib import Path

import pytest

from tests.command import OVERFLOWING, SAFELY_FIXABLE, TILED, WRONG
from tests.notebooks import jupyter

FOLLOW = ("check", "--follow-launches", "--select", "TAL1,TAL501")
WRAPPER = "def apply(x, block=BLOCK):\n    double[(1,)](x.float(), 100, B=block)\n"
#: The changed file is the first. Each overflows the UB in ops/k.py.
CHANGES = {
    "a launch": {"run.py": "from ops.k import double\n" + OVERFLOWING},
    "through a module": {"run.py": "import ops.k\n" + OVERFLOWING.replace("double", "ops.k.double")},
    "through a star": {"run.py": "from ops import *\n" + OVERFLOWING, "ops/__init__.py": "from .k import *\n"},
    "in a notebook": {"run.ipynb": jupyter(["from ops import k", OVERFLOWING.replace("double", "k.double")])},
    "the call of a wrapper": {
        "run.py": "import ops\ndef run(x):\n    ops.apply(x, 131072)\n",
        "ops/__init__.py": "from .wrap import apply\n",
        "ops/wrap.py": "from .k import double\nBLOCK = 128\n" + WRAPPER,
    },
    "a constant": {
        "sizes.py": "BLOCK = 131072\n",
        "ops/wrap.py": "from sizes import BLOCK\nfrom .k import double\n" + OVERFLOWING.replace("131072", "BLOCK"),
    },
    "a helper": {
        "helpers.py": "import triton\n@triton.jit\ndef lanes():\n    return triton.language.arange(0, 131072)\n",
        "ops/k.py": "from helpers import lanes\n"
        + TILED.replace("tl.arange(0, B)", "lanes()")
        + OVERFLOWING.replace("131072", "1"),
    },
}


def places(ran):
    return [(each["path"], each["code"]) for each in ran.json]


@pytest.fixture
def ops(project):
    project("tal.toml", 'include = ["ops/**"]')
    project("ops/__init__.py", "")
    project("ops/k.py", TILED)
    project("ops/unrelated.py", WRONG)


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_file_brings_in_what_rests_on_it(tal, project, ops, change):
    changed, *_ = (project(*each) for each in CHANGES[change].items())
    assert tal("check", "--force-exclude", changed).status == 0
    for _ in ("cold", "cached"):
        ran = tal(*FOLLOW, "--force-exclude", changed, "--format", "json")
        assert (ran.status, places(ran)) == (1, [("ops/k.py", "TAL501")]) and "brought in" in ran.err


def test_a_file_that_is_only_imported_or_is_excluded_stays_out(tal, project, ops):
    project("gpu/k.py", TILED)
    project("ops/unrelated.py", WRONG + "LIMIT = 3\n")
    project("run.py", "from gpu.k import double\nfrom ops.unrelated import LIMIT\nprint(LIMIT)\n" + OVERFLOWING)
    assert tal(*FOLLOW, "run.py", "--format", "json").json == []


@pytest.mark.parametrize(("change", "line"), [("a launch", 5), ("the call of a wrapper", 3), ("a constant", 1)])
def test_ci_also_points_at_the_change(tal, project, ops, change, line):
    name, *_ = (project(*each).name for each in CHANGES[change].items())
    first, second = tal(*FOLLOW, name, "--format", "github").out.splitlines()
    assert first.startswith("::error file=ops/k.py,") and second.startswith(f"::error file={name},line={line},")
    assert "ops/k.py:" in second
    issues = tal(*FOLLOW, name, "--format", "gitlab").json
    assert [each["location"]["path"] for each in issues] == ["ops/k.py", name]
    assert len({each["fingerprint"] for each in issues}) == 2
    (result,) = tal(*FOLLOW, name, "--format", "sarif").json["runs"][0]["results"]
    assert name in [each["physicalLocation"]["artifactLocation"]["uri"] for each in result["relatedLocations"]]


def test_only_the_given_files_are_fixed(tal, project, ops):
    kernel = project("ops/k.py", SAFELY_FIXABLE)
    project("run.py", "from ops.k import total\ndef run(x):\n    total[(1,)](x, x, 100, B=128)\n")
    assert tal("check", "--follow-launches", "--fix", "run.py").status == 1 and kernel.read_text() == SAFELY_FIXABLE


@pytest.mark.parametrize("marker", ["tal.toml", ".git/HEAD", "README.md"])
@pytest.mark.parametrize("launcher", ["libs/model/src/model/layers.py", "apps/train.py"])
def test_a_monorepo(tal, project, marker, launcher):
    project(marker, "")
    for name in ("ops", "model"):
        project(f"libs/{name}/pyproject.toml", f'[project]\nname = "{name}"\n')
        project(f"libs/{name}/src/{name}/__init__.py", "")
    project(kernel := "libs/ops/src/ops/k.py", TILED)
    project(launcher, "from ops.k import double\n" + OVERFLOWING)
    assert places(tal("check", kernel, "--select", "TAL501", "--format", "json")) == [(kernel, "TAL501")]
    if marker != "README.md" or launcher.startswith("libs"):
        assert places(tal(*FOLLOW, launcher, "--format", "json")) == [(kernel, "TAL501")]


def test_a_package_that_its_repository_ignores_is_its_own_project(tal, project):
    project(".git/HEAD", "")
    project(".gitignore", "build/\n")
    project("build/ops/__init__.py", "from .k import double\n" + OVERFLOWING)
    project("build/ops/k.py", TILED)
    assert tal("check", Path("build/ops/k.py"), "--select", "TAL501").status == 1
