"""`tal status` gives each kernel one row, worst first, and says what went unchecked."""

import pytest

from tests.command import CLEAN, HINTED, LAUNCH, WRONG
from tests.marked import HEADER

FIXED = CLEAN + LAUNCH
FILES = {
    "a_clean.py": FIXED,
    "b_open.py": FIXED.replace("B=128", "B=out.width"),
    "c_slow.py": HINTED + "def run(x):\n    pick[(1,)](x, 3, 128)\n",
    "d_wrong.py": WRONG,
    "e_broken.py": FIXED.replace("tl.sum", "tl.total"),
}


@pytest.fixture
def library(project):
    for name, text in FILES.items():
        project(name, text)


def test_rows_come_worst_first(tal, library):
    for _ in ("cold", "cached"):
        ran = tal("status", "--format", "json")
        assert ran.status == 0 and [(each["path"][0], each["status"], each["codes"]) for each in ran.json] == [
            ("e", "does-not-compile", ["TAL602"]),
            ("d", "wrong", ["TAL101"]),
            ("c", "slow", ["TAL401"]),
            ("b", "partly-checked", []),
            ("a", "clean", []),
        ]
    *_, partly, clean = ran.json
    assert set(clean) == {"kernel", "path", "line", "status", "codes", "ub_bytes", "unchecked"}
    assert (clean["kernel"], clean["line"], clean["unchecked"]) == ("total", 7, []) and clean["ub_bytes"] >= 256
    assert partly["ub_bytes"] is None and "# tal: size[B<=N]" in partly["unchecked"][0]
    assert "not checked: on-chip memory" in tal("status").out


def test_its_advice_makes_the_kernel_checked(tal, project):
    path = project("k.py", FILES["b_open.py"])
    assert "1 kernel could only be partly checked" in tal("check").err
    path.write_text(path.read_text().replace("@triton.jit", "# tal: size[B<=1024]\n@triton.jit"))
    (row,) = tal("status", "--format", "json").json
    assert row["status"] == "clean" and row["ub_bytes"] >= 4096 and "partly" not in tal("check").err


def test_a_kernel_answers_for_its_helpers_and_its_launches(tal, project):
    helper = "@triton.jit\ndef halt(x):\n    a = b = x\n"
    project("helped.py", FIXED.replace("    tl.store", "    halt(x)\n    tl.store") + helper)
    project("k.py", CLEAN)
    project("api.py", HEADER + "from k import total\ndef run(x):\n    total[(1,)](x, x.cuda(), 3, 64)\n")
    rows = tal("status", "--format", "json").json
    assert [(each["path"], each["codes"]) for each in rows] == [("helped.py", ["TAL601"]), ("k.py", ["TAL605"])]


def test_an_unreadable_file_does_not_look_clean(tal, project):
    project("k.py", CLEAN + "def (")
    (row,) = tal("status", "--format", "json").json
    assert row["status"] == "partly-checked" and "syntax error" in row["unchecked"][0]
