"""`tal check`, `tal inspect` and `tal rule`: flags, config and exit statuses."""

import os

import pytest

from tests.command import CLEAN, HINTED, LAUNCH, SUM, WARNED, WRONG, codes
from tests.marked import HEADER


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (CLEAN, [], 0),
        (WRONG, [], 1),
        (WARNED, [], 1),
        (HINTED, [], 0),
        (HINTED, ["--fail-on", "HINT"], 1),
        (WARNED, ["--fail-on", "error"], 0),
        (WRONG, ["--fail-on", "never"], 0),
        (WARNED, ["--min-severity", "error"], 0),
    ],
)
def test_exit_status(tal, project, text, flags, status):
    project("k.py", text)
    assert tal("check", *flags).status == status


def test_the_json_contract(tal, project):
    project("k/norm.py", WRONG)
    (finding,) = tal("check", "k", "--format", "json").json
    assert list(finding) == (
        "code name severity message help path line column end_line end_column kernel notes fix".split()  # noqa: SIM905
    )
    assert [finding[key] for key in ("path", "line", "column", "end_column", "kernel")] == [
        "k/norm.py",
        10,
        23,
        35,
        "total",
    ]
    assert {each["line"] for each in finding["notes"]} == {9, 14}
    project("k/norm.py", CLEAN)
    assert tal("check", "--format", "json").out == "[]\n"


def test_a_finding_shows_its_source_and_its_launch(tal, project):
    project("pkg/__init__.py", "")
    project("pkg/k.py", SUM.replace("tl.store(out_ptr,", "名 = 1; tl.store(out_ptr,"))
    project("pkg/api.py", "from .k import total\n" + LAUNCH)
    ran = tal("check", "pkg/k.py")
    lines = ran.out.splitlines()
    assert lines[0].startswith("error[TAL101]: ") and lines[1] == "  --> pkg/k.py:10:30"
    assert lines[6] == "   | " + " " * 30 + "^" * 12  # The Chinese character is two columns wide.
    assert "= note: pkg/api.py:5 passes `x.half()` as `x_ptr`" in ran.out and "\x1b" not in ran.out
    assert "1 error" in ran.err and "--fix" in ran.err


def test_hints_never_bury_an_error(tal, project):
    for number in range(30):
        project(f"a{number}.py", HINTED)
    project("z.py", WRONG)
    ran = tal("check")
    assert ran.out.startswith("error") and len(ran.out.splitlines()) < 25 and "27 more TAL401 hints" in ran.out
    assert "30 hints" in ran.err and "z.py:10" in ran.err
    assert len(tal("check", "--select", "TAL401").out.splitlines()) == 30


def test_no_kernels_is_said(tal, project):
    project("a.py", "x = '@triton.jit'\n")
    ran = tal("check")
    assert (ran.status, ran.out) == (0, "") and "no kernels" in ran.err


