"""Notebooks: magics, findings by cell in every format, fixes, and broken files."""

import json
import pickle

import pytest

from tests.command import CLEAN, SUM, codes
from tests.marked import HEADER
from tests.notebooks import WRITERS, jupyter
from triton_ascend_lint import check
from triton_ascend_lint.fixes.splicing import edited
from triton_ascend_lint.lint.findings import Edit
from triton_ascend_lint.syntax.notebook import Notebook
from triton_ascend_lint.syntax.source import Span

KERNEL = SUM.removeprefix(HEADER).rstrip()
LAUNCH = "total[(1,)](x.half(), out, 100, B=128)"
SETUP = "!pip install triton-ascend\n%matplotlib inline\n" + HEADER
#: TAL101 on line 5 of cell 3.
CELLS = [("markdown", "# 求和 😀"), SETUP, KERNEL, "%timeit -n 10 " + LAUNCH]
EXCERPT = "tl.sum(x, 0)"


@pytest.mark.parametrize("save", WRITERS)
def test_every_program_gives_the_same_finding(tal, project, save):
    project("n.ipynb", save(CELLS))
    (found,) = tal("check", "--format", "json").json
    assert [found[key] for key in ("code", "path", "cell", "line", "column")] == ["TAL101", "n.ipynb", 3, 5, 23]
    assert {(each["cell"], each["line"]) for each in found["notes"]} == {(3, 4), (4, 1)}
    assert [(each["cell"], each["line"]) for each in found["fix"]["edits"]] == [(3, 4)]


def test_text_and_the_api_name_the_cell(tal, project):
    path = project("n.ipynb", jupyter(CELLS))
    assert tal("check", "--format", "concise").out.startswith("n.ipynb:cell 3:5:23: error[TAL101]")
    full = tal("check").out
    assert " 5 |     tl.store(out_ptr, tl.sum(x, 0))" in full and "note: n.ipynb:cell 4:1 passes" in full
    assert "n.ipynb:cell 3:2" in tal("status").out
    assert [(each["cell"], each["line"]) for each in tal("status", "--format", "json").json] == [(3, 2)]
    assert [(each["cell"], each["line"]) for each in tal("inspect", path, "--format", "json").json] == [(3, 3), (3, 4)]
    (found,) = check(path)
    assert (found.cell, tuple(found.span)) == (3, (5, 23, 5, 35)) and pickle.loads(pickle.dumps(found)) == found
    assert {each.cell for each in found.notes} == {3, 4} and [each.cell for each in found.fix.edits] == [3]


@pytest.mark.parametrize("save", WRITERS[:4])
def test_ci_formats_point_into_the_json(tal, project, save):
    lines = project("n.ipynb", save(CELLS)).read_text(encoding="utf-8").split("\n")
    (result,) = tal("check", "--format", "sarif").json["runs"][0]["results"]
    region = result["locations"][0]["physicalLocation"]["region"]
    line = region["startLine"]
    assert lines[line - 1][region["startColumn"] - 1 : region["endColumn"] - 1] == EXCERPT
    assert result["message"]["text"].startswith("cell 3, line 5: ")
    assert tal("check", "--format", "gitlab").json[0]["location"]["lines"]["begin"] == line
    assert tal("check", "--format", "github").out.startswith(f"::error file=n.ipynb,line={line},")


@pytest.mark.parametrize("save", WRITERS)
def test_a_fix_keeps_every_other_byte(tal, project, save):
    def cells(kernel):
        return [*CELLS[:2], kernel.replace("    x = ", '    tl.static_print("é😀\\t"); x = '), CELLS[3]]

    path = project("n.ipynb", save(cells(KERNEL)))
    piped = tal("check", "--fix", "--unsafe-fixes", "--stdin-filename", "n.ipynb", stdin=path.read_bytes())
    assert tal("check", "--fix", "--unsafe-fixes").status == 0
    assert path.read_bytes() == piped.raw == save(cells(CLEAN.removeprefix(HEADER).rstrip()))


@pytest.mark.parametrize("save", WRITERS)
@pytest.mark.parametrize(
    ("span", "text", "after"),
    [
        ((3, 1, 3, 1), 'z = "中"\n', 'a = 1\nz = "中"\nb = 2'),
        ((4, 1, 4, 1), "z = 0\n", "a = 1\nb = 2\nz = 0"),
        ((2, 5, 3, 5), "", "a = 2"),
        ((3, 5, 5, 5), "", None),
    ],
)
def test_edits_of_several_lines(save, span, text, after):
    changed = edited("n.ipynb", save(["a = 1\nb = 2", "c = 3"]), [Edit(Span(*span), text)])
    texts = changed and [each.replace("\r", "") for each in Notebook(changed.decode()).texts]
    assert texts == (after and [after, "c = 3"])
    assert not changed or "中" in text or changed == save([after, "c = 3"])


