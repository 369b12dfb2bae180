"""`tal server`, through a client over stdio and in real Neovim."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pygls.workspace import PositionCodec

from tests.command import LAUNCH, SAFELY_FIXABLE, SUM, WRONG
from tests.lsp_client import Editor, uri
from triton_ascend_lint.lsp.positions import Positions

EVERYWHERE = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
WIDE_CHARACTERS = "\f" + WRONG.replace("    tl.store(", "    '中😀'; tl.store(").replace("    x = ", "    '😀'; x = ")


@pytest.fixture
def start(project):
    editors = []
    yield lambda *arguments: editors.append(Editor(*arguments)) or editors[-1]
    for each in editors:
        assert each.quit() == 0


def codes(diagnostics):
    return [each.get("code") for each in diagnostics]


def actions(editor, name, **context):
    return editor.ask("codeAction", name, range=EVERYWHERE, context={"diagnostics": [], **context})


def test_a_diagnostic_appears_and_each_action_clears_it(start):
    editor = start()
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


def test_a_launch_or_the_config_refreshes_an_open_kernel(start, project):
    editor = start()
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
    assert [each["label"] for each in editor.ask("inlayHint", "k.py", range=EVERYWHERE)] == [": int32", ": fp16"]


def test_half_typed_code(start):
    editor = start()
    for length in range(60, len(WRONG), 17):
        editor.type("k.py", WRONG[:length])
        actions(editor, "k.py")
        editor.ask("inlayHint", "k.py", range=EVERYWHERE)
    assert "TAL001" in codes(editor.ask("diagnostic", "k.py")["items"])
    editor.notify("textDocument/didClose", {"textDocument": {"uri": uri("k.py")}})
    editor.wait_for(lambda each: each.get("params", {}).get("diagnostics") == [])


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