def test_standard_input(tal, project):
    assert codes("-", stdin=WRONG.encode()) == ["TAL101"]
    project("k.py", CLEAN)
    project("api.py", "from k import total\n" + LAUNCH)
    ran = tal("check", "-", "--stdin-filename", "k.py", stdin=SUM.encode())
    assert "error[TAL101]" in ran.out and "k.py:10" in ran.out and "other=0.0)\n" in ran.out


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--select", "TAL1"], ["TAL101"]),
        (["--select", "Int-Compare-In-Where"], ["TAL401"]),
        (["--ignore", "tal101,tal4"], []),
        (["--select", "TAL101", "--ignore", "TAL1"], ["TAL101"]),
        (["--select", "TAL4", "--extend-select", "fp16-reduction"], ["TAL401", "TAL101"]),
        (["--chip", "910B,a5", "--release", "3.5"], ["TAL401", "TAL101"]),
    ],
)
def test_selection(project, flags, expected):
    project("a.py", HINTED)
    project("b.py", WRONG)
    assert codes(*flags) == expected


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ('ignore = ["TAL101"]', ["TAL401"]),
        ('include = ["sub/**"]', ["TAL101"]),
        ("exclude = ['sub\\*.py']", ["TAL401"]),
        ('per-file-ignores = {"b.py" = ["TAL1"]}', ["TAL401"]),
        ('severity = {TAL401 = "OFF"}', ["TAL101"]),
    ],
)
@pytest.mark.parametrize("name", ["tal.toml", ".tal.toml", "pyproject.toml"])
def test_config(project, name, config, expected):
    project("a.py", HINTED)
    project("sub/b.py", WRONG)
    project("sub/pyproject.toml", "[project]\n")
    project(name, "[tool.tal]\n" * (name == "pyproject.toml") + config)
    assert codes() == codes("a.py", "sub/b.py", "--force-exclude") == expected
    assert codes("--isolated") == ["TAL401", "TAL101"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_config_as_windows_saves_it(project, encoding):
    project("算子/k.py", WRONG)
    project("tal.toml", '# 配置\r\nexclude = ["算子"]\r\n'.encode(encoding))
    assert codes() == []


def test_gitignore(project):
    project(".gitignore", "build/\n")
    project("build/k.py", WRONG)
    assert codes() == [] and codes("build/k.py") == ["TAL101"]


@pytest.mark.parametrize(
    ("flags", "config", "words"),
    [
        (["kernel.py"], "", "did you mean `kernels.py`"),
        (["--select", "fp16-reducton"], "", "did you mean `fp16-reduction`"),
        (["--chip", "910d"], "", "unknown chip"),
        (["--release", "3.2.9"], "", "the choices are 3.2.0, 3.2.1, 3.2.2"),
        (["--format", "serif"], "", "did you mean `sarif`"),
        (["--selct", "ALL"], "", "--select"),
        (["--jobs", "0"], "", "--jobs"),
        (["--config", "gone.toml"], "", "gone.toml"),
        ([], "selct = []", "did you mean `select`"),
        ([], "select = [", "not valid TOML"),
        ([], 'select = ["TAL1"，"TAL2"]', "U+FF0C"),
        ([], "select = [1]", "list of strings"),
        ([], 'ignore = ["TAL9"]', "tal.toml: unknown rule"),
    ],
)
def test_usage_errors_take_one_line(tal, project, flags, config, words):
    project("kernels.py", WRONG)
    project("tal.toml", config)
    ran = tal("check", *flags)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1) and words in ran.err


@pytest.mark.parametrize(
    ("name", "pin"),
    [
        ("requirements.txt", "triton_ascend==3.2.1"),
        ("pyproject.toml", '[project]\ndependencies = ["triton-ascend==3.2.2"]'),
    ],
)
def test_the_pinned_release_is_the_default(project, name, pin):
    project("k.py", CLEAN + "from triton.language.extra.ascend import libdevice\n")
    assert codes() == ["TAL606"]
    project(name, pin)
    assert codes() == ["TAL602"] and codes("--release", "3.2.0") == []


def test_statistics(tal, project):
    project("a.py", WRONG)
    project("b.py", WRONG)
    assert tal("check", "--statistics").out.split()[:4] == ["2", "TAL101", "error", "fp16-reduction"]
    assert tal("check", "--statistics", "--format", "json").json[0]["count"] == 2


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(project, variables, coloured):
    import subprocess
    import sys

    project("k.py", WRONG)
    reader, writer = os.openpty()
    command = [sys.executable, "-m", "triton_ascend_lint", "check", "--format", "concise"]
    subprocess.run(command, stdout=writer, env={**os.environ, "TERM": "xterm", **variables})
    assert (b"\x1b[" in os.read(reader, 4096)) == coloured


def test_inspect(tal, project):
    body = "    x = tl.zeros((16, B), tl.float16)\n    a, b = tl.load(p), mystery(x)\n"
    project("k.py", HEADER + "@triton.jit\ndef k(p, B: tl.constexpr):\n" + body)
    found = [
        [each[key] for key in ("kernel", "name", "line", "dtypes", "shape")]
        for each in tal("inspect", "k.py", "--format", "json").json
    ]
    assert found == [
        ["k", "x", 8, ["fp16"], [16, None]],
        ["k", "a", 9, ["fp16", "bf16", "fp32"], []],
        ["k", "b", 9, [], None],
    ]
    text = tal("inspect", "k.py").out
    assert "[16, B]" in text and "as the caller picks for p" in text and "unknown: " in text and "UB on a2" in text


def test_rule(tal):
    assert tal("rule", "tal101").out == tal("rule", "fp16-reduction").out
    assert "## Why it matters" in tal("rule", "TAL101").out and "TAL602" in tal("rule").out
    assert tal("rule", "TAL999").status == 2
