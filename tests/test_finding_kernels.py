"""A kernel is found however it is spelt, and text that only looks like one is not."""

import ast

import pytest

from tests.marked import FIXTURES
from triton_ascend_lint import check
from triton_ascend_lint.syntax.module import load_module
from triton_ascend_lint.syntax.parse import _with_libcst

STANDARD = "import triton\nimport triton.language as tl\n"
BODY = "def k(p): tl.store(p, tl.sum(tl.load(p + tl.arange(0, 8)).to(tl.float16), 0))\n"
FOUND = {
    "arguments": STANDARD + "@triton.jit(do_not_specialize=['n'])\n" + BODY,
    "alias": "import triton as t\nfrom triton import language as tl\n@t.jit\n" + BODY,
    "bare": "from triton import jit as compiled, language as tl\n@compiled\n" + BODY,
    "runtime": "import triton.language as tl\nfrom triton.runtime.jit import jit\n@jit\n" + BODY,
    "assigned": STANDARD + "fast = triton.jit\n@fast\n" + BODY,
    "partial": STANDARD + "import functools\nfast = functools.partial(triton.jit, debug=True)\n@fast\n" + BODY,
    "stacked": STANDARD
    + "@entry()\n@triton.autotune(configs=get(), key=[])\n@triton.heuristics({})\n@triton.jit\n"
    + BODY,
    "if": STANDARD + "if available():\n  @triton.jit\n  " + BODY,
    "try": "try:\n  import triton\n  import triton.language as tl\n"
    "except ImportError:\n  triton = tl = None\n@triton.jit\n" + BODY,
    "class": STANDARD + "class Op:\n  @staticmethod\n  @triton.jit\n  " + BODY,
    "function": "def make():\n  import triton\n  import triton.language as tl\n  @triton.jit\n  "
    + BODY
    + "  return k\n",
    "called": STANDARD + BODY + "kernel = triton.jit(k)\n",
    "called with options": STANDARD + BODY + "kernel = triton.jit(debug=True)(k)\n",
    "called with a keyword": STANDARD + BODY + "kernel = triton.jit(k, debug=True)\n",
    "re-exported": "from absent.utils import tl, triton\n@triton.jit\n" + BODY,
    "re-exported and renamed": "from absent.utils import tl as lang, triton as t\n@t.jit\n"
    + BODY.replace("tl.", "lang."),
    "dotted": "import triton\n@triton.jit\n" + BODY.replace("tl.", "triton.language."),
    "star": "import triton\nfrom triton.language import *\n@triton.jit\n" + BODY.replace("tl.", ""),
    "module aliases": STANDARD
    + "total = tl.sum\nHALF: tl.constexpr = tl.constexpr(tl.float16)\n@triton.jit\n"
    + BODY.replace("tl.sum", "total").replace("tl.float16", "HALF"),
}
NOT_FOUND = {
    "string": STANDARD + f'CODE = """\n@triton.jit\n{BODY}"""\n',
    "comment": STANDARD + "# @triton.jit\n" + BODY,
    "numba": STANDARD + "from numba import jit\n@jit\n" + BODY,
    "torch": STANDARD + "import torch\n@torch.jit.script\n" + BODY,
}


@pytest.mark.parametrize("form", FOUND)
def test_found(project, form):
    assert [each.code for each in check(project("k.py", FOUND[form]), select="TAL101")] == ["TAL101"]


@pytest.mark.parametrize("form", NOT_FOUND)
def test_not_found(project, form):
    result = check(project("k.py", NOT_FOUND[form]))
    assert (result.kernels, result.findings) == (0, [])


def test_a_name_that_is_defined_twice(project):
    assert len(check(project("k.py", STANDARD + ("@triton.jit\n" + BODY) * 2), select="TAL101")) == 2


@pytest.mark.parametrize("path", sorted((FIXTURES / "guide").glob("*.py")), ids=lambda path: path.name)
def test_libcst_and_ast_agree_on_trees_and_positions(path):
    module = load_module(str(path), path.read_bytes())
    lowered = _with_libcst(module.source.text, first_line=1)
    assert [ast.unparse(each) for each in lowered] == [ast.unparse(each) for each in module.tree.body]
    for ours, theirs in zip(ast.walk(ast.Module(lowered, [])), ast.walk(module.tree), strict=True):
        assert not isinstance(theirs, ast.expr) or module.source.span(ours) == module.source.span(theirs)
