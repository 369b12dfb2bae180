"""`tal server`, through a client over stdio and in real Neovim."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from tests.command import LAUNCH, SAFELY_FIXABLE, SUM, WRONG
from tests.lsp_client import EVERYWHERE, WATCHES_FILES, actions, codes, uri
from tests.marked import HEADER
from triton_ascend_lint import check
from triton_ascend_lint.lint.findings import Edit, Finding, Fix, Severity
from triton_ascend_lint.lsp.fix_titles import title_of
from triton_ascend_lint.lsp.positions import Positions
from triton_ascend_lint.syntax.source import Source, Span
from triton_ascend_lint.translation import translated

WIDE_CHARACTERS = "\f" + WRONG.replace("    tl.store(", "    '中😀'; tl.store(").replace("    x = ", "    '😀'; x = ")


def test_a_diagnostic_appears_and_each_action_clears_it(start):
    editor = start(initializationOptions={"release": "3.2.0"})
    for text, title in [
        (WIDE_CHARACTERS, "Fix TAL101"),
        (WRONG.replace("\n", "\r\n"), "Suppress"),
        (SAFELY_FIXABLE, "tal: "),
    ]:
        editor.type("算子 k.py", text)
        (found,) = editor.diagnostics("算子 k.py")
        assert found["severity"] == 1 and found["relatedInformation"]
        editor.apply(
            "算子 k.py", next(each for each in actions(editor, "算子 k.py") if each["title"].startswith(title))
        )
        assert editor.diagnostics("算子 k.py") == []
    editor.type("算子 k.py", SAFELY_FIXABLE)
    assert [each["kind"] for each in actions(editor, "算子 k.py", only=["source.fixAll"])] == ["source.fixAll.tal"]


@pytest.mark.parametrize(("encoding", "column"), [("utf-16", 29), ("utf-8", 33)])
def test_positions(start, encoding, column):
    editor = start({"general": {"positionEncodings": [encoding]}})
    editor.type("k.py", WIDE_CHARACTERS)
    assert editor.diagnostics("k.py")[0]["range"]["start"] == {"line": 9, "character": column}
    assert editor.ask("hover", "k.py", position={"line": 9, "character": column + 7})["contents"]["value"].startswith(
        "x\n"
    )


@pytest.mark.parametrize("in_cell", [False, True])
@pytest.mark.parametrize("odd", ["\f", "\u2028"])
def test_a_partial_change_below_a_character_that_ends_no_line(start, odd, in_cell):
    editor, text = start(), f"#{odd}#\n{WRONG}"
    if in_cell:
        (name,) = editor.open_notebook("n.ipynb", [text])
    else:
        editor.type(name := "k.py", text)
    assert editor.diagnostics(name)
    line, load = next(each for each in enumerate(text.split("\n")) if "tl.load" in each[1])
    end, document = {"line": line, "character": len(load)}, {"uri": uri(name), "version": 99}
    changes = [{"range": {"start": end, "end": end}, "text": ".to(tl.float32)"}]
    if in_cell:
        editor.change_cells("n.ipynb", textContent=[{"document": document, "changes": changes}])
    else:
        editor.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
    assert editor.diagnostics(name) == []


@pytest.mark.parametrize("capabilities", [{}, WATCHES_FILES])
def test_a_launch_or_the_config_refreshes_an_open_kernel(start, project, capabilities):
    editor = start(capabilities)
    editor.type("k.py", SUM)
    assert codes(editor.diagnostics("k.py")) == ["TAL102"]
    editor.type("api.py", "from k import total" + LAUNCH)
    (found,) = editor.diagnostics("k.py")
    assert found["code"] == "TAL101" and found["relatedInformation"][-1]["location"]["uri"] == uri("api.py")
    for config, expected in [("selct = 1", [None]), ('ignore = ["TAL101"]', [])]:
        project("tal.toml", config)
        editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": uri("tal.toml"), "type": 2}]})
        assert codes(editor.diagnostics("k.py")) == expected


def test_a_client_that_pulls_gets_no_pushes(start):
    editor = start({"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}})
    editor.type("k.py", SUM)
    assert codes(editor.ask("diagnostic", "k.py")["items"]) == ["TAL102"]
    editor.type("api.py", "from k import total" + LAUNCH)
    editor.wait_for(lambda each: each.get("method") == "workspace/diagnostic/refresh")
    assert codes(editor.ask("diagnostic", "k.py")["items"]) == ["TAL101"] and not editor.unclaimed


def test_hover_and_inlay_hints(start):
    editor = start({"textDocument": {"hover": {"contentFormat": ["markdown"]}}})
    editor.type("k.py", WRONG.replace("x.half()", "x['<img src=a>'].half()"))
    value = editor.ask("hover", "k.py", position={"line": 8, "character": 4})["contents"]["value"]
    assert all(each in value for each in ("dtype: fp16", "128", "padding: ", "k.py:14 passes", r"\<img"))
    assert "UB on a2" in editor.ask("hover", "k.py", position={"line": 6, "character": 5})["contents"]["value"]
    assert editor.ask("hover", "k.py", position={"line": 0, "character": 0}) is None
    assert [each["label"] for each in editor.ask("inlayHint", "k.py", range=EVERYWHERE)] == [
        ": int32[128]",
        ": fp16[128]",
    ]


def test_half_typed_code(start):
    editor = start()
    for length in range(60, len(WRONG), 17):
        editor.type("k.py", WRONG[:length])
        actions(editor, "k.py")
        editor.ask("inlayHint", "k.py", range=EVERYWHERE)
    assert "TAL001" in codes(editor.ask("diagnostic", "k.py")["items"])
    editor.notify("textDocument/didClose", {"textDocument": {"uri": uri("k.py")}})
    editor.wait_for(lambda each: each.get("params", {}).get("diagnostics") == [])


def test_the_other_kernels_keep_their_findings_and_hovers_while_a_line_is_half_typed(start):
    editor, first = start(), HEADER + "@triton.jit\ndef first(x_ptr):\n    x = tl.load(x_ptr)\n\n\n"
    editor.type("k.py", WRONG.replace(HEADER, first))
    (before,) = editor.diagnostics("k.py")
    editor.type("k.py", half_typed := WRONG.replace(HEADER, first.replace("(x_ptr)\n", "(x_ptr)\n    y = tl.exp(\n")))
    broken, kept = editor.diagnostics("k.py")
    line = kept["range"]["start"]["line"]
    assert (broken["code"], kept["message"], line) == (
        "TAL001",
        before["message"],
        before["range"]["start"]["line"] + 1,
    )
    assert "fp16" in editor.ask("hover", "k.py", position={"line": line - 1, "character": 4})["contents"]["value"]
    editor.apply("k.py", actions(editor, "k.py")[0])
    assert editor.texts["k.py"] == half_typed.replace("0.0)", "0.0).to(tl.float32)")
    assert codes(editor.diagnostics("k.py")) == ["TAL001"]


_WAITING_RULE = """import os, time
from triton_ascend_lint.plugin import Severity, rule
@rule("ORG001", "waits", Severity.HINT)
def check(file):
    while "wait" in file.module.source.text and not os.path.exists("go on"):
        open("waiting", "w").close()
        time.sleep(0.01)
