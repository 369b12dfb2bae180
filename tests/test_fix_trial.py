"""A fix is safe only if it does no harm, and one that fails loses no other."""

import ast
import itertools
import os
import re
import shutil
from pathlib import Path

import pytest

from tests.command import codes
from tests.marked import FIXTURES, HEADER, check_text
from tests.tools import harm
from tests.tools.compiler import analysed, request, started
from tests.tools.fix_kernels import generated
from triton_ascend_lint import CheckResult, Edit, Finding, Fix, Severity, Span, check
from triton_ascend_lint.fixes.applying import fix_files
from triton_ascend_lint.lint.findings import FileResult

FIX = ("check", "--fix", "--release", "3.2.0")
needs_compiler = pytest.mark.skipif(not os.environ.get("TAL_COMPILER_PYTHON"), reason="it needs the compiler")
#: For each of `fixtures/fixes`, the lines that `--fix` writes.
WRITTEN = {
    "chain1.py": ["if ((0 <= n) & (n < 9) and A) and C:"],
    "checksum.py": [],
    "dead_rt.py": ["tl.store(s_ptr + tl.arange(0, B), tl.sum(x.to(tl.float32) * x, 1))"],
    "kahan.py": ["tl.store(n_ptr, tl.sum(g.to(tl.float32) * g, 0))"],
    "mask_none.py": ["x = tl.load(x_ptr + at, mask=None if EVEN else at < n).to(tl.float32)"],
    "pad_div.py": [
        "x = tl.load(x_ptr + at, mask=at < n, care_padding=False, other=0.0).to(tl.float32)",
        "s = tl.load(s_ptr + at, mask=at < n, care_padding=False, other=1.0).to(tl.float32)",
    ],
    "shared_helper/common.py": [],
    "ub_fixed.py": [],
}


@pytest.fixture
def cases(project):
    shutil.copytree(FIXTURES / "fixes", "cases")
    return Path("cases")


@pytest.mark.parametrize("name", WRITTEN)
def test_what_is_written(tal, cases, name):
    before = (cases / name).read_text().split("\n")
    assert tal(*FIX, cases / name).status == (not WRITTEN[name])
    assert [each.strip() for each in (cases / name).read_text().split("\n") if each not in before] == WRITTEN[name]


@needs_compiler
def test_what_is_written_compiles(tal, cases):
    tal(*FIX)
    with started() as compiler:
        for path in cases.glob("*.py"):
            settings = {
                name: ast.literal_eval(value) for name, value in re.findall(r"(SIG|CONSTS) = (.*)", path.read_text())
            }
            for constants in settings["CONSTS"]:
                assert not compiler.answer(*request(analysed(path), "k", settings["SIG"], constants)).stage, path


def test_no_fix_writes_a_dtype_into_a_helper(tal, cases):
    tal(*FIX, "--unsafe-fixes")
    assert "float16" not in (cases / "shared_helper" / "common.py").read_text()


def kernel(body, launch="x.half(), out, 100, 0, False, 128"):
    lines = "".join(f"    {each}\n" for each in body.split("; "))
    head = "@triton.jit\ndef k(x_ptr, o_ptr, n, go, FLAG: tl.constexpr, B: tl.constexpr):\n    at = tl.arange(0, B)\n"
    return f"OFF = tl.constexpr(False)\n\n\n{head}{lines}\n\ndef run(x, out, size):\n    k[(1,)]({launch})\n"


def safety(folder, text, code, **options):
    return [each.fix and each.fix.safe for each in check_text(text, folder, **options) if each.code == code]


SUM = "x = tl.load(x_ptr + at); s = tl.sum(x * x, 0); "
BITS = "tl.store(o_ptr, s.to(tl.int16, bitcast=True))"


@pytest.mark.parametrize(
    ("use", "is_safe"),
    [
        ("tl.store(o_ptr, s)", True),
        ("tl.store(o_ptr + at, x - s / n)", True),
        ("t = x + s; tl.store(o_ptr + at, t); tl.store(x_ptr + at, s - (t - x))", False),
        ("t = x + s; tl.store(o_ptr + at, t); tl.store(x_ptr + at, t.to(tl.float32) - x.to(tl.float32))", False),
        ("tl.store(o_ptr, (s + 1536.0) - 1536.0)", False),
        ("tl.store(o_ptr, s == tl.load(x_ptr))", False),
        ('tl.store(o_ptr, s < float("inf"))', False),
        ("tl.store(o_ptr, s == 0)", True),
        ("tl.store(o_ptr, s); if FLAG:;     tl.store(o_ptr + at, x * s)", True),
        (f"tl.store(o_ptr, s); if FLAG:;     {BITS}", None),
        (f"tl.store(o_ptr, s); if go > 0:;     if FLAG:;         {BITS}", None),
        (f"tl.store(o_ptr, s); for _ in range(go):;     {BITS}", None),
        (f"tl.store(o_ptr, s); if not FLAG:;     return; {BITS}", None),
        (f"tl.store(o_ptr, s); if OFF:;     {BITS}", False),
        (f"tl.store(o_ptr, s); if B > 128:;     {BITS}", False),
        ("tl.store(o_ptr, s); if OFF:;     tl.store(o_ptr + at, x)", True),
        ("r = tl.load(x_ptr); if go:;     r = s; tl.store(o_ptr, r); tl.store(x_ptr, s)", False),
    ],
)
def test_what_a_widened_float_may_reach(tmp_path, use, is_safe):
    assert safety(tmp_path, kernel(SUM + use), "TAL101") == [is_safe]


