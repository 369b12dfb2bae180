"""Files as people save them, very large ones, hostile ones, and runs that end badly."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.command import WRONG, codes
from tests.tools.generated import kernel, long_kernel, many_launches
from triton_ascend_lint import check

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
CHINESE = "# 求和\n" + WRONG.replace("cols", "列").replace("total", "总和")
ORDINARY = {
    "crlf": CHINESE.replace("\n", "\r\n").encode(),
    "cr": CHINESE.replace("\n", "\r").encode(),
    "bom": CHINESE.encode("utf-8-sig"),
    "form feed": ("\f" + CHINESE.replace("\n\n\n", "\n\f\n\n")).encode(),
    "no last newline": CHINESE.rstrip().encode(),
    "gbk": CHINESE.replace("# 求和", "# -*- coding: GBK -*-").encode("gbk"),
    "line separator": CHINESE.replace("求和", "\u2028\x0b\x85").encode(),
    "newer syntax": (CHINESE + "type T[U = int] = list[U]\ndef f[T](a): return f'{a['b']}'\n").encode(),
    "libcst's blind spot": (CHINESE + "(y): int = 1\n").encode(),
}
_DOUBLING = "@triton.jit\ndef h{}(x):\n    return h{}(x) + h{}(x)\n"
EXTREME = {
    "5,000 statements": (long_kernel(5000), "TAL102"),
    "40 flags": (
        kernel(
            "".join(f"    if F{n}:\n        x = x * {n}\n" for n in range(40)),
            "".join(f", F{n}: tl.constexpr" for n in range(40)),
        ),
        "TAL102",
    ),
    "static_range": (kernel("    for i in tl.static_range(1000000):\n        x = x + x\n"), "TAL102"),
    "nested loops": (
        kernel("".join(f"{'    ' * n}for i{n} in range(n):\n" for n in range(1, 16)) + " " * 64 + "x += x\n"),
        "TAL102",
    ),
    "1,000 launches": (many_launches(1000), "TAL101"),
    "2,000 terms": (kernel("    x = " + " + ".join(["x"] * 2000) + "\n"), "TAL102|TAL001"),
    "5,000 parentheses": (kernel("    x = " + "(" * 5000 + "x" + ")" * 5000 + "\n"), "TAL001"),
    "5,000 negations": (kernel("    x = " + "-" * 5000 + "x\n"), "TAL102|TAL001"),
    "5,000 methods": (kernel("    x = x" + ".to(x.dtype)" * 5000 + "\n"), "TAL102|TAL001"),
    "towers": (
        kernel("    a = 9 ** 9 ** 9 ** 9\n    b = 1 << 9 ** 99\n    c = [B] * 10 ** 12\n") + "N = 9 ** 9 ** 9 ** 9\n",
        "TAL102",
    ),
    "squaring": (
        kernel("    a = n + B + 3\n" + "    a = a * a + cols\n" * 200 + "    tl.store(out_ptr + a, 0)\n"),
        "TAL102",
    ),
    "recursion": (kernel("    x = h0(x)\n") + _DOUBLING.format(0, 0, 0), "TAL102|TAL001"),
    "doubling helpers": (
        kernel("    x = h0(x)\n") + "".join(_DOUBLING.format(n, n + 1, n + 1) for n in range(40)),
        "TAL102|TAL001",
    ),
    "NUL": (WRONG + "\0", "TAL001"),
    "huge": (WRONG + "#" * (5 << 20), "TAL001"),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_ordinary_files(project, form):
    (finding,) = check(project("我的 算子/k.py", ORDINARY[form]))
    assert (finding.code, finding.span, finding.kernel) == ("TAL101", (11, 23, 11, 35), "总和")


def test_tabs(project):
    (finding,) = check(project("k.py", WRONG.replace("    ", "\t")))
    assert finding.span == (10, 20, 10, 32)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_an_encoding_that_python_cannot_read_is_named(project, encoding):
    (finding,) = check(project("k.py", CHINESE.encode(encoding)))
    assert finding.code == "TAL001" and encoding.upper() in finding.message


@pytest.mark.parametrize("encoding", ["ascii", "gbk"])
def test_a_terminal_that_lacks_some_characters(tal_process, project, encoding):
    project("算子😀.py", CHINESE)
    ran = tal_process("check", env={"PYTHONIOENCODING": encoding})
    assert ran.returncode == 1 and "TAL101" in ran.stdout.decode(encoding) and b"Traceback" not in ran.stderr


@posix
@pytest.mark.parametrize("form", EXTREME)
def test_extreme_files_end_under_a_memory_cap(tal_process, project, form):
    import resource

    text, expected = EXTREME[form]
    project("extreme.py", text)
    project("other.py", WRONG)
    ran = tal_process(
        "check",
        "--format",
        "json",
        "--jobs",
        "1",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30,) * 2),
    )
    assert ran.returncode == 1, ran.stderr
    found = {(each["path"], each["code"]) for each in json.loads(ran.stdout)}
    assert ("other.py", "TAL101") in found and any(("extreme.py", code) in found for code in expected.split("|"))


def test_a_broken_file_without_kernels_is_left_alone(project):
    project("a.py", "print 'x'\nf[0](1)\n")
    assert codes() == []


@posix
def test_things_that_are_not_files(tal, project):
    project("good.py", WRONG)
    os.mkfifo("k.py")
    os.symlink(".", "loop")
    os.symlink("self.py", "self.py")
    assert codes() == ["TAL101"]
    for name in ("k.py", "self.py"):
        ran = tal("check", name, "good.py")
        assert ran.status == 2 and f"{name}: " in ran.err and "TAL101" in ran.out


def test_a_file_that_vanishes(project):
    project("a.py", WRONG)
    second = project("b.py", WRONG)
    assert len(check(".", progress=lambda done, total: second.unlink(missing_ok=True))) == 2


def started(project, **options):
    for number in range(12):
        project(f"k{number}.py", long_kernel(200) + "#" * 20_000)
    command = [sys.executable, "-m", "triton_ascend_lint", "check", "--no-cache", "--jobs", "2"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True, **options)


@posix
def test_a_closed_pipe(project):
    project("k.py", long_kernel(1500))
    process = subprocess.Popen(
        [sys.executable, "-m", "triton_ascend_lint", "check"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert process.stderr.read() == b"" and process.wait() == 141


@pytest.mark.skipif(not shutil.which("pgrep"), reason="needs pgrep")
@pytest.mark.parametrize(("event", "status", "words"), [("interrupt", 130, b"interrupted"), ("kill", 2, b"worker")])
def test_ctrl_c_and_a_dead_worker(project, event, status, words):
    process, workers = started(project, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)), []
    while len(workers) < 2:
        assert process.poll() is None
        listed = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout
        workers = list(map(int, listed.split()))
    if event == "kill":
        os.kill(workers[-1], signal.SIGKILL)
    else:
        os.killpg(process.pid, signal.SIGINT)
    # The pipes close only when every process that holds them has ended.
    _, errors = process.communicate(timeout=60)
    assert process.returncode == status and words in errors and b"Traceback" not in errors
