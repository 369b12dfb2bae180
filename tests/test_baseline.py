import json
import random
from pathlib import Path

import pytest

from tests.command import CLEAN, WRONG, codes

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