@pytest.mark.parametrize(
    ("use", "is_safe"),
    [
        ("tl.store(o_ptr, s)", True),
        ("tl.store(o_ptr, s > n)", True),
        ("tl.store(o_ptr, s < 0)", False),
        ("tl.store(x_ptr, s // 2)", False),
        ("tl.store(o_ptr, s.to(tl.uint8))", False),
        ("tl.store(o_ptr, s % 7)", False),
    ],
)
def test_wrap_around_that_may_be_meant(tmp_path, use, is_safe):
    assert safety(tmp_path, kernel(SUM + use, "x.char(), out.int(), 100, 0, False, 128"), "TAL103") == [is_safe]


def test_a_shared_term_that_still_wraps(tmp_path):
    body = "x = tl.load(x_ptr + at); t = x * x; tl.store(o_ptr, tl.sum(t, 0)); tl.store(x_ptr + at, t)"
    assert safety(tmp_path, kernel(body, "x.char(), out.int(), 100, 0, False, 128"), "TAL103") == [False]


@pytest.mark.parametrize(("term", "is_safe"), [("x", True), ("0 - x", False)])
def test_an_extreme_integer_fill_that_would_wrap(tmp_path, term, is_safe):
    body = f"x = tl.load(x_ptr + at, at < n, care_padding=False); tl.store(o_ptr, tl.min({term}, 0))"
    assert safety(tmp_path, kernel(body, "x.char(), out.int(), 100, 0, False, 128"), "TAL301") == [is_safe]


def test_an_infinite_fill_beside_lanes_that_stay_undefined(tal, project):
    loads = "".join(f"{each} = tl.load(x_ptr + at + {n}, at < n, care_padding=False); " for n, each in enumerate("xy"))
    body = loads + "tl.store(o_ptr, tl.sum(x * y + 1.0, 0)); tl.store(o_ptr + 1, tl.max(x, 0))"
    path = project("k.py", HEADER + kernel(body, "x.float(), out, 100, 0, False, 128"))
    assert tal(*FIX).status == 1 and "inf" not in path.read_text()


def test_a_value_that_is_shared_keeps_its_dtype(tal, project):
    body = "x = tl.load(x_ptr + at); y = x * 0.1; tl.store(o_ptr, tl.sum(y, 0)); tl.store(x_ptr + at, x + y)"
    path = project("k.py", HEADER + kernel(body))
    assert tal(*FIX).status == 0
    assert path.read_text() == HEADER + kernel(body.replace("sum(y,", "sum(y.to(tl.float32),"))


def test_casts_that_end_at_one_place_are_nested(tal, project):
    window = "tl.make_block_ptr(o_ptr, (B,), (1,), (0,), (B,), (0,))"
    body = f"h = tl.load(x_ptr + at); b = h.to(tl.bfloat16); tl.store({window}, h + b)"
    path = project("k.py", HEADER + kernel(body, "x.half(), out.half(), 100, 0, False, 128"))
    tal(*FIX)
    assert "(h + b.to(tl.float32)).to(o_ptr.dtype.element_ty))" in path.read_text()


@pytest.mark.parametrize(
    ("size", "comment", "is_safe"),
    [
        ("2048", "", True),
        ("16384", "", False),
        ("triton.next_power_of_2(size)", "", False),
        ("min(triton.next_power_of_2(size), 16384)", "", False),
        ("triton.next_power_of_2(size)", "# tal: size[size<=2048]\n", True),
    ],
)
def test_a_cast_needs_room(tmp_path, size, comment, is_safe):
    text = kernel(SUM + "tl.store(o_ptr + at, x / s)", f"x.half(), out, 100, 0, False, {size}")
    assert safety(tmp_path, text.replace("def run", comment + "def run"), "TAL101") == [is_safe]


def test_room_is_judged_on_the_branches_that_no_launch_takes(tmp_path):
    large = "wide = tl.arange(0, 32768); tl.store(o_ptr + wide, tl.load(o_ptr + wide) * 2)".replace("; ", ";     ")
    assert safety(tmp_path, kernel(f"{SUM}tl.store(o_ptr, s); if FLAG:;     {large}"), "TAL101") == [False]


