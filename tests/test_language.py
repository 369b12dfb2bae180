"""Which language is spoken, and what never changes with it.

Most tests use a stand-in for Chinese that keeps no Latin letter, so that whatever bypasses the catalogue shows.
"""

import io
import re
from pathlib import Path
from string import Formatter

import numpy as np
import pytest

from tests.command import HINTED, SAFELY_FIXABLE, WRONG, run_in_process
from triton_ascend_lint import translation
from triton_ascend_lint.cli import terminal
from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.run import checking
from triton_ascend_lint.words import column, together, width_of, words

MARK = "文"
COMMANDS = ("check", "compile", "init", "inspect", "rule", "server", "status", "verify")


def _masked(template):
    parts = Formatter().parse(template)
    return "".join(
        re.sub(r"[A-Za-z]+|[{}]", MARK, text) + (f"{{{name}{f'!{kind}' * bool(kind)}:{spec}}}" if name else "")
        for text, name, spec, kind in parts
    ).replace(":}", "}")


@pytest.fixture
def masked(monkeypatch):
    monkeypatch.setattr(translation, "_gettext", lambda _: _masked)


@pytest.fixture
def files(project, masked):
    project("k.py", WRONG + "# tal: ignore[TAL10]\n")
    project("hinted.py", HINTED)
    project("fixable.py", SAFELY_FIXABLE)
    project("broken.json", "{}")
    golden = np.linspace(0, 4, 640, dtype=np.float32).reshape(10, 64)
    for name, array in {"a": golden + (np.arange(64) > 59), "g": golden, "b": golden * 1.0001}.items():
        Path(name).mkdir()
        np.save(f"{name}/x.npy", array.astype(np.float16))
    Path("a/stray.txt").write_text("")


@pytest.mark.parametrize(
    "line",
    [
        *(f"{each} --help" for each in COMMANDS),
        *(f"check --format {each}" for each in ("concise", "github", "gitlab")),
        "--help",
        "check",
        "check --statistics",
        "check --diff k.py",
        "check --fix --unsafe-fixes",
        "check --write-baseline new.json",
        "check --baseline broken.json",
        "check --fromat",
        "check --select TAL9",
        "check --jobs 0",
        "check --chip a9",
        "check --chip 310P",
        "check k.p",
        "init --dry-run --baseline",
        "inspect k.py",
        "inspect",
        "rule",
        "status",
        "verify a/x.npy g/x.npy",
        "verify a g --benchmark b",
        "verify a/x.npy g/x.npy --standard mixed --format json",
        "verify a/x.npy k.py",
        "verify a/x.npy g/x.npy --level L9",
    ],
)
def test_no_english_sentence_is_left(files, line):
    ran = run_in_process(*line.split(), "--language", "zh")
    said = [
        each
        for each in (ran.out + ran.err).splitlines()
        if not re.match(r" *\d+ \|| def |[-+ ] {4}\w+ = | +entry:", each)
    ]
    assert MARK in "".join(said) or "\\u6587" in ran.out
    assert [
        each
        for each in said
        if re.search(r"(?<![\w-])[a-z]{2,} [a-z]{2,}(?![\w=|])", each.replace("Usage", "").replace("tal ", ""))
    ] == []


def test_the_real_catalogue_is_read(project):
    assert "选项" in run_in_process("check", "--help", "--language", "zh-CN").out


@pytest.mark.parametrize(
    ("what", "expected"),
    [
        (words("language"), "未知的语言 `x`"),
        (words("`fail-on` level"), "未知的 `fail-on` 级别 `x`"),
        ("用户 文本", "未知的 用户 文本 `x`"),
    ],
)
def test_a_space_stays_only_beside_latin_or_users_text(what, expected):
    assert translation.translated(words("unknown {what} `{word}`", what=what, word="x"), "zh") == expected


def test_the_chinese_readme_shows_real_output(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
    shown = Path("README.zh.md").read_text(encoding="utf-8").split("```text\n")[1].split("```")[0]
    assert run_in_process("check", "--language", "zh", "--no-cache", "examples/rms_norm.py").out.startswith(shown)


def test_chinese_help_fits_the_terminal(masked, monkeypatch):
    monkeypatch.setenv("COLUMNS", "70")
    assert max(map(width_of, run_in_process("check", "-h", "--language", "zh").out.splitlines())) <= 70


class _Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "zh_CN.GBK", "LC_ALL": "en_US.UTF-8"}, "en"),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "zh_SG"}, "zh"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "fr:zh_CN:en"}, "zh"),
        ({"LANG": "C.UTF-8", "LANGUAGE": "zh_CN"}, "en"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
    ],
)
def test_only_a_terminal_follows_the_locale(monkeypatch, environment, expected):
    for name in ("LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.setenv(name, environment.get(name, ""))
    assert (terminal.Languages().of(_Terminal()), terminal.Languages().of(io.StringIO())) == (expected, "en")


def test_the_flag_outranks_the_config_of_the_path(project, masked):
    project("inner/k.py", WRONG)
    project("inner/tal.toml", 'language = "ZH"\n')
    assert MARK in run_in_process("check", "inner/k.py").out
    assert MARK in run_in_process("rule", "--language", "zh").out + run_in_process("rule").out
    for flags in (["--language", "en"], ["--isolated"]):
        assert MARK not in run_in_process("check", "inner", *flags).out
    assert MARK in run_in_process("--language", "zh", "check", "--isolated").out


def test_an_unknown_language_is_an_error(project):
    assert "unknown language `fr`" in run_in_process("rule", "--language", "fr").err
    project("tal.toml", 'language = "fr"\n')
    ran = run_in_process("check")
    assert ran.status == 2 and "tal.toml: unknown language `fr`" in ran.err


def test_only_the_words_of_json_change(files):
    def without_words(ran):
        return re.sub(r'"(message|help|text|description)": ".*', "", ran.out)

    for form in ("json", "sarif", "gitlab"):
        english, chinese = (run_in_process("check", "--format", form, "--language", each) for each in ("en", "zh"))
        assert english.out != chinese.out and without_words(english) == without_words(chinese)


def test_a_baseline_is_the_same_in_both(files):
    for each in ("en", "zh"):
        run_in_process("check", "--write-baseline", f"{each}.json", "--language", each)
    assert Path("en.json").read_bytes() == Path("zh.json").read_bytes()


def test_one_cache_serves_both(files, monkeypatch):
    english = run_in_process("check").out
    chinese = run_in_process("check", "--language", "zh", "--no-cache").out
    monkeypatch.setattr(checking, "analyse", None)
    assert (run_in_process("check", "--language", "zh").out, run_in_process("check").out) == (chinese, english)


def test_users_text_stays_text_in_a_translation(masked):
    message = visible(words("unknown rule `{name}`", name="{x}\x1b[2J"))
    assert translation.translated(message, "zh") == f"{MARK} {MARK} `{{x}}\\x1b[2J`"


def test_a_column_is_as_wide_in_both(masked):
    assert translation.translated(together(column(words("hint"), 7), "|"), "zh") == f"{MARK}     |"