"""


def test_requests_are_answered_and_cancelled_while_analysis_runs(start, project, tmp_path):
    project("site/waits.py", _WAITING_RULE)
    project("site/waits-1.dist-info/METADATA", "Name: waits\nVersion: 1\n")
    project("site/waits-1.dist-info/entry_points.txt", "[tal.rules]\nwaits = waits\n")
    editor = start(WATCHES_FILES, {**os.environ, "PYTHONPATH": str(tmp_path / "site")})
    editor.type("k.py", WRONG)
    editor.diagnostics("k.py")
    editor.type("slow.py", SUM + "wait = 1\n")
    while not (tmp_path / "waiting").exists():
        assert editor.request("tal/rulePage", {"code": "TAL101"}).startswith("# TAL101")
    number = editor.begin("textDocument/inlayHint", {"textDocument": {"uri": uri("slow.py")}, "range": EVERYWHERE})
    editor.notify("$/cancelRequest", {"id": number})
    assert editor.answer(number)["error"]["code"] == lsp.LSPErrorCodes.RequestCancelled
    assert "fp16" in editor.ask("hover", "k.py", position={"line": 8, "character": 4})["contents"]["value"]
    project("go on", "")
    assert codes(editor.diagnostics("slow.py")) == ["TAL102"]


@pytest.mark.parametrize(
    ("locale", "config", "option", "is_chinese"),
    [("zh-cn", "", None, True), ("zh-cn", "en", None, False), ("fr", "zh", "auto", True), ("en", "zh", "en", False)],
)
def test_the_option_outranks_the_config_and_that_the_locale(start, project, locale, config, option, is_chinese):
    project("tal.toml", config and f'language = "{config}"')
    editor = start(locale=locale, initializationOptions={"language": option})
    editor.type("k.py", WRONG)
    (found,) = editor.diagnostics("k.py")
    (english,) = check("k.py", sources={"k.py": WRONG})
    assert found["message"].startswith(translated(english.message, "zh" if is_chinese else "en"))
    assert found["code"] == "TAL101"


@pytest.mark.parametrize(("option", "language"), [("auto", "zh"), ("en", "en")])
def test_the_flag_outranks_the_config_but_not_the_option(start, project, option, language):
    project("tal.toml", 'language = "en"')
    editor = start(flags=["--language", "zh"], initializationOptions={"language": option})
    editor.type("k.py", WRONG)
    (english,) = check("k.py", sources={"k.py": WRONG})
    assert editor.diagnostics("k.py")[0]["message"].startswith(translated(english.message, language))


def test_the_options_and_requests_of_the_extension(start):
    editor = start(initializationOptions={"chip": ["a3"], "release": "3.5", "ruleLink": "page:{code}"})
    editor.type("k.py", WRONG)
    assert editor.diagnostics("k.py")[0]["codeDescription"] == {"href": "page:TAL101"}
    assert editor.request("tal/target", {"uri": uri("k.py")}) == {"chips": ["a3"], "releases": ["3.5"], "notice": ""}
    kernels = [editor.request("tal/kernel", {"uri": uri("k.py"), "line": each}) for each in (5, 9, 13)]
    assert kernels == [{"name": "total", "isHelper": False}] * 2 + [None]
    wrong = start(initializationOptions={"chip": "a9"})
    wrong.type("k.py", WRONG)
    assert "unknown chip" in wrong.diagnostics("k.py")[0]["message"]
    assert "unknown chip" in wrong.request("tal/target", {"uri": uri("k.py")})["problem"]


def test_partial_changes():
    def change(line, start, end, text):
        return lsp.TextDocumentContentChangePartial(lsp.Range(lsp.Position(line, start), lsp.Position(line, end)), text)

    changes = [change(1, 3, 4, "X\n"), change(0, 99, 99, "!"), change(9, 0, 0, "$")]
    assert Positions("a\fb\r\n😀cde", PositionCodec()).after(changes).text == "a\fb!\r\n😀cX\ne$"


@pytest.mark.parametrize(
    ("edits", "title"),
    [
        ([(20, 20, ".to(tl.float32)")], "add `.to(tl.float32)` after `y = f(a + b, old=1)`"),
        ([(7, 7, "("), (12, 12, ").to(t)")], "replace `a + b` with `(a + b).to(t)`"),
        ([(12, 19, "")], "remove `old=1`"),
        ([(19, 19, ", new=2")], "add `new=2`"),
        ([(1, 2, "z"), (5, 6, "g"), (7, 8, "c")], "replace `y` with `z`; replace `f` with `g`; make 1 more change"),
    ],
)
def test_a_title_says_what_its_fix_does(edits, title):
    fix = Fix(True, tuple(Edit(Span(1, start, 1, end), text) for start, end, text in edits))
    finding = Finding("k.py", Span(1, 1, 1, 2), "TAL101", "", Severity.ERROR, "", fix=fix)
    assert title_of(finding, Source("k.py", "y = f(a + b, old=1)")) == f"Fix TAL101: {title}"


def test_line_edits_give_the_new_text():
    chance = random.Random(0)
    for _ in range(500):
        old, new = ("".join(chance.choices("ab\n\n", k=chance.randrange(8))) for _ in "12")
        text, starts = old, [0, *(at + 1 for at, each in enumerate(old) if each == "\n")]
        for edit in reversed(Positions(old, PositionCodec()).edits_towards(new)):
            start, end = (starts[each.line] + each.character for each in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        assert text == new


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_neovim(project):
    version = subprocess.run(["nvim", "--version"], capture_output=True, text=True).stdout
    if tuple(map(int, version.split()[1].lstrip("v").split(".")[:2])) < (0, 11):
        pytest.skip("needs Neovim 0.11")
    path = project("k.py", WIDE_CHARACTERS)
    script = Path(__file__).parent / "data" / "neovim.lua"
    ran = subprocess.run(
        ["nvim", "--clean", "--headless", "-l", script, sys.executable], capture_output=True, timeout=300
    )
    assert ran.returncode == 0, ran.stderr
    assert "other=0.0).to(tl.float32)\n" in path.read_text(encoding="utf-8")
