"""What `tal compile` would ask of the compiler. None of this needs one."""

import ast
import os
import subprocess
import sys

from tests.marked import HEADER
from triton_ascend_lint.compile.fitting import fitted
from triton_ascend_lint.compile.ir import reached_the_end
from triton_ascend_lint.compile.request import Answer, shown
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.run.runner import Run

ROWS = """@triton.jit
def rows(x_ptr, bias_ptr, row_stride, col_stride, n, HAS_BIAS: tl.constexpr, D: tl.constexpr, HALF: tl.constexpr):
    at = tl.arange(0, D)
    x = tl.load(x_ptr + tl.program_id(0) * row_stride + at * col_stride)
    if HAS_BIAS:
        x += tl.load(bias_ptr + at)
    tl.store(x_ptr + tl.arange(0, HALF), tl.sum(x.to(tl.float32)))
"""


def plans(project, text, **overrides):
    project("k.py", HEADER + text)
    result = Run(Configs(Overrides(task="compile", **overrides)), {}).check(["k.py"], False, 1, None)
    assert not result.faults
    return result.by_file[result.files[0]].plans


def constants(attempt):
    return {name: shown(each) for name, each in attempt["constants"].items()}


def test_guesses_agree_with_each_other_and_with_the_host(project):
    host = """def run(x, bias):
    d = x.shape[1]
    assert d in (96, 192)
    rows[(8,)](x, bias, x.stride(0), x.stride(1), 1, bias is not None, d, d // 2)
"""
    ((case,),) = (each["cases"] for each in plans(project, ROWS + host))
    for each in map(constants, case["attempts"]):
        assert each["D"] in (96, 192) and each["HALF"] * 2 == each["D"] and each["HAS_BIAS"] == ("bias_ptr" not in each)
        assert each["col_stride"] == each["n"] == 1 and "row_stride" not in each
    assert {each["HAS_BIAS"] for each in map(constants, case["attempts"])} == {True, False}
    assert set(case["attempts"][0]["guessed"]) == {"x_ptr", "bias_ptr", "col_stride", "HAS_BIAS", "D", "HALF"}


def test_what_is_pinned_is_no_guess(project):
    host = "def run(x, d):\n    rows[(8,)](x, None, 9, 1, 9, False, d, 32)\n"
    for size in ("d=512", "d<=512", "D=512"):
        (plan,) = plans(project, ROWS + host, size=size, dtype="x_ptr=BF16")
        (attempt,) = plan["cases"][0]["attempts"]
        assert (attempt["guessed"], attempt["signature"]["x_ptr"], constants(attempt)["D"]) == ([], "*bf16", 512)


def test_each_autotune_config_is_a_case(project):
    tuner = "@triton.autotune([triton.Config({'D': d, 'multibuffer': d < 99}) for d in (64, 128)], key=[])\n"
    (plan,) = plans(project, tuner + ROWS + "def run(x):\n    rows[(8,)](x, x, 9, 1, 9, True, HALF=8)\n")
    firsts = [each["attempts"][0] for each in plan["cases"]]
    assert [(constants(each)["D"], each["options"]) for each in firsts] == [
        (64, {"multibuffer": True}),
        (128, {"multibuffer": False}),
    ]


def test_lifting_keeps_lines_and_nothing_that_would_run(project):
    project("lib.py", HEADER + "SCALE = tl.constexpr(2.0)\n@triton.jit\ndef twice(x, by=SCALE): return x * by\n")
    text = """import lib
def make():
    @explode()
    @triton.jit
    def k(
        p: explode(),
        B: tl.constexpr = explode(),
    ):
        tl.store(p, lib.twice(tl.load(p)) + lib.SCALE)
"""
    (plan,) = plans(project, text)
    kernel, helper = plan["functions"]
    assert "explode" not in kernel["text"] and helper["path"].endswith("lib.py")
    assert kernel["line"] + ast.parse(kernel["text"]).body[0].body[0].lineno - 1 == 14
    module = plan["cases"][0]["attempts"][0]["globals"][0]["lib"]["module"]
    assert module["SCALE"] == {"literal": 2.0} and module["twice"]["function"] == 1


def test_a_kernel_that_cannot_be_lifted_says_why(project):
    (plan,) = plans(project, "from vendor import magic\n@triton.jit\ndef k(p):\n    tl.store(p, magic(1))\n")
    assert not plan["cases"] and "`magic`" in plan["skipped"]


