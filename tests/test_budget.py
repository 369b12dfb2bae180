"""Every budget that cuts an analysis short says so, and bounds the work."""

import ast

import pytest

from tests.command import WRONG
from tests.marked import HEADER, check_text
from tests.tools.generated import kernel, long_kernel, many_launches
from triton_ascend_lint import budget, check
from triton_ascend_lint.run import analyse, judging

SUM = kernel("").removeprefix(HEADER)
LAUNCH = "    k[(1,)](x, x, 1, 64)\n"


def chain(template, count):
    return "".join(template.format(n, n + 1) for n in range(count))


PAST = {
    "HELPER_DEPTH": kernel("    x = h0(x)\n") + chain("@triton.jit\ndef h{}(x):\n    return h{}(x)\n", 30),
    "LAUNCHES": many_launches(40),
    "HOST_DEPTH": SUM + chain("def f{}(x):\n    return f{}(x)\n", 20) + "def run(x):\n    x = f0(x)\n" + LAUNCH,
    "CALLER_DEPTH": SUM + "def f0(x):\n" + LAUNCH + chain("def f{1}(x):\n    f{0}(x)\n", 20),
    "ENTRIES": SUM + "def f(x, n):\n    k[(1,)](x, x, 1, 64)\n" + chain("def g{0}(x):\n    f(x, {1})\n", 40),
    "KERNEL_ALIASES": SUM + "a0 = k\n" + chain("a{1} = a{0}\n", 40),
    "HOST_ITEMS": SUM + "def run(x):\n    x = (x, x)\n" + "    x = (x, x)\n" * 12 + LAUNCH,
    "LOOP_PASSES": kernel(
        chain("    v{0} = 0\n", 13) + "    v12 = 0.5\n    for _ in range(n):\n" + chain("        v{} = v{}\n", 12)
    ),
    "PADS": kernel(chain("    x += tl.load(x_ptr + cols, mask=cols < n, care_padding=False)  # {}\n", 40)),
    "CONDITIONS": kernel(chain("    if n == {}:\n        return\n", 120)),
    "TUPLE_ITEMS": kernel("    t = (x,) * 300\n"),
}


@pytest.mark.parametrize("name", PAST)
def test_a_cut_is_reported_once_and_named(name, tmp_path):
    (finding,) = [each for each in check_text(PAST[name].removeprefix(HEADER), tmp_path) if each.code == "TAL003"]
    assert finding.kernel == "k" and getattr(budget, name).unit in finding.message


@pytest.mark.parametrize(
    ("name", "size", "text"),
    [
        ("HOST_CALLS", 3, SUM + chain("def f{}(x):\n" + LAUNCH, 5)),
        ("HOST_STEPS", 0, SUM + "def f(x):\n" + LAUNCH + "\n\ndef g(x):\n    f(x)\n\n\ndef h(x):\n    f(x)\n"),
        ("ALL_STEPS", 20, many_launches(5)),
        ("STEPS", 50, long_kernel(100)),
        ("QUERIES", 5, long_kernel(100)),
    ],
    ids=lambda each: each if str(each).isupper() else "",
)
def test_a_budget_too_large_to_reach_in_a_test(name, size, text, tmp_path, monkeypatch):
    monkeypatch.setattr(budget, name, getattr(budget, name)._replace(size=size))
    (finding,) = [each for each in check_text(text.removeprefix(HEADER), tmp_path) if each.code == "TAL003"]
    assert f"{size} {getattr(budget, name).unit}" in finding.message


def test_a_rule_that_runs_out_on_one_kernel_still_checks_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "QUERIES", budget.QUERIES._replace(size=60))
    text = long_kernel(400).removeprefix(HEADER) + WRONG.removeprefix(HEADER)
    found = {(each.kernel, each.code) for each in check_text(text, tmp_path)}
    assert {("k", "TAL003"), ("total", "TAL101")} <= found and ("total", "TAL003") not in found


@pytest.mark.parametrize(("module", "function"), [(ast, "parse"), (analyse, "follow_padding"), (judging, "collect")])
def test_running_out_of_memory_is_a_fault_and_is_not_cached(project, monkeypatch, module, function):
    def out_of_memory(*arguments):
        raise MemoryError

    project("k.py", WRONG + f"# {function}\n")
    with monkeypatch.context() as patch:
        patch.setattr(module, function, out_of_memory)
        result = check("k.py", cache=True)
    assert not result.findings and "out of memory" in result.faults[0]
    assert [each.code for each in check("k.py", cache=True)] == ["TAL101"]
