import os
from pathlib import Path

import pytest

from tests.command import WRONG, codes


@pytest.fixture
def mixed(project):
    for name in ("lib/ops/gpu.py", "lib/backends/_ascend/ops/k.py", "lib/more/triton_ascend.py"):
        project(name, WRONG)
    project("lib/own.py", WRONG + "import torch_npu\n")
    project("lib/shared.py", WRONG + "try:\n    import torch_npu\nexcept ImportError:\n    pass\n")
    project("requirements.txt", "triton-ascend==3.2.1\n")


def test_only_ascend_kernels_are_included(tal, mixed):
    ran = tal("init")
    assert ran.status == 0 and "entry: tal check --force-exclude" in ran.out and "--baseline" in ran.err
    expected = 'include = ["**/_ascend/**", "**/triton_ascend.py", "/lib/own.py"]\n'
    assert Path("tal.toml").read_text() == expected and len(codes()) == 3


def test_a_repository_with_no_sign_is_included_whole(tal, project):
    project("k.py", WRONG)
    assert "no sign" in tal("init").err and codes() == ["TAL101"]


@pytest.mark.parametrize("before", [b"[project]\nname = 'x'\n", b"\xef\xbb\xbf# \xe4\xb8\xad\r\n[tool.ruff]", b""])
def test_pyproject_keeps_its_bytes(tal, project, mixed, before):
    path = project("pyproject.toml", before)
    tal("init", "--baseline")
    after = path.read_bytes()
    assert after.startswith(before) and after.count(b"\n") == after.count(b"\r\n" if b"\r" in before else b"\n")
    assert codes() == [] and not Path("tal.toml").exists()


@pytest.mark.parametrize("before", ["tool = {ruff = {}}\n", "[broken\n"])
def test_a_pyproject_that_cannot_take_the_table(tal, project, mixed, before):
    path = project("pyproject.toml", before)
    assert tal("init").status == 0 and path.read_text() == before and Path("tal.toml").exists()


def test_existing_settings_are_kept_and_can_gain_a_baseline(tal, project, mixed):
    path = project("tal.toml", '[severity]\nTAL401 = "off"\n')
    assert "kept" in tal("init").err and path.read_text() == '[severity]\nTAL401 = "off"\n'
    tal("init", "--baseline")
    project("new.py", WRONG)
    assert path.read_text().endswith('[severity]\nTAL401 = "off"\n') and codes() == ["TAL101"]
    tal("init", "--baseline")
    assert codes() == ["TAL101"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_new_key_changes_no_other_byte(tal, project, mixed, encoding, line_end):
    text = "# 配置\n[ tool.tal ]  # tal\nchip   = 'a2'\n{}\n[tool.tal.severity]\nTAL401 = 'off'\n\n[project]\nname='x'"
    path = project("pyproject.toml", text.format("").replace("\n", line_end).encode(encoding))
    assert tal("init", "--baseline").status == 0
    assert path.read_bytes() == text.format('baseline = "tal-baseline.json"\n').replace("\n", line_end).encode(encoding)


def test_a_dry_run_writes_nothing(tal, mixed):
    before = sorted(os.listdir())
    assert "**/_ascend/**" in tal("init", "--dry-run", "--baseline").out and sorted(os.listdir()) == before