@pytest.mark.parametrize("test", ["FLAG", "OFF"])
def test_a_mask_that_another_flag_makes_none(tal, project, test):
    body = (
        f"m = None if {test} else at < n; x = tl.load(x_ptr + at, m, care_padding=False); tl.store(o_ptr, tl.sum(x, 0))"
    )
    path = project("k.py", HEADER + kernel(body, "x.float(), out, 100, 0, False, 128"))
    assert tal(*FIX).status == (test == "OFF") and "other" not in path.read_text()


def test_a_compare_that_masks_an_access_on_another_branch(tmp_path):
    body = "m = at < n; tl.store(o_ptr + at, tl.where(m, 1.0, 0.0)); if FLAG:;     tl.store(x_ptr + at, 0.0, mask=m)"
    assert safety(tmp_path, kernel(body), "TAL401") == [None]


@pytest.mark.parametrize("select", [None, "TAL104"])
def test_a_fix_may_add_no_finding_even_of_a_rule_that_is_not_selected(tmp_path, select):
    counts = "x = tl.load(x_ptr + at); c = tl.cumsum(x > 0, 0); "
    assert safety(tmp_path, kernel(counts + "tl.store(o_ptr + at, c)"), "TAL104", select=select) == [True]
    text = kernel(counts + "tl.store(o_ptr + at, tl.where(c > 3, x, 0.0))")
    assert safety(tmp_path, text, "TAL104", select=select) == [False]


def test_an_edit_in_a_helper_is_never_safe(tmp_path):
    helper = "@triton.jit\ndef put(p, n):\n    if 0 < n < 9:\n        tl.store(p, 1.0)\n\n\n"
    assert safety(tmp_path, helper + kernel("put(o_ptr, n); if 0 < n < 9:;     put(x_ptr, n)"), "TAL601") == [
        False,
        True,
    ]


def test_the_counts_are_of_findings_that_go(tal, project):
    """The cast for the first sum mends the second, which lies in a helper and has no safe fix."""
    helper = "@triton.jit\ndef total(v):\n    return tl.sum(v, 0)\n\n\n"
    project(
        "k.py", HEADER + helper + kernel(SUM + "tl.store(o_ptr, total(x * s).to(tl.float32)); tl.store(x_ptr, x[0])")
    )
    before, said = len(codes()), tal("check", "--diff").err
    fixed = tal("check", "--fix").err
    assert before - len(codes()) == 2 and "Fixed 2 findings" in fixed
    assert f"Would fix 2 findings in 1 file. {len(codes())} finding would be left" in said


@pytest.mark.parametrize(("text", "fault"), [("(", "would not parse"), ("b", "do not settle")])
def test_a_fix_that_fails_loses_no_other(text, fault):
    def recheck(sources, paths):
        findings = []
        for line, code in enumerate(sources["k.py"].decode().split(), 1):
            edit = Edit(Span(line, 1, line, 2), "x") if code in "ac" else Edit(Span(line, 1, line, 1), text)
            found = Finding("k.py", Span(line, 1, line, 2), code[0], "", Severity.ERROR, "m", fix=Fix(False, (edit,)))
            findings += [found] * (code != "x")
        return CheckResult({"k.py": FileResult(tuple(findings))}, [])

    changed, faults = fix_files({"k.py": b"a\nb\nc\n"}, recheck, list)
    assert changed["k.py"][1:] == (b"x\nb\nx\n", 2) and len(faults) == 1 and fault in faults[0]


def test_generated_kernels_lose_findings_and_gain_none(tal, project):
    paths = [project(f"k{seed}.py", generated(seed).source) for seed in range(40)]
    before = check(paths, release="3.2.0").findings
    said = tal(*FIX).err
    after = check(paths, release="3.2.0").findings
    assert {(each.path, each.span.line, each.code) for each in after} < {(f.path, f.span.line, f.code) for f in before}
    assert not [each for each in after if each.fix and each.fix.safe]
    assert f"Fixed {len(before) - len(after)} findings" in said and len(before) - len(after) > 30


@needs_compiler
def test_generated_kernels_still_compile(tmp_path):
    with started(60) as compiler:
        kernels = itertools.islice(harm.fixed_kernels(tmp_path, batch=12), 8)
        outcomes = [each for kernel in kernels for each in harm.compile_outcomes(harm.Asker(compiler, {}), *kernel)]
    assert ("compiles", "") in outcomes and not [each for each in outcomes if each[0] == "worse"]


def test_the_search_for_harm_sees_a_fix_that_changes_only_an_import(project):
    kernel = "@triton.jit\ndef k(p):\n    tl.store(p, libdevice.acos(tl.load(p).to(tl.float32)))\n"
    path = project("k.py", f"{HEADER}import triton.language.extra.cann.libdevice as libdevice\n{kernel}")
    (before,) = harm.plans_in([path])
    assert harm.fix(path.parent, [path]) and kernel in path.read_text(encoding="utf-8")
    (after,) = harm.plans_in([path])
    assert harm.compiler_input(before) != harm.compiler_input(after)
