import json
import random
import re
from pathlib import Path

import pytest

from tests.command import CLEAN, WRONG, codes
from triton_ascend_lint.lint.renaming import MAX_EXPRESSION, is_renamed

USE, WRITE = ("--baseline", "base.json"), ("check", "--write-baseline", "base.json")
#: A file as the first release wrote it. Every later release must read it.
VERSION_1 = """{
  "version": 1,
  "findings": [
    {"path": "k.py", "code": "TAL101", "kernel": "total", "expression": "tl.sum(x, 0)", "severity": "error", "count": 1}
  ]
}
"""


@pytest.fixture(autouse=True)
def baseline(project):
    project("k.py", WRONG)
    return project("base.json", VERSION_1)


def test_the_format(tal, baseline):
    baseline.unlink()
    assert tal(*WRITE).status == 0 and baseline.read_text() == VERSION_1


def test_an_entry_survives_moved_lines_reformatting_and_another_folder(project, monkeypatch):
    project("k.py", "# new\n\n" + WRONG.replace("tl.sum(x, 0)", "tl.sum(\n(x),\n0,\n)"))
    assert codes(*USE) == []
    project("tal.toml", 'baseline = "base.json"')
    monkeypatch.chdir(project("sub/a.py", "").parent)
    assert codes("..") == []


RENAMED = re.sub(r"\bx\b", "值", WRONG)


@pytest.mark.parametrize(("name", "text"), [("k.py", RENAMED), ("ops/new.py", WRONG), ("ops/new.py", RENAMED)])
def test_an_entry_survives_a_moved_file_and_a_renamed_local(tal, project, baseline, name, text):
    Path("k.py").unlink()
    project(name, text)
    for ran in (tal("check", *USE), tal("check", name, *USE)):
        assert ran.status == 0 and "stale" not in ran.err
    tal(*WRITE, name)
    assert [each["path"] for each in json.loads(baseline.read_bytes())["findings"]] == [name]


def test_an_entry_follows_its_kernel_out_of_a_file(project):
    project("k.py", "from new import total\n")
    project("new.py", WRONG)
    assert codes(*USE) == []


@pytest.mark.parametrize(("old", "paths"), [(WRONG, []), (WRONG, ["a.py"]), (CLEAN, [])])
def test_the_same_fault_in_another_file_is_new(tal, project, old, paths):
    project("k.py", old)
    project("a.py", WRONG)
    assert [each["path"] for each in tal("check", *paths, *USE, "--format", "json").json] == ["a.py"]


def test_a_moved_file_is_excused_once(project):
    Path("k.py").rename("a.py")
    project("b.py", WRONG)
    assert codes(*USE) == ["TAL101"]


@pytest.mark.parametrize("old", [WRONG, CLEAN + WRONG[WRONG.index("\n\ndef run") :]])
def test_the_same_fault_on_another_variable_is_new(tal, project, old):
    added = "    y = tl.load(x_ptr + cols, mask=cols < n, other=0.0)\n    tl.store(out_ptr, tl.sum(y, 0))\n"
    project("k.py", old.replace("    x = ", added + "    x = "))
    assert [(each["code"], each["line"]) for each in tal("check", *USE, "--format", "json").json] == [("TAL101", 10)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("tl.load(p, mask=mask)", "tl.load(a, mask=b)", True),
        (("x + " * 99)[:MAX_EXPRESSION], ("long + " * 99)[:MAX_EXPRESSION], True),
        ("x * x", "a * b", False),
        ("x * y", "a * a", False),
        ("tl.sum(a)", "tl.b(a)", False),
        ("f(a, 0)", "f(a, b)", False),
        ("f(a, None)", "f(a, b)", False),
        ("f(x)", "f(GLOBAL)", False),
    ],
    ids=range(8),
)
def test_what_counts_as_a_renaming(old, new, expected):
    assert is_renamed(old, new, "a b long") is expected


def test_an_entry_survives_a_new_nearest_rule(tal, project, baseline):
    project("k.py", CLEAN + "# tal: ignore[TAL999]\n")
    tal(*WRITE)
    text, changed = re.subn(r"did you mean `TAL\d+`", "did you mean `TAL209`", baseline.read_text())
    baseline.write_text(text)
    assert changed == 1 and codes(*USE) == []


def test_a_second_copy_is_new(project):
    project("k.py", WRONG.replace("    tl.store", "    tl.store(out_ptr, tl.sum(x, 0))\n    tl.store"))
    assert codes(*USE) == ["TAL101"]


def test_a_finding_that_got_worse_is_new(baseline):
    baseline.write_text(VERSION_1.replace('"error"', '"hint"'))
    assert codes(*USE) == ["TAL101"]


def test_only_what_was_checked_can_be_stale(tal, project):
    project("other.py", CLEAN)
    assert "stale" not in tal("check", "other.py", *USE).err + tal("check", "--select", "TAL2", *USE).err
    for text in (CLEAN, ""):
        project("k.py", text)
        ran = tal("check", *USE)
        assert ran.status == 0 and "1 stale entry" in ran.err and "tl.sum(x, 0)" in ran.err
    Path("k.py").unlink()
    assert "stale" in tal("check", *USE).err


def test_writing_for_some_files_keeps_the_others(tal, project, baseline):
    project("a.py", WRONG)
    tal(*WRITE, "a.py")
    assert [each["path"] for each in json.loads(baseline.read_text())["findings"]] == ["a.py", "k.py"]


def test_accepted_findings_are_not_fixed(tal):
    assert tal("check", "--fix", "--unsafe-fixes", *USE).status == 0 and Path("k.py").read_text() == WRONG


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(baseline, encoding):
    baseline.write_bytes(VERSION_1.replace("\n", "\r\n").encode(encoding))
    assert codes(*USE) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (VERSION_1[:50], "damaged"),
        (VERSION_1.replace(": 1,", ": 2,"), "upgrade"),
        ("<<<<<<< HEAD\n" + VERSION_1, "merge conflict"),
        ("[]", "damaged"),
        ("[" * 100_000, "damaged"),
        (VERSION_1.replace('"count": 1', '"count": "1"'), "entry 1"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_and_kept(tal, baseline, text, words):
    baseline.write_text(text)
    for ran in (tal("check", *USE), tal(*WRITE)):
        assert ran.status == 2 and words in ran.err
    assert baseline.read_text() == text


def test_mutated_files_never_crash(tal, baseline):
    chance = random.Random(0)
    for _ in range(150):
        at = chance.randrange(len(VERSION_1))
        noise = chance.choice(["", "[]", "null", "{}", '"', "\\u0000", "\\ud800", "-", "1e999", "../"])
        baseline.write_text(VERSION_1[:at] + noise + VERSION_1[at + chance.randrange(8) :])
        assert tal("check", *USE).status in (0, 1, 2)
