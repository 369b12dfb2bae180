"""`tal compile` with the real compiler. `TAL_COMPILER_PYTHON` names its Python; without that these are skipped."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.marked import HEADER
from triton_ascend_lint.compile.request import Answer

PYTHON = os.environ.get("TAL_COMPILER_PYTHON", "")
pytestmark = pytest.mark.skipif(not PYTHON, reason="no compiler is installed")

COPY = """@triton.jit
def copy(src, dst, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(dst + at, {value})


def run(x, y):
    copy[(1,)](x.float(), y.float(), {size})
"""
CRASH = """@triton.jit
def walk(src, n):
    row = 0
    while row < n:
        if n > 0:
            at = src + row
            if n > 3:
                v = tl.load(at)
            v = tl.load(at)
        else:
            at = src + row
            v = tl.load(at)
        tl.store(src + row, v)
        row += 1
"""
ENDLESS = "@triton.jit\ndef spin(p):\n    for i in tl.static_range(10**9):\n        tl.debug_barrier()\n"


def copy(size=256, value="tl.load(src + at)"):
    return COPY.format(size=size, value=value)


@pytest.fixture
def compiled(tal, project):
    def run(text, *flags):
        project("k.py", HEADER + text)
        ran = tal("compile", "k.py", "--python", PYTHON, "--format", "json", *flags)
        assert ran.status == any(each["status"] == "failed" for each in ran.json), ran.err
        return ran.json

    return run


def test_a_success_gives_the_ub_in_use_and_runs_nothing_of_the_file(compiled):
    (item,) = compiled(copy(49152) + "open('ran', 'w')\n")
    assert (item["status"], item["ub_bytes"], item["guessed"], item["release"]) == ("ok", 196608, [], "3.2.0")
    assert (item["signature"], item["constants"]) == ({"src": "*fp32", "dst": "*fp32"}, {"B": 49152})
    assert not Path("ran").exists()


def test_a_front_end_error_is_at_the_users_line(compiled, tal, project):
    project("lib.py", HEADER + "@triton.jit\ndef root(x, by=2):\n\n    return tl.sqrt(x * by)\n")
    (item,) = compiled("from lib import root\n" + copy(value="root(at)"))
    assert (item["stage"], item["error_line"]) == ("frontend", 10) and "int32" in item["message"]
    assert "lib.py:9: " in tal("compile", "k.py", "--python", PYTHON).out


def test_an_overflow_and_the_size_that_fits(compiled):
    (item,) = compiled(copy(65536), "--fit")
    assert (item["stage"], item["ub_bytes"], item["fits"]) == ("backend", 262144, {"B": 32768})
    assert compiled(copy(65536), "--size", "B=32768")[0]["status"] == "ok"


def test_a_crash_is_a_result(compiled):
    crashed, copied = compiled(CRASH + copy(), "--jobs", "1")
    assert "crashed" in crashed["message"] and "guessed" in crashed["message"] and copied["status"] == "ok"


def test_slow_lines_and_lost_masks(compiled):
    value = "(\n        tl.load(src + at % 7)\n        + tl.load(src + at, mask=at != 3, other=0.0))"
    assert compiled(copy(value=value))[0]["slow"] == [
        {"line": 10, "kind": "lane-by-lane-access"},
        {"line": 11, "kind": "dropped-mask"},
    ]


def test_a_global_must_be_a_constexpr_as_it_must_on_the_device(compiled):
    answers = [
        compiled(f"{line}\n" + copy(value="K"))[0]["status"]
        for line in ("K = 2", "K = tl.constexpr(2)", "K: tl.constexpr = 2")
    ]
    assert answers == ["failed", "ok", "ok"]


def test_configs_that_never_compile_are_named(tal, project):
    tuner = "@triton.autotune([triton.Config({'B': each}) for each in (1024, 65536)], key=[])\n"
    project("k.py", HEADER + tuner + copy(""))
    assert "the autotuner skips: B=65536\n" in tal("compile", "--python", PYTHON, "--fit").out


def test_an_answer_is_cached(compiled, monkeypatch):
    first = compiled(copy())
    monkeypatch.setattr("triton_ascend_lint.compile.compiler.Compiler.answer", None)
    assert compiled(copy()) == first


def test_time_runs_out_for_one_kernel_only_and_is_remembered_for_that_limit(compiled, monkeypatch):
    flags = ("--jobs", "1", "--dtype", "p=fp32", "--timeout")
    spun, copied = compiled(ENDLESS + copy(), *flags, "8")
    assert "more than 8 s" in spun["message"] and copied["status"] == "ok"
    monkeypatch.setattr("triton_ascend_lint.compile.compiler.Compiler.answer", lambda *_: Answer())
    assert compiled(ENDLESS + copy(), *flags, "8") == [spun, copied]
    assert compiled(ENDLESS + copy(), *flags, "9")[0]["status"] == "ok"


def test_tals_own_words_are_translated_also_from_the_cache(tal, project):
    project("k.py", HEADER + copy(65536))
    first, again = (tal("compile", "k.py", "--python", PYTHON, "--language", "zh").out for _ in range(2))
    assert "需要 262144 字节" in first and "需要 262144 字节" in again


def working_in(folder):
    return [each for each in Path("/proc").glob("[0-9]*/cwd") if str(folder) in os.path.realpath(each)]


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind(project, tmp_path, how):
    project("k.py", HEADER + ENDLESS)
    scratch = project("scratch/keep", "").parent
    command = [sys.executable, "-m", "triton_ascend_lint", "compile", "--python", PYTHON]

    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}, preexec_fn=heed_ctrl_c) as process:
        until(lambda: list(scratch.rglob("tal_0.py")))
        assert working_in(scratch)
        process.send_signal(how)
    until(lambda: not working_in(scratch))
    assert how == signal.SIGKILL or (process.returncode, os.listdir(scratch)) == (130, ["keep"])
