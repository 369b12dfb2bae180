"""`--fix` and `--diff` change what they must, and nothing else."""

import errno
import os
import subprocess

import pytest

from tests.command import SAFELY_FIXABLE, WARNED, WRONG, codes
from triton_ascend_lint.cli import fixes

ALL = ("check", "--fix", "--unsafe-fixes")
WIDENED = WRONG.replace("other=0.0)", "other=0.0).to(tl.float32)")


def test_a_safe_fix_settles(tal, project):
    path = project("k.py", SAFELY_FIXABLE)
    ran = tal("check", "--fix")
    fixed = path.read_text()
    assert ran.status == 0 and "Fixed 1 finding" in ran.err and "other=0" in fixed
    assert "Fixed" not in tal("check", "--fix").err and path.read_text() == fixed


def test_unsafe_fixes_need_both_flags(tal, project):
    path = project("k.py", WRONG)
    assert tal("check", "--unsafe-fixes").status == 1 and path.read_text() == WRONG
    assert tal(*ALL).status == 0 and path.read_text() == WIDENED


@pytest.mark.parametrize(("encoding", "line_end"), [("gbk", "\r\n"), ("utf-8-sig", "\n"), ("utf-8", "\r")])
def test_every_other_byte_stays(tal, project, encoding, line_end):
    def saved(text):
        text = text.replace("x = ", "数据 = ").replace("(x, 0)", "(数据, 0)").replace("    ", "\t")
        coding = "# coding: gbk 注释\n" * (encoding == "gbk")
        return (coding + "\f" + text).rstrip().replace("\n", line_end).encode(encoding)

    path = project("算子.py", saved(WRONG))
    tal(*ALL)
    assert path.read_bytes() == saved(WIDENED)


def test_mode_and_symlink_stay(tal, project):
    path = project("real.txt", WRONG)
    path.chmod(0o751)
    os.symlink("real.txt", "k.py")
    tal(*ALL, "k.py")
    assert os.path.islink("k.py") and path.read_text() == WIDENED and path.stat().st_mode & 0o777 == 0o751


@pytest.mark.parametrize("text", [WRONG, WRONG.replace("\n", "\r\n").rstrip()])
@pytest.mark.parametrize("name", ["k.py", "算 子.py", "a\nb.py"])
def test_git_applies_the_diff(tal, project, name, text):
    path = project(name, text)
    ran = tal("check", "--diff", "--unsafe-fixes")
    assert ran.status == 1 and path.read_bytes() == text.encode()
    subprocess.run(["git", "apply", "-"], input=ran.raw, check=True)
    assert codes() == []


def test_standard_input_is_fixed_to_standard_output(tal):
    assert tal(*ALL, "-", stdin=WRONG.encode()).out == WIDENED
    assert tal(*ALL, "-", stdin=b"x = 1\n").out == "x = 1\n"


def test_a_read_only_file(tal, project):
    path = project("k.py", WRONG)
    path.chmod(0o444)
    ran = tal(*ALL)
    assert ran.status == 2 and "read-only" in ran.err and path.read_text() == WRONG and "TAL101" in ran.out


def test_a_full_disk(tal, project, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = project("k.py", WRONG)
    monkeypatch.setattr(os, "fsync", fail)
    ran = tal(*ALL, "--no-cache")
    assert ran.status == 2 and "No space" in ran.err and path.read_text() == WRONG and os.listdir() == ["k.py"]


def test_a_file_that_changes_meanwhile_is_left_alone(tal, project, monkeypatch):
    path, fix_files = project("k.py", WRONG), fixes.fix_files

    def edit_meanwhile(*arguments):
        path.write_text(WRONG + "# mine\n")
        return fix_files(*arguments)

    monkeypatch.setattr(fixes, "fix_files", edit_meanwhile)
    ran = tal(*ALL)
    assert ran.status == 2 and "changed" in ran.err and path.read_text() == WRONG + "# mine\n"


def test_widening_is_safe_only_for_what_the_kernel_treats_as_floats(tal, project):
    for other, safety in (("0.0", "safe"), ("0", "unsafe")):
        project("k.py", WARNED.replace("other=0.0", f"other={other}"))
        assert tal("check", "--format", "json").json[0]["fix"]["safety"] == safety
