import os
import subprocess
import sys

import pytest

from tests.command import run_in_process
from tests.lsp_client import Editor


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("TAL_CACHE_DIR", "GITHUB_WORKSPACE", "CI_PROJECT_DIR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Works in an empty folder. `project(name, content)` writes a file there."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def tal(project):
    """Runs the command in this process, which is much quicker than starting one."""
    return run_in_process


@pytest.fixture
def tal_process(project):
    def run(*arguments, env=None, **options):
        command = [sys.executable, "-m", "triton_ascend_lint", *arguments]
        return subprocess.run(command, env={**os.environ, **(env or {})}, capture_output=True, timeout=300, **options)

    return run


@pytest.fixture
def start(project):
    """Starts an editor, whose server must end well."""
    editors = []
    yield lambda *arguments, **options: editors.append(Editor(*arguments, **options)) or editors[-1]
    for each in editors:
        assert each.quit() == 0
