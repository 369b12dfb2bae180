"""`tal server` on the protocol's notebook documents."""

import textwrap

import pytest

from tests.command import LAUNCH, SAFELY_FIXABLE, SUM
from tests.lsp_client import EVERYWHERE, actions, codes, uri
from tests.marked import HEADER
from triton_ascend_lint import check
from triton_ascend_lint.syntax.notebook import notebook_of

IMPORTS, KERNEL, CALL = "%pip install triton\n" + HEADER.strip(), SUM.removeprefix(HEADER), LAUNCH.strip()


@pytest.mark.parametrize("indent", ["", "  "])
def test_a_finding_its_notes_hover_hints_and_fix_are_in_their_cells(start, indent):
    editor, text = start(), textwrap.indent(KERNEL, indent)
    _, imports, kernel, call = editor.open_notebook("笔记.ipynb", ["# Sums", IMPORTS, text, CALL])
    (found,) = editor.diagnostics(kernel)
    assert (found["code"], found["range"]["start"]) == ("TAL101", {"line": 4, "character": 22 + len(indent)})
    assert found["relatedInformation"][-1]["location"]["uri"] == uri(call) and editor.diagnostics(imports) == []
    hover = editor.ask("hover", kernel, position={"line": 3, "character": 4 + len(indent)})["contents"]["value"]
    assert all(each in hover for each in ("dtype: fp16", "cell 4, line 2:")), hover
    assert [each["position"]["line"] for each in editor.ask("inlayHint", kernel, range=EVERYWHERE)] == [2, 3]
    for number, written in enumerate(["0.0).to(tl.float32)\n", f"\n{indent}    # tal: ignore[TAL101]\n"]):
        editor.apply(kernel, actions(editor, kernel)[number])
        assert written in editor.texts[kernel] and editor.diagnostics(kernel) == []
        editor.type(kernel, text)
        assert codes(editor.diagnostics(kernel)) == ["TAL101"]


def test_cells_are_added_half_typed_and_removed(start):
    editor = start()
    _, kernel = editor.open_notebook("n.ipynb", [IMPORTS, KERNEL])
    assert codes(editor.diagnostics(kernel)) == ["TAL102"]
    editor.texts.update({"n.ipynb#call": CALL, "n.ipynb#new": "@triton.jit\ndef new(x_ptr"})
    cells, items = zip(editor.cell("n.ipynb#new"), editor.cell("n.ipynb#call"), strict=True)
    editor.change_cells(
        "n.ipynb", structure={"array": {"start": 2, "deleteCount": 0, "cells": cells}, "didOpen": items}
    )
    assert [codes(editor.diagnostics(each)) for each in (kernel, "n.ipynb#new")] == [["TAL101"], ["TAL001"]]
    closed = [{"uri": each["uri"]} for each in items]
    editor.change_cells("n.ipynb", structure={"array": {"start": 2, "deleteCount": 2}, "didClose": closed})
    assert [codes(editor.diagnostics(each)) for each in (kernel, "n.ipynb#new")] == [["TAL102"], []]
    whole = {"notebookDocument": {"uri": uri("n.ipynb")}, "cellTextDocuments": [{"uri": uri(kernel)}]}
    editor.notify("notebookDocument/didClose", whole)
    assert editor.diagnostics(kernel) == []


def test_every_safe_fix_at_once_and_messages_as_on_the_command_line(start):
    editor, texts = start(), [IMPORTS, "limit = 1", "\n" + SAFELY_FIXABLE.removeprefix(HEADER)]
    first, _, kernel = editor.open_notebook("n.ipynb", texts)
    shown = [
        (each["range"]["start"]["line"] + 1, each["message"].split("\n")[0]) for each in editor.diagnostics(kernel)
    ]
    expected = check("n.ipynb", sources={"n.ipynb": notebook_of(texts)})
    assert shown == [(each.span.line, each.message) for each in expected]
    assert "line 5" in editor.ask("hover", kernel, position={"line": 4, "character": 4})["contents"]["value"]
    assert not actions(editor, kernel, only=["source.fixAll"])
    (action,) = actions(editor, first, only=["notebook.source.fixAll"])
    assert list(action["edit"]["changes"]) == [uri(kernel)]
    editor.apply(kernel, action)
    assert "TAL301" not in codes(editor.diagnostics(kernel))


def test_a_launch_in_a_notebook_reaches_a_kernel_in_a_file(start, project):
    texts = ["from k import total", CALL]
    project("n.ipynb", notebook_of(texts))
    editor = start()
    editor.type("k.py", SUM)
    note = editor.diagnostics("k.py")[0]["relatedInformation"][-1]
    assert note["location"]["uri"] == uri("n.ipynb") and note["message"].startswith("cell 2, line 2: ")
    _, call = editor.open_notebook("n.ipynb", texts)
    assert editor.diagnostics("k.py")[0]["relatedInformation"][-1]["location"]["uri"] == uri(call)
    editor.type(call, CALL.replace("half()", "float()"))
    assert editor.diagnostics("k.py") == []


def test_a_notebook_with_no_python_and_a_snippet_with_no_imports(start):
    editor = start()
    (prose,) = editor.open_notebook("prose.ipynb", ["# Only words"])
    assert editor.ask("hover", prose, position=EVERYWHERE["start"]) is None
    editor.type("k.py", KERNEL + LAUNCH)
    assert codes(editor.diagnostics("k.py")) == ["TAL101"]