@pytest.mark.parametrize(
    "cell",
    [
        "%%time\n" + KERNEL,
        "#@title Sum\n%%capture out\n" + KERNEL,
        "%%writefile kernels.py\n" + KERNEL,
        "files = !ls \\\n  -l\ntl.sum?\n??tl.sum\n" + KERNEL,
        "if True:\n    !echo it's (\n    %env A=1\n" + KERNEL,
        'n = (7\n% 2\n!= 0)\ntext = """\n%%bash\n"""\n' + KERNEL,
        "await ready()\n" + KERNEL,
        "  " + KERNEL.replace("\n", "\n  "),
    ],
)
def test_magics(project, cell):
    (found,) = check(project("n.ipynb", jupyter([SETUP, "pip install x", "%%bash\nls (", "x = = 1", cell, LAUNCH])))
    line = cell.split("\n")[found.span.line - 1]
    assert (found.code, found.cell, line[found.span.column - 1 : found.span.end_column - 1]) == ("TAL101", 5, EXCERPT)


@pytest.mark.parametrize(
    ("cell", "cause"), [(KERNEL.replace("x = ", "x = = "), "syntax error"), ("%%bash\ncat <<E\n" + KERNEL, "`%%bash`")]
)
def test_a_kernel_that_is_not_read_is_reported_and_the_others_are_checked(project, cell, cause):
    wrong, unread = check(project("n.ipynb", jupyter([*CELLS, cell])))
    assert (wrong.code, unread.code, unread.cell) == ("TAL101", "TAL001", 5) and cause in unread.message


def test_a_function_launches_the_kernel_of_its_own_cell(project):
    first = CLEAN + f"def run(x, out):\n    {LAUNCH}"
    second = KERNEL.replace("n, B", "n, scale, B") + "\ndef other(x, out):\n    " + LAUNCH.replace("100", "100, 1")
    assert [(each.code, each.cell) for each in check(project("n.ipynb", jupyter([first, second])))] == [("TAL101", 2)]


def test_a_name_is_undefined_unless_other_code_ran(project):
    kernel = CLEAN.replace("other=0.0", "other=ZERO")
    assert len(check(project("n.ipynb", jupyter([kernel])))) == 1
    assert len(check(project("n.ipynb", jupyter(["%run common.py", kernel])))) == 0


def test_a_notebook_launches_a_kernel_of_the_project(tal, project):
    project("ops.py", SUM)
    project("n.ipynb", jupyter([("markdown", "text"), "from ops import total", LAUNCH]))
    assert "note: n.ipynb:cell 3:1 passes `x.half()`" in tal("check", "ops.py").out


def test_the_cache_follows_the_cells(tal, project):
    for before in ([], [("markdown", "text")]):
        project("n.ipynb", jupyter([*before, *CELLS]))
        assert tal("check", "--format", "json").json[0]["cell"] == 3 + len(before)


GOOD = jupyter(CELLS)
BROKEN = {
    "cut off": GOOD[: GOOD.index(b"tl.store")],
    "merge conflict": GOOD.replace(b' "metadata": {\n', b'<<<<<<< HEAD\n "metadata": {\n'),
    "not valid JSON": GOOD.replace(b'"nbformat": 4,', b'"nbformat": 4'),
    "not valid UTF-8": GOOD.decode().encode("gb18030"),
    "UTF-16": GOOD.decode().encode("utf-16"),
    "format 3": json.dumps({"nbformat": 3, "worksheets": [{"cells": [{"input": SUM}]}]}).encode(),
    "no list of cells": json.dumps([SUM]).encode(),
    "cell 2 is not text": json.dumps({"cells": [{"cell_type": "raw"}, {"cell_type": "code", "src": SUM}]}).encode(),
    "cell 1 has no `cell_type`": json.dumps({"cells": [SUM]}).encode(),
    "nested too deeply": b"[" * 100_000 + json.dumps(SUM).encode(),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_notebook_names_the_cause(tal, project, cause):
    project("n.ipynb", BROKEN[cause])
    for form in ("full", "sarif"):
        ran = tal("check", "--format", form)
        assert ran.status == 1 and "TAL001" in ran.out and cause in ran.out


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"version https://git-lfs.github.com/spec/v1\n", "LFS")])
def test_a_broken_notebook_with_no_kernel_counts_only_when_named(tal, project, data, cause):
    project("n.ipynb", data)
    assert codes() == [] and cause in tal("check", "n.ipynb").out


def test_outputs_do_not_count_towards_the_size_limit(project):
    project("n.ipynb", GOOD.replace(b'"outputs": []', b'"outputs": ["%s"]' % (b"A" * (5 << 20)), 1))
    assert codes() == ["TAL101"]
    project("n.ipynb", jupyter([*CELLS, "#" * (5 << 20)]))
    assert codes() == ["TAL001"]
