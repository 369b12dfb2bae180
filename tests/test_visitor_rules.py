"""Rules that are libcst visitors: what they see, what they can ask, and their fixes."""

import importlib
from pathlib import Path

import libcst as cst
import pytest

from tests.marked import HEADER
from triton_ascend_lint import check
from triton_ascend_lint.lint import registry
from triton_ascend_lint.plugin import KernelVisitor, rule

KERNEL = """
def host(x):
    return x / 2.0


if True:
    @triton.jit
    def 缩放(x_ptr, n, B: tl.constexpr):
        x = tl.load(x_ptr + tl.arange(0, B))
        for _ in range(n):
            tl.store(x_ptr, tl.sum(((x.to(tl.float32)) / 4.0) * 3, 0) + tl.max(x / 3.0 + 1, 0) + n / 2.0)
"""


@pytest.fixture
def install(monkeypatch):
    def add(*rules):
        known = registry.load()
        monkeypatch.setattr(registry, "load", lambda: known._replace(rules=[*known.rules, *rules]))

    return add


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "examples" / "plugin")
    return importlib.import_module("tal_example_visitor").DivisionByLiteral


def test_the_example_reports_by_inferred_type_and_fixes(install, example, project, tal):
    install(example)
    path = project("k.py", (HEADER + KERNEL).replace("\n", "\r\n"))
    assert [(each.kernel, each.fix.safe) for each in check(path, select="EX102")] == [("缩放", True), ("缩放", False)]
    tal("check", "--no-cache", "--select", "EX102", "--fix")
    assert path.read_bytes() == (HEADER + KERNEL.replace("/ 4.0", "* 0.25")).replace("\n", "\r\n").encode()


def test_a_comment_suppresses_it(install, example, project):
    install(example)
    assert not check(
        project("k.py", HEADER + KERNEL.replace("n / 2.0)", "n / 2.0)  # tal: ignore[EX102]")), select="EX"
    )


def test_it_sees_what_a_plain_visitor_sees(install, project):
    def log(base):
        class Log(base):
            def on_visit(self, node):
                seen.append(type(node).__name__)
                return not isinstance(node, cst.Call)

            def on_leave(self, node):
                seen.append("/" + type(node).__name__)

        return Log

    text = "@triton.jit\ndef k(p, n=1):\n    if n > 0: x = f(n)\n"
    text += "    elif n:\n        pass  # why\n    else:\n        x = [n]\n"
    seen = []
    cst.parse_module(text).body[0].visit(log(cst.CSTVisitor)())
    plain, seen = seen, []
    install(rule("EX1", "log", "hint")(log(KernelVisitor)))
    assert not check(project("k.py", HEADER + text), select="EX1").faults and seen == plain


def test_a_visitor_that_raises_does_not_stop_the_others(install, example, project):
    @rule("EX1", "failing", "error")
    class Failing(KernelVisitor):
        def visit_Name(self, node):
            raise KeyError("oops")

    install(Failing, example)
    result = check(project("k.py", HEADER + KERNEL), select="EX")
    assert len(result.findings) == 2 and len(result.faults) == 1 and "EX1" in result.faults[0]


def test_a_kernel_too_deep_for_libcst_does_not_look_clean(install, example, project):
    install(example)
    text = HEADER + KERNEL.replace("n / 2.0", "(" * 40 + "n" + ")" * 40)
    assert [each.code for each in check(project("k.py", text), select="EX,TAL003")] == ["TAL003"]
