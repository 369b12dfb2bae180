"""A launch signature is plain data, and a trace keeps nothing of the host's analysis alive."""

import ast
import gc
import os
import pickle
import subprocess
import sys

from tests.marked import HEADER
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.host.program import Program
from triton_ascend_lint.run.analyse import analyse
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.syntax.scope import Scope

KERNEL = """
@triton.jit
def twice(x):
    return x * 2


@triton.heuristics({"EVEN": lambda args: args["n"] % args["B"] == 0})
@triton.autotune([triton.Config({"B": 64}), triton.Config({"B": 128})], key=["n"])
@triton.jit
def k(x_ptr, out_ptr, n, scale, B: tl.constexpr, EVEN: tl.constexpr, F: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, F(tl.load(x_ptr + at, mask=at < n)), mask=at < n)
"""
WRAPPER = """
def run(x, options):
    rows, n = x.shape
    assert n != rows and min(n, rows) <= 4096
    out = torch.empty((rows, n), dtype=torch.float16)
    k[lambda meta: (rows * triton.cdiv(n, meta["B"]),)](x, out, n, options.scale(), F=twice, num_warps=4)
"""


def checked(project, text):
    run = Run(Configs(Overrides(isolated=True)), {})
    job = run.job(str(project("k.py", HEADER + text)))
    return analyse(job, run.project(job.root))[0]


def reachable(root):
    seen, pending = {id(root): root}, [root]
    while pending:
        for each in gc.get_referents(pending.pop()):
            if id(each) not in seen and not isinstance(each, (type, type(ast), type(checked))):
                seen[id(each)] = each
                pending.append(each)
    return list(seen.values())


def test_it_holds_no_syntax_and_prints_what_it_holds(project):
    (launch,) = checked(project, KERNEL + WRAPPER).launches
    assert not [each for each in reachable(launch) if isinstance(each, (ast.AST, Scope, Program))]
    assert all(each in repr(launch) for each in ("fp16", "x.shape[1]", "num_warps", "twice", "k.py:"))


def test_it_stays_equal_when_code_moves_and_only_then(project):
    (before,) = checked(project, KERNEL + WRAPPER).launches
    (moved,) = checked(project, "# A comment.\ndef other():\n    pass\n" + WRAPPER + KERNEL).launches
    (changed,) = checked(project, KERNEL + WRAPPER.replace("4096", "8192")).launches
    assert before == moved and hash(before) == hash(moved) and before.site.line != moved.site.line
    assert before != changed


def test_it_stays_true_in_another_process(project):
    (launch,) = checked(project, KERNEL + WRAPPER).launches
    assert pickle.loads(pickle.dumps(launch)) == launch
    script = (
        "import pickle, sys\nfrom triton_ascend_lint.symbolic import arithmetic, conditions\n"
        "launch = pickle.load(sys.stdin.buffer)\nrows, n = launch.arguments['out_ptr'].value.shape\n"
        "print(launch.facts.bounds(arithmetic.apply('minimum', rows, n)), "
        "launch.facts.decide(conditions.equal(rows, n)))"
    )
    for seed in "123":
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        ran = subprocess.run(
            [sys.executable, "-c", script], input=pickle.dumps(launch), capture_output=True, env=environment
        )
        assert ran.stdout.strip() == b"(1, 4096) False", ran.stderr


def test_the_program_is_freed_without_the_collector_while_traces_live(project):
    gc.collect()
    gc.disable()
    try:
        traces = checked(project, KERNEL + WRAPPER).traces
        assert traces and not [each for each in gc.get_objects() if type(each) is Program]
    finally:
        gc.enable()
