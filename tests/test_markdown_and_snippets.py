"""Python blocks of Markdown, snippets without imports, and kernels that must not pass unread."""

import textwrap

import pytest

from tests.command import CLEAN, LAUNCH, SUM, WRONG, codes
from tests.marked import HEADER
from tests.notebooks import jupyter

SNIPPET = WRONG.removeprefix(HEADER)


def fenced(code, language="python"):
    return f"```{language}\n{code}```\n"


PAGES = {
    "plain": lambda code: "# 求和\n\n" + fenced(code),
    "no language": lambda code: fenced(code, ""),
    "wrong language": lambda code: fenced(code, "bash"),
    "tildes": lambda code: f'~~~py title="k.py"\n{code}~~~',
    "list": lambda code: "1. Write it:\n\n" + textwrap.indent(fenced(code), "   "),
    "quote": lambda code: textwrap.indent(fenced(code), "> ", lambda _: True),
    "admonition": lambda code: "!!! note\n" + textwrap.indent(fenced(code), "    "),
    "details": lambda code: f"<details>\n{fenced(code)}</details>\n",
    "windows": lambda code: "\ufeff" + fenced(code).replace("\n", "\r\n"),
    "among others": lambda code: fenced("def f(...):\n") + fenced(f"@triton.jit\n-{SUM}", "diff") + fenced(code),
}


@pytest.mark.parametrize("form", PAGES)
def test_a_block_is_found_placed_and_fixed(tal, project, form):
    path = project("page.md", PAGES[form](SNIPPET))
    (found,) = tal("check", path, "--format", "json").json
    line = path.read_text(encoding="utf-8").split("\n")[found["line"] - 1]
    assert found["code"] == "TAL101" and "cell" not in found
    assert line[found["column"] - 1 : found["end_column"] - 1] == "tl.sum(x, 0)"
    assert tal("check", path, "--fix", "--unsafe-fixes").status == 0
    assert path.read_bytes() == PAGES[form](CLEAN.removeprefix(HEADER) + LAUNCH).encode()


def test_a_launch_in_a_later_block_counts_and_an_excerpt_may_leave_names_out(project):
    project("page.md", fenced(SUM.replace("other=0.0", "other=ZERO")) + "Then:\n" + fenced(LAUNCH, "{python}"))
    assert codes("page.md") == ["TAL101"]


@pytest.mark.parametrize(("include", "expected"), [("", []), ('"docs/**"', []), ('"docs/**/*.md"', ["TAL101"])])
def test_in_a_folder_markdown_must_be_included_as_such(project, include, expected):
    project("tal.toml", f"include = [{include}]")
    project("docs/page.md", fenced(SNIPPET))
    assert codes() == expected


@pytest.mark.parametrize(
    "head",
    [
        "",
        "import torch\n",
        "import triton.language as tl\n",
        'import torch\ntriton = pytest.importorskip("triton")\ntl = triton.language\n',
        "import torch\ntriton = tl = None\n",
    ],
)
def test_a_snippet_means_the_usual(tal, head):
    launch = SNIPPET.replace("x.half()", "torch.empty(100, dtype=torch.float16)")
    assert codes("-", stdin=(head + launch).encode()) == ["TAL101"]


def test_a_file_that_imports_triton_must_import_tl(tal):
    ran = tal("check", "-", stdin=b"import triton\n" + SNIPPET.encode())
    assert ran.status == 1 and "`tl`" in ran.out


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("page.md", "Text\n\n" + textwrap.indent(SNIPPET, "    "), "no cell or fenced block"),
        ("page.md", fenced(SNIPPET.replace("B: tl.constexpr", "...")), "syntax error"),
        ("page.md", fenced("# 求和\n" + SNIPPET).encode("gbk"), "not valid UTF-8"),
        ("page.rst", ".. code:: python\n\n" + textwrap.indent(SNIPPET, "   "), "syntax error"),
        ("n.ipynb", jupyter([("raw", SNIPPET)]), "no cell or fenced block"),
        ("n.ipynb.bak", jupyter([SNIPPET]), "must end in `.ipynb`"),
    ],
    ids=range(6),
)
def test_a_named_file_never_passes_unread(tal, project, name, content, cause):
    ran = tal("check", project(name, content))
    assert ran.status == 1 and "TAL001" in ran.out and cause in ran.out


def test_a_kernel_in_a_string_is_mentioned(tal, project):
    project("generator.py", f'TEMPLATE = """\n{SNIPPET}"""\n')
    assert "generator.py has a kernel inside a string" in tal("check", "generator.py").err
