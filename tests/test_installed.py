"""Rule plugins and the pre-commit hooks, installed as their users install them. These need a package index."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command import OVERFLOWING, SAFELY_FIXABLE, TILED, WRONG
from tests.lsp_client import Editor
from tests.notebooks import jupyter

ROOT = Path(__file__).parent.parent
ATOMIC = WRONG.replace("    tl.store(", "    tl.atomic_add(x_ptr + cols, x, mask=cols < n)\n    tl.store(")
FAILING = """from triton_ascend_lint.plugin import rule
@rule("BAD1", "failing", "error")
def check(file):
    print("noise", flush=True)
    raise KeyError("oops")
"""


def test_a_plugin_package(tal_process, project, tmp_path_factory):
    work = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(ROOT / "examples" / "plugin", work / "source")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", work / "site", source], check=True)
    project("k.py", ATOMIC)
    for env, expected in [({}, ["TAL101"]), ({"PYTHONPATH": str(work / "site")}, ["EX101", "TAL101"])]:
        found = json.loads(tal_process("check", "--format", "json", "--min-severity", "warning", env=env).stdout)
        assert [each["code"] for each in found if each["code"] in ("EX101", "TAL101")] == expected


def write_failing_plugin(folder):
    (folder / "failing.py").write_text(FAILING)
    (folder / "failing-1.dist-info").mkdir()
    (folder / "failing-1.dist-info" / "METADATA").write_text("Name: failing\nVersion: 1\n")
    (folder / "failing-1.dist-info" / "entry_points.txt").write_text("[tal.rules]\nfailing = failing\n")
    return {"PYTHONPATH": str(folder)}


def test_a_rule_that_raises(tal_process, project, tmp_path_factory):
    project("k.py", WRONG)
    env = write_failing_plugin(tmp_path_factory.mktemp("site"))
    ran = tal_process("check", env=env)
    assert ran.returncode == 2 and b"TAL101" in ran.stdout and b"BAD1" in ran.stderr and b"Traceback" not in ran.stderr
    editor = Editor(env={**os.environ, **env})
    editor.type("k.py", WRONG)
    found, fault = editor.diagnostics("k.py")
    assert found["code"] == "TAL101" and "BAD1" in fault["message"] and editor.quit() == 0


def test_nothing_is_loaded_from_the_checked_folder(tal_process, project, tmp_path):
    write_failing_plugin(tmp_path)
    for name in ("libcst.py", "click.py", "tal_rules.py", "k.py"):
        project(name, "open('ran', 'w')\n" + WRONG)
    assert tal_process("check").returncode == 1 and not Path("ran").exists()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_pre_commit_blocks_a_bad_kernel_a_bad_launch_and_a_bad_notebook(project, tmp_path_factory):
    hooks = tmp_path_factory.mktemp("hooks")
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["PRE_COMMIT_HOME"] = str(tmp_path_factory.mktemp("home"))

    def run(*command, cwd=None):
        return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)

    def commit(cwd=None):
        run("git", "add", "-A", cwd=cwd)
        return run("git", "-c", "user.name=tal", "-c", "user.email=tal@example.invalid", "commit", "-m", "x", cwd=cwd)

    for name in ("triton_ascend_lint", "rules"):
        shutil.copytree(ROOT / name, hooks / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, hooks)
    run("git", "init", cwd=hooks)
    commit(hooks)
    revision = run("git", "rev-parse", "HEAD", cwd=hooks).stdout.strip()
    listed = [{"id": "tal"}, {"id": "tal-fix", "stages": ["manual"]}]
    project(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": str(hooks), "rev": revision, "hooks": listed}]}))
    project("tal.toml", 'include = ["ascend/**"]')
    project("ascend/k.py", SAFELY_FIXABLE)
    gpu = project("gpu/k.py", SAFELY_FIXABLE)
    run("git", "init")
    run(sys.executable, "-m", "pre_commit", "install")

    blocked = commit()
    assert blocked.returncode and "ascend/k.py" in blocked.stderr and "gpu/k.py" not in blocked.stderr, blocked.stderr
    run(sys.executable, "-m", "pre_commit", "run", "tal-fix", "--hook-stage", "manual")
    assert commit().returncode == 0 and gpu.read_text() == SAFELY_FIXABLE
    assert ".tal_cache" not in run("git", "ls-files").stdout

    launch = "from ascend.tiled import double\n" + OVERFLOWING
    project("ascend/tiled.py", TILED)
    project("train.py", launch.replace("131072", "1024"))
    assert commit().returncode == 0
    project("train.py", launch)
    blocked = commit()
    assert run("git", "diff", "--cached", "--name-only").stdout.split() == ["train.py"]
    assert blocked.returncode and "TAL501" in blocked.stderr and "ascend/tiled.py" in blocked.stderr, blocked.stderr

    run("git", "reset", "--hard")
    project("ascend/n.ipynb", jupyter([WRONG]))
    blocked = commit()
    assert blocked.returncode and "ascend/n.ipynb:cell 1:10" in blocked.stderr, blocked.stderr