def test_fitting_shrinks_what_is_stepped_and_grows_it_again():
    def ask(sizes):
        return Answer() if sizes["ROWS"] * sizes["D"] <= 4096 else Answer("backend", is_too_large=True)

    for rows in (3000, 4):
        sizes = {"ROWS": rows, "D": 512}
        assert fitted(sizes, ["ROWS"], ask(sizes), ask, grow=True) == {"ROWS": 8, "D": 512}
    assert fitted({"ROWS": 8}, [], Answer("frontend"), ask, grow=True) is None
    idle = {"ROWS": 8, "D": 512, "UNUSED": 2}
    assert fitted(idle, [], Answer(), ask, grow=True) == idle


def test_a_failed_last_pass_is_no_success():
    heading = "// -----// IR Dump After ConvertHIVMToStandard {}(convert-hivm-to-std) //----- //\nmodule {{}}\n"
    assert reached_the_end(heading.format("")) and not reached_the_end(heading.format("Failed "))


def test_no_other_command_starts_the_configs_program(tal, project):
    program = project("python", '#!/bin/sh\ntouch "$0.ran"\n')
    program.chmod(0o755)
    project("tal.toml", 'compiler-python = "./python"\n')
    project("k.py", HEADER + ROWS)
    for command in (["check"], ["status"], ["inspect", "k.py"], ["init"]):
        tal(*command)
    assert not program.with_suffix(".ran").exists()
    ran = tal("compile")
    assert program.with_suffix(".ran").exists() and ran.status == 2 and "pip install triton-ascend" in ran.err


def test_two_tensors_with_one_layout_are_both_contiguous(project):
    text = """@triton.jit
def copy(a_ptr, b_ptr, a_step, b_step):
    at = tl.arange(0, 64)
    tl.store(b_ptr + at * b_step, tl.load(a_ptr + at * a_step))
def run(a, b):
    copy[(1,)](a, b, a.stride(0), a.stride(0))
"""
    (plan,) = plans(project, text)
    assert constants(plan["cases"][0]["attempts"][0]) == {"a_step": 1, "b_step": 1}


def test_a_number_by_default_is_a_pointer_only_where_it_is_loaded(project):
    text = """@triton.jit
def scaled(out_ptr, BY_TENSOR: tl.constexpr, scale=1.0):
    if BY_TENSOR:
        scale = tl.load(scale)
    tl.store(out_ptr, tl.load(out_ptr) / scale)
def run(out, count, weight):
    scaled[(1,)](out, False, scale=count)
    scaled[(1,)](out, True, scale=weight)
"""
    (plan,) = plans(project, text)
    assert [each["attempts"][0]["signature"]["scale"][0] == "*" for each in plan["cases"]] == [False, True]


def test_what_is_copied_into_integers_or_used_as_an_address_is_an_integer(project):
    text = """@triton.jit
def pick(out_ptr, first_ptr, second_ptr, table_ptr, n):
    if n > 0:
        chosen = tl.load(first_ptr)
    else:
        chosen = tl.load(second_ptr)
    tl.store(out_ptr, chosen)
    tl.store(tl.load(table_ptr).to(tl.pointer_type(tl.float32)), 0.0)
def run(a, b, table, n):
    pick[(1,)](torch.empty(1, dtype=torch.int32), a, b, table, n)
"""
    (plan,) = plans(project, text)
    signature = plan["cases"][0]["attempts"][0]["signature"]
    assert [signature[each] for each in ("first_ptr", "second_ptr", "table_ptr")] == ["*i32", "*i32", "*i64"]


def test_guesses_are_the_same_in_every_run(project):
    text = """@triton.jit
def fill(out_ptr, A: tl.constexpr, B: tl.constexpr, C: tl.constexpr):
    tl.store(out_ptr + tl.arange(0, C), A + B)
def run(x):
    a, b, c = x.shape
    assert a > 100 or b > 100 or c > 2000
    fill[(1,)](x, a, b, c)
"""
    project("k.py", HEADER + text)
    script = """from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.run.runner import Run
(file,) = Run(Configs(Overrides(task="compile")), {}).check(["k.py"], False, 1, None).by_file.values()
print(file.plans)
"""
    seeds = ({**os.environ, "PYTHONHASHSEED": str(each)} for each in range(4))
    assert len({subprocess.check_output([sys.executable, "-c", script], env=each) for each in seeds}) == 1
